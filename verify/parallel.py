"""An ordered map of pure tasks, in this process, over processes, on an executor or on Dask."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

from verify.checkpoint import Checkpoint
from verify.errors import InputError

Task = TypeVar("Task")
Answer = TypeVar("Answer")

MAX_JOBS = 1024
_MAX_DEATHS_IN_A_ROW = 3
_CONNECT_SECONDS = 10
# A worker has one core to itself; BLAS threads would only take the others' cores.
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}


@dataclass
class _Job:
    key: str
    task: Any
    future: Future[Any]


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
        self._executor, self.count = executor, jobs
        if scheduler is not None:
            self._executor, threads = self._connect(scheduler)
            self.count = jobs if jobs > 1 else max(threads, 1)
        elif executor is not None and jobs == 1:
            self.count = os.cpu_count() or 1
        self.parallel = self._executor is not None or jobs > 1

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
        return client.get_executor(pure=False), sum(client.nthreads().values())

    def _pool(self) -> Executor:
        if self._executor is None:
            # Unlike multiprocessing, loky neither forks a process that has threads nor runs the
            # user's script again, so `jobs=2` is safe in any script or notebook.
            from loky import ProcessPoolExecutor

            pool = ProcessPoolExecutor(
                self.count, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            self._cleanup.callback(pool.shutdown, kill_workers=True)
            self._executor = pool
        return self._executor

    def _submit(self, function: Callable[[Task], Answer], task: Task) -> Future[Answer]:
        try:
            return self._pool().submit(function, task)
        except BrokenExecutor as failure:
            future: Future[Answer] = Future()
            future.set_exception(failure)
            return future

    def map(
        self,
        function: Callable[[Task], Answer],
        tasks: Iterable[Task],
        checkpoint: Checkpoint | None = None,
    ) -> Generator[Answer, None, None]:
        """`function(task)` for each task, in order. `tasks` is read lazily and may be endless.

        A task whose worker dies is run again. With a `checkpoint`, answers must be JSON values;
        each is saved under its position, and a task with a saved answer is not run.
        """
        saved = checkpoint or Checkpoint(None, {})
        keyed = ((str(position), task) for position, task in enumerate(tasks))
        if self.parallel:
            yield from self._spread(function, keyed, saved)
            return
        for key, task in keyed:
            if key in saved.done:
                yield saved.done[key]
            else:
                saved.put(key, answer := function(task))
                yield answer

    def _spread(
        self,
        function: Callable[[Task], Answer],
        keyed: Generator[tuple[str, Task], None, None],
        saved: Checkpoint,
    ) -> Generator[Answer, None, None]:
        waiting: deque[_Job] = deque()
        running: dict[Future[Any], _Job] = {}
        deaths = 0
        try:
            while True:
                # Two tasks a worker, so that none idles while its answer travels. Answers may
                # pile up behind one slow task, but only so far.
                while len(running) < 2 * self.count and len(waiting) < 64 * self.count:
                    if (following := next(keyed, None)) is None:
                        break
                    waiting.append(job := _Job(*following, Future()))
                    if job.key in saved.done:
                        job.future.set_result(saved.done[job.key])
                    else:
                        job.future = self._submit(function, job.task)
                        running[job.future] = job
                if not waiting:
                    return
                if waiting[0].future not in running:
                    yield waiting.popleft().future.result()
                    continue
                finished = wait(running, return_when=FIRST_COMPLETED).done
                for future in (future for future in finished if not future.exception()):
                    job = running.pop(future)
                    saved.put(job.key, future.result())
                    deaths = 0
                if any(isinstance(future.exception(), BrokenExecutor) for future in finished):
                    deaths += 1
                    if deaths > _MAX_DEATHS_IN_A_ROW:
                        raise RuntimeError("workers keep dying; they may be out of memory")
                    running = self._start_again(function, running.values())
                else:
                    # A task's own error is raised when its turn comes.
                    running = {f: job for f, job in running.items() if f not in finished}
        finally:
            for future in running:
                future.cancel()

    def _start_again(
        self, function: Callable[[Task], Answer], jobs: Iterable[_Job]
    ) -> dict[Future[Any], _Job]:
        """A dead worker breaks its whole pool, so a pool of our own takes over what was lost."""
        self._cleanup.close()
        self._executor = None
        running = {}
        for job in jobs:
            job.future = self._submit(function, job.task)
            running[job.future] = job
        return running

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *failure: object) -> None:
        self._cleanup.close()


def _start_worker(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and it is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A parent that is killed cannot end its workers, so they watch for that themselves."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
