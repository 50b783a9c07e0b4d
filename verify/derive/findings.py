"""What the derivation proposes, before any of it is checked."""

from dataclasses import dataclass
from itertools import pairwise

from verify.language.terms import S, Term, compare

Prose = tuple[str | Term, ...]
"""Running text with formulas in it."""


def say(template: str, *terms: Term) -> Prose:
    """The template, with a term in the place of each `{}`."""
    first, *rest = template.split("{}")
    return (first, *(part for pair in zip(terms, rest, strict=True) for part in pair))


@dataclass(frozen=True)
class Step:
    statement: Term
    because: str

    @property
    def reason(self) -> Prose:
        """The words, with the matrix S as a formula."""
        return say(self.because.replace(" S", " {}"), *[S] * self.because.count(" S"))


def chain(start: Term, *links: tuple[Term, str]) -> tuple[Step, ...]:
    """The equations start = a = b = ..., leaving out a link that changes nothing."""
    kept = [(start, "")]
    for term, reason in links:
        if repr(term) != repr(kept[-1][0]):
            kept.append((term, reason))
    return tuple(Step(compare(a, "==", b), reason) for (a, _), (b, reason) in pairwise(kept))


@dataclass(frozen=True)
class Finding:
    name: str
    lead: Prose
    """The words that lead up to the statement."""
    statement: Term
    conditions: tuple[Term, ...]
    steps: tuple[Step, ...] = ()
    closing: Prose = ()
    """How the statement follows from the steps."""
    remark: Prose = ()
    abbreviations: tuple[Term, ...] = ()
    lemmas: tuple[Term, ...] = ()
    """What the kernel is to prove first, where it would not soon find the way alone."""
    uses: tuple[str, ...] = ()
    """Instances of facts and of general lemmas, to the same end."""


@dataclass(frozen=True)
class Draft:
    """One theorem: its findings, and notes on what there is not."""

    findings: tuple[Finding, ...]
    notes: tuple[Prose, ...] = ()
