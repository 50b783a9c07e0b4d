"""Points: a rational value for each name, checked against the model, and their JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpz

from verify.errors import InputError
from verify.exact import matrices
from verify.exact.matrices import MAX_ENTRIES, Matrix
from verify.exact.scalars import Scalar, Surd
from verify.language import Claim

MAX_DIGITS = 4000
_NUMBER = re.compile(r"-?[0-9]+(/0*[1-9][0-9]*|(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?)")

Value = Any
"""A bool, a number, or a vector or matrix as tuples. A number is a `Fraction` or a `Surd`."""


class InvalidPoint(InputError):
    """These values are no point of the model, or lack a name that the claim needs."""


class Point(Mapping[str, Value]):
    """Values by name. It always has `S`, whose size is p, and is valid once built.

    A number is given as an int, a `Fraction`, an `fmpq` or text such as "1/2"; never as a float.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        if not isinstance(values, Mapping):
            raise InvalidPoint("a point is a table of names and values")
        self._values = {name: _read(name, value) for name, value in values.items()}
        _check_model(self)

    @classmethod
    def from_json(cls, document: Any) -> Point:
        return cls(document)

    def to_json(self) -> dict[str, Any]:
        return {name: to_json(value) for name, value in self.items()}

    @property
    def p(self) -> int:
        return len(self["S"])

    def shape(self, name: str) -> tuple[int, ...]:
        if name not in self:
            raise InvalidPoint(f"the point gives no value for `{name}`")
        return _shape(self[name])

    def require(self, name: str, shape: tuple[int, ...], *, integer: bool = False) -> Any:
        """The value in flint's types, if it has this shape."""
        if self.shape(name) != shape:
            wanted = f"have size {' × '.join(map(str, shape))}" if shape else "be a number"
            raise InvalidPoint(f"`{name}` must {wanted}")
        if integer and self[name].denominator != 1:
            raise InvalidPoint(f"`{name}` must be an integer")
        return to_flint(self[name])

    def eigensystem(self) -> tuple[list[Scalar], Matrix]:
        """The eigenvalues, largest first, and orthogonal eigenvectors of any length, as columns."""
        square = (self.p, self.p)
        given = "eigenvectors" in self
        basis = self.require("eigenvectors", square) if given else matrices.identity(self.p)
        overlaps = matrices.product(basis.transpose(), basis)
        lengths = matrices.diagonal(overlaps)
        if not all(lengths) or overlaps != matrices.with_diagonal(lengths):
            raise InvalidPoint("the columns of `eigenvectors` must be orthogonal and not zero")
        form = matrices.product(
            basis.transpose(), matrices.product(self.require("S", square), basis)
        )
        weighted = matrices.diagonal(form)
        values = [x / length for x, length in zip(weighted, lengths, strict=True)]
        if form != matrices.with_diagonal(weighted) or any(a < b for a, b in pairwise(values)):
            raise InvalidPoint(
                "`eigenvectors` must be those of `S`, by decreasing eigenvalue"
                if given
                else "`lam` and `pc` need `S` diagonal and decreasing, or its `eigenvectors`"
            )
        return values, basis

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Point, (self._values,)

    def __repr__(self) -> str:
        return f"Point({self.to_json()})"


def needed_names(claim: Claim) -> tuple[str, ...]:
    """The names that a point for this claim gives, apart from `eigenvectors`."""
    used = {symbol.name for symbol in claim.symbols} | {"S"}
    if "y" in used:
        used |= {"X", "ols"}
    if "X" in used:
        used.add("n")
    model = [name for name in ("S", "ols", "beta", "sigma2", "n", "X", "y") if name in used]
    return (*model, *(variable.name for variable in claim.variables))


def to_json(value: Value) -> Any:
    """A value with each number as text."""
    if isinstance(value, tuple):
        return [to_json(entry) for entry in value]
    if isinstance(value, bool):
        return value
    # Flint prints, since Python refuses integers of over 4,300 digits.
    return str(value if isinstance(value, Surd) else to_flint(value))


def _shape(value: Value) -> tuple[int, ...]:
    return (len(value), *_shape(value[0])) if isinstance(value, tuple) else ()


def _read(name: str, value: Any, depth: int = 0) -> Value:
    match value:
        case Fraction():
            return value
        case int() | fmpz() if not isinstance(value, bool):
            return Fraction(int(value))
        case fmpq():
            return Fraction(int(value.p), int(value.q))
        case str() if len(value) <= MAX_DIGITS and _NUMBER.fullmatch(value):
            return Fraction(value)
        case [_, *_] if depth < 2:
            widest = max(len(row) if isinstance(row, list | tuple) else 1 for row in value)
            if len(value) * widest > MAX_ENTRIES:
                raise InvalidPoint(f"`{name}` may have at most {MAX_ENTRIES} entries")
            entries = tuple(_read(name, entry, depth + 1) for entry in value)
            if len(set(map(_shape, entries))) > 1:
                raise InvalidPoint(f"the rows of `{name}` must be equally long")
            return entries
    raise InvalidPoint(
        f'`{name}` must be an exact number such as "1/2", of at most {MAX_DIGITS} digits, '
        "or a vector or matrix of such"
    )


def to_flint(value: Value) -> Any:
    """A rational value as an `fmpq` or an `fmpq_mat`."""
    if not isinstance(value, tuple):
        return fmpq(value.numerator, value.denominator)
    table: Sequence[Sequence[Fraction]] = value if _shape(value)[1:] else [(x,) for x in value]
    return matrices.build(len(table), len(table[0]), (to_flint(x) for r in table for x in r))


def _check_model(point: Point) -> None:
    if len(point.shape("S")) != 2:
        raise InvalidPoint("`S` must be a matrix")
    p = point.p
    gram = point.require("S", (p, p))
    if not matrices.definite(gram, strictly=True):
        raise InvalidPoint("`S` must be symmetric and positive definite")
    if "p" in point and point.require("p", ()) != p:
        raise InvalidPoint("`p` must be the size of `S`")
    for name in {"ols", "beta"} & set(point):
        point.require(name, (p,))
    if "sigma2" in point and point.require("sigma2", ()) <= 0:
        raise InvalidPoint("`sigma2` must be positive")
    if "n" in point and point.require("n", (), integer=True) <= p:
        raise InvalidPoint("`n` must be above p")
    if "X" in point or "y" in point:
        _check_rows(point, gram)
    if "eigenvectors" in point:
        point.eigensystem()


def _check_rows(point: Point, gram: Matrix) -> None:
    n = int(point.require("n", ()))
    design = point.require("X", (n, point.p))
    if matrices.product(design.transpose(), design) != gram:
        raise InvalidPoint("`S` must be X.T @ X")
    if "y" in point:
        response, ols = point.require("y", (n,)), point.require("ols", (point.p,))
        if design.transpose() * response != gram * ols:
            raise InvalidPoint("`S @ ols` must be X.T @ y")
