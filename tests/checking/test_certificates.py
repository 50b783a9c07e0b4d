import json

import pytest

import verify
from tests.checking.known import ALWAYS_OPEN, COUNTED, FALSE, FILE, TRUE
from verify.checking.certificates import BUNDLE_FORMAT, certificate_of

CLAIMS = {"proved": TRUE, "refuted": FALSE, "open": ALWAYS_OPEN}


@pytest.fixture(scope="module")
def saved():
    return {v: certificate_of(verify.check(*claim, **COUNTED)) for v, claim in CLAIMS.items()}


@pytest.mark.parametrize("verdict", CLAIMS)
def test_each_kind_of_evidence_replays_from_its_file(tmp_path, verdict):
    found = verify.check(*CLAIMS[verdict], certificate=tmp_path / "c.json", **COUNTED)
    document = json.loads((tmp_path / "c.json").read_text())
    assert (document["claim"], document["for"]) == CLAIMS[verdict]
    assert document["format"].endswith("/1")
    [again] = verify.replay(tmp_path / "c.json").results
    assert (again.verdict, again.proved_up_to) == (verdict, found.proved_up_to)
    assert (again.facts, again.counterexample) == (found.facts, found.counterexample)


def test_definitions_are_part_of_what_is_certified():
    certificate = certificate_of(verify.check("c > 0", let="c = 1"))
    assert verify.replay(certificate)
    assert not verify.replay({**certificate, "let": ["c = -1"]})


@pytest.mark.parametrize(
    ("verdict", "change"),
    [
        ("proved", {"claim": "norm(ridge(k)) < norm(ols)"}),
        ("proved", {"for": "k > -1"}),
        ("proved", {"for": "k > 0, k < 0"}),
        ("proved", {"theorems": []}),
        ("proved", {"claim": "__import__('os')"}),
        ("open", {"claim": "trace(S) <= 2*lam(1)"}),
        ("refuted", {"claim": "alpha(pc(i), pls(q)) <= 100"}),
        ("refuted", {"for": FALSE[1] + ", q > 5"}),
        ("refuted", {"counterexample": None}),
        ("refuted", {"counterexample": {"S": [["-1"]], "ols": ["1"], "i": "1", "q": "1"}}),
    ],
)
def test_an_altered_certificate_does_not_stand(saved, verdict, change):
    replayed = verify.replay({**saved[verdict], **change})
    assert not replayed and len(replayed.results) == 0
    assert replayed.to_json()["results"][0]["reason"]


def test_one_bad_certificate_fails_a_file_of_them(tmp_path):
    (path := tmp_path / "paper.toml").write_text(FILE)
    verify.check(path, certificate=tmp_path / "all.json", **COUNTED)
    bundle = json.loads((tmp_path / "all.json").read_text())
    assert [r.name for r in verify.replay(bundle).results] == ["shrinks", "erratum", "out-of-reach"]
    bundle["certificates"][1]["claim"] = "trace(S) > 0"
    replayed = verify.replay(bundle)
    assert not replayed and "2 of 3 certificates stand" in str(replayed)


def test_a_lemma_that_stood_in_one_certificate_is_not_trusted_once_altered_in_the_next():
    sound = certificate_of(verify.check("dot(snr(q), ols) + 1 > 0", "1 <= q <= qstar", **COUNTED))
    lemma, *rest = sound["theorems"]
    changes = {"claim": f"not ({lemma['claim']})"}, {"proof": {**lemma["proof"], "lines": []}}
    altered = [{**sound, "theorems": [lemma | change, *rest]} for change in changes]
    replayed = verify.replay({"format": BUNDLE_FORMAT, "certificates": [sound, *altered, sound]})
    assert rest and [not c.objection for c in replayed.certificates] == [True, False, False, True]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[" * 5000,
        "[]",
        '{"format": "verify-certificates/1", "certificates": []}',
        '{"format": "verify-proof/2", "claim": "p > 0", "for": ""}',
        '{"format": "verify-proof/1", "claim": "p > 0", "for": "", "let": [1]}',
    ],
    ids=range(6),
)
def test_what_is_no_certificate_is_bad_input(tmp_path, content):
    (tmp_path / "c.json").write_text(content)
    with pytest.raises(verify.InputError):
        verify.replay(tmp_path / "c.json")


def test_a_replay_that_runs_out_of_time_is_no_judgement(saved):
    endless = {**saved["refuted"], "claim": "sum(1/i**2 for i in range(1, 10**15)) < 0", "for": ""}
    with pytest.raises(verify.InputError, match="not checked to its end"):
        verify.replay(endless, seconds=0.1)
