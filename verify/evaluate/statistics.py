"""The ranged operators that take one or more numbers, which a test may select."""

import math
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb

from verify.evaluate.arithmetic import Undefined, stack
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


def median(scope: Scope, term: Term) -> Any:
    values, count = _selected(scope, term, math.inf)
    terms = stack([*map(scope.numbers.real, values), scope.numbers.number(0)])[:-1]
    if not scope.numbers.batch_axes:
        # Balls may overlap, but the median rises with each term, so their ends bound it.
        ends = (sorted(map(end, terms)) for end in (arb.lower, arb.upper))
        return arb.union(*((ranked[(count - 1) // 2] + ranked[count // 2]) / 2 for ranked in ends))
    is_known = (terms == terms).all(axis=0) & (count > 0)
    count = np.where(is_known, count, 1).astype(int)[None]
    ranked = np.sort(np.where(is_known, terms, 0), axis=0)
    low, high = (np.take_along_axis(ranked, at, 0)[0] for at in ((count - 1) // 2, count // 2))
    return np.where(is_known, (low + high) / 2, np.nan)


def geometric_mean(scope: Scope, term: Term) -> Any:
    """Root by root, so that no product overflows. `sqrt` refuses what is negative."""
    numbers, (values, count) = scope.numbers, _selected(scope, term, 1)
    power = numbers.number(2) / numbers.nonzero(numbers.real(count))
    return _where_any(math.prod(numbers.sqrt(numbers.real(x)) ** power for x in values), count)
