"""A list of claims, decided in this process or spread over workers."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from verify.checking.decide import Inquiry
from verify.checking.journal import key_of, record_of, resume
from verify.checking.result import Result, Results
from verify.checking.settings import Settings
from verify.checkpoint import Checkpoint
from verify.language import ClaimFile, Entry
from verify.parallel import Workers

Progress = Callable[[str], None]
_SECONDS_BETWEEN_RECORDS = 1.0


class Task(NamedTuple):
    entries: Sequence[Entry]
    position: int = 0
    """The claim to decide. Its proof may use those before it."""
    record: Any = None
    """What a checkpoint holds of this claim."""

    @property
    def entry(self) -> Entry:
        return self.entries[self.position]


class Batch:
    def __init__(
        self, settings: Settings, workers: Workers, journal: Checkpoint, progress: Progress
    ) -> None:
        self._settings, self._workers = settings, workers
        self._journal, self._progress = journal, progress
        self._next_record = 0.0
        self.interrupted = False

    def run(self, tasks: Sequence[Task], files: tuple[ClaimFile, ...] = ()) -> Results:
        """A result for every claim, even after Ctrl-C, which sets `interrupted`."""
        tasks = [task._replace(record=self._journal.done.get(key_of(task.entry))) for task in tasks]
        results = [Result(task.entry, reason="interrupted", interrupted=True) for task in tasks]
        try:
            # Several claims are spread over the workers; of one claim, its search is.
            spread = self._workers.parallel and len(tasks) > 1
            (self._spread if spread else self._in_turn)(tasks, results)
        except KeyboardInterrupt:
            self.interrupted = True
        return Results(tuple(results), files)

    def _in_turn(self, tasks: Sequence[Task], results: list[Result]) -> None:
        for position, task in enumerate(tasks):
            place = f"{position + 1}/{len(tasks)} {task.entry.name}: " if len(tasks) > 1 else ""
            inquiry = _begin(self._settings, task, self._workers, partial(self._watch, place))
            try:
                inquiry.run()
            finally:
                results[position] = inquiry.result
                self._record(inquiry)

    def _watch(self, place: str, inquiry: Inquiry) -> None:
        known = [inquiry.activity]
        if inquiry.tally.cases:
            known.append(f"{inquiry.tally.cases:,} cases")
        if inquiry.bounded:
            known.append(f"proved up to p = {inquiry.bounded.p}")
        self._progress(place + "; ".join(known))
        if time.monotonic() >= self._next_record:
            self._record(inquiry)

    def _record(self, inquiry: Inquiry) -> None:
        if self._journal.path:
            self._journal.put(key_of(inquiry.entry), record_of(inquiry))
        self._next_record = time.monotonic() + _SECONDS_BETWEEN_RECORDS

    def _spread(self, tasks: Sequence[Task], results: list[Result]) -> None:
        work = partial(_in_a_worker, self._settings, self._journal.path is not None)
        self._progress(f"0/{len(tasks)} claims done")
        with closing(self._workers.as_finished(work, tasks)) as finished:
            for count, (position, outcome) in enumerate(finished, start=1):
                results[position], record = outcome.result()
                self._journal.put(key_of(tasks[position].entry), record)
                self._progress(f"{count}/{len(tasks)} claims done")


def _begin(
    settings: Settings, task: Task, workers: Workers, watch: Callable[[Inquiry], None]
) -> Inquiry:
    inquiry = Inquiry(task.entry, settings, task.entries[: task.position], workers, watch)
    if task.record is not None:
        resume(inquiry, task.record)
    return inquiry


def _in_a_worker(settings: Settings, recording: bool, task: Task) -> tuple[Result, Any]:
    inquiry = _begin(settings, task, Workers(), lambda inquiry: None)
    return inquiry.run(), record_of(inquiry) if recording else None
