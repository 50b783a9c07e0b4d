"""The value of a term on a whole batch. It only nominates: the exact evaluator decides.

An integer that is the same for the whole batch is a Python int. A statement's value is a margin,
as `margins.py` describes.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from verify.exact import TooLarge, Undefined
from verify.exact.evaluator import unfolded
from verify.language import Term
from verify.language.operators import RANGED
from verify.language.terms import IDENTITY, INT, OLS, RELATIONS, P, S, make, number
from verify.runtime.budget import check_time
from verify.search.points import arrays, margins
from verify.search.points.arrays import Array, Diagonal, dense, entrywise, product
from verify.search.points.batch import Batch
from verify.search.points.frames import KrylovFrame, Unbatchable
from verify.search.points.operators import LONGEST_RANGE, ON_INTEGERS, as_array, operate
from verify.search.problem import Integers

OVERHEAD = 4000
"""The cost of one operator on a small batch, in units of one float operation."""
_ZERO = number(0)
_MOST_FLOATS = 12_000_000
_ADDITIVE = {"add", "sub", "neg", "transpose", "trace", "diag"}
_MULTIPLICATIVE = {"mul", "matmul", "dot", "outer"}


class Evaluator:
    def __init__(self, batch: Batch) -> None:
        self.batch, self.frame, self.arithmetic = batch, batch.frame, batch.arithmetic
        self.judge = margins.Judge(batch.arithmetic, batch.size)
        self.operators = 0
        self.floats = 0
        """How many floats have been made. All are kept, so this bounds the memory."""
        self._known: dict[tuple[Any, ...], Any] = {}

    @property
    def work(self) -> int:
        each = 1 if self.arithmetic is arrays.FLOAT else arrays.PRECISE_COST
        floats = self.floats + 8 * self.batch.size * self.operators
        return OVERHEAD * (self.operators + 20) + each * floats

    @cached_property
    def _qstar(self) -> int:
        """For the terms that need the recurrence, whose sweeps are counted here, once."""
        qstar, p = self.frame.qstar, self.batch.integers[P]
        sweeps = 1 if isinstance(self.frame, KrylovFrame) else p
        self.operators += qstar * sweeps // 4
        self.floats += self.batch.size * qstar * sweeps * (6 if sweeps == 1 else 6 + qstar // 2)
        return qstar

    def margin(self, term: Term, at: Integers) -> Any:
        try:
            return self.value(term, at)
        except Undefined:
            return np.array([np.nan])

    def value(self, term: Term, at: Integers) -> Any:
        """`at` gives each integer. Raises `Undefined` where that is so for the whole batch."""
        return self._remembered(self._compute, term, at)

    def real(self, term: Term, at: Integers) -> Any:
        """`value`, with an integer as an array like any other number."""
        return as_array(self.value(term, at), self.arithmetic)

    def _remembered(
        self, compute: Callable[[Term, Integers], Any], term: Term, at: Integers
    ) -> Any:
        key = (compute.__name__, term, *map(at.get, term.free))
        if key not in self._known:
            check_time()
            found = self._known[key] = compute(term, at)
            self.operators += 1
            parts = found if isinstance(found, Diagonal | list) else (found,)
            self.floats += sum(getattr(part, "size", 1) for part in parts)
            if self.floats + 40 * self.operators > _MOST_FLOATS:
                raise TooLarge("a batch outgrew its memory")
        return self._known[key]

    def _index(self, term: Term, at: Integers) -> int:
        found = self.value(term, at)
        if not isinstance(found, int):
            raise Unbatchable
        return found

    def steps(self, loops: Sequence[Term], at: Integers) -> Iterator[Integers]:
        """`at`, with each value of the index of each of these nested sums, `all`s or the like."""
        if not loops:
            yield at
            return
        function, start, stop = loops[0].args
        indices = range(self._index(start, at), self._index(stop, at))
        if indices.stop - indices.start > LONGEST_RANGE:
            raise TooLarge("a range is too long for a batch")
        for index in indices:
            yield from self.steps(loops[1:], {**at, function.args[0]: index})

    def _compute(self, term: Term, at: Integers) -> Any:
        match term.op, term.args:
            case "num", _:
                return int(term.value) if term.type == INT else self.arithmetic.number(term.value)
            case "var", _ if term.type == INT:
                return at[term]
            case "var", _ if term is S or term is OLS:
                return self.frame.gram if term is S else self.frame.ols
            case "var", _:
                return self.batch.values[term]
            case "qstar", _:
                return self.frame.qstar
            case "named", (body, *_):
                found = self._by_recurrence(term, at)
                return self.value(body, at) if found is None else found
            case "sub", (left, right) if _components(left) and right.is_builtin("pls"):
                return self._pls_step(right, left, at)
            case "matmul", (left, right) if right.type.kind == "vector":
                return self._apply(left, self.value(right, at), at)
            case "call", (head, *arguments):
                given = [self._index(a, at) if a.type == INT else a for a in arguments]
                return self.value(unfolded(make("call", head, *given)), at)
            case "if", (test, first, second):
                return self._choose(test, first, second, at)
            case "guard", (test, inner):
                return self._choose(test, inner, None, at)
            case op, _ if op in RANGED:
                return self._ranged(term, at)
            case _ if term.type.kind == "bool":
                return self._statement(term, at)
        values = [self.value(argument, at) for argument in term.args]
        if term.type == INT and all(isinstance(value, int) for value in values):
            return ON_INTEGERS[term.op](*values)
        return self._operator(term, term.op, values)

    def _by_recurrence(self, term: Term, at: Integers) -> Any:
        """A PLS quantity with no cancellation, or None for any other term."""
        frame, arguments = self.frame, term.args[1:]
        if term.is_builtin("pls"):
            return self._pls_step(None, term, at)
        if term.is_builtin("s"):
            return frame.s
        if term.is_builtin("snr"):
            return frame.snr(self._direction(term, at))
        if term.is_builtin("pivot", "coupling"):
            j = self._direction(term, at, spare=term.name == "coupling")
            pivots, couplings, _ = frame.recurrence
            return (pivots if term.name == "pivot" else couplings)[j - 1]
        if term.is_builtin("alpha") and arguments[0].is_builtin("snr"):
            q = self._direction(arguments[0], at)
            if arguments[1].is_builtin("ridge", "pls"):
                return self._remembered(self._snr_factors, arguments[1], at)[q - 1]
        return None

    def _snr_factors(self, estimator: Term, at: Integers) -> list[Array]:
        recurrence = self.frame.recurrence
        if estimator.name == "pls":
            return recurrence.pls_factors(self._count(estimator, at))
        return recurrence.ridge_factors(self.real(estimator.args[1], at))

    def _direction(self, term: Term, at: Integers, spare: int = 0) -> int:
        q = self._index(term.args[1], at)
        if not 1 <= q <= self._qstar - spare:
            raise Undefined(term)
        return q

    def _count(self, estimator: Term | None, at: Integers) -> int:
        """How many components `pls(q)` or `ols` really has."""
        if estimator is None or estimator is OLS:
            return 0 if estimator is None else self.frame.qstar
        q = self._index(estimator.args[1], at)
        if not 0 <= q <= at[P]:
            raise Undefined(estimator)
        return min(q, self._qstar)

    def _pls_step(self, start: Term | None, end: Term, at: Integers) -> Array:
        low, high = self._count(start, at), self._count(end, at)
        if low == high:
            return self.arithmetic.cast(np.zeros((at[P], 1)))
        self.floats += 3 * at[P] * self.batch.size
        return self.frame.pls_step(low, high) if low < high else -self.frame.pls_step(high, low)

    def _apply(self, matrix: Term, vector: Array, at: Integers) -> Array:
        """matrix @ vector, without forming a product of matrices or an inverse in the chart."""
        match matrix.op, matrix.args:
            case "matmul", (left, right):
                return self._apply(left, self._apply(right, vector, at), at)
            case "mul", (scale, inner):
                return self.real(scale, at) * self._apply(inner, vector, at)
            case "inv", (inner,) if isinstance(self.frame, KrylovFrame):
                if shift := _shift(inner):
                    self.operators += at[P]
                    return self.frame.shifted_solve(self.real(shift, at), vector)
        return product(self.value(matrix, at), vector)

    def _choose(self, test: Term, first: Term, second: Term | None, at: Integers) -> Any:
        def branch(term: Term | None) -> Any:
            if term is None:
                raise Undefined(first)
            return self.value(term, at)

        def where_defined(term: Term | None) -> Any:
            try:
                found = branch(term)
            except Undefined:
                return np.nan
            return (
                margins.as_array(found)
                if isinstance(found, bool)
                else dense(as_array(found, self.arithmetic))
            )

        margin = self.value(test, at)
        if isinstance(margin, bool) or (margin > 0).all() or (margin < 0).all():
            return branch(first if np.all(margin > 0) else second)
        chosen, other = where_defined(first), where_defined(second)
        if np.ndim(chosen) == np.ndim(other) == 0:
            raise Undefined(first)
        return np.where(margin > 0, chosen, np.where(margin < 0, other, np.nan))

    def _ranged(self, term: Term, at: Integers) -> Any:
        body, steps = term.args[0].args[1], self.steps([term], at)
        if term.op in ("all", "any"):
            return margins.joined((self.margin(body, step) for step in steps), term.op == "all")
        values = [self.value(body, step) for step in steps]
        if not values and term.op in ("minimum", "maximum"):
            raise Undefined(term)
        if not values:
            sizes = term.type.sizes
            return self.value(make("zero", *sizes), at) if sizes else int(term.op == "prod")
        op = {"sum": "add", "prod": "mul", "minimum": "min", "maximum": "max"}[term.op]
        if all(isinstance(value, int) for value in values):
            return reduce(ON_INTEGERS[op], values)
        return reduce(lambda left, right: self._operator(term, op, [left, right]), values)

    def _statement(self, term: Term, at: Integers) -> Any:
        match term.op, term.args:
            case (("and" | "or"), parts):
                return margins.joined((self.margin(part, at) for part in parts), term.op == "and")
            case "not", (inner,):
                return margins.negated(self.value(inner, at))
            case "implies", (premise, conclusion):
                return self.value(make("or", make("not", premise), conclusion), at)
            case "iff", (left, right):
                return margins.equivalent(self.value(left, at), self.value(right, at))
            case (("pd" | "psd"), (matrix,)):
                self.floats += at[P] ** 3 * self.batch.size // 4
                size = self._size(matrix, at)
                return self.judge.definite(self.value(matrix, at), size, strictly=term.op == "pd")
            case "within", (inner, space):
                return self.judge.within(dense(self.value(inner, at)), dense(self.value(space, at)))
        left, right = (self.value(side, at) for side in term.args)
        if isinstance(left, int) and isinstance(right, int):
            return RELATIONS[term.value](left, right)
        left, right = as_array(left, self.arithmetic), as_array(right, self.arithmetic)
        if term.value in ("==", "!=") or _ZERO in term.args:
            size = entrywise(operator.add, *(self._size(side, at) for side in term.args))
        else:
            size = abs(left) + abs(right)
        return self.judge.compare(entrywise(operator.sub, left, right), size, term.value)

    def _size(self, term: Term, at: Integers) -> Any:
        """What the term's value would be if nothing in it cancelled: the scale of its noise."""
        return self._remembered(self._compute_size, term, at)

    def _compute_size(self, term: Term, at: Integers) -> Any:
        whole = term.is_builtin("pls", "snr", "s", "pivot", "coupling")
        if term.op == "named" and not whole:
            return self._size(term.args[0], at)
        if term.op == "div":
            return self._operator(
                term, "div", [self._size(term.args[0], at), abs(self.real(term.args[1], at))]
            )
        if term.op == "sum" and (steps := list(self.steps([term], at))):
            sizes = (self._size(term.args[0].args[1], step) for step in steps)
            return reduce(lambda left, right: entrywise(operator.add, left, right), sizes)
        if term.op in _ADDITIVE | _MULTIPLICATIVE:
            parts = [self._size(argument, at) for argument in term.args]
            return (
                parts[0]
                if term.op == "neg"
                else self._operator(term, term.op.replace("sub", "add"), parts)
            )
        return entrywise(abs, self.real(term, at))

    def _operator(self, term: Term, op: str, values: list[Any]) -> Any:
        if op in ("inv", "det") and not isinstance(values[0], Diagonal):
            self.floats += len(values[0]) * values[0].size // 2
        return operate(term, op, values, self.batch)


def _components(term: Term) -> bool:
    return term is OLS or term.is_builtin("pls")


@lru_cache(maxsize=256)
def _shift(matrix: Term) -> Term | None:
    """k, if this is S + k*I."""
    if matrix is S:
        return number(0)
    if matrix.op not in ("add", "sub"):
        return None
    base, other = matrix.args[::-1] if matrix.op == "add" and matrix.args[1] is S else matrix.args
    scale, unit = other.args if other.op == "mul" else (number(1), other)
    if unit is not IDENTITY or (inner := _shift(base)) is None:
        return None
    return make(matrix.op, inner, scale)
