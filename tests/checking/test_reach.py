"""A verdict says what was assumed, and its own line says where that leaves ordinary data out."""

import json

import pytest

import verify
from verify.language import parse_claim

EACH = "for i in range(1, p + 1)"


def check(text, where="", **options):
    return verify.check(text, where=where, cases=50, seconds=60, theorems=False, **options)


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        (
            "alpha(snr(q), ridge(k)) > 0",
            "1 <= q <= qstar, k > 0",
            ["S + k*I invertible", "dot(snr(q), ols) != 0"],
        ),
        ("norm(pls(q)) <= norm(liu(d))", "1 <= q < qstar, d in Real", []),
        ("rho(snr(q + 1)) > 0", "q >= 1", ["q + 1 <= qstar", "snr(q + 1) != 0"]),
        ("sqrt(d)/(k*sigma2) > 0", "k > 0, d in Real", ["d >= 0"]),
        ("sqrt(1 - d)/(2 - d) > 0", "0 < d < 1", []),
        (f"sum(1/(lam(i) - k) {EACH}) > 0", "k in Real", [f"lam(i) - k != 0 {EACH}"]),
        ("p < 3 or lam(4) > 0", "", ["p >= 4 if p >= 3"]),
        (
            "diff(norm(bias(ridge(k)))**2, k) > 0",
            "k >= 0",
            ["S + k*I invertible", "bias(ridge(k)) != 0"],
        ),
    ],
)
def test_what_is_assumed_defined_is_in_the_authors_terms(text, where, expected):
    assert [str(each) for each in parse_claim(text, where).assumptions] == expected


@pytest.mark.parametrize(
    ("text", "where", "scope"),
    [
        ("norm(ridge(k)) <= norm(ols)", "k > 0", "for every p"),
        ("alpha(x, ols) == 1", "x in Vector", "for every p"),
        ("(S + k*I) @ ridge(k) == s", "k in Real", "for every p"),
        ("sqrt(var(ridge(k))) >= 0", "k > 0", "for every p"),
        ("norm2(snr(1)) > 0", "", "for every p"),
        ("p < 3 or lam(3) > 0", "", "for every p"),
        ("dot([1, 0], S @ [1, 0]) > 0", "", "for p = 2"),
        ("trace(S) == 3", "S == [[2, 0], [0, 1]]", "for p = 2"),
        ("implies(k > 0, norm2([k, 0], S) > 0)", "k in Real", "for p = 2"),
        ("p >= 2", "x in Vector(p - 1)", "for every p, but defined only where p - 1 >= 1"),
        (
            "k/max(999 - k, 0) > 0",
            "k > 0",
            "for every p, but defined only where max(999 - k, 0) != 0",
        ),
        ("lam(2) <= lam(1)", "", "for every p, but defined only where p >= 2"),
        ("sqrt(d)**2 == d", "d in Real", "for every p, but defined only where d >= 0"),
        ("sqrt(1e9 - k) < 1e5", "k > 0", "for every p, but defined only where 1e9 - k >= 0"),
        ("k/max(k, 0) == 1", "k in Real", "for every p, but defined only where max(k, 0) != 0"),
        (
            "outer(x, x) @ inv(outer(x, x)) == I",
            "x in Vector",
            "for every p, but defined only where outer(x, x) invertible",
        ),
        (
            "inv(W @ W.T) @ W @ W.T == I",
            "W in Matrix(p, 5)",
            "for every p, but defined only where W @ W.T invertible",
        ),
        (
            "norm2(ridge(k)) >= norm2(ols) + sqrt(-norm2(ols))",
            "k > 0",
            "for every p, but defined only in special cases, where -norm2(ols) >= 0",
        ),
    ],
)
def test_the_verdicts_own_line_says_how_far_it_reaches(text, where, scope, tmp_path):
    result = check(text, where, certificate=tmp_path / "saved.json")
    assert result.to_json()["scope"] == scope
    assert f"Proved, {scope}." in " ".join(repr(result).split())
    assert verify.replay(tmp_path / "saved.json").results[0].scope == scope
    listed = repr(verify.Results((result,))).splitlines()[0]
    assert (listed == "proved   claim") == (scope == "for every p")


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("implies(k > 0, sqrt(-k) == 7)", "k in Real"),
        ("implies(k == 3, 1/(k - 3) == 5)", "k in Real"),
        ("implies(k != 0, sqrt(k) + sqrt(-k) == 7)", "k in Real"),
        ("k > 0 or trace(inv(0*S)) == 1", "k in Real"),
        (f"any(lam(i)/(lam(i) - lam(p)) > 1 {EACH})", ""),
    ],
)
def test_no_verdict_rests_on_an_assumption_that_never_holds(text, where):
    result = check(text, where)
    assert (result.verdict, result.proved_up_to) == ("open", None)
    assert "no point is known that meets this" in result.reason


def test_a_result_names_its_integers_its_sizes_and_its_errors():
    gls = "inv(X.T @ inv(V) @ X) @ X.T @ inv(V) @ y"
    where = "V in Matrix(n, n), pd(V), 1 <= q <= p"
    result = check(f"cov({gls}) == sigma2*inv(X.T @ inv(V) @ X) or lam(q) < 0", where)
    record = json.loads(json.dumps(result.to_json()))
    assert record["verdict"] == "refuted"
    assert record["variables"] == {"q": "Integer", "V": "Matrix(n, n)"}
    assert "cov(y) == sigma2*I" in record["errors"]
    for shown in (result, verify.Results((result,))):
        assert "uncorrelated, with mean 0 and equal variance" in repr(shown)
    assert check("slope(0) < 0", let="slope(k) = diff(var(ridge(k)), k)").errors
    assert check("trace(S) > 0").errors is None


@pytest.mark.parametrize(
    ("text", "where", "typeset"),
    [
        ("norm2([1, 0], S) > 0", "", ["for $p = 2$}", "For $p = 2$, for all data"]),
        ("sqrt(d)**2 == d", "d in Real", ["defined only", r"assumed that $d \ge 0$"]),
        ("ridge(k) == inv(S + k*I) @ s", "k in Real", [r"assumed that $\det(S + kI) \ne 0$"]),
        ("norm2(ols) >= sqrt(-norm2(ols))", "", ["defined only in special cases"]),
        ("var(ols) < sigma2", "", ["The errors are taken to be uncorrelated"]),
    ],
)
def test_latex_says_the_same(text, where, typeset, tmp_path):
    check(text, where, tex=tmp_path / "o.tex")
    written = (tmp_path / "o.tex").read_text().replace(r"\allowbreak ", "")
    assert [part for part in typeset if part not in written] == []
