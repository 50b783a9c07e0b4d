"""Points at which a branch of a sign argument seems to hold, so that no step can close it."""

import math
import random
from collections.abc import Sequence
from fractions import Fraction

from verify.algebra.rational_functions import Poly, Ratio, Raw, coefficients, degrees_in
from verify.kernel.formulas import NEGATIVE, POSITIVE, ZERO, Formula, Literal, sign_of_number
from verify.kernel.signs import Branch, Rename, Solve, Step
from verify.prove.signs.index_bounds import factors_in
from verify.runtime.budget import check_time

_DRAWS = 40
_MAX_TERMS_TO_EVALUATE = 400_000
_SPREADS = (2, 4, 30, 1000)
_ROOT_DENOMINATOR = 10**6


def sample(branch: Branch, *, equations: bool = True) -> list[int] | None:
    """A value for each variable of the ring. None says only that a few draws found nothing.

    No draw meets an equation, so a caller that will solve them afterwards leaves them out.
    """
    ring, draws = branch.ring, random.Random(0)
    known = sorted(branch.known.items(), key=lambda item: len(item[0].raw))
    formulas: list[Formula] = [
        Literal(((factor, 1),), signs) for factor, (signs, _) in known if equations or signs != ZERO
    ]
    formulas += (formula for formula, _ in branch.pending)
    cost = 1 + sum(len(factor.raw) for factor in branch.known)
    # Most of the ring's variables are spare, and drawing for them would take most of the time.
    live = {*range(ring.used), *(i for f in formulas for x in factors_in(f) for i in x.degrees)}
    allowed = {index: branch.sign(ring.variable(index))[0] for index in sorted(live)}
    point = [1] * ring.size
    for draw in range(min(_DRAWS, _MAX_TERMS_TO_EVALUATE // cost)):
        check_time()
        for index, signs in allowed.items():
            point[index] = _draw(draws, signs, _SPREADS[draw % len(_SPREADS)])
        if all(holds(formula, point) for formula in formulas):
            return point
    return None


def _draw(draws: random.Random, signs: int, spread: int) -> int:
    choices = [-1] * bool(signs & NEGATIVE) + [1] * bool(signs & POSITIVE)
    if not choices or (signs & ZERO and draws.random() < 0.1):
        return 0
    return draws.choice(choices) * round(math.pow(spread, draws.random()))


def holds(formula: Formula, point: Sequence[int]) -> bool:
    if isinstance(formula, Literal):
        value = math.prod(_at(factor, point) ** exponent for factor, exponent in formula.factors)
        return bool(sign_of_number(value) & formula.allowed)
    return (all if formula.every else any)(holds(part, point) for part in formula.parts)


def _at(factor: Poly, point: Sequence[int]) -> int:
    """FLINT is slow to take a value for each of hundreds of variables, and one needs no help."""
    return point[min(factor.degrees)] if factor.is_variable else int(factor.raw(*point))


def carry_back(values: Sequence[int], path: Sequence[Step]) -> list[Fraction]:
    """The point before these changes of variable, with roots rounded. May divide by zero."""
    point = list(map(Fraction, values))
    for step in reversed(path):
        match step:
            case Solve(equation, index):
                pass
            case Rename(top, bottom, index, slack):
                equation = top.context().gen(slack) * bottom - top
            case _:
                continue
        match [_evaluate(part, point) for part in coefficients(equation, index)]:
            case [offset, slope]:
                point[index] = -offset / slope
            case [offset, 0, lead] if offset * lead <= 0:
                root = math.isqrt(int(-offset / lead * _ROOT_DENOMINATOR**2))
                point[index] = Fraction(root if point[index] >= 0 else -root, _ROOT_DENOMINATOR)
    return point


def value_at(value: Ratio, point: Sequence[Fraction]) -> Fraction:
    powers = value.factored().powers.items()
    return math.prod((_evaluate(factor.raw, point) ** e for factor, e in powers), start=value.scale)


def _evaluate(raw: Raw, point: Sequence[Fraction]) -> Fraction:
    total, present = Fraction(0), degrees_in(raw)
    for exponents, coefficient in raw.terms():
        check_time()
        powers = (point[index] ** int(exponents[index]) for index in present if exponents[index])
        total += int(coefficient) * math.prod(powers)
    return total
