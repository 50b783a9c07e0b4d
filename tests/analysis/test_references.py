"""Published and certified values."""

import csv
import json
from fractions import Fraction

import numpy as np
import pytest
from mpmath import mpf

from tests.analysis.oracle import close
from verify import factors, fit


def coefficients(found):
    return [found.intercept, *found.coef.values()]


def agree(found, printed):
    """Whether each value rounds to the printed one."""
    pairs = zip(found, printed.split(), strict=True)
    return all(abs(a - mpf(b)) <= mpf(10) ** -len(b.partition(".")[2]) / 2 for a, b in pairs)


@pytest.mark.parametrize("directions", ["snr", "pc"])
@pytest.mark.parametrize("digits", [6, 35])
def test_gasoline_factors(shared, directions, digits):
    reference = json.loads((shared / "reference/gasoline-factors.json").read_text())[directions]
    found = factors(
        shared / "data/gasoline.csv",
        "octane",
        estimator=[*reference],
        directions=directions,
        digits=digits,
    ).to_json()
    assert found["qstar"] == 59
    for text, values in reference.items():
        assert close(map(mpf, found["factors"][text]), map(mpf, values), digits - 1)
        assert [v == "0" for v in found["factors"][text]] == [v == "0.0" for v in values]


def test_gasoline_with_ridge_written_out_reaches_the_same_tiny_factors(shared):
    reference = json.loads((shared / "reference/gasoline-factors.json").read_text())["snr"]
    found = factors(shared / "data/gasoline.csv", "octane", estimator="inv(S + I) @ s", digits=30)
    assert close(found.factors["inv(S + I) @ s"], map(mpf, reference["ridge(1)"]), 30)


def test_gasoline_in_float64_has_ten_digits(shared):
    reference = json.loads((shared / "reference/gasoline-factors.json").read_text())["snr"]
    table = np.loadtxt(shared / "data/gasoline.csv", delimiter=",", skiprows=1)
    texts = [text for text in reference if "pcr" not in text]
    found = factors(table[:, 1:], table[:, 0], estimator=texts, float64=True)
    assert "In float64" in found.notes[-1]
    for text in texts:
        assert close(found.factors[text], map(mpf, reference[text]), max(10, found.digits))


@pytest.mark.parametrize("name", ["neutral", "favourable", "detergent"])
def test_the_papers_figures(shared, name):
    reference = json.loads((shared / "reference/paper-figures.json").read_text())[name]
    found = factors(name, digits=25)
    for (pls, pcr, ridge), panel in zip(found.panels, reference, strict=True):
        assert close(found.parameters[ridge].values(), [mpf(panel["gamma"])], 19)
        for text, key in ((pls, "pls"), (pcr, "pcr"), (ridge, "ridge")):
            assert close(found.factors[text], map(mpf, panel[key]), 19)


DEGREES = {"Filip": 10, "Pontius": 2} | {f"Wampler{i}": 5 for i in range(1, 6)}


@pytest.mark.parametrize("scale", ["center", "raw", "sd"])
@pytest.mark.parametrize("name", [*DEGREES, "Longley", "Norris", "NoInt1", "NoInt2"])
def test_nist_certified_coefficients(shared, name, scale):
    with (shared / f"data/nist/{name.lower()}.csv").open() as file:
        rows = [[*map(Fraction, row)] for row in list(csv.reader(file))[1:]]
    with (shared / "data/nist/certified.csv").open() as file:
        certified = [mpf(r[2]) for r in csv.reader(file) if r[0] == name and r[1][0] == "B"]
    x = [[v**k for v in row[1:] for k in range(1, DEGREES.get(name, 1) + 1)] for row in rows]
    intercept = "NoInt" not in name
    found = fit(x, [row[0] for row in rows], estimator="ols", scale=scale, intercept=intercept)
    assert close(coefficients(found["ols"])[not intercept :], certified, 14)


# From the R packages liureg, lmridge, MASS, lrmest and pls.
@pytest.mark.parametrize(
    ("estimator", "scale", "printed"),
    [
        ("liu(0.5)", "center", "68.71146 1.48229 0.44603 0.03304 -0.20719"),
        ("liu(-1.47218)", "center", "93.5849 1.2109 0.1931 -0.2386 -0.4562"),
        ("ridge(0.01)", "unit", "82.67556 1.31521 0.30612 -0.12902 -0.34294"),
        ("ridge(0.1)", "sd", "82.09898 1.32563 0.31127 -0.12005 -0.33809"),
        ("ridge(0.1)", "sd-n", "81.82511 1.33019 0.31378 -0.11605 -0.33571"),
        ("ridge(0.1)", "center", "64.05632 1.53324 0.49335 0.08396 -0.16061"),
        ("ridge(0.1)", "raw", "0.7977 2.1835 1.1454 0.7491 0.4785"),
        ("pls(2)", "center", "93.64851 0.72794 0.31629 -0.66163 -0.37002"),
        ("pcr(2)", "center", "89.24584 0.63164 0.39405 -0.71068 -0.30489"),
    ],
)
def test_cement_coefficients(estimator, scale, printed):
    assert agree(coefficients(fit("cement", estimator=estimator, scale=scale)[estimator]), printed)


def test_cement_parameter_rules_and_risks():
    def rule(text, scale):
        return fit("cement", estimator=text, scale=scale, divisor="n-p")[text].parameters.values()

    assert agree(rule("liu(d_opt)", "center"), "-1.47218")
    assert agree(rule("liu(d_mm)", "center"), "-5.91524")
    assert agree(rule("liu(d_CL)", "center"), "-5.97369")
    assert agree(rule("ridge(HKB)", "unit"), "0.0116234")
    assert agree(rule("ridge(LW)", "unit"), "0.00797359")
    # lmridge prints the last as 3309.5049; in rationals, RSS/9 times the sum of VIFs is 3309.50809.
    centred, unit = (fit("cement", scale=scale, divisor="n-p") for scale in ("center", "unit"))
    assert agree(
        [centred.sigma2_hat, centred["ols"].mse, unit["ols"].mse], "5.318182 1.9119 3309.5081"
    )
    raw = fit("cement", estimator=["ols", "ridge(0.1)"], scale="raw", press=True)
    assert agree([raw.sigma2_hat, raw["ridge(0.1)"].mse], "5.982955 3797.8919")
    assert agree([raw["ols"].press], "110.346557")


def test_the_posters_table():
    texts = ["ols", "ridge(k_mse)", "ridge(0.0015484)", "chen_emura(k_mse)"]
    found = fit("cement", estimator=texts, scale="raw")
    ols, best, printed, new = found.fits.values()
    assert agree([*coefficients(ols), ols.mse], "62.41 1.55 0.51 0.10 -0.14 4912.09")
    assert agree([best.mse, best.parameters["k_mse"]], "2170.9595 0.00153796")
    assert [int(100 * b) for b in coefficients(printed)] == [2750, 191, 86, 46, 20]
    assert agree([new.bias2, new.var, new.mse], "724.92 159.64 884.5616")
    assert agree([new.parameters["k_mse"]], "0.00554911")
    assert agree(coefficients(new), "89.324 1.275 0.233 -0.181 -0.416")
    upper = [r for a, row in found.correlations.items() for b, r in row.items() if a < b]
    assert agree(upper, "0.229 -0.824 -0.245 -0.139 -0.973 0.030")
