"""Statements about the signs of polynomials, joined by `and` and `or`."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from verify.algebra.rational_functions import Poly, Ratio

# A set of possible signs is a mask of these bits.
NEGATIVE, ZERO, POSITIVE = 1, 2, 4
ANY_SIGN, NONZERO = 7, 5
SIGNS = {"<": 1, "==": 2, "<=": 3, ">": 4, "!=": 5, ">=": 6}

_EXAMPLES = {NEGATIVE: (-2, -1), ZERO: (0,), POSITIVE: (1, 2)}


def sign_of_number(value: object) -> int:
    return ZERO if value == 0 else POSITIVE if value > 0 else NEGATIVE  # type: ignore[operator]


def _table(combine: str) -> list[list[int]]:
    numbers = [[x for bit, xs in _EXAMPLES.items() if mask & bit for x in xs] for mask in range(8)]
    return [
        [
            sum({sign_of_number(x * y if combine == "*" else x + y) for x, y in product(xs, ys)})
            for ys in numbers
        ]
        for xs in numbers
    ]


TIMES, PLUS = _table("*"), _table("+")


def raised(signs: int, exponent: int) -> int:
    """The signs of a power. Where the exponent is negative, the base is taken to be non-zero."""
    if exponent % 2:
        return signs
    return signs & ZERO | (POSITIVE if signs & NONZERO else 0)


class Literal(NamedTuple):
    """The product of these powers has one of the allowed signs."""

    factors: tuple[tuple[Poly, int], ...]
    allowed: int


class Junction(NamedTuple):
    every: bool
    """True for `and`, False for `or`."""
    parts: tuple["Literal | Junction", ...]


Formula = Literal | Junction
TRUE, FALSE = Junction(True, ()), Junction(False, ())


def junction(every: bool, parts: Iterable[Formula]) -> Formula:
    flat: list[Formula] = []
    for part in parts:
        if isinstance(part, Literal) or (part.every != every and part.parts):
            flat.append(part)
        elif part.every != every:
            return FALSE if every else TRUE
        else:
            flat += part.parts
    if not flat:
        return TRUE if every else FALSE
    return flat[0] if len(flat) == 1 else Junction(every, tuple(flat))


def all_of(*parts: Formula) -> Formula:
    return junction(True, parts)


def any_of(*parts: Formula) -> Formula:
    return junction(False, parts)


def has_sign(value: Ratio, allowed: int) -> Formula:
    """The ratio's denominators are non-zero, and its sign is one of those allowed."""
    value.factored()
    if not value.powers:
        return TRUE if sign_of_number(value.scale) & allowed else FALSE
    factors = tuple((factor, 2 - exponent % 2) for factor, exponent in value.powers.items())
    literal = Literal(factors, TIMES[sign_of_number(value.scale)][allowed])
    divisors = tuple((factor, 1) for factor, exponent in value.powers.items() if exponent < 0)
    return all_of(Literal(divisors, NONZERO), literal) if divisors else literal
