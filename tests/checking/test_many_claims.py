"""The work on a file is linear in its claims, in one process or in several."""

import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

import verify
from tests.checking.known import ALWAYS_OPEN, COUNTED, FILE, timeless
from verify.checking import many_claims, search_run
from verify.language import Entry
from verify.prove.strategy.earlier_claims import MOST_OFFERED, Earlier
from verify.runtime.workers import Workers


def easy_file(folder, count, extra=""):
    claims = (f'[[claim]]\nclaim = "k + {n} > 0"\nfor = "k > 0"\n{extra}\n' for n in range(count))
    (path := folder / f"{count}.toml").write_text("".join(claims))
    return path


def calls_made(work):
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


def test_each_further_claim_costs_the_same(tmp_path):
    def cost(count):
        path = easy_file(tmp_path, count, 'expect = "proved"')
        return calls_made(lambda: verify.check(path, only="prove", theorems=False, seconds=60))

    small, large = cost(50), cost(150)
    assert large < 1.25 * 3 * small


def test_a_proof_is_offered_few_claims_and_among_them_the_ones_that_matter():
    lemma, named = Entry("lemma", "det(S + k*I) > det(S)", "k > 0"), Entry("named", "p >= 1")
    others = [Entry(f"other-{n}", f"k + {n} > 0", "k > 0") for n in range(100)]
    user = Entry("user", "det(S + 2*d*I) > det(S)", "d > 0", use=("named", "below"))
    file = [lemma, named, *others, user, Entry("below", "det(S + 2*d*I) > 0", "d > 0")]
    offered = Earlier(file, file).worth_trying(user)
    assert {lemma, named, others[-1]} <= set(offered) and len(offered) <= MOST_OFFERED + 1
    assert not {user, file[-1]} & set(offered)


def test_a_claim_cannot_use_one_below_it(tmp_path):
    (path := tmp_path / "a.toml").write_text(
        '[[claim]]\nclaim = "p > 0"\n[[claim]]\nclaim = "p > -1"\nuse = "later"\n'
        '[[claim]]\nname = "later"\nclaim = "p >= 1"\n'
    )
    with pytest.raises(verify.InputError, match="no fact, earlier step or theorem"):
        verify.check(path, only="prove", theorems=False)


def test_a_run_that_is_soon_over_starts_no_process(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(many_claims, "START_SECONDS", 600)
    monkeypatch.setattr(Workers, "_pool", started.append)
    assert all(verify.check(easy_file(tmp_path, 5), jobs=2)) and not started


def test_a_search_that_is_soon_over_starts_no_process(monkeypatch):
    monkeypatch.setattr(search_run, "START_SECONDS", 600)
    monkeypatch.delattr(Workers, "_pool")
    assert verify.check(*ALWAYS_OPEN, only="search", cases=20_000, jobs=2).cases >= 20_000


def test_a_worker_that_is_slow_to_start_holds_nothing_up(tmp_path, monkeypatch):
    asked = threading.Event()
    monkeypatch.setattr(many_claims, "START_SECONDS", 0)
    monkeypatch.setattr(Workers, "_submit", lambda *_: (asked.set(), Future())[1])
    assert all(verify.check(easy_file(tmp_path, 5), jobs=2, progress=lambda _: asked.wait(60)))


def test_this_process_and_a_worker_share_a_file(tmp_path, monkeypatch):
    (path := tmp_path / "paper.toml").write_text(FILE)
    dealt, shares = threading.Event(), many_claims._Dealer._shares

    def noted(dealer):
        for share in shares(dealer):
            dealt.set()
            yield share

    monkeypatch.setattr(many_claims, "START_SECONDS", 0)
    monkeypatch.setattr(many_claims._Dealer, "_shares", noted)
    shared = verify.check(path, jobs=2, progress=lambda _: dealt.wait(60), **COUNTED)
    assert dealt.is_set() and timeless(shared) == timeless(verify.check(path, **COUNTED))


@pytest.mark.parametrize(("seconds", "most"), [(600, 30), (0, 100)])
def test_quick_claims_travel_together_and_slow_ones_alone(tmp_path, monkeypatch, seconds, most):
    class Counting(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *work):
            self.submitted += 1
            return super().submit(*work)

    monkeypatch.setattr(many_claims, "_SECONDS_FOR_A_SHARE", seconds)
    with Counting(2) as pool:
        results = verify.check(easy_file(tmp_path, 100), executor=pool, jobs=2, only="prove")
    assert all(results) and most / 3 < pool.submitted <= most
    assert [result.name for result in results] == [f"claim-{n + 1}" for n in range(100)]
