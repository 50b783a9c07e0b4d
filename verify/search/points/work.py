"""The values that a batch has given so far, and the work that they took."""

from typing import Any

from verify.errors import TooLarge
from verify.evaluate.floats import MarkedFloats, PreciseFloats
from verify.evaluate.matrices import Spectral
from verify.evaluate.walk import Rule, Scope
from verify.language import Term
from verify.runtime.budget import check_time

_OVERHEAD = 4000
"""The cost of one operator on a small batch, in units of one float operation."""
_MOST_FLOATS = 12_000_000


def cost_of_an_operation(numbers: MarkedFloats) -> int:
    """Against one on a float in a batch."""
    return 60 if isinstance(numbers, PreciseFloats) else 1


class Work:
    def __init__(self, numbers: MarkedFloats, cases: int) -> None:
        self._each, self.cases = cost_of_an_operation(numbers), cases
        self.operators = 0
        self.floats = 0
        """How many floats have been made. All are kept, so this bounds the memory."""
        self.swept = False
        """Whether the sweeps that give the recurrence have been counted."""
        self._known: dict[tuple[Any, ...], Any] = {}

    @property
    def total(self) -> int:
        floats = self.floats + 8 * self.cases * self.operators
        return _OVERHEAD * (self.operators + 20) + self._each * floats

    def once(self, rule: Rule, scope: Scope, term: Term) -> Any:
        """Values are filed by the indices in them, so all the choices of indices share them."""
        key = (rule, term, *map(scope.bound.get, term.free))
        if key not in self._known:
            check_time()
            found = self._known[key] = rule(scope, term)
            self.operators += 1
            held = found.values if isinstance(found, Spectral) else found
            if isinstance(held, list):
                self.floats += sum(part.size for part in held)
            else:
                self.floats += getattr(held, "size", 1)
            if self.floats + 40 * self.operators > _MOST_FLOATS:
                raise TooLarge("a batch outgrew its memory")
        return self._known[key]
