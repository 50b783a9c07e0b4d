import itertools
import json
import os
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

import pytest
from loky import ProcessPoolExecutor

from verify.errors import InputError
from verify.runtime.checkpoint import Checkpoint
from verify.runtime.workers import Workers

SQUARES = [n * n for n in range(12)]


def dying_at_five(marker):
    # A closure travels by value, so a worker need not import this file.
    def square(n):
        if n == 5 and not (marker and marker.exists()):
            if marker:
                marker.touch()
            os._exit(9)
        return n * n

    return square


@pytest.mark.parametrize("jobs", [1, 2])
def test_endless_tasks_come_back_in_order(jobs):
    with Workers(jobs) as workers:
        answers = workers.map(partial(pow, exp=2), itertools.count())
        assert list(itertools.islice(answers, 12)) == SQUARES


def test_order_holds_when_later_tasks_finish_first():
    def slow_at_first(n):
        time.sleep(0.05 if n == 0 else 0)
        return n * n

    with ThreadPoolExecutor(3) as pool, Workers(executor=pool) as workers:
        assert list(workers.map(slow_at_first, range(12))) == SQUARES


def test_workers_have_one_blas_thread():
    with Workers(2) as workers:
        assert list(workers.map(os.getenv, ["OPENBLAS_NUM_THREADS"])) == ["1"]


def test_an_error_is_raised_in_its_turn():
    with Workers(2) as workers:
        answers = workers.map(int, ["1", "x", "3"])
        assert next(answers) == 1
        with pytest.raises(ValueError, match="'x'"):
            next(answers)


def test_a_dead_worker_loses_nothing(tmp_path):
    with Workers(2) as workers:
        assert list(workers.map(dying_at_five(tmp_path / "died"), range(12))) == SQUARES
    assert (tmp_path / "died").exists()


def test_a_dead_worker_of_the_callers_executor_loses_nothing(tmp_path):
    with ProcessPoolExecutor(2) as pool, Workers(2, pool) as workers:
        assert list(workers.map(dying_at_five(tmp_path / "died"), range(12))) == SQUARES


def test_a_task_that_always_kills_its_worker_ends_the_run():
    with Workers(2) as workers, pytest.raises(RuntimeError, match="keep dying"):
        list(workers.map(dying_at_five(None), range(6)))


def test_jobs_need_no_main_guard_and_workers_end_with_a_killed_parent(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os\nfrom verify.runtime.workers import Workers\n"
        "workers = Workers(2)\nprint(*workers.map(abs, [-1, -2]), flush=True)\n"
        "os.kill(os.getpid(), 9)\n"
    )
    # Workers hold the pipe open, so this returns only once they have gone.
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert finished.stdout == "1 2\n"


@pytest.mark.parametrize("threads", [False, True])
def test_a_resumed_run_does_only_what_is_left(tmp_path, threads):
    ran, failing = [], {7}

    def square(n):
        ran.append(n)
        if n in failing:
            raise ArithmeticError
        return n * n

    def run():
        with (
            ThreadPoolExecutor(1) as pool,
            Workers(executor=pool if threads else None) as workers,
            Checkpoint(tmp_path / "run.json", {"seed": 1, "grid": (1, 2)}) as saved,
        ):
            return list(workers.map(square, range(12), saved))

    with pytest.raises(ArithmeticError):
        run()
    ran.clear()
    failing.clear()
    assert run() == SQUARES
    assert min(ran) == 7


def test_a_checkpoint_is_tied_to_its_settings(tmp_path):
    with Checkpoint(tmp_path / "run.json", {"seed": 1, "reps": 5}) as saved:
        saved.put("0", 1)
    with pytest.raises(InputError, match="differs in seed;"):
        Checkpoint(tmp_path / "run.json", {"seed": 2, "reps": 5})


@pytest.mark.parametrize("content", ["my thesis", "[" * 2000, json.dumps({"format": "other"})])
def test_another_file_is_never_taken_for_a_checkpoint(tmp_path, content):
    (path := tmp_path / "file").write_text(content)
    with pytest.raises(InputError, match="not a checkpoint"):
        Checkpoint(path, {})
    assert path.read_text() == content


@pytest.mark.parametrize("options", [{"jobs": 0}, {"jobs": 1.5}, {"executor": "threads"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        Workers(**options)


def test_a_cancelled_task_is_the_users_to_mend():
    class Cancelling(Executor):
        def submit(self, *work):
            (future := Future()).cancel()
            future.set_running_or_notify_cancel()
            return future

    with Workers(executor=Cancelling()) as workers, pytest.raises(InputError, match="cancelled"):
        list(workers.map(abs, [1]))
