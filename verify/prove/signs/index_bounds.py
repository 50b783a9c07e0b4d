"""Linear reasoning about integer variables, by Fourier–Motzkin elimination."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import NamedTuple
from weakref import WeakKeyDictionary

from verify.algebra.rational_functions import Poly
from verify.kernel.formulas import NEGATIVE, POSITIVE, ZERO, Formula, Literal
from verify.kernel.signs import Branch, Combine
from verify.runtime.budget import check_time

_MAX_ROWS = 300
_TARGET = -1

Slopes = tuple[tuple[int, int], ...]


class _Row(NamedTuple):
    """slopes · x + constant >= 0, which is this combination of the given constraints."""

    slopes: Slopes
    constant: Fraction
    weights: dict[int, Fraction]


_forms: WeakKeyDictionary[Poly, tuple[Slopes, int]] = WeakKeyDictionary()


def _form(factor: Poly) -> tuple[Slopes, int]:
    if factor not in _forms:
        slopes = tuple(
            (i, int(factor.raw.derivative(i).leading_coefficient())) for i in factor.degrees
        )
        has_constant = len(factor.raw) > len(slopes)
        _forms[factor] = slopes, int(factor.raw.coeffs()[-1]) if has_constant else 0
    return _forms[factor]


def is_index(branch: Branch, factor: Poly) -> bool:
    return factor.is_linear and branch.ring.integers.issuperset(factor.degrees)


def factors_in(formula: Formula) -> Iterator[Poly]:
    if isinstance(formula, Literal):
        for factor, _ in formula.factors:
            yield factor
    else:
        for part in formula.parts:
            yield from factors_in(part)


def _scaled(slopes: Slopes, by: int) -> Slopes:
    return tuple((i, c * by) for i, c in slopes)


def _eliminate(rows: list[_Row]) -> list[_Row]:
    """Rows in the target variable alone, or in none."""
    while True:
        check_time()
        tightest: dict[Slopes, _Row] = {}
        for row in rows:
            if row.slopes not in tightest or row.constant < tightest[row.slopes].constant:
                tightest[row.slopes] = row
        rows = list(tightest.values())[:_MAX_ROWS]
        counts: dict[int, list[int]] = {}
        for row in rows:
            for index, slope in row.slopes:
                counts.setdefault(index, [0, 0])[slope > 0] += 1
        counts.pop(_TARGET, None)
        if not counts:
            return rows
        chosen = min(counts, key=lambda i: counts[i][0] * counts[i][1])
        sloped = [(dict(row.slopes).get(chosen, 0), row) for row in rows]
        rows = [row for slope, row in sloped if not slope]
        rows += [
            _add(a, -down, b, up) for up, a in sloped if up > 0 for down, b in sloped if down < 0
        ]


def _add(first: _Row, first_weight: int, second: _Row, second_weight: int) -> _Row:
    slopes = dict(_scaled(first.slopes, first_weight))
    for index, slope in second.slopes:
        slopes[index] = slopes.get(index, 0) + slope * second_weight
    common = gcd(*slopes.values()) or 1
    # Plain integers are much quicker, and difference constraints never need more.
    a, b = (w if common == 1 else Fraction(w, common) for w in (first_weight, second_weight))
    weights = {position: w * a for position, w in first.weights.items()}
    for position, weight in second.weights.items():
        weights[position] = weights.get(position, 0) + weight * b
    reduced = tuple(sorted((i, c // common) for i, c in slopes.items() if c))
    return _Row(reduced, first.constant * a + second.constant * b, weights)


@lru_cache(maxsize=20_000)
def _project(constraints: tuple[tuple[Slopes, int], ...], target: Slopes) -> list[_Row]:
    rows = [_Row(s, c, {at: 1}) for at, (s, c) in enumerate(constraints)]  # type: ignore[arg-type,dict-item]
    if target:
        equation = ((_TARGET, -1), *target)
        rows += [_Row(_scaled(equation, sign), 0, {}) for sign in (1, -1)]  # type: ignore[arg-type]
    return _eliminate(rows)


class IndexBounds:
    """What the linear facts about a branch's integer variables imply."""

    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        tightest: dict[Slopes, tuple[int, Poly, int]] = {}
        for factor, (signs, _) in branch.known.items():
            if is_index(branch, factor):
                slopes, constant = _form(factor)
                for direction, excluded in ((1, NEGATIVE), (-1, POSITIVE)):
                    key, bound = _scaled(slopes, direction), constant * direction
                    if not signs & excluded and (key not in tightest or bound < tightest[key][0]):
                        tightest[key] = bound, factor, direction
        ordered = sorted(tightest)
        self._constraints = tuple((key, tightest[key][0]) for key in ordered)
        self._sources = [tightest[key][1:] for key in ordered]

    def contradiction(self) -> Combine | None:
        for row in _project(self._constraints, ()):
            if row.constant < 0:
                return self._combination(row, Fraction(0))
        return None

    def deductions(self, factor: Poly) -> tuple[int, list[Combine]]:
        """The signs left to a linear factor, and the steps that rule out the others."""
        slopes, constant = _form(factor)
        signs, _ = self.branch.sign(factor)
        steps = []
        for row in _project(self._constraints, slopes):
            if row.slopes:
                # The row says: direction · factor >= margin.
                direction = row.slopes[0][1]
                margin = Fraction(direction * constant - row.constant)
                allowed = (POSITIVE if direction > 0 else NEGATIVE) | (0 if margin else ZERO)
                if margin >= 0 and signs & ~allowed:
                    signs &= allowed
                    steps.append(self._combination(row, margin))
        return signs, steps

    def _combination(self, row: _Row, margin: Fraction) -> Combine:
        scale = lcm(margin.denominator, *(w.denominator for w in row.weights.values()))
        one = self.branch.ring.one
        summands = [[(one * int(margin * scale), 1)]]
        for position, weight in row.weights.items():
            factor, direction = self._sources[position]
            summands.append([(factor.raw * int(weight * scale * direction), 1)])
        return Combine(summands)
