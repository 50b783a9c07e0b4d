"""The kinds of batched round. Each spends a given amount of work at one p."""

from __future__ import annotations

from contextlib import suppress
from random import Random

import numpy as np

from verify.search.descent import descend, first_valid
from verify.search.drafts import Draft
from verify.search.problem import Problem
from verify.search.sampling import MOODS
from verify.search.screening import NOT_BATCHED, Screen


def batched(
    problem: Problem, p: int, rng: Random, kind: str, work: int
) -> tuple[int, Draft | None]:
    """The number of valid cases, and a counterexample if one turned up.

    `survey` tries every mood in small batches, `bulk` tries as many cases as it can, `whole` tries
    small integers in the charts that a reader knows, and `descent` descends. `witness` returns any
    valid case.
    """
    screen = Screen(problem, p, rng)
    moods = {"bulk": ("smooth", "smooth", "shaped"), "whole": ("whole",)}.get(kind, MOODS)
    most = {"bulk": 8192, "descent": 1024}.get(kind, int(np.clip(work / 20_000, 128, 1024)))
    krylov = {"bulk": 1, "whole": 0, "witness": 0}.get(kind, 0.4)
    first = rng.randrange(len(moods))
    with np.errstate(all="ignore"):
        for turn in range(work):
            if screen.work >= work:
                break
            mood = (
                moods[(first + turn) % len(moods)] if kind != "descent" else rng.choice(MOODS[:4])
            )
            with suppress(*NOT_BATCHED):
                against = kind in ("survey", "whole") and rng.random() < 0.25
                batches, repairer = screen.draw(mood, most, krylov=krylov, against=against) or (
                    [],
                    None,
                )
                for batch in batches:
                    assert repairer
                    if kind == "descent":
                        hit = descend(screen, batch, repairer, work - screen.work)
                    elif kind == "witness":
                        hit = None
                        if choices := screen.choices(batch):
                            found = screen.evaluate(batch, choices)
                            hit = first_valid(screen, batch, choices, found, repairer)
                            hit = hit or descend(screen, batch, repairer, work // 4, any_valid=True)
                    else:
                        ties = screen.closer_work <= screen.work * (0.02 if kind == "bulk" else 0.4)
                        hit = screen.screen(batch, repairer.plan, ties=ties)
                    if hit:
                        return screen.cases + 1, hit
    return screen.cases, None
