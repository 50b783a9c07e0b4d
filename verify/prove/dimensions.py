"""Prove a claim at p = 1, 2, 3, ..., each in whichever chart serves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import Any

from verify.budget import OutOfBudget, check_time, seconds_left, time_limit
from verify.exact import InvalidPoint, Point, Witness
from verify.kernel import Proved, ProvedUpTo, extend
from verify.kernel.charts.coordinates import CHARTS
from verify.kernel.charts.translation import Case, Unbounded
from verify.kernel.dimensions import MAX_ROOM, Plan, check_part, is_checked
from verify.kernel.formulas import Formula
from verify.kernel.polynomials import Ratio
from verify.kernel.steps import encode_steps
from verify.language import Claim
from verify.language.terms import BETA, OLS, S, X, Y
from verify.language.typing_rules import INT
from verify.prove import squares
from verify.prove.every_p import finish_from
from verify.prove.refutation import Stuck, find_refutation
from verify.prove.samples import carry_back, sample, value_at

MAX_P = 64
# A chart that has served at this many p gets all the time that is left, and before that a share.
_SETTLED = 3
_SHARE = 0.4
_MARGINS = (0, 2, 8, 32)
_SLACK_VARIABLES = 10

Suggest = Callable[[Point], object]


def prove_by_dimension(
    claim: Claim, witness: Witness, max_p: int | None = None, suggest: Suggest | None = None
) -> Iterator[ProvedUpTo | Proved]:
    """The kernel's verdict for each p in turn, until a dimension cannot be done.

    Raises `OutOfBudget` where time or memory ends first. `suggest` is given points at which a proof
    got stuck. They are unchecked, and may leave out names.
    """
    prover, bounded = DimensionProver(claim, suggest), None
    for p in range(1, min(max_p or MAX_P, MAX_P) + 1):
        evidence = prover.evidence(p)
        if evidence is None:
            return
        bounded = extend(bounded, witness, evidence)
        yield bounded
        if proved := finish_from(bounded):
            yield proved
            return


class DimensionProver:
    """Finds evidence for `check_dimension`, and learns from each p how to go about the next."""

    def __init__(self, claim: Claim, suggest: Suggest | None = None) -> None:
        self._claim, self._suggest = claim, suggest
        fitting = [name for name, chart in CHARTS.items() if chart.applies(claim)]
        # Where the data can be rotated, the general chart is only slower.
        self._charts = fitting[:-1] or fitting
        if not claim.uses("qstar"):
            self._charts.sort(key=lambda name: name != "unordered")
        self._served = 0
        self._indices: set[str] = set()
        self._reach = 0
        self._parts: dict[tuple[str, int], tuple[Plan, list[Any]]] = {}

    def evidence(self, p: int) -> dict[str, Any] | None:
        """A chart that fails at one p is not tried at a larger one."""
        while self._charts:
            chart = self._charts[0]
            alone = len(self._charts) == 1 or self._served >= _SETTLED
            try:
                with time_limit(seconds_left() * (1 if alone else _SHARE)):
                    parts = [self._part(chart, size, p) for size in CHARTS[chart].sizes(p)]
            except OutOfBudget:
                if len(self._charts) == 1 or seconds_left() <= 0:
                    raise
            except (Stuck, Unbounded):
                pass
            else:
                self._served += 1
                return {"chart": chart, "parts": parts}
            self._charts, self._served = self._charts[1:], 0
        return None

    def _part(self, chart: str, size: int, p: int) -> dict[str, Any]:
        found = self._parts.get((chart, size))
        while found is None or not is_checked(self._claim, p, *found):
            check_time()
            plan = Plan(chart, size, _room(self._claim, chart, size), self._ranges(size, p))
            try:
                found = plan, check_part(self._claim, p, plan, self._refute)
            except Unbounded as failure:
                self._widen(failure)
        self._parts[chart, size] = found
        plan, cases = found
        return {"room": plan.room, "ranges": plan.ranges, "cases": cases}

    def _ranges(self, size: int, p: int) -> dict[str, list[int]]:
        """An index runs to the chart's size or, if its conditions allow more, to p and beyond."""
        margin = _MARGINS[max(self._reach - 1, 0)]
        last = size if not self._reach else 2 * p + margin if margin else p
        return {name: [-margin, last + 1] for name in sorted(self._indices)}

    def _widen(self, failure: Unbounded) -> None:
        names = {v.name for v in failure.term.free if v.type == INT} - {"p"}
        if names <= self._indices:
            if self._reach == len(_MARGINS):
                raise failure
            self._reach += 1
        self._indices |= names

    def _refute(self, case: Case, formulas: list[Formula]) -> list[Any]:
        try:
            steps = find_refutation(case.ring, formulas, last_resort=squares.last_resort).steps
        except Stuck as stuck:
            if self._suggest and (values := sample(stuck.branch, equations=False)):
                with suppress(ZeroDivisionError, InvalidPoint):
                    self._suggest(Point(data_at(case, carry_back(values, stuck.path))))
            raise
        return encode_steps(steps, case.ring, int, case.ring.used)


def _room(claim: Claim, chart: str, size: int) -> int:
    """Enough for the unknowns and the slack variables. Each one slows every product down."""
    unknowns = size * (2 * size + 2 if chart == "general" else 2) + 2
    for variable in (*claim.variables, *{BETA, X, Y}.intersection(claim.symbols)):
        unknowns += prod(int(m.value) if m.op == "num" else size + 2 for m in variable.args)
    unknowns += size * claim.uses("sqrt", "ones")
    return min(unknowns * (1 if chart == "krylov" else 2) + _SLACK_VARIABLES, MAX_ROOM)


def data_at(case: Case, point: Sequence[Fraction]) -> dict[str, Any]:
    """The data and variables that a case has read, at these values of its unknowns."""
    data: dict[str, Any] = {}
    read = {term: value for term, (value, _) in case.values.items() if term.op == "var"}
    for term, value in {**read, S: case.chart.gram, OLS: case.chart.ols}.items():
        if term in (X, Y) or term.name == "p":
            continue
        if isinstance(value, Ratio):
            data[term.name] = value_at(value, point)
        else:
            rows = [
                [value_at(value[i, j], point) for j in range(value.width)]
                for i in range(value.height)
            ]
            data[term.name] = rows if term.type.kind == "matrix" else [x for (x,) in rows]
    return data
