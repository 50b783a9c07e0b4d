"""How hard to try, and where to look. No setting changes what a verdict means."""

import math
from dataclasses import dataclass

from verify.errors import InputError

DEFAULT_SECONDS = 10.0


@dataclass(frozen=True)
class Settings:
    seconds: float | None = None
    """The limit for each claim. Left out it is 10, except that `cases` are then not cut short."""
    seed: int = 0
    only: str | None = None
    min_p: int = 1
    max_p: int | None = None
    cases: int | None = None
    """Search until this many cases are tried, and not until the time is up."""
    theorems: bool = True
    """Whether proofs may use the theorems in `proofs/`."""
    by_dimension: bool = True
    """Whether to go on to proofs at p = 1, 2, ... when there is none for every p."""

    def __post_init__(self) -> None:
        seconds = self.seconds
        if seconds is not None and not (
            isinstance(seconds, int | float) and 0 < seconds < math.inf
        ):
            raise InputError(f"seconds must be a finite number above 0, not {seconds!r}")
        if self.only not in (None, "search", "prove"):
            raise InputError(f"only is `search` or `prove`, not {self.only!r}")
        _require_whole("seed", self.seed, 0)
        _require_whole("min-p", self.min_p, 1)
        if self.max_p is not None:
            _require_whole("max-p", self.max_p, self.min_p)
        if self.cases is not None:
            _require_whole("cases", self.cases, 1)
            if self.only == "prove":
                raise InputError("cases bounds the search, which `only prove` switches off")

    @property
    def proof_seconds(self) -> float:
        return DEFAULT_SECONDS if self.seconds is None else self.seconds

    @property
    def total_seconds(self) -> float:
        return math.inf if self.cases and self.seconds is None else self.proof_seconds


def _require_whole(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}")
