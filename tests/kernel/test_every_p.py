"""Proofs built by hand or tampered with, which the kernel must turn down."""

import copy
import json
from functools import cache

import pytest

from verify.kernel import Proved, Rejected, Theorem, replay
from verify.kernel.logic import counterexample
from verify.language import Entry, parse_claim
from verify.language.terms import FALSE, conjuncts, variable
from verify.prove import prove_every_p
from verify.prove.goal.proof_lines import assume, derived, named_witness, record
from verify.search import find_witness

FALL = "alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k))", "1 <= q < qstar, k > 0"
RISK = "var(ridge(k)) < var(ols)", "k > 0"


@cache
def proved(text, where):
    entry = Entry("claim", text, where)
    return prove_every_p(entry, find_witness(entry.claim)).proved


def certificate(claim):
    return json.loads(json.dumps(proved(*claim).certificate))


def restated(saved, **changes):
    """The same proof, offered for another claim."""
    saved = copy.deepcopy(saved)
    saved.update(changes)
    saved["theorems"][-1].update(changes)
    return saved


@pytest.mark.parametrize("claim", [FALL, RISK])
def test_a_certificate_replays_with_its_lemmas(claim):
    again = replay(certificate(claim))
    assert isinstance(again, Proved)
    assert again.facts == proved(*claim).facts


@pytest.mark.parametrize(
    "changes",
    [
        {"for": "k >= 0"},
        {"claim": "var(ridge(k)) > var(ols)"},
        {"claim": "var(ridge(k)) < var(ols)/2"},
        {"for": "k > 0, k < 0"},
        {"format": "verify-proof/0"},
    ],
)
def test_a_proof_serves_no_other_claim(changes):
    with pytest.raises(Rejected):
        replay(restated(certificate(RISK), **changes))


def test_the_stated_claim_must_be_the_last_theorem():
    with pytest.raises(Rejected, match="another claim"):
        replay(certificate(RISK) | {"claim": "var(ridge(k)) <= 2*var(ols)"})


def test_each_line_of_a_proof_is_needed():
    saved = certificate(RISK)
    for position, line in enumerate(saved["theorems"][-1]["proof"]["lines"]):
        if line[0] in ("sign", "fact", "witness"):
            broken = copy.deepcopy(saved)
            broken["theorems"][-1]["proof"]["lines"][position] = ["resolve", [0], [], None]
            with pytest.raises(Rejected):
                replay(broken)


def test_a_lemma_must_be_checked_before_it_is_used():
    saved = certificate(FALL)
    last = len(saved["theorems"]) - 1
    saved["theorems"][last]["lemmas"][0] = last
    with pytest.raises(Rejected, match="leads nowhere"):
        replay(saved)


def test_a_weakened_lemma_is_rejected():
    saved = certificate(FALL)
    lemma = next(each for each in saved["theorems"] if each["name"] == "lemmas/tails-grow")
    lemma["for"] = lemma["for"].replace("k1 < k2", "k1 <= k2")
    with pytest.raises(Rejected):
        replay(saved)


def test_induction_cannot_be_left_out_or_turned_round():
    saved = certificate(FALL)
    proof = next(t["proof"] for t in saved["theorems"] if "induction" in t["proof"])
    proof["induction"][1] = not proof["induction"][1]
    with pytest.raises(Rejected, match="open assumption"):
        replay(saved)


def test_an_assumption_must_be_discharged():
    with pytest.raises(Rejected, match="open assumption"):
        Theorem("cheat", parse_claim("p == 1"), record(assume(FALSE), None, 0))


def test_a_witness_must_have_a_new_name():
    claim = parse_claim("all(i == j for j in range(1, 3))", "1 <= i <= 2")
    denial = conjuncts(counterexample(claim))[-1]
    reused = derived("resolve", [named_witness(denial, variable("p", "int")), assume(denial)])
    with pytest.raises(Rejected, match="new name"):
        Theorem("cheat", claim, record(reused, None, 0))


def test_a_proof_above_some_p_is_not_one_for_every_p():
    saved = certificate(RISK)
    saved["theorems"][-1]["proof"]["above"] = 2
    with pytest.raises(Rejected, match="small p"):
        replay(saved)
