"""Data as the user has them: a file, a name, arrays, a DataFrame or a canonical model."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from verify.data import named_data
from verify.data.columns import Array, BadCell, Column, concatenate, exact, from_values
from verify.data.layout import is_row_name
from verify.data.limits import check_size
from verify.data.reader import Format, read_file
from verify.data.selection import Selection
from verify.errors import InputError

Progress = Callable[[str], None]
_ROWS_AT_ONCE = 50_000


def quiet(status: str) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Dataset:
    names: tuple[str, ...]
    predictors: tuple[Column, ...]
    response_name: str | None
    response: Column
    """Zeros, for a design that has none."""
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.response.integers)

    def without_row(self, row: int) -> "Dataset":
        *predictors, response = (
            Column(np.delete(c.integers, row), c.denominator)
            for c in (*self.predictors, self.response)
        )
        return replace(self, predictors=tuple(predictors), response=response)


@dataclass(frozen=True)
class Canonical:
    """S is diagonal with these eigenvalues, and `ols` has these coordinates."""

    eigenvalues: tuple[Fraction, ...]
    ols: tuple[Fraction, ...]
    notes: tuple[str, ...] = ()


def canonical(eigenvalues: Any, ols: Any, notes: tuple[str, ...] = ()) -> Canonical:
    if eigenvalues is None or ols is None:
        raise InputError("a canonical model needs both its eigenvalues and its OLS coordinates")
    values, coordinates = exact_list(eigenvalues, "eigenvalues"), exact_list(ols, "ols")
    if len(values) != len(coordinates):
        raise InputError(f"there are {len(values)} eigenvalues but {len(coordinates)} coordinates")
    if min(values) < 0:
        raise InputError("an eigenvalue of X'X cannot be negative")
    check_size(len(values), len(values))
    return Canonical(values, coordinates, notes)


def exact_list(values: Any, name: str) -> tuple[Fraction, ...]:
    """A number, a sequence of numbers, or text with commas between them."""
    items = values.split(",") if isinstance(values, str) else np.ravel(np.array(values, object))
    if len(items) == 0:
        raise InputError(f"{name} is empty")
    return tuple(exact(item, name) for item in items)


def load(
    data: Any,
    response: Any = None,
    *,
    columns: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    form: Format | None = None,
    needs_response: bool = True,
    progress: Progress = quiet,
) -> Dataset | Canonical:
    """`response` is the name of a column or, with data from Python, the values themselves."""
    if isinstance(data, Dataset | Canonical):
        return data
    apart = np.ndim(response) > 0
    selection = Selection(None if apart else response, columns, drop, needs_response, apart)
    if isinstance(data, str | os.PathLike):
        if apart:
            raise InputError("with a file or a named data set, the response is a column's name")
        if os.path.isfile(data):
            names, read, notes = read_file(Path(data), form or Format(), selection, progress)
            return _dataset(names, read, selection, notes)
        if data in named_data.CANONICAL:
            name = str(data)
            if response or columns or drop:
                raise InputError(f"`{name}` is a canonical model, which has no columns to choose")
            return canonical(*named_data.CANONICAL[name], named_data.NOTES.get(name, ()))
        if data != "cement":
            known = ", ".join(["cement", *named_data.CANONICAL])
            raise InputError(f"there is no file `{data}`; the named data sets are {known}")
        data = named_data.CEMENT
    names, values = _named_arrays(data, needs_response and response is None)
    first = values[0].ravel() if values else ()
    is_text = len(first) > 0 and all(isinstance(x, str) and is_row_name(x) for x in first)
    chosen = selection.choose(names, is_text)
    names, values = [names[j] for j in chosen], [values[j] for j in chosen]
    if apart:
        if hasattr(data, "columns") and hasattr(response, "iloc"):
            _refuse_other_order(data, response)
        selection.response = str(getattr(response, "name", None) or "y")
        names, values = [selection.response, *names], [_array(response), *values]
    check_size(len(values[0]), len(values) - 1)
    read = []
    for name, column in zip(names, values, strict=True):
        read.append(_column(name, column, len(values[-1])))
        progress(f"read {len(read):,} of {len(names):,} columns")
    return _dataset(names, read, selection, ())


def _refuse_other_order(frame: Any, response: Any) -> None:
    if len(frame) == len(response) and not frame.index.equals(response.index):
        raise InputError("the response's index differs from the DataFrame's, so rows may not match")


def _array(values: Any) -> Array:
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(np.where(np.ma.getmaskarray(values), np.nan, values.astype(object)))
    # A list goes through objects, since numpy would round a long integer that stands among floats.
    return np.asarray(values) if hasattr(values, "__array__") else np.array(values, object)


def _named_arrays(data: Any, lacks_response: bool) -> tuple[list[str], list[Array]]:
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        pairs = list(data.items())
        return [str(name) for name, _ in pairs], [_array(values) for _, values in pairs]
    matrix = _array(data)
    if matrix.ndim not in (1, 2) or matrix.size == 0:
        raise InputError("give a file, a named data set, a DataFrame, or X as a table of rows")
    if lacks_response:
        raise InputError("with X as an array, give the response too, as in fit(X, y)")
    values = list(matrix.reshape(len(matrix), -1).T)
    return [f"x{j}" for j in range(1, len(values) + 1)], values


def _column(name: str, values: Array, rows: int) -> Column:
    if values.shape not in ((rows,), (rows, 1)) or rows == 0:
        raise InputError(f"`{name}` has shape {values.shape}, where the data have {rows} rows")
    values, parts = values.ravel(), []
    for start in range(0, rows, _ROWS_AT_ONCE):
        try:
            parts.append(from_values(values[start : start + _ROWS_AT_ONCE]))
        except BadCell as bad:
            row = start + bad.row
            cell = f"`{str(values[row])[:40]}` {bad.problem}"
            raise InputError(f"row {row + 1}, column `{name}`: {cell}") from None
    return concatenate(parts)


def _dataset(
    names: list[str], columns: list[Column], selection: Selection, notes: tuple[str, ...]
) -> Dataset:
    notes += selection.notes
    for j in range(selection.response is not None, len(names)):
        selection.refuse_row_numbers(names[j], columns[j])
    if selection.response is None:
        zeros = Column(np.zeros(len(columns[0].integers), np.int64), 1)
        return Dataset(tuple(names), tuple(columns), None, zeros, notes)
    return Dataset(tuple(names[1:]), tuple(columns[1:]), names[0], columns[0], notes)
