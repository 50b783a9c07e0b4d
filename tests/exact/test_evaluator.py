from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from verify.exact import Point, TooLarge, Undefined, evaluate, to_json
from verify.language import parse_expression
from verify.runtime.budget import OutOfBudget, time_limit

DIAGONAL = Point(
    {"S": [[3, 0, 0], [0, 2, 0], [0, 0, 1]], "ols": [1, 1, 3], "beta": [1, 0, 2], "sigma2": 2}
)
FULL = Point({"S": [[2, 1], [1, 2]], "ols": [3, 1], "eigenvectors": [[1, 2], [1, -2]]})
LET = (
    "f(j) = 1 if j <= 2 else f(j - 1) + f(j - 2)",
    "down(j) = 0 if j == 0 else 1 + down(j - 1)",
    "tower(j) = 3 if j == 0 else tower(j - 1)*tower(j - 1)",
)


def value(text, point=DIAGONAL):
    return evaluate(parse_expression(text, let=LET).body, point)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ridge(1)", ["3/4", "2/3", "3/2"]),
        ("pls(0)", ["0", "0", "0"]),
        ("pls(1)", ["3/2", "1", "3/2"]),
        ("pls(3)", ["1", "1", "3"]),
        ("pcr(2)", ["1", "1", "0"]),
        ("snr(2)", ["-3/2", "0", "3/2"]),
        ("qstar", "3"),
        ("mse(ols)", "11/3"),
        ("bias(ridge(1))", ["-1/4", "0", "-1"]),
        ("trace(S**-2)", "49/36"),
        ("0**0", "1"),
        ("det(krylov(0).T @ krylov(0))", "1"),
        ("krylov(2)", [["3", "9"], ["2", "4"], ["3", "3"]]),
        ("outer([1, 2], [3, 4, 5]).T @ [1, 1]", ["9", "12", "15"]),
        ("diag([[1, 2], [3, 4]]) @ unit(2, 2)", ["0", "4"]),
        ("max(lam(i) - i for i in range(1, p + 1))", "2"),
        ("prod(lam(i) for i in range(1, 1))", "1"),
        ("sum(pc(i) for i in range(1, 1))", ["0", "0", "0"]),
        ("sum(i*j for i in range(3) for j in range(i + 1))", "7"),
        ("min(abs(-2), 3, 5/2)", "2"),
        ("f(40)", "102334155"),
        ("1/(1 + sqrt(2))", "-1 + sqrt(2)"),
        ("sqrt(9/4)", "3/2"),
    ],
)
def test_values_worked_by_hand(text, expected):
    assert to_json(value(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(8) == 2*sqrt(2)",
        "sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))",
        "1/(sqrt(8) + 2*sqrt(2)) == sqrt(2)/8",
        "sqrt(1e40 + 1) - 1e20 < 5e-21",
        "sqrt(1e40 + 1) - 1e20 > 4.9999999999999999999999999e-21",
        "(S + sqrt(2)*I) @ ridge(sqrt(2)) == s",
        "det([[0, sqrt(2)], [sqrt(3), 1]]) == -sqrt(6)",
        "inv([[0, sqrt(2)], [sqrt(3), 1]]) @ [[0, sqrt(2)], [sqrt(3), 1]] == I",
        "psd([[1, sqrt(2)], [sqrt(2), 2]]) and not pd([[1, sqrt(2)], [sqrt(2), 2]])",
        "psd([[0, 0], [0, 1]]) and not psd([[0, 1], [1, 5]])",
        "not psd([[1, 1], [0, 1]])",
        "within(sqrt(2)*pls(2), krylov(2)) and not within(ols, krylov(2))",
        "within(0*ols, krylov(0)) and not within(krylov(2), krylov(1))",
        "1 > 2 and 1/0 > 0 or True",
        "implies(p > 5, lam(9) > 0)",
        "any(lam(i) < 2 for i in range(1, 99))",
        "not all(lam(i) > 2 for i in range(1, 99))",
        "not 2 < 1 < 1/0",
        "iff(1 > 2, 3 > 4)",
    ],
)
def test_true_statements(text):
    assert value(text) is True


@pytest.mark.parametrize(
    "text",
    [
        "1/(sqrt(8) - 2*sqrt(2))",
        "sqrt(1 - sqrt(2))",
        "0*(1/0)",
        "(p - 3)**-1",
        "inv(S - 2*I)",
        "inv([[1, sqrt(2)], [sqrt(2), 2]])",
        "lam(0)",
        "pc(4)",
        "unit(4)",
        "snr(4)",
        "pls(4)",
        "krylov(-1)",
        "ols + [1, 2]",
        "min(i for i in range(0))",
        "down(-1)",
        "1/0 > 0 or True",
        "iff(1 > 2, 1/0 > 0)",
    ],
)
def test_undefined_terms(text):
    with pytest.raises(Undefined):
        value(text)


def test_unit_eigenvectors_come_from_rational_columns():
    assert value("lam(1) == 3 and pc(2) == [1, -1]/sqrt(2)", FULL)
    assert value("pcr(1)", FULL) == (2, 2)


def test_ties_and_zeros_lower_qstar():
    tied = {"S": [[2, 0, 0], [0, 2, 0], [0, 0, 1]]}
    found = [value("qstar", Point({**tied, "ols": x})) for x in ([1, 1, 1], [1, 1, 0], [0, 0, 0])]
    assert found == [2, 1, 0]


@pytest.mark.parametrize(
    "text", ["tower(40)", "p**(10**9 + p)", "down(5000)", "krylov(p**20)", "unit(1, p**20)"]
)
def test_what_outgrows_the_limits_is_refused(text):
    with pytest.raises(TooLarge):
        value(text)


def test_the_time_limit_is_honoured():
    with time_limit(-1), pytest.raises(OutOfBudget):
        value("trace(S)")


ROOTS = st.recursive(
    st.sampled_from(["1", "2", "3", "(1/2)", "sqrt(2)", "sqrt(8)", "sqrt(3)", "sqrt(6)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("({}/(1 + abs({})))".format, inner, inner)
        | st.builds("sqrt(abs({}))".format, inner)
    ),
    max_leaves=6,
)


@given(ROOTS, ROOTS)
def test_roots_compare_as_sympy_has_them(left, right):
    gap = (sympy.sympify(left) - sympy.sympify(right)).evalf(60, chop=1e-25)
    assert value(f"{left} < {right}") == bool(gap < 0)
    assert value(f"{left} == {right}") == bool(gap == 0)
    assert value(f"{to_json(value(left))} == {left}")


def test_numbers_come_back_as_fractions():
    assert value("0.1 + 0.2") == Fraction(3, 10)
