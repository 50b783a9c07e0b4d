"""The axioms and the normal form, held against the exact evaluator."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify import strategies
from verify.algebra.back_to_terms import array_term, ratio_term
from verify.exact import Point, evaluate
from verify.kernel import Rejected
from verify.kernel.abstraction import Translator
from verify.kernel.axioms import AXIOMS
from verify.language import parse_expression
from verify.language.operators.naming import OPAQUE
from verify.language.terms.rewrite import expand

WHERE = "k > 0, c in Real, i in Integer, q in Integer, x in Vector, A in Matrix(p, p)"
LET = "f(j) = c if j <= 0 else j*f(j - 1) + k"


def read(text):
    return expand(parse_expression(text, WHERE, LET).body, OPAQUE)


@st.composite
def points(draw):
    model = draw(strategies.models(max_p=3, diagonal=True, max_condition=100))
    values = {
        "k": draw(strategies.positives()),
        "c": draw(st.integers(-2, 2)),
        "i": draw(st.integers(1, model.p)),
        "q": draw(st.integers(0, model.p)),
        "x": draw(strategies.vectors(model.p)),
        "A": draw(strategies.matrices(model.p, model.p)),
    }
    return Point({**model, **values})


BLOCK = "sum(lam(j) + c for j in range(q + 1, p + 1))"


@pytest.mark.parametrize(
    ("rule", "texts"),
    [
        ("definition", ["min(lam(i) for i in range(1, p + 1) if lam(i) > k or not i < q)"]),
        ("definition", ["max(c*i for i in range(q) if i*c < k)"]),
        *(("definition", [t]) for t in ("abs(c)", "min(c, k)", "max(c, k)", "sqrt(k)", "k**q")),
        *(("definition", [t]) for t in ("S**q", "f(q)", "c if q > 1 else k", "pls(q)")),
        ("definition", ["sum(j*c for j in range(1, q))"]),
        ("definition", ["prod(j + c for j in range(1, q))"]),
        ("definition", ["max(c*lam(j) for j in range(1, p + 1))"]),
        ("instance", ["all(lam(j) > k for j in range(1, q + 1))", "i"]),
        ("spectrum", ["pd(S - k*I)"]),
        ("spectrum", ["psd(c*inv(S + k*I) @ S + I)"]),
        ("spectrum", ["det(S - lam(i)*I + c*I) != 0"]),
        ("spectrum", ["c*S == c*lam(1)*I"]),
        ("spectrum", ["psd(sum(c*outer(pc(j), pc(j)) for j in range(1, q + 1)))"]),
        ("sum-linearity", [f"k*{BLOCK} - sum(j for j in range(q + 1, p + 1))", "q + 1", "p + 1"]),
        ("sum-zero", ["sum(c*j for j in range(0, q))"]),
        ("sum-sign", [BLOCK]),
        ("sum-range", [BLOCK, "1", "p + 1"]),
        ("product-sign", ["prod(lam(j) + c for j in range(1, q + 1))"]),
    ],
)
@given(point=points())
def test_axiom_is_true(rule, texts, point):
    assert evaluate(AXIOMS[rule](*map(read, texts)), point) is True


@pytest.mark.parametrize(
    ("rule", "texts"),
    [
        ("spectrum", ["pd(A)"]),
        ("spectrum", ["pd(diag(S))"]),
        ("spectrum", ["psd(S + outer(x, x))"]),
        ("sum-linearity", [f"{BLOCK}*k + c", "q + 1", "p + 1"]),
        ("sum-linearity", [BLOCK, "1", "p + 1"]),
        ("instance", ["any(lam(j) > k for j in range(1, p + 1))", "i"]),
        ("instance", ["all(lam(j) > k for j in range(1, p + 1))", "k"]),
    ],
)
def test_axiom_refuses_other_forms(rule, texts):
    with pytest.raises(Rejected):
        AXIOMS[rule](*map(read, texts))


@pytest.mark.parametrize(
    "text",
    [
        "mse(kibria_lukman(k)) - var(liu(c))",
        "dot(pc(i), msem(ridge(k)) @ pc(i))",
        "dot(pc(i), pcr(q)) + norm2(pc(i), cov(pcr(q)))",
        "trace(A @ outer(x, ols) @ A.T @ S + A.T @ inv(S) @ S + I)",
        "outer(x, s) @ A @ outer(A @ x, pc(i)) @ (S + k*I)**-2",
        "(A + c*I)**3 @ x/k - (A @ A.T).T @ inv(k*I + S) @ x",
        "(k + c)**2/(k*k + k) - 1/k",
    ],
)
@given(point=points())
def test_the_normal_form_has_the_same_value(text, point):
    term, translator = read(text), Translator()
    if term.type.is_scalar:
        normal = ratio_term(translator, translator.scalar(term))
    else:
        normal = array_term(translator, translator.array(term), term)
    assert evaluate(normal, point) == evaluate(term, point)


def test_a_cancellation_carries_its_proviso():
    translator = Translator()
    assert translator.scalar(read("c/c")).as_constant() == Fraction(1)
    assert read("c != 0") in translator.provisos


def test_matrices_do_not_commute():
    assert Translator().array(read("A @ S - S @ A"))
    assert Translator().array(read("A - A.T"))
    assert Translator().array(read("inv(A) - inv(A).T"))
