"""A data file, text or xlsx, read exactly into the columns that are asked for."""

import csv
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from verify.data import layout
from verify.data.columns import BadCell, Column, concatenate, from_text
from verify.data.layout import Layout, Row
from verify.data.limits import MAX_FILE_BYTES, TooLarge, check_size
from verify.data.selection import Selection
from verify.errors import InputError

_FIRST_ROWS = 200
_CELLS_AT_ONCE = 40_000


@dataclass(frozen=True)
class Format:
    """What a file may leave in doubt. None means that it is told from the file."""

    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"


def read_file(
    path: Path, form: Format, selection: Selection, progress: Callable[[str], None]
) -> tuple[list[str], list[Column], tuple[str, ...]]:
    """The chosen columns' names and values, and notes on what was passed over."""
    if form.decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is `.` or `,`, not `{form.decimal}`")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge(f"the limit on a file is {MAX_FILE_BYTES // 10**6} MB")
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError("this format is not read; save the sheet as .xlsx or CSV")
        read = _read_workbook if path.suffix.lower() in (".xlsx", ".xlsm") else _read_text
        return read(path, form, selection, progress)
    except InputError as failure:
        raise type(failure)(f"{path}: {failure}") from None
    except UnicodeError:
        raise InputError(
            f"{path} is not {form.encoding.removesuffix('-sig')} text; save it as UTF-8, or give "
            "its encoding, as in --encoding cp1252 or --encoding utf-16"
        ) from None
    except (OSError, csv.Error) as failure:
        raise InputError(f"cannot read {path}: {failure}") from None


def _read_text(
    path: Path, form: Format, selection: Selection, progress: Callable[[str], None]
) -> tuple[list[str], list[Column], tuple[str, ...]]:
    try:
        file = path.open(encoding=form.encoding)
    except LookupError:
        raise InputError(f"unknown encoding `{form.encoding}`") from None
    with file:
        lines = filter(str.strip, file)
        first = list(islice(lines, _FIRST_ROWS))
        if any("\0" in line for line in first):
            raise UnicodeError
        count = len(first) + sum(1 for _ in lines)
        file.seek(0)
        separator = layout.find_separator(first)
        return _read_rows(
            layout.split(file, separator), count, separator, form, selection, progress
        )


def _read_workbook(
    path: Path, form: Format, selection: Selection, progress: Callable[[str], None]
) -> tuple[list[str], list[Column], tuple[str, ...]]:
    import openpyxl  # slow to import, and most files are text

    # It warns of styles and extensions that it skips, which hold no data.
    with warnings.catch_warnings(action="ignore"):
        try:
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                sheets = {s.title: s for s in book.worksheets if next(_sheet_rows(s), None)}
                if form.sheet not in sheets and (form.sheet or len(sheets) > 1):
                    raise InputError(f"choose a sheet with --sheet: {', '.join(sheets)}")
                chosen = [sheets[form.sheet]] if form.sheet else sheets.values()
                rows = chain.from_iterable(map(_sheet_rows, chosen))
                return _read_rows(rows, None, ",", form, selection, progress)
        except (zipfile.BadZipFile, KeyError, SyntaxError) as failure:
            raise InputError(f"this is not an xlsx workbook ({failure})") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a size that cuts rows off
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = Row(line, ["" if value is None else str(value) for value in values])
        if row.width:
            yield row


def _read_rows(
    rows: Iterator[Row],
    count: int | None,
    separator: str,
    form: Format,
    selection: Selection,
    progress: Callable[[str], None],
) -> tuple[list[str], list[Column], tuple[str, ...]]:
    first = list(islice(rows, _FIRST_ROWS))
    if not first:
        raise InputError("the file is empty")
    table = layout.find_layout(first, form.header, separator)
    every_place = list(table.names)
    labels = [layout.cell_at(row, j) for row in first[table.start :] for j in every_place[:1]]
    is_text = bool(labels) and all(map(layout.is_row_name, labels))
    places = [every_place[j] for j in selection.choose(list(table.names.values()), is_text)]
    if count is not None:
        check_size(count - table.start, len(places) - 1)
    rows = chain(first[table.start :], rows)
    parts: list[list[Column]] = [[] for _ in places]
    mark, done = form.decimal, 0
    while chunk := list(islice(rows, max(_FIRST_ROWS, _CELLS_AT_ONCE // table.width))):
        done += len(chunk)
        check_size(done, len(places) - 1)
        cells = _by_column(chunk, table)
        if selection.has_row_names:
            _require_row_names(chunk, every_place[0], table.names[every_place[0]])
        if done == len(chunk):
            shown = ((row.line, row.cells[j]) for row in chunk for j in places)
            mark = mark or layout.find_mark(shown, separator)
        for part, j in zip(parts, places, strict=True):
            part.append(_column(cells[j], mark, chunk, table.names[j]))
        progress(f"read {done:,} rows")
    # Each column's parts are let go once they are joined, so that the data are held only once.
    columns = [concatenate(parts.pop(0)) for _ in places]
    return [table.names[j] for j in places], columns, table.notes


def _require_row_names(chunk: list[Row], place: int, name: str) -> None:
    for row in chunk:
        if not layout.is_row_name(cell := row.cells[place]):
            raise InputError(
                f"row {row.line}, column `{name}`: `{cell.strip()[:40]}` is not a label like "
                "those above it; leave a column of labels out with --drop"
            )


def _by_column(chunk: list[Row], table: Layout) -> list[tuple[str, ...]]:
    for row in chunk:
        if len(row.cells) != table.width:
            if row.width > table.width:
                raise InputError(
                    f"row {row.line} has {row.width} cells, where the table has {table.width}"
                )
            row.cells[:] = (row.cells + [""] * table.width)[: table.width]
    cells = list(zip(*(row.cells for row in chunk), strict=True))
    for j in table.blank:
        for row in chunk if "".join(cells[j]).strip() else ():
            if row.cells[j].strip():
                raise InputError(f"row {row.line} has a value in column {j + 1}, which has no name")
    return cells


def _column(cells: tuple[str, ...], mark: str | None, chunk: list[Row], name: str) -> Column:
    try:
        if mark != ",":
            return from_text(cells)
        if "." not in "".join(cells):
            return from_text([cell.replace(",", ".") for cell in cells])
    except BadCell:
        pass
    try:
        return from_text([layout.plain(cell, mark) for cell in cells])
    except BadCell as bad:
        place = f"row {chunk[bad.row].line}, column `{name}`"
        cell, advice = cells[bad.row].strip(), ""
        if cell.lower() in layout.MISSING:
            shown = f" (`{cell}`)" if cell else ""
            raise InputError(f"{place}: the value is missing{shown}; no row is dropped") from None
        if layout.is_number(cell) and bad.problem == "is not a number":
            advice = f" with `{mark or '.'}` as the decimal mark; see --decimal"
        elif not any(map(layout.is_number, cells)):
            advice = "; leave a column of labels out with --drop"
        raise InputError(f"{place}: `{cell[:40]}` {bad.problem}{advice}") from None
