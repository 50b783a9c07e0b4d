"""Margins: how firmly a statement holds in each case of a batch.

A margin is positive where the statement is true, negative where it is false and NaN where it is
undefined. For a comparison it is the relative gap between the sides. Where that gap is lost in
rounding it is ±TIE, by whether equality would satisfy the comparison: a large value, so that the
tie hides no other comparison from the descent. A statement about integers alone is a bool.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from verify.search.points import arrays
from verify.search.points.arrays import Arithmetic, Array, Diagonal, dot, root

SURE = 1e3
TIE = 1e7
CLEAR = 1e-9


def clearly_false(margin: Array) -> Array:
    """Where a statement fails by more than rounding is likely to explain."""
    return (margin < -CLEAR) & (margin > -TIE)


def as_array(margin: Any) -> Array:
    return np.array([SURE if margin else -SURE]) if isinstance(margin, bool) else margin


def negated(margin: Any) -> Any:
    return not margin if isinstance(margin, bool) else -margin


def joined(parts: Iterable[Any], conjunction: bool = True) -> Any:
    """`and`, or else `or`, read from left to right. The shortfalls of false parts add up."""
    found: Any = True
    for part in parts if conjunction else map(negated, parts):
        if found is True:
            found = part
        elif part is not True:
            part = as_array(part)
            found = np.where(found < 0, found + np.fmin(part, 0), np.minimum(found, part))
        if found is False:
            break
    return found if conjunction else negated(found)


def equivalent(left: Any, right: Any) -> Any:
    if isinstance(left, bool) and isinstance(right, bool):
        return left == right
    left, right = as_array(left), as_array(right)
    # A side that is a tie agrees or disagrees only as a tie.
    gap = np.where(np.maximum(abs(left), abs(right)) >= TIE, TIE, np.minimum(abs(left), abs(right)))
    return np.sign(left) * np.sign(right) * gap


class Judge:
    """Makes margins, and counts the ties that it meets in each case."""

    def __init__(self, arithmetic: Arithmetic, cases: int) -> None:
        self._noise = arithmetic.noise
        self.ties = np.zeros(cases, dtype=int)

    def _margin(self, gap: Array, tie_holds: bool) -> Array:
        tie = abs(gap) <= self._noise
        if gap.dtype == object:
            gap = gap.astype(float) + np.where(gap > 0, 1e-300, -1e-300)
        if not tie.any():
            return gap
        self.ties += tie
        return np.where(tie, TIE if tie_holds else -TIE, gap)

    def _relative(self, difference: Any, size: Any) -> Array:
        """A difference of numbers, vectors or matrices, against the size of its parts."""
        if not isinstance(difference, Diagonal) and difference.ndim == 1:
            return difference / (size if size.all() else np.where(size == 0, size + 1, size))
        top, bottom = (
            abs(x).sum(axis=tuple(range(x.ndim - 1)))
            for x in (v.entries if isinstance(v, Diagonal) else v for v in (difference, size))
        )
        return self._relative(top, bottom)

    def compare(self, difference: Any, size: Any, relation: str) -> Array:
        gap = self._relative(difference, size)
        if relation in ("==", "!="):
            margin = self._margin(-abs(gap), True)
            return margin if relation == "==" else -margin
        return self._margin(gap if relation[0] == ">" else -gap, "=" in relation)

    def definite(self, matrix: Any, size: Any, *, strictly: bool) -> Any:
        scale = arrays.diagonal_of(size)
        if not len(scale):
            return True
        scale = np.where(scale == 0, scale + 1, scale)
        if isinstance(matrix, Diagonal):
            return self._margin((matrix.entries / scale).min(axis=0), not strictly)
        symmetric = self.compare(matrix - arrays.transpose(matrix), size, "==")
        unit = matrix / (root(scale) * root(scale)[:, None])
        # A singular matrix has no reliable last pivots, so nudge it both ways.
        nudge = np.eye(len(matrix))[:, :, None] * (8 * self._noise)
        least = arrays.least_pivot(unit - nudge)
        if len(doubtful := np.flatnonzero(least <= 0)):
            raised = arrays.least_pivot(unit[:, :, doubtful] + nudge)
            least[doubtful] = np.where(raised > 0, 0 * raised, np.maximum(raised, -1))
        return joined([self._margin(least, not strictly), symmetric])

    def within(self, inner: Array, space: Array) -> Any:
        basis: list[Array] = []
        for column in arrays.transpose(space):
            rest = arrays.without(column, basis)
            length = root(dot(rest, rest))
            spent = length <= self._noise * root(dot(column, column))
            basis.append(np.where(spent, 0 * rest, rest / length))
        columns = [inner] if inner.ndim == 2 else arrays.transpose(inner)
        return joined(self.compare(arrays.without(x, basis), x, "==") for x in columns)
