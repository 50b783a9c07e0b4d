"""Workbooks as spreadsheets and other programs write them."""

import datetime
import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from zipfile import ZipFile

import openpyxl
import pytest

from tests.data.tables import CLEAN, EXPECTED, FRAME, values
from verify import InputError
from verify.data.datasets import load
from verify.data.reader import Format


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [list(FRAME), *FRAME.to_numpy().tolist()]:
        book.active.append(row)
    return book


@pytest.fixture
def saved(book, tmp_path):
    def save(*edits):
        """Each edit is a piece of the XML and what replaces it."""
        book.save(buffer := io.BytesIO())
        with ZipFile(buffer) as old, ZipFile(path := tmp_path / "data.xlsx", "w") as new:
            parts = {name: old.read(name).decode().replace(" />", "/>") for name in old.namelist()}
            for before, after in edits:
                assert any(before in text for text in parts.values())
                parts = {name: text.replace(before, after) for name, text in parts.items()}
            for name, text in parts.items():
                new.writestr(name, text)
        return path

    return save


def test_titles_margins_and_other_sheets(book, saved):
    book.active.move_range("A1:E14", rows=2, cols=1)
    book.active["A1"] = "Cement"
    book.active.merge_cells("A1:F1")
    book.create_sheet("notes", 0).append(["made in", 1932])
    book.create_sheet("lists").append([1, 2])
    book["lists"].sheet_state = "hidden"
    assert values(load(saved())) == EXPECTED
    book["lists"].sheet_state = "visible"
    with pytest.raises(InputError, match="--sheet: notes, Sheet, lists"):
        load(saved())
    assert values(load(saved(), form=Format(sheet="Sheet"))) == EXPECTED


@pytest.mark.parametrize(
    "edit",
    [
        ("<fill><patternFill/></fill>", "<fill/>"),
        ('ref="A1:E14"', 'ref="A1:B2"'),
        ("<v>74.3</v>", "<v>74.299999999999997</v>"),
        ("<v>74.3</v>", "<f>743/10</f><v>74.3</v>"),
        ('<c r="B3"', "<c"),
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"),
    ],
)
def test_what_changes_no_value(saved, edit):
    assert values(load(saved(edit))) == EXPECTED


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("#DIV/0!", "`#DIV/0!` is not a number"),
        (datetime.date(2024, 3, 1), "`2024-03-01.*` is not a number"),
        (True, "`TRUE` is not a number"),
        ("=1+1", "this formula has no saved value"),
    ],
)
def test_cells_that_are_no_numbers(book, saved, value, message):
    book.active["B3"] = value
    with pytest.raises(InputError, match=f"row 3, column `x1`: {message}"):
        load(saved(), complete_rows=True)


def test_nan_is_a_gap(saved):
    path = saved(("<v>74.3</v>", "<v>NaN</v>"))
    with pytest.raises(InputError, match="row 3, column `y`: the value is missing"):
        load(path)
    assert load(path, complete_rows=True).rows == 12


@pytest.mark.parametrize("row", [2, 14])
def test_a_row_of_formulas_never_vanishes(book, saved, row):
    for cell in book.active[row]:
        cell.value = "=1+1"
    for edits in ([], [("<v/>", "<v>0</v>")]):
        with pytest.raises(InputError, match=f"row {row}, column `y`: this formula has no saved"):
            load(saved(*edits))


def test_a_decimal_mark_is_for_text_cells_only(book, saved):
    book.active["B2"], book.active["B3"] = 1.125, "1,5"
    for form in (Format(), Format(decimal=",")):
        assert values(load(saved(), form=form))["x1"][:2] == [Fraction(9, 8), Fraction(3, 2)]
    book.active["B3"] = "1,500"
    with pytest.raises(InputError, match="row 3: `1,500` could be"):
        load(saved())


def test_hidden_rows_are_read_and_named(book, saved):
    book.active.row_dimensions[4].hidden = True
    data = load(saved())
    assert values(data) == EXPECTED
    assert data.notes == ("Rows that the sheet hides or filters out count like the rest: 4.",)


@pytest.mark.parametrize(
    ("area", "place"), [("B3:B5", "4, column `x1`"), ("B3:C3", "3, column `x2`")]
)
def test_merged_numbers_are_no_gaps(book, saved, area, place):
    book.active.merge_cells(area)
    with pytest.raises(InputError, match=f"row {place}: the cells {area} are merged"):
        load(saved(), complete_rows=True)


def test_warnings_are_left_alone(saved, monkeypatch):
    path = saved(("</worksheet>", '<extLst><ext uri="odd"/></extLst></worksheet>'))
    with warnings.catch_warnings(action="error"), monkeypatch.context() as patch:
        # It is not safe on threads: the last one to leave may restore another's filters.
        patch.delattr(warnings, "catch_warnings")
        with ThreadPoolExecutor(4) as pool:
            assert [data.rows for data in pool.map(load, [path] * 8)] == [13] * 8


def test_damage(saved):
    for edit in [("</sheetData>", ""), ('r="B3" t="n"', 'r="B3" t="s"'), ('r="B3"', 'r="?3"')]:
        with pytest.raises(InputError, match="damaged"):
            load(saved(edit, ("<v>1</v>", "<v>99</v>")))
    (path := saved()).write_text(CLEAN)
    with pytest.raises(InputError, match="not an xlsx workbook"):
        load(path)
