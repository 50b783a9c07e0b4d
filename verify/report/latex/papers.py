"""The report on the papers: each statement with its verdict and proof, and the errata."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from verify.checking.result import Result, Results
from verify.language import ClaimFile, Entry
from verify.report.latex.claims import Statements
from verify.report.latex.derivation import theory
from verify.report.latex.document import TexFailure, compile_pdf, document
from verify.report.latex.markup import Latex, paragraphs
from verify.report.latex.sentences import note
from verify.report.notation.symbols import one_notation
from verify.report.paper_sections import Section, paper_sections
from verify.report.prose import counted
from verify.runtime.files import write_file
from verify.runtime.shipped import read_shipped

_ERRATUM = "-as-printed"
"""A claim with this in its name goes among the errata."""


def write_report(results: Results, folder: Path) -> list[Path]:
    """Write report.tex, its figures and, where there is pdflatex, report.pdf."""
    source, pdf = folder / "report.tex", folder / "report.pdf"
    write_file(source, _document(results, paper_sections(folder)))
    # The PDF of an earlier run must not pass for this one's.
    pdf.unlink(missing_ok=True)
    try:
        compiled = compile_pdf(source)
    except TexFailure as failure:
        warnings.warn(f"{source} is written, but {failure}", stacklevel=2)
        compiled = None
    if compiled:
        write_file(pdf, compiled[0])
    return [source, pdf] if compiled else [source]


@one_notation
def _document(results: Results, sections: list[Section]) -> str:
    contents, report = read_shipped("contents.toml"), _Report(results, sections)
    body = paragraphs(
        *(block for section in sections for block in report.section(section)),
        r"\section{Errata}",
        contents["errata"],
        *map(report.statements.with_evidence, report.placed("errata")),
        *([r"\section{Further conjectures}"] if report.placed("conjectures") else []),
        *report.files("conjectures"),
        r"\appendix\section{Lemmas}",
        *report.files("lemmas"),
        *([r"\section{Classical theorems}"] if report.placed(*report.classical) else []),
        *(block for folder in report.classical for block in report.files(folder)),
    )
    closing = paragraphs(r"\section{What is assumed}", report.statements.appendix())
    opening = paragraphs(
        r"\section{Summary}",
        contents["introduction"],
        report.summary(),
        r"\section{Notation}",
        report.statements.notation(),
    )
    return document(paragraphs(opening, body, closing), contents["title"], contents=True)


def _place(entry: Entry, file: ClaimFile, sections: list[Section]) -> str:
    """The title of its section, or else the name of its folder."""
    if _ERRATUM in entry.name:
        return "errata"
    titles = [section.title for section in sections if file.path in section.files]
    return titles[0] if titles else file.path.parent.name


class _Report:
    def __init__(self, results: Results, sections: list[Section]) -> None:
        self.results = results
        self.markup = Latex(heading="subsubsection*")
        self._places = {e.name: _place(e, f, sections) for f in results.files for e in f.entries}
        self._of_papers = self.placed(*(section.title for section in sections), "errata")
        own = {*(section.title for section in sections), "errata", "conjectures", "lemmas"}
        self.classical = [x for x in dict.fromkeys(self._places.values()) if x not in own]
        """The folders of the sources that have no section of their own."""
        others = self.placed("conjectures", "lemmas", *self.classical)
        self.statements = Statements([*self._of_papers, *others], self.markup, shortens=True)

    def placed(self, *places: str) -> list[Result]:
        return [r for place in places for r in self.results if self._places[r.name] == place]

    def files(self, place: str) -> Iterator[str]:
        here = self.placed(place)
        for file in self.results.files:
            names = {entry.name for entry in file.entries}
            if own := [result for result in here if result.name in names]:
                yield rf"\subsection{{{self.markup.text(file.title)}}}"
                self.statements.forget_definitions()
                self.statements.speak_of(own[0].claim)
                yield note(file.note, own[0].claim, self.markup)
                yield from map(self.statements.with_evidence, own)

    def section(self, section: Section) -> Iterator[str]:
        yield rf"\section{{{section.title}}}"
        yield from self.files(section.title)
        for title, derivation in section.derivations:
            yield rf"\subsection{{{title}}}"
            yield theory(derivation, self.markup)
        if section.figures:
            yield from (section.figures, r"\clearpage")

    def summary(self) -> str:
        listed = [r for r in self._of_papers if not r.name.startswith("lemmas/")]
        count = Counter(result.verdict for result in listed)
        sentence = (
            f"They give {counted(len(listed), 'statement')}: {count['proved']} proved for every "
            f"$p$, {count['refuted']} refuted and {count['open'] or 'none'} open."
        )
        return paragraphs(sentence, "\n".join(self._table(listed)))

    def _table(self, results: Iterable[Result]) -> Iterator[str]:
        yield r"{\small\begin{longtable}{@{}p{0.62\linewidth}lr@{}}"
        yield r"\toprule Statement & Verdict & Page \\ \midrule \endhead \bottomrule \endfoot"
        for result in results:
            verdict = result.verdict if result.as_expected else rf"\textbf{{{result.verdict}}}"
            page = rf"\pageref{{{self.statements.label(result)}}}"
            yield rf"\raggedright {self.markup.code(result.name)} & {verdict} & {page} \\"
        yield r"\end{longtable}}"
