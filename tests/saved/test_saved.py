"""Files saved with a release open, whole, in every later one."""

import json
import lzma
import shutil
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


def test_a_checkpoint_of_claims_resumes(tmp_path):
    saved = tmp_path / "run.json"
    saved.write_bytes(lzma.decompress((HERE / "0.1.0-check.json.xz").read_bytes()))
    # With no time for any work, each verdict can only come from the file.
    results = verify.check(HERE / "format-1.toml", checkpoint=saved, seconds=1e-6)
    assert [r.verdict for r in results] == ["open", *["proved"] * 3, "open", "refuted"]


def test_a_checkpoint_of_a_simulation_resumes(tmp_path):
    design = [[1, 2], [2, 1], [3, 5], [4, 3], [5, 6], [6, 5]]
    options = {"beta": [1, 1], "sigma2": 4, "estimator": ["ridge(1)", "pls(1)"], "reps": 6000}
    saved = shutil.copy(HERE / "0.1.0-simulation.json", tmp_path)
    resumed = verify.simulate(design, checkpoint=saved, **options).results
    assert Path(saved).read_bytes() == (HERE / "0.1.0-simulation.json").read_bytes()
    for old, new in zip(resumed, verify.simulate(design, **options).results, strict=True):
        assert (old.mse, old.se, old.var) == pytest.approx((new.mse, new.se, new.var), rel=1e-9)
