"""What the text means: precedence, exact numbers, shapes and the types of variables."""

from fractions import Fraction

import pytest

from verify.exact import Undefined
from verify.language import parse_claim, parse_expression
from verify.strategies import Model

MODEL = Model({"S": [[4, 0], [0, 1]], "ols": [1, 2], "beta": [3, -1], "sigma2": 2, "n": 5})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2^3 + 1", 9),
        ("1 + 2^3*2", 17),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", Fraction(1, 2)),
        ("sigma2^2/4", 1),
        ("0.1", Fraction(1, 10)),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("1e-40", Fraction(1, 10**40)),
        ("1e-400", Fraction(1, 10**400)),
        ("1.00000000000000000000000000000000001", 1 + Fraction(1, 10**35)),
        ("1_000.5", Fraction(2001, 2)),
        (".5E1", 5),
        ("2 · 3 − 1e−1", Fraction(59, 10)),
        ("3 × sigma2² – 0.25", Fraction(47, 4)),
        ("  1 +\n\t2\u00a0", 3),
        ("lam(1)**0.5", 2),
        ("lam(1)**(-3/2)", Fraction(1, 8)),
        ("0**0", 1),
        ("S**2", ((16, 0), (0, 1))),
        ("S**-1", ((Fraction(1, 4), 0), (0, 1))),
        ("ols*2", (2, 4)),
        ("ols.T @ S @ beta", 10),
        ("ols @ beta", 1),
        ("ols @ beta.T", ((3, -1), (6, -2))),
        ("(2*ols.T - beta.T) @ ols", 9),
        ("[[2, 1], [1, 1]] @ ols", (4, 3)),
        ("[1, 0] + ols", (2, 2)),
        ("[[1, 2, 3]].T @ [[1, 2, 3]] - I", ((0, 2, 3), (2, 3, 6), (3, 6, 8))),
        ("diag([[2, 1], [1, 3]])", ((2, 0), (0, 3))),
        ("sum(1/lam(i) for i in range(1, p + 1))", Fraction(5, 4)),
        ("sum(i for i in range(4))", 6),
        ("sum(i for i in range(3, 1))", 0),
        ("prod(i for i in range(1, 1))", 1),
        ("sum(i*j for i in range(1, 4) for j in range(1, i))", 11),
        ("sum(i for i in range(1, 6) if i != 3)", 12),
        ("prod(i for i in range(1, 6) if i != 3)", 40),
        ("sum(pc(i) for i in range(1, 1))", (0, 0)),
        ("max(lam(i) for i in range(1, p + 1))", 4),
        ("min(3, sigma2, 5)", 2),
        ("sum(sum(i for i in range(1, i + 1)) for i in range(1, 4))", 10),
        ("sum(lam(p) for p in range(1, 2))", 4),
    ],
)
def test_value(text, value):
    assert MODEL.value(text) == value


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("s", (4, 2)),
        ("qstar", 2),
        ("krylov(2)", ((4, 16), (2, 2))),
        ("snr(1)", (4, 2)),
        ("snr(2)", ("-12/17", "24/17")),
        ("pls(0)", (0, 0)),
        ("pls(1)", ("20/17", "10/17")),
        ("pls(2)", (1, 2)),
        ("pcr(0)", (0, 0)),
        ("pcr(1)", (1, 0)),
        ("ridge(2)", ("2/3", "2/3")),
        ("liu(3)", ("7/5", 4)),
        ("liu2003(2, 3)", ("1/6", "-4/3")),
        ("ozkale_kaciranlar(2, 3)", ("5/3", "14/3")),
        ("kibria_lukman(2)", ("1/3", "-2/3")),
        ("almost_unbiased_ridge(2)", ("8/9", "10/9")),
        ("compound", (1, 2)),
        ("chen_emura(2)", (1, 2)),
        ("james_stein", (1, 2)),
        ("components([[1], [1]])", ("6/5", "6/5")),
        ("alpha([1, 1], ridge(2))", "4/9"),
        ("rho([2, 0])**2", 2),
        ("bias(ridge(2))", (-1, "2/3")),
        ("cov(ols)", (("1/2", 0), (0, 2))),
        ("var(ridge(2))", "4/9"),
        ("mse(ridge(2))", "17/9"),
        ("msem(ridge(2))", (("11/9", "-2/3"), ("-2/3", "2/3"))),
        ("norm2(ols, S)", 8),
        ("norm([3, 4])", 5),
        ("pivot(1)", "17/5"),
        ("coupling(1)", "36/85"),
    ],
)
def test_named_quantity_against_hand_calculation(name, value):
    assert MODEL.value(name) == Model({"S": [[1]], "v": value})["v"]


def test_estimators_that_a_diagonal_model_cannot_tell_from_ols():
    model = Model({"S": [[2, 1, 0], [1, 2, 0], [0, 0, 1]], "ols": [1, 0, 1], "sigma2": 1})
    assert model.holds("compound == [1, 1/2, 1] and chen_emura(1) == [15/16, 3/16, 1]")
    assert model.holds("james_stein == 2/3*ols")


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("1 < 2 <= 2 != 3", True),
        ("1 < 3 < 2", False),
        ("1 ≤ 2 ≠ 3 ≥ 3", True),
        ("ols == [1, 2]", True),
        ("S != 4*I", True),
        ("ols - ols == 0", True),
        ("pd(S - I)", False),
        ("psd(S - I)", True),
        ("pd([[1, 1], [0, 1]])", False),
        ("iff(1 > 2, 2 > 3)", True),
        ("not 1 < 2 < 3", False),
        ("within(s, krylov(1)) and not within(ols, krylov(1))", True),
        ("sqrt(2)*sqrt(3) == sqrt(6)", True),
        # What is not reached need not be defined.
        ("2 < 1 < 1/0", False),
        ("p > 2 and lam(3) > 0", False),
        ("p < 3 or lam(3) > 0", True),
        ("implies(p > 2, lam(3) > 0)", True),
        ("any(lam(i) == 1 for i in range(1, 9))", True),
        ("all(lam(i) > 1 for i in range(1, 9))", False),
        ("all(lam(i) > 0 for i in range(1, 9) if i <= p)", True),
        ("any(lam(i) < 0 for i in range(1, 9) if i <= p)", False),
    ],
)
def test_truth(text, truth):
    assert MODEL.holds(text) is truth


@pytest.mark.parametrize(
    "text",
    [
        *("1/0", "0**-1", "sqrt(-1)", "inv(S - I)", "lam(0)", "pc(3)", "unit(3)", "snr(0)"),
        *("snr(3)", "pls(3)", "pls(-1)", "pcr(3)", "alpha([2, -1], s)", "[1, 0, 0] + ols"),
        *("min(lam(i) for i in range(1, 1))", "1 if p > 2 else undefined", "0*(1/0)"),
    ],
)
def test_undefined(text):
    with pytest.raises(Undefined):
        MODEL.value(text)


@pytest.mark.parametrize(
    ("text", "where", "integers"),
    [
        ("alpha(snr(q), ridge(k)) > 0", "1 <= q <= qstar, k > 0", "q"),
        ("lam(2*k - d) > gamma*lam(k)", "k > 0, d > 0, gamma > 0", "k d"),
        ("q*k > 0", "1 <= q <= p, k > 0", ""),
        ("q > 0", "q in Integer", "q"),
        ("W == W", "W in Matrix(p, q)", "q"),
        ("sum(k for i in range(1, u)) > 0", "u > 1, k > 0", "u"),
        ("pd(S**m) and pls(m) == ols", "m > 0", "m"),
        ("pd(S**k)", "k > 0", "k"),
        ("pls(2*k + 1) == s", "k >= 0", "k"),
        ("lam(q if k > 0 else 1) > 0", "q >= 1, k in Real", "q"),
        ("lam(q if k > 0 else 1) > 0", "q >= 1, k < 1", "q"),
    ],
)
def test_a_variable_is_an_integer_just_if_it_is_an_index(text, where, integers):
    variables = parse_claim(text, where).variables
    assert {v.name for v in variables if v.type.kind == "int"} == set(integers.split())


def test_declared_shapes():
    claim = parse_claim(
        "True", "x in Vector, z in Vector(n), W in Matrix(p, q), A in Matrix, γ > 0"
    )
    assert {v.name: str(v.type) for v in claim.variables} == {
        "q": "a number",
        "γ": "a number",
        "x": "a vector of length p",
        "z": "a vector of length n",
        "W": "a p × q matrix",
        "A": "a p × p matrix",
    }


def test_a_claim_depends_only_on_what_it_reads():
    def symbols(text):
        return [symbol.name for symbol in parse_claim(text, "k > 0").symbols]

    assert symbols("k > 0") == []
    assert symbols("mse(ridge(k)) > 0") == ["p", "S", "beta", "sigma2"]
    assert symbols("var(ridge(k) + inv(S - I) @ beta) > 0") == ["p", "S", "beta", "sigma2"]
    assert symbols("qstar > 0") == ["p", "S", "ols"]


@pytest.mark.parametrize("length", [24, 25, 26, 33, 100, 193, 500])
def test_a_long_sum_keeps_its_signs(length):
    signs = ["+-"[j * j % 7 % 2] for j in range(2, length + 1)]
    text = "sigma2" + "".join(f" {sign} {j}*sigma2" for j, sign in enumerate(signs, start=2))
    expected = 2 * (1 + sum(int(f"{sign}{j}") for j, sign in enumerate(signs, start=2)))
    assert MODEL.value(text) == expected
    assert parse_expression(text).body.depth < 40


def test_other_long_formulas_are_ordinary():
    assert MODEL.holds(" and ".join(f"sigma2 < {j}" for j in range(3, 500)))
    assert MODEL.holds(" < ".join(f"{j}*sigma2" for j in range(500)))
    assert MODEL.holds(" + ".join(f"mse(ridge({j}))" for j in range(150)) + " > 0")
    assert len(parse_claim("True", ", ".join(f"k{j} > 0" for j in range(500))).variables) == 500
