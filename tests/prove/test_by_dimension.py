"""How far claims are proved by dimension, and that no false one gets past its counterexample."""

import re
from pathlib import Path

import pytest

from verify.exact import refute
from verify.kernel import Proved, ProvedUpTo, replay
from verify.language import parse_claim, read_claim_file
from verify.prove.strategy.by_dimension import DimensionProver, prove_by_dimension
from verify.runtime.budget import OutOfBudget, time_limit
from verify.search import find_witness

ENTRIES = read_claim_file(Path(__file__).parents[1] / "claims.toml").entries
EVERY_I = "for i in range(1, p + 1)"


def proved_up_to(claim, highest):
    prover = DimensionProver(claim)
    return next((p - 1 for p in range(1, highest + 1) if prover.evidence(p) is None), highest)


def named(expect):
    return [pytest.param(entry, id=entry.name) for entry in ENTRIES if entry.expect == expect]


@pytest.mark.parametrize("entry", named("unrefuted"))
def test_the_known_claims_with_no_proof_for_every_p_reach_four(entry):
    proofs = list(prove_by_dimension(entry.claim, find_witness(entry.claim), 4))
    assert [proof.p for proof in proofs] == [1, 2, 3, 4]
    assert replay(proofs[-1].certificate).p == 4


@pytest.mark.parametrize("entry", named("proved"))
def test_the_known_theorems_reach_three(entry):
    highest = 2 if entry.name == "snr-bounds-pls-factor" else 3
    assert proved_up_to(entry.claim, highest) == highest


@pytest.mark.parametrize("entry", named("refuted"))
def test_the_known_false_claims_stop_just_short_of_their_counterexamples(entry):
    false_at = int(re.search(r"Counterexample at p = (\d+)", entry.note)[1])
    assert proved_up_to(entry.claim, false_at) == false_at - 1


@pytest.mark.parametrize(
    ("text", "where", "highest"),
    [
        ("norm2(ols - pls(q + 1), S) < norm2(ols - pls(q), S)", "0 <= q < qstar", 6),
        ("norm(pls(q)) <= norm(ols)", "0 <= q <= p", 6),
        ("dot(pls(q), pls(u)) >= norm2(pls(q))", "0 <= q <= u <= p", 5),
        ("(-1)**q*(1 - alpha(pc(1), pls(q))) >= 0", "1 <= q <= qstar", 4),
        ("alpha(pc(1), pls(2*j + 1)) >= 1", "j >= 0, 2*j + 1 <= qstar", 4),
        ("alpha(pc(p), pls(q)) <= alpha(pc(p), pls(q + 1))", "1 <= q < qstar", 4),
        ("alpha(pc(p), pls(q)) > 0", "1 <= q <= qstar", 4),
        ("norm2(y - X @ pls(q)) <= norm2(y - X @ pcr(q))", "1 <= q <= p", 4),
        ("diff(diff(alpha(snr(q), ridge(k)), k), k) > 0", "1 <= q <= qstar, k >= 0", 4),
        ("lam(p)/(lam(p) + k) <= alpha(s, ridge(k)) <= lam(1)/(lam(1) + k)", "k > 0", 4),
        ("lam(p) <= pivot(j) <= lam(1)", "1 <= j <= qstar", 3),
        ("implies(qstar == p, all(lam(i) > lam(i + 1) for i in range(1, p)))", "", 4),
        ("within(pls(q), krylov(q))", "1 <= q <= qstar", 5),
        ("trace(S)*trace(inv(S)) >= p**2", "", 8),
        ("det(S) <= (trace(S)/p)**p", "", 5),
        ("det(S) <= det(diag(S))", "", 4),
        ("dot(unit(i), inv(S) @ unit(i))*dot(unit(i), S @ unit(i)) >= 1", "1 <= i <= p", 4),
        ("rho(x) <= rho(s)", "x in Vector", 4),
        ("norm(ols + beta) <= norm(ols) + norm(beta)", "", 4),
        (f"sum(abs(dot(pc(i), ols)) {EVERY_I}) >= norm(ols)", "", 4),
        ("mse(ridge(k)) < mse(ols)", f"0 < k < sigma2/max(dot(pc(i), beta)**2 {EVERY_I})", 3),
        ("psd(cov(ols) - cov(pcr(q)))", "0 <= q <= p", 4),
        ("norm2(james_stein) <= norm2(ols)", "p >= 3, norm2(ols, S) >= (p - 2)*sigma2", 5),
        ("trace(X @ inv(S + k*I) @ X.T) < p", "k > 0", 4),
        ("dot(ones, y)**2 <= n*norm2(y)", "", 1),
        ("trace(S**j) <= trace(S)**j", "1 <= j <= 7", 3),
        ("sum(lam(i) for i in range(1, q + 1)) <= trace(S)", "q >= 1", 4),
        ("lam(u) > 0", "1 <= q < u <= p, j > q, j in Integer", 3),
    ],
)
def test_other_true_claims(text, where, highest):
    assert proved_up_to(parse_claim(text, where), highest) == highest


@pytest.mark.parametrize(
    ("text", "where", "false_at"),
    [
        # Each fails only on a boundary, or where a chart could lose sight of the data.
        ("lam(1) > lam(p) or p == 1", "", 2),
        ("norm2(pls(1)) > 0", "", 1),
        ("norm2(pls(q)) < norm2(pls(q + 1))", "qstar >= 1, 0 <= q < p", 2),
        ("dot(pc(1), ols) >= 0", "", 1),
        ("dot(pc(1), ols)*dot(pc(2), ols) >= 0 or p < 2", "", 2),
        ("qstar >= p - 2", "qstar >= 1", 4),
        ("k != 0 and 1/k != 0", "k in Real", 1),
        ("k != 0 or not (k == 0 or 1/k > 0)", "k in Real", 1),
        ("(k/k if k != 0 else 2) == 1", "k in Real", 1),
        ("inv([[k, 1], [1, 0]]) != [[0, 1], [1, 0]]", "k in Real", 1),
        ("sqrt(k**2) == k", "k in Real", 1),
        ("psd([[0, 0], [0, k]])", "k in Real", 1),
        ("pd(outer(x, ols) + I) or dot(x, ols) <= 0", "x in Vector", 2),
        ("S == diag(S)", "diag(S) == (n - 1)*I", 2),
        ("lam(1) == dot(unit(1), S @ unit(1))", "", 2),
        ("dot(ones, y) >= 0", "", 1),
        ("norm2(y) == norm2(X @ ols)", "", 1),
        ("X @ inv(S) @ X.T == I", "", 1),
        ("trace(I - X @ inv(S) @ X.T) < 3", "", 1),
        ("norm2(ones) < 1000", "", 1),
        # An index that is unbounded is never cut short.
        ("2**j < 10**60", "j in Integer, j >= 0", 1),
        ("sum(1 for i in range(j)) < 1000", "j >= 0", 1),
        ("j > -1000", "j in Integer", 1),
        ("k**j != -k or k == 0", "k in Real, j in Integer, j >= 1", 1),
    ],
)
def test_other_false_claims(text, where, false_at):
    assert proved_up_to(parse_claim(text, where), false_at) < false_at


def test_a_claim_about_one_example_is_proved_for_every_p():
    claim = parse_claim("alpha(pc(1), pls(1)) > 1", "S == [[2, 0], [0, 1]], ols == [5, 1]")
    *bounded, last = prove_by_dimension(claim, find_witness(claim))
    assert {type(proof) for proof in bounded} == {ProvedUpTo}
    assert type(last) is type(replay(last.certificate)) is Proved


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("alpha(pc(i), pls(q)) != 1", "1 <= i <= p, 1 <= q < qstar"),
        ("alpha(snr(1), ridge(k)) <= 1 - 1e-40", "k > 0, qstar >= 1"),
        ("trace(S) <= 5*lam(1)", ""),
    ],
)
def test_a_stuck_proof_suggests_a_counterexample(text, where):
    claim, points = parse_claim(text, where), []
    list(prove_by_dimension(claim, find_witness(claim), suggest=points.append))
    assert refute(claim, points[-1])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("squared(60) > 0", "bits"),
        ("(1 + p)**(p*10**9) > 0", "bits"),
        ("within(ols, krylov(p*10**9))", "size"),
        ("counted(5000) > 0", "too large"),
    ],
)
def test_what_would_outgrow_memory_is_refused_with_no_time_limit(text, reason):
    let = (
        "squared(j) = 3 if j == 0 else squared(j - 1)*squared(j - 1)",
        "counted(j) = 1 if j == 0 else 1 + counted(j - 1)",
    )
    with pytest.raises(OutOfBudget, match=reason):
        DimensionProver(parse_claim(text, let=let)).evidence(1)


def test_time_ends_the_work():
    claim = parse_claim("norm2(pls(q)) >= norm2(pcr(q))", "1 <= q <= p")
    proofs = prove_by_dimension(claim, find_witness(claim))
    with pytest.raises(OutOfBudget), time_limit(0.2):
        list(proofs)
