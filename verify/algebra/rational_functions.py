"""Exact rational functions in many variables, with their denominators kept in factors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cached_property, reduce
from itertools import compress, count
from math import gcd, lcm
from typing import Any, Generic, TypeVar

from flint import fmpz_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from verify.algebra.rejection import require
from verify.runtime.budget import OutOfBudget, check_time

Value = TypeVar("Value")
Raw = Any
"""A python-flint polynomial with integer coefficients."""

# These keep a proof under 2 GB. A ring holds on to every factor that it has seen.
_MAX_BYTES_IN_POLYNOMIAL = 150_000_000
_MAX_BYTES_IN_RING = 700_000_000
# One call into FLINT cannot be interrupted, so each is kept to a fraction of a second.
_MAX_PAIRS_AT_ONCE = 3_000_000
_MAX_TERMS_TO_FACTOR = 2000
_MAX_DEGREE_TO_FACTOR = 48
_MAX_TERMS_TO_REMEMBER = 64
_ZERO, _ONE = Fraction(0), Fraction(1)


def _bytes(terms: int, like: Raw) -> int:
    return terms * int(like.context().nvars() + 16)


def product(first: Raw, second: Raw) -> Raw:
    """first * second, within the limits on time and memory."""
    pairs = len(first) * len(second)
    if pairs < 10_000:
        return first * second
    if pairs > _MAX_PAIRS_AT_ONCE or _bytes(pairs, first) > _MAX_BYTES_IN_POLYNOMIAL:
        check_time()
        first, second = sorted((first, second), key=len, reverse=True)
        content = first.term_content()
        reduced = first / content
        index, degree = max(enumerate(reduced.degrees()), key=lambda pair: pair[1])
        divisor = first.context().gen(index) ** ((degree + 1) // 2)
        high, low = divmod(reduced, divisor)
        result = (product(high, second) * divisor + product(low, second)) * content
    else:
        result = first * second
    if _bytes(len(result), result) > _MAX_BYTES_IN_POLYNOMIAL:
        raise OutOfBudget("a polynomial outgrew its memory")
    return result


def power(base: Raw, exponent: int) -> Raw:
    result = base.context().constant(1)
    for _ in range(exponent):
        check_time()
        result = product(result, base)
    return result


def coefficients(raw: Raw, index: int) -> list[Raw]:
    """The coefficients of the powers of one variable, lowest first."""
    found = []
    generator = raw.context().gen(index)
    while not raw.is_zero():
        check_time()
        raw, constant = divmod(raw, generator)
        found.append(constant)
    return found


def degrees_in(raw: Raw) -> dict[int, int]:
    """The degree in each variable that occurs. Few of a ring's variables do."""
    degrees = () if raw.is_constant() else raw.degrees()
    return {index: int(degrees[index]) for index in compress(count(), degrees)}


class Poly:
    """A factor: not constant, with coprime coefficients, the first one positive. Interned."""

    def __init__(self, raw: Raw, degrees: dict[int, int]) -> None:
        self.raw, self.degrees = raw, degrees
        self.is_variable = len(raw) == 1

    @cached_property
    def all_plus(self) -> bool:
        check_time()
        return bool(min(self.raw.coeffs()) > 0)

    @cached_property
    def odd_in(self) -> frozenset[int]:
        """The variables that occur to an odd power."""
        check_time()
        strides = self.raw.deflation_index()[0]  # from 0, as no variable divides a longer factor
        return frozenset(i for i in self.degrees if self.degrees[i] % 2 or strides[i] % 2)

    @cached_property
    def is_linear(self) -> bool:
        return bool(self.raw.total_degree() == 1)

    def __repr__(self) -> str:
        return str(self.raw)


class _Table(Generic[Value]):
    """A value for each polynomial. FLINT's cannot be hashed, and to print one leaks memory."""

    def __init__(self) -> None:
        self._buckets: dict[Hashable, tuple[list[Raw], list[Value]]] = {}

    def get(self, raw: Raw, compute: Callable[[Raw], Value]) -> Value:
        is_short = len(raw) <= _MAX_TERMS_TO_REMEMBER
        key = (raw.total_degree(), *raw.coeffs()) if is_short else len(raw)
        raws, values = self._buckets.setdefault(key, ([], []))
        if raw in raws:
            return values[raws.index(raw)]
        values.append(compute(raw))
        raws.append(raw)
        return values[-1]


class Ring:
    """Room for `size` variables, handed out from the front. Slack variables come from the back."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.context = fmpz_mpoly_ctx.get(("x", size), "lex")
        self.used = 0
        self._stored = 0
        self.integers: set[int] = set()
        self.one: Raw = self.context.constant(1)
        self._interned: _Table[Poly] = _Table()
        self._factored: _Table[tuple[int, Counter[Poly]]] = _Table()
        self._variables: dict[int, Poly] = {}

    def new_variable(self, *, integer: bool = False) -> int:
        if self.used == self.size:
            raise OutOfBudget(f"the proof needs more than {self.size} unknowns")
        if integer:
            self.integers.add(self.used)
        self.used += 1
        return self.used - 1

    def variable(self, index: int) -> Poly:
        if index not in self._variables:
            self._variables[index] = Poly(self.context.gen(index), {index: 1})
        return self._variables[index]

    def ratio(self, raw: Raw) -> Ratio:
        return Ratio(self, _ONE, raw, {})

    def constant(self, value: int | Fraction) -> Ratio:
        return Ratio(self, Fraction(value), self.one, {})

    def factor(self, raw: Raw) -> tuple[int, Counter[Poly]]:
        """A constant and factors whose product is `raw`. Large factors may stay reducible."""
        if len(raw) > _MAX_TERMS_TO_REMEMBER:
            return self._factor(raw)
        return self._factored.get(raw, self._factor)

    def _factor(self, raw: Raw) -> tuple[int, Counter[Poly]]:
        check_time()
        if raw.is_constant():
            return int(raw.leading_coefficient()), Counter()
        content = raw.term_content() * (1 if raw.leading_coefficient() > 0 else -1)
        found: Counter[Poly] = Counter()
        for index, degree in degrees_in(content).items():
            found[self.variable(index)] = degree
        rest = raw / content
        if not rest.is_one():
            pieces = _suggest_factors(rest)
            require(reduce(product, pieces) == rest, "a factorisation does not multiply out")
            for piece in pieces:
                found[self._interned.get(piece, self._new_factor)] += 1
        return int(content.leading_coefficient()), found

    def _new_factor(self, raw: Raw) -> Poly:
        require(len(raw) > 1 and raw.term_content().is_one(), "a factor is not reduced")
        self._stored += _bytes(len(raw), raw)
        if self._stored > _MAX_BYTES_IN_RING:
            raise OutOfBudget("the polynomials outgrew their memory")
        return Poly(raw, degrees_in(raw))


def _suggest_factors(raw: Raw) -> list[Raw]:
    """Factors of a polynomial with no monomial content. The caller multiplies them out."""
    degree = raw.total_degree()
    if degree == 1 or degree > _MAX_DEGREE_TO_FACTOR or len(raw) > _MAX_TERMS_TO_FACTOR:
        return [raw]
    check_time()
    degrees = degrees_in(raw)
    if linear := [index for index, own in degrees.items() if own == 1]:
        common = raw.derivative(linear[0]).gcd(raw)
        return [raw] if common.is_one() else [raw / common, *_suggest_factors(common)]
    # FLINT's time grows with the variables of the context, used or not.
    context = raw.context()
    small = fmpz_mpoly_ctx.get(tuple(f"x{i}" for i in degrees), "lex")
    try:
        _, factors = raw.project_to_context(small).factor()
    except OverflowError:
        return [raw]  # python-flint 0.9 cannot sort factors whose coefficients pass 32 bits
    return [f.project_to_context(context) for f, times in factors for _ in range(times)]


def _times(scale: Fraction, other: Fraction | int) -> Fraction:
    """Most scales are 1, and Python's fractions are slow."""
    return scale if other == 1 else scale * other


class Ratio:
    """scale · top · ∏ factor^exponent. A factor with a negative exponent came from a division."""

    __slots__ = ("powers", "ring", "scale", "top")

    def __init__(self, ring: Ring, scale: Fraction, top: Raw, powers: dict[Poly, int]) -> None:
        self.ring, self.scale, self.top, self.powers = ring, scale, top, powers
        if not scale or top.is_zero():
            self.scale, self.top, self.powers = _ZERO, ring.one, {}

    @property
    def is_zero(self) -> bool:
        return not self.scale

    def factored(self) -> Ratio:
        """The same ratio, with `top` moved into `scale` and `powers`."""
        if not self.top.is_one():
            top, powers = self.top, dict(self.powers)
            for factor, exponent in self.powers.items():
                for _ in range(-exponent):
                    check_time()
                    try:
                        top = top / factor.raw
                    except DomainError:
                        break
                    powers[factor] += 1
            constant, factors = self.ring.factor(top)
            for factor, exponent in factors.items():
                powers[factor] = powers.get(factor, 0) + exponent
            self.scale, self.top = _times(self.scale, constant), self.ring.one
            self.powers = {factor: e for factor, e in powers.items() if e}
        return self

    def key(self) -> tuple[Fraction, frozenset[tuple[Poly, int]]]:
        """Equal keys mean equal ratios."""
        self.factored()
        return self.scale, frozenset(self.powers.items())

    def as_constant(self) -> Fraction | None:
        return None if self.factored().powers else self.scale

    def __mul__(self, other: Ratio) -> Ratio:
        powers = self.powers or other.powers
        if self.powers and other.powers:
            powers = dict(self.powers)
            for factor, exponent in other.powers.items():
                powers[factor] = powers.get(factor, 0) + exponent
            powers = {factor: e for factor, e in powers.items() if e}
        scale = _times(self.scale, other.scale)
        return Ratio(self.ring, scale, product(self.top, other.top), powers)

    def __pow__(self, exponent: int) -> Ratio:
        """Raises ZeroDivisionError for a negative power of the zero ratio."""
        self.factored()
        if exponent == 1:
            return self
        powers = {factor: e * exponent for factor, e in self.powers.items() if exponent}
        return Ratio(self.ring, self.scale**exponent, self.ring.one, powers)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __neg__(self) -> Ratio:
        return Ratio(self.ring, -self.scale, self.top, self.powers)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __add__(self, other: Ratio) -> Ratio:
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        check_time()
        lowest = {
            factor: min(self.powers.get(factor, 0), other.powers.get(factor, 0))
            for factor in (*self.powers, *other.powers)
        }
        scale = Fraction(
            gcd(self.scale.numerator, other.scale.numerator),
            lcm(self.scale.denominator, other.scale.denominator),
        )
        top = self._over(scale, lowest) + other._over(scale, lowest)
        return Ratio(self.ring, scale, top, {factor: e for factor, e in lowest.items() if e})

    def _over(self, scale: Fraction, common: dict[Poly, int]) -> Raw:
        """What is left, multiplied out, once a common part is taken away."""
        own = self.scale
        whole = own.numerator // scale.numerator * (scale.denominator // own.denominator)
        result = self.top * whole
        for factor, exponent in common.items():
            if extra := self.powers.get(factor, 0) - exponent:
                result = product(result, power(factor.raw, extra))
        return result
