"""The commands, and what they print, typeset and draw."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.numerics.test_reader import BODY
from verify import factors, fit, simulate
from verify.report.latex.document import compile_pdf, document
from verify.report.paper_figures import write_sections

ODD_NAMES = "y,$a_1^{2$,[bold]x\\input{z},*熱 & 100%,\x1b[31m_red"
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def verify(*words):
    command = [sys.executable, "-m", "verify", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_factors_prints_the_contracts_json():
    done = verify("factors", "--eigenvalues", "2,1", "--ols", "1,0", "--directions", "pc",
                  "--estimator", "ridge( 2)", "--digits", 3, "--json")  # fmt: skip
    shown = json.loads(done.stdout)
    assert (shown["qstar"], shown["factors"]) == (1, {"ridge( 2)": ["0.500", "0/0"]})


def test_fit_prints_the_contracts_json_and_writes_its_files(tmp_path):
    data, tex, plot = (tmp_path / name for name in ("data.csv", "fit.tex", "fit.svg"))
    data.write_text(f"{ODD_NAMES}\n{BODY}", encoding="utf-8")
    options = [
        "--estimator",
        "pls(2)",
        "--estimator",
        "ridge(1)",
        "--no-intercept",
        "--scale",
        "sd",
    ]
    done = verify("fit", data, *options, "--json", "--tex", tex, "--plot", plot)
    shown = json.loads(done.stdout)
    assert (
        shown == fit(data, estimator=["pls(2)", "ridge(1)"], intercept=False, scale="sd").to_json()
    )
    assert (shown["scale"], shown["fits"]["pls(2)"]["intercept"]) == ("sd", "0")
    assert shown["fits"]["pls(2)"]["mse"] is None
    assert r"\input{z}" not in tex.read_text(encoding="utf-8")
    assert "<svg" in plot.read_text(encoding="utf-8")
    assert "\x1b" not in str(fit(data)) and "[bold]x" in str(fit(data))


def test_simulate_runs_a_grid():
    grid = ["--rho", "0.5,0.9", "--sigma2", 1, "--sigma2", 4, "--reps", 100, "--estimator", "ols"]
    shown = json.loads(verify("simulate", "--design", "mcdonald-galarneau", *grid, "--json").stdout)
    settings = [(risk["setting"]["rho"], risk["setting"]["sigma2"]) for risk in shown["results"]]
    assert settings == [(0.5, 1), (0.5, 4), (0.9, 1), (0.9, 4)]


@pytest.mark.parametrize(
    ("words", "message"),
    [(["fit", "cement", "--plot", "a.gif"], "ends in .pdf"), (["factors"], "give either data")],
)
def test_bad_input_exits_with_2(words, message):
    done = verify(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_plots_show_the_results_numbers():
    found = factors("cement", estimator=["pcr(2)", "liu(0.5)"])
    drawn = [line.get_ydata() for line in found.plot().axes[0].lines]
    assert np.array_equal(drawn, np.array([*found.factors.values()], float))

    best = fit("cement", estimator="ridge(k_mse)")
    mse = best.plot().axes[1].lines[0].get_ydata()
    assert min(mse) == pytest.approx(float(best["ridge(k_mse)"].mse), rel=0.01)
    assert min(mse) >= best["ridge(k_mse)"].mse


def test_a_notebook_gets_typeset_numbers():
    table = factors("cement", estimator="pcr(1)", digits=3)._repr_markdown_()
    assert r"| $-1.69\times10^{-6}$ |" in table


def compiles_cleanly(folder, source):
    (folder / "out.tex").write_text(source, encoding="utf-8")
    return "Overfull" not in compile_pdf(folder / "out.tex")[1]


@needs_tex
def test_tables_compile_and_fit_the_page(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text(f"{ODD_NAMES}\n{BODY}", encoding="utf-8")
    long = "inv(S + HKB*I) @ inv(S + HKB*I) @ (S @ S + 2*HKB*S) @ ols"
    results = [
        factors(data, vectors=True),
        factors("detergent", estimator=["pcr(3)", "ridge(1e9)"], digits=120),
        fit(data, estimator=["ols", "ridge(HKB)", "pls(2)", long], digits=30),
        simulate("mcdonald-galarneau", n=[20, 30], sigma2=[1e-12, 1e12], reps=50),
    ]
    body = "\n".join(result.to_latex(fragment=True) for result in results)
    assert compiles_cleanly(tmp_path, document(body))


def test_the_papers_sections(tmp_path):
    sections = write_sections(tmp_path)
    assert all(f"figure-{number}.pdf" in sections["druilhet-mom"] for number in range(1, 5))
    assert len(list(tmp_path.glob("*.pdf"))) == 6
    assert all(number in sections["chen-emura"] for number in ("64.14", "89.324", "884.5616"))
