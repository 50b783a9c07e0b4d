"""The kinds of batched round. Each spends a given amount of work at one p."""

from __future__ import annotations

from contextlib import suppress
from itertools import cycle
from random import Random
from typing import NamedTuple

import numpy as np

from verify.errors import TooLarge
from verify.evaluate.arithmetic import Undefined
from verify.evaluate.walk import Unbatchable
from verify.language.terms import IllFormed
from verify.search.constraints.solve_in_batches import BatchSolver
from verify.search.points.batch import Batch
from verify.search.points.candidate import UNUSABLE, Candidate
from verify.search.problem import Problem
from verify.search.screening.descent import descend
from verify.search.screening.screen import Screen

_NOT_BATCHED = (*UNUSABLE, Undefined, TooLarge, Unbatchable, IllFormed, OverflowError)
"""What ends a batch early, with no cases counted."""


_WARM_FLOATS = 4_000_000


class _Kind(NamedTuple):
    moods: tuple[str, ...]
    most_cases: int
    krylov: float
    """The chance of the Krylov chart, where it fits."""
    against: float = 0
    """The chance that a batch solves for the claim's failure as well as for its conditions."""
    closer: float = 0
    """The share of the work that may go to cases that floating point cannot call."""


_KINDS = {
    "bulk": _Kind(("smooth", "smooth", "smooth", "shaped"), 8192, krylov=1, closer=0.01),
    "survey": _Kind(("smooth", "shaped", "whole", "shaped", "extreme"), 512, 0.4, 0.25, 0.4),
    "whole": _Kind(("whole",), 1024, krylov=0, against=0.4, closer=0.5),
    "descent": _Kind(("smooth", "shaped"), 1024, krylov=0.4),
    "witness": _Kind(("whole", "smooth", "whole", "shaped"), 1024, krylov=0.2),
}


def batched(
    problem: Problem, p: int, rng: Random, name: str, work: int
) -> tuple[int, Candidate | None]:
    """The number of valid cases, and a counterexample, or for `witness` any valid case."""
    screen, kind = Screen(problem, p, rng), _KINDS[name]

    def look(batch: Batch, solver: BatchSolver) -> Candidate | None:
        if name in ("descent", "witness"):
            allowed = work - screen.work if name == "descent" else work // 4
            return descend(screen, batch, solver, allowed, any_valid=name == "witness")
        ties = screen.closer_work <= kind.closer * screen.work
        return screen.screen(batch, solver.plan, ties=ties)

    # Freeing one large block makes the C allocator keep memory between batches, rather than return
    # each array to the system and fault it in again.
    np.empty(_WARM_FLOATS)
    moods = cycle(rng.sample(kind.moods, len(kind.moods)))
    with np.errstate(all="ignore"):
        while screen.work < work:
            against = rng.random() < kind.against * (2 if problem.fails_on_a_null_set else 1)
            with suppress(*_NOT_BATCHED):
                for drawn in screen.draw(
                    next(moods), kind.most_cases, krylov=kind.krylov, against=against
                ):
                    if hit := look(*drawn):
                        return screen.cases + 1, hit
    return screen.cases, None
