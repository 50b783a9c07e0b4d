"""No command writes over one of its inputs or other outputs, by any name or link."""

import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

import verify
from verify.cli import app
from verify.runtime.files import require_safe

DATA = "y,x\n1,1\n2,3\n4,4\n9,5\n"
CLAIMS = '[[claim]]\nclaim = "pd(S)"\n'


@pytest.fixture(autouse=True)
def inputs_are_unchanged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text(DATA)
    Path("c.toml").write_text(CLAIMS)
    Path("sub").mkdir()
    Path("soft.svg").symlink_to("d.csv")
    Path("hard.svg").hardlink_to("d.csv")
    Path("hard.toml").hardlink_to("c.toml")
    Path("here").symlink_to(".")
    Path("dangling").symlink_to("new")
    yield
    assert (tmp_path / "d.csv").read_text() == (tmp_path / "hard.svg").read_text() == DATA
    assert (tmp_path / "c.toml").read_text() == (tmp_path / "hard.toml").read_text() == CLAIMS


def is_refused(words):
    result = CliRunner().invoke(app, words.split())
    return result.exit_code == 2 and "overwritten" in result.output


@pytest.mark.parametrize("name", ["d.csv", "sub/../d.csv", "here/d.csv", "soft.svg", "hard.svg"])
def test_data_by_any_name(name):
    for command in ("fit", "factors", "simulate --design", "check pd(S) --data"):
        assert is_refused(f"{command} d.csv --tex {name}")
        assert is_refused(f"{command} {name} --tex d.csv")
    assert is_refused(f"fit d.csv --plot {name}")
    assert is_refused(f"simulate --design d.csv --checkpoint {name}")
    with pytest.raises(verify.InputError, match="overwritten"):
        verify.simulate("d.csv", checkpoint=name)


@pytest.mark.parametrize(
    "words",
    [
        "check c.toml --tex hard.toml",
        "check c.toml --certificate here/c.toml",
        "check c.toml --checkpoint hard.toml",
        "check pd(S) --tex new --certificate dangling",
        "check pd(S) --checkpoint NEW --certificate here/new",
        "fit cement --tex a.svg --plot sub/../a.svg",
        "simulate --checkpoint new --tex new",
        "papers --out sub --certificate sub/report.tex",
        "papers --out fresh --checkpoint here/fresh/figure-2.pdf",
    ],
)
def test_claim_files_and_two_outputs(words):
    assert is_refused(words)


def test_a_link_in_the_report_folder():
    Path("sub/report.pdf").symlink_to("../saved.json")
    assert is_refused("papers --out sub --checkpoint saved.json")


def test_a_result_remembers_its_file(tmp_path):
    results = [
        verify.fit("d.csv", estimator="ols"),
        verify.factors(Path("d.csv"), estimator="pls(1)"),
        verify.factors("d.csv", estimator="pls(1)", float64=True),
        verify.simulate("d.csv", estimator="ols", reps=2),
    ]
    os.chdir("sub")
    for result in results:
        with pytest.raises(verify.InputError, match="overwritten"):
            result.plot(tmp_path / "soft.svg")


def test_what_loses_nothing_is_allowed():
    require_safe(os.devnull, os.devnull, "new", "sub/new", None, inputs=[Path("d.csv")])
    assert not is_refused("fit cement --estimator ols --tex cement")
    assert Path("cement").read_text().startswith("\\documentclass")
