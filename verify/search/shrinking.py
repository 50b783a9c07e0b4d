"""Shrinking a counterexample: first to the smallest p, then to numbers fit to print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm, log10, prod
from random import Random

from flint import fmpq

from verify.budget import OutOfBudget, check_time
from verify.exact import Refuted, matrices
from verify.exact.points import to_flint
from verify.language.terms import N, P, S
from verify.search.drafts import UNUSABLE, Coordinates, Draft, flatten, triangle
from verify.search.equations import solve
from verify.search.plans import draw_plan
from verify.search.problem import problem_of
from verify.search.rounds import MILLISECOND, attempt, confirmed
from verify.search.trials import exact_cost

_EXACT_WORK = 600 * MILLISECOND
_PLAIN = 2.1
"""The cost of a number such as 20 or 1/4. With none dearer, a point is left as it is."""


def shrink(refuted: Refuted, *, min_p: int = 1) -> Refuted:
    """A counterexample at least as simple. At the time limit, the best found so far."""
    shrinker = _Shrinker(refuted, min_p)
    with suppress(OutOfBudget):
        shrinker.run()
    return shrinker.refuted


def _cost(x: fmpq) -> float:
    """Roughly the digits in a number. Trailing zeros are cheap, and 1 is the plainest of all."""
    if not x:
        return 0.2
    total = 0.25 * (x < 0) + 0.7 * (x.q > 1)
    for part in (str(abs(x.p)), str(x.q)):
        digits = part.rstrip("0")
        total += log10(int(digits[:9])) + len(digits[9:]) + (len(part) - len(digits)) ** 0.7 * 1.05
    return float(total)


def _complexity(draft: Draft) -> tuple[int, bool, float]:
    numbers = [x for entries in draft.coordinates.values() for x in entries]
    if draft.basis is not None:
        numbers = [*flatten(draft.require("S")), *numbers[draft.p :]]
    numbers += [fmpq(draft.integers[v]) for v in (N, *draft.problem.indices)]
    return draft.p, draft.problem.invariant and draft.chart == "full", sum(map(_cost, numbers))


def _to_digits(x: fmpq, digits: int) -> fmpq:
    if not x:
        return x
    unit = fmpq(10) ** (len(str(abs(x.p))) - len(str(x.q)) - digits + 1)
    unit = unit if abs(x) >= unit * 10 ** (digits - 1) else unit / 10
    return fmpq((x / unit).round()) * unit


def _simpler(x: fmpq) -> list[fmpq]:
    """Plainer numbers to try in place of x, the plainest first."""
    sign = -1 if x < 0 else 1
    exact = Fraction(int(x.p), int(x.q))
    found = {fmpq(0), fmpq(1), -x, fmpq(x.floor()), fmpq(x.ceil()), x * 10, x / 10, x - sign}
    found |= {
        fmpq(sign * a, b) for a, b in ((1, 1), (2, 1), (3, 1), (5, 1), (10, 1), (1, 2), (1, 10))
    }
    found |= {_to_digits(x, digits) for digits in (1, 2, 3, 4, 6, 9)}
    found |= {to_flint(exact.limit_denominator(most)) for most in (3, 5, 12)}
    if x:
        order = len(str(abs(x.p))) - len(str(x.q))
        found |= {
            sign * fmpq(10) ** e for e in (order - 1, order, order + 1, order // 2, order * 7 // 8)
        }
        found |= {_to_digits(x * factor, 1) for factor in (fmpq(1, 2), fmpq(5, 4), fmpq(4, 5))}
    return sorted((y for y in found if _cost(y) < _cost(x)), key=lambda y: (_cost(y), y))


class _Shrinker:
    def __init__(self, refuted: Refuted, min_p: int) -> None:
        self.refuted, self._min_p = refuted, min_p
        self._problem = problem_of(refuted.claim)
        self._best = Draft.from_point(self._problem, refuted.point)
        self._rng, self._work = Random(0), 0

    def run(self) -> None:
        self._lower_dimension()
        if self._best.chart == "full" and self._problem.invariant:
            self._search(self._best.p, ("whole", "whole"), 6)
            self._diagonalise()
        self._simplify()
        for _ in range(3):
            numbers = (x for entries in self._best.coordinates.values() for x in entries)
            if max(map(_cost, numbers)) <= _PLAIN:
                break
            # Greedy steps end in the nearest hollow, so start again from small integers.
            best = self._best
            _, found = attempt(self._problem, best.p, self._rng, "whole", 10 * MILLISECOND)
            if found is None:
                break
            self._best, self._work = found, self._work // 2
            self._simplify()
            self._best = min(best, self._best, key=_complexity)

    def _adopt(self, draft: Draft | None, *, keep: bool = True) -> bool:
        """Move to a draft known to fail, if it is simpler. `keep` also has it confirmed now."""
        if draft is None or _complexity(draft) >= _complexity(self._best):
            return False
        self._best = draft
        if keep:
            self._keep()
        return True

    def _keep(self) -> None:
        kept = Draft.from_point(self._problem, self.refuted.point)
        if _complexity(self._best) <= _complexity(kept):
            self.refuted = confirmed(self._best) or self.refuted

    def _offer(self, draft: Draft, *, every_index: bool = False) -> bool:
        """Move to a changed draft if, with its equations solved again, it fails and is simpler."""
        check_time()
        cost = exact_cost(self._problem, draft.p)
        if self._work > _EXACT_WORK and not every_index:
            return False
        self._work += cost
        with suppress(*UNUSABLE):
            found = draft.falsified(every_index=every_index)
            for against in (False, True, True):
                if found is not None:
                    break
                plan = draw_plan(self._problem, draft.chart, self._rng, against=against).equations
                wanted = (
                    not against
                    or self._problem.claim.uses("not")
                    or "!=" in self._problem.claim.text
                )
                if plan.steps and wanted and not plan.picks:
                    self._work += 3 * cost
                    solved = solve(draft, plan, self._rng, sparingly=True)
                    found = solved and solved.falsified(every_index=every_index)
            return self._adopt(found, keep=every_index)
        return False

    def _search(self, p: int, kinds: Sequence[str], milliseconds: int) -> bool:
        work = milliseconds * MILLISECOND
        return any(
            self._adopt(attempt(self._problem, p, self._rng, kind, work)[1]) for kind in kinds
        )

    def _lower_dimension(self) -> None:
        def below() -> list[int]:
            return [p for p in range(self._min_p, self._best.p) if self._problem.admits(p)]

        # Halving finds a threshold such as "true up to 100" in a few steps.
        floor = 0
        while len(open_ := [p for p in below() if p > floor]) > 6:
            middle = open_[len(open_) // 2]
            if not self._search(middle, ("survey", "survey"), 4):
                floor = middle
        while lower := below():
            if any(self._offer(draft, every_index=True) for draft in self._deletions()):
                continue
            if any(self._search(p, ("exact", "survey"), 3) for p in lower[:6]):
                continue
            kinds = ("survey", "descent") * (1 if lower[-1] == 1 else 3)
            if not self._search(lower[-1], kinds, 12):
                return

    def _deletions(self) -> Iterator[Draft]:
        """The draft without one of its p coordinates."""
        draft, p = self._best, self._best.p
        if draft.chart == "rotated":
            return
        for gone in dict.fromkeys((p - 1, 0, p // 2, *range(min(p, 6)))):
            coordinates = {}
            for name, entries in draft.coordinates.items():
                if name is S:
                    places = triangle(p) if draft.chart == "full" else [(i,) for i in range(p)]
                    kept = [gone not in place for place in places]
                else:
                    height = (*self._problem.shape(name, draft.chart, draft.integers), 1)[0]
                    places = [divmod(at, height)[::-1] for at in range(len(entries))]
                    kept = [
                        (P, gone) not in zip(name.args, place, strict=False) for place in places
                    ]
                coordinates[name] = [x for x, keep in zip(entries, kept, strict=True) if keep]
            smaller = replace(draft, coordinates=coordinates).with_integers({P: p - 1})
            with suppress(*UNUSABLE):
                shapes = (
                    self._problem.shape(v, draft.chart, smaller.integers) for v in coordinates
                )
                if [prod(shape) for shape in shapes] == [len(x) for x in coordinates.values()]:
                    yield smaller

    def _diagonalise(self) -> None:
        """Rotate a point from the Krylov chart to its principal axes, which read far better."""
        draft = self._best
        if draft.chart != "full":
            return
        import mpmath

        with mpmath.workdps(40 + 4 * max(x.height_bits() for x in draft.coordinates[S]) // 10):
            rows = matrices.rows(draft.require("S"))
            gram = mpmath.matrix([[mpmath.mpf(int(x.p)) / int(x.q) for x in row] for row in rows])
            values, vectors = mpmath.eigsy(gram)
            spectrum = [fmpq_of(x) for x in values][::-1]
            turn = matrices.build(
                draft.p, draft.p, [fmpq_of(x) for row in vectors.T.tolist()[::-1] for x in row]
            )
        turned: dict = {S: spectrum}
        for name in draft.coordinates.keys() - {S}:
            value = draft.require(name.name)
            value = turn * value if name.args[:1] == (P,) else value
            value = value * turn.transpose() if name.args[1:] == (P,) else value
            turned[name] = flatten(value)
        for digits in (2, 3, 5, 9, 17, 30):
            coordinates = {v: [_to_digits(x, digits) for x in turned[v]] for v in draft.coordinates}
            self._work = 0
            if self._offer(replace(draft, chart="spectral", coordinates=coordinates)):
                return self._keep()

    def _simplify(self) -> None:
        while True:
            before = self._best
            for change in self._sweeping_changes():
                self._offer_change(change)
            for name in (N, *self._problem.indices):
                if name not in self._problem.sizes and not (
                    name is N and self._problem.n_is_a_size
                ):
                    values = range(self._best.p + 1 if name is N else 1, self._best.integers[name])
                    any(self._offer(self._best.with_integers({name: x})) for x in values[:8])
            self._one_at_a_time()
            self._keep()
            if self._best is before:
                return

    def _offer_change(self, change: Coordinates) -> bool:
        draft = self._best.with_coordinates(change)
        if draft.chart in ("spectral", "rotated") and self._problem.uses_eigensystem:
            draft = draft.with_coordinates({S: sorted(draft.coordinates[S], reverse=True)})
        with suppress(*UNUSABLE):
            return _complexity(draft) < _complexity(self._best) and self._offer(draft)
        return False

    def _sweeping_changes(self) -> Iterator[Coordinates]:
        """Changes to whole symbols. Each is made from the best draft of the moment."""
        names = list(self._best.coordinates)
        for digits in (1, 2, 3, 5, 8):
            yield {
                v: [_to_digits(x, digits) for x in xs] for v, xs in self._best.coordinates.items()
            }
        for name in names:
            count = len(self._best.coordinates[name])
            yield {name: [fmpq(1)] * count}
            yield {name: [fmpq(0)] * count}
            yield {name: [abs(x) for x in self._best.coordinates[name]]}
            ranks = sorted({abs(x) for x in self._best.coordinates[name]} | {fmpq(0)})
            yield {
                name: [
                    fmpq(ranks.index(abs(x))) * (-1 if x < 0 else 1)
                    for x in self._best.coordinates[name]
                ]
            }
        # Claims are mostly homogeneous, so symbols that cannot be rescaled alone can be together.
        for lead in names:
            others = [v for v in names if v is not lead]
            groups = [group for count in range(3) for group in combinations(others, count)][:16]
            for group, power in ((g, e) for g in groups for e in ((1, 2, -1, -2) if g else (1,))):
                for factor in self._rescalings(self._best.coordinates[lead]):
                    current = self._best.coordinates
                    scaled = {v: [x * factor**power for x in current[v]] for v in group}
                    yield {lead: [x * factor for x in current[lead]], **scaled}

    @staticmethod
    def _rescalings(entries: Sequence[fmpq]) -> list[fmpq]:
        least = min((abs(x) for x in entries if x), default=fmpq(1))
        tens = fmpq(10) ** (len(str(least.q)) - len(str(least.p)))
        common = fmpq(lcm(*(int(x.q) for x in entries)), gcd(*(int(x.p) for x in entries)) or 1)
        return sorted({1 / least, tens, tens * 10, common} - {fmpq(1)})

    def _one_at_a_time(self) -> None:
        for name, entries in self._best.coordinates.items():
            for at in reversed(range(len(entries))):
                current = self._best.coordinates[name]
                old = current[at]
                for new in _simpler(old):
                    alone = [*current[:at], new, *current[at + 1 :]]
                    together = [new if x == old else x for x in current]
                    if self._offer_change({name: together}):
                        break
                    if alone != together and self._offer_change({name: alone}):
                        break


def fmpq_of(x):
    sign, mantissa, exponent, _ = x._mpf_
    return fmpq(-int(mantissa) if sign else int(mantissa)) * fmpq(2) ** int(exponent)
