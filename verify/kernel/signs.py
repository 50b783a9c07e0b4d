"""The sign rule: a list of steps that shows a set of formulas to have no real solution.

Each step learns the sign of a polynomial, or changes variables, by exact expansion. Between steps
`settle` draws the evident conclusions. The proof ends when some polynomial has no sign left.

Everything known carries a `why`, a set of bits that names what it came from. That lets a finder
drop the steps and hypotheses that it did not need; no conclusion depends on it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verify.algebra.rational_functions import (
    Poly,
    Ratio,
    Raw,
    Ring,
    coefficients,
    degrees_in,
    product,
)
from verify.algebra.rejection import require
from verify.kernel.formulas import (
    ANY_SIGN,
    FALSE,
    NEGATIVE,
    NONZERO,
    PLUS,
    POSITIVE,
    TIMES,
    TRUE,
    ZERO,
    Formula,
    Junction,
    Literal,
    has_sign,
    junction,
    raised,
    sign_of_number,
)
from verify.runtime.budget import check_time


class Split(NamedTuple):
    """`refutation` rules out these signs of the polynomial, so it has one of the others."""

    polynomial: Raw
    signs: int
    refutation: Sequence[Step]


class Combine(NamedTuple):
    """A sum of products of powers has the sign that its parts give it."""

    summands: Sequence[Sequence[tuple[Raw, int]]]


class Solve(NamedTuple):
    """Use a polynomial that is known to vanish to remove a variable, or its highest power."""

    polynomial: Raw
    variable: int


class Rename(NamedTuple):
    """Call top/bottom by a new variable, `slack`, and solve that equation for an old one."""

    top: Raw
    bottom: Raw
    variable: int
    slack: int


Step = Split | Combine | Solve | Rename


class Branch:
    """What is known in one case of the proof."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.known: dict[Poly, tuple[int, int]] = {}
        self.pending: list[tuple[Formula, int]] = []
        self.next_slack = ring.size - 1
        self.closed: int | None = None
        """The `why` of the contradiction, once there is one."""
        self._signs: dict[Poly, tuple[int, int]] = {}
        self._news = False

    def copy(self) -> Branch:
        other = Branch(self.ring)
        other.known, other.pending = dict(self.known), list(self.pending)
        other.next_slack, other.closed = self.next_slack, self.closed
        return other

    def assume(self, formula: Formula, why: int = 0) -> None:
        self.pending.append((formula, why))

    def sign(self, factor: Poly) -> tuple[int, int]:
        """The signs that a factor can have, and why."""
        if factor not in self._signs:
            signs, why = self.known.get(factor, (ANY_SIGN, 0))
            evident, evident_why = self.evident_sign(factor)
            if signs & evident != signs:
                why = evident_why if signs & evident == evident else why | evident_why
            self._signs[factor] = signs & evident, why
        return self._signs[factor]

    def evident_sign(self, factor: Poly) -> tuple[int, int]:
        """A sum of non-negative monomials is non-negative, and positive if one of them is."""
        if factor.is_variable or not factor.all_plus:
            return ANY_SIGN, 0
        why, may_vanish = 0, {}
        for index in factor.degrees:
            signs, variable_why = self.known.get(self.ring.variable(index), (ANY_SIGN, 0))
            if signs & NEGATIVE and index in factor.odd_in:
                return ANY_SIGN, 0
            why |= variable_why
            if signs & ZERO:
                may_vanish[index] = 0
        vanishes = may_vanish and factor.raw.subs(may_vanish).is_zero()
        return POSITIVE | (ZERO if vanishes else 0), why

    def product_sign(self, factors: Iterable[tuple[Poly, int]]) -> tuple[int, int]:
        signs, why = POSITIVE, 0
        for factor, exponent in factors:
            own, own_why = self.sign(factor)
            if own == ZERO:
                return ZERO, own_why
            signs, why = TIMES[signs][raised(own, exponent)], why | own_why
        return signs, why

    def raw_sign(self, raw: Raw) -> tuple[int, int]:
        constant, factors = self.ring.factor(raw)
        signs, why = self.product_sign(factors.items())
        return TIMES[sign_of_number(constant)][signs], why

    def settle(self) -> None:
        """Simplify the pending formulas with what is known, until that teaches nothing more."""
        self._news = True
        while self._news and self.closed is None:
            self._news = False
            for factor in self.known:
                signs, why = self.sign(factor)
                if not signs:
                    self.closed = why
                    return
            waiting, self.pending = self.pending, []
            for formula, why in waiting:
                if self.closed is None:
                    formula, dropped = self._simplify(formula)
                    self._absorb(formula, why | dropped)

    def _simplify(self, formula: Formula) -> tuple[Formula, int]:
        """A formula that follows from this one, and why its impossible parts are impossible."""
        if isinstance(formula, Literal):
            signs, why = self.product_sign(formula.factors)
            if not signs & formula.allowed:
                return FALSE, why
            return formula if signs & ~formula.allowed else TRUE, 0
        check_time()
        parts, why, changed = [], 0, False
        for part in formula.parts:
            simpler, part_why = self._simplify(part)
            if simpler is (FALSE if formula.every else TRUE):
                return simpler, part_why
            parts.append(simpler)
            why, changed = why | part_why, changed or simpler is not part
        return junction(formula.every, parts) if changed else formula, why

    def _absorb(self, formula: Formula, why: int) -> None:
        if formula is FALSE:
            self.closed = why
        elif isinstance(formula, Literal):
            for position, (factor, exponent) in enumerate(formula.factors):
                others = formula.factors[:position] + formula.factors[position + 1 :]
                rest, rest_why = self.product_sign(others)
                possible = (NEGATIVE, ZERO, POSITIVE)
                fitting = (
                    s for s in possible if TIMES[raised(s, exponent)][rest] & formula.allowed
                )
                self._learn(factor, sum(fitting), why | rest_why)
            if len(formula.factors) > 1:
                self.pending.append((formula, why))
        elif formula.every:
            for part in formula.parts:
                self._absorb(part, why)
        else:
            self.pending.append((formula, why))

    def _learn(self, factor: Poly, signs: int, why: int) -> None:
        before, before_why = self.known.get(factor, (ANY_SIGN, 0))
        if before & signs == before:
            return
        after = before & signs
        self.known[factor] = after, why if after == signs else why | before_why
        self._news = True
        if factor.is_variable:
            self._signs.clear()
        self._signs.pop(factor, None)
        if after in (POSITIVE, NEGATIVE) and self.ring.integers.issuperset(factor.degrees):
            # No integer lies strictly between 0 and 1.
            stepped = self.ring.ratio(factor.raw - (1 if after == POSITIVE else -1))
            self.assume(has_sign(stepped, after | ZERO), self.known[factor][1])

    def apply(self, step: Combine | Solve | Rename, why: int = 0) -> None:
        match step:
            case Combine(summands):
                total, signs = self.ring.constant(0), ZERO
                for summand in summands:
                    value, own = self.ring.constant(1), POSITIVE
                    for raw, exponent in summand:
                        require(exponent > 0, "an exponent in a combination is not positive")
                        part, part_why = self.raw_sign(raw)
                        value *= self.ring.ratio(raw) ** exponent
                        own, why = TIMES[own][raised(part, exponent)], why | part_why
                    total, signs = total + value, PLUS[signs][own]
                self.assume(has_sign(total, signs), why)
            case Solve(polynomial, variable):
                signs, sign_why = self.raw_sign(polynomial)
                require(not signs & NONZERO, "a polynomial to solve is not known to vanish")
                self._eliminate(polynomial, variable, why | sign_why)
            case Rename(top, bottom, variable, slack):
                require(self.ring.used <= slack <= self.next_slack, "a slack variable is not new")
                self.next_slack = slack - 1
                (upper, upper_why), (lower, lower_why) = self.raw_sign(top), self.raw_sign(bottom)
                require(not lower & ZERO, "a denominator may be zero")
                new, why = self.ring.variable(slack), why | lower_why
                self._learn(new, TIMES[upper][lower], why | upper_why)
                self._eliminate(new.raw * bottom - top, variable, why | upper_why)

    def _eliminate(self, equation: Raw, variable: int, why: int) -> None:
        """Replace each factor by its remainder modulo the equation, which has the same value."""
        divisor = coefficients(equation, variable)
        require(len(divisor) > 1, "the variable to solve for does not occur")
        lead_signs, lead_why = self.raw_sign(divisor[-1])
        require(not lead_signs & ZERO, "a leading coefficient may be zero")
        why, lead = why | lead_why, self.ring.ratio(divisor[-1])
        remainders: dict[Poly, Ratio] = {}

        def affected(factor: Poly) -> bool:
            return factor.degrees.get(variable, 0) >= len(divisor) - 1

        def replace(formula: Formula) -> Formula:
            if isinstance(formula, Junction):
                parts = [replace(part) for part in formula.parts]
                same = all(new is old for new, old in zip(parts, formula.parts, strict=True))
                return formula if same else junction(formula.every, parts)
            if not any(affected(factor) for factor, _ in formula.factors):
                return formula
            value = self.ring.constant(1)
            for factor, exponent in formula.factors:
                if factor not in remainders:
                    top, steps = _remainder(factor.raw, divisor, variable)
                    remainders[factor] = self.ring.ratio(top) / lead**steps
                value *= remainders[factor] ** exponent
            return has_sign(value, formula.allowed)

        for factor in [factor for factor in self.known if affected(factor)]:
            signs, known_why = self.known.pop(factor)
            self.assume(Literal(((factor, 1),), signs), known_why)
        replaced = [(replace(formula), formula, old_why) for formula, old_why in self.pending]
        self.pending = [(new, w if new is old else w | why) for new, old, w in replaced]
        if len(divisor) > 2:
            self.assume(has_sign(self.ring.ratio(equation), ZERO), why)
        self._signs.clear()


def _remainder(raw: Raw, divisor: list[Raw], variable: int) -> tuple[Raw, int]:
    """r and k such that lead^k · raw = r wherever the divisor vanishes."""
    *lower, lead = divisor
    parts, steps = coefficients(raw, variable), 0
    while len(parts) > len(lower):
        check_time()
        highest, steps = parts.pop(), steps + 1
        parts = [product(part, lead) for part in parts]
        for position, coefficient in enumerate(lower, start=len(parts) - len(lower)):
            parts[position] -= product(highest, coefficient)
    generator = raw.context().gen(variable)
    return sum(part * generator**degree for degree, part in enumerate(parts)), steps


def check_refutation(ring: Ring, formulas: Iterable[Formula], steps: Sequence[Step]) -> None:
    """Raise `Rejected` unless the steps show that the formulas cannot all hold."""
    branch = Branch(ring)
    for formula in formulas:
        branch.assume(formula)
    _close(branch, steps)


def _close(branch: Branch, steps: Sequence[Step]) -> None:
    branch.settle()
    for step in steps:
        if branch.closed is not None:
            break
        ring = branch.ring
        require(_only_named(step, branch), "a step mentions a slack variable before it is named")
        if isinstance(step, Split):
            case = branch.copy()
            case.assume(has_sign(ring.ratio(step.polynomial), step.signs))
            _close(case, step.refutation)
            branch.assume(has_sign(ring.ratio(step.polynomial), ANY_SIGN & ~step.signs))
        else:
            branch.apply(step)
        branch.settle()
    require(branch.closed is not None, "a sign argument ends without a contradiction")


def _only_named(step: Step, branch: Branch) -> bool:
    if isinstance(step, Combine):
        raws = [raw for summand in step.summands for raw, _ in summand]
    else:
        raws = [step.top, step.bottom] if isinstance(step, Rename) else [step.polynomial]
    unnamed = range(branch.ring.used, branch.next_slack + 1)
    return not any(index in unnamed for raw in raws for index in degrees_in(raw))
