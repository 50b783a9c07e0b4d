"""An ordered map of pure tasks, in this process, over processes, on an executor or on Dask."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from contextlib import ExitStack, closing
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from verify.errors import InputError
from verify.runtime.budget import check_time, seconds_left
from verify.runtime.checkpoint import Checkpoint

Task = TypeVar("Task")
Answer = TypeVar("Answer")

MAX_JOBS = 1024
START_SECONDS = 0.5
"""About what it takes to start a process. Work that is over by then should start none."""
_MAX_DEATHS = 3
_CONNECT_SECONDS = 10
_LONGEST_WAIT = 1
_RESUME = "run this again, with --checkpoint to keep what is finished"
# A worker has one core to itself; BLAS threads would only take the others' cores.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}


class _Job(NamedTuple):
    position: int
    task: Any
    deaths: int = 0


def _done(answer: Answer) -> Future[Answer]:
    future: Future[Answer] = Future()
    future.set_result(answer)
    return future


class Workers:
    """Where tasks run. Processes start at the first task, and end with the `with` block.

    With an `executor` or a `scheduler`, `jobs` says how many tasks it can run at once.
    """

    def __init__(
        self, jobs: int = 1, executor: Executor | None = None, scheduler: str | None = None
    ) -> None:
        if not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {jobs!r}")
        if executor is not None and not isinstance(executor, Executor):
            raise InputError("executor must be a concurrent.futures.Executor")
        if executor is not None and scheduler is not None:
            raise InputError("give an executor or a scheduler, not both")
        self._cleanup = ExitStack()
        # Tasks may be dealt by one thread while another ends the `with` block.
        self._lock, self._closed = threading.Lock(), False
        self._client: Any = None
        self._executor, self.count = executor, jobs
        if scheduler is not None:
            self._executor, threads = self._connect(scheduler)
            self.count = jobs if jobs > 1 else max(threads, 1)
        elif executor is not None and jobs == 1:
            self.count = os.cpu_count() or 1
        self.is_local = self._executor is None
        self.parallel = not self.is_local or jobs > 1

    def take_one_job(self) -> None:
        """Count the caller as one of the local processes."""
        self.count = max(self.count - 1, 1)

    def _connect(self, address: str) -> tuple[Executor, int]:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("a scheduler needs Dask: pip install distributed") from None
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as failure:
            raise InputError(f"no Dask scheduler answers at {address}: {failure}") from None
        self._cleanup.callback(client.close)
        self._client = client
        return client.get_executor(pure=False), sum(client.nthreads().values())

    def _pool(self) -> Executor:
        if self._executor is None:
            # Unlike multiprocessing, loky neither forks a process that has threads nor runs the
            # user's script again, so `jobs=2` is safe in any script or notebook.
            from loky import ProcessPoolExecutor

            pool = ProcessPoolExecutor(
                self.count, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
            )
            self._cleanup.callback(pool.shutdown, kill_workers=True)
            self._executor = pool
        return self._executor

    def _submit(self, function: Callable[[Task], Answer], task: Task) -> Future[Answer]:
        try:
            with self._lock:
                if self._closed:
                    raise CancelledError
                return self._pool().submit(function, task)
        except BrokenExecutor as failure:
            future: Future[Answer] = Future()
            future.set_exception(failure)
            return future
        except Exception:
            self._require_scheduler()
            raise

    def _require_scheduler(self) -> None:
        if self._client and self._client.status != "running":
            raise InputError(f"the Dask scheduler was lost; {_RESUME}") from None

    def map(
        self,
        function: Callable[[Task], Answer],
        tasks: Iterable[Task],
        checkpoint: Checkpoint | None = None,
    ) -> Generator[Answer, None, None]:
        """`function(task)` for each task, in order. `tasks` is read lazily and may be endless.

        With a `checkpoint`, answers must be JSON values; each is saved under its position as soon
        as it is known, and a task with a saved answer is not run.
        """
        saved = checkpoint or Checkpoint(None, {})
        early: dict[int, Future[Answer]] = {}
        turn = 0
        with closing(self.as_finished(function, tasks, saved.done)) as finished:
            for position, future in finished:
                if not future.exception():
                    saved.put(str(position), future.result())
                early[position] = future
                while turn in early:
                    yield early.pop(turn).result()
                    turn += 1

    def as_finished(
        self,
        function: Callable[[Task], Answer],
        tasks: Iterable[Task],
        known: Mapping[str, Answer] = MappingProxyType({}),
        ahead: int = 2,
    ) -> Generator[tuple[int, Future[Answer]], None, None]:
        """Each task's position and outcome, soonest first. A dead worker's tasks are run again.

        Each worker holds `ahead` tasks. With two, none idles while its answer travels.
        """
        running: dict[Future[Answer], _Job] = {}
        try:
            for position, task in enumerate(tasks):
                if str(position) in known:
                    yield position, _done(known[str(position)])
                elif not self.parallel:
                    yield position, _done(function(task))
                else:
                    running[self._submit(function, task)] = _Job(position, task)
                    while len(running) >= ahead * self.count:
                        yield from self._collect(function, running)
            while running:
                yield from self._collect(function, running)
        finally:
            for future in running:
                future.cancel()

    def _collect(
        self, function: Callable[[Task], Answer], running: dict[Future[Answer], _Job]
    ) -> Iterator[tuple[int, Future[Answer]]]:
        finished = wait(running, min(seconds_left(), _LONGEST_WAIT), FIRST_COMPLETED).done
        if not finished:
            check_time()
        # `wait` overlooks a future that was cancelled before it began.
        if any(map(_was_cancelled, running)):
            self._require_scheduler()
            raise InputError(f"a task was cancelled from outside; {_RESUME}")
        if not finished or any(future.exception() for future in finished):
            self._require_scheduler()
        lost = {future for future in finished if isinstance(future.exception(), BrokenExecutor)}
        for future in finished - lost:
            yield running.pop(future).position, future
        if lost:
            # A dead worker breaks its whole pool, so a new pool of our own takes over.
            with self._lock:
                self._cleanup.close()
                self._executor = None
            jobs = [job._replace(deaths=job.deaths + 1) for job in running.values()]
            running.clear()
            if any(job.deaths > _MAX_DEATHS for job in jobs):
                raise RuntimeError("workers keep dying; they may be out of memory")
            running.update({self._submit(function, job.task): job for job in jobs})

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *failure: object) -> None:
        with self._lock:
            self._closed = True
            self._cleanup.close()


def _was_cancelled(future: Future[Any]) -> bool:
    return future.cancelled() or (future.done() and isinstance(future.exception(), CancelledError))


def _start_worker(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and it is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A parent that is killed cannot end its workers, so they watch for that themselves."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
