"""Files saved with a release open, whole, in every later one."""

import json
import lzma
from collections import Counter
from pathlib import Path

import pytest

import verify
from verify.language import read_claim_file

HERE = Path(__file__).parent


def test_format_1_still_opens():
    entries = read_claim_file(HERE / "format-1.toml").entries
    replayed = verify.replay(HERE / "format-1.json")
    assert replayed.stands
    assert [(r.name, r.entry.text) for r in replayed.results] == [(e.name, e.text) for e in entries]
    assert [r.verdict for r in replayed.results] == [*["proved"] * 4, "open", "refuted"]
    assert replayed.results["bounded"].proved_up_to == 3
    assert [step.by for step in entries[2].steps] == ["induction on j"]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("papers", {"proved": 102, "refuted": 12}),
        ("textbook", {"open": 41, "proved": 7, "refuted": 9}),
    ],
)
def test_the_certificates_of_the_first_release_replay(name, counts):
    replayed = verify.replay(
        json.loads(lzma.decompress((HERE / f"0.1.0-{name}.json.xz").read_bytes()))
    )
    assert replayed.stands
    assert Counter(result.verdict for result in replayed.results) == counts
