"""Bad input gets one message, which names the cause and points at the place."""

import pytest

from verify.errors import InputError
from verify.language import limits, parse_claim


def refusal(text, where="", let=()):
    with pytest.raises(InputError) as caught:
        parse_claim(text, where, let)
    return str(caught.value)


def underlined(message):
    *_, line, marker = message.splitlines()
    return line[marker.index("^") : len(marker)]


@pytest.mark.parametrize(
    ("text", "cause", "place"),
    [
        ("mse(rigde(k)) > 0", "did you mean `ridge`?", "rigde"),
        ("k < sigma", "did you mean `sigma2`?", "sigma"),
        ("tr(S) > 0", "did you mean `trace`?", "tr"),
        ("OLS == s", "did you mean `ols`?", "OLS"),
        ("k ≤ σ^2", "did you mean `sigma2`?", "σ"),
        ("k^2 ≥ 0 and 1 − zzzzzz > 0", "define it with `let`", "zzzzzz"),
        ("k^2 > d", "undeclared variable `d`", "d"),
        ("sum(i for i in range(3)) > i", "undeclared variable `i`", "i"),
        ("S + ols == S", "shape mismatch", "S + ols"),
        ("pd(S + k)", "k*I", "S + k"),
        ("X @ X == S", "shape mismatch", "X @ X"),
        ("dot(y, ols) > 0", "shape mismatch", "dot(y, ols)"),
        ("[1, 2] == [1, 2, 3]", "shape mismatch", "[1, 2] == [1, 2, 3]"),
        ("pd([[1, 2], [3]])", "equally long", "[[1, 2], [3]]"),
        ("pd([ols, beta])", "a literal lists numbers", "[ols, beta]"),
        ("ols == [1, 2] or s == [1, 2, 3]", "p both 2 and 3", "ols == [1, 2] or s == [1, 2, 3]"),
        ("pd(S * S)", "write `@`", "S * S"),
        ("k @ S == S", "write `*`", "k @ S"),
        ("ols/S == s", "inv(A)", "ols/S"),
        ("S > I", "pd(A - B)", "S > I"),
        ("ols.T == s", "transposed vector", "ols.T"),
        ("S^T == S", "`.T`", "S^T"),
        ("ols' @ s > 0", "`.T`", "'"),
        ("2k > 0", "write `*`", "2k"),
        ("inv(S) ols == s", "between two factors", ") o"),
        ("k > 0 iff k > 1", "iff(a, b)", "iff"),
        ("lam(1) > k for all k", "all(...", "for all"),
        ("E(ols) == beta", "mean(b)", "E"),
        ("ridge(kk) == s", "`k*k`", "kk"),
        ("ridge(HKB) == s", "verify simulate", "HKB"),
        ("k_1 > 0", "`k1`", "k_1"),
        ("k**(1/p) > 0", "an exponent must", "k**(1/p)"),
        ("k = 1", "write `==`", "="),
        ("k(1 + k) > 0", "not a function", "k(1 + k)"),
        ("ridge == ols", "needs its arguments", "ridge"),
        ("ridge(k, 1) == ols", "ridge(k)", "ridge(k, 1)"),
        ("dot(ols) > 0", "1 argument", "dot(ols)"),
        ("ridge(ols) == s", "ridge(k) = inv(S + k*I) @ s", "ridge(ols)"),
        ("lam(1/2) > 0", "must be an integer", "lam(1/2)"),
        ("lam(k/2) > 0", "must be an integer", "lam(k/2)"),
        ("pls(sigma2) == s", "must be an integer", "pls(sigma2)"),
        ("(1 + sigma2)**k > 1", "`k in Integer`", "(1 + sigma2)**k"),
        ("2²³ == 256", "with `**`", "²³"),
        ("k².5 > 0", "with `**`", "²."),
        (
            "max(j for i in range(3) for j in range(i)) > 0",
            "one `for`",
            "max(j for i in range(3) for j in range(i))",
        ),
        ("k**(1/3) > 0", "exponent", "k**(1/3)"),
        ("ols[1] > 0", "no subscripts", "ols[1]"),
        ("k % 2 == 0", "the operators are", "k % 2"),
        ("sum(ols) > 0", "takes a generator", "sum(ols)"),
        ("all(i > 0 for i in ols)", "range(start, stop)", "all(i > 0 for i in ols)"),
        ("diff(k, 2*k) > 0", "real variable", "diff(k, 2*k)"),
        ("trace(S)", "true or false", "trace(S)"),
        ("k > 0, k < 1", "`and`", "k > 0, k < 1"),
        ("k > 0 # or not", "unexpected character", "#"),
        ("k > 0\u202e", "unexpected character", "?"),
        ("k > 0x10", "decimal", "0x10"),
        ("(k > 0", "never closed", "("),
        ("S.__class__ == S", "attribute access", "S.__class__"),
        ("S.sum() > 0", "attribute access", "S.sum"),
        ("import os", "cannot import", "import"),
        ("__import__('os')", "unknown name", "__import__"),
        ("(lambda: 1)() > 0", "not part of the claim language", "(lambda: 1)()"),
        ("[k for k in range(2)] == ols", "not part of", "[k for k in range(2)]"),
        ("(k := 1) > 0", "not part of the claim language", "k := 1"),
        ("f'{k}' == 1", "not part of the claim language", "f'{k}'"),
        ("mse(pls(1)) > 0", "verify simulate", "mse(pls(1))"),
        ("9**9**9 > 0", "exponent may be at most 64", "9**9**9"),
        ("1e999999999 > 0", "bits", "1e999999999"),
        ("((9**64)**64)**64 > 0", "bits", "(9**64)**64"),
        ("((k**64)**64)**64 > 0", "degree", "((k**64)**64)**64"),
        ("krylov(10**9) == 0", "a size may be at most", "krylov(10**9)"),
    ],
)
def test_fault_in_the_claim(text, cause, place):
    message = refusal(text, "k > 0")
    assert cause in message
    assert underlined(message) == place


@pytest.mark.parametrize(
    ("where", "cause", "place"),
    [
        ("k > 0, k + 1", "true or false", "k + 1"),
        ("k, d > 0", "a condition of its own", "k"),
        ("k in Reals", "a domain is", "Reals"),
        ("k in Real, k in Real", "declared twice", "k"),
        ("k > 0, S in Matrix", "cannot be declared", "S"),
        ("k > 0, x in Vector(0)", "a size lies", "0"),
        ("k > 0, x in Vector(10**9)", "a size lies", "10**9"),
        ("k > 0 and x in Vector", "only declares", "x in Vector"),
        ("0 < k < σ", "did you mean `sigma2`?", "σ"),
        ("k > kk", "unknown name `kk`", "kk"),
        ("k in Real, lam(k) > 0", "must be an integer", "lam(k)"),
    ],
)
def test_fault_in_the_conditions(where, cause, place):
    message = refusal("k > 0", where)
    assert cause in message
    assert "  for: " in message
    assert underlined(message) == place


@pytest.mark.parametrize(
    ("let", "cause", "place"),
    [
        (["f(k) = k + rigde(k)"], "did you mean `ridge`?", "rigde"),
        (["f(k) = k", "ridge(k) = ols"], "is built in", "ridge"),
        (["f(k) = k", "f(d) = d"], "defined twice", "f"),
        (["f(k, k) = k"], "named twice", "k, k"),
        (["f(k) == k"], "a definition reads", "f(k) == k"),
        (["f(k) = k", "unused(k) = (k"], "never closed", "("),
        (["f(k) = g(k)", "g(k) = f(k)"], "in terms of itself", "f(k)"),
    ],
)
def test_fault_in_a_definition(let, cause, place):
    message = refusal("f(1) > 0", let=let)
    assert cause in message
    assert "  let: " in message
    assert underlined(message) == place


def test_no_letter_is_an_integer_for_being_an_exponent():
    assert "`r in Integer`" in refusal("(1 + k)**r >= 1 + r*k", "k > 0, 0 <= r <= 2")


def test_text_is_never_run(tmp_path):
    target = tmp_path / "made"
    code = f"open({str(target)!r}, 'w')"
    for arguments in ((code,), ("True", code), ("f > 0", "", f"f = {code}")):
        assert "unknown name `open`" in refusal(*arguments)
    assert not target.exists()


def chain(step, count, first="x + 1"):
    return [
        f"f0(x) = {first}",
        *(f"f{i}(x) = " + step.replace("g", f"f{i - 1}") for i in range(1, count)),
    ]


@pytest.mark.parametrize(
    ("text", "let", "cause"),
    [
        ("", (), "is empty"),
        (None, (), "must be text"),
        ("True", [[]], "must be text"),
        ("1" * (limits.MAX_TEXT_LENGTH + 1), (), "the limit is 10000"),
        ("1" * 5000 + " > 0", (), "4300"),
        ("(" * 4000 + "1" + ")" * 4000, (), "nested more than 60"),
        ("-" * 9000 + "p", (), "nested more than 60"),
        ("abs(" * 61 + "p" + ")" * 61 + " > 0", (), "nested more than 60"),
        ("p" + "+p" * limits.MAX_SUMMANDS + " > 0", (), "over 500 terms"),
        ("p" + "+p" * 4900 + " > 0", (), "over 500 terms"),
        ("True", chain("g(x)", 201), "at most 200 definitions"),
        ("f30(p) > 0", chain("g(x)", 31), "nested more than 24"),
        ("f21(p) > 0", chain("g(2*x) + g(3*x)", 22), "expand to over"),
        ("f21(p) > 0", chain("g(g(x))", 22), "over 160 deep"),
        ("f21(p) > 0", chain("g(x*x)", 22), "degree"),
        ("f21(9) > 0", chain("g(x*x)", 22), "bits"),
        ("f21(p) > 0", chain("g(x + x + x + x)", 22), "written out"),
        ("f(" * 50 + "p" + ")" * 50 + " > 0", "f(x) = x + x", "written out"),
        ("a**b > 0", ("a = 9", "b = 9**9"), "exponent may be at most"),
        ("diff(" * 40 + "mse(ridge(sigma2))" + ", sigma2)" * 40 + " > 0", (), "over"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_past_a_limit(text, let, cause):
    message = refusal(text, let=let)
    assert cause in message
    assert len(message) < 700
