"""The report of `verify papers --out`."""

import pytest

import verify
from tests.report.tex import complaints, needs_tex
from verify.report.latex import text


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Written as on a machine with no TeX."""
    folder = tmp_path_factory.mktemp("report")
    (folder / "report.pdf").write_text("from an earlier run")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        return verify.papers(out=folder, seconds=120), folder / "report.tex"


def test_every_statement_is_there_with_its_verdict(written):
    results, path = written
    source = path.read_text()
    for result in results:
        kinds = ("theorem", "lemma") if result.proved else ("claim",)
        assert any(rf"\begin{{{kind}}}[{{{text.code(result.name)}" in source for kind in kinds)
    assert source.count("[Counterexample]") == sum(r.verdict == "refuted" for r in results)
    assert "not proved" not in source
    assert not path.with_suffix(".pdf").exists()


def test_the_posters_formula_is_derived(written):
    variance = r"\frac{\lambda_i(k + n - 1)^2}{(\lambda_i + k)^2(n - 1)^2}"
    assert variance in written[1].read_text().partition("standardised design, derived")[2]


def test_each_papers_figures_and_tables_are_in_its_section(written):
    path = written[1]
    first, _, second = path.read_text().partition(r"\section{Chen and Emura}")
    assert all(f"figure-{number}.pdf" in first for number in range(1, 5))
    assert all(number in second for number in ("64.14", "89.324", "884.5616"))
    assert len(list(path.parent.glob("*.pdf"))) == 6


@needs_tex
def test_it_compiles_with_no_overfull_line(written):
    assert complaints(written[1]) == []
