"""Prove, refute and derive claims about biased regression.

Each name is imported at its first use, so that a command or a pytest run loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.api import check, papers, replay
    from verify.checking.result import Interrupted, Result, Results
    from verify.derive.api import derive
    from verify.errors import InputError
    from verify.numerics.data_claims import check_on_data
    from verify.numerics.factors import factors
    from verify.numerics.fit import fit
    from verify.numerics.simulate import simulate

__all__ = [
    "InputError",
    "Interrupted",
    "Result",
    "Results",
    "check",
    "check_on_data",
    "derive",
    "factors",
    "fit",
    "papers",
    "replay",
    "simulate",
]

_HOMES = {
    **dict.fromkeys(("check", "papers", "replay"), "api"),
    **dict.fromkeys(("Interrupted", "Result", "Results"), "checking.result"),
    **{name: f"numerics.{name}" for name in ("factors", "fit", "simulate")},
    "check_on_data": "numerics.data_claims",
    "derive": "derive.api",
    "InputError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    return getattr(import_module(f"verify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
