"""One clean table, which the tests save in many ways."""

from fractions import Fraction

import pandas as pd

from verify.data.named_data import named_data

CEMENT = named_data()["cement"]["columns"]
FRAME = pd.DataFrame(CEMENT)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = {name: [Fraction(str(v)) for v in values] for name, values in CEMENT.items()}


def values(data):
    columns = zip((data.response_name, *data.names), (data.response, *data.predictors), strict=True)
    return {name: [column.at(i) for i in range(data.rows)] for name, column in columns}
