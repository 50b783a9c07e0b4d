"""Statements on data. One that precision cannot decide raises `Undecided`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.analysis.samples import operations
from verify.data.columns import Array
from verify.evaluate import matrices
from verify.evaluate.arithmetic import Arithmetic, Undecided, dot, spread
from verify.evaluate.matrices import Spectral
from verify.language.terms import RELATIONS, S, Term

if TYPE_CHECKING:
    from verify.analysis.samples.scope import Scope

Test = Callable[[], bool]


def decide(scope: Scope, term: Term) -> bool:
    tests = [partial(scope.value, part) for part in term.args]
    match term.op:
        case "and" | "or":
            return _settled_by(term.op == "or", tests)
        case "all" | "any":
            body = term.args[0].args[1]
            each = (partial(inner.value, body) for inner in operations.each(scope, term))
            return _settled_by(term.op == "any", each)
        case "not":
            return not tests[0]()
        case "implies":
            return _settled_by(True, [lambda: not tests[0](), tests[1]])
        case "iff":
            return bool(tests[0]() == tests[1]())
        case "compare":
            return _compare(scope, term)
        case "within":
            inner, space = (matrices.dense(scope.numbers, test()) for test in tests)
            inner = inner[..., None] if term.args[0].type.kind == "vector" else inner
            return _within(scope.numbers, inner, space)
    return _definite(scope, term.args[0], least=int(term.op == "pd"))


def _settled_by(outcome: bool, tests: Iterable[Test]) -> bool:
    """`outcome` as soon as a test gives it. One that is undecided matters only if none does."""
    undecided = False
    for test in tests:
        try:
            if test() == outcome:
                return outcome
        except Undecided:
            undecided = True
    if undecided:
        raise Undecided
    return not outcome


def _entries(array: Array, axes: int) -> Iterator[Any]:
    """Each entry of a vector or matrix, for the whole batch."""
    flat = array.reshape(*array.shape[: array.ndim - axes], -1)
    return iter(np.moveaxis(flat, -1, 0))


def _is_zero(numbers: Arithmetic, entries: Iterable[Any]) -> bool:
    return _settled_by(False, (partial(lambda x: not numbers.sign(x), x) for x in entries))


def _compare(scope: Scope, term: Term) -> bool:
    side = term.args[0]
    left, right = map(scope.value, term.args)
    difference = operations.added(scope, side, operator.sub, left, right)
    if side.type.is_scalar:
        sign = difference if isinstance(difference, int) else scope.numbers.sign(difference)
        return bool(RELATIONS[term.value](sign, 0))
    if isinstance(difference, Spectral):
        entries = _entries(difference.values, 1)
    else:
        entries = _entries(difference, len(side.type.sizes))
    return _is_zero(scope.numbers, entries) is (term.value == "==")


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


def _definite(scope: Scope, term: Term, least: int) -> bool:
    numbers, matrix = scope.numbers, scope.value(term)
    if isinstance(matrix, Spectral):
        tests = (partial(lambda x: numbers.sign(x) >= least, x) for x in _entries(matrix.values, 1))
        return _settled_by(False, tests)

    def is_symmetric() -> bool:
        upper = np.triu_indices(matrix.shape[-1], 1)
        skew = (matrix - matrices.transposed(matrix))[..., upper[0], upper[1]]
        return _symmetric_by_form(term) or _is_zero(numbers, _entries(skew, 1))

    return _settled_by(False, [is_symmetric, partial(_pivots_reach, numbers, matrix, least)])


def _pivots_reach(numbers: Arithmetic, matrix: Array, least: int) -> bool:
    while matrix.shape[-1]:
        pivot, row = matrix[..., 0, 0][()], matrix[..., 0, 1:]
        sign, matrix = numbers.sign(pivot), matrix[..., 1:, 1:]
        if sign < least or (sign == 0 and not _is_zero(numbers, _entries(row, 1))):
            return False
        if sign:
            matrix = matrix - row[..., :, None] * (row / spread(pivot))[..., None, :]
    return True


def _within(numbers: Arithmetic, inner: Array, space: Array) -> bool:
    basis: list[Array] = []

    def remainder(vector: Array) -> Array:
        for known in basis:
            vector = vector - known * spread(dot(known, vector) / dot(known, known))
        return vector

    for column in np.moveaxis(space, -1, 0):
        if len(basis) < space.shape[-2] and not _is_zero(numbers, _entries(remainder(column), 1)):
            basis.append(remainder(column))
    left = (x for column in np.moveaxis(inner, -1, 0) for x in _entries(remainder(column), 1))
    return len(basis) == space.shape[-2] or _is_zero(numbers, left)
