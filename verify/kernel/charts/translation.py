"""A claim in a chart, as cases: lists of formulas, one of which holds at each counterexample.

Terms are evaluated as at a point, but to rational functions, and statements to formulas. Where an
operator must know something (an index, qstar, which branch to take), every answer gets a case.

Take a point, and the case whose answers are true of it. If a term is defined at the point, then
its `needs` hold there, no denominator of its value vanishes, and that value is the true one.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

from verify.algebra.rational_functions import Ratio
from verify.algebra.rejection import Rejected
from verify.kernel.charts.coordinates import Chart
from verify.kernel.charts.matrices import Matrix, limited
from verify.kernel.charts.operators import OPERATORS, add_up, free_matrix, leftover
from verify.kernel.charts.symmetry import DIAGONAL
from verify.kernel.charts.unknowns import opposite
from verify.kernel.formulas import (
    ANY_SIGN,
    FALSE,
    NONZERO,
    POSITIVE,
    SIGNS,
    TRUE,
    ZERO,
    Formula,
    all_of,
    any_of,
)
from verify.language import Claim, Term
from verify.language.operators import RANGED
from verify.language.terms import (
    INT,
    OLS,
    QSTAR,
    SIGMA2,
    N,
    P,
    S,
    X,
    Y,
    compare,
    make,
    number,
    same_size,
)
from verify.language.terms.rewrite import apply, unfold
from verify.runtime.budget import OutOfBudget, check_time

_MAX_TERMS = 200_000
_ONES = make("ones", N)
_MODEL = {
    N: compare(N, ">", P),
    X: compare(X.T @ X, "==", S),
    Y: compare(X.T @ Y, "==", S @ OLS),
    _ONES: compare(make("dot", _ONES, _ONES), "==", N),
}

_instance = lru_cache(maxsize=4096)(lambda function, index: apply(function, number(index)))
_unfold = lru_cache(maxsize=4096)(unfold)


class _Unbounded(Exception):
    """An index or a size, the argument, has no one value in this case."""


class _Undefined(Exception):
    """The term is undefined throughout this case."""


class Translation:
    """`ranges` names the integers to go through one by one. Two more cases hold all the rest."""

    def __init__(self, chart: Chart, p: int, ranges: Mapping[str, range]) -> None:
        self.chart, self.ranges, self._p = chart, ranges, p
        self.read_p = False
        self.waiting: list[dict[Any, Any]] = []
        self.results: dict[tuple[Any, ...], Any] = {}

    @property
    def p(self) -> int:
        self.read_p = True
        return self._p

    def cases(self, claim: Claim) -> Iterator[tuple[Case, list[Formula]]]:
        self.waiting = [{}]
        while self.waiting:
            case = Case(self, self.waiting.pop())
            try:
                yield case, case.counterexample(claim)
            except _Undefined:
                continue


class Case:
    def __init__(self, translation: Translation, answers: dict[Any, Any]) -> None:
        self.translation, self.answers, self.chart = translation, answers, translation.chart
        self.unknowns, self.ring = self.chart.unknowns, self.chart.ring
        self.needs: dict[Formula, None] = {}
        self.unbounded: list[Term] = []
        self.values: dict[Term, tuple[Any, dict[Formula, None]]] = {}

    def counterexample(self, claim: Claim) -> list[Formula]:
        """A statement with an unbounded index is left out, which only makes the case larger."""
        for statement in (*claim.conditions, make("not", claim.body)):
            try:
                self._need(self.value(statement))
            except _Unbounded as failure:
                self.unbounded += failure.args
        decided = [(q, yes) for q, yes in self.answers.items() if not isinstance(q, Term)]
        hypotheses = (question if yes else opposite(question) for question, yes in decided)
        return [*self.unknowns.signs, *hypotheses, *self.needs]

    def _need(self, formula: Formula) -> None:
        if formula is FALSE:
            raise _Undefined
        if formula is not TRUE:
            self.needs[formula] = None

    def _ask(self, question: Formula | Term, answers: Sequence[Any]) -> Any:
        if question not in self.answers:
            self.translation.waiting += ({**self.answers, question: a} for a in answers[:0:-1])
            self.answers[question] = answers[0]
        return self.answers[question]

    def _holds(self, formula: Formula) -> bool:
        return formula is TRUE or (formula is not FALSE and self._ask(formula, (True, False)))

    def value(self, term: Term) -> Any:
        """A `Ratio`, a `Matrix` or a `Formula`. What it needs is added to `needs`."""
        if term not in self.values:
            check_time()
            if len(self.values) > _MAX_TERMS:
                raise OutOfBudget(f"written out, the claim has over {_MAX_TERMS} terms")
            outer, self.needs = self.needs, {}
            try:
                self.values[term] = self._compute(term), self.needs
            finally:
                self.needs = outer
        found, needs = self.values[term]
        self.needs.update(needs)
        return found

    def _index(self, term: Term) -> int:
        constant = self.value(term).as_constant()
        if constant is None:
            raise _Unbounded(term)
        return int(constant)

    def _size(self, term: Term) -> int:
        if same_size(term, N) and self.chart.rows is not None:
            return self.chart.rows
        size = self.chart.size if same_size(term, P) else self._index(term)
        self._need(TRUE if size >= 0 else FALSE)
        return size

    def _position(self, index: Term, last: Term) -> int:
        """An index from 1 to `last`, counted from 0."""
        self._need(self.value(make("and", compare(1, "<=", index), compare(index, "<=", last))))
        return self._index(index) - 1

    def _compute(self, term: Term) -> Any:
        """The operators that choose what to read, or that depend on the case."""
        read, ring, chart = self.value, self.ring, self.chart
        match term.op, term.args:
            case "num", _:
                return ring.constant(term.value)
            case op, _ if op == "var" or (term is _ONES and chart.rows is not None):
                return self._variable(term)
            case "named", (_, count) if term.is_builtin("pls"):
                self._need(read(compare(count, ">=", 0)))
                if self._holds(read(compare(count, "<", QSTAR))):
                    return chart.pls(self._index(count))
                # qstar <= p is known, and not to read p lets a case stand for every p.
                self._need(read(make("or", compare(count, "==", QSTAR), compare(count, "<=", P))))
                return chart.ols
            case "named", (body, *_):
                return read(body)
            case "qstar", _:
                lost = (q for q in range(chart.size) if self._vanishes(chart.hankel(q + 1)))
                return ring.constant(next(lost, chart.size))
            case (("lam" | "pc"), (index,)):
                at, (values, vectors, relations) = self._position(index, P), chart.eigensystem
                self._need(relations)
                if term.op == "lam":
                    return values[at, at]
                return self._once(Matrix.vector, vectors, at)
            case "unit", (index, size):
                at = self._position(index, size)
                return self._once(Matrix.vector, read(make("identity", size)), at)
            case "diag", _ if term is DIAGONAL and chart.rotates:
                return read(make("trace", S) / P * make("identity", P))
            case (("identity" | "ones" | "zero"), sizes):
                return self._once(OPERATORS[term.op], ring, *map(self._size, sizes))
            case "resize", (inner, *sizes):
                for old, new in zip(inner.type.sizes, sizes, strict=True):
                    self._need(read(compare(old, "==", new)))
                return read(inner)
            case "krylov", (count, matrix, start):
                self._need(read(compare(count, ">=", 0)))
                return self._once(Matrix.krylov, read(matrix), self._index(count), read(start))
            case "pow", (base, exponent):
                return self._power(base, self._index(exponent))
            case "abs", (inner,):
                return read(make("max", inner, -inner))
            case (("min" | "max"), (left, right)):
                test = compare(left, "<=" if term.op == "min" else ">=", right)
                return read(make("if", test, left, right))
            case "if", (test, first, second):
                return read(first if self._holds(read(test)) else second)
            case "guard", (test, inner):
                self._need(read(test))
                return read(inner)
            case "call", (head, *arguments):
                return read(_unfold(make("call", head, *map(self._as_number, arguments))))
            case (("and" | "or"), parts):
                return self._connect(term.op == "and", parts)
            case "implies", (premise, conclusion):
                return self._connect(False, (make("not", premise), conclusion))
            case "within", (inner, space):
                columns = leftover(read(inner), read(space), self._vanishes)
                return all_of(*map(self.unknowns.vanishes, columns))
            case op, (function, start, stop) if op in RANGED:
                return self._ranged(term, self._instances(function, start, stop))
        return self._strict(term, [read(argument) for argument in term.args])

    def _variable(self, term: Term) -> Any:
        chart = self.chart
        if term is P:
            return self.ring.constant(self.translation.p)
        if term in (S, OLS):
            return chart.gram if term is S else chart.ols
        if term in (X, Y) and chart.rows is not None:
            return chart.design if term is X else chart.response
        if term.type == INT:
            value = self._integer(term)
        elif term.type.is_scalar:
            value = self.unknowns.get(term, POSITIVE if term is SIGMA2 else ANY_SIGN)
        else:
            value = self._once(free_matrix, self.unknowns, term, *map(self._size, term.args))
        if term in _MODEL:
            self.values[term] = value, {}
            self._need(self.value(_MODEL[term]))
        return value

    def _integer(self, term: Term) -> Ratio:
        constant, listed = self.ring.constant, self.translation.ranges.get(term.name)
        if listed is None:
            return self.unknowns.get(term, integer=True)
        beyond = self.unknowns.get(("beyond", term), POSITIVE | ZERO, integer=True)
        tails = constant(listed.start - 1) - beyond, constant(listed.stop) + beyond
        value: Ratio = self._ask(term, (*tails, *map(constant, listed)))
        return value

    def _vanishes(self, value: Ratio) -> bool:
        return self._holds(self.unknowns.has_sign(value, ZERO))

    def _as_number(self, argument: Term) -> Term | int:
        """A recursion need not read its arguments, so what they need is not assumed."""
        outer, self.needs = self.needs, {}
        try:
            return self._index(argument) if argument.type == INT else argument
        except _Undefined:
            return argument
        finally:
            self.needs = outer

    def _connect(self, every: bool, parts: Iterable[Term]) -> Formula:
        """`and` or `or`. A part need be defined only where those before leave the answer open."""
        reached: Formula = TRUE
        for part in parts:
            outer, self.needs = self.needs, {}
            try:
                truth = self.value(part)
                needs = [need for need in self.needs if need not in outer]
            except _Undefined:
                truth, needs = FALSE if every else TRUE, [FALSE]
            finally:
                self.needs = outer
            for need in needs:
                self._need(any_of(opposite(reached), need))
            reached = all_of(reached, truth if every else opposite(truth))
            if reached is FALSE:
                break
        return reached if every else opposite(reached)

    def _instances(self, function: Term, start: Term, stop: Term) -> Iterator[Term]:
        """Even an unbounded range may be seen to reach an undefined part, or a decisive one."""
        end = self.value(stop)
        for index in itertools.count(self._index(start)):
            inside = self.unknowns.has_sign(end - self.ring.constant(index), POSITIVE)
            if inside is FALSE:
                return
            if inside is not TRUE:
                raise _Unbounded(stop)
            yield _instance(function, index)

    def _ranged(self, term: Term, parts: Iterator[Term]) -> Any:
        if term.op in ("all", "any"):
            return self._connect(term.op == "all", parts)
        values = map(self.value, parts)
        if term.op == "prod":
            return reduce(lambda a, b: limited(a * b), values, self.ring.constant(1))
        if term.op == "sum" and term.type.is_scalar:
            return self._once(add_up, self.ring, *values)
        if term.op == "sum":
            zero = self.value(make("zero", *term.type.sizes))
            return reduce(lambda a, b: self._once(Matrix.__add__, a, b), values, zero)
        best = next(values, None)
        self._need(FALSE if best is None else TRUE)
        keeps = SIGNS["<=" if term.op == "minimum" else ">="]
        for value in values:
            best = best if self._holds(self.unknowns.has_sign(best - value, keeps)) else value
        return best

    def _power(self, base: Term, exponent: int) -> Any:
        if exponent < 0:
            base = number(1) / base if base.type.is_scalar else make("inv", base)
        value = self.value(base)
        if base.type.is_scalar:
            return limited(value.factored(), abs(exponent)) ** abs(exponent)
        result = self.value(make("identity", base.type.sizes[0]))
        for _ in range(abs(exponent)):
            check_time()
            result = self._once(Matrix.__matmul__, value, result)
        return result

    def _strict(self, term: Term, args: list[Any]) -> Any:
        """The operators that read all of their arguments."""
        unknowns = self.unknowns
        match term.op:
            case "div":
                self._need(unknowns.has_sign(args[1], NONZERO))
            case "inv":
                self._need(unknowns.has_sign(args[0].determinant(), NONZERO))
            case "sqrt":
                self._need(unknowns.has_sign(args[0], POSITIVE | ZERO))
                return unknowns.root(args[0])
            case "compare" if term.args[0].type.is_scalar:
                difference = self._once(self.chart.difference, *args)
                return unknowns.has_sign(difference, SIGNS[term.value])
            case "compare":
                equal = unknowns.vanishes(self._once(OPERATORS["sub"], *args))
                return equal if term.value == "==" else opposite(equal)
            case "pd" | "psd":
                return unknowns.definite(args[0], strictly=term.op == "pd")
            case "vector":
                return Matrix.of_columns(self.ring, len(args), [args])
            case op if op not in OPERATORS:
                raise Rejected(f"`{term}` has no exact value")
        return self._once(OPERATORS[term.op], *args)

    def _once(self, function: Callable[..., Any], *args: Any) -> Any:
        """The cases share most of their work. `function` must ask nothing and need nothing."""
        key = function, *(limited(a).key() if isinstance(a, Ratio) else a for a in args)
        results = self.translation.results
        if key not in results:
            results[key] = function(*args)
        return results[key]
