"""Files that are easily misread, through the commands, each with its right result."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verify.cli import app


@pytest.fixture(autouse=True)
def among_the_files(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "faults")


def run(words):
    return CliRunner().invoke(app, words.split())


def fitted(words):
    result = run(f"fit {words} --estimator ols --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit open-quote.csv --drop note", "row 4: a quote"),
        ("fit total-row.csv --response y", "row 9 (`Total`) looks like a total"),
        ("fit units-row.csv", "row 2 has no numbers (`degC`); if it holds units"),
        ("fit wavelengths.csv", "--header"),
        ("simulate --design wavelengths.csv", "--header"),
        ("fit no-response.csv", "--response"),
        ("fit two-responses.csv", "--response"),
        ("fit two-responses.csv --response sugar,acid", "one response is fitted"),
        ("fit two-responses.csv --response sugar --response acid", "one response is fitted"),
        ("fit missing.csv", "row 3, column `y`: the value is missing (`NA`); --complete-rows"),
        ("simulate --drop-rows 2", "no rows or columns to choose"),
        ("check pd(S) --drop-rows 2", "--drop-rows says how to read data"),
    ],
)
def test_refused(words, message):
    result = run(words)
    assert result.exit_code == 2
    assert message in " ".join(result.output.split())


@pytest.mark.parametrize(
    ("words", "rows", "response", "predictors"),
    [
        ("cp1252.csv", 7, "y", "Température °C,Dichte,µ"),
        ("utf16.txt", 7, "y", "a,b,c"),
        ("quoted-semicolons.csv", 4, "y", "x"),
        ("units-row.csv --drop-rows 2", 6, "y", "temp,flow,density"),
        ("wavelengths.csv --response 900", 7, "900", "902,904,906"),
        ("total-row.csv --keep-rows 9", 8, "y", "temp,flow rate,density"),
    ],
)
def test_loaded(words, rows, response, predictors):
    found = fitted(words)
    assert (found["n"], found["response"]) == (rows, response)
    assert list(found["fits"]["ols"]["coef"]) == predictors.split(",")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("numeric-header.csv --response 906", [0.25554996, -0.59433812, 0.55801781, 0.10070534]),
        ("missing.csv --complete-rows", [-0.4606061, 1.0606061, 0.9575758]),
        ("total-row.csv --drop-rows 9", [-442.276]),
        ("one-text-cell.xlsx", [3.5 - 3.125 * 10.5625 / 8.1875, 1.29008]),
    ],
)
def test_coefficients(words, expected):
    ols = fitted(words)["fits"]["ols"]
    found = [float(x) for x in (ols["intercept"], *ols["coef"].values())]
    assert found[: len(expected)] == pytest.approx(expected, rel=4e-6)


@pytest.mark.parametrize(
    "command", ["fit", "factors", "simulate --reps 2 --design", "check pd(S) --data"]
)
def test_every_command_says_which_rows_it_left_out(command):
    result = run(f"{command} missing.csv --complete-rows --drop-rows 7 --separator ,")
    assert result.exit_code == 0
    assert "Row 3 is left out for a missing value." in result.output
    assert "Row 7 is left out as asked." in result.output
