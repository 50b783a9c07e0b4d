"""The batched evaluator against the exact one, in every chart."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import gmpy2
import numpy as np
import pytest

from verify.evaluate.floats import PreciseFloats
from verify.exact import Undefined
from verify.language import parse_claim
from verify.search.constraints.plans import Plan
from verify.search.points import margins
from verify.search.points.batch import Batch
from verify.search.points.batch_scope import BatchScope
from verify.search.problem import Problem
from verify.search.sampling.exact_trials import draw_basis
from verify.search.sampling.random_batches import Sampler

WHERE = "1 <= q <= p, k > 0, d in Real, x in Vector, W in Matrix(p, q)"
LET = "t(j) = k + pivot(j) if j == qstar else k + pivot(j)*t(j + 1)/(coupling(j) + t(j + 1))"
INVARIANT = [
    "alpha(snr(q), ridge(k)) + alpha(snr(1), pls(q)) + alpha(snr(q), liu(d))",
    "alpha(snr(q), almost_unbiased_ridge(k)/3 - (I - d*S/2)**q @ s + (2*S + k*I)**-2 @ -ols)",
    "alpha(snr(q), inv(S @ (k*I + S)).T @ s) + alpha(snr(q), inv(S + k*I) @ s + x)",
    "norm2(ols - pls(q - 1), S) + norm2(pls(1) - pls(q)) + dot(x, pls(q))",
    "rho(snr(q)) + dot(x, snr(q)) + t(q)",
    "norm(almost_unbiased_ridge(k)) + dot(x, james_stein) + dot(x, inv(k*I + S) @ x)",
    "mse(kibria_lukman(k)) + diff(var(liu2003(k, d)), k)",
    "trace(proj(W, S) @ outer(x, ols)) + det(W.T @ S @ W) + trace(S**-2 + S**3)",
    "norm2(components(krylov(1))) + max(abs(d), k)**q + min(k, sqrt(k))",
    "prod(k + i for i in range(q)) + max(dot(x, S**i @ x) for i in range(q)) + qstar",
    "min(1/(i - d) for i in range(q + 2) if i > d) + max(i for i in range(4) if i != q)",
    "median(i*d for i in range(q + 2)) + median(1/(i - d) for i in range(5) if i > d)",
    "geomean(k + i for i in range(2)) + geomean(d - i for i in range(2) if d > 3*i)",
    "k if d > 0 else (1/d if d < -2 else undefined)",
]
SPECTRAL = ["alpha(pc(q), pls(1)) + lam(q) + norm2(pcr(q) - x)"]
FULL = ["var(chen_emura(k)) + dot(unit(q), compound) + det([[d, k], [1, 2]]) + norm2([k, d])"]
ROWS = ["norm2(y - X @ ridge(k)) + dot(ones, X @ pls(q))"]
STATEMENTS = [
    "pd(S - k*I)",
    "psd(S - outer(x, x))",
    "psd(W @ W.T) and not pd(outer(x, ols))",
    "pd(W @ W.T)",
    "within(x, W) or within(W, krylov(2))",
    "iff(d > 0, k >= 2) or dot(x, ols) == 0",
    "implies(d != 1, 1/(d - 1) < k)",
    "any(dot(x, S**i @ ols) > k for i in range(q))",
    "proj(W, S) @ W == W",
    "alpha(snr(1), liu2003(k*k, d)) < alpha(snr(q), liu2003(k*k, d))",
    "alpha(snr(q), S @ kibria_lukman(k*k)) >= alpha(snr(2), S @ kibria_lukman(k*k))",
    "k < 15 or 1/(d - 15) < (k if d > 0 else undefined) or dot(x, snr(q)) > 0.1",
]
CASES = [
    *((text, chart) for text in INVARIANT for chart in ("krylov", "spectral", "full")),
    *((text, chart) for text in SPECTRAL for chart in ("spectral", "rotated")),
    *((text, "full") for text in FULL),
    *((text, "rows") for text in ROWS),
]


def single_cases(claim, chart, count):
    """Small integers, so with ties and zeros. In the Krylov chart, squares of them."""
    problem, rng = Problem(claim), Random(0)
    for _ in range(count):
        integers = problem.draw_integers(p := rng.randint(1, 4), rng)
        found = Sampler(problem, rng, "whole", 1).coordinates(chart, integers, Plan((), (), ()))
        found = {name: np.round(x * 60) / 4 for name, x in found.items()}
        if chart == "krylov":
            found = {
                name: np.ceil(x / 60) ** 2 if name.name == "S" else x for name, x in found.items()
            }
        basis = draw_basis(p, rng) if chart == "rotated" else None
        batch = Batch(problem, chart, integers, found, basis)
        if batch.in_model().all():
            qstar = (
                int(batch.frame.qstars()[0]) if problem.uses_qstar or chart == "krylov" else None
            )
            yield replace(batch, qstar=qstar)


def exactly(term, batch):
    try:
        return float(batch.candidate(17).scope().value(term))
    except Undefined:
        return np.nan


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize(("text", "chart"), CASES)
def test_values_agree(text, chart):
    claim = parse_claim(f"0 < ({text})", WHERE, LET)
    term, defined = claim.body.args[1], 0
    for batch in single_cases(claim, chart, 25):
        if np.isnan(expected := exactly(term, batch)):
            continue  # rounding can hide a zero denominator
        found = BatchScope(batch).value(term)[0]
        assert found == pytest.approx(expected, rel=1e-6)
        if defined < 3:
            with gmpy2.context(precision=300):
                numbers = PreciseFloats(300)
                lifted = {name: numbers.cast(x) for name, x in batch.coordinates.items()}
                precise = replace(batch, coordinates=lifted, numbers=numbers)
                found = BatchScope(precise).value(term)[0]
            assert float(found) == pytest.approx(expected, rel=1e-14)
            defined += 1
    assert defined == 3


@pytest.mark.parametrize("chart", ["spectral", "full"])
@pytest.mark.parametrize("text", STATEMENTS)
def test_truth_values_agree(text, chart):
    claim = parse_claim(text, WHERE)
    for batch in single_cases(claim, chart, 40):
        margin = margins.as_array(BatchScope(batch).margin(claim.body))[0]
        assert (np.sign(margin) + 1) / 2 == pytest.approx(exactly(claim.body, batch), nan_ok=True)


def graded_batch(claim):
    problem, p = Problem(claim), 12
    gram, ols, k = problem.unknowns
    values = {gram: [[4.0**-i] for i in range(p)], ols: [[1.0]] * p, k: [[1.0]]}
    coordinates = {name: np.array(x) for name, x in values.items()}
    return Batch(problem, "spectral", problem.draw_integers(p, Random(0)), coordinates)


def test_late_snr_factors_keep_their_digits():
    claim = parse_claim("0 < alpha(snr(p), ridge(k))", "k > 0")
    batch = graded_batch(claim)
    expected = batch.candidate(40).scope().value(claim.body.args[1])
    assert expected < Fraction(1, 10**30)
    found = BatchScope(batch).value(claim.body.args[1])[0]
    assert found / float(expected) == pytest.approx(1, rel=1e-12)


@pytest.mark.parametrize(
    "estimator",
    ["kibria_lukman(k)", "liu(k/3)", "ols - S @ inv(S + k*I) @ inv(2*S + I) @ (s + ols)"],
)
def test_late_snr_factors_are_told_apart_near_their_limit(estimator):
    claim = parse_claim(f"alpha(snr(p), {estimator}) < alpha(snr(p - 1), {estimator})", "k > 0")
    batch = graded_batch(claim)
    margin = BatchScope(batch).margin(claim.body)[0]
    assert 0.1 < abs(margin) <= 1
    assert (margin > 0) == batch.candidate(40).scope().value(claim.body)
