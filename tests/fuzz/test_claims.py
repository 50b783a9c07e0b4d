"""Whatever the text or the file, reading gives a claim or an `InputError`, and runs nothing."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.caps import capped
from verify.errors import InputError
from verify.exact import Point, witness
from verify.language import parse_claim, read_claim_file
from verify.language.syntax.definitions import builtin_names
from verify.runtime.budget import OutOfBudget, time_limit

SAMPLE = (Path(__file__).parents[1] / "claims.toml").read_text(encoding="utf-8")
CLAIMS = [(table["claim"], table.get("for", "")) for table in tomllib.loads(SAMPLE)["claim"]]
CLAIMS += [
    ("f(q, k) > g(0) + diff(f(p, k), k)", "k > 0, q >= 1"),
    (
        "x.T @ [[2, 1], [1, 1]] @ x >= var(dot(x, ols)) if k > 0 else undefined",
        "k > 0, x in Vector",
    ),
]
LET = ["f(j, k) = k if j == 0 else lam(1)*f(j - 1, k)", "g(k) = diff(var(ridge(k)), k)"]
SMALL_FILE = """\
let = ["f(k) = 2*k"]
[[claim]]
name = "doubling"
claim = 'f(k) > k'
for = "k > 0"  # a comment
expect = "proved"
[[claim.step]]
claim = \"""pd(S)\"""
"""
VALUES = {"S": [[4, 0], [0, 1]], "ols": [1, 2], "beta": [1, 0], "sigma2": 1, "n": 4, "x": [1, 1]}
POINT = Point(VALUES | {"W": [[1], [2]], "q": 1, "u": 1, "i": 1, "k": 1, "k1": 1, "k2": 2, "d": 0})

NAMES = st.sampled_from([*sorted(builtin_names()), "f", "g", "j", "k", "q", "x", "W", "undefined"])
NUMBERS = st.sampled_from(["0", "1", "2", "0.5", "64", "1000", "1e-400", "1e1200", "True", "1j"])
OPERATORS = st.sampled_from(
    ["+", "-", "*", "/", "@", "**", "^", "<", "<=", "==", "!=", "and", "or", "in", ",", "%", ":="]
)
OTHERS = st.sampled_from(
    [*"()[]{}.'\"\\#=\n\0²σ", ".T", "not", "for", "if", "else", "lambda", "await"]
)
TOKENS = st.one_of(NAMES, NUMBERS, OPERATORS, OTHERS, st.text(max_size=2))
OFTEN = settings(max_examples=5 * settings().max_examples)


def compound(parts):
    return st.one_of(
        st.builds("({} {} {})".format, parts, OPERATORS, parts),
        st.builds("{}({})".format, NAMES, st.lists(parts, max_size=3).map(", ".join)),
        st.builds("{}({} for j in range({}, {}))".format, NAMES, parts, parts, parts),
        st.builds("({} if {} else {})".format, parts, parts, parts),
        st.builds("[{}, {}]".format, parts, parts),
        st.builds("({}).T".format, parts),
    )


FORMULAS = st.recursive(NAMES | NUMBERS, compound, max_leaves=6)


@st.composite
def edited(draw, text):
    """The text with a token or two replaced. A like for a like most often gets past the parser."""
    tokens = re.findall(r"\w+|\*\*|[<>=!]=|\S", text) or [""]
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(tokens) - 1))
        alike = NAMES | NUMBERS | FORMULAS if tokens[at].isalnum() else OPERATORS
        tokens[at] = draw(alike if draw(st.integers(0, 4)) else TOKENS)
    return " ".join(tokens).replace(" . ", ".").replace("0.5", " 0.5")


def read_and_evaluate(text, where, let):
    with capped(), suppress(InputError, OutOfBudget):
        claim = parse_claim(text, where, let)
        assert str(claim.body)
        with time_limit(1):
            witness(claim, POINT)


@OFTEN
@given(st.text() | st.lists(TOKENS).map(" ".join) | FORMULAS, st.integers(0, 2))
def test_any_text(text, place):
    parts = ["f(q, k) > 0", "k > 0, q > 0, x in Vector", LET[0]]
    parts[place] = f"f(j, k) = {text}" if place == 2 else text
    read_and_evaluate(*parts)


@OFTEN
@given(st.sampled_from(CLAIMS), st.sampled_from((0, 0, 0, 1, 2, 3)), st.data())
def test_edited_claims(claim, place, data):
    parts = [*claim, *LET]
    parts[place] = data.draw(edited(parts[place]))
    read_and_evaluate(parts[0], parts[1], parts[2:])


@given(
    FORMULAS,
    st.sampled_from(["({0} + {0})", "f({0}, {0})", "diff({0}, k)", "mean({0})"]),
    st.data(),
)
def test_nested_text(formula, wrapper, data):
    let = [f"h0(x) = {wrapper.format('x')}", *(f"h{i + 1}(x) = h{i}(h{i}(x))" for i in range(9))]
    text = f"h{data.draw(st.integers(0, 9))}(k*{formula}) == 0"
    read_and_evaluate(text, "k > 0, q > 0, x in Vector", [*LET, *let])


def read_file(folder, content):
    path = folder.getbasetemp() / "fuzzed.toml"
    path.write_bytes(content)
    with capped():
        try:
            assert read_claim_file(path).entries
        except InputError as refusal:
            assert str(refusal).startswith(str(path))


@OFTEN
@given(
    st.integers(0, len(SMALL_FILE)),
    st.integers(0, 20),
    st.binary(max_size=4) | TOKENS.map(str.encode),
)
def test_damaged_files(tmp_path_factory, start, length, patch):
    content = SMALL_FILE.encode()
    read_file(tmp_path_factory, content[:start] + patch + content[start + length :])


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(part)}" for key, part in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


KEYS = st.sampled_from(
    [
        "claim",
        "for",
        "let",
        "name",
        "note",
        "by",
        "use",
        "expect",
        "cite",
        "step",
        "format",
        "title",
    ]
)
TEXTS = st.sampled_from(["pd(S)", "k > 0", "proved", "", *LET]) | FORMULAS
ANY = st.recursive(
    TEXTS | st.integers() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False),
    lambda parts: st.lists(parts, max_size=2) | st.dictionaries(KEYS, parts, max_size=3),
    max_leaves=5,
)


@OFTEN
@given(st.dictionaries(KEYS, ANY, max_size=1), st.dictionaries(KEYS, ANY, max_size=2))
def test_valid_toml_of_any_shape(tmp_path_factory, top, table):
    document = {"claim": [{"claim": "pd(S)"} | table]} | top
    lines = (f"{key} = {as_toml(value)}" for key, value in document.items())
    read_file(tmp_path_factory, "\n".join(lines).encode())
