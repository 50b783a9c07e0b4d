"""Conditions on matrices are met by construction, exactly and in floats."""

from random import Random

import pytest

from verify.language import parse_claim
from verify.search import find_witness, run_round
from verify.search.problem import Problem
from verify.search.sampling.exact_trials import trials
from verify.search.screening.screen import Screen

A, AB = "A in Matrix, ", "A in Matrix, B in Matrix, "
CONDITIONS = [
    AB + "pd(B), psd(A - B)",
    AB + "psd(A), psd(B), psd(I - A - B)",
    A + "k > 0, psd(A/2 - k*I), pd(3*k*I - A)",
    A + "pd(A), psd(S - A)",
    A + "pd(inv(A) - S)",
    A + "A == A.T",
    A + "A @ A == A",
    A + "A.T @ A == A",
    A + "A**2 - A == 0, psd(A)",
    "A in Matrix(p, m), 1 <= m <= p, A.T @ A == I",
    "A in Matrix(m, p), 1 <= m <= p, I == A @ A.T",
    "A in Matrix(p, n), A @ X == I",
    "A in Matrix(n, p), X.T @ A == S",
]


def valid_points(where, count, p=4):
    problem = Problem(parse_claim("trace(A.T @ A) >= 0", where))
    return [point for point in trials(problem, p, Random(0), count) if any(point.outcomes())]


@pytest.mark.parametrize("where", CONDITIONS)
def test_most_points_meet_the_conditions(where):
    assert len(valid_points(where, 20)) >= 6
    screen = Screen(Problem(parse_claim("trace(A.T @ A) >= 0", where)), 4, Random(0))
    for _ in range(5):
        for batch, solver in screen.draw("smooth", 40, krylov=0):
            assert screen.screen(batch, solver.plan, ties=False) is None
    assert screen.cases > 100


@pytest.mark.parametrize("where", [A + "psd(A)", A + "A @ A == A", A + "A @ A == A, A == A.T"])
def test_every_rank_is_drawn(where):
    assert {point.require("A").rank() for point in valid_points(where, 40, p=3)} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "where",
    [
        "psd(A - sqrt(2)*I), p >= 3",
        "psd(A - S), pd(inv(A)), p >= 3",
        "psd(krylov(qstar).T @ A @ krylov(qstar))",
        "pd(A), trace(A) == 1, p >= 3",
        "psd(A + A.T), p >= 3",
    ],
)
def test_awkward_conditions_have_a_witness(where):
    assert find_witness(parse_claim("trace(A.T @ A) >= 0", A + where))


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("trace(A @ B @ D) >= 0", AB + "D in Matrix, pd(A), pd(B), pd(D)"),
        ("psd(3*diag(A) - A)", A + "pd(A)"),
        ("psd(1000*A @ A - B @ B)", AB + "pd(B), psd(A - B)"),
        ("trace(A @ B) > 0", AB + "psd(A), psd(B), A != 0, B != 0"),
        ("trace(A) != 3", A + "A @ A == A, A == A.T, p >= 5"),
        ("det(A) == 1", A + "A.T @ A == I, p >= 4"),
        ("implies(pd(B) and pd(A - B), psd(A @ A - B @ B))", AB + "p >= 4"),
        ("norm2(ones, V)*norm2(ones, inv(V)) <= 10*n**2", "V in Matrix(n, n), pd(V)"),
    ],
)
def test_near_misses_fall_early(claim, where):
    parsed = parse_claim(claim, where)
    assert any(run_round(parsed, 0, number).refuted for number in range(25))
