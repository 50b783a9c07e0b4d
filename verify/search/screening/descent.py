"""Descent on the margin: many short chains of mutations, run side by side as one batch."""

from __future__ import annotations

import numpy as np

from verify.evaluate.arithmetic import Array
from verify.language.terms import S
from verify.search.constraints.solve_in_batches import BatchSolver, in_order
from verify.search.points import margins
from verify.search.points.batch import Batch
from verify.search.points.candidate import Candidate
from verify.search.points.margins import CLEAR
from verify.search.screening.screen import Findings, Screen

_UNMET = 100.0
"""The score of a case that misses the conditions, before its shortfall is added."""


def _scores(found: Findings) -> Array:
    """Lower is nearer to a counterexample, and minus infinity is one, by floating point."""
    claim = found.claim
    shortfall = np.where(found.conditions > -margins.SURE, -found.conditions, margins.SURE)
    # A relative gap flattens out near 1. Its arctanh is half the log of the ratio of the sides.
    gap = np.arctanh(np.clip(claim, CLEAR, 1 - 1e-15)) + np.maximum(claim - 1, 0)
    score = np.where(claim > 0, np.log(gap), 0)
    score[margins.clearly_false(claim)] = -np.inf
    score = np.where(np.isnan(claim), _UNMET + np.log(np.maximum(shortfall, CLEAR)), score)
    return np.where(np.isnan(score) | (np.isnan(claim) & (shortfall < 0)), np.inf, score)


def descend(
    screen: Screen, batch: Batch, solver: BatchSolver, work: int, *, any_valid: bool = False
) -> Candidate | None:
    """Descend from the best of a batch, at one choice of the indices, until the work is spent.

    With `any_valid`, the goal is only to meet the conditions.
    """
    rng = screen.rng
    if not (choices := screen.choices(batch)):
        return None
    choices = rng.sample(choices, min(len(choices), 8))
    found = screen.evaluate(batch, choices)
    if any_valid and not np.isnan(found.claim).all():
        return screen.first_valid(batch, choices, found, solver.plan)
    scores = _scores(found)
    least = scores.min(axis=1)
    promising = np.flatnonzero(least < np.log(margins.SURE))
    row = rng.choice(list(promising)) if len(promising) else int(least.argmin())
    choice = choices[row]

    chains = min(rng.choice((8, 24, 64)), max(batch.size // 4, 1))
    brood = int(np.clip(batch.size // chains, 2, 512 // chains))
    # The very best are often on their way to a tie, so take some of the merely good as well.
    order = np.argsort(scores[row], kind="stable")
    starts = order[
        (
            np.linspace(0, 1, chains, endpoint=False) ** 3 * batch.size * rng.choice((0.1, 0.7))
        ).astype(int)
    ]
    walk = _Walk(batch.take(starts), scores[row, starts], brood, solver)

    stop = screen.work + work
    while screen.work < stop:
        before = solver.work
        children = solver.solve(in_order(walk.mutants()))
        found = screen.evaluate(children, [choice])
        screen.work += solver.work - before + 200_000 + 25 * walk.coordinates.size * brood
        score = _scores(found)[0]
        if any_valid and not np.isnan(found.claim).all():
            return screen.first_valid(children, [choice], found, solver.plan)
        if len(hits := np.flatnonzero(score == -np.inf)):
            if hit := screen.examine(children.take(hits[:4]), [choice], solver.plan):
                return hit
            score[hits] = np.inf
        walk.select(children, score)
    return None


class _Walk:
    """It moves the factors of a built matrix and not its entries, so it keeps the conditions."""

    def __init__(self, batch: Batch, scores: Array, brood: int, solver: BatchSolver) -> None:
        plan, random = solver.plan, solver.random
        self._brood, self._random = brood, random
        self._batch = batch.take(np.repeat(np.arange(batch.size), brood))
        self._names = [v for v in batch.coordinates if v not in plan.built | plan.discrete]
        self.coordinates, self._scores = batch.joined(self._names), scores
        self._anchor = self._logs(self.coordinates)
        self._momentum = np.zeros_like(self.coordinates)
        self._stride = np.full(batch.size, 0.5)
        # Many margins fade as some scale goes to 0, and no counterexample lies that way. A pull
        # toward the start stops that slide, but cannot hold a chain back from a change of sign.
        self._pull = random.choice([0, 0.003, 0.03, 0.2], batch.size)
        lengths = [len(batch.coordinates[name]) for name in self._names]
        self._block = np.repeat(np.arange(len(lengths)), lengths)[:, None]
        names = np.repeat(np.array(self._names, dtype=object), lengths)
        self._signed = np.array([v is not S or batch.chart == "full" for v in names])[:, None]

    @staticmethod
    def _logs(coordinates: Array) -> Array:
        return np.log(np.where(coordinates == 0, 1, abs(coordinates)))

    def mutants(self) -> Batch:
        random, brood = self._random, self._brood
        parents = np.repeat(self.coordinates, brood, axis=1)
        count, cases = parents.shape
        kind, size, flip = random.random((3, cases))
        one = random.integers(count, size=cases)
        single, block = np.arange(count)[:, None] == one, self._block == self._block[one, 0]
        self._tried = np.repeat(self._stride, brood) * np.exp(3 * size - 1.5)

        noise = random.uniform(-1.7, 1.7, parents.shape)
        moves = np.where(kind < 0.3, single, np.where(kind < 0.6, block, count**-0.5)) * noise
        moves = np.where((kind > 0.5) & (kind < 0.6), block * noise[0], moves) * self._tried
        moves += np.repeat(self._momentum, brood, axis=1) * np.where(kind > 0.8, 4 * size, 0)
        children = parents * np.exp(moves)
        children[single & self._signed & (flip < 0.08)] *= -1
        # Equal coordinates are often the extreme case, and a zero can only be left by a jump.
        neighbour = np.roll(parents, 1, axis=0)
        children = np.where(single & (flip > 0.94), neighbour, children)
        return self._batch.with_joined(self._names, children)

    def select(self, children: Batch, scores: Array) -> None:
        joined, brood = children.joined(self._names), self._brood
        logs = self._logs(joined)
        strayed = ((logs - np.repeat(self._anchor, brood, axis=1)) ** 2).mean(axis=0)
        scores = np.nan_to_num(
            scores + np.repeat(self._pull, brood) * strayed, nan=np.inf, posinf=np.inf
        )
        best = scores.reshape(-1, brood).argmin(axis=1) + brood * np.arange(len(self._scores))
        better = scores[best] < self._scores
        moved = np.where(better, logs[:, best] - self._logs(self.coordinates), 0)
        self._momentum = 0.6 * self._momentum + 0.4 * moved
        self._stride = np.clip(
            np.where(better, np.sqrt(self._stride * self._tried[best]) * 1.2, self._stride * 0.6),
            1e-6,
            3,
        )
        self.coordinates = np.where(better, joined[:, best], self.coordinates)
        self._scores = np.where(better, scores[best], self._scores)
