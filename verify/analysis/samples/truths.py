"""The judge on data. A statement is true or false for the whole batch, or else raises.

It raises `Undecided` where precision cannot tell, and `Diverged` where the batch must be split.
"""

from collections.abc import Callable, Iterable
from functools import partial
from operator import eq, not_
from typing import Any

import numpy as np

from verify.evaluate import matrices
from verify.evaluate.arithmetic import Arithmetic, Array, dot
from verify.evaluate.balls import Undecided
from verify.evaluate.matrices import Spectral, transposed
from verify.evaluate.walk import Delayed, Scope
from verify.language.terms import RELATIONS, S, Term


class Truths:
    def __init__(self, numbers: Arithmetic) -> None:
        self._numbers = numbers

    negated = staticmethod(not_)
    equivalent = staticmethod(eq)

    def choose(self, test: bool, first: Delayed, second: Delayed) -> Any:
        return first() if test else second()

    def joined(self, parts: Iterable[Delayed], *, conjunction: bool) -> bool:
        """A part that is undecided matters only if no other settles the whole."""
        undecided = False
        for part in parts:
            try:
                if part() != conjunction:
                    return not conjunction
            except Undecided:
                undecided = True
        if undecided:
            raise Undecided
        return conjunction

    def _every(self, test: Callable[[Any], bool], entries: Iterable[Any]) -> bool:
        return self.joined((partial(test, x) for x in entries), conjunction=True)

    def _is_zero(self, entries: Iterable[Any]) -> bool:
        return self._every(lambda x: not self._numbers.sign(x), entries)

    def compare(self, scope: Scope, term: Term, left: Any, right: Any) -> bool:
        difference = matrices.minus(self._numbers, left, right)
        if term.args[0].type.is_scalar:
            return bool(RELATIONS[term.value](self._numbers.sign(difference), 0))
        if isinstance(difference, Spectral):
            difference = difference.values
        elif not self._numbers.is_vector(difference):
            difference = (x for row in difference for x in row)
        return self._is_zero(difference) is (term.value == "==")

    def definite(self, scope: Scope, term: Term, /, *, strictly: bool) -> bool:
        matrix, least = scope.value(term), int(strictly)
        if isinstance(matrix, Spectral):
            return self._every(lambda x: self._numbers.sign(x) >= least, matrix.values)

        def is_symmetric() -> bool:
            skew = (matrix - transposed(matrix))[np.triu_indices(len(matrix), 1)]
            return _symmetric_by_form(term) or self._is_zero(skew)

        tests: list[Delayed] = [is_symmetric, partial(self._pivots_reach, matrix, least)]
        return self.joined(tests, conjunction=True)

    def _pivots_reach(self, matrix: Array, least: int) -> bool:
        while len(matrix):
            pivot, row = matrix[0, 0], matrix[0, 1:]
            sign, matrix = self._numbers.sign(pivot), matrix[1:, 1:]
            if sign < least or (sign == 0 and not self._is_zero(row)):
                return False
            if sign:
                matrix = matrix - row[:, None] * (row / pivot)
        return True

    def within(self, inner: Array, space: Array) -> bool:
        basis: list[Array] = []

        def remainder(vector: Array) -> Array:
            for known in basis:
                vector = vector - known * (dot(known, vector) / dot(known, known))
            return vector

        for column in transposed(space):
            if len(basis) < len(space) and not self._is_zero(rest := remainder(column)):
                basis.append(rest)
        left = (x for column in transposed(inner) for x in remainder(column))
        return len(basis) == len(space) or self._is_zero(left)


def _symmetric_by_form(term: Term) -> bool:
    """Balls can never show that two entries are equal, but the way a matrix is made can."""
    if term is S or term.op in ("identity", "diag") or term.is_builtin("cov"):
        return True
    if term.op == "outer":
        return term.args[0] is term.args[1]
    if term.op in ("add", "sub", "neg", "mul", "div", "inv", "pow", "transpose", "named"):
        parts = term.args[:1] if term.op == "named" else term.args
        return all(_symmetric_by_form(part) for part in parts if not part.type.is_scalar)
    return False
