"""The two papers' figures and tables, recomputed for the report of `verify papers`."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Picture
from matplotlib.patches import Wedge

from verify.analysis.fitting.fit import Fit, fit
from verify.analysis.shrinkage.factors import factors
from verify.analysis.simulation.simulate import simulate
from verify.report.numbers.pages import risk_table
from verify.report.numbers.plots import COLOURS, draw_risk, factor_figure, figure_of, panels, save
from verify.report.numbers.tables import Figure, Table, figure

_MODELS = {
    "neutral": r"$\lambda_i = 1/i$ and OLS coordinates all equal to 1, for $i = 1, \dots, 10$",
    "favourable": r"$\lambda_i = 1/i^2$ and OLS coordinates $1/i$, for $i = 1, \dots, 10$",
    "detergent": "the detergent data. The paper indexes them to 12 but lists 11 values, and "
    "those 11 are used",
}
# As the poster prints them: five coefficients, then squared bias, variance and MSE.
_PRINTED = {
    "ols": ("OLS", "62.40 1.55 0.51 0.10 -0.14 0 4912.09 4912.09"),
    "ridge(k_mse)": ("ridge", "27.50 1.91 0.86 0.46 0.20 1218.73 952.25 2170.98"),
    "chen_emura(k_mse)": ("new", "64.14 1.53 0.49 0.08 -0.16 724.71 159.84 884.56"),
}
_PRINTED_CORRELATIONS = "-0.133 -0.848 0.082 0.245 -0.952 -0.139"
_SAMPLES = 2000


def write_sections(folder: Path) -> dict[str, str]:
    """Write the figures into the folder, and give the LaTeX that shows them, for each paper."""
    return {"druilhet-mom": _druilhet_mom(folder), "chen-emura": _chen_emura(folder)}


def _included(picture: Picture, folder: Path, name: str, caption: str, width: float = 1) -> str:
    save(picture, folder / f"{name}.pdf")
    graphic = rf"\includegraphics[width={width}\linewidth]{{{name}.pdf}}"
    return (
        f"\\begin{{figure}}[!htbp]\\centering\n{graphic}\n\\caption{{{caption}}}\n\\end{{figure}}"
    )


def _druilhet_mom(folder: Path) -> str:
    caption = (
        r"The factor $\alpha$ of an estimator $\hat\beta^*$ in each direction of the plane. It is "
        r"infinite, 0 and 1 on the hyperplanes orthogonal to $\hat\beta^{\mathrm{OLS}}$, "
        r"$\hat\beta^*$ and their difference, and $0/0$ where they meet."
    )
    parts = [
        r"\subsection{The figures, recomputed}",
        "Figures 1 to 4 are numbered as in the paper. In the last three the grey band is "
        "$[0, 1]$, and ridge has the parameter that makes it as long as PLS with $q$ components. "
        r"Where PCR leaves the band far behind, the axis is logarithmic beyond $\pm 1$.",
        _included(_hyperplanes(), folder, "figure-1", caption, 0.6),
    ]
    for number, (name, model) in enumerate(_MODELS.items(), 2):
        picture = factor_figure(factors(name, digits=6))
        caption = f"Shrinkage factors in the SNR directions, for {model}."
        parts.append(_included(picture, folder, f"figure-{number}", caption))
    return "\n\n".join([*parts, r"\clearpage"])


def _hyperplanes() -> Picture:
    picture, (axes,) = panels(1, 1, 4.2, 4.2)
    ols, other = np.array([-0.05, 0.5]), np.array([0.35, 0.33])
    normals = {
        r"$\alpha = \pm\infty$": ols,
        r"$\alpha = 0$": other,
        r"$\alpha = 1$": ols - other,
    }
    angles = []
    for label, normal in normals.items():
        along = np.array([-normal[1], normal[0]]) / np.hypot(*normal)
        angles.append(np.degrees(np.arctan2(along[1], along[0])) % 180)
        axes.plot(*np.outer(along, [-1.05, 1.05]), color="black", linewidth=0.9)
        axes.annotate(label, tuple(along * 1.26), ha="center", va="center")
    edges = sorted([*angles, *(angle + 180 for angle in angles)])
    for start, stop in zip(edges, [*edges[1:], edges[0] + 360], strict=True):
        middle = np.radians((start + stop) / 2)
        x = np.array([np.cos(middle), np.sin(middle)])
        region = int(np.searchsorted([0, 1], x @ other / (x @ ols)))
        colour = (COLOURS[4], COLOURS[0], COLOURS[1])[region]
        axes.add_patch(Wedge((0, 0), 1, start, stop, color=colour, alpha=0.2, linewidth=0))
        label = (r"$\alpha < 0$", r"$0 < \alpha < 1$", r"$\alpha > 1$")[region]
        axes.annotate(label, tuple(x * 0.78), ha="center", va="center")
    for vector, label in ((ols, r"$\hat\beta^{\mathrm{OLS}}$"), (other, r"$\hat\beta^*$")):
        axes.annotate("", tuple(vector), (0, 0), arrowprops={"arrowstyle": "->", "shrinkA": 0})
        axes.annotate(label, tuple(vector), (-4, 3), textcoords="offset points")
    axes.set(xlim=(-1.4, 1.4), ylim=(-1.2, 1.3), aspect="equal")
    axes.set_axis_off()
    return picture


def _fixed(values: Sequence[Any], places: int) -> list[str]:
    return [Figure(f"{float(value):.{places}f}") if value else Figure("0") for value in values]


def _coefficients(found: Fit) -> list[Any]:
    return [found.intercept, *found.coef.values()]


def _chen_emura(folder: Path) -> str:
    fits = fit("cement", scale="raw", estimator=list(_PRINTED))
    coefficients, risks = [], []
    for text, (name, row) in _PRINTED.items():
        printed, found = list(map(Figure, row.split())), fits[text]
        coefficients += [
            [name, "printed", *printed[:5]],
            ["", "computed", *_fixed(_coefficients(found), 3)],
        ]
        k = figure(found.parameters.get("k_mse"), 6)
        computed = _fixed([found.bias2, found.var, found.mse], 4)
        risks += [[name, "printed", *printed[5:], "–"], ["", "computed", *computed, k]]
    assert fits.correlations
    pairs = list(combinations(fits.correlations, 2))
    correlations = [
        ["printed", *map(Figure, _PRINTED_CORRELATIONS.split())],
        ["computed", *_fixed([fits.correlations[a][b] for a, b in pairs], 3)],
    ]
    new = np.array(_PRINTED["chen_emura(k_mse)"][1].split(), float)
    distance = np.sum((new[:5] - np.array(_coefficients(fits["ols"]), float)) ** 2)
    curves, every = panels(1, 2, 6.4, 2.2)
    for axes, path in zip(every, fits.paths(), strict=True):
        draw_risk(axes, path)
    study = simulate("poster", reps=_SAMPLES)
    parts = [
        r"\subsection{The cement data, recomputed}",
        "The design has a column of ones and is neither centred nor scaled. The variance is "
        r"$\mathrm{RSS}/8$, OLS stands in for $\beta$, and $k$ minimises the estimated MSE. The "
        "data are those of Woods, Steinour and Starke (1932).",
        Table("Coefficients", ["", "", "intercept", *fits["ols"].coef], coefficients, 2).latex(),
        Table("Estimated risk", ["", "", "squared bias", "variance", "MSE", "k"], risks, 2).latex(),
        "The printed risks are near the minima but not at them. The printed coefficients of the "
        f"new estimator lie at squared distance {distance:.1f} from OLS. With OLS standing in for "
        rf"$\beta$ that distance is the squared bias, printed beside them as {new[5]:.2f}.",
        Table("Correlations", ["", *(f"{a}, {b}" for a, b in pairs)], correlations).latex(),
        "The first printed correlation also appears once as $-1.133$.",
        _included(
            curves,
            folder,
            "cement-risk",
            "Estimated risk on the cement data. The line marks the minimum.",
        ),
        r"\clearpage",
        r"\subsection{The simulation}",
        r"The design is drawn once, with $(x_1, x_2) \sim N((12, 25), 5^2 I)$ and $(x_3, x_4) = "
        r"-(x_1, x_2) + N((50, 50), 5^2 I)$, and is then standardised. The coefficients are "
        r"$(\beta_0, 1, 1, 1, 1)$, and $k$ is estimated from each sample. The text checked holds "
        "none of the poster's own results, so there is nothing to set beside these.",
        risk_table(study, f"Risk over {_SAMPLES:,} samples").latex(),
        _included(figure_of(study), folder, "simulation", "The poster's simulation."),
        r"\clearpage",
    ]
    return "\n\n".join(parts)
