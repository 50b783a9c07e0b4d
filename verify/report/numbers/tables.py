"""A page of sentences and tables, set for a terminal, a notebook or LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len

from verify.analysis.digits.precision import as_text
from verify.report.latex.document import document
from verify.report.latex.text import code, escape, paragraphs
from verify.report.prose import WIDTH, one_line, paragraph

_LATEX_WIDTH, _FRAGMENT_WIDTH = 88, 76
"""Characters in a line of a table, with two for each gap: on our page, and on a narrower one."""
_WIDEST = 3
_LONGEST_CELL = 36
_DIGITS_IN_A_RUN = 25


class Figure(str):
    """A number, already rounded."""


class Code(str):
    """Text in the claim language."""


def figure(number: Any, digits: int) -> str:
    return "–" if number is None else Figure(as_text(number, digits))


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many leading columns name the rows, and so are repeated when the table is cut."""

    def pieces(self, width: int, measure: Callable[[str], int]) -> Iterator[list[Sequence[str]]]:
        """Its columns, header first, in runs that fit the width."""
        columns: list[Sequence[str]] = list(zip(self.header, *self.rows, strict=True))
        sizes = [max(map(measure, column)) + 2 for column in columns]
        fixed = used = sum(sizes[: self.labels])
        run: list[Sequence[str]] = []
        for column, size in zip(columns[self.labels :], sizes[self.labels :], strict=True):
            if run and used + size > width + 2:
                yield columns[: self.labels] + run
                run, used = [], fixed
            run.append(column)
            used += size
        yield columns[: self.labels] + run

    def text(self) -> str:
        blocks = []
        for columns in self.pieces(WIDTH, lambda cell: cell_len(one_line(cell))):
            rows = zip(*map(_padded, columns), strict=True)
            blocks.append("\n".join("  ".join(row).rstrip() for row in rows))
        return "\n".join([*paragraph(self.caption), "\n\n".join(blocks)])

    def markdown(self) -> str:
        def cell(text: str) -> str:
            return f"${_mathematics(text)}$" if isinstance(text, Figure) else _in_markdown(text)

        rows = [
            map(cell, self.header),
            ["---"] * len(self.header),
            *(map(cell, r) for r in self.rows),
        ]
        lines = (f"| {' | '.join(row)} |" for row in rows)
        return "\n".join([_in_markdown(self.caption), "", *lines])

    def latex(self, width: int = _LATEX_WIDTH) -> str:
        first, *rest = self.pieces(width, _typeset_length)
        tables = [_longtable(first, rf"\caption[]{{{escape(self.caption)}.}}")]
        tables += [_longtable(columns, r"\caption*{Continued.}") for columns in rest]
        return "\n".join(tables)


def _padded(column: Sequence[str]) -> list[str]:
    """Signs hang to the left, so that the digits of a column start together."""
    hang = any(isinstance(cell, Figure) and cell.startswith("-") for cell in column)
    cells = [" " * (hang and not cell.startswith("-")) + one_line(cell) for cell in column]
    width = max(map(cell_len, cells))
    return [cell + " " * (width - cell_len(cell)) for cell in cells]


def _in_markdown(text: str) -> str:
    from verify.report.latex.markup import Markdown  # loads the typesetting of terms

    return Markdown().code(text) if isinstance(text, Code) else Markdown().text(text)


def _mathematics(number: str, place_to_break: str = "") -> str:
    digits, _, exponent = number.removesuffix("*").partition("e")
    runs = (digits[at : at + _DIGITS_IN_A_RUN] for at in range(0, len(digits), _DIGITS_IN_A_RUN))
    size = {"inf": r"\infty", "-inf": r"-\infty"}.get(digits) or place_to_break.join(runs)
    power = rf"\times10^{{{int(exponent)}}}" if exponent else ""
    return size + power + "{}^{*}" * number.endswith("*")


def _typeset_length(cell: str) -> int:
    if isinstance(cell, Figure):
        length = len(cell) + cell.startswith("-") + 3 * ("e" in cell)
    else:
        # Capitals are wider than digits, and a character with no glyph is set as its code.
        sizes = (8 if ord(c) > 0x3FF else 1.5 if c.isupper() or c in "mw" else 1.05 for c in cell)
        length = round(sum(sizes))
    return min(length, _LONGEST_CELL)


def _widest(column: Sequence[str], typeset: list[str]) -> list[str]:
    """The few cells that may be the widest. All digits are equally wide, and signs hang."""
    shapes = {re.sub(r"\d", "0", c.lstrip("-")): at for at, c in enumerate(column)}
    places = sorted(shapes.values(), key=lambda at: -_typeset_length(column[at]))
    return [typeset[at] for at in places[:_WIDEST]]


def _longtable(columns: list[Sequence[str]], caption: str) -> str:
    def cell(text: str, hang: bool) -> str:
        if not isinstance(text, Figure):
            return code(text) if isinstance(text, Code) else escape(text)
        sign = r"\phantom{-}" * (hang and not text.startswith("-"))
        breakable = _mathematics(text, r"\allowbreak ")
        return f"${sign}{breakable}$"

    wrapped = rf"p{{{_LONGEST_CELL / 2}em}}"
    widths = [max(map(_typeset_length, column)) for column in columns]
    set_ = [[cell(c, any(x.startswith("-") for x in column)) for c in column] for column in columns]
    for column, width in zip(set_, widths, strict=True):
        if width == _LONGEST_CELL:
            column[:] = [rf"\raggedright {text}" for text in column]
    # The braces keep a name that starts with [ or * from being read as an option of the row above.
    header, *rows = (f"{{}}{' & '.join(row)}\\tabularnewline" for row in zip(*set_, strict=True))
    layout = "".join(wrapped if width == _LONGEST_CELL else "l" for width in widths)
    sizes = (
        r"\begingroup\footnotesize\setlength{\tabcolsep}{4.5pt}\setlength{\LTcapwidth}{\linewidth}"
    )
    top = rf"\toprule {header}\midrule"
    head = [rf"{caption}\\", rf"{top}\endfirsthead", rf"{top}\endhead", r"\bottomrule\endfoot"]
    # A head is set before the rows, so in one run it knows their widths only from unprinted ones.
    widest = zip_longest(*map(_widest, columns, set_), fillvalue="")
    unprinted = [rf"{{}}{' & '.join(row)}\kill" for row in widest]
    opening = rf"\begin{{longtable}}{{@{{}}{layout}@{{}}}}"
    return "\n".join([sizes, opening, *unprinted, *head, *rows, r"\end{longtable}\endgroup"])


@dataclass(frozen=True)
class Page:
    title: str
    parts: Sequence[str | Table]

    def text(self) -> str:
        shown = ""
        for before, part in zip([None, *self.parts], self.parts, strict=False):
            gap = "\n" if isinstance(part, str) and isinstance(before, str) else "\n\n"
            shown += gap + ("\n".join(paragraph(part)) if isinstance(part, str) else part.text())
        return shown.strip("\n")

    def markdown(self) -> str:
        return "\n\n".join(
            _in_markdown(p) if isinstance(p, str) else p.markdown() for p in self.parts
        )

    def latex(self, width: int) -> str:
        parts = (
            rf"\noindent {paragraphs(p)}" if isinstance(p, str) else p.latex(width)
            for p in self.parts
        )
        return "\n\n".join(parts)

    def latex_document(self, *, fragment: bool) -> str:
        width = _FRAGMENT_WIDTH if fragment else _LATEX_WIDTH
        return document(self.latex(width), self.title, fragment=fragment)
