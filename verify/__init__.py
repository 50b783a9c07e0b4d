"""Prove, refute and derive claims about biased regression.

Each name is imported at its first use, so that a command or a pytest run loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.analysis.claims.check_on_data import check_on_data
    from verify.analysis.fitting.fit import fit
    from verify.analysis.shrinkage.factors import factors
    from verify.analysis.simulation.simulate import simulate
    from verify.api import check, papers, replay
    from verify.checking.result import Interrupted, Result, Results
    from verify.derive.api import derive
    from verify.errors import InputError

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
    "factors": "analysis.shrinkage.factors",
    "fit": "analysis.fitting.fit",
    "simulate": "analysis.simulation.simulate",
    "check_on_data": "analysis.claims.check_on_data",
    "derive": "derive.api",
    "InputError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    return getattr(import_module(f"verify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
