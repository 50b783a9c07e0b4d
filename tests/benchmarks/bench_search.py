"""Valid cases a second in the search, beside the test that one would write without it."""

import time
from itertools import count, pairwise

import mpmath
import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from tests.benchmarks.harness import Row, peak_megabytes
from verify.language import parse_claim
from verify.search import run_round

CONJECTURE = ("alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k))", "1 <= q < qstar, k > 0")
KIBRIA_LUKMAN = (CONJECTURE[0].replace("ridge", "kibria_lukman"), CONJECTURE[1])
ORDERED = ("psd(inv(B) - inv(A))", "A in Matrix, B in Matrix, pd(B), psd(A - B)")
OTHERS = {
    "PLS against PCR": ("norm2(pls(q)) >= norm2(pcr(q))", "1 <= q <= p"),
    "Liu factors": (
        "alpha(snr(q + 1), liu(d)) < alpha(snr(q), liu(d))",
        "1 <= q < qstar, 0 <= d < 1",
    ),
    "ridge risk": ("mse(ridge(k)) < mse(ols)", "k > 0, k*norm2(beta) < sigma2"),
    "MSE matrix": ("pd(msem(ols) - msem(ridge(k)))", "k > 0, k*norm2(beta) <= 2*sigma2"),
    "full S": ("var(chen_emura(k)) <= var(ols)", "k > 0, diag(S) == (n - 1)*I"),
}
P = 8
DIGITS = 400
"""Enough that conjugate gradients reports no false violation on the baseline's inputs."""


def search_rate(text, where, seconds, p=P):
    """Over the search's own schedule, so its descents and exact trials count as time spent."""
    claim, cases, start = parse_claim(text, where), 0, time.process_time()
    for number in count():
        found = run_round(claim, 0, number, p, p)
        assert found.refuted is None
        cases += found.cases
        if (spent := time.process_time() - start) > seconds:
            return cases / spent


def ridge_factors(eigenvalues, ols, k):
    """The residuals of conjugate gradients on (S, s) are the SNR directions."""
    residual = [lam * b for lam, b in zip(eigenvalues, ols, strict=True)]
    ridge = [s / (lam + k) for s, lam in zip(residual, eigenvalues, strict=True)]
    direction, factors = residual, []
    for _ in eigenvalues:
        factors.append(mpmath.fdot(residual, ridge) / mpmath.fdot(residual, ols))
        image = [lam * d for lam, d in zip(eigenvalues, direction, strict=True)]
        length = mpmath.fdot(residual, residual)
        step = length / mpmath.fdot(direction, image)
        residual = [r - step * x for r, x in zip(residual, image, strict=True)]
        turn = mpmath.fdot(residual, residual) / length
        direction = [r + turn * d for r, d in zip(residual, direction, strict=True)]
    return factors


def baseline_rate(examples=1000):
    positive, valid = st.floats(1e-3, 1e3), []

    @seed(0)
    @settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(
        st.lists(positive, min_size=P, max_size=P, unique=True),
        st.lists(positive, min_size=P, max_size=P),
        positive,
    )
    def conjecture(eigenvalues, ols, k):
        with mpmath.workdps(DIGITS):
            factors = ridge_factors([*map(mpmath.mpf, eigenvalues)], [*map(mpmath.mpf, ols)], k)
            assert all(later < earlier for earlier, later in pairwise(factors))
        valid.append(k)

    start = time.process_time()
    conjecture()
    return len(valid) / (time.process_time() - start)


def ordered_rate(p, cases=200_000, batch=5000):
    """`ORDERED` in numpy, with B = LL' and A = B + MM'."""
    random, start = np.random.default_rng(0), time.process_time()
    for _ in range(cases // batch):
        factors = random.standard_normal((2, batch, p, p))
        lower, step = factors @ factors.swapaxes(2, 3)
        spectrum = np.linalg.eigvalsh(np.linalg.inv(lower) - np.linalg.inv(lower + step))
        assert (spectrum[:, 0] > -1e-3 * spectrum[:, -1]).all()
    return cases / (time.process_time() - start)


def run():
    baseline = baseline_rate()
    for name, claim in {"conjecture": CONJECTURE, "Kibria-Lukman factors": KIBRIA_LUKMAN}.items():
        yield Row(
            f"{name}, p = {P}",
            search_rate(*claim, seconds=10),
            "cases/s",
            baseline=baseline,
            against="Hypothesis + mpmath",
            higher_is_better=True,
            min_ratio=3000,
        )
    yield Row(
        "two ordered matrices, p = 4",
        search_rate(*ORDERED, seconds=10, p=4),
        "cases/s",
        baseline=ordered_rate(4),
        against="numpy for this claim",
        higher_is_better=True,
        min_ratio=0.25,
    )
    for name, claim in OTHERS.items():
        yield Row(
            f"{name}, p = {P}", search_rate(*claim, seconds=3), "cases/s", higher_is_better=True
        )
    long_search = (
        "from verify.language import parse_claim; from verify.search import run_round; "
        f"claim = parse_claim(*{OTHERS['PLS against PCR']!r}); "
        "[run_round(claim, 0, number).cases for number in range(600)]"
    )
    yield Row("peak memory of 600 rounds", peak_megabytes(long_search), "MB", bound=500)
