"""Each finding, and each step of its written proof, decided like any other claim."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verify.budget import seconds_left, time_limit
from verify.checking.decide import decide
from verify.checking.result import Result
from verify.checking.settings import Settings
from verify.derive.findings import Finding, Step
from verify.derive.lemmas import EXTREME_EIGENVALUES, LEMMAS
from verify.derive.statements import as_entry
from verify.language import Entry, Term
from verify.language.terms import subterms

# A statement that the kernel does not prove is still searched briefly, so that a false one shows.
_CASES = 200
# Of the time that is left, so that one hard claim leaves some for the others.
_SHARE = 0.6


@dataclass(frozen=True)
class Checked:
    finding: Finding
    result: Result
    let: tuple[str, ...]
    seconds: float

    @cached_property
    def steps(self) -> tuple[tuple[Step, Result], ...]:
        """Checked when first asked for, since only a written proof shows them."""
        if [step.statement for step in self.finding.steps] == [self.finding.statement]:
            return ((self.finding.steps[0], self.result),)
        with time_limit(self.seconds):
            return check_steps(self.finding, self.let)

    @property
    def abbreviations(self) -> list[Term]:
        """Those that the statement uses; the others serve its proof."""
        used = set(subterms(self.finding.statement))
        return [letter for letter in self.finding.abbreviations if letter in used]


def check(finding: Finding, let: tuple[str, ...], seconds: float) -> Checked:
    """Within the time limit that is in force; `seconds` is the one for its steps."""
    return Checked(finding, _guided(finding.name, finding.statement, finding, let), let, seconds)


def check_steps(finding: Finding, let: Sequence[str]) -> tuple[tuple[Step, Result], ...]:
    plain = replace(finding, lemmas=(), uses=())
    checked = []
    for number, step in enumerate(finding.steps, start=1):
        guide = finding if finding.lemmas and step.statement not in finding.lemmas else plain
        checked.append((step, _guided(f"{finding.name}/step-{number}", step.statement, guide, let)))
    return tuple(checked)


def _guided(name: str, statement: Term, finding: Finding, let: Sequence[str]) -> Result:
    """The statement under the finding's conditions, with its lemmas as a written proof."""
    entry = as_entry(name, statement, finding.conditions, let)
    lemmas = tuple(
        as_entry(f"lemma-{number}", lemma, finding.conditions, let)
        for number, lemma in enumerate(finding.lemmas, start=1)
    )
    if use := (*(lemma.name for lemma in lemmas), *finding.uses):
        entry = replace(entry, steps=lemmas, use=(*use, *EXTREME_EIGENVALUES))
    return _decide(entry, LEMMAS if finding.uses else ())


def _decide(entry: Entry, earlier: Sequence[Entry] = ()) -> Result:
    seconds = seconds_left() * _SHARE
    if seconds <= 0:
        return Result(entry, reason="there was no time left to check it")
    proving = Settings(seconds, only="prove", theorems=False, by_dimension=False)
    attempt = decide(entry, proving, earlier)
    if attempt.proved:
        return attempt
    search = decide(entry, Settings(seconds, only="search", cases=_CASES))
    if search.refuted:
        return search
    reason = "no proof for every p was found" if search.cases else attempt.reason
    return replace(search, reason=reason)
