"""What a plan is made of: conditions, the steps that meet them, and the degrees that decide."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from verify.language import Term
from verify.language.terms import OLS, S, X, Y

CURVED = 3
"""The degree given to anything past a quadratic, or not a polynomial at all."""
_LINEAR_OPS = {"add", "sub", "neg", "transpose", "trace", "diag", "vector", "matrix", "resize"}


class Atom(NamedTuple):
    """`left relation right`, for each value of the index of each `all` in `loops`.

    The relations `pd` and `psd` are the Loewner order, with a `right` of zero.
    """

    left: Term
    relation: str
    right: Term
    loops: tuple[Term, ...] = ()

    @property
    def residual(self) -> Term:
        return self.left - self.right


class Step(NamedTuple):
    kind: str
    """`assign`: the target is `right`. `diagonal`: its diagonal is that of `right`. `linear` and
    `curved`: equations in the targets. `bounds`: inequalities, linear in one scalar."""
    targets: tuple[Term, ...]
    atoms: tuple[Atom, ...]


class Factor(NamedTuple):
    """A symbol that the claim lacks. It is drawn at random, and a matrix is built from it."""

    symbol: Term
    holds: Literal["columns", "positive weights", "weights", "switches", "axes"]
    """Weights are never negative, a switch is 0 or 1, and axes are those of I with either sign."""


class Plan(NamedTuple):
    steps: tuple[Step, ...]
    positive: frozenset[Term]
    """Scalars that are to be drawn with no minus sign."""
    picks: tuple[Term, ...]
    """The index of each `any` that the steps read: it is for the caller to pick."""
    factors: tuple[Factor, ...] = ()
    built: frozenset[Term] = frozenset()
    """The matrices that the factors stand in for. They need not be drawn."""

    @property
    def discrete(self) -> set[Term]:
        """The factors that may not be nudged."""
        return {factor.symbol for factor in self.factors if factor.holds in ("switches", "axes")}

    @property
    def probed(self) -> list[Step]:
        """The dear steps, which take an evaluation for each coordinate."""
        return [step for step in self.steps if step.kind in ("linear", "curved")]

    @property
    def equations(self) -> Plan:
        return self._replace(steps=tuple(step for step in self.steps if step.kind != "bounds"))


def bare(term: Term) -> Term:
    return bare(term.args[0]) if term.op == "named" else term


@lru_cache(maxsize=8192)
def degree(term: Term, targets: tuple[Term, ...], chart: str) -> int:
    """The degree of a term in the coordinates of these symbols, up to `CURVED`."""
    own = dict.fromkeys(targets, 1)
    if chart == "rows":
        own |= {S: 2, OLS: CURVED} if X in own else {OLS: 1} if Y in own else {}
    if term.free.isdisjoint(own):
        return 0
    if term.op == "var":
        return own.get(term, 0)
    if term.op in ("lam", "pc"):
        return CURVED if chart == "rows" else int(term.op == "lam")
    read = term.args[:1] if term.op == "named" else term.args
    inner = [degree(argument, targets, chart) for argument in read]
    match term.op:
        case "qstar":
            return 0
        case "mul" | "matmul" | "dot" | "outer":
            return min(sum(inner), CURVED)
        case "pow" if term.args[1].op == "num" and term.args[1].value >= 0:
            return min(inner[0] * int(term.args[1].value), CURVED)
        case "div" | "sum" if not any(inner[1:]):
            return inner[0]
        case "if" | "guard" | "compare" if not inner[0]:
            return max(inner)
        case op if op in _LINEAR_OPS or op in ("named", "lambda"):
            return max(inner)
    return CURVED if any(inner) else 0
