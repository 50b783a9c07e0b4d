"""What numerical results share: a description of their data, and the files that it came from."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from verify.data.model import Model


@dataclass(frozen=True)
class About:
    n: int | None
    predictors: int
    response: str | None
    scale: str
    scale_meaning: str
    rank: int
    qstar: int

    @classmethod
    def of(cls, model: Model) -> "About":
        data = model.data
        meaning = model.convention.meaning if data else "S is diagonal"
        predictors, response = len((data or model).names), data.response_name if data else None
        return cls(model.rows, predictors, response, model.scale, meaning, model.rank, model.qstar)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class FromFiles:
    sources: tuple[Path, ...] = field(default=(), kw_only=True, compare=False)
    """The files that a result was made from, which its figure must not overwrite."""
