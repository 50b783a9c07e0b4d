"""The search, cut into numbered rounds. Each is a function of its arguments and of nothing else."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from verify.exact import Point, Refuted, Witness, refute, witness
from verify.language import Claim
from verify.language.terms import N
from verify.runtime.budget import OutOfBudget
from verify.search.constraints.solve_exactly import solve
from verify.search.constraints.solving_order import draw_plan
from verify.search.points.candidate import UNUSABLE, Candidate
from verify.search.problem import Problem, problem_of
from verify.search.sampling.exact_trials import trial, trials

MILLISECOND = 1_000_000
"""The work that takes about a millisecond."""
_OPENING_DIMENSIONS = 3
_CYCLE = "bulk survey descent whole bulk exact bulk descent bulk survey bulk".split()  # noqa: SIM905
_LONGEST = {"bulk": 120, "descent": 40, "survey": 15, "whole": 15, "exact": 8}
"""Milliseconds of work, which the rounds of each kind grow to."""


class Round(NamedTuple):
    number: int
    p: int
    cases: int
    """How many data points met the conditions and defined the claim, each at all its indices."""
    refuted: Refuted | None


def run_round(
    claim: Claim, seed: int, number: int, min_p: int = 1, max_p: int | None = None
) -> Round:
    """Round 0, 1, 2, ... of the search. Raises `OutOfBudget` if the time limit ends inside it."""
    problem = problem_of(claim)
    dimensions = problem.dimensions(min_p, max_p)
    if not dimensions:
        return Round(number, min_p, 0, None)
    p, kind, work = _schedule(dimensions, number)
    if kind == "bulk" and problem.fails_on_a_null_set and number % 4:
        # No number of random reals lands on a null set, but small integers in few dimensions do.
        p, kind, work = dimensions[:4][number // 4 % len(dimensions[:4])], "whole", work // 2
    cases, hit = attempt(problem, p, Random(f"{seed} {number}"), kind, work)
    return Round(number, p, cases, confirmed(hit) if hit else None)


def _schedule(dimensions: tuple[int, ...], number: int) -> tuple[int, str, int]:
    """The p, the kind and the work of a round: quick looks at each p first, then longer ones."""
    small = dimensions[:_OPENING_DIMENSIONS]
    opening = [
        *((p, "exact", 4) for p in small),
        *((p, "survey", 4) for p in dimensions),
        *((p, "descent", 12) for p in dimensions[:5]),
    ]
    if number < len(opening):
        p, kind, milliseconds = opening[number]
        return p, kind, milliseconds * MILLISECOND
    number -= len(opening)
    turn, place = divmod(number, len(_CYCLE))
    # Most counterexamples are small, so every other round is at one of the first few values of p.
    among = dimensions[:5] if number % 2 else dimensions
    p = among[(turn + Random(place).randrange(len(among))) % len(among)]
    kind = _CYCLE[place]
    milliseconds = min(12 + turn * (6 if kind == "bulk" else 2), _LONGEST[kind])
    return p, kind, milliseconds * MILLISECOND


def attempt(
    problem: Problem, p: int, rng: Random, kind: str, work: int
) -> tuple[int, Candidate | None]:
    """The number of valid cases tried, and the first counterexample among them."""
    cases = 0
    if kind != "exact":
        from verify.search.screening.tactics import (
            batched,
        )  # numpy is slow to import, and easy claims need none

        cases, hit = batched(problem, p, rng, kind, work)
        if cases or hit or kind in ("descent", "witness"):
            return cases, hit
        # The batches came up empty, so this claim is one for the exact trials.
    count = work // (problem.exact_work(p) * p ** len(problem.indices))
    for candidate in trials(problem, p, rng, max(count, 4 if p < 5 else int(p < 9)), plain=1):
        outcomes = list(candidate.outcomes())
        cases += bool(outcomes)
        for choice, holds in outcomes:
            if not holds:
                return cases, candidate.with_integers(choice)
    return cases, None


def confirmed(candidate: Candidate) -> Refuted | None:
    try:
        return refute(candidate.problem.claim, candidate.point())
    except UNUSABLE:
        return None


def find_witness(
    claim: Claim, *, min_p: int = 1, max_p: int | None = None, briefly: bool = False
) -> Witness | None:
    """A point that meets the conditions and defines the claim, if one is found in good time."""
    problem, rng = problem_of(claim), Random(0)
    try:
        dimensions = problem.dimensions(min_p, max_p)
        for among, count in ((dimensions[:2], 6), (dimensions[:4], 20)):
            for p in among:
                candidates = trials(problem, p, rng, count, plain=count // 2)
                if found := next(filter(None, map(_witness_at, candidates)), None):
                    return found
        for p in dimensions[:6] if briefly else (*dimensions[:8], *dimensions[:4], *dimensions[8:]):
            _, candidate = attempt(problem, p, rng, "witness", 20 * MILLISECOND)
            candidates = iter([candidate]) if candidate else trials(problem, p, rng, 200 // p**2)
            if found := next(filter(None, map(_witness_at, candidates)), None):
                return found
    except OutOfBudget:
        pass
    return None


def _witness_at(candidate: Candidate) -> Witness | None:
    try:
        for choice, _ in candidate.outcomes():
            return witness(candidate.problem.claim, candidate.with_integers(choice).point())
    except UNUSABLE:
        pass
    return None


def try_hint(claim: Claim, values: Mapping[str, Any]) -> Refuted | None:
    """A counterexample at or near these exact values, which may leave out any name but `S`."""
    problem, hint, rng = problem_of(claim), Point(values), Random(0)
    sizes = (v for v in (N, *problem.sizes) if v.name in hint and not hint.shape(v.name))
    integers = {v: int(hint[v.name]) for v in sizes}
    for number in range(24):
        with suppress(*UNUSABLE):
            filler = trial(problem, hint.p, rng, plain=number < 4, integers=integers)
            if filler is None:
                continue
            filled = dict(point := filler.point())
            filled.pop("eigenvectors", None)
            for name, value in hint.items():
                if name not in filled or point.shape(name) == hint.shape(name):
                    filled[name] = value
            candidate = Candidate.from_point(problem, Point(filled))
            # The names that were filled in may be tied to the others by an equation.
            solved = solve(candidate, draw_plan(problem, candidate.chart, rng), rng)
            if hit := candidate.falsified() or (solved and solved.falsified()):
                return confirmed(hit)
    return None
