"""The numerical evaluator against the exact one, in both kinds of number."""

from fractions import Fraction

import numpy as np
import pytest
from mpmath import mpf

from tests.analysis.oracle import close
from verify import exact
from verify.analysis.digits.precision import settle
from verify.analysis.inputs import model_of
from verify.analysis.samples.float_sample import FloatDesign, FloatSample
from verify.analysis.samples.scope import scope_for
from verify.language import parse_expression

X = np.array([[2, 1, 0], [1, -1, 3], [0, 2, 1], [4, 1, 1], [-1, 3, 2], [1, 1, -2]])
OLS = np.array([2, -1, 3])
Y = X @ OLS + 0
LET = [
    "t(j, k) = k + pivot(j) if j == qstar else k + pivot(j)*t(j + 1, k)/(coupling(j) + t(j + 1, k))"
]
LET += ["f(j, k) = k if j == 0 else f(j - 1, k/2 + 1)"]
FORMULAS = [
    "norm2(almost_unbiased_ridge(0.3)) + norm(james_stein)**2 - rho(snr(2))**2",
    "mse(chen_emura(2)) + trace(msem(liu2003(2, 0.5)) @ S**-2)",
    "det(S - diag(S)) + det(S**2)/7 + trace(diag(inv(S))**3)",
    "dot(unit(2), pls(2)) + dot([1, 2, 3], snr(3)) + alpha(snr(2), compound)",
    "dot(ols, krylov(p) @ ols) + dot(s, components(krylov(2)))",
    "dot(ols, [[1, 2, 0], [0, 1, 5], [3, 0, 1]].T @ s) + det([[n, p], [sigma2, trace(S)]])",
    "norm2(y - X @ ridge(2)) + dot(ones, X @ ols) + trace(X @ inv(S + I) @ X.T)",
    "sum(abs(dot(unit(i), ols)) for i in range(1, p + 1)) * prod(i + 0.5 for i in range(3))",
    "max(alpha(snr(j), ridge(1)) for j in range(1, qstar + 1)) + min(1, norm2(ols), p)",
    "t(1, 0.5) + f(3, 0.1) + trace(sum(S**j for j in range(3)))",
    "(1 if pd(S - diag(S)/9) else 2) + (4 if psd(outer(s, s) - S) else 8)",
    "(1 if within(s, krylov(3)) else 2) + (4 if within(ols, krylov(2)) else 8)",
    "trace(proj(krylov(2), S) @ outer(ols, s)) if iff(ols != s, not p > n) else 0",
    "var(dot(ones, y)) + (-norm2(bias(ozkale_kaciranlar(1, 2))))**3",
]


@pytest.mark.parametrize("text", FORMULAS)
def test_balls_and_floats_agree_with_rationals(text):
    term = parse_expression(text, let=LET).body
    names = {"S": X.T @ X, "X": X, "y": Y, "ols": OLS, "beta": OLS}
    point = exact.Point({k: v.tolist() for k, v in names.items()} | {"n": 6, "sigma2": 2})
    value = exact.evaluate(term, point)
    assert isinstance(value, Fraction)

    model = model_of(X, Y, {"intercept": False, "sigma2": 2}, None)
    found, _ = settle(model, lambda sample: scope_for(sample, term).real(term), 50)
    assert close([found], [mpf(value.numerator) / value.denominator], 50)

    values, basis = (part[..., ::-1] for part in np.linalg.eigh(X.T @ X))
    design = FloatDesign(
        values, [slice(i, i + 1) for i in range(3)], basis, 6, False, 3, [0, 1, 2], 3, X / 1
    )
    ols, y = (basis.T @ OLS)[:, None], Y[:, None] / 1
    batch = FloatSample(design, ols, 2.0, np.tile(ols, 4), np.zeros(4), np.tile(y, 4))
    assert np.broadcast_to(scope_for(batch, term).real(term), 4) == pytest.approx(
        [float(value)] * 4
    )
