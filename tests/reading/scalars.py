"""Numbers: Python's fractions, with exact roots, and dual numbers for derivatives."""

import itertools
import math
from fractions import Fraction
from functools import total_ordering


class Undefined(ArithmeticError):
    """The term has no value here. Python's own ZeroDivisionError says the same."""


class IllShaped(Exception):
    """Sizes do not fit."""


class Unknown(Exception):
    """The term may have a value, but fractions cannot give it."""


def _of_numbers(method):
    """Leave an operation between a dual number and a matrix to the matrix."""
    return lambda a, b: method(a, b) if isinstance(b, int | Fraction | Dual) else NotImplemented


@total_ordering
class Dual:
    """value + slope·ε, with ε² = 0. Each derivative has its own ε, so that derivatives nest."""

    tags = itertools.count()

    def __init__(self, value, slope, tag):
        self.value, self.slope, self.tag = value, slope, tag

    def _split(self, other):
        tag = max(self.tag, getattr(other, "tag", -1))
        return *parts(self, tag), *parts(other, tag), tag

    @_of_numbers
    def __add__(self, other):
        a, da, b, db, tag = self._split(other)
        return Dual(a + b, da + db, tag)

    @_of_numbers
    def __mul__(self, other):
        a, da, b, db, tag = self._split(other)
        return Dual(a * b, da * b + a * db, tag)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return -1 * self

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other):
        return other * Dual(1 / self.value, -self.slope / (self.value * self.value), self.tag)

    def __abs__(self):
        if self == 0:
            raise Undefined
        return self if self > 0 else -self

    def __eq__(self, other):
        return self.value == other

    def __lt__(self, other):
        return self.value < other


def parts(x, tag):
    """The value of x, and its slope along the ε of `tag`."""
    return (x.value, x.slope) if getattr(x, "tag", None) == tag else (x, Fraction(0))


def root(x):
    if isinstance(x, Dual):
        value = root(x.value)
        return Dual(value, x.slope / (2 * value), x.tag)
    if x < 0:
        raise Undefined
    value = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
    if value * value != x:
        raise Unknown
    return value


def whole(x):
    if isinstance(x, Dual):
        raise Unknown
    if x.denominator != 1:
        raise Undefined
    return int(x)


def power(x, exponent):
    if isinstance(exponent, Dual) or exponent.denominator > 2 or abs(exponent) > 600:
        raise Unknown
    base, times = (root(x) if exponent.denominator == 2 else x), exponent.numerator
    if isinstance(base, Fraction):
        return base**times
    return math.prod([base if times > 0 else 1 / base] * abs(times), start=Fraction(1))
