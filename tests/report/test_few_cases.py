"""A handful of cases never passes for evidence."""

import pytest

import verify
from verify.checking.result import Result
from verify.language import Entry
from verify.report.latex.claims import claims_document
from verify.report.terminal.one_result import verdict_lines


@pytest.mark.parametrize(
    ("by_p", "terminal", "latex"),
    [
        ({1: 3, 2: 4}, "7 valid cases, too few to be evidence.", "to be evidence: only 7."),
        ({1: 9000, 2: 500, 3: 9, 4: 0}, "too few past p = 2 to be", "too few had $p > 2$"),
        ({1: 900, 8: 100, 34: 0}, "1,000 valid cases.", "1,000 cases tried."),
        ({2: 1000}, "1,000 valid cases.", "1,000 cases tried."),
    ],
)
def test_the_count_says_what_it_is_worth(by_p, terminal, latex):
    entry = Entry("claim", "trace(S) > 0", "", ())
    result = Result(entry, reason="no", cases=sum(by_p.values()), cases_by_p=(*by_p.items(),))
    assert terminal in " ".join(verdict_lines(result))
    assert latex in " ".join(claims_document([result], title="", fragment=True).split())


def test_the_count_at_each_p_survives_a_checkpoint(tmp_path):
    def search(cases, **more):
        return verify.check("trace(S) > 0", only="search", cases=cases, **more)

    search(20, checkpoint=tmp_path / "run")
    resumed = search(3000, checkpoint=tmp_path / "run")
    assert resumed.cases_by_p == search(3000).cases_by_p
    assert sum(count for _, count in resumed.cases_by_p) == resumed.cases
