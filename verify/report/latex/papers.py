"""The report on the two papers: each statement with its verdict and proof, and the errata."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from verify.checking.result import Result, Results
from verify.derive.api import work_out
from verify.derive.derivation import Derivation
from verify.derive.moments import STANDARDISED
from verify.derive.outline import Outline
from verify.language import ClaimFile, Entry
from verify.report.latex.claims import Statements
from verify.report.latex.derivation import theory
from verify.report.latex.document import TexFailure, compile_pdf, document
from verify.report.latex.markup import Latex, paragraphs
from verify.report.latex.sentences import note
from verify.report.notation.symbols import one_notation
from verify.report.paper_figures import write_sections
from verify.report.prose import counted
from verify.runtime.files import write_file

_TITLE = r"Two papers on biased regression,\\ checked"
_INTRODUCTION = r"""This report checks \emph{Shrinkage structure in biased regression}, by Pierre
Druilhet and Alain Mom, and the poster \emph{A class of Liu-type estimator based on ridge regression
under multicollinearity with an application to mixture experiments}, by Ai-Chun Chen (advisor
Takeshi Emura). Their statements are restated here, not quoted."""
_ERRATA = """These statements are false as they stand in the text checked. That text was read from
the page by machine, so compare each with the original."""
_PAPERS = ("druilhet-mom", "conjecture", "chen-emura", "errata")
# For each folder of claims: a heading, an estimator, its conditions, and the sections to derive.
_DERIVED: dict[str, list[tuple[str, str, str, tuple[str, ...]]]] = {
    "druilhet-mom": [
        (
            "Regression on components, derived",
            "components(W)",
            "1 <= q <= p, W in Matrix(p, q)",
            ("Moments",),
        ),
    ],
    "chen-emura": [
        ("The estimator for any design, derived", "chen_emura(k)", "k > 0", ("Moments",)),
        (
            "The estimator for a standardised design, derived",
            "chen_emura(k)",
            f"k > 0, {STANDARDISED}",
            ("Moments", "Can it beat OLS?", "The optimal parameter"),
        ),
    ],
}


def write_report(results: Results, folder: Path) -> list[Path]:
    """Write report.tex, its figures and, where there is pdflatex, report.pdf."""
    source, pdf = folder / "report.tex", folder / "report.pdf"
    write_file(source, report_document(results, write_sections(folder)))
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


def report_document(results: Results, figures: dict[str, str]) -> str:
    """`figures` holds the LaTeX of each paper's figures and tables."""
    derived = {folder: list(_derivations(folder)) for folder in _DERIVED}
    return _document(results, figures, derived)


def _derivations(folder: str) -> Iterator[tuple[str, Derivation]]:
    for title, estimator, where, sections in _DERIVED[folder]:
        outline = Outline(estimator, where, (), ())
        yield title, work_out(outline, [t for t in outline.tasks() if t.section in sections])


@one_notation
def _document(
    results: Results, figures: dict[str, str], derived: dict[str, list[tuple[str, Derivation]]]
) -> str:
    report = _Report(results)
    body = paragraphs(
        r"\section{Druilhet and Mom}",
        *report.files("druilhet-mom"),
        *report.derivations(derived["druilhet-mom"]),
        figures["druilhet-mom"],
        r"\clearpage\section{The conjecture}",
        *report.files("conjecture"),
        r"\section{Chen and Emura}",
        *report.files("chen-emura"),
        *report.derivations(derived["chen-emura"]),
        figures["chen-emura"],
        r"\clearpage\section{Errata}",
        _ERRATA,
        *map(report.statements.with_evidence, report.placed("errata")),
        *([r"\section{Further conjectures}"] if report.placed("conjectures") else []),
        *report.files("conjectures"),
        r"\appendix\section{Lemmas}",
        *report.files("lemmas"),
    )
    closing = paragraphs(r"\section{What is assumed}", report.statements.appendix())
    opening = paragraphs(
        r"\section{Summary}",
        _INTRODUCTION,
        report.summary(),
        r"\section{Notation}",
        report.statements.notation(),
    )
    return document(paragraphs(opening, body, closing), _TITLE, contents=True)


def _place(entry: Entry, file: ClaimFile) -> str:
    """The section: the entry's folder, but for the errata and the conjecture with its lemmas."""
    folder = file.path.parent.name
    if "-as-printed" in entry.name:
        return "errata"
    texts = (text for e in file.entries for text in (e.text, *e.let))
    on_the_recurrence = folder == "lemmas" and any("coupling" in text for text in texts)
    return "conjecture" if on_the_recurrence or "-mom/conjecture" in entry.name else folder


class _Report:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.markup = Latex(heading="subsubsection*")
        self._places = {e.name: _place(e, file) for file in results.files for e in file.entries}
        self.statements = Statements(self.placed(*_PAPERS, "conjectures", "lemmas"), self.markup)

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

    def derivations(self, derived: list[tuple[str, Derivation]]) -> Iterator[str]:
        for title, derivation in derived:
            yield rf"\subsection{{{title}}}"
            yield theory(derivation, self.markup)

    def summary(self) -> str:
        listed = [r for r in self.placed(*_PAPERS) if not r.name.startswith("lemmas/")]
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
