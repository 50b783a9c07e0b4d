"""The printed forms that every result on data has, and the figure that most have."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verify.runtime.files import require_safe

if TYPE_CHECKING:
    from verify.report.numbers.tables import Page


class Tabulated:
    def _page(self) -> "Page":
        from verify.report.numbers.pages import page_of

        return page_of(self)

    def __repr__(self) -> str:
        return self._page().text()

    def _repr_markdown_(self) -> str:
        return self._page().markdown()

    def to_latex(self, *, fragment: bool = False) -> str:
        return self._page().latex_document(fragment=fragment)


class Plotted(Tabulated):
    sources: tuple[Path, ...]

    def plot(self, path: str | os.PathLike[str] | None = None) -> Any:
        """A matplotlib figure, saved as PDF, PNG or SVG if a path is given."""
        from verify.report.numbers.plots import figure_of, save

        require_safe(None if path is None else Path(path), inputs=self.sources)
        figure = figure_of(self)
        if path is not None:
            save(figure, Path(path))
        return figure
