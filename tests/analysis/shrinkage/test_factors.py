import itertools
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from mpmath import mpf

from tests.analysis.oracle import Oracle, close, dot, random_table
from verify import InputError, factors

CUBE = [list(row) for row in itertools.product([-1, 1], repeat=3)]
ON_CUBE = [3, 1, 4, 1, 5, 9, 2, 6]


def printed(*data, **options):
    return factors(*data, **options).to_json()["factors"]


@pytest.mark.parametrize("scale", ["center", "unit", "sd", "sd-n", "raw"])
@pytest.mark.parametrize(("n", "p", "intercept"), [(12, 5, True), (5, 8, True), (4, 6, False)])
def test_factors_and_snrs_are_those_of_the_definitions(scale, n, p, intercept):
    x, y = random_table(n, n, p)
    oracle = Oracle(x, y, scale, intercept)
    estimates = {
        "pcr(2)": oracle.pcr(2),
        "ridge(0.5)": oracle.ridge(0.5),
        "ridge(-0.001)": oracle.ridge(mpf("-0.001")),
        "liu(0.25)": oracle.liu(0.25),
        "chen_emura(2)": oracle.chen_emura(2),
        "pls(2)": oracle.pls(2),
    }
    for name, directions in (("snr", oracle.snr()), ("pc", oracle.pc)):
        options = {"directions": name, "scale": scale, "intercept": intercept, "digits": 40}
        found = factors(x, y, estimator=[*estimates], **options)
        for text, b in estimates.items():
            expected = [mpmath.chop(v, 1e-90) for v in oracle.factors(b, directions)]
            assert close(found.factors[text], expected, 40), (name, text)
        pairs = list(zip(oracle.lam, oracle.pc, strict=True))
        spreads = [sum(dot(w, v) ** 2 / lam for lam, v in pairs) for w in directions]
        signals = [
            abs(dot(w, oracle.ols)) / v**0.5 for w, v in zip(directions, spreads, strict=True)
        ]
        assert close(found.signal, signals, 40)
        assert (found.snr is None) == (oracle.sigma2 is None)


def test_both_algorithms_give_the_directions_of_the_definition():
    x, y = random_table(1, 9, 4)
    oracle = Oracle(x, y)
    for algorithm in ("snr", "delta-snr"):
        found = factors(x, y, vectors=True, algorithm=algorithm, digits=30)
        for w, column in zip(oracle.snr(), zip(*found.vectors.values(), strict=True), strict=True):
            assert close(column, w / mpmath.norm(w), 30)
        assert close(found.snr[:1], [mpmath.sqrt(dot(oracle.s, oracle.ols) / oracle.sigma2)], 30)


def test_infinite_and_indeterminate_factors():
    # The paper's example: S = [[2, 1], [1, 1]] and ols = (0, 1).
    x, y, options = [[1, 1], [1, 0], [0, 0]], [1, 0, 1], {"intercept": False}
    texts = ["components([[1], [0]])", "-components([[1], [0]])", "ols/2"]
    found = printed(x, y, estimator=texts, directions=[[1, 0], "unit(2)"], digits=2, **options)
    assert list(found.values()) == [["inf", "0"], ["-inf", "0"], ["0/0", "0.50"]]


def test_a_zero_by_cancellation_prints_as_zero_and_a_tiny_value_does_not():
    texts = ["ridge(1) - inv(S + I) @ s + pcr(1)", "pcr(1) + 1e-250*ols"]
    found = printed("cement", estimator=texts, directions="pc", digits=3)
    assert list(found.values()) == [["1.00", "0", "0", "0"], ["1.00", *["1.00e-250"] * 3]]


def test_a_decaying_sequence_is_followed_past_the_threshold_for_zero():
    found = printed("neutral", estimator=["ridge(1e200)", "inv(S + 1e200*I) @ s"])
    assert found["ridge(1e200)"] == found["inv(S + 1e200*I) @ s"]
    assert 0 < mpf(found["ridge(1e200)"][-1]) < mpf("1e-1900")


def test_a_symmetric_spectrum_where_an_entry_of_a_direction_is_exactly_zero():
    model = {"eigenvalues": [3, 2, 1], "ols": ["1/3", "1/2", 1]}
    found = factors(**model, estimator="pcr(1)", vectors=True, digits=5).to_json()
    assert found["vectors"]["b2"] == ["0.57735", "0", "-0.81650"]
    assert found["factors"]["pcr(1)"] == ["0.18182", "-0.50000", "1.0000"]


@pytest.mark.parametrize("float64", [False, True])
def test_units_and_offsets_change_nothing(float64):
    x, y = random_table(2, 10, 4)
    x, y = np.vectorize(Fraction)(x), np.vectorize(Fraction)(y)
    options = {"estimator": ["pls(2)"], "digits": 7, "float64": float64}
    expected = printed(x, y, **options)
    tiny, far = Fraction(1, 10**18), 10**15
    assert printed(x * tiny, y / tiny, **options) == expected
    assert printed(x * tiny**10, y * tiny**10, **options) == expected
    assert printed(x + far, y - far, **options) == expected
    mixed = x * [1, tiny, 1 / tiny, 3]
    assert printed(mixed, y, scale="sd", **options) == printed(x, y, scale="sd", **options)


def test_eigenvalues_a_hair_apart_and_far_apart():
    values = [1, 1 + Fraction(1, 10**60), Fraction(1, 10**80), Fraction(2, 10**80)]
    turn = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]], object)
    x = np.diag(np.array(values, object)) @ turn / 2
    options = {"estimator": ["pcr(1)", "pcr(3)", "pls(3)"], "digits": 20}
    canonical = printed(eigenvalues=[v * v for v in values], ols=[1, 2, 3, 4], **options)
    assert printed(x, np.array(values) * [1, 2, 3, 4], intercept=False, **options) == canonical


def test_ties_are_found_exactly_and_never_split():
    x = np.array(CUBE) * [1, 1, 2]
    found = factors(x, ON_CUBE)
    assert (found.about.rank, found.qstar) == (3, 2)
    assert "pcr(2)" not in found.factors
    assert printed(x, ON_CUBE, estimator="ridge(8)", directions="pc", digits=1) == {
        "ridge(8)": ["0.8", "0.5", "0.5"]
    }
    for text in ("pcr(2)", "dot(pc(3), ols)*pc(3)"):
        with pytest.raises(InputError, match="splits a tie"):
            factors(x, ON_CUBE, estimator=text)
    with pytest.raises(InputError, match="splits a tie"):
        factors(x, ON_CUBE, estimator="unit(1)", directions="pc")


def test_a_zero_coordinate_lowers_qstar():
    model = {"eigenvalues": "1, 3, 2", "ols": "1, 1, 0"}
    found = factors(**model, estimator="ridge(1)", directions="pc", digits=2).to_json()
    assert (found["qstar"], found["factors"]["ridge(1)"]) == (2, ["0.75", "0/0", "0.50"])


@pytest.mark.parametrize(
    ("y", "cause"), [([7] * 8, "constant"), ([a * b for a, b, _ in CUBE], "X'y is zero")]
)
def test_no_signal(y, cause):
    found = factors(CUBE, y, estimator=["pls(1)", "ridge(1)"])
    assert (found.qstar, found.factors) == (0, {"pls(1)": [], "ridge(1)": []})
    assert cause in str(found)
    assert factors(CUBE, y).factors == {}


def test_more_components_than_the_rank_is_ols():
    found = factors("cement", estimator=["pls(9)", "pcr(9)"], digits=1)
    assert list(found.to_json()["factors"].values()) == [["1"] * 4] * 2
    assert "more components than the rank" in found.notes[0]


@pytest.mark.parametrize("scale", ["center", "sd", "raw"])
@pytest.mark.parametrize(("n", "p"), [(40, 12), (12, 40), (9, 1)])
def test_float64_has_the_digits_that_it_says(n, p, scale):
    x, y = (np.array(part, float) for part in random_table(3, n, p))
    texts = ["pls(0)", "pls(3)", "pls(99)", "ridge(0)", "ridge(2.5e3)"]
    quick = factors(x, y, estimator=texts, scale=scale, float64=True)
    sure = factors(x, y, estimator=texts, scale=scale)
    assert quick.about == sure.about
    assert "In float64" in quick.notes[-1]
    assert close(quick.signal, sure.signal, quick.digits)
    for text in texts:
        assert close(quick.factors[text], sure.factors[text], quick.digits)


def test_float64_hands_degenerate_data_and_other_estimators_to_the_certified_path():
    x = np.array(
        [[0.1, 0.2, 0.7], [0.3, 0.3, 0.4], [0.6, 0.1, 0.3], [0.2, 0.5, 0.3], [0.1, 0.8, 0.1]]
    )
    y = np.arange(5.0) ** 2
    assert factors(x, y, estimator="pls(1)", float64=True).qstar == 2
    found = factors(x, y, estimator="pcr(1)", float64=True).factors["pcr(1)"]
    assert found.dtype == float
    assert close(found, factors(x, y, estimator="pcr(1)").factors["pcr(1)"], 15)


def test_threads_and_mpmaths_precision_do_not_disturb_the_digits():
    def run(digits):
        return printed("detergent", estimator="pcr(3)", digits=digits)

    expected = [run(digits) for digits in (5, 200) * 3]
    with mpmath.workdps(5), ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, (5, 200) * 3)) == expected
        assert mpmath.mp.dps == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "ridge(k)"}, "undeclared variable `k`"),
        ({"estimator": "ridge(hkb)"}, "did you mean `HKB`"),
        ({"estimator": "trace(S)"}, "an estimator is a vector of length p"),
        ({"estimator": "ridge(-lam(2))"}, "inverts a singular matrix"),
        ({"estimator": "pls(-1)"}, "needs 0 to 4 components"),
        ({"estimator": "[1, 2]"}, "has 2 entries, not 4"),
        ({"estimator": "ridge(k_norm(2*ols))"}, "longer than ols"),
        ({"directions": "[0, 0, 0, 0]"}, "is no direction"),
        ({"digits": 0}, "digits must be"),
        ({"scale": "standard"}, "unknown scale"),
        ({"eigenvalues": [1], "ols": [1]}, "give either"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        factors("cement", **options)
