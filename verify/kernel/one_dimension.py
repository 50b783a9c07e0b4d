"""That a claim holds for all data of one dimension p.

The evidence is `{"chart": name, "parts": [...]}`, with a part for each size that the chart needs.
A part is `{"room": ..., "ranges": {"q": [start, stop]}, "cases": [steps, ...]}`. Whatever room and
ranges it asks for, the kernel lists the cases itself, and the steps must refute every one.
"""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from verify.algebra.rejection import Rejected, require
from verify.kernel.charts.cases import Case
from verify.kernel.charts.coordinates import CHARTS
from verify.kernel.charts.translation import Translation
from verify.kernel.charts.unknowns import Unknowns
from verify.kernel.formulas import Formula
from verify.kernel.saved_steps import decode_steps
from verify.kernel.signs import check_refutation
from verify.language import Claim
from verify.language.terms import IllFormed
from verify.runtime.budget import OutOfBudget

MAX_ROOM = 1024
MAX_RANGE = 1024
_MAX_REMEMBERED = 512


class Plan(NamedTuple):
    """How to list the cases of one part."""

    chart: str
    size: int
    room: int
    ranges: dict[str, list[int]]


# The parts checked so far, each with its p, or with None if it never read p.
_checked: dict[tuple[Any, ...], int | None] = {}


def _key(claim: Claim, plan: Plan, cases: list[Any]) -> tuple[Any, ...]:
    return claim.body, claim.conditions, json.dumps([plan, cases], sort_keys=True)


def is_checked(claim: Claim, p: int, plan: Plan, cases: list[Any]) -> bool:
    return _checked.get(_key(claim, plan, cases), 0) in (p, None)


def check_part(
    claim: Claim, p: int, plan: Plan, steps_for: Callable[[Case, list[Formula]], Any]
) -> list[Any]:
    """Refute each case by the steps given for it, and return those steps.

    A finder can answer as it is asked, so that the claim is translated only once.
    """
    kind = CHARTS[plan.chart]
    require(kind.applies(claim), f"the {plan.chart} chart does not apply to the claim")
    require(type(plan.room) is int and 0 < plan.room <= MAX_ROOM, "too many unknowns")
    ranges = {name: range(start, stop) for name, (start, stop) in plan.ranges.items()}
    require(all(0 <= r.stop - r.start <= MAX_RANGE for r in ranges.values()), "a range is too long")
    translation = Translation(kind(claim, Unknowns(plan.room), plan.size), p, ranges)
    ring, cases = translation.chart.ring, []
    try:
        for case, formulas in translation.cases(claim):
            cases.append(steps_for(case, formulas))
            check_refutation(ring, formulas, decode_steps(cases[-1], ring, range(ring.used)))
    except (RecursionError, IllFormed) as failure:
        raise OutOfBudget("the claim is too large to write out") from failure
    if len(_checked) >= _MAX_REMEMBERED:
        del _checked[next(iter(_checked))]
    _checked[_key(claim, plan, cases)] = p if translation.read_p else None
    return cases


def check_dimension(claim: Claim, p: int, evidence: Any) -> frozenset[str]:
    """The textbook results by which the claim holds at dimension p; or `Rejected`."""
    require(p >= 1, "a dimension is at least 1")
    try:
        name, parts = evidence["chart"], evidence["parts"]
        for size, part in zip(CHARTS[name].sizes(p), parts, strict=True):
            plan = Plan(name, size, part["room"], part["ranges"])
            if not is_checked(claim, p, plan, part["cases"]):
                _replay(claim, p, plan, part["cases"])
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as failure:
        raise Rejected(f"the evidence for p = {p} is malformed") from failure
    facts = set(CHARTS[name].facts)
    if claim.uses("pd", "psd"):
        facts.add("sylvester")
    if claim.uses("lam", "pc"):
        facts.add("spectral-theorem")
    if claim.uses("qstar"):
        facts.update(("lanczos", "cauchy-binet") if "spectral-theorem" in facts else ("lanczos",))
    return frozenset(facts)


def _replay(claim: Claim, p: int, plan: Plan, cases: list[Any]) -> None:
    left = list(reversed(cases))

    def next_steps(*_: object) -> Any:
        require(left, f"a case at p = {p} has no steps")
        return left.pop()

    check_part(claim, p, plan, next_steps)
    require(not left, f"there are more steps than cases at p = {p}")
