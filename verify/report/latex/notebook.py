"""Results as Markdown with formulas, which is what Jupyter typesets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.checking.result import Result
from verify.report.latex.claims import Statements
from verify.report.latex.markup import Markdown, paragraphs

if TYPE_CHECKING:
    from verify.derive.derivation import Derivation


def claims_markdown(results: Sequence[Result]) -> str:
    statements = Statements(results, Markdown())
    return paragraphs(*map(statements.with_evidence, results))


def derivation_markdown(derivation: Derivation) -> str:
    from verify.report.latex.derivation import theory

    return theory(derivation, Markdown())
