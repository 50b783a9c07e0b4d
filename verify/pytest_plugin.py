"""Collects claim files as pytest tests, one for each claim.

pytest loads this in every project, so it imports nothing more until it meets such a file.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from verify.errors import InputError

if TYPE_CHECKING:
    from verify.checking.settings import Settings
    from verify.language import Entry

_PATTERN = "claims_*.toml"
_SETTINGS = {
    "seconds": (float, "time limit for each claim (default 10)"),
    "cases": (int, "number of cases to search, in place of a time limit"),
    "seed": (int, "seed of the search (default 0)"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("verify_claim_files", f"patterns of claim files besides {_PATTERN}", "args")
    for name, (number, meaning) in _SETTINGS.items():
        parser.addini(f"verify_{name}", meaning, _type_of_option(number), default=None)


def _type_of_option(number: type) -> Any:
    """From pytest 9 a TOML value keeps its type, and from 9.2 an option may have two."""
    if pytest.version_tuple >= (9, 2):
        return str | number
    return number.__name__ if pytest.version_tuple >= (9,) else "string"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ClaimsFile | None:
    if file_path.suffix != ".toml":
        return None
    patterns = [_PATTERN, *parent.config.getini("verify_claim_files")]
    is_named = parent.session.isinitpath(file_path) and file_path.name != "pyproject.toml"
    if is_named or any(file_path.match(pattern) for pattern in patterns):
        return ClaimsFile.from_parent(parent, path=file_path)
    return None


def _settings(config: pytest.Config) -> Settings:
    from verify.checking.settings import Settings

    chosen: dict[str, Any] = {}
    for name, (number, _) in _SETTINGS.items():
        try:
            if (given := config.getini(f"verify_{name}")) not in (None, ""):
                chosen[name] = number(given)
        except (ValueError, TypeError, pytest.UsageError) as failure:
            raise InputError(f"verify_{name} cannot be read: {failure}") from None
    return Settings(**chosen)


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[ClaimTest]:
        from verify.language import read_claim_file
        from verify.report.prose import one_line
        from verify.runtime.text import harmless

        try:
            settings = _settings(self.config)
            entries = read_claim_file(self.path).entries
        except InputError as failure:
            raise self.CollectError(harmless(str(failure))) from None
        for position, entry in enumerate(entries):
            yield ClaimTest.from_parent(
                self,
                name=one_line(entry.name),
                entries=entries,
                position=position,
                settings=settings,
            )


class ClaimTest(pytest.Item):
    def __init__(
        self, *, entries: Sequence[Entry], position: int, settings: Settings, **node: Any
    ) -> None:
        super().__init__(**node)
        self._entries, self._position, self._settings = entries, position, settings

    def runtest(self) -> None:
        from verify.api.results import Result, keeping_what_is_known
        from verify.checking.decide import decide

        entry = self._entries[self._position]
        with keeping_what_is_known():
            result = Result.of(decide(entry, self._settings, self._entries))
        if not result.as_expected:
            headline = f"{result.verdict}, but expected {entry.expect}"
            pytest.fail(f"{headline}\n\n{result}", pytrace=False)
        if not result.evidence and result.few_cases:
            tested = f"tested on too few cases ({result.cases})" if result.cases else "not tested"
            self.warn(pytest.PytestWarning(f"{self.name} was {tested}: {result.reason}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
