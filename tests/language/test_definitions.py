"""`let`: scopes, capture of bound variables, and recursion that must stop."""

from fractions import Fraction

import pytest

from verify.errors import InputError
from verify.exact import Undefined
from verify.language import parse_claim
from verify.strategies import Model

MODEL = Model({"S": [[4, 0], [0, 1]], "ols": [1, 2], "beta": [3, -1], "sigma2": 2})
FACTORIAL = "f(j) = 1 if j == 0 else j*f(j - 1)"


@pytest.mark.parametrize(
    ("text", "let", "value"),
    [
        ("mine(1, 3) == liu(3)", "mine(k, d) = inv(S + k*I) @ (s + d*ols)", True),
        ("f(1)", ["f(x) = 2*g(x)", "g(x) = x + c", "c = 10"], 22),
        ("f(f(2))", "f(x) = x*x", 16),
        ("f(2*I) == s/2", "f(S) = inv(S) @ [4, 2]", True),
        ("sum(f(i) for i in range(1, 4))", "f(x) = sum(x*i for i in range(1, 3))", 18),
        ("sum(dot(pcr(i), [1, 1]) for i in range(1, 3))", (), 4),
        ("f(3)", "f(µ) = µ + 1", 4),
        ("trace([[1, 2, 3]] @ [[1], [2], [3]] + A)", "A = 2*I", 16),
        ("det(2)", "det(x) = x + 1", 3),
        ("f(5)", FACTORIAL, 120),
        ("f(10)", "f(j) = j if j <= 1 else f(j - 1) + f(j - 2)", 55),
        ("f(1, 1)", "f(j, k) = k + lam(j) + f(j + 1, k) if p >= j else 0", 7),
        ("f(3, 0)", "f(j, t) = t if j == 0 else f(j - 1, t + 1/j)", Fraction(11, 6)),
        ("f(1, 1)", "f(j, i) = lam(i) if j == 0 else f(j - 1, i + 1)", 1),
        ("f(2, ols)", "f(j, v) = v if j == 0 else f(j - 1, S @ v)", (16, 2)),
        ("f(1, 100)", "f(j, k) = k if j == 0 else sum(f(j - 1, k) for k in range(1, 4))", 6),
        ("sum(f(j) for j in range(4))", FACTORIAL, 10),
        ("g(3)", [FACTORIAL, "g(j) = 0 if j == 0 else f(j) + g(j - 1)"], 9),
        ("g(0)", "g(k) = diff(var(ridge(k)), k)", Fraction(-17, 4)),
        ("g(3*sigma2)", "g(k) = diff(k**2, k)", 12),
    ],
)
def test_value(text, let, value):
    assert MODEL.value(text, let=let) == value


def test_a_definition_sees_the_claims_variables():
    assert MODEL.value("sum(f + j for j in range(1, 3))", let="f = 10*i", i=5) == 103


def test_a_variable_and_a_definition_may_share_a_name():
    assert MODEL.value("a*a(2)", let="a(j) = j + 1", a=5) == 15


@pytest.mark.parametrize("text", ["f(-1)", "var(ols + f(-1)*beta)", "diff(f(-1) + sigma2, sigma2)"])
def test_recursion_is_undefined_past_its_bound(text):
    with pytest.raises(Undefined):
        MODEL.value(text, let=FACTORIAL)
    with pytest.raises(Undefined):
        MODEL.value("f(3)", let="f(j) = 1 if j == 0 else f(j - 2)")


@pytest.mark.parametrize(
    "formula",
    [
        "f(j)",
        "f(j - 1) + 1",
        "1 if j == 0 else f(j)",
        "1 if j <= 0 else f(j + 1)",
        "1 if j != 0 else f(j - 1)",
        "1 if j == 0 else f(j - 1) + f(j + 1)",
        "1 if j == 0 else f(j/2)",
        "1 if j == 0 else f(j - p)",
        "1 if j == j + 1 else f(j - 1)",
        "1 if j <= sigma2 else f(j - 1)",
        "1 if f(j - 1) == 0 else f(j - 1)",
        "f(j - 1) if j == 0 else f(j - 1)",
        "1 if j == 0 else f(f(j - 1))",
        "1 if j == 0 else sum(f(j - 1) for j in range(1, 9))",
        "1 if j == 0 else f(j - 1, 2)",
        "1 if j == 0 else f(j - 1)*ols",
    ],
)
def test_recursion_that_might_not_stop_or_changes_shape_is_refused(formula):
    with pytest.raises(InputError, match="  let: "):
        parse_claim("f(3) > 0", let=f"f(j) = {formula}")


def test_a_bound_that_moves_too_is_refused():
    with pytest.raises(InputError, match="moves toward a bound"):
        parse_claim("f(1, 2) > 0", let="f(j, m) = 1 if j >= m else f(j + 1, m + 1)")


@pytest.mark.parametrize(
    ("text", "let"),
    [
        ("f(1, ols) > 0", "f(j, b) = var(b) if j == 0 else f(j - 1, 2*b)"),
        ("f(1) == beta", "f(j) = ols if j == 0 else bias(f(j - 1))"),
        ("f(1) > 0", "f(j) = sigma2**2 if j == 0 else diff(f(j - 1), sigma2)"),
    ],
)
def test_calculus_on_values_that_a_recursion_hides_is_refused(text, let):
    with pytest.raises(InputError, match="take them of its result"):
        parse_claim(text, let=let)


@pytest.mark.parametrize("formula", ["a*b", "b**2", "var(ridge(b) + a*beta)"])
def test_a_derivative_that_could_be_partial_or_total_is_refused(formula):
    with pytest.raises(InputError, match="ambiguous"):
        parse_claim("h(k, k) > 0", "k > 0", f"h(a, b) = diff({formula}, a)")
