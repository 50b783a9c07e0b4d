"""Margins: how firmly a statement holds in each case of a batch.

A margin is positive where the statement is true, negative where it is false and NaN where it is
undefined. For a comparison it is the relative gap between the sides. Where that gap is lost in
rounding it is ±TIE, by whether equality would satisfy the comparison: a large value, so that the
tie hides no other comparison from the descent. A statement about integers alone is a bool.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from verify.evaluate import matrices
from verify.evaluate.arithmetic import Array, Undefined, dot
from verify.evaluate.floats import MarkedFloats
from verify.evaluate.matrices import Spectral, transposed, without
from verify.evaluate.walk import Delayed, Scope
from verify.language import Term
from verify.language.terms import number
from verify.runtime.budget import check_time
from verify.search.points.noise import noise_scale
from verify.search.points.work import Work

SURE = 1e3
TIE = 1e7
CLEAR = 1e-9
_ZERO = number(0)


def clearly_false(margin: Array) -> Array:
    """Where a statement fails by more than rounding is likely to explain."""
    return (margin < -CLEAR) & (margin > -TIE)


def as_array(margin: Any) -> Array:
    return np.array([SURE if margin else -SURE]) if isinstance(margin, bool) else margin


def or_undefined(statement: Delayed) -> Any:
    try:
        return statement()
    except Undefined:
        return np.array([np.nan])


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


def least_pivot(matrix: Array) -> Array:
    """The least pivot of a symmetric matrix's Cholesky factorisation, which ends at one <= 0."""
    least = matrix[0, 0]
    while len(matrix) > 1:
        check_time()
        matrix = matrix[1:, 1:] - matrix[1:, :1] * (matrix[0, 1:] / matrix[0, 0])
        least = np.where((least > 0) & ~(matrix[0, 0] >= least), matrix[0, 0], least)
    return least


class Margins:
    """The judge of the search. It makes margins, and counts the ties that it meets in each case."""

    def __init__(self, numbers: MarkedFloats, work: Work) -> None:
        self._numbers, self._noise, self._work = numbers, numbers.noise, work
        self.ties = np.zeros(work.cases, dtype=int)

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
        if not isinstance(difference, Spectral) and difference.ndim == 1:
            return difference / (size if size.all() else np.where(size == 0, size + 1, size))
        top, bottom = (
            abs(x).sum(axis=tuple(range(x.ndim - 1)))
            for x in (v.values if isinstance(v, Spectral) else v for v in (difference, size))
        )
        return self._relative(top, bottom)

    def compare(self, scope: Scope, term: Term, left: Any, right: Any) -> Array:
        if term.value in ("==", "!=") or _ZERO in term.args:
            sides = (noise_scale(scope, side) for side in term.args)
            size = matrices.plus(self._numbers, *sides)
        else:
            size = abs(left) + abs(right)
        return self._against_zero(matrices.minus(self._numbers, left, right), size, term.value)

    def _against_zero(self, difference: Any, size: Any, relation: str) -> Array:
        gap = self._relative(difference, size)
        if relation in ("==", "!="):
            margin = self._margin(-abs(gap), True)
            return margin if relation == "==" else -margin
        return self._margin(gap if relation[0] == ">" else -gap, "=" in relation)

    def definite(self, scope: Scope, term: Term, /, *, strictly: bool) -> Any:
        self._work.floats += scope.rank**3 * self._work.cases // 4
        matrix, size = scope.value(term), noise_scale(scope, term)
        scale = matrices.diagonal(self._numbers, size)
        if not len(scale):
            return True
        scale = np.where(scale == 0, scale + 1, scale)
        if isinstance(matrix, Spectral):
            return self._margin((matrix.values / scale).min(axis=0), not strictly)
        symmetric = self._against_zero(matrix - transposed(matrix), size, "==")
        unit = matrix / (scale**0.5 * scale[:, None] ** 0.5)
        # A singular matrix has no reliable last pivots, so nudge it both ways.
        nudge = np.eye(len(matrix))[:, :, None] * (8 * self._noise)
        least = least_pivot(unit - nudge)
        if len(doubtful := np.flatnonzero(least <= 0)):
            raised = least_pivot(unit[:, :, doubtful] + nudge)
            least[doubtful] = np.where(raised > 0, 0 * raised, np.maximum(raised, -1))
        return joined([self._margin(least, not strictly), symmetric])

    def within(self, inner: Array, space: Array) -> Any:
        basis: list[Array] = []
        for column in transposed(space):
            rest = without(self._numbers, column, basis)
            length = dot(rest, rest) ** 0.5
            spent = length <= self._noise * dot(column, column) ** 0.5
            basis.append(np.where(spent, 0 * rest, rest / length))
        rests = ((without(self._numbers, x, basis), x) for x in transposed(inner))
        return joined(self._against_zero(rest, x, "==") for rest, x in rests)

    def joined(self, parts: Iterable[Delayed], *, conjunction: bool) -> Any:
        return joined(map(or_undefined, parts), conjunction)

    negated = staticmethod(negated)

    def equivalent(self, left: Any, right: Any) -> Any:
        if isinstance(left, bool) and isinstance(right, bool):
            return left == right
        left, right = as_array(left), as_array(right)
        # A side that is a tie agrees or disagrees only as a tie.
        tied = np.maximum(abs(left), abs(right)) >= TIE
        gap = np.where(tied, TIE, np.minimum(abs(left), abs(right)))
        return np.sign(left) * np.sign(right) * gap

    def choose(self, test: Any, first: Delayed, second: Delayed) -> Any:
        """Where the cases disagree both branches are computed, and each case takes its own."""
        if isinstance(test, bool):
            return first() if test else second()
        if (test > 0).all() or (test < 0).all():
            return first() if (test > 0).all() else second()
        chosen, other = self._branch(first), self._branch(second)
        if np.ndim(chosen) == np.ndim(other) == 0:
            raise Undefined("neither branch has a value")
        return np.where(test > 0, chosen, np.where(test < 0, other, np.nan))

    def _branch(self, branch: Delayed) -> Any:
        try:
            found = branch()
        except Undefined:
            return np.nan
        return matrices.dense(self._numbers, self._numbers.real(as_array(found)))
