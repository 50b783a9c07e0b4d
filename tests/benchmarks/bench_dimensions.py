"""How far claims are proved one dimension at a time, beside z3 on the conjecture."""

import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import z3

from tests.benchmarks.harness import Row, peak_megabytes
from verify.language import parse_claim, read_claim_file
from verify.prove import prove_by_dimension
from verify.runtime.budget import OutOfBudget, time_limit
from verify.search import find_witness

SECONDS = 10
CONJECTURE = "alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k))", "1 <= q < qstar, k > 0"
OUTGROWS_MEMORY = f"""
from tests.benchmarks.bench_dimensions import largest_p, parse_claim
largest_p(parse_claim(*{CONJECTURE!r}), 600)
"""


def largest_p(claim, seconds):
    """No stored theorem is used: each dimension is proved from the definitions."""
    p = 0
    with suppress(OutOfBudget), time_limit(seconds):
        for proof in prove_by_dimension(claim, find_witness(claim)):
            p = proof.p
    return p


def dot(left, right):
    return z3.Sum([a * b for a, b in zip(left, right, strict=True)])


def counterexample_for_z3(p, q):
    """With S diagonal, and the SNR directions as the residuals of conjugate gradients."""
    lam, ols, k = z3.RealVector("lam", p), z3.RealVector("ols", p), z3.Real("k")
    given = [k > 0, lam[-1] > 0, *(a >= b for a, b in pairwise(lam))]
    s = [value * b for value, b in zip(lam, ols, strict=True)]
    ridge = [x / (value + k) for value, x in zip(lam, s, strict=True)]
    residuals, direction = [s], s
    for _ in range(q):
        last, image = residuals[-1], [value * d for value, d in zip(lam, direction, strict=True)]
        step = dot(last, last) / dot(direction, image)
        new = [r - step * x for r, x in zip(last, image, strict=True)]
        turn = dot(new, new) / dot(last, last)
        direction = [r + turn * d for r, d in zip(new, direction, strict=True)]
        residuals.append(new)
    given += [dot(r, r) > 0 for r in residuals] + [dot(r, ols) != 0 for r in residuals[-2:]]
    earlier, later = (dot(r, ridge) / dot(r, ols) for r in residuals[-2:])
    return [*given, later >= earlier]


def largest_p_for_z3(seconds):
    deadline = time.monotonic() + seconds
    for p in range(1, 64):
        for q in range(1, p):
            solver = z3.SolverFor("QF_NRA")
            solver.set("timeout", max(1, round(1000 * (deadline - time.monotonic()))))
            solver.add(counterexample_for_z3(p, q))
            answer = solver.check()
            assert answer != z3.sat, "the conjecture was put to z3 wrongly"
            if answer != z3.unsat:
                return p - 1
    return p


def run():
    yield Row(
        f"conjecture: largest p proved by dimension in {SECONDS} s",
        largest_p(parse_claim(*CONJECTURE), SECONDS),
        "p",
        baseline=largest_p_for_z3(SECONDS),
        against="z3",
        higher_is_better=True,
        bound=10,
    )
    for entry in read_claim_file(Path(__file__).parents[1] / "claims.toml").entries:
        if entry.expect == "unrefuted":
            reached = largest_p(entry.claim, 6)
            yield Row(
                f"{entry.name}: largest p in 6 s", reached, "p", higher_is_better=True, bound=4
            )
    peak = peak_megabytes(OUTGROWS_MEMORY)
    yield Row("conjecture by dimension, until it outgrows its memory", peak, "MB", bound=2000)
