"""Files as people save them give the clean file's numbers, or a message that names the cause."""

from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

from verify import InputError
from verify.data import reader
from verify.data.datasets import load
from verify.data.named_data import CEMENT
from verify.data.reader import Format

FRAME = pd.DataFrame(CEMENT)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = {name: [Fraction(str(v)) for v in values] for name, values in CEMENT.items()}


def values(data):
    columns = zip((data.response_name, *data.names), (data.response, *data.predictors), strict=True)
    return {name: [column.at(i) for i in range(data.rows)] for name, column in columns}


@pytest.fixture
def read(tmp_path):
    def read_text(text, response=None, columns=(), drop=(), **form):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(path, response, columns=columns, drop=drop, form=Format(**form))

    return read_text


def numbered(template):
    return "".join(template.format(i, line) for i, line in enumerate(BODY.splitlines(), 1))


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": FRAME.to_string(index=False),
    "pandas printed": FRAME.to_string(),
    "tabs and spaces": CLEAN.replace(",", " \t", 20).replace(",", "  "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "spaces and decimal commas": FRAME.to_csv(index=False, sep=" ", decimal=","),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "titles": "Cement, 1932\nHeat evolved,,,,\n\n" + CLEAN,
    "a title with five words": "Heat evolved by Portland cement\n" + CLEAN.replace(",", " "),
    "comment": "# from Woods et al., 1932\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "padded": CLEAN.replace(",", " , "),
    "pandas index": FRAME.to_csv(),
    "pandas index, saved twice": "Unnamed: 0" + FRAME.to_csv(),
    "write.csv": '"","y","x1","x2","x3","x4"\n' + numbered('"batch {}",{}\n'),
    "write.table": ('"y","x1","x2","x3","x4"\n' + numbered('"{}",{}\n')).replace(",", " "),
    "savetxt": "# " + CLEAN.replace(",", " "),
    "exponents": FRAME.astype(float).to_csv(index=False, float_format="%.5E"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_table(read, form):
    assert values(read(FORMS[form])) == EXPECTED


def test_what_is_passed_over_is_said(read):
    assert read(FORMS["comment"]).notes == ("Row 1 is taken as a title, not as data.",)
    assert read(FORMS["pandas index"]).notes == ("The first column is taken as row names.",)
    assert list(values(read(BODY)).values()) == list(EXPECTED.values())


def test_names_in_any_script_and_numbers_as_names(read):
    data = read("ϑ,熱,длина,é,[bold]\n" + BODY, "熱", drop="e\u0301")
    assert (data.response_name, data.names) == ("熱", ("ϑ", "длина", "[bold]"))
    assert read("octane,900,902,904,906\n" + BODY, columns="902:906").names == ("902", "904", "906")
    assert read(FRAME.set_axis(range(5), axis=1).to_csv()).rows == 13


def test_decimals_are_exact_across_blocks_of_rows(read, monkeypatch):
    monkeypatch.setattr(reader, "_CELLS_AT_ONCE", 1)
    cells = ["1"] * 300 + ["0.1234567890123456789012345", "-1e-30", "1e25", "+.5", "5."]
    cells += ["999999999999999", "0.0000000000001"] * 200 + ["1000000000000000.01", "−2"]
    data = read("y,x\n" + "".join(f"1,{cell}\n" for cell in cells))
    assert values(data)["x"] == [Fraction(cell.replace("−", "-")) for cell in cells]


def test_a_float_stands_for_its_shortest_decimal():
    rng = np.random.default_rng(0)
    scales = 10.0 ** np.arange(-30, 30, 3)
    x = np.hstack([rng.normal(size=(9, 20)) * scales, rng.integers(-99, 99, (9, 20)) * scales])
    found = values(load(x, np.zeros(9)))
    assert list(found.values())[1:] == [[Fraction(repr(v)) for v in row] for row in x.T.tolist()]


def test_grouped_thousands_need_the_decimal_mark_to_be_plain(read):
    assert values(read("y;x\n1.234,5;1\n2.000;1 500\n")) == {"y": [1234.5, 2000], "x": [1, 1500]}
    doubtful = "y;x\n1,234;1\n2,500;2\n"
    with pytest.raises(InputError, match=r"row 2: `1,234` could be 1\.234 or 1234"):
        read(doubtful)
    assert values(read(doubtful, decimal="."))["y"] == [1234, 2500]
    assert values(read(doubtful, decimal=","))["y"] == [Fraction("1.234"), 2.5]


def test_columns_that_are_left_out_may_hold_anything(read):
    text = "id,y,x1,x2,x3,x4,note\n" + numbered("s{},{},\n").replace(",\n", ",odd\n", 1)
    with pytest.raises(InputError, match=r"row 2, column `note`: `odd` is not a number.*--drop"):
        read(text)
    assert values(read(text, drop="id,note")) == values(read(text, columns="x1:x4")) == EXPECTED


def test_workbooks(tmp_path):
    path, book = tmp_path / "data.xlsx", openpyxl.Workbook()
    for row in [["Cement"], [], [None, *FRAME], *([None, *row] for row in FRAME.to_numpy())]:
        book.active.append(row)
    book.create_sheet("empty")
    book.save(path)
    assert values(load(path)) == EXPECTED
    book.create_sheet("notes").append(["text"])
    book.save(path)
    with pytest.raises(InputError, match="--sheet: Sheet, notes"):
        load(path)
    assert values(load(path, form=Format(sheet="Sheet"))) == EXPECTED
    path.write_text(CLEAN)
    with pytest.raises(InputError, match="not an xlsx workbook"):
        load(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",29,", ",,"), "row 3, column `x2`: the value is missing"),
        (CLEAN.replace("78.5", "NA"), r"row 2, column `y`: the value is missing \(`NA`\)"),
        (CLEAN.replace("78.5,7,26,6,60", "NA,NA,NA,NA,NA"), "row 2, column `y`"),
        (CLEAN.replace("78.5,7,26,6,60", "lost,,,,"), "row 2, column `y`"),
        (CLEAN.replace("78.5,7,26,6,60", "78.5"), "row 2, column `x1`"),
        (BODY.replace("78.5", "NA"), "row 1, column `V1`"),
        (BODY.replace("78.5", "78.5x"), "row 1, column `V1`"),
        (HEADER + "\ncal,g,g,g,g\n" + BODY, "rows 1 and 2"),
        (CLEAN.replace("74.3", "inf"), "row 3, column `y`: `inf` is not a number"),
        (CLEAN.replace("74.3", "7_4"), "`7_4` is not a number"),
        (CLEAN.replace("74.3", "1e999999"), "exponent beyond"),
        (CLEAN.replace("74.3", "74,3"), "row 3 has 6 cells, where the table has 5"),
        (CLEAN + "Source: Woods\n", "row 15, column `y`"),
        (FORMS["decimal commas"].replace("74,3", "74.3"), "row 3, column `y`.*--decimal"),
        (CLEAN.replace("x2", "x1"), "2 columns are called `x1`"),
        (CLEAN.replace("y,", ""), "row 1 has 4 names but the rows below have 5"),
        ("heat evolved a b c d\n" + BODY.replace(",", " "), "row 1 has 6 names"),
        ("0,1,2,3,4\n" + BODY, "--header or --no-header"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.replace("y", "é").encode("cp1252"), "--encoding"),
        (HEADER, "no rows of data"),
        ("\n\n", "the file is empty"),
        ("y\n1\n2\n", "no predictor"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_unknown_columns_and_files(read):
    with pytest.raises(InputError, match="no column `x11`; did you mean `x1`"):
        read(CLEAN, "x11")
    with pytest.raises(InputError, match="no file `cemnt`; the named data sets are cement"):
        load("cemnt")


def test_a_first_column_of_text_is_row_names(read):
    text = f"Sample,{HEADER}\n" + numbered("G-{},{}\n")
    for data in (read(text), load(FRAME.assign(Sample="G")[["Sample", *FRAME]])):
        assert values(data) == EXPECTED
        assert data.notes == ("The first column, Sample, is taken as row names.",)
    with pytest.raises(InputError, match="row 2, column `Sample`"):
        read(text.replace("G-3,", "3,"))
    with pytest.raises(InputError, match="row 302, column `Sample`"):
        read("Sample,y,x\n" + "a,1,2\n" * 300 + "3,1,2\n")
    with pytest.raises(InputError, match="row 2, column `dose`"):
        read(f"dose,{HEADER}\n" + numbered("{} mg,{}\n"))


@pytest.mark.parametrize("header", ["900,902,904,906,Octane", "nm1,nm2,nm3,nm4,Octane"])
def test_a_first_column_in_a_series_is_not_the_response(read, header):
    with pytest.raises(InputError, match="may be another: Octane; name it with --response"):
        read(f"{header}\n{BODY}")
    assert read(f"{header}\n{BODY}", "Octane").response_name == "Octane"
    assert read(f"co2,a,b1,b2,b3\n{BODY}").response_name == "co2"


@pytest.mark.parametrize("name", ["Sample", "ID", "Obs. no", "patient_id"])
def test_row_numbers_are_not_taken_as_data(read, name):
    text = f"{name},{HEADER}\n" + numbered("1{:03},{}\n")
    with pytest.raises(InputError, match=f"consecutive numbers.*--drop '{name}'"):
        read(text)
    with pytest.raises(InputError, match="may only label the rows; name the response"):
        read(text.replace(",y,", ",heat,"))
    assert values(read(text, drop=name)) == EXPECTED
    assert read(text, columns=[name, "x1"]).names == (name, "x1")
    assert read(text.replace(name, "x")).names[0] == "x"


def test_ranges_of_numeric_names(read):
    whole = f"y,900,902,904,906\n{BODY}"
    assert read(whole, columns="901:905").names == ("902", "904")
    assert read(whole, columns="899:901,906").names == ("900", "906")
    with pytest.raises(InputError, match="no column is in `1:5`"):
        read(whole, columns="1:5")
    halves = "y;900,5;902,5;904,5;906,5\n" + BODY.replace(",", ";")
    for wanted in ("902,5:904,5", "902,5,904,5", "901,5:905"):
        assert read(halves, columns=wanted).names == ("902,5", "904,5")


def test_a_long_list_of_columns_shows_the_last():
    with pytest.raises(InputError, match=r"are x1, .*…, .*x30$"):
        load(np.eye(30), np.ones(30), drop="heat")
