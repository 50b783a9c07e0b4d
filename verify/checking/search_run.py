"""The search as a run of numbered rounds, which can be paused, spread over workers and resumed.

Rounds are always counted in order, so what a seed finds does not depend on the workers.
"""

import itertools
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from verify.checking.settings import Settings
from verify.exact import Refuted
from verify.language import Claim
from verify.runtime.budget import OutOfBudget, check_time, seconds_left, time_limit
from verify.runtime.workers import START_SECONDS, Workers
from verify.search import Round, run_round

EXACT_ROUNDS = 3
"""The first rounds need no numpy, which takes longer to load than an easy claim to prove."""
BRIEF_ROUNDS = 30
"""By now each dimension has had a quick look."""
_ROUNDS_IN_A_TASK = 4
# With no time limit, conditions that nothing meets would otherwise be searched for ever.
_MOST_EMPTY_ROUNDS = 300


@dataclass
class Tally:
    rounds: int = 0
    cases: int = 0
    seconds: float = 0.0
    cases_by_p: Counter[int] = field(default_factory=Counter)


class Search:
    def __init__(self, claim: Claim, settings: Settings, workers: Workers, tally: Tally) -> None:
        self.tally = tally
        self.refuted: Refuted | None = None
        self._claim, self._settings, self._workers = claim, settings, workers
        self._empty_rounds = 0
        self._rounds = self._all_rounds()

    @property
    def over(self) -> bool:
        if self.refuted or self._settings.only == "prove":
            return True
        wanted = self._settings.cases
        return wanted is not None and (
            self.tally.cases >= wanted or self._empty_rounds >= _MOST_EMPTY_ROUNDS
        )

    def advance(self) -> None:
        """Take one more round. Raises `OutOfBudget` when the time is up."""
        started = time.monotonic()
        try:
            finished = next(self._rounds)
        finally:
            self.tally.seconds += time.monotonic() - started
        if finished is None:
            check_time()
        else:
            self.tally.cases += finished.cases
            self.tally.cases_by_p[finished.p] += finished.cases
            self.refuted = finished.refuted
        self.tally.rounds += 1
        self._empty_rounds = 0 if finished and finished.cases else self._empty_rounds + 1

    def _workers_would_pay(self) -> bool:
        """Processes must first be started, which a search that is soon over would not repay."""
        tally, wanted = self.tally, self._settings.cases
        if tally.rounds < EXACT_ROUNDS or not self._workers.parallel:
            return False
        to_go = tally.seconds * (wanted / max(tally.cases, 1) - 1) if wanted else seconds_left()
        is_long = tally.seconds >= START_SECONDS and to_go >= 4 * START_SECONDS
        return is_long or not self._workers.is_local

    def _all_rounds(self) -> Iterator[Round | None]:
        while not self._workers_would_pay():
            yield _one_round(self._claim, self._settings, self.tally.rounds)
        starts = itertools.count(self.tally.rounds, _ROUNDS_IN_A_TASK)
        tasks = ((start, seconds_left()) for start in starts)
        for rounds in self._workers.map(partial(_some_rounds, self._claim, self._settings), tasks):
            yield from rounds


def _one_round(claim: Claim, settings: Settings, number: int) -> Round | None:
    """None if the round outgrew the time, the memory or the size of exact numbers."""
    with suppress(OutOfBudget, RecursionError):
        check_time()
        return run_round(claim, settings.seed, number, settings.min_p, settings.max_p)
    return None


def _some_rounds(claim: Claim, settings: Settings, task: tuple[int, float]) -> list[Round | None]:
    start, seconds = task
    with time_limit(seconds):
        return [_one_round(claim, settings, start + step) for step in range(_ROUNDS_IN_A_TASK)]
