"""One case of a claim in a chart: the answers that define it, and the values found under them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from verify.algebra.rational_functions import Ratio
from verify.kernel.charts.coordinates import Chart
from verify.kernel.charts.matrices import limited
from verify.kernel.charts.unknowns import opposite
from verify.kernel.formulas import (
    FALSE,
    TRUE,
    ZERO,
    Formula,
)
from verify.language import Claim, Term
from verify.language.terms import (
    N,
    P,
    compare,
    make,
    same_size,
)
from verify.runtime.budget import OutOfBudget, check_time

_MAX_TERMS = 200_000


class Unbounded(Exception):
    """An index or a size, the argument, has no one value in this case."""


class Undefined(Exception):
    """The term is undefined throughout this case."""


class Work:
    """What the cases share.

    `ranges` names the integers to go through one by one. Two more cases hold all the rest.
    """

    table: Mapping[str, Callable[[Case, Term], Any]]

    def __init__(self, chart: Chart, p: int, ranges: Mapping[str, range]) -> None:
        self.chart, self.ranges, self._p = chart, ranges, p
        self.read_p = False
        self.waiting: list[dict[Any, Any]] = []
        self.results: dict[tuple[Any, ...], Any] = {}

    @property
    def p(self) -> int:
        self.read_p = True
        return self._p


class Case:
    def __init__(self, work: Work, answers: dict[Any, Any]) -> None:
        self.work, self.answers, self.chart = work, answers, work.chart
        self.unknowns, self.ring = self.chart.unknowns, self.chart.ring
        self.needs: dict[Formula, None] = {}
        self.unbounded: list[Term] = []
        self.values: dict[Term, tuple[Any, dict[Formula, None]]] = {}

    def counterexample(self, claim: Claim) -> list[Formula]:
        """A statement with an unbounded index is left out, which only makes the case larger."""
        for statement in (*claim.conditions, make("not", claim.body)):
            try:
                self.need(self.value(statement))
            except Unbounded as failure:
                self.unbounded += failure.args
        decided = [(q, yes) for q, yes in self.answers.items() if not isinstance(q, Term)]
        hypotheses = (question if yes else opposite(question) for question, yes in decided)
        return [*self.unknowns.signs, *hypotheses, *self.needs]

    def need(self, formula: Formula) -> None:
        if formula is FALSE:
            raise Undefined
        if formula is not TRUE:
            self.needs[formula] = None

    def ask(self, question: Formula | Term, answers: Sequence[Any]) -> Any:
        if question not in self.answers:
            self.work.waiting += ({**self.answers, question: a} for a in answers[:0:-1])
            self.answers[question] = answers[0]
        return self.answers[question]

    def holds(self, formula: Formula) -> bool:
        return formula is TRUE or (formula is not FALSE and self.ask(formula, (True, False)))

    def value(self, term: Term) -> Any:
        """A `Ratio`, a `Matrix` or a `Formula`. What it needs is added to `needs`."""
        if term not in self.values:
            check_time()
            if len(self.values) > _MAX_TERMS:
                raise OutOfBudget(f"written out, the claim has over {_MAX_TERMS} terms")
            outer, self.needs = self.needs, {}
            try:
                self.values[term] = self.work.table[term.op](self, term), self.needs
            finally:
                self.needs = outer
        found, needs = self.values[term]
        self.needs.update(needs)
        return found

    def index(self, term: Term) -> int:
        constant = self.value(term).as_constant()
        if constant is None:
            raise Unbounded(term)
        return int(constant)

    def size(self, term: Term) -> int:
        if same_size(term, N) and self.chart.rows is not None:
            return self.chart.rows
        size = self.chart.size if same_size(term, P) else self.index(term)
        self.need(TRUE if size >= 0 else FALSE)
        return size

    def position(self, index: Term, last: Term) -> int:
        """An index from 1 to `last`, counted from 0."""
        self.need(self.value(make("and", compare(1, "<=", index), compare(index, "<=", last))))
        return self.index(index) - 1

    def vanishes(self, value: Ratio) -> bool:
        return self.holds(self.unknowns.has_sign(value, ZERO))

    def once(self, function: Callable[..., Any], *args: Any) -> Any:
        """The cases share most of their work. `function` must ask nothing and need nothing."""
        key = function, *(limited(a).key() if isinstance(a, Ratio) else a for a in args)
        results = self.work.results
        if key not in results:
            results[key] = function(*args)
        return results[key]
