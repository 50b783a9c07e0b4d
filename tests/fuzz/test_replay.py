"""A damaged certificate stands, falls or is refused: no crash, and no false verdict."""

import copy
import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from tests.fuzz.caps import capped
from verify.checking.certificates import certificate_of
from verify.errors import InputError

# A true claim, its conditions, and a false claim that is one small step away.
PROOFS = [
    ("k/(1 + k) <= k", "k >= 0", "k/(1 + k) < k"),
    ("var(ridge(k)) <= var(ols)", "k >= 0", "var(ridge(k)) < var(ols)"),
    ("ridge(k) == ols - k*inv(S + k*I) @ ols", "k > 0", "ridge(k) == ols + k*inv(S + k*I) @ ols"),
    ("dot(snr(q), pls(q)) > 0", "1 <= q <= qstar", "dot(snr(q), pls(q - 1)) > 0"),
    ("alpha(pc(p), pls(q)) <= 1", "1 <= q <= qstar", "alpha(pc(p), pls(q)) < 1"),
]
# A false claim, its conditions, and a true one that is one small step away.
COUNTEREXAMPLES = [
    ("alpha(pc(i), pls(q)) <= 1", "1 <= i <= p, 1 <= q <= qstar", "alpha(pc(i), pls(qstar)) <= 1"),
    ("proj(W, S).T == proj(W, S)", "W in Matrix(p, q)", "proj(W, I).T == proj(W, I)"),
    ("norm2(y) <= norm2(X @ ols)", "", "norm2(y) >= norm2(X @ ols)"),
]
OFTEN = settings(max_examples=10 * settings().max_examples)
ODD = [
    None,
    True,
    -1,
    0,
    10**6,
    10**30,
    0.5,
    float("inf"),
    "",
    "1/0",
    "1e999",
    "9" * 5000,
    [],
    {},
    [[]],
]


@cache
def certificate(text, where):
    result = verify.check(text, where, seconds=120, cases=2000, max_p=3)
    return json.loads(json.dumps(certificate_of(result)))


def places(container):
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from places(container[key])


def damage(document, rng):
    found = list(places(document))
    container, key = rng.choice(found)
    old = container[key]
    alike = [other[at] for other, at in found if type(other[at]) is type(old)]
    match rng.randrange(6):
        case 0:
            del container[key]
        case 1:
            container[key] = copy.deepcopy(rng.choice(ODD))
        case 2 if isinstance(container, list):
            container.insert(key, copy.deepcopy(old))
        case 3 if isinstance(old, int):
            container[key] = old + rng.choice((1, -1))
        case 3 if isinstance(old, str):
            container[key] = rng.choice(("-" + old, old + "0", old[1:]))
        case _:
            container[key] = copy.deepcopy(rng.choice(alike))


def replayed(document):
    """The results that stand."""
    with capped():
        try:
            replay = verify.replay(document, seconds=5)
        except InputError:
            return []
        assert repr(replay)
        json.dumps(replay.to_json())
        return list(replay.results)


@pytest.mark.parametrize("case", PROOFS + COUNTEREXAMPLES, ids=lambda case: case[0])
def test_an_undamaged_certificate_stands_for_its_own_claim_only(case):
    text, where, other = case
    saved = json.dumps(certificate(text, where))
    assert verify.replay(json.loads(saved)).stands
    assert not verify.replay(json.loads(saved.replace(text, other))).stands


@OFTEN
@given(
    st.sampled_from(PROOFS + COUNTEREXAMPLES),
    st.booleans(),
    st.integers(1, 3),
    st.randoms(use_true_random=True),
)
def test_damaged_certificates(case, for_the_other_claim, count, rng):
    text, where, other = case
    saved = json.dumps(certificate(text, where))
    document = json.loads(saved.replace(text, other) if for_the_other_claim else saved)
    for _ in range(count):
        damage(document, rng)
    for result in replayed(document):
        if (result.claim.text, result.claim.where) == (other, where):
            assert result.verdict == ("refuted" if case in PROOFS else "proved")


@given(st.binary(max_size=200) | st.sampled_from([b"[" * 200_000, b"1" * 200_000, b'"\\ud800"']))
def test_a_file_that_is_no_certificate_is_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_bytes(content)
    with capped(), pytest.raises(InputError):
        verify.replay(path)
