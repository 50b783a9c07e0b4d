"""No claim is both proved and refuted. `python -m tests.soundness` is the long version."""

import math
from collections import Counter

import pytest

from tests.soundness import trial
from verify.language import Entry

SECONDS = 0.25


def test_no_claim_is_both_proved_and_refuted(processor_clock):
    trial.prove_the_library()
    outcomes = [trial.try_claim(*trial.claim_number(seed), SECONDS) for seed in range(150)]
    assert [str(outcome) for outcome in outcomes if outcome.conflict] == []
    # A run in which little is proved, or little refuted, would show nothing.
    kinds = Counter((outcome.proved_up_to, outcome.refuted is not None) for outcome in outcomes)
    assert kinds[math.inf, False] >= 15
    assert kinds[0, True] >= 15
    assert any(0 < outcome.proved_up_to < math.inf and outcome.refuted for outcome in outcomes)


def test_a_seed_always_gives_the_same_claim():
    claims = [trial.claim_number(seed) for seed in range(30)]
    assert claims == [trial.claim_number(seed) for seed in range(30)]
    assert len(set(claims)) == 30


@pytest.mark.parametrize(
    ("text", "where", "accepted"),
    [
        ("lam(q) > lam(q + 1)", "1 <= q < p", 2),
        ("norm2(bias(ridge(k))) > 0", "k > 0", 1),
        ("qstar == p", "ols != 0", math.inf),
        ("sum(lam(j) for j in range(1, q)) > 0", "1 <= q <= p", math.inf),
        ("implies(c < d*k, c/k < d)", "c in Real, d in Real, k != 0", math.inf),
        ("trace(S) <= 6*lam(1)", "", math.inf),
    ],
)
def test_a_prover_that_accepted_a_false_claim_would_be_caught(monkeypatch, text, where, accepted):
    monkeypatch.setattr(trial, "_proved_up_to", lambda *_: accepted)
    assert trial.try_claim(Entry("false", text, where), None, seconds=10).conflict


def test_the_proof_of_the_original_is_offered_for_a_mutant(monkeypatch):
    monkeypatch.setattr(trial, "_proved_up_to", lambda *_: 0)
    original = Entry("original", "norm2(x) + k > 0", "x in Vector, k > 0")
    same, false = (Entry("mutant", original.text, f"x in Vector, k {r} 0") for r in (">", ">="))
    assert trial.try_claim(same, original, seconds=10).proved_up_to == math.inf
    assert trial.try_claim(false, original, seconds=10).proved_up_to == 0
