"""Functions of S in the basis of the SNR directions, where S is tridiagonal.

There a product with S, or with inv(a*S + b*I), takes one sweep. So the SNR factors of an estimator
that is made of these cost about as much as those of ridge.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from verify.evaluate.arithmetic import Array, stack
from verify.evaluate.floats import MarkedFloats
from verify.evaluate.recurrences import Recurrence
from verify.evaluate.walk import Scope
from verify.language import Term
from verify.language.terms import IDENTITY, OLS, S, make, number, times
from verify.runtime.budget import check_time

_MOST_SWEEPS = 64
"""A higher power is quicker by squaring."""
Band = Sequence[Array] | Array
_ZERO, _ONE, _S_OLS = number(0), number(1), S @ OLS


@lru_cache(maxsize=256)
def as_line(matrix: Term) -> tuple[Term, Term] | None:
    """a and b, if this is a*S + b*I."""
    if matrix is S or matrix is IDENTITY:
        return (_ONE, _ZERO) if matrix is S else (_ZERO, _ONE)
    match matrix.op, matrix.args:
        case "named", (inner, *_):
            return as_line(inner)
        case (("add" | "sub"), (left, right)):
            if (first := as_line(left)) and (second := as_line(right)):
                a, b = (make(matrix.op, *pair) for pair in zip(first, second, strict=True))
                return a, b
        case ("mul", (scale, inner)) | ("div", (inner, scale)) if line := as_line(inner):
            scale = scale if matrix.op == "mul" else _ONE / scale
            a, b = (part if part is _ZERO else times(scale, part) for part in line)
            return a, b
    return None


class Resolvent:
    """inv(S + shift*I), where minus the entries beside the diagonal are `above` and `below`."""

    def __init__(
        self, numbers: MarkedFloats, of: Recurrence, shift: Array, above: Band, below: Band
    ) -> None:
        self.shift = shift
        pivots = stack(of.tails(shift))  # those of elimination from the last row up
        for pivot, coupling in zip(pivots[1:], of.couplings, strict=True):
            pivot += coupling
        self._pivots, self._above, self._below = numbers.nonzero(pivots), above, below

    def times(self, vector: Array) -> Array:
        pivots = self._pivots
        solution = vector / pivots
        for j in reversed(range(len(pivots) - 1) if vector[1:].any() else ()):  # s needs one sweep
            solution[j] += self._above[j] / pivots[j] * solution[j + 1]
        for j in range(1, len(pivots)):
            solution[j] += self._below[j - 1] / pivots[j] * solution[j - 1]
        return solution


class _NoFunctionOfS(Exception):
    pass


class SnrBasis:
    """A vector is held as the c_j in c_1 snr(1) + c_2 snr(2) + ..., which need no roots."""

    def __init__(self, scope: Scope, numbers: MarkedFloats, recurrence: Recurrence) -> None:
        self._scope, self._numbers, self._recurrence = scope, numbers, recurrence
        self._resolvents: dict[Term, Resolvent] = {}
        self.sweeps = 0

    def factors(self, estimator: Term) -> list[Array] | None:
        """alpha(snr(j), estimator) for every j, or None if it is not made as described."""
        try:
            return list(self._vector(estimator)[: len(self._ols)] / self._ols)
        except _NoFunctionOfS:
            return None

    @cached_property
    def _ols(self) -> Array:
        pivots, couplings, _ = self._recurrence
        found = [1 / pivots[-1]]
        for a, e in zip(pivots[-2::-1], couplings[::-1], strict=True):
            found.append((1 + e * found[-1]) / a)
        return stack(found[::-1])

    def _given(self, data: Term) -> Array:
        return self._ols if data is OLS else self._numbers.unit_vector(0, len(self._ols))

    def _resolve(self, resolvent: Resolvent, vector: Array) -> Array:
        return resolvent.times(vector)

    def _vector(self, term: Term) -> Array:
        if term is OLS or term is _S_OLS:
            return self._given(term)
        match term.op, term.args:
            case "named", (inner, *_):
                return self._vector(inner)
            case "matmul", (matrix, vector):
                return self._times(matrix, self._vector(vector))
        return self._combined(term, self._vector)

    def _times(self, matrix: Term, vector: Array) -> Array:
        check_time()
        if matrix is S or matrix is IDENTITY:
            return self._times_s(vector) if matrix is S else vector
        match matrix.op, matrix.args:
            case ("named", (inner, *_)) | ("transpose", (inner,)):
                return self._times(inner, vector)
            case "matmul", (left, right):
                return self._times(left, self._times(right, vector))
            case "inv", (inner,):
                return self._solve(inner, vector)
            case "pow", (base, exponent) if (
                abs(power := self._scope.index(exponent)) <= _MOST_SWEEPS
            ):
                for _ in range(abs(power)):
                    vector = self._times(base, vector) if power > 0 else self._solve(base, vector)
                return vector
        return self._combined(matrix, lambda part: self._times(part, vector))

    def _combined(self, term: Term, value: Callable[[Term], Array]) -> Array:
        match term.op, term.args:
            case "add", (left, right):
                return value(left) + value(right)
            case "sub", (left, right):
                return value(left) - value(right)
            case "neg", (inner,):
                return -value(inner)
            case "mul", (scale, inner):
                return value(inner) * self._scope.real(scale)
            case "div", (inner, scale):
                return value(inner) / self._numbers.nonzero(self._scope.real(scale))
        raise _NoFunctionOfS

    def _times_s(self, vector: Array) -> Array:
        self.sweeps += 1
        pivots, couplings, _ = self._recurrence
        image = stack(pivots) * vector
        for j, coupling in enumerate(couplings):
            image[j] -= coupling * vector[j + 1]
            image[j + 1] += coupling * vector[j + 1] - pivots[j] * vector[j]
        return image

    def _solve(self, matrix: Term, vector: Array) -> Array:
        if matrix.op == "matmul" and all(map(as_line, matrix.args)):
            return self._solve(matrix.args[1], self._solve(matrix.args[0], vector))
        if (line := as_line(matrix)) is None or line[0] is _ZERO:
            raise _NoFunctionOfS
        self.sweeps += 1
        slope, offset = line
        if matrix not in self._resolvents:
            of, shift = self._recurrence, self._scope.real(offset / slope)
            self._resolvents[matrix] = Resolvent(self._numbers, of, shift, of.couplings, of.pivots)
        solution = self._resolve(self._resolvents[matrix], vector)
        return solution if slope is _ONE else solution / self._scope.real(slope)


class AboveTheLimit(SnrBasis):
    """Its factors leave out f(0), which the late factors of f(S) @ ols approach.

    Two of them can then be compared where the factors themselves agree to the last digit. A
    vector has one more entry, which is a multiple of ols.
    """

    def _given(self, data: Term) -> Array:
        return self._numbers.unit_vector(len(self._ols) if data is OLS else 0, len(self._ols) + 1)

    def _times_s(self, vector: Array) -> Array:
        image = super()._times_s(vector[:-1])
        image[0] += vector[-1]
        return np.concatenate([image, 0 * image[:1]])

    def _resolve(self, resolvent: Resolvent, vector: Array) -> Array:
        """inv(S + k*I) @ ols is (ols - inv(S + k*I) @ s)/k."""
        if not resolvent.shift.all():
            raise _NoFunctionOfS
        found = np.broadcast_to(vector, (len(vector), self._ols.shape[1])).copy()
        found[-1] /= resolvent.shift
        found[0] -= found[-1]
        found[:-1] = resolvent.times(found[:-1])
        return found
