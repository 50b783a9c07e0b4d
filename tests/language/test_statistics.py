"""`median` and `geomean`: exactly, in the search, in proofs, on data and in a simulation."""

import statistics
from fractions import Fraction

import pytest

import verify
from verify.exact import TooLarge, Undefined
from verify.language import parse_claim
from verify.search import run_round
from verify.strategies import Model

EACH = "for i in range(1, p + 1)"
ENTRIES = f"median(dot(unit(i), ols) {EACH})"
RULE = "sigma2_hat/dot(pc(i), ols)**2"
MODEL = Model({"S": [[3, 1, 0], [1, 2, 0], [0, 0, 1]], "ols": [9, -2, 4]})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (ENTRIES, 4),
        (f"median(dot(unit(i), ols) {EACH} if i < 3)", Fraction(7, 2)),
        ("median(i for i in range(4))", Fraction(3, 2)),
        (f"geomean(dot(unit(i), ols) {EACH} if dot(unit(i), ols) > 0)", 6),
        ("geomean(2**i/3 for i in range(3))", Fraction(2, 3)),
        ("geomean(i for i in range(5))", 0),
        ("geomean(4**i for i in range(6))", 32),
    ],
)
def test_exactly(text, value):
    assert MODEL.value(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "median(i for i in range(0))",
        "geomean(i - 3 for i in range(2))",
        f"median(i {EACH} if i > p)",
    ],
)
def test_undefined(text):
    with pytest.raises(Undefined):
        MODEL.value(text)


def test_a_root_that_is_no_exact_number_is_refused():
    assert MODEL.holds("geomean(i for i in range(1, 5))**4 == 24")
    with pytest.raises(TooLarge, match="order 3"):
        MODEL.value("geomean(i for i in range(1, 4))")


def test_a_definition_of_the_same_name_still_stands():
    assert MODEL.value("median(2) + geomean", let=["median(x) = x", "geomean = 1"]) == 3


def test_the_search_does_not_take_the_entries_of_ols_for_its_principal_coordinates():
    """Where S is diagonal and ordered, the two are the same."""
    claim = parse_claim(f"{ENTRIES} == median(dot(pc(i), ols) {EACH})", "p == 3")
    assert any(run_round(claim, 0, number).refuted for number in range(20))


def test_verdicts():
    options = {"cases": 2000, "seconds": 60, "theorems": False}
    below_mean = verify.check(f"median(lam(i) {EACH}) <= trace(S)/p", **options)
    assert below_mean.refuted.point.p == 3
    assert verify.check(f"median(lam(i) {EACH}) <= lam(1)", **options).proved_up_to == 3
    assert verify.check(f"geomean(lam(i) {EACH}) >= trace(S)/p", **options).verdict == "refuted"
    assert verify.check(f"geomean(lam(i) {EACH}) <= trace(S)/p", **options).verdict == "open"


def coefficients(estimator):
    fitted = verify.fit("cement", estimator=estimator, digits=12).to_json()
    return [float(x) for x in fitted["fits"][estimator]["coef"].values()]


def test_on_cement():
    slopes = coefficients("ols")
    assert statistics.median(slopes) == pytest.approx(0.306, abs=5e-4)
    assert coefficients(f"{ENTRIES}*unit(1)")[0] == pytest.approx(statistics.median(slopes))
    for name, value in (("median", 9.453882963), ("geomean", 9.847692233)):
        assert coefficients(f"{name}({RULE} {EACH})*unit(1)")[0] == pytest.approx(value, abs=1e-9)


def test_in_a_simulation():
    design = [[1, 2, 0], [2, 1, 1], [3, 5, 4], [4, 3, 1], [5, 6, 9], [6, 5, 2]]
    entries = [f"dot(unit({i}), ols)" for i in (1, 2, 3)]
    middle = f"({' + '.join(entries)} - min({', '.join(entries)}) - max({', '.join(entries)}))"
    pairs = [ENTRIES, middle, f"geomean(dot(unit(i), ols)**6 {EACH})", f"({'*'.join(entries)})**2"]
    study = verify.simulate(design, beta=[1, 2, 3], sigma2=4, estimator=[f"{k}*ols" for k in pairs])
    risks = [result.mse for result in study.results]
    assert risks[::2] == pytest.approx(risks[1::2], rel=1e-9)
