"""The strategies keep their promises, and reach the corners that they advertise."""

import pickle
from fractions import Fraction

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from verify.errors import InputError
from verify.exact import Undefined
from verify.strategies import (
    Model,
    datasets,
    matrices,
    models,
    positives,
    reals,
    standardised_models,
    vectors,
)

EXAMPLE = Model({"S": [[2, 1], [1, 1]], "ols": [0, 1], "beta": [1, 1], "sigma2": 1})
TIE = "any(lam(i) == lam(i + 1) for i in range(1, p))"
ZERO = "any(dot(pc(i), ols) == 0 for i in range(1, p + 1))"


@pytest.mark.parametrize(
    ("strategy", "promise"),
    [
        (models(), "1 <= p <= 6 and lam(1) <= 1e30*lam(p)"),
        (models(min_p=3, max_p=3), "p == 3"),
        (models(min_qstar=3), "qstar >= 3"),
        (models(diagonal=True), "S == diag(S)"),
        (models(ties=False), f"not {TIE}"),
        (models(zeros=False), f"not {ZERO}"),
        (models(ties=False, zeros=False), "qstar == p"),
        (models(max_condition=2), "lam(1) <= 2*lam(p)"),
        (models(max_condition=1e3), "lam(1) <= 1000*lam(p)"),
        (standardised_models(), "diag(S) == (n - 1)*I and n > p + 1 and lam(p) > 0"),
        (standardised_models(eigenvectors=False), "diag(S) == (n - 1)*I and n > p + 1"),
        (datasets(), "S == X.T @ X and s == X.T @ y"),
        (datasets(intercept=True), "X @ unit(1) == ones and X.T @ ones == n*unit(1)"),
    ],
)
@given(data=st.data())
def test_every_model_keeps_the_promise(strategy, promise, data):
    assert data.draw(strategy).holds(promise)


@pytest.mark.parametrize(
    ("strategy", "corner"),
    [
        (models(), f"{TIE} and S != diag(S)"),
        (models(), f"{ZERO} and S != diag(S)"),
        (models(), "0 < qstar < p"),
        (models(), "qstar == 0"),
        (models(), "qstar == 6"),
        (models(), "p > 2 and S == diag(S) and qstar == p"),
        (models(), "lam(1) >= 1e29*lam(p) and S != diag(S)"),
        (models(), "any(0 < lam(i)/lam(i + 1) - 1 < 1e-12 for i in range(1, p))"),
        (standardised_models(), "p > 1 and S == diag(S)"),
        (standardised_models(), "lam(1) > 1e12*lam(p)"),
        (standardised_models(), f"p == 4 and not {TIE}"),
        (standardised_models(eigenvectors=False), "det(S/(n - 1)) < 1e-12"),
    ],
)
def test_some_model_lies_in_the_corner(strategy, corner):
    brief = settings(max_examples=1000, phases=[Phase.generate], derandomize=True)
    assert find(strategy, lambda model: model.holds(corner), settings=brief).holds(corner)


def test_a_failure_shrinks_to_small_numbers():
    claim = "all(alpha(pc(1), pls(q)) <= 1 for q in range(1, qstar + 1))"
    small = models(max_p=2, zeros=False, diagonal=True)
    unexplained = settings(max_examples=2000, phases=[Phase.generate, Phase.shrink])
    found = find(small, lambda model: not model.holds(claim), settings=unexplained)
    assert found["S"] == ((2, 0), (0, 1))
    assert found["ols"] == (1, 1)


@given(positives(decades=3), reals(zeros=False), vectors(3), matrices(3, 2))
def test_numbers(positive, real, vector, matrix):
    assert Fraction(1, 1000) <= positive <= 9000
    assert real != 0
    assert len(vector) == 3
    assert EXAMPLE.holds("pd(W.T @ W)", W=matrix)


@pytest.mark.parametrize(
    "call",
    [
        lambda: models(min_p=0),
        lambda: models(min_qstar=7),
        lambda: models(max_condition=1),
        lambda: datasets(min_p=3, max_p=2),
        lambda: positives(decades=-1),
        lambda: vectors(0),
        lambda: matrices(0, 1),
    ],
)
def test_bad_options_are_refused_at_once(call):
    with pytest.raises(InvalidArgument):
        call()


def test_values_of_formulas():
    assert EXAMPLE.value("components(W)", W=[[1], [0]]) == (Fraction(1, 2), 0)
    assert EXAMPLE.value("pls(q)", q=2) == EXAMPLE["ols"]
    assert EXAMPLE.value("diff(k**3, k)", k=2) == 12
    assert EXAMPLE.value("twice(x) + ols", x=[1, "1/2"], let="twice(v) = 2*v") == (2, 2)
    assert EXAMPLE.value("norm2(beta)", beta=[3, 4]) == 25
    assert EXAMPLE.holds("norm(beta) < 1.4143")
    assert not EXAMPLE.holds("norm(beta) < 1.4142")
    assert EXAMPLE.qstar == 2


def test_faults_in_formulas():
    with pytest.raises(Undefined):
        EXAMPLE.value("alpha(x, ols)", x=[1, 0])
    with pytest.raises(InputError, match="true or false"):
        EXAMPLE.holds("trace(S)")
    with pytest.raises(InputError, match="exact number"):
        EXAMPLE.value("ridge(k)", k=0.1)
    with pytest.raises(InputError, match="must be an integer"):
        EXAMPLE.value("pls(q)", q="1/2")


def test_a_model_prints_as_its_code_and_pickles():
    assert repr(EXAMPLE).startswith("Model({'S': [['2', '1'], ['1', '1']], ")
    assert Model(EXAMPLE.to_json()) == EXAMPLE
    assert pickle.loads(pickle.dumps(EXAMPLE)).qstar == 2
