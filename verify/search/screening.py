"""Screening batches: floating point nominates, high precision sifts, exact arithmetic confirms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

import numpy as np

from verify.exact import TooLarge, Undefined
from verify.language.terms import OLS, S
from verify.search import arrays, margins
from verify.search.arrays import Array, precise, stack
from verify.search.batches import Batch
from verify.search.drafts import UNUSABLE, Draft
from verify.search.equations import solve
from verify.search.floats import Evaluator
from verify.search.frames import Unbatchable
from verify.search.plans import Plan
from verify.search.problem import Integers, Problem
from verify.search.repair import Repairer
from verify.search.sampling import Sampler
from verify.search.trials import draw_basis, draw_setting, exact_cost

NOT_BATCHED = (Undefined, TooLarge, Unbatchable, RecursionError, OverflowError, ZeroDivisionError)
"""What ends a batch early, with no cases counted."""
CLEAR = 1e-9
"""A margin below minus this is worth a closer look whatever else the batch holds."""
_PRECISE_COST = 60
_BATCH_FLOATS = 1_500_000
_MOST_CASES = 8192


@dataclass
class Margins:
    """For each choice of the indices (rows) and each case (columns)."""

    conditions: Array
    claim: Array
    """NaN wherever the case is not valid."""
    evaluator: Evaluator


def margins_of(batch: Batch, choices: list[Integers]) -> Margins:
    problem, evaluator = batch.problem, Evaluator(batch)
    in_model = np.where(batch.in_model(), margins.TIE, np.nan)
    shared = [c for c in problem.data_conditions if c.free.isdisjoint(problem.indices)]
    own = [c for c in problem.data_conditions if c not in shared]
    common = margins.joined([in_model, *(evaluator.margin(c, batch.integers) for c in shared)])
    met, holds = [], []
    for choice in choices:
        at = {**batch.integers, **choice}
        met.append(margins.joined([common, *(evaluator.margin(c, at) for c in own)]))
        holds.append(margins.as_array(evaluator.margin(problem.claim.body, at)))
    conditions = stack(met) if own else common[None]
    claim = stack(holds) + np.where(conditions > 0, 0, np.nan)
    evaluator.floats += 3 * claim.size
    return Margins(conditions, claim, evaluator)


class Screen:
    """One round's screening at one p. Its work is counted, so that no clock shapes the result."""

    def __init__(self, problem: Problem, p: int, rng: Random) -> None:
        self.problem, self.p, self.rng = problem, p, rng
        self.cases = 0
        self.work = 0
        self.closer_work = 0
        """The part of `work` that went to high precision and to exact arithmetic."""
        self._floats_per_case: dict[str, float] = {}

    def draw(
        self, mood: str, most: int, *, krylov: float, against: bool = False
    ) -> tuple[list[Batch], Repairer] | None:
        """Batches, one for each of a few values of qstar. `krylov` is the chance of that chart."""
        problem, rng = self.problem, self.rng
        chart = rng.choice(problem.charts())
        self.work += 150_000
        setting = draw_setting(problem, self.p, chart, rng, against=against)
        if setting is None:
            return None
        plan, integers = setting
        targets = {target for step in plan.steps for target in step.targets}
        if problem.fits_krylov_chart and targets.isdisjoint({S, OLS}) and rng.random() < krylov:
            chart = "krylov"
        unknowns = sum(np.prod(problem.shape(v, chart, integers)) for v in problem.unknowns)
        solved = any(step.kind in ("linear", "curved") for step in plan.steps)
        guess = (
            (40 + 8 * self.p)
            * unknowns
            * (unknowns if solved else 1)
            / (1 + 9 * (chart == "krylov"))
        )
        per_case = max(self._floats_per_case.get(chart, guess), guess / 4 * solved, 4 * unknowns)
        count = int(np.clip(_BATCH_FLOATS / per_case, 1, min(most, _MOST_CASES)))
        if count * per_case > 40 * _BATCH_FLOATS:
            return None
        sampler = Sampler(problem, rng, mood, count)
        basis = draw_basis(self.p, rng) if chart == "rotated" else None
        batch = Batch(problem, chart, integers, sampler.coordinates(chart, integers, plan), basis)
        repairer = Repairer(plan, sampler.random)
        batch = repairer.repair(batch, to_edge=0 if mood == "whole" else 0.4)
        self.work += repairer.work + 10 * int(unknowns) * count
        return self._by_qstar(batch), repairer

    def _by_qstar(self, batch: Batch) -> list[Batch]:
        if not self.problem.uses_qstar:
            return [batch]
        qstars = batch.frame.qstars()
        counts = np.bincount(qstars)
        if counts.max() == batch.size:
            return [replace(batch, qstar=int(qstars[0]))]
        present = [int(m) for m in np.flatnonzero(counts) if m != counts.argmax()]
        chosen = [int(counts.argmax()), *self.rng.sample(present, min(len(present), 2))]
        return [replace(batch.take(np.flatnonzero(qstars == m)), qstar=m) for m in chosen]

    def choices(self, batch: Batch) -> list[Integers]:
        return self.problem.index_values(
            batch.integers, self.p if batch.qstar is None else batch.qstar
        )

    def evaluate(self, batch: Batch, choices: list[Integers]) -> Margins:
        found = margins_of(batch, choices)
        # The sweeps that give the recurrence run outside the evaluator, and so outside its count.
        steps = (batch.qstar or 0) * (1 if batch.chart == "krylov" else self.p)
        found.evaluator.floats += batch.size * steps * 4
        self.work += found.evaluator.work + steps * (8 * batch.size + 8000)
        return found

    def screen(self, batch: Batch, plan: Plan, *, ties: bool) -> Draft | None:
        """Count the valid cases, and look closer at those that seem to fail.

        With `ties`, also look at some where floating point cannot tell the sides apart.
        """
        if not (choices := self.choices(batch)):
            return None
        found = self.evaluate(batch, choices)
        if batch.size > 1 or batch.chart not in self._floats_per_case:
            self._floats_per_case[batch.chart] = found.evaluator.floats / batch.size
        worst = np.fmin.reduce(found.claim, axis=0)
        # A case that seems to fail counts only once high precision has cleared it.
        self.cases += int((worst > 0).sum())
        failing = np.flatnonzero(worst < 0)
        clear = failing[(worst[failing] < -CLEAR) & (worst[failing] > -margins.TIE)]
        room = int(np.clip(20_000 * batch.size / found.evaluator.floats, 1, 12))
        nominees = list(_mildest(batch, clear, room))
        if ties or len(failing) > batch.size // 2:
            nominees += [*_mildest(batch, failing, room // 2 + 1), *failing[: room // 2]]
            tied = found.evaluator.judge.ties * (worst > 0)
            nominees += [case for case in np.argsort(-tied, kind="stable")[:room] if tied[case]]
        if not nominees:
            return None
        cases = np.array(list(dict.fromkeys(nominees)))
        return self.examine(batch.take(cases), choices, plan)

    def examine(self, batch: Batch, choices: list[Integers], plan: Plan) -> Draft | None:
        """The first of a few cases that fails in high precision and then in exact arithmetic."""
        before = self.work
        try:
            claim = self._precisely(batch, choices, plan)
            rows, cases = np.nonzero(claim < 0)
            tied = claim[rows, cases] <= -margins.TIE
            for at in np.lexsort((cases, tied))[:2]:
                for digits in (17,) if tied[at] else (2, 5, 17):
                    if hit := self.exactly(batch, cases[at], choices[rows[at]], plan, digits):
                        return hit
            return None
        finally:
            self.closer_work += self.work - before

    def _precisely(self, batch: Batch, choices: list[Integers], plan: Plan) -> Array:
        import gmpy2

        constants = (
            c.numerator.bit_length() + c.denominator.bit_length() for c in self.problem.constants
        )
        bits = int(min(256 + 12 * _wildness(batch).max() + 3 * max(constants, default=0), 8192))
        with gmpy2.context(precision=bits):
            arithmetic = precise(bits)
            lifted = batch.with_coordinates(
                {v: arithmetic.cast(x) for v, x in batch.coordinates.items()}
            )
            repairer = Repairer(plan.equations, np.random.default_rng(0))
            lifted = repairer.repair(replace(lifted, arithmetic=arithmetic))
            found = self.evaluate(lifted, choices)
        self.work += (found.evaluator.floats + repairer.floats) * _PRECISE_COST * (2 + bits // 256)
        return found.claim

    def exactly(
        self,
        batch: Batch,
        case: int,
        choice: Integers,
        plan: Plan,
        digits: int,
        *,
        holds: bool = False,
    ) -> Draft | None:
        """The case in rationals, if it is valid and the claim fails there, or with `holds` may hold."""
        self.work += exact_cost(self.problem, self.p) * (1 + digits // 8)
        try:
            draft = solve(batch.draft(case, digits).with_integers(choice), plan, self.rng)
        except (*UNUSABLE, ValueError, OverflowError):  # the last two: a coordinate is not finite
            return None
        outcomes = draft.outcomes(every_index=False) if draft else ()
        return draft if any(holds or not truth for _, truth in outcomes) else None


def _wildness(batch: Batch) -> Array:
    """How many powers of 2 the coordinates of each case stray from 1."""
    return abs(np.frexp(batch.joined())[1]).max(axis=0)


def _mildest(batch: Batch, cases: Array, count: int) -> Array:
    """The cases least given to rounding error, which also make the plainest counterexamples."""
    if not len(cases):
        return cases
    strays = abs(np.log(abs(arrays.nonzero(batch.take(cases).joined()))))
    return cases[np.argsort(np.nansum(strays, axis=0), kind="stable")[:count]]
