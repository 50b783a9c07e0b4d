"""The recurrences, held against the definitions in exact arithmetic."""

import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from verify.evaluate.recurrences import from_spectrum


def dot(u, v):
    return (u.transpose() * v)[0, 0]


@pytest.mark.parametrize("seed", range(12))
def test_the_recurrence_gives_what_the_definitions_give(seed):
    rng = random.Random(seed)
    m = 1 + seed % 6
    lam = [fmpq(v, 7) for v in sorted(rng.sample(range(1, 200), m), reverse=True)]
    ols = fmpq_mat([[fmpq(rng.choice([-1, 1]) * rng.randint(1, 30), 3)] for _ in lam])
    gram = fmpq_mat([[lam[i] * int(i == j) for j in range(m)] for i in range(m)])
    s, k = gram * ols, fmpq(rng.randint(1, 50), 5)
    pls = [0 * ols]
    for q in range(1, m + 1):
        span = fmpq_mat([[lam[i] ** j * s[i, 0] for j in range(q)] for i in range(m)])
        pls.append(span * (span.transpose() * gram * span).solve(span.transpose() * s))
    snr = [s - gram * b for b in pls[:-1]]
    ridge = fmpq_mat([[s[i, 0] / (lam[i] + k)] for i in range(m)])

    found = from_spectrum(lam, [s[i, 0] ** 2 for i in range(m)])

    assert found.squared_lengths() == [dot(w, w) for w in snr]
    assert found.gains() == [dot(s, pls[j + 1] - pls[j]) for j in range(m)]
    assert found.ridge_factors(k) == [dot(w, ridge) / dot(w, ols) for w in snr]
    for q in range(m + 1):
        assert found.pls_factors(q) == [dot(w, pls[q]) / dot(w, ols) for w in snr]


def test_float64_keeps_its_digits_on_tiny_factors():
    lam = [1 / j**2 for j in range(1, 101)]
    weights = [v * v for v in lam]
    fast = from_spectrum(lam, weights).ridge_factors(1.0)
    with mpmath.workdps(50):
        slow = from_spectrum([*map(mpmath.mpf, lam)], [*map(mpmath.mpf, weights)]).ridge_factors(1)
        assert slow[-1] < 1e-200
        assert all(abs(f / s - 1) < 1e-12 for f, s in zip(fast, slow, strict=True) if s > 1e-300)


def test_a_batch_gives_what_its_members_give():
    lam, weights = np.array([[9, 5], [4, 3], [1, 2]]), np.array([[1, 2], [3, 1], [2, 7]])
    batch = from_spectrum(lam / 1, weights / 1)
    for i in range(2):
        one = from_spectrum(*([Fraction(int(v)) for v in a[:, i]] for a in (lam, weights)))
        for factors in (lambda r: r.ridge_factors(2), lambda r: r.pls_factors(2)):
            assert np.array(factors(batch))[:, i] == pytest.approx([*map(float, factors(one))])
