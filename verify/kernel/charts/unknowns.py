"""The unknowns of a chart, and formulas for the signs of values built from them.

Each formula here holds exactly when it should, wherever the value's denominators are not zero and
its radicands are not negative. Elsewhere it means nothing, and the value's term is undefined.
"""

from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from itertools import combinations

from verify.algebra.rational_functions import Ratio, Ring, coefficients, power, product
from verify.kernel.charts.matrices import Matrix, total
from verify.kernel.formulas import (
    ANY_SIGN,
    FALSE,
    NEGATIVE,
    POSITIVE,
    TIMES,
    TRUE,
    ZERO,
    Formula,
    Literal,
    all_of,
    any_of,
    junction,
    raised,
    sign_of_number,
)
from verify.kernel.signs import Branch

# Evident signs close most cases at once. Those of large polynomials are left to the sign rule.
_MAX_TERMS_TO_INSPECT = 5000


def opposite(formula: Formula) -> Formula:
    if isinstance(formula, Literal):
        return Literal(formula.factors, ANY_SIGN & ~formula.allowed)
    return junction(not formula.every, map(opposite, formula.parts))


class Unknowns:
    def __init__(self, room: int) -> None:
        self.ring = Ring(room)
        self.signs: list[Formula] = []
        """What is known of each unknown by itself."""
        self.indices: dict[Hashable, int] = {}
        self._evident = Branch(self.ring)
        self._radicands: dict[int, Ratio] = {}

    def get(self, name: Hashable, signs: int = ANY_SIGN, *, integer: bool = False) -> Ratio:
        if name not in self.indices:
            self.indices[name] = self.ring.new_variable(integer=integer)
            variable = self.ring.variable(self.indices[name])
            if signs != ANY_SIGN:
                self.signs.append(Literal(((variable, 1),), signs))
                self._evident.known[variable] = signs, 0
        return self.ring.ratio(self.ring.variable(self.indices[name]).raw).factored()

    def root(self, radicand: Ratio) -> Ratio:
        """A square root is an unknown that `has_sign` removes again, by squaring."""
        name = "root", radicand.key()
        value = self.get(name)
        self._radicands[self.indices[name]] = radicand
        return value

    def has_sign(self, value: Ratio, allowed: int) -> Formula:
        if value.is_zero:
            return TRUE if allowed & ZERO else FALSE
        powers = value.factored().powers
        if roots := [i for factor in powers for i in factor.degrees if i in self._radicands]:
            return self._without_root(value, max(roots), allowed)
        possible, factors = POSITIVE, []
        for factor, exponent in powers.items():
            small = len(factor.raw) <= _MAX_TERMS_TO_INSPECT
            signs = self._evident.sign(factor)[0] if small else ANY_SIGN
            if signs != POSITIVE:
                factors.append((factor, 2 - exponent % 2))
                possible = TIMES[possible][raised(signs, exponent)]
        allowed = TIMES[sign_of_number(value.scale)][allowed]
        if not possible & allowed:
            return FALSE
        return Literal(tuple(factors), allowed) if possible & ~allowed else TRUE

    def _without_root(self, value: Ratio, root: int, allowed: int) -> Formula:
        """The value has the sign of some u + v√x, which those of u, v and u² − v²x decide."""
        ring, x = self.ring, self._radicands[root]
        rest, rooted = ring.constant(value.scale), ring.one
        for factor, exponent in value.powers.items():
            if root in factor.degrees:
                rooted = product(rooted, power(factor.raw, 2 - exponent % 2))
            else:
                rest *= Ratio(ring, Fraction(1), ring.one, {factor: exponent})
        parts = [ring.ratio(c) * x ** (k // 2) for k, c in enumerate(coefficients(rooted, root))]
        u, v = rest * total(ring, parts[::2]), rest * total(ring, parts[1::2])
        if v.is_zero:
            return self.has_sign(u, allowed)
        excess, sign = u**2 - v**2 * x, cache(self.has_sign)

        def has(side: int) -> Formula:
            u_wins = all_of(sign(u, side), any_of(sign(v, side | ZERO), sign(excess, POSITIVE)))
            return any_of(u_wins, all_of(sign(v, side), sign(excess, NEGATIVE)))

        if allowed & ZERO:
            return opposite(any_of(*(has(s) for s in (NEGATIVE, POSITIVE) if not allowed & s)))
        return any_of(*(has(side) for side in (NEGATIVE, POSITIVE) if allowed & side))

    def vanishes(self, matrix: Matrix) -> Formula:
        return all_of(*(self.has_sign(entry, ZERO) for entry in matrix.entries()))

    def definite(self, matrix: Matrix, *, strictly: bool) -> Formula:
        """Sylvester's criterion: the leading minors, or for `psd` all the principal ones."""
        size = matrix.width
        chosen = (
            rows
            for count in range(1, size + 1)
            for rows in ([range(count)] if strictly else combinations(range(size), count))
        )
        allowed = POSITIVE if strictly else POSITIVE | ZERO
        minors = (self.has_sign(matrix.minor(tuple(r), tuple(r)), allowed) for r in chosen)
        return all_of(self.vanishes(matrix - matrix.transpose()), *minors)
