"""Figures of the numerical results. pyplot is never used, so no display or backend is needed."""

import io
import math
import warnings
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from verify.analysis.fitting import paths
from verify.analysis.fitting.fit import Fits
from verify.analysis.shrinkage.factors import Factors
from verify.analysis.simulation.simulate import Simulation
from verify.report.prose import one_line
from verify.runtime.files import plot_format, write_file

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_COMPARED = {"pls": ("PLS", 0), "ridge": ("ridge", 1), "pcr": ("PCR", 2)}
_MOST_LABELS = 12
_LINEAR_UP_TO = 12
_MOST_EVENLY_SPACED = 30
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def figure_of(result: object) -> Figure:
    match result:
        case Factors():
            return factor_figure(result)
        case Fits():
            return _path_figure(result.paths())
    assert isinstance(result, Simulation)
    return _risk_figure(result)


def save(figure: Figure, path: Path) -> None:
    kind, picture = plot_format(path), io.BytesIO()
    # With no date in it, the same result gives the same file.
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format=kind, dpi=150, metadata=undated)
    write_file(path, picture.getvalue())


def included(figure: Figure, folder: Path, name: str, caption: str, width: float = 1) -> str:
    """Save the figure in the folder, and give the LaTeX that shows it."""
    save(figure, folder / f"{name}.pdf")
    graphic = rf"\includegraphics[width={width}\linewidth]{{{name}.pdf}}"
    return (
        f"\\begin{{figure}}[!htbp]\\centering\n{graphic}\n\\caption{{{caption}}}\n\\end{{figure}}"
    )


def panels(rows: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    found = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for axes in found:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
    return figure, found


def _label(text: str) -> str:
    """Users' text as text: a dollar would start mathematics, and an underscore hide the label."""
    text = " " * text.startswith("_") + one_line(text)
    return (text[:59] + "…" if len(text) > 60 else text).replace("$", r"\$")


def _legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = max(1, min(len(labels), 90 // (max(map(len, labels), default=0) + 8)))
    if labels:
        figure.legend(
            handles, labels, loc="outside upper center", ncols=columns, frameon=False, fontsize=9
        )


def _style(at: int) -> dict[str, Any]:
    return {
        "color": COLOURS[at % len(COLOURS)],
        "linestyle": _DASHES[at % len(_DASHES)],
        "linewidth": 1.3,
    }


def _logarithmic_beyond_one(axes: Axes, values: Any) -> None:
    decades = math.ceil(math.log10(np.nanmax(np.abs(values))))
    axes.set_yscale("symlog", linthresh=1, linscale=decades / 2)
    powers = range(0, decades + 1, math.ceil(decades / 2))
    ticks = {
        sign * 10.0**power: f"{'−' * (sign < 0)}{_ten_to(power)}"
        for power in powers
        for sign in (1, -1)
    }
    limits = axes.get_ylim()
    axes.set_yticks([0, *ticks], ["0", *ticks.values()])
    axes.set_ylim(limits)


def _ten_to(power: int) -> str:
    return str(10**power) if power < 3 else "10" + str(power).translate(_RAISED)


def factor_figure(result: Factors) -> Figure:
    """The band is [0, 1]. The paper's comparison has a panel for each q."""
    groups = result.panels or [list(result.factors)]
    columns = min(len(groups), 2)
    rows = math.ceil(len(groups) / columns)
    figure, found = panels(rows, columns, 6.4, 1.75 * rows + 0.8 if result.panels else 3.6)
    if result.panels:
        # Fixed margins, since fitting them to eight panels takes longer than drawing them.
        inch = 1 / figure.get_figheight()
        figure.set_layout_engine(None)
        figure.subplots_adjust(0.11, 0.55 * inch, 0.99, 1 - 0.55 * inch, wspace=0.22, hspace=0.36)
    positions = np.arange(1, len(result.directions) + 1)
    for q, (axes, group) in enumerate(zip(found, groups, strict=False), 1):
        axes.axhspan(0, 1, color="0.93", linewidth=0)
        values = np.array([result.factors[text] for text in group], float)
        values[~(np.abs(values) < 1e300)] = np.nan
        for at, (text, row) in enumerate(zip(group, values, strict=True)):
            name, at = _COMPARED[text.partition("(")[0]] if result.panels else (_label(text), at)
            marker = "o" if len(positions) <= 30 else None
            axes.plot(positions, row, marker=marker, markersize=2.5, label=name, **_style(at))
        if np.any(np.abs(values) > _LINEAR_UP_TO):
            _logarithmic_beyond_one(axes, values)
        if len(positions) > _MOST_EVENLY_SPACED and result.panels:
            # With at most eight components, all that happens is in the first few directions.
            axes.set_xscale("log")
            ticks = [t for t in (1, 2, 5, 10, 20, 50, 100, 300, 1000) if t <= len(positions)]
            axes.set_xticks(ticks, list(map(str, ticks)))
            axes.minorticks_off()
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        if result.panels:
            axes.set_title(f"q = {q}", fontsize=9, y=1, pad=2)
    for spare in found[len(groups) :]:
        spare.remove()
    kinds = {"snr(1)": "SNR direction", "pc(1)": "principal direction"}
    figure.supxlabel(kinds.get(next(iter(result.directions), ""), "direction"), fontsize=9)
    figure.supylabel("shrinkage factor", fontsize=9)
    _legend(figure, max(found[: len(groups)], key=lambda axes: len(axes.lines)))
    return figure


def _path_figure(found: Sequence[paths.Path]) -> Figure:
    figure, every = panels(len(found), 2, 7.6, 3 * len(found))
    for path, left, right in zip(found, every[::2], every[1::2], strict=True):
        _draw_trace(left, path)
        draw_risk(right, path)
        if not right.get_legend_handles_labels()[0]:
            right.clear()
            right.set_axis_off()
            right.text(0.5, 0.5, "no closed form for the risk", ha="center", fontsize=9)
    return figure


def _against_parameter(axes: Axes, path: paths.Path, what: str) -> None:
    axes.set_title(f"{_label(path.estimator)}: {what}", fontsize=9)
    axes.set_xlabel(_label(path.parameter), fontsize=9)
    if path.logarithmic:
        axes.set_xscale("log")
    elif all(isinstance(point["at"], int) for point in path.points):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if path.chosen > 0 or not path.logarithmic:
        axes.axvline(path.chosen, color="0.6", linewidth=0.8)


def _draw_trace(axes: Axes, path: paths.Path) -> None:
    at = [float(point["at"]) for point in path.points]
    names = list(path.points[0]["coef"]) if path.points else []
    for name, colour in zip(names, cycle(COLOURS)):
        values = [float(point["coef"][name]) for point in path.points]
        few = len(names) <= _MOST_LABELS
        axes.plot(at, values, color=colour, linewidth=1.3 if few else 0.4, label=_label(name))
    axes.axhline(0, color="0.8", linewidth=0.6, zorder=0)
    _against_parameter(axes, path, "coefficients")
    if 0 < len(names) <= _MOST_LABELS:
        axes.legend(frameon=False, fontsize=8)


def draw_risk(axes: Axes, path: paths.Path) -> None:
    at, bias2, var = (
        np.array([point.get(key, np.nan) for point in path.points], float)
        for key in ("at", "bias2", "var")
    )
    curves = {"MSE": bias2 + var, "squared bias": bias2, "variance": var}
    for position, (name, values) in enumerate(curves.items()):
        if np.isfinite(values).any():
            axes.plot(at, values, label=name, **_style(position))
    _against_parameter(axes, path, "plug-in risk")
    # The valley is what matters, and a steep wall beside it would flatten it.
    if np.isfinite(mse := curves["MSE"]).any() and np.nanmax(mse) > 8 * np.nanmin(mse) > 0:
        axes.set_ylim(-0.2 * np.nanmin(mse), 8 * np.nanmin(mse))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=8)


def _risk_figure(result: Simulation) -> Figure:
    settings = list(dict.fromkeys(tuple(risk.setting.items()) for risk in result.results))
    names = list(dict.fromkeys(risk.estimator for risk in result.results))
    varied = [at for at, values in enumerate(zip(*settings, strict=True)) if len(set(values)) > 1]
    figure, (axes,) = panels(1, 1, min(max(6.4, 0.9 * len(settings)), 40), 3.4)
    for at, name in enumerate(names):
        risks = [risk for risk in result.results if risk.estimator == name]
        places = np.array([settings.index(tuple(risk.setting.items())) for risk in risks])
        x = places + 0.6 * ((at + 0.5) / len(names) - 0.5)
        mse, errors = [risk.mse for risk in risks], [2 * risk.se for risk in risks]
        colour, marker = COLOURS[at % len(COLOURS)], "os^Dv"[at % 5]
        axes.errorbar(x, mse, errors, fmt=marker, color=colour, markersize=4, label=_label(name))
        exact = [float(r.closed_form["mse"]) if r.closed_form else np.nan for r in risks]
        axes.plot(x, exact, "_", color="black", markersize=12, markeredgewidth=0.8)
    losses = [risk.mse for risk in result.results]
    if max(losses) > 20 * min(losses) > 0:
        axes.set_yscale("log")
    shown = varied or range(len(settings[0]))
    labels = ["\n".join(f"{s[at][0]} = {s[at][1]:g}" for at in shown) for s in settings]
    axes.set_xticks(range(len(settings)), labels)
    axes.set_xlim(-0.5, len(settings) - 0.5)
    axes.set_ylabel("MSE ± 2 s.e.; a dash is exact", fontsize=9)
    _legend(figure, axes)
    return figure
