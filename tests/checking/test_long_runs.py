import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import verify
from tests.checking.known import ALWAYS_OPEN, COUNTED, FILE, timeless
from tests.runtime.test_workers import SQUARES, dying_at_five
from verify.runtime.workers import Workers

# Enough cases to go well past the first rounds, which never leave this process.
LONG = {"only": "search", "cases": 1_000_000, "seed": 5}


@pytest.fixture(scope="module")
def alone():
    return timeless(verify.check(*ALWAYS_OPEN, **LONG))


@pytest.fixture
def paper(tmp_path):
    (path := tmp_path / "paper.toml").write_text(FILE)
    return path


def interrupt_at(words, times=1):
    """A progress function that presses Ctrl-C."""
    seen = []

    def progress(status):
        if words in status:
            seen.append(status)
            if len(seen) == times:
                raise KeyboardInterrupt

    return progress


def test_a_search_does_not_depend_on_its_workers(alone, monkeypatch):
    monkeypatch.setattr("verify.checking.search_run.START_SECONDS", 0)
    assert timeless(verify.check(*ALWAYS_OPEN, jobs=2, **LONG)) == alone


def test_a_search_runs_on_the_callers_executor(alone):
    class Counting(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *work):
            self.submitted += 1
            return super().submit(*work)

    with Counting(3) as pool:
        assert timeless(verify.check(*ALWAYS_OPEN, executor=pool, **LONG)) == alone
    assert pool.submitted > 0


def test_the_seed_changes_the_draws():
    claim = ("norm(ols) < 1e300", "lam(p) > 1")
    counts = {verify.check(*claim, only="search", cases=5000, seed=s).cases for s in range(4)}
    assert len(counts) > 1


def test_a_file_does_not_depend_on_its_workers(paper):
    assert timeless(verify.check(paper, jobs=2, **COUNTED)) == timeless(
        verify.check(paper, **COUNTED)
    )


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard the scheduler serves HTTP, by default on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster.scheduler_address


def test_dask_gives_the_same_results(alone, paper, scheduler):
    assert timeless(verify.check(*ALWAYS_OPEN, scheduler=scheduler, **LONG)) == alone
    results = verify.check(paper, scheduler=scheduler, **COUNTED)
    assert [result.verdict for result in results] == ["proved", "refuted", "open"]


def test_a_dead_dask_worker_loses_nothing(scheduler, tmp_path):
    square = dying_at_five(tmp_path / "died")
    with Workers(scheduler=scheduler) as workers:
        assert list(workers.map(square, range(12))) == SQUARES
    assert (tmp_path / "died").exists()


def test_an_interrupted_search_resumes_to_the_same_result(alone, tmp_path):
    options = {**LONG, "checkpoint": tmp_path / "run.json"}
    with pytest.raises(verify.Interrupted) as stop:
        verify.check(*ALWAYS_OPEN, progress=interrupt_at("searching", 20), **options)
    known = stop.value.known
    assert known.reason == "interrupted" and 0 < known.cases < LONG["cases"]
    statuses = []
    assert timeless(verify.check(*ALWAYS_OPEN, progress=statuses.append, **options)) == alone
    assert f"{known.cases:,} cases" in statuses[0]


def test_an_interrupted_file_keeps_its_finished_claims(paper, tmp_path):
    options = {**COUNTED, "checkpoint": tmp_path / "run.json"}
    with pytest.raises(verify.Interrupted) as stop:
        verify.check(paper, progress=interrupt_at("out-of-reach"), **options)
    assert [result.verdict for result in stop.value.known] == ["proved", "refuted", "open"]
    assert not stop.value.known and "1 unfinished" in str(stop.value.known)
    statuses = []
    assert verify.check(paper, progress=statuses.append, **options)
    assert all("done" in status for status in statuses if "out-of-reach" not in status)


def test_an_edited_claim_takes_nothing_from_the_checkpoint(paper, tmp_path):
    options = {**COUNTED, "checkpoint": tmp_path / "run.json"}
    verify.check(paper, **options)
    paper.write_text(FILE.replace("<= norm(ols)", "< norm(ols)"))
    assert verify.check(paper, **options)["shrinks"].verdict == "refuted"


def test_a_checkpoint_cannot_forge_a_verdict(paper, tmp_path):
    verify.check(paper, checkpoint=(path := tmp_path / "run.json"), **COUNTED)
    saved = json.loads(path.read_text())
    proof, _, unproved = saved["done"].values()
    unproved["certificate"] = proof["certificate"]
    path.write_text(json.dumps(saved))
    with pytest.raises(verify.InputError, match="out-of-reach is damaged"):
        verify.check(paper, checkpoint=path, **COUNTED)


def test_a_cancelled_dask_future_is_the_users_to_mend(scheduler):
    def tasks():
        yield 1
        client.cancel([Future(key, client) for key in list(client.futures)])

    from distributed import Future

    with Workers(scheduler=scheduler) as workers, pytest.raises(verify.InputError, match="cancel"):
        client = workers._client
        list(workers.map(time.sleep, tasks()))


def test_a_lost_scheduler_is_the_users_to_mend(scheduler):
    def tasks():
        yield 1
        workers._client.close()
        yield 2

    with Workers(scheduler=scheduler) as workers, pytest.raises(verify.InputError, match="lost"):
        list(workers.map(time.sleep, tasks()))
