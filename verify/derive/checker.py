"""Each finding and each of its steps, decided like any other claim."""

from collections.abc import Sequence
from dataclasses import replace

from verify.budget import seconds_left
from verify.checking.decide import decide
from verify.checking.result import Result
from verify.checking.settings import Settings
from verify.derive.derivation import Checked
from verify.derive.findings import Finding, Step
from verify.derive.statements import as_entry
from verify.language import Entry

# A statement that the kernel does not prove is still searched briefly, so that a false one shows.
_CASES = 200
_SHARE = 0.4


class Checker:
    def __init__(self, let: Sequence[str]) -> None:
        self._let = let
        self._decided: dict[tuple[str, str], Result] = {}

    def finding(self, finding: Finding) -> Checked:
        entry = as_entry(finding.name, finding.statement, finding.conditions, self._let)
        return Checked(finding, self._decide(entry), self.steps(finding))

    def steps(self, finding: Finding) -> tuple[tuple[Step, Result], ...]:
        checked = []
        for number, step in enumerate(finding.steps, start=1):
            name = f"{finding.name}/step-{number}"
            entry = as_entry(name, step.statement, finding.conditions, self._let)
            checked.append((step, self._decide(entry)))
        return tuple(checked)

    def _decide(self, entry: Entry) -> Result:
        key = entry.text, entry.where
        if key not in self._decided:
            self._decided[key] = _decide(entry)
        return replace(self._decided[key], entry=entry)


def _decide(entry: Entry) -> Result:
    """Within the time limit that is in force, of which one claim may take only a share."""
    seconds = seconds_left() * _SHARE
    if seconds <= 0:
        return Result(entry, reason="there was no time left to check it")
    attempt = decide(entry, Settings(seconds, only="prove", theorems=False, by_dimension=False))
    if attempt.proved:
        return attempt
    search = decide(entry, Settings(seconds, only="search", cases=_CASES))
    if search.refuted:
        return search
    reason = "no proof for every p was found" if search.cases else attempt.reason
    return replace(search, reason=reason)
