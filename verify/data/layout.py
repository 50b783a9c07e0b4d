"""How a table is laid out, told from its first rows: separator, header, row names, decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from verify.data.columns import DECIMAL
from verify.errors import InputError

WHITESPACE = " "
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", ".", "-", "--"})
_SPACES = " \u00a0\u202f\u2009'’"
_GROUPED = {
    mark: re.compile(
        rf"[-+]?[1-9][0-9]{{0,2}}([{other}{_SPACES}])[0-9]{{3}}(\1[0-9]{{3}})*([{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """Not counting the empty cells at its end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width


@dataclass(frozen=True)
class Layout:
    names: dict[int, str]
    """The data columns, by their place in a row."""
    blank: tuple[int, ...]
    """Places that have no name, and nothing in them so far."""
    width: int
    start: int
    """How many of the first rows come before the data."""
    notes: tuple[str, ...]


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    if separator == WHITESPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)):
            yield Row(reader.line_num, cells)


def find_separator(lines: list[str]) -> str:
    """The first that cuts most rows alike, and leaves no run of numbers in one cell."""
    for separator in "\t;|,":
        rows = list(split(lines, separator))
        lower = rows[len(rows) // 2 :]
        cut = [row for row in lower if len(row.cells) > 1]
        if 2 * len(cut) > len(lower) and not all(any(map(_is_run, row.cells)) for row in cut):
            return separator
    return WHITESPACE


def _is_run(cell: str) -> bool:
    words = cell.split()
    return len(words) > 1 and all(map(is_number, words)) and not is_number(cell)


def plain(cell: str, mark: str | None) -> str:
    """The cell with a decimal point and no grouping. With no mark known, grouping is left alone."""
    cell = cell.strip().replace("−", "-")
    if mark and (grouped := _GROUPED[mark].fullmatch(cell)):
        cell = cell.replace(grouped[1], "")
    # Swapped, so that a stray point among decimal commas is refused.
    return cell.translate({ord(","): ".", ord("."): ","}) if mark == "," else cell


def _reads_with(cell: str, mark: str) -> bool:
    return DECIMAL.fullmatch(plain(cell, mark)) is not None


def is_number(cell: str) -> bool:
    return _reads_with(cell, ".") or _reads_with(cell, ",")


def find_mark(cells: Iterable[tuple[int, str]], separator: str) -> str | None:
    """The decimal mark that these cells, each with its line, show; None if they show none."""
    doubtful = None
    for line, cell in cells:
        if "." in cell or "," in cell:
            point, comma = _reads_with(cell, "."), _reads_with(cell, ",")
            if point != comma:
                return "." if point else ","
            if point and ("," in cell or separator == ";"):
                doubtful = doubtful or (line, cell.strip())
    if doubtful:
        line, cell = doubtful
        raise InputError(
            f"row {line}: `{cell}` could be {cell.replace(',', '.')} or "
            f"{re.sub('[.,]', '', cell)}; give the decimal mark with --decimal , or --decimal ."
        )
    return None


def find_layout(rows: list[Row], header: bool | None, separator: str) -> Layout:
    """`header` says whether a row of names stands above the data; None to tell from the rows."""
    if not any(is_number(cell) for row in rows for cell in row.cells):
        raise InputError("there are no rows of data: no cell near the top holds a number")
    width = Counter(row.width for row in reversed(rows[len(rows) // 2 :])).most_common(1)[0][0]
    rows = [_uncommented(row) for row in rows]
    at = None if header is False else _find_header(rows, width, header)
    if at is None:
        start = next((i for i, row in enumerate(rows) if not _is_title(row, width)), 0)
        if header is None:
            _refuse_doubtful_start(rows, start, width)
        names = [""] * width
    else:
        start, names = at + 1, [cell.strip() for cell in rows[at].cells]
        _refuse_doubtful_header(rows, at, width, separator)
        width = max(width, rows[at].width)
    titles = rows[: start if at is None else at]
    notes = [f"Row {row.line} is taken as a title, not as data." for row in titles]
    body = rows[start:]
    if not body:
        raise InputError("there are no rows of data")
    if len(names) == width - 1:
        names = _with_row_names(names, body, rows[start - 1].line)
    names += [""] * (width - len(names))
    filled = [j for j in range(width) if names[j] or any(cell_at(row, j) for row in body)]
    first = filled[0]
    if at is None:
        labelled = not any(is_number(cell_at(row, first)) for row in body)
        notes.append("There is no header, so the columns are called V1, V2, and so on.")
    else:
        labelled = names[first] in ("", "Unnamed: 0")
        if any(map(is_number, names)):
            notes.append(f"Row {rows[at].line} is taken as the header, though it holds numbers.")
    if labelled:
        notes.append("The first column is taken as row names.")
    named = {j: names[j] or f"V{i}" for i, j in enumerate(filled[labelled:], 1)}
    blank = tuple(sorted(set(range(width)).difference(filled)))
    return Layout(named, blank, width, start, tuple(notes))


def cell_at(row: Row, place: int) -> str:
    return row.cells[place].strip() if place < len(row.cells) else ""


def _uncommented(row: Row) -> Row:
    """numpy writes its header after `# `."""
    first, *rest = row.cells
    if first == "#" and rest and not row.line > 1:
        return Row(row.line, rest)
    return Row(row.line, [first.removeprefix("# "), *rest])


def _is_label(cell: str) -> bool:
    cell = cell.strip()
    is_text = cell.lower() not in MISSING and not is_number(cell)
    return is_text and not re.match(r"[-+.,<>]?[0-9]*[.,][0-9]", cell)


def is_row_name(cell: str) -> bool:
    """Text, and not a quantity such as `12%` or `5 kg`."""
    return _is_label(cell) and not re.fullmatch(r"\W*[0-9][0-9.,]*[^0-9]*", cell.strip())


def _is_title(row: Row, width: int) -> bool:
    filled = [cell for cell in row.cells if cell.strip()]
    numbers = sum(map(is_number, filled))
    return _is_label(filled[0]) and (2 * numbers < len(filled) or row.width < width)


def _find_header(rows: list[Row], width: int, header: bool | None) -> int | None:
    """The last row of full width with a word where the rows below have numbers."""
    lower = rows[len(rows) // 2 :]
    numeric = [j for j in range(width) if any(is_number(cell_at(row, j)) for row in lower[:20])]
    found = None
    for at, row in enumerate(rows):
        filled = sum(1 for cell in row.cells if cell.strip())
        if len(row.cells) < width - 1 or filled < min(len(numeric), 2):
            continue
        # R leaves out the name above the row names, so its names stand one place early.
        shift = len(row.cells) == width - 1
        above = [cell_at(row, j - shift) for j in numeric if j >= shift]
        words, numbers = sum(map(_is_label, above)), sum(map(is_number, above))
        if words > numbers:
            whole = 2 * (words + numbers) > len(above)
            if found is None or (whole and not any(cell.lower() in MISSING for cell in above[1:])):
                found = at
        elif numbers and not (found is None and words and _words_follow(rows, at, width)):
            if found is not None and _fits(rows[found], width):
                return found
            corner = not cell_at(row, 0) and any(cell_at(below, 0) for below in lower)
            counted = corner and _counts_from_zero(row.cells[1:])
            return at if header or words or counted else None
    return found


def _words_follow(rows: list[Row], at: int, width: int) -> bool:
    """Then a row with a word and a number, `Cement, 1932`, is a title and not the header."""
    return any(sum(map(_is_label, row.cells)) >= max(width - 1, 2) for row in rows[at + 1 : at + 4])


def _fits(row: Row, width: int) -> bool:
    return 2 * sum(1 for cell in row.cells if cell.strip()) > width - 1


def _counts_from_zero(cells: list[str]) -> bool:
    return [cell.strip() for cell in cells] == [str(j) for j in range(len(cells))]


def _refuse_doubtful_header(rows: list[Row], at: int, width: int, separator: str) -> None:
    row = rows[at]
    if separator == WHITESPACE and row.width > width:
        raise InputError(
            f"row {row.line} has {row.width} names but the rows below have {width} cells; put "
            "quotes round a name with a space, or pass --no-header if the row is a title"
        )
    names = [cell.strip() for cell in row.cells if cell.strip()]
    if at and rows[at - 1].width == row.width and len(set(names)) < len(names):
        raise InputError(
            f"rows {rows[at - 1].line} and {row.line} both look like headers; keep one"
        )


def _refuse_doubtful_start(rows: list[Row], start: int, width: int) -> None:
    if start and (above := rows[start - 1]).width > 1:
        raise InputError(
            f"row {above.line} has {above.width} names but the rows below have {width} cells; "
            "if it is a title and there is no header, pass --no-header"
        )
    if width > 2 and _counts_from_zero(rows[start].cells):
        raise InputError(
            f"row {rows[start].line} reads 0, 1, 2, …, which could be data or the column names "
            "that pandas writes; pass --header or --no-header"
        )


def _with_row_names(names: list[str], body: list[Row], line: int) -> list[str]:
    labels = [cell_at(row, 0) for row in body]
    if len(set(labels)) < len(labels) or any(is_number(c) and not c.isdigit() for c in labels):
        raise InputError(
            f"row {line} has {len(names)} names but the rows below have {len(names) + 1} cells, "
            "and the first of them do not look like row names"
        )
    return ["", *names]
