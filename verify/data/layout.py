"""Where a table's header is and where its data start, told from its first rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile

from verify.data.cells import NoValue, Row, is_number, is_word, value_of
from verify.data.selection import find_name
from verify.errors import InputError

_ROWS_COMPARED, _COLUMNS_COMPARED = 20, 50


@dataclass(frozen=True)
class Layout:
    names: dict[int, str]
    """The data columns, by their place in a row."""
    blank: tuple[int, ...]
    """Places that have no name, and nothing in them so far."""
    numeric: list[int]
    """Places that hold numbers."""
    width: int
    start: int
    """How many of the first rows come before the data."""
    notes: tuple[str, ...]


def find_layout(rows: list[Row], header: bool | None, response: str, spaced: bool) -> Layout:
    """`header` says whether a row of names stands above the data; None to tell from the rows.

    `spaced` is whether blanks part the cells, so that each word of a title is a cell.
    """
    lower = rows[len(rows) // 2 :]
    width = Counter(row.width for row in reversed(lower)).most_common(1)[0][0]
    numeric = [j for j in range(width) if any(_is_value(row.at(j)) for row in lower)]
    if not numeric:
        raise InputError(
            "there are no rows of data: no column near the top holds numbers; if the cells are "
            "not parted as they should be, see --separator"
        )
    top = list(takewhile(lambda row: not _is_data(row, numeric), rows))
    at = None if header is False else _row_of_words(top, numeric, response, width, spaced)
    if at is None:
        at = len(list(takewhile(lambda row: is_word(row.filled[0]) and row.width < width, top)))
    if header is None:
        header = _is_header(rows, at, numeric, response)
    notes = [f"Row {row.line} is taken as a title, not as data." for row in rows[:at]]
    body = rows[at + header :]
    if not body:
        raise InputError("there are no rows of data")
    names = _names(rows[at], body, width, spaced) if header else []
    width = max(width, rows[at].width) if header else width
    names += [""] * (width - len(names))
    filled = [j for j in range(width) if names[j] or any(row.at(j).strip() for row in body)]
    if header:
        labelled = names[filled[0]] in ("", "Unnamed: 0")
        if any(map(is_number, names)):
            notes.append(f"Row {rows[at].line} is taken as the header, though it holds numbers.")
    else:
        labelled = filled[0] not in numeric
        notes.append("There is no header, so the columns are called V1, V2, and so on.")
    if labelled:
        notes.append("The first column is taken as row names.")
    named = {j: names[j] or f"V{i}" for i, j in enumerate(filled[labelled:], 1)}
    blank = tuple(sorted(set(range(width)).difference(filled)))
    return Layout(named, blank, numeric, width, at + header, tuple(notes))


def _is_value(cell: str) -> bool:
    return isinstance(cell, NoValue) or is_number(cell)


def _fills(cells: list[str], numeric: list[int]) -> bool:
    return 2 * sum(1 for cell in cells if cell.strip()) > len(numeric)


def _is_data(row: Row, numeric: list[int]) -> bool:
    cells = [row.at(j) for j in numeric]
    return _fills(cells, numeric) and not any(map(is_word, cells))


def _uncommented(row: Row) -> list[str]:
    """numpy writes its header after `# `."""
    first, *rest = (cell.strip() for cell in row.cells)
    return rest if first == "#" and rest else [first.removeprefix("# "), *rest]


def _row_of_words(
    top: list[Row], numeric: list[int], response: str, width: int, spaced: bool
) -> int | None:
    """Of the rows above the numbers, the one that names the columns."""
    ranks = {
        at: (
            find_name(response, _uncommented(row)) is not None,
            not row.cells[0].startswith("#"),
            row.width >= width - 1 and not (spaced and row.width > width),
        )
        for at, row in enumerate(top)
        if _fills(row.cells, numeric) and any(map(is_word, row.cells))
    }
    best = max(reversed(ranks), key=ranks.__getitem__, default=None)
    if best and ranks.get(best - 1) == ranks[best] and ranks[best][1]:
        above, below = top[best - 1].line, top[best].line
        if above + 1 == below:
            raise InputError(
                f"rows {above} and {below} both look like headers; leave out the one that holds "
                f"units or a title, as in --drop-rows {below}"
            )
    return best


def _is_header(rows: list[Row], at: int, numeric: list[int], response: str) -> bool:
    """A row with numbers in it is a header, or data, only where nothing suggests the other."""
    row, below = rows[at], rows[at + 1 : at + 1 + _ROWS_COMPARED]
    names = _uncommented(row)
    words, numbers = sum(is_word(row.at(j)) for j in numeric), sum(map(is_number, names))
    is_named = find_name(response, names) is not None
    if (is_named and not is_number(response)) or words > numbers:
        return True
    has_corner = not names[0] and any(other.cells[0].strip() for other in below)
    if _numbers_are_names(row, below, numeric):
        if is_named or words or has_corner:
            return True
    elif not (is_named or words or has_corner or is_word(row.filled[0])):
        if at and len((title := rows[at - 1]).filled) > 1:
            raise InputError(
                f"row {title.line} has {title.width} names but the rows below have {row.width} "
                "cells; if it is a title and there is no header, pass --no-header"
            )
        return False
    raise InputError(
        f"row {row.line} could be data or the names of the columns; pass --header or --no-header"
    )


def _numbers_are_names(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """They count or step evenly, or are unlike the numbers under them, as wavelengths are."""
    values, far, whole = list[float](), 0, 0
    for j in numeric[:_COLUMNS_COMPARED]:
        column = [x for other in below if (x := value_of(other.at(j))) is not None]
        if column and (value := value_of(row.at(j))) is not None:
            low, high = min(column), max(column)
            values.append(value)
            far += len(column) > 2 and not 2 * low - high <= value <= 2 * high - low
            whole += value.is_integer() and 2 * sum(map(float.is_integer, column)) < len(column)
    steps = {round(b - a, 9) for a, b in pairwise(values)}
    is_sorted = bool(steps) and (min(steps) > 0 or max(steps) < 0)
    is_even = is_sorted and len(steps) == 1 and (len(values) > 2 or values == [0, 1])
    return is_even or 2 * far > len(values) or (is_sorted and whole == len(values))


def _names(row: Row, body: list[Row], width: int, spaced: bool) -> list[str]:
    # Where blanks do not part the cells, a lone `#` names a column of row numbers.
    names = _uncommented(row) if spaced or row.cells[0] != "#" else [c.strip() for c in row.cells]
    if any(isinstance(cell, NoValue) for cell in row.cells):
        raise InputError(f"row {row.line}: {next(c for c in row.cells if isinstance(c, NoValue))}")
    mismatch = f"row {row.line} has {len(names)} names but the rows below have {width} cells"
    if spaced and len(names) > max(other.width for other in body):
        raise InputError(
            f"{mismatch}; put quotes round a name with a space, or pass --no-header if the row is "
            "a title"
        )
    if len(names) != width - 1:
        return names
    # R leaves out the name above the row names, so its names stand one place early.
    labels = [other.cells[0].strip() for other in body]
    if len(set(labels)) < len(labels) or any(is_number(c) and not c.isdigit() for c in labels):
        raise InputError(f"{mismatch}, and the first of them do not look like row names")
    return ["", *names]
