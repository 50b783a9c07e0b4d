"""The kernel trusts the moments, so they are held against expectations over real samples."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

from verify.errors import InputError
from verify.exact import Undefined
from verify.language import parse_claim
from verify.strategies import Model, datasets

LET = (
    "landweber(j) = 0*ols if j == 0 else landweber(j - 1) + (s - S @ landweber(j - 1))/trace(S)",
    "iterated(j, k) = inv(S + k*I) @ (s + k*iterated(j - 1, k)) if j > 0 else beta",
)
AFFINE = [
    *("ols", "beta", "-s/3", "ridge(2)", "liu(1/3)", "liu2003(2, -3)", "kibria_lukman(1/2)"),
    *("ozkale_kaciranlar(2, 3)", "almost_unbiased_ridge(2)", "chen_emura(3)"),
    "inv(S + I) @ (s + unit(1))",
    "beta - ridge(sigma2/(1 + norm2(beta)))",
    "components(krylov(1, S, unit(1)))",
    "dot(unit(1), ols)*beta + outer(ols, beta) @ unit(p) + outer(beta, s) @ unit(1)",
    "sum(ridge(j)/j for j in range(1, p + 2))",
    "ridge(1) if trace(S) > 3 else liu(2)",
    "diff(ridge(sigma2), sigma2)",
    "ridge(var(ols)) - bias(ridge(1))",
    "landweber(3) + iterated(2, 3)",
    "[dot(beta, ols), 1, 3*dot(s, unit(1))]",
    "dot(ridge(1), beta) + 2",
    "dot(beta, ols)*sigma2",
    "y - X @ ridge(2)",
    "inv(S) @ X.T @ y - ols + dot(ones, y)*unit(1)",
]


def samples(model, sigma):
    """The model at each y whose errors are ±sigma. These have the right first two moments."""
    mean = model.value("X @ beta")
    for errors in product((sigma, -sigma), repeat=len(mean)):
        y = [m + e for m, e in zip(mean, errors, strict=True)]
        yield Model({**model, "y": y, "ols": model.value("inv(S) @ X.T @ v", v=y)})


@pytest.mark.parametrize("estimator", AFFINE)
@settings(max_examples=4)
@given(datasets(min_p=2, max_p=2))
def test_moments_are_averages_over_samples(estimator, model):
    sigma = Fraction(3, 2)
    model = Model({**model, "sigma2": sigma**2})
    values = np.array([np.atleast_1d(m.value(estimator, let=LET)) for m in samples(model, sigma)])
    mean = values.sum(axis=0) / len(values)
    covariance = (values - mean).T @ (values - mean) / len(values)

    def ours(moment):
        return np.ravel(model.value(f"{moment}({estimator})", let=LET)).tolist()

    assert ours("mean") == mean.tolist()
    assert ours("cov") == covariance.ravel().tolist()
    assert ours("var") == [covariance.trace()]
    if len(mean) == model.p and not estimator.startswith("y"):
        errors = values - np.array(model["beta"])
        assert ours("bias") == (errors.sum(axis=0) / len(values)).tolist()
        assert ours("msem") == (errors.T @ errors / len(values)).ravel().tolist()
        assert ours("mse") == [(errors * errors).sum() / len(values)]


def test_the_moments_of_pcr():
    model = Model({"S": [[4, 0], [0, 1]], "beta": [3, -1], "sigma2": 2})
    assert model.holds("bias(pcr(1)) == [0, 1] and cov(pcr(1)) == [[1/2, 0], [0, 0]]")


@pytest.mark.parametrize("estimator", ["ols + inv(0*S) @ beta", "ols + lam(3)*beta", "pcr(3)"])
@pytest.mark.parametrize("moment", ["mean", "cov"])
def test_an_undefined_estimator_has_no_moments(moment, estimator):
    with pytest.raises(Undefined):
        Model({"S": [[1]], "beta": [1], "sigma2": 1}).value(f"{moment}({estimator})")


@pytest.mark.parametrize(
    "estimator",
    [
        *("pls(1)", "snr(2)", "james_stein", "ridge(sigma2/norm2(ols))", "pcr(qstar)"),
        *("norm(ols)*ols", "dot(beta, ols)*ols", "abs(dot(beta, ols))*beta", "norm2(y)*beta"),
        *("ols if norm2(ols) > 1 else beta", "ols if norm2(ols) > 1 else undefined"),
        "sum(beta for i in range(qstar))",
    ],
)
@pytest.mark.parametrize("moment", ["bias", "cov", "msem", "var", "mse"])
def test_a_nonlinear_estimator_is_refused(moment, estimator):
    with pytest.raises(InputError, match=r"not affine in `ols`: .*verify simulate"):
        parse_claim(f"{moment}({estimator}) == 0")


RISK = "mse(ridge(k)) < mse(ols)"
HK = "k == sigma2/norm2(ols)"


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (RISK, HK),
        (RISK, "0 < k < sigma2/norm2(s)"),
        (RISK, "k == norm2(y - X @ beta)"),
        (RISK, "k == 2*d, d*norm2(ols) == h, h > 0"),
        (RISK, "k*norm2(beta) == sigma2, beta == ols"),
        (RISK, "k > 0, all(k*dot(pc(i), ols)**2 < sigma2 for i in range(1, p + 1))"),
        ("True", f"{HK}, {RISK}"),
        ("diff(mse(ridge(k)), k) < 0", HK),
        ("mse(inv(S + I) @ (s + b)) > 0", "b in Vector, b == ols"),
        ("mse(components(W)) > 0", "W in Matrix(p, 1), W == krylov(1)"),
        ("mse(pcr(q)) > 0", "q == qstar"),
        (f"implies({HK}, {RISK})", "k > 0"),
        (f"implies(not {RISK}, not {HK})", "k > 0"),
        (f"not {HK} or {RISK}", "k > 0"),
        (f"not ({HK} and not {RISK})", "k > 0"),
        (f"iff({HK}, {RISK})", "k > 0"),
        (f"(mse(ridge(k)) if {HK} else 0) < mse(ols)", "k > 0"),
        ("all(mse(pcr(q)) > 0 for q in range(qstar, qstar + 1))", ""),
        ("all(mse(pcr(q)) > 0 for q in range(u, u + 1))", "u == qstar"),
        ("all(mse(pcr(q)) > 0 for q in range(p + 1) if q == qstar)", ""),
        ("risks(qstar) > 0", ""),
    ],
)
def test_a_parameter_tied_to_the_data_is_refused(text, where):
    with pytest.raises(InputError, match=r"to the data.*verify simulate"):
        parse_claim(text, where, "risks(j) = 0 if j == 0 else mse(pcr(j)) + risks(j - 1)")


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (RISK, "k == p*sigma2/norm2(beta)"),
        (RISK, "0 < k < lam(p)"),
        (RISK, "k > 0, norm2(ols) > 0"),
        (RISK, "k > 0 and qstar == p"),
        (RISK, "k*p < 1, norm2(ols) > p"),
        (RISK, "k > 0, d == norm2(ols)"),
        ("mse(ridge(k)) < norm2(ols - ridge(k))", "k > 0"),
        ("not mse(ridge(k)) > norm2(ols - ridge(k))", "k > 0"),
        (f"{RISK} and norm(ridge(k)) < norm(ols)", "k > 0"),
        (f"qstar == 0 or ({RISK} and norm(ridge(k)) < norm(ols))", "k > 0"),
        (f"implies({RISK}, norm2(ols) >= 0)", "k > 0"),
        ("mse(ols) > 0", HK),
        ("sum(var(pcr(i)) for i in range(p)) > sum(lam(i) for i in range(1, qstar))", ""),
    ],
)
def test_an_honest_claim_is_not_refused(text, where):
    assert parse_claim(text, where).body.type.kind == "bool"
