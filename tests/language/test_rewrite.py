"""Substitution, unfolding and printing keep a term's meaning."""

import pickle
from fractions import Fraction
from pathlib import Path

import pytest

from verify.exact import Point, evaluate
from verify.language import parse_claim, parse_expression, read_claim_file
from verify.language.syntax.elaborate import builtin
from verify.language.terms import BETA, OLS, IllFormed, S, make, number, subterms, variable
from verify.language.terms.rewrite import expand, substitute, unfold

WHERE = "i in Integer, j in Integer, i1 in Integer, k in Real, d in Real, x in Vector"
VALUES = {"S": [[4, 0], [0, 1]], "ols": [1, 2], "beta": [3, -1], "sigma2": 2, "x": [1, 1]}
VALUES |= {"i": 2, "j": 3, "i1": 1, "k": "1/2", "d": 5}
LET = "f(m, c) = c if m == 0 else m*c + f(m - 1, c)"


def read(text, where=WHERE):
    return parse_expression(text, where, LET).body


@pytest.mark.parametrize(
    "text",
    [
        "sum(i*k for i in range(1, 4))",
        "sum(sum(i*k + j*d for j in range(i)) for i in range(1, 4))",
        "prod(sum(i + i1*k for i1 in range(i + 1)) for i in range(1, 3))",
        "f(3, k) + sum(f(i, d*k) for i in range(3))",
        "diff(k**3*d, k)",
        "mse(ridge(k)) + norm2(pcr(1))*d",
    ],
)
@pytest.mark.parametrize(
    ("for_k", "for_d"), [("i", "j"), ("d", "k"), ("i + i1*j", "k*i"), ("m", "m")]
)
def test_substituting_is_evaluating_at_the_new_values(text, for_k, for_d):
    # The term is read with no i, j or m declared, so its binders take just those names.
    term, point = read(text, "k in Real, d in Real"), Point(VALUES | {"m": 7})
    new = {name: read(t, f"{WHERE}, m in Integer") for name, t in (("k", for_k), ("d", for_d))}
    moved = Point({**point, **{name: evaluate(value, point) for name, value in new.items()}})
    replaced = substitute(term, {variable(name): value for name, value in new.items()})
    assert evaluate(replaced, point) == evaluate(term, moved)


def test_a_bound_variable_is_left_alone():
    term = read("sum(i for i in range(1, 4))", "")
    assert substitute(term, {variable("i", "int"): number(9)}) is term


def test_substituting_a_size_resizes_variables():
    term = read("W.T @ W", "W in Matrix(p, q)")
    assert str(substitute(term, {variable("q", "int"): number(2)}).type) == "a 2 × 2 matrix"


def test_a_label_does_not_outlive_its_meaning():
    replaced = substitute(read("pcr(1) + ridge(k)"), {OLS: BETA})
    assert not any(term.is_builtin("pcr", "ridge", "s") for term in subterms(replaced))


@pytest.mark.parametrize(("text", "symbol"), [("lam(1)", S), ("pc(1)", S), ("qstar", OLS)])
def test_the_models_own_quantities_cannot_be_moved_to_other_data(text, symbol):
    with pytest.raises(IllFormed, match="own data"):
        substitute(read(text), {symbol: symbol + symbol})


def test_unfolding_keeps_the_value():
    call = read("f(j, k)").args[0]
    assert unfold(call).op == "guard"
    assert evaluate(unfold(call), Point(VALUES)) == Fraction(7, 2)


def test_unfolding_refuses_a_recursion_that_was_built_not_to_stop():
    itself, m = variable("f"), variable("m", "int")
    body = make("if", make("compare", m, 0, value="=="), 1, make("call", itself, m) + 1)
    with pytest.raises(IllFormed, match="moves toward a bound"):
        unfold(make("call", make("lambda", itself, m, body), 1))


def test_expanding_keeps_the_value_and_the_names_asked_for():
    term = read("alpha(snr(2), ridge(k))")
    expanded = expand(term, keep=("ridge",))
    assert {t.name for t in subterms(expanded) if t.op == "named"} == {"ridge"}
    assert evaluate(expanded, Point(VALUES)) == evaluate(term, Point(VALUES))


def test_equal_terms_are_one_object_even_after_pickling():
    term = read("alpha(snr(i), ridge(k))")
    assert pickle.loads(pickle.dumps(term)) is term
    assert builtin("ridge", variable("k")) is term.args[2]


@pytest.mark.parametrize(
    "text",
    [
        *("k - (d - k)", "k/(d*k)", "k/d*k", "-(k + d)", "-k**2", "(-k)**2", "(k**2)**3", "k**-2"),
        *("(-2)**i", "(1/2)**i", "k/(2/3)", "k*(-1/3)", "k - -1", "1e-40*k", "1e30 + k", "1/0"),
        *("(S + I).T @ (k*x)", "k*(S @ x)", "[[1, k], [d, 2]] @ x", "krylov(i, S + I, x)"),
        *("unit(i) == 0", "(k if d > 0 else 1) + 1", "k if d > 0 else undefined", "True or False"),
        *("not (k > 0 and d > 0)", "(k > 0 or d > 0) and i > 0", "0 < k <= d and d < 1"),
        *("max(lam(i) for i in range(1, j))", "min(k, d, 1)", "sum(k for m in range(3) if m > k)"),
        *("f(i, k)", "diff(mse(ridge(k)), k)", "norm(x, S)", "k**0.5", "x.T @ S @ x"),
        " - ".join(["k", "d"] * 40),
    ],
)
def test_printed_text_reads_back_as_the_same_term(text):
    assert read(str(read(text))) is read(text)


def test_every_example_claim_reads_back():
    for entry in read_claim_file(Path(__file__).parents[1] / "claims.toml").entries:
        assert parse_claim(str(entry.claim.body), entry.where).body is entry.claim.body
