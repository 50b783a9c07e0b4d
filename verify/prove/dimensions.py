"""Prove a claim at p = 1, 2, 3, ..., each in whichever chart serves."""

from collections.abc import Iterator
from typing import Any

from verify.budget import OutOfBudget, check_time, seconds_left, time_limit
from verify.exact import Witness
from verify.kernel import Proved, ProvedUpTo, extend
from verify.kernel.charts.coordinates import CHARTS
from verify.kernel.charts.translation import Case, Unbounded
from verify.kernel.dimensions import MAX_ROOM, Plan, check_part, is_checked
from verify.kernel.formulas import Formula
from verify.kernel.steps import encode_steps
from verify.language import Claim
from verify.language.terms import BETA, X, Y
from verify.language.typing_rules import INT
from verify.prove.refutation import Stuck, find_refutation

MAX_P = 64
# A chart that has served up to this p gets all the time that is left, and before that a share.
_SETTLED_P = 3
_SHARE = 0.4
_MARGINS = (0, 2, 8, 32)


def prove_by_dimension(
    claim: Claim, witness: Witness, max_p: int | None = None
) -> Iterator[ProvedUpTo | Proved]:
    """The kernel's verdict for each p in turn, until a dimension cannot be done.

    Raises `OutOfBudget` where time or memory ends first.
    """
    prover, bounded = DimensionProver(claim), None
    for p in range(1, min(max_p or MAX_P, MAX_P) + 1):
        evidence = prover.evidence(p)
        if evidence is None:
            return
        bounded = extend(bounded, witness, evidence)
        yield bounded


class DimensionProver:
    """Finds evidence for `check_dimension`, and learns from each p how to go about the next."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        fitting = [name for name, chart in CHARTS.items() if chart.applies(claim)]
        self._charts = fitting[:-1] or fitting
        self._served = 0
        self._indices: set[str] = set()
        self._reach = 0
        self._parts: dict[tuple[str, int], tuple[Plan, list[Any]]] = {}

    def evidence(self, p: int) -> dict[str, Any] | None:
        while self._charts:
            chart = self._charts[0]
            alone = len(self._charts) == 1 or self._served >= _SETTLED_P
            try:
                with time_limit(seconds_left() * (1 if alone else _SHARE)):
                    parts = [self._part(chart, size, p) for size in CHARTS[chart].sizes(p)]
            except OutOfBudget:
                if alone:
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
        while found is None or not is_checked(self.claim, p, *found):
            check_time()
            plan = Plan(chart, size, _room(self.claim, chart, size), self._ranges(size, p))
            try:
                found = plan, check_part(self.claim, p, plan, _refute)
            except Unbounded as failure:
                self._widen(failure)
        self._parts[chart, size] = found
        plan, cases = found
        return {"room": plan.room, "ranges": plan.ranges, "cases": cases}

    def _ranges(self, size: int, p: int) -> dict[str, list[int]]:
        margin = _MARGINS[max(self._reach - 1, 0)]
        last = size if not self._reach else p + margin + (p if margin else 0)
        return {name: [-margin, last + 1] for name in sorted(self._indices)}

    def _widen(self, failure: Unbounded) -> None:
        names = {v.name for v in failure.term.free if v.type == INT} - {"p"}
        if names <= self._indices:
            if self._reach == len(_MARGINS):
                raise failure
            self._reach += 1
        self._indices |= names


def _room(claim: Claim, chart: str, size: int) -> int:
    """Enough for the unknowns and the slack variables. Each one slows every product down."""
    unknowns = size * (2 * size + 2 if chart == "general" else 2) + 2
    for variable in (*claim.variables, *{BETA, X, Y}.intersection(claim.symbols)):
        entries = 1
        for length in variable.args:
            entries *= int(length.value) if length.op == "num" else size + 2
        unknowns += entries
    unknowns += size if claim.uses("sqrt") else 0
    wanted = unknowns + 10 if chart == "krylov" else 2 * unknowns + 10
    return min(wanted, MAX_ROOM)


def _refute(case: Case, formulas: list[Formula]) -> list[Any]:
    steps = find_refutation(case.ring, formulas).steps
    return encode_steps(steps, case.ring, int, case.ring.used)
