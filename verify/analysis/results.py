"""What every numerical result has: a description of its data, and ways to be shown."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from verify.data.model import Model
from verify.errors import InputError
from verify.runtime.files import require_safe


@dataclass(frozen=True)
class About:
    n: int | None
    predictors: int
    response: str | None
    scale: str
    scale_meaning: str
    rank: int
    qstar: int

    @classmethod
    def of(cls, model: Model) -> "About":
        data = model.data
        meaning = model.convention.meaning if data else "S is diagonal"
        predictors, response = len((data or model).names), data.response_name if data else None
        return cls(model.rows, predictors, response, model.scale, meaning, model.rank, model.qstar)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Shown:
    """The report is imported only when a result is shown."""

    def __repr__(self) -> str:
        from verify.report.numbers.pages import page_of

        return page_of(self).text()

    def _repr_markdown_(self) -> str:
        from verify.report.numbers.pages import page_of

        return page_of(self).markdown()

    def to_latex(self, *, fragment: bool = False) -> str:
        from verify.report.numbers.pages import page_of

        return page_of(self).latex_document(fragment=fragment)


def plot_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("pdf", "png", "svg"):
        raise InputError(f"{path}: a figure's name ends in .pdf, .png or .svg")
    return kind


@dataclass(frozen=True, repr=False)
class Plotted(Shown):
    sources: tuple[Path, ...] = field(default=(), kw_only=True, compare=False)
    """The files that it was made from, which its figure must not overwrite."""

    def plot(self, path: str | os.PathLike[str] | None = None) -> Any:
        """A matplotlib figure, saved as PDF, PNG or SVG if a path is given."""
        from verify.report.numbers.plots import figure_of, save

        require_safe(None if path is None else Path(path), inputs=self.sources)
        figure = figure_of(self)
        if path is not None:
            save(figure, Path(path))
        return figure
