"""Druilhet and Mom, "Shrinkage structure in biased regression"."""

from tests.properties.suite import Property, suite
from verify.strategies import models

EACH_Q = "for q in range(1, qstar + 1)"
EACH_Q_BUT_LAST = "for q in range(1, qstar)"
EACH_I = "for i in range(1, p + 1)"
EACH_U = "for u in range(0, qstar + 1)"
NONZERO = models(min_qstar=1)
LET = (
    # The part of v that is orthogonal to w, and to the Krylov space of dimension q.
    "off(v, w) = v - dot(v, w)/norm2(w)*w",
    "outside(v, q) = v - proj(krylov(q), I) @ v",
    "delta_snr(v, q) = abs(dot(v, ols - pls(q)))/sqrt(sigma2*norm2(v, inv(S)))",
)

test_holds, test_fails_when_reversed = suite(
    Property(
        "eq-3-factors-ignore-scale",
        "implies(dot(x, ols) != 0, alpha(-k*x, b) == alpha(x, b))",
        ("== alpha", "== -alpha"),
        "x b k",
    ),
    Property(
        "eq-5-where-factors-exceed-one",
        "implies(dot(x, ols) != 0, iff(alpha(x, b) > 1, dot(x, ols - b)*dot(x, ols) < 0))",
        ("< 0", "> 0"),
        "x b",
    ),
    Property(
        "proposition-1-proportional-estimators-shrink",
        "implies(dot(x, ols) != 0, 0 <= alpha(x, t*ols) <= 1)",
        ("<= 1", ">= 1"),
        "x t",
    ),
    Property(
        "proposition-1-others-attain-every-factor",
        "off(b, ols) == 0"
        " or alpha(ols + (d*norm2(ols) - dot(ols, b))/norm2(off(b, ols))*off(b, ols), b) == d",
        ("== d", "!= d"),
        "b d",
        NONZERO,
        LET,
    ),
    Property(
        "proposition-1-james-stein-is-proportional",
        "off(james_stein, ols) == 0",
        ("==", "!="),
        on=NONZERO,
        let=LET,
    ),
    Property(
        "principal-factors-of-ridge",
        f"all(dot(pc(i), ols) == 0 or 0 < alpha(pc(i), ridge(k)) < 1 {EACH_I})",
        ("< 1", "> 1"),
        "k",
    ),
    Property(
        "principal-factors-of-pcr",
        "all(dot(pc(i), ols) == 0 or alpha(pc(i), pcr(q)) == (1 if i <= q else 0)"
        f" {EACH_I} for q in range(0, p + 1))",
        ("i <= q", "i > q"),
    ),
    Property(
        "optimal-factor",
        "risk(signal/(1 + signal)) <= risk(d)",
        ("<=", ">="),
        "x d",
        let=(
            "signal = dot(x, beta)**2/(sigma2*norm2(x, inv(S)))",
            "risk(a) = var(a*dot(x, ols)) + (mean(a*dot(x, ols)) - dot(x, beta))**2",
        ),
    ),
    Property(
        "snr-directions-are-orthogonal",
        f"all(dot(snr(q), snr(u)) == 0 {EACH_Q} for u in range(1, q))",
        ("==", "!="),
    ),
    Property(
        "snr-directions-maximise-the-snr",
        f"all(outside(x, q - 1) == 0 or rho(outside(x, q - 1))**2 <= rho(snr(q))**2 {EACH_Q})",
        ("<=", ">="),
        "x",
        let=LET,
    ),
    Property(
        "snr-vanishes-outside-the-krylov-space",
        "dot(outside(x, qstar), ols) == 0",
        ("==", "!="),
        "x",
        let=LET,
    ),
    Property(
        "eq-12-pls-fits-best-in-its-krylov-space",
        f"all(norm2(ols - pls(q), S) <= norm2(ols - b + outside(b, q), S) {EACH_Q})",
        ("<=", ">="),
        "b",
        let=LET,
    ),
    Property(
        "eq-13-pls-ends-at-ols", "all(pls(q) == ols for q in range(qstar, p + 1))", ("==", "!=")
    ),
    Property(
        "eq-16",
        f"all(rho(snr(q)) == sqrt((dot(s, ols) - dot(s, pls(q - 1)))/sigma2) {EACH_Q})",
        ("==", "!="),
    ),
    Property(
        "eq-17",
        f"all(delta_snr(snr(q), q - 1) == rho(snr(q)) {EACH_Q})",
        ("==", "!="),
        let=LET,
    ),
    Property(
        "proposition-2-identity",
        f"dot(x, ols) == 0 or all(delta_snr(x, q) == rho(x)*abs(1 - alpha(x, pls(q))) {EACH_Q})",
        ("1 - alpha", "1 + alpha"),
        "x",
        let=LET,
    ),
    Property(
        "proposition-2-bound",
        "dot(x, ols) == 0"
        f" or all(abs(1 - alpha(x, pls(q))) <= rho(snr(q + 1))/rho(x) {EACH_Q_BUT_LAST})",
        ("<=", ">="),
        "x",
    ),
    Property(
        "lemma-3-identity",
        f"all(pls(u).T @ S @ pls(q) == norm2(pls(q), S) {EACH_Q} for u in range(q, qstar + 1))",
        ("norm2(pls(q)", "norm2(pls(u)"),
    ),
    Property(
        "lemma-3-norm-grows",
        "all(norm2(pls(q), S) < norm2(pls(q + 1), S) for q in range(0, qstar))",
        ("<", ">="),
    ),
    Property(
        "lemma-4",
        "all(dot(snr(q), pls(u)) == norm2(pls(u), S) - norm2(pls(q - 1), S)"
        f" {EACH_Q} for u in range(q, qstar + 1))",
        ("S) - norm2", "S) + norm2"),
    ),
    Property("snr-factors-are-defined", f"all(dot(snr(q), ols) > 0 {EACH_Q})", (">", "<=")),
    Property(
        "proposition-5-at-least-zero",
        f"all(alpha(snr(q), pls(u)) >= 0 {EACH_Q} {EACH_U})",
        (">=", "<="),
    ),
    Property(
        "proposition-5-at-most-one",
        f"all(alpha(snr(q), pls(u)) <= 1 {EACH_Q} {EACH_U})",
        ("<=", ">="),
    ),
    Property(
        "proposition-5-rises-with-components",
        f"all(alpha(snr(q), pls(u)) <= alpha(snr(q), pls(u + 1)) {EACH_Q} for u in range(qstar))",
        ("<=", ">="),
    ),
    Property(
        "proposition-5-falls-along-directions",
        f"all(alpha(snr(q + 1), pls(u)) <= alpha(snr(q), pls(u)) {EACH_Q_BUT_LAST} {EACH_U})",
        ("<=", ">="),
    ),
    Property(
        "corollary-6",
        f"all(norm(pls(q)) < norm(pls(q + 1)) {EACH_Q_BUT_LAST}) and norm(pls(qstar)) == norm(ols)",
        ("<", ">="),
    ),
    Property(
        "krylov-shift",
        f"all(within(krylov(q, S + k*I), krylov(q))"
        f" and within(krylov(q), krylov(q, S + k*I)) {EACH_Q})",
        (" and ", " and not "),
        "k",
    ),
    Property(
        "proposition-7-positive", f"all(alpha(snr(q), ridge(k)) > 0 {EACH_Q})", (">", "<="), "k"
    ),
    Property(
        "proposition-7-below-one", f"all(alpha(snr(q), ridge(k)) < 1 {EACH_Q})", ("<", ">="), "k"
    ),
    Property(
        "proposition-7-falls-with-the-penalty",
        f"all(alpha(snr(q), ridge(k + h)) < alpha(snr(q), ridge(k)) {EACH_Q})",
        ("<", ">="),
        "k h",
    ),
    Property(
        "conjecture",
        f"all(alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k)) {EACH_Q_BUT_LAST})",
        ("<", ">="),
        "k",
        models(min_qstar=2, max_p=8),
    ),
)
