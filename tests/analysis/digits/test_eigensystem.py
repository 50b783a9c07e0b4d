"""Enclosures, rank and qstar on matrices whose answers are known by construction."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq, fmpq_mat

from verify.analysis.digits.precision import escalate
from verify.analysis.inputs import model_of


def rotation(rng, size):
    """A rational orthogonal matrix, by Cayley's transform."""
    upper = np.triu([[rng.randint(-3, 3) for _ in range(size)] for _ in range(size)], 1)
    eye, skew = (fmpq_mat(part.tolist()) for part in (np.eye(size, dtype=int), upper - upper.T))
    return np.array(((eye - skew) * (eye + skew).inv()).tolist(), object)


def as_fractions(values):
    return np.frompyfunc(lambda v: Fraction(int(v.p), int(v.q)), 1, 1)(values)


@pytest.mark.parametrize("seed", range(40))
def test_balls_hold_the_true_spectrum_through_ties_zeros_and_extreme_ranges(seed):
    rng = random.Random(seed)
    n, p = rng.randint(2, 8), rng.randint(2, 8)
    singular = [fmpq(rng.randint(1, 9)) * fmpq(10) ** rng.randint(-40, 40)]
    while len(singular) < min(n, p):
        near = singular[-1] * (1 - fmpq(1, 10 ** rng.randint(1, 70)))
        far = singular[-1] / 10 ** rng.randint(1, 50)
        singular.append(rng.choice([singular[-1], singular[-1], near, near, far, far, fmpq(0)]))
    along = [rng.choice([0, 1, -2, fmpq(1, 10**45)]) for _ in range(n)]
    left, right = rotation(rng, n), rotation(rng, p)
    x = left[:, : len(singular)] * singular @ right[: len(singular)]
    model = model_of(as_fractions(x), as_fractions(left @ along), {"intercept": False}, None)

    positive = [value for value in singular if value]
    assert model.rank == len(positive)
    assert model.distinct == len(set(positive))
    assert model.qstar == len({v for v, a in zip(positive, along, strict=False) if a})
    assert model.fits_exactly == (not any(along[len(positive) :]))
    ols = sum(row * a / v for row, a, v in zip(right, along, positive, strict=False))

    def inspect(sample):
        def holds(ball, true):
            return abs(ball.mid().fmpq() - true) <= ball.rad().fmpq()

        assert all(map(holds, sample.eigenvalues, [v * v for v in positive]))
        assert min(ball.rel_accuracy_bits() for ball in sample.eigenvalues) > 100
        assert all(
            holds(arb(b), true)
            for b, true in zip(sample.padded(sample.in_columns(sample.ols)), ols, strict=True)
        )

    escalate(model, inspect)
