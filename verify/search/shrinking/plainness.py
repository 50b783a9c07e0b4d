"""How plain a number or a candidate is to read, and the plainer ones to try in its place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import log10

from flint import fmpq

from verify.exact.points import to_flint
from verify.exact.scalars import ONE, ZERO
from verify.language.terms import N, S
from verify.search.points.candidate import Candidate, Coordinates, common_factor, flatten

_TEN = fmpq(10)
_FAVOURITES = ((1, 1), (2, 1), (3, 1), (4, 1), (5, 1), (10, 1), (1, 2), (1, 4), (1, 10))


@lru_cache(maxsize=4096)
def cost(x: fmpq) -> float:
    """Roughly the digits in a number. Trailing zeros are cheap, and 1 is the plainest of all."""
    if not x:
        return 0.2
    total = 0.25 * (x < 0) + 0.7 * (x.q > 1)
    for part in (str(abs(x.p)), str(x.q)):
        digits = part.rstrip("0")
        total += log10(int(digits[:9])) + len(digits[9:]) + 1.05 * (len(part) - len(digits)) ** 0.7
    return float(total)


def complexity(candidate: Candidate) -> tuple[int, bool, float]:
    """Lower is better: a small p, then a diagonal S where one will do, then plain numbers."""
    shown = dict(candidate.coordinates)
    if candidate.chart == "rotated":
        shown[S] = flatten(candidate.require("S"))
    numbers = [x for entries in shown.values() for x in entries]
    numbers += [fmpq(candidate.integers[v]) for v in (N, *candidate.problem.indices)]
    total = sum(map(cost, numbers)) + len(numbers) / 2
    return candidate.p, candidate.problem.invariant and candidate.chart == "full", total


def _order(x: fmpq) -> int:
    """The power of ten of the first digit."""
    guess = len(str(abs(x.p))) - len(str(x.q))
    return guess if abs(x) >= _TEN**guess else guess - 1


def to_digits(x: fmpq, digits: int) -> fmpq:
    unit = _TEN ** (_order(x) - digits + 1)
    return (x / unit + fmpq(1, 2)).floor() * unit


def plainer(x: fmpq) -> list[fmpq]:
    """The plainest first."""
    sign, order = -1 if x < 0 else 1, _order(x)
    exact = Fraction(int(x.p), int(x.q))
    found = {ZERO, ONE, -x, fmpq(x.floor()), fmpq(x.ceil()), x * 10, x / 10, x - sign}
    found |= {fmpq(sign * top, bottom) for top, bottom in _FAVOURITES}
    found |= {to_digits(x, digits) for digits in (1, 2, 3, 4, 6, 9)}
    found |= {to_flint(exact.limit_denominator(most)) for most in (3, 5, 12, 99)}
    found |= {sign * _TEN**power for power in (order, order + 1, order // 2, order * 7 // 8)}
    found |= {to_digits(x * fmpq(tenths, 10), 1) for tenths in (5, 8, 13)}
    return sorted((y for y in found if cost(y) < cost(x)), key=lambda y: (cost(y), y))


def sweeping_changes(current: Callable[[], Coordinates]) -> Iterator[Coordinates]:
    """Changes to whole symbols, each made from the coordinates of the moment."""
    names = list(current())
    for name in names:
        for entry in (ONE, ZERO):
            yield {name: [entry] * len(current()[name])}
        ranks = sorted({ZERO, *map(abs, current()[name])})
        yield {name: [fmpq(ranks.index(abs(x))) * (-1 if x < 0 else 1) for x in current()[name]]}
        yield {name: [abs(x) for x in current()[name]]}
    for digits in (1, 2, 3, 5, 8):
        yield {v: [to_digits(x, digits) for x in xs] for v, xs in current().items()}
    # Claims are mostly homogeneous, so symbols that cannot be rescaled alone can be together.
    for lead in names:
        others = [v for v in names if v is not lead]
        for group in [group for count in range(3) for group in combinations(others, count)][:11]:
            for power in (1, 2, -1, -2) if group else (1,):
                for factor in _rescalings(current()[lead]):
                    scaled = {v: [x * factor**power for x in current()[v]] for v in group}
                    yield {lead: [x * factor for x in current()[lead]], **scaled}


def _rescalings(entries: Sequence[fmpq]) -> list[fmpq]:
    least = min((abs(x) for x in entries if x), default=ONE)
    return sorted({1 / least, _TEN ** -_order(least), 1 / common_factor(entries)} - {ONE})
