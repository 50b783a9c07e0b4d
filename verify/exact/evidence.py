"""Counterexamples and witnesses. Building one evaluates the claim, so neither can be forged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.exact.evaluator import Scope
from verify.exact.failures import Failure, failures
from verify.exact.points import Point, needed_names
from verify.exact.scope import Undefined
from verify.language import Claim


class NoEvidence(ValueError):
    """The point is valid, but does not show what it was offered for."""


@dataclass(frozen=True)
class Witness:
    """A point that meets the claim's conditions and defines the claim."""

    claim: Claim
    point: Point

    def __post_init__(self) -> None:
        if type(self.point) is not Point:
            raise TypeError("only a `Point` has been checked against the model")
        for name in needed_names(self.claim):
            self.point.shape(name)
        if self.claim.uses("lam", "pc"):
            self.point.eigensystem()
        try:
            for condition in self.claim.conditions:
                if not self._scope.value(condition):
                    raise NoEvidence(f"the point does not meet `{condition}`")
            for term in (*self.claim.variables, self.claim.body):
                self._scope.value(term)
        except Undefined as failure:
            raise NoEvidence(str(failure)) from None

    @cached_property
    def _scope(self) -> Scope:
        return Scope(self.point)

    @property
    def holds(self) -> bool:
        """Whether the claim is true here."""
        return self._scope.value(self.claim.body) is not False

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.claim, self.point)


@dataclass(frozen=True)
class Refuted(Witness):
    """A witness at which the claim is false."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.holds:
            raise NoEvidence("the claim holds at this point")

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        """The comparisons that make the claim false, with the value of each side."""
        return tuple(failures(self.claim.body, self._scope))


def witness(claim: Claim, point: Point) -> Witness | None:
    """Raises `InvalidPoint` if the point does not fit the claim, and may raise `OutOfBudget`."""
    try:
        return Witness(claim, point)
    except NoEvidence:
        return None


def refute(claim: Claim, point: Point) -> Refuted | None:
    """Raises `InvalidPoint` if the point does not fit the claim, and may raise `OutOfBudget`."""
    try:
        return Refuted(claim, point)
    except NoEvidence:
        return None
