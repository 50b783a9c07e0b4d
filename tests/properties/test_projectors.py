"""Regression on components as a projection: equations (6) to (9) of Druilhet and Mom."""

from tests.properties.suite import Property, suite
from verify.strategies import datasets

LET = ("inside = proj(W, I) @ b", "outside = b - proj(W, I) @ b")

test_holds, test_fails_when_reversed = suite(
    Property("idempotent", "proj(W, S) @ proj(W, S) == proj(W, S)", ("==", "!="), "W"),
    Property("fixes-its-range", "proj(W, S) @ W == W", ("==", "!="), "W"),
    Property("self-adjoint-in-S", "S @ proj(W, S) == proj(W, S).T @ S", (".T", ""), "W"),
    Property("transpose", "proj(W, S).T == proj(S @ W, inv(S))", (".T", ""), "W"),
    Property(
        "nested-projectors-absorb",
        "all(proj(krylov(q), S) @ proj(krylov(u), S) == proj(krylov(q), S)"
        " == proj(krylov(u), S) @ proj(krylov(q), S)"
        " for q in range(1, qstar + 1) for u in range(q, qstar + 1))",
        ("range(q, qstar + 1)", "range(1, q)"),
    ),
    Property(
        "eq-6-regression-on-the-components",
        "components(W) == W @ inv((X @ W).T @ X @ W) @ (X @ W).T @ y",
        ("==", "!="),
        "W",
        datasets(),
    ),
    Property(
        "eq-7-constrained-least-squares",
        "norm2(y - X @ components(W)) <= norm2(y - X @ inside)",
        ("<=", ">="),
        "W b",
        datasets(),
        LET,
    ),
    Property(
        "eq-8-factor-zero",
        "dot(outside, components(W)) == 0",
        ("outside", "inside"),
        "W b",
        let=LET,
    ),
    Property(
        "eq-9-factor-one",
        "dot(S @ inside, components(W)) == dot(S @ inside, ols)",
        ("inside", "outside"),
        "W b",
        let=LET,
    ),
)
