"""Proofs on the spectrum: multiple sums, the extreme eigenvalues, determinants, forms in y."""

import pytest

from verify.language import Entry
from verify.prove import prove_every_p
from verify.runtime.budget import time_limit
from verify.search import find_witness

ROW = "X.T @ unit(i, n)"


def proof(text, where):
    entry = Entry("claim", text, where)
    with time_limit(120):
        return prove_every_p(entry, find_witness(entry.claim), theorems=False).proved


@pytest.mark.parametrize(
    ("text", "where"),
    [
        # Multiple sums.
        (
            "norm2(ridge(a), S)/norm2(ridge(a)) <= norm2(ridge(b), S)/norm2(ridge(b))",
            "0 <= a < b",
        ),
        ("norm2(x, S)**3 <= norm2(x)**2*norm2(x, S**3)", "x in Vector"),
        ("trace(S)*trace(inv(S)) > p**2", "lam(1) > lam(p)"),
        # The extreme eigenvalues.
        (
            "4*lam(1)*lam(p)*norm2(x)*norm2(S @ x) <= (lam(1) + lam(p))**2*norm2(x, S)**2",
            "x in Vector",
        ),
        ("norm2(unit(j), S) <= lam(1)", "1 <= j <= p"),
        # Forms in y and X.
        ("norm2(y - X @ ridge(a)) <= norm2(y - X @ ridge(b))", "0 <= a < b"),
        ("norm2(X @ ridge(k)) <= norm2(y)", "k > 0"),
        ("trace(X @ inv(X.T @ X + k*I) @ X.T) < p", "k > 0"),
        # Determinants of functions of S.
        ("det(S + k*I) == prod(k + lam(i) for i in range(1, p + 1))", "k in Real"),
        ("det(cov(ridge(k))) < det(cov(ols))", "k > 0"),
        ("det(S + k*I) >= det(S) + k**p", "k > 0"),
        ("det(S + outer(x, x) + k*I) > det(S)", "k > 0, x in Vector"),
        # Other determinants.
        ("det(inv(B) @ A.T @ (2*B)) == 2**p*det(A)", "A in Matrix, B in Matrix"),
        ("det(A - c*outer(x, x)) <= det(A)", "A in Matrix, x in Vector, pd(A), c >= 0"),
        (f"det(S - outer({ROW}, {ROW})) == det(S)*(1 - norm2({ROW}, inv(S)))", "1 <= i <= n"),
        (
            "det(A + U @ V) == det(A)*det(I + V @ inv(A) @ U)",
            "A in Matrix, m >= 1, U in Matrix(p, m), V in Matrix(m, p)",
        ),
    ],
)
def test_a_true_claim_is_proved_with_no_stored_theorem(text, where):
    assert proof(text, where)


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("trace(S)*trace(inv(S)) > p**2", ""),
        ("det(S + k*I) > det(S) + k**p", "k > 0"),
        ("prod(lam(i) + 1 for i in range(1, q + 1)) > 1", "0 <= q <= p"),
        ("det(A + B) == det(A) + det(B)", "A in Matrix, B in Matrix"),
    ],
)
def test_a_claim_that_fails_at_an_edge_is_not_proved(text, where):
    assert proof(text, where) is None
