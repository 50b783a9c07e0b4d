"""The ranged operators that take one or more numbers, which a test may select."""

import math
from functools import partial, reduce
from typing import Any

import numpy as np

from verify.evaluate.arithmetic import Undefined
from verify.evaluate.walk import Scope
from verify.language import Term
from verify.language.terms.rewrite import opened


def _selected(scope: Scope, term: Term, filler: float) -> tuple[list[Any], Any]:
    """The terms, and how many they are.

    Where the cases of a batch disagree on a test, the count is an array, and the cases that leave
    that term out have the filler in its place.
    """
    _, test, body = opened(term)
    values, count = [], 0
    for inner in scope.each(term):
        truth = inner.value(test)
        kept = scope.judge.choose(truth, lambda: 1, lambda: 0)
        if not isinstance(kept, int):
            fill = partial(np.full, 1, filler)
            values.append(scope.judge.choose(truth, partial(inner.value, body), fill))
        elif kept:
            values.append(inner.value(body))
        count = count + kept
    if not values:
        raise Undefined("`{}` has no terms", term)
    return values, count


def _where_any(value: Any, count: Any) -> Any:
    return value if isinstance(count, int) else np.where(count > 0, value, np.nan)


def _extreme(name: str, on_integers: Any, filler: float, scope: Scope, term: Term) -> Any:
    values, count = _selected(scope, term, filler)
    if term.type.kind == "int" and all(isinstance(value, int) for value in values):
        return on_integers(values)
    return _where_any(reduce(getattr(scope.numbers, name), map(scope.numbers.real, values)), count)


least = partial(_extreme, "minimum", min, math.inf)
greatest = partial(_extreme, "maximum", max, -math.inf)
