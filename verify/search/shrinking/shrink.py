"""Shrinking a counterexample: first to the smallest p, then to numbers fit to print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product
from math import prod
from random import Random

from flint import fmpq

from verify.exact import Refuted, matrices
from verify.language import Term
from verify.language.terms import N, P, S
from verify.runtime.budget import OutOfBudget, check_time
from verify.search.constraints.solve_exactly import evaluations, solve
from verify.search.constraints.solving_order import draw_plan
from verify.search.points.candidate import UNUSABLE, Candidate, Coordinates, flatten, triangle
from verify.search.problem import problem_of
from verify.search.schedule import MILLISECOND, attempt, confirmed
from verify.search.shrinking.plainness import complexity, cost, plainer, sweeping_changes, to_digits

_EXACT_WORK = 400 * MILLISECOND
_FEWEST_OFFERS = 20
_PLAIN = 1.5
"""The cost of a number such as 30 or 1/5. A point with none dearer gets no fresh start."""


def shrink(refuted: Refuted, *, min_p: int = 1) -> Refuted:
    """A counterexample at least as simple. At the time limit, the best found so far."""
    shrinker = _Shrinker(refuted, min_p)
    with suppress(OutOfBudget):
        shrinker.run()
    return shrinker.refuted


class _Shrinker:
    def __init__(self, refuted: Refuted, min_p: int) -> None:
        self.refuted, self._min_p = refuted, min_p
        self._problem = problem_of(refuted.claim)
        self._candidate = self._kept = Candidate.from_point(self._problem, refuted.point)
        self._rng = Random(0)
        self._work = self._offers = 0

    def run(self) -> None:
        self._lower_dimension()
        self._lower_rows()
        if self._candidate.chart == "full" and self._problem.invariant:
            self._diagonalise()
        self._simplify(_EXACT_WORK)
        # Greedy steps end in the nearest hollow, so start again from small integers.
        for _ in range(3):
            dearest = max(cost(x) for entries in self._kept.coordinates.values() for x in entries)
            if dearest <= _PLAIN and not complexity(self._kept)[1]:
                return
            _, fresh = attempt(self._problem, self._kept.p, self._rng, "whole", 10 * MILLISECOND)
            if fresh is not None and _entries(fresh) <= 4 * _entries(self._kept):
                self._candidate = fresh
                self._simplify(_EXACT_WORK // 4)

    def _keep(self) -> None:
        if complexity(self._candidate) < complexity(self._kept) and (
            found := confirmed(self._candidate)
        ):
            self.refuted, self._kept = found, self._candidate

    def _move_to(self, failing: Candidate | None) -> bool:
        if failing is None or complexity(failing) >= complexity(self._candidate):
            return False
        self._candidate = failing
        return True

    def _offer(self, candidate: Candidate, *, every_index: bool = False) -> bool:
        """Move to a changed point if, with its equations solved again, it fails and is simpler."""
        check_time()
        each = self._problem.exact_work(candidate.p, candidate.integers[N])
        self._work, self._offers = self._work - each, self._offers + 1
        found = candidate.falsified(every_index=every_index)
        for against in (False, True)[: 1 + self._problem.fails_on_a_null_set]:
            plan = draw_plan(self._problem, candidate.chart, self._rng, against=against).equations
            if found is None and plan.steps and not plan.picks:
                self._work -= each * evaluations(candidate, plan)
                solved = solve(candidate, plan, self._rng, sparingly=self._rng.random() < 0.7)
                found = solved and solved.falsified(every_index=every_index)
        return self._move_to(found)

    def _search(self, p: int, kinds: Sequence[str], milliseconds: int) -> bool:
        work = milliseconds * MILLISECOND
        return any(
            self._move_to(attempt(self._problem, p, self._rng, kind, work)[1]) for kind in kinds
        )

    def _lower_dimension(self) -> None:
        lower = [p for p in range(self._min_p, self._candidate.p) if self._problem.admits(p)]
        # Halving finds a threshold such as "true up to 100" in a few steps.
        floor = 0
        while len(left := [p for p in lower if floor < p < self._candidate.p]) > 3:
            middle = left[len(left) // 2]
            floor = floor if self._search(middle, ("survey", "survey"), 4) else middle
            self._keep()
        while lower := [p for p in lower if p < self._candidate.p]:
            thorough = ("survey", "whole", "descent", "exact") * (1 if lower[-1] == 1 else 4)
            affordable = self._problem.exact_work(lower[-1]) < 2 * MILLISECOND
            deletions = self._without_one(P) if affordable else ()
            if not (
                any(self._search(p, ("exact", "survey"), 3) for p in lower[:3])
                or any(self._offer(candidate, every_index=True) for candidate in deletions)
                or self._search(lower[-1], thorough, 8)
                or any(self._search(p, ("descent",) * 3, 8) for p in lower[:-1][1:5])
            ):
                return
            self._keep()

    def _lower_rows(self) -> None:
        """A fresh search takes many rows off at once, which deleting them seldom can."""
        for kind in ("exact", "survey", "descent") * 3:
            p = self._candidate.p
            if self._problem.n_is_a_size and self._candidate.integers[N] > p + 3:
                self._search(p, (kind,), 8)
        self._keep()

    def _without_one(self, size: Term) -> Iterator[Candidate]:
        """The candidate without one of its p coordinates, or one of its n rows."""
        candidate, count = self._candidate, self._candidate.integers[size]
        smaller = candidate.with_integers({size: count - 1})
        if (candidate.chart == "rotated" and size is P) or smaller.integers[N] <= smaller.p:
            return
        for gone in dict.fromkeys((count - 1, count // 2, *range(min(count, 4)))):
            coordinates = {}
            for name, entries in candidate.coordinates.items():
                shape = self._problem.shape(name, candidate.chart, candidate.integers)
                places = [place[::-1] for place in product(*map(range, shape[::-1]))]
                places = (
                    [*triangle(candidate.p)] if name is S and candidate.chart == "full" else places
                )
                pairs = zip(entries, places, strict=True)
                coordinates[name] = [
                    x for x, at in pairs if (size, gone) not in zip(name.args, at, strict=False)
                ]
            with suppress(*UNUSABLE):
                shapes = (
                    self._problem.shape(v, candidate.chart, smaller.integers) for v in coordinates
                )
                if list(map(prod, shapes)) == list(map(len, coordinates.values())):
                    yield replace(smaller, coordinates=coordinates)

    def _diagonalise(self) -> None:
        """Rotate a point from the Krylov chart to its principal axes, which read far better."""
        import mpmath

        candidate = self._candidate
        with mpmath.workprec(150 + max(x.height_bits() for x in candidate.coordinates[S])):
            rows = matrices.rows(candidate.require("S"))
            gram = mpmath.matrix([[mpmath.mpf(int(x.p)) / int(x.q) for x in row] for row in rows])
            values, vectors = mpmath.eigsy(gram)
            spectrum, entries = (
                [fmpq(*map(int, mpmath.libmp.to_rational(x._mpf_))) for x in part]
                for part in (values, vectors.T)
            )
        turn = matrices.build(candidate.p, candidate.p, entries)
        turned = {}
        for name in candidate.coordinates:
            value = candidate.require(name.name)
            value = turn * value if name.args[:1] == (P,) else value
            value = value * turn.transpose() if name.args[1:] == (P,) else value
            turned[name] = spectrum if name is S else flatten(value)
        for digits in (2, 3, 5, 9, 17, 30):
            coordinates = {v: [to_digits(x, digits) for x in xs] for v, xs in turned.items()}
            if self._offer(
                _decreasing(replace(candidate, chart="spectral", coordinates=coordinates))
            ):
                return

    def _simplify(self, work: int) -> None:
        self._work, self._offers, before = work, 0, None
        while self._candidate is not before:
            before = self._candidate
            for candidate in self._plainer_candidates():
                if self._work < 0 and self._offers > _FEWEST_OFFERS:
                    break
                if complexity(candidate) < complexity(self._candidate):
                    self._offer(candidate)
            self._keep()

    def _plainer_candidates(self) -> Iterator[Candidate]:
        """Each is made from the best candidate of the moment."""
        if self._problem.n_is_a_size:
            yield from self._without_one(N)
        for name in (N, *self._problem.indices):
            if name not in self._problem.sizes and not (name is N and self._problem.n_is_a_size):
                least = self._candidate.p + 1 if name is N else 1
                values = (*range(least, least + 6), *plainer(fmpq(self._candidate.integers[name])))
                whole = (int(x) for x in values if x >= least and x == int(x))
                yield from (self._candidate.with_integers({name: x}) for x in whole)
        for change in chain(
            sweeping_changes(lambda: self._candidate.coordinates), self._single_changes()
        ):
            yield _decreasing(self._candidate.with_coordinates(change))

    def _single_changes(self) -> Iterator[Coordinates]:
        for name, entries in self._candidate.coordinates.items():
            for at in reversed(range(len(entries))):
                for new in plainer(self._candidate.coordinates[name][at]):
                    current = self._candidate.coordinates[name]
                    if current.count(current[at]) > 1:
                        yield {name: [new if x == current[at] else x for x in current]}
                    yield {name: [*current[:at], new, *current[at + 1 :]]}


def _entries(candidate: Candidate) -> int:
    return sum(map(len, candidate.coordinates.values()))


def _decreasing(candidate: Candidate) -> Candidate:
    """With the coordinates renumbered so that a diagonal S decreases."""
    spectrum = candidate.coordinates.get(S, ())
    order = sorted(range(len(spectrum)), key=lambda i: -spectrum[i])
    if candidate.chart != "spectral" or order == sorted(order):
        return candidate
    renumbered = {}
    for name, entries in candidate.coordinates.items():
        shape = candidate.problem.shape(name, candidate.chart, candidate.integers)
        axes = [order if size is P else range(m) for size, m in zip(name.args, shape, strict=False)]
        rows, columns, *_ = (*axes, [0], [0])
        renumbered[name] = [entries[j * len(rows) + i] for j in columns for i in rows]
    return candidate.with_coordinates(renumbered)
