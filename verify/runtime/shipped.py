"""Where `proofs/` is: inside the package in a wheel, and beside it in a checkout."""

import tomllib
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[1]
PROOFS = (_PACKAGE if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent) / "proofs"


def read_shipped(path: str | Path) -> dict[str, Any]:
    """A TOML file of `proofs/` that holds no claims."""
    return tomllib.loads((PROOFS / path).read_text(encoding="utf-8"))


def shipped_folders() -> list[Path]:
    """In reading order."""
    return [PROOFS / name for name in read_shipped("contents.toml")["folders"]]
