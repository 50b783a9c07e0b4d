"""Chen and Emura's Liu-type estimator, and the older estimators that it is compared with."""

from tests.properties.suite import Property, suite
from verify.strategies import datasets, standardised_models

EACH_I = "for i in range(1, p + 1)"
STANDARD = standardised_models()
ANY_STANDARD = standardised_models(eigenvectors=False)
WITH_INTERCEPT = datasets(intercept=True)
LET = (
    "a(i) = dot(pc(i), beta)",
    "penalised(v, target) = norm2(y - X @ v) + k*norm2(v - target)",
    "bias_slope(k) = diff(norm2(bias(chen_emura(k))), k)",
    "variance_slope(k) = diff(var(chen_emura(k)), k)",
)

test_holds, test_fails_when_reversed = suite(
    Property("ols-variance", f"var(ols) == sigma2*sum(1/lam(i) {EACH_I})", ("1/lam", "lam")),
    Property(
        "ridge-minimises-its-penalised-sum",
        "penalised(ridge(k), 0*b) <= penalised(b, 0*b)",
        ("<=", ">="),
        "k b",
        datasets(),
        LET,
    ),
    Property(
        "new-estimator-minimises-its-penalised-sum",
        "penalised(chen_emura(k), compound) <= penalised(b, compound)",
        ("<=", ">="),
        "k b",
        datasets(),
        LET,
    ),
    Property(
        "compound-is-the-univariate-fits",
        "all(dot(unit(j), compound) == dot(X @ unit(j), y - dot(ones, y)/n*ones)/norm2(X @ unit(j))"
        " for j in range(2, p + 1))",
        ("==", "!="),
        on=WITH_INTERCEPT,
    ),
    Property(
        "closed-form",
        "chen_emura(k) == inv(X.T @ X + k*I) @ (I + k*inv(diag(X.T @ X))) @ X.T @ y",
        ("inv(diag", "(diag"),
        "k",
        datasets(),
    ),
    Property(
        "intercept-is-the-mean",
        "dot(unit(1), chen_emura(k)) == dot(ones, y)/n",
        ("chen_emura", "ridge"),
        "k",
        WITH_INTERCEPT,
    ),
    Property(
        "linear-mse",
        "msem(C @ X.T @ y) == sigma2*C @ S @ C.T + outer((C @ S - I) @ beta, (C @ S - I) @ beta)",
        ("+ outer", "- outer"),
        "C",
        datasets(),
    ),
    Property(
        "bias",
        "norm2(bias(chen_emura(k)))"
        f" == sum(k**2*a(i)**2*(lam(i) - n + 1)**2/((lam(i) + k)**2*(n - 1)**2) {EACH_I})",
        ("- n + 1", "+ n - 1"),
        "k",
        STANDARD,
        LET,
    ),
    Property(
        "variance",
        "var(chen_emura(k))"
        f" == sigma2*sum(lam(i)*(k + n - 1)**2/((lam(i) + k)**2*(n - 1)**2) {EACH_I})",
        ("k + n - 1", "k - n + 1"),
        "k",
        STANDARD,
    ),
    Property("bias-slope", "bias_slope(0) == 0", ("==", "!="), on=ANY_STANDARD, let=LET),
    Property(
        "variance-slope",
        "variance_slope(0) == 0 if S == diag(S) else variance_slope(0) < 0",
        ("<", ">="),
        on=ANY_STANDARD,
        let=LET,
    ),
    Property(
        "never-adds-variance", "var(chen_emura(k)) <= var(ols)", ("<=", ">="), "k", ANY_STANDARD
    ),
    Property(
        "existence",
        "S == diag(S) or any(mse(chen_emura(1e-20**j)) < mse(ols) for j in range(1, 40))",
        ("any(", "not any("),
        on=standardised_models(max_p=4, eigenvectors=False),
    ),
    Property(
        "ridge-existence",
        "mse(ridge(sigma2/(norm2(beta) + h))) < mse(ols)",
        ("<", ">="),
        "h",
    ),
    Property(
        "liu-risk",
        "mse(liu(d)) == sum((sigma2*(lam(i) + d)**2/lam(i) + (d - 1)**2*a(i)**2)/(lam(i) + 1)**2"
        f" {EACH_I})",
        ("d - 1", "d + 1"),
        "d",
        let=LET,
    ),
    Property(
        "liu-2003-risk",
        "mse(liu2003(k, d))"
        f" == sum((sigma2*(lam(i) - d)**2/lam(i) + (d + k)**2*a(i)**2)/(lam(i) + k)**2 {EACH_I})",
        ("d + k", "d - k"),
        "k d",
        let=LET,
    ),
    Property(
        "liu-mixes-ols-and-ridge", "liu(d) == d*ols + (1 - d)*ridge(1)", ("1 - d", "d - 1"), "d"
    ),
    Property(
        "kibria-lukman-is-liu-2003", "kibria_lukman(k) == liu2003(k, k)", ("k, k", "k, -k"), "k"
    ),
    Property(
        "kibria-lukman-dominance",
        "iff(pd(msem(ols) - msem(kibria_lukman(k))), k*norm2(beta) < sigma2)",
        ("<", ">="),
        "k",
    ),
)
