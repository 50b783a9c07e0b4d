from fractions import Fraction

import pytest

import verify
from verify import Result
from verify.exact import Point, evaluate, refute
from verify.language import Entry, parse_expression
from verify.report.terminal.counterexample import rounded


def note_at(claim, where="", **values):
    entry = Entry("claim", claim, where)
    return str(Result(entry, refuted=refute(entry.claim, Point({"S": [[1]], **values}))))


def test_the_statement_quantifies_everything():
    entry = Entry(
        "c",
        "mse(b(k)) > norm2(W @ x)",
        "k > 0, x in Vector(q), W in Matrix(p, q)",
        ("b(k) = ridge(k)",),
    )
    words = " ".join(str(Result(entry, reason="untried")).split())
    for phrase in (
        "For every dimension p, every positive definite S, every vector beta, every sigma2 > 0",
        "every integer q",
        "every real k",
        "every vector x of length q",
        "every p × q matrix W",
        "q >= 1 and k > 0:",
        "where b(k) = ridge(k)",
        "Open: untried.",
    ):
        assert phrase in words


def test_a_proof_lists_its_lemmas_and_facts():
    result = verify.check("dot(snr(q), ols) + 1 > 0", "1 <= q <= qstar", only="prove", seconds=60)
    assert "Lemmas: lemmas/" in str(result) and "Facts: " in str(result)


def test_a_counterexample_gives_the_value_of_each_side():
    note = note_at("norm2(ridge(k)) >= norm2(ols)", "k > 0", ols=[1], k=2)
    assert "S = [[1]],  ols = [1],  k = 2" in note
    assert "norm2(ridge(k)) = 1/9 ≈ 0.111111" in note and "norm2(ols) = 1\n" in note


def test_sides_that_differ_never_print_alike():
    assert "≈ 0.3333333343" in note_at("k <= 1/3", "k > 0", k=Fraction(1, 3) + Fraction(1, 10**9))
    far = note_at("k <= 1/3", "k > 0", k=Fraction(1, 3) + Fraction(1, 10**50))
    assert "left side - right side = 1e-50" in far


def test_a_root_is_rounded_rightly_even_where_its_terms_cancel():
    root = parse_expression("sqrt(1e40 + 1) - 1e20").body
    assert f"{rounded(evaluate(root, Point({'S': [[1]]})), 6):g}" == "5.00000e-21"


@pytest.mark.parametrize(
    ("claim", "explanation"),
    [
        ("pd([[1, 2], [2, 1]])", "v = [-2, 1]\n    v' M v = -3"),
        ("pd([[4, 2], [2, 1]])", "v = [-1, 2]\n    v' M v = 0"),
        ("psd([[0, 0], [0, -1]])", "v = [0, 1]\n    v' M v = -1"),
        ("psd([[1, 1], [0, 1]])", "not symmetric"),
    ],
)
def test_a_matrix_that_is_not_definite_comes_with_the_reason(claim, explanation):
    assert explanation in note_at(claim)


def test_a_condition_on_one_index_is_pointed_out():
    point = {"S": [[2, 0], [0, 1]], "k": 1}
    assert "all(... for i" in note_at("k > lam(1)", "k >= lam(i)", i=2, **point)
    assert "all(... for i" not in note_at("k > lam(i)", "k >= lam(i)", i=2, **point)


def test_a_range_from_zero_is_pointed_out():
    with pytest.raises(verify.InputError, match=r"write range\(1, p \+ 1\)"):
        verify.check("trace(S) == sum(lam(i) for i in range(p))")


def test_a_quadratic_form_keeps_its_shape():
    assert repr(parse_expression("beta.T @ S @ inv(S) @ ols").body) == "dot(beta, S @ inv(S) @ ols)"
