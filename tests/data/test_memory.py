"""Arrays, Series and DataFrames."""

import numpy as np
import pandas as pd
import pytest

import verify
from tests.data.tables import EXPECTED, FRAME, values
from verify import InputError
from verify.data.datasets import load


def test_indexes_must_agree():
    x, y = FRAME["x1"], FRAME["y"].sort_values()
    for given in [
        (x, y),
        (FRAME[["x1"]], y),
        ({"x": x}, y),
        ({"x": x, "y": y},),
        (x, y.to_frame()),
    ]:
        with pytest.raises(InputError, match="index"):
            verify.fit(*given)
    assert values(load({"x1": x, "y": y.sort_index()}))["y"] == EXPECTED["y"]


@pytest.mark.parametrize("float64", [False, True])
def test_columns_by_any_collection(float64):
    numbered = FRAME.set_axis(["y", 0, 1, 2, 3], axis=1)
    for data, choice in [
        (numbered, {"drop": 0}),
        (numbered, {"drop": np.array([0])}),
        (numbered, {"columns": range(1, 4)}),
        (FRAME, {"columns": FRAME.columns[2:]}),
        (FRAME, {"drop": {"x1"}, "columns": None}),
    ]:
        assert verify.factors(data, estimator="pls(1)", float64=float64, **choice).qstar == 3


def test_rows_left_out_of_arrays_in_floats():
    x, y = FRAME.to_numpy()[:, 1:], FRAME["y"].to_numpy()
    assert verify.factors(x, y, estimator="pls(1)", float64=True, drop_rows=1).about.n == 12


@pytest.mark.parametrize(("gap", "kind"), [(np.nan, float), (None, object), (pd.NA, "Int64")])
def test_gaps(gap, kind):
    frame = FRAME.astype({"x2": kind})
    frame.loc[2, "x2"] = gap
    with pytest.raises(InputError, match="row 3, column `x2`: the value is missing"):
        load(frame, drop_rows=1)
    data = load(frame, complete_rows=True, drop_rows=1)
    assert values(data) == {name: [column[1], *column[3:]] for name, column in EXPECTED.items()}
    assert data.notes == ("Row 1 is left out as asked.", "Row 3 is left out for a missing value.")


def test_one_named_response():
    with pytest.raises(InputError, match="--response"):
        load(FRAME.rename(columns={"y": "heat"}))
    with pytest.raises(InputError, match="one response is fitted"):
        load(FRAME[["x1"]], FRAME[["y", "x2"]])
