import pytest

import verify
import verify.prove
from tests.checking.known import ALWAYS_OPEN, COUNTED, FALSE, FALSE_FROM_13, FALSE_STEP, FILE, TRUE
from verify.exact import Point, refute

pytestmark = pytest.mark.usefixtures("processor_clock")


def test_a_true_claim_is_proved_and_names_its_grounds():
    result = verify.check(*TRUE)
    assert result and result.verdict == "proved"
    assert result.proved.claim == result.claim
    assert result.facts and result.assumed == ("S + k*I invertible",)
    assert (result.proved_up_to, result.reason, result.counterexample) == (None, None, None)


def test_a_false_claim_comes_with_a_point_that_refutes_it():
    result = verify.check(*FALSE)
    assert not result and result.verdict == "refuted"
    assert refute(result.claim, Point(result.counterexample)).point.p == 2
    assert (result.proved_up_to, result.reason) == (None, None)


def test_an_open_claim_says_how_far_it_is_known():
    result = verify.check(*ALWAYS_OPEN, **COUNTED)
    assert not result and result.verdict == "open"
    assert result.proved_up_to == 3 and result.cases >= 2000 and result.reason


def test_a_claim_that_holds_at_small_p_is_refuted_at_the_first_that_fails():
    result = verify.check(*FALSE_FROM_13, seconds=60)
    assert result.refuted.point.p == 13 and result.proved_up_to is None


def test_bounds_on_p_never_change_what_proved_means():
    below = verify.check(*FALSE_FROM_13, max_p=4, **COUNTED)
    assert (below.verdict, below.proved_up_to) == ("open", 4)
    above = verify.check("p >= 2", min_p=2, max_p=3, **COUNTED)
    assert (above.verdict, above.proved_up_to) == ("open", None)


def test_min_p_bounds_the_counterexample():
    assert verify.check("trace(S) > 1", min_p=3).refuted.point.p == 3


def test_only_search_proves_nothing():
    result = verify.check(*TRUE, only="search", **COUNTED)
    assert (result.verdict, result.proved_up_to) == ("open", None) and result.cases >= 2000


def test_only_prove_refutes_nothing():
    result = verify.check("p < 3", only="prove")
    assert (result.verdict, result.proved_up_to, result.cases) == ("open", 2, 0)
    assert verify.check("p < 0", only="prove").verdict == "open"


@pytest.mark.parametrize("only", [None, "prove"])
@pytest.mark.parametrize("claim", [("k > 0", "k > 1, k < 0"), ("1/(sigma2 - sigma2) == 1", "")])
def test_with_no_witness_a_claim_is_open(claim, only):
    result = verify.check(*claim, only=only, seconds=0.3)
    assert (result.verdict, result.proved_up_to) == ("open", None)
    assert "no exact point" in result.reason


def test_a_count_of_cases_that_cannot_be_met_still_ends():
    assert verify.check("p > 0", "p > 2", max_p=2, only="search", cases=10).cases == 0


def test_the_time_limit_ends_a_claim_that_never_would():
    result = verify.check("sum(1/i**2 for i in range(1, 10**15)) < 2", seconds=0.3)
    assert result.verdict == "open"


def test_conditions_and_definitions_may_be_lists():
    result = verify.check("b(k) == ridge(2*k)", ["k > 0", "k < 1"], ["b(k) = ridge(k + k)"])
    assert result.verdict == "proved" and result.entry.where == "k > 0, k < 1"


def test_a_file_gives_a_result_for_each_claim(tmp_path):
    (path := tmp_path / "paper.toml").write_text(FILE)
    results = verify.check(path, **COUNTED)
    assert [result.verdict for result in results] == ["proved", "refuted", "open"]
    assert results and results["erratum"] is results[1]


def test_a_false_step_is_named_with_its_own_counterexample(tmp_path):
    (path := tmp_path / "paper.toml").write_text(FALSE_STEP)
    results = verify.check(path, **COUNTED)
    step = results[0].failed_step
    assert not results and results[0].verdict == "open"
    assert step.entry.name == "factors-are-small" and step.refuted.claim == step.entry.claim
    assert results[0].to_json()["failed_step"]["counterexample"]["k"]
    assert "factors-are-small is false" in results[0].reason


def test_a_true_step_that_is_too_hard_is_not_called_false(tmp_path):
    hard = FALSE_STEP.replace("lam(i)/(lam(i) + k) <= 1/2", "p < 1e9")
    (path := tmp_path / "paper.toml").write_text(hard)
    result = verify.check(path, **COUNTED)[0]
    assert result.failed_step.refuted is None and "was not proved" in result.reason


def test_stored_theorems_can_be_switched_off():
    claim = ("dot(snr(q), ols) + 1 > 0", "1 <= q <= qstar")
    assert len(verify.check(*claim, only="prove", seconds=60).proved.theorems) > 1
    alone = verify.check(*claim, only="prove", theorems=False, max_p=1, seconds=1)
    assert alone.proved is None or len(alone.proved.theorems) == 1


def test_a_fault_in_a_prover_is_never_silent_and_never_a_verdict(monkeypatch):
    def broken(*arguments, **options):
        raise ZeroDivisionError

    monkeypatch.setattr(verify.prove, "prove_every_p", broken)
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        assert verify.check(*FALSE_FROM_13, seconds=60).verdict == "refuted"
    with pytest.raises(ZeroDivisionError):
        verify.check(*ALWAYS_OPEN, **COUNTED)


@pytest.mark.parametrize(
    "options",
    [
        {"seconds": 0},
        {"seconds": float("nan")},
        {"seconds": float("inf")},
        {"only": "both"},
        {"min_p": 0},
        {"min_p": 3, "max_p": 2},
        {"cases": 0},
        {"cases": 5, "only": "prove"},
        {"seed": 1.5},
        {"jobs": 0},
        {"let": [3]},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(verify.InputError):
        verify.check(*TRUE, **options)


def test_a_result_typesets_itself_in_a_notebook():
    assert r"\hat" in verify.check(*TRUE)._repr_markdown_()


def test_proofs_by_dimension_give_way_to_a_counterexample_above_them(tmp_path):
    # A claim that is expected to be proved meets the provers before most of the search.
    (path := tmp_path / "paper.toml").write_text(
        f'[[claim]]\nclaim = "{FALSE_FROM_13[0]}"\nexpect = "proved"\n'
    )
    statuses = []
    [result] = verify.check(path, seconds=60, progress=statuses.append)
    assert any("proved up to p" in status for status in statuses)
    assert (result.verdict, result.proved_up_to) == ("refuted", None)
