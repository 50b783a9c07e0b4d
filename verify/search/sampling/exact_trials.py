"""Random exact candidates with small numbers. They need no numpy, and no rounding can fool them."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import prod
from random import Random

from flint import fmpq, fmpq_mat

from verify.exact import matrices
from verify.exact.matrices import Matrix
from verify.exact.points import to_flint
from verify.language import Term
from verify.language.terms import SIGMA2, N, S, X
from verify.runtime.budget import check_time
from verify.search.constraints.plans import Factor, Plan
from verify.search.constraints.solve_exactly import solve
from verify.search.constraints.solving_order import draw_plan
from verify.search.points.candidate import (
    UNUSABLE,
    Candidate,
    Coordinates,
    flatten,
    orthogonalised,
    triangle,
)
from verify.search.problem import Integers, Problem

_MOST_CURVED_P = 5
"""Past this, a curved equation for the claim's failure is too unlikely to have a rational root."""

# Eigenvectors, one a row, that go with a constant diagonal in S. Few rational ones do.
_BALANCED_BASES = (
    [[1]],
    [[1, 1], [1, -1]],
    [[5, 3, 4], [0, 4, -3], [-5, 3, 4]],
    [[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]],
)


def draw_basis(p: int, rng: Random) -> Matrix:
    """Orthogonal integer columns."""
    if rng.random() < 0.3:
        normal = fmpq_mat(p, 1, [rng.choice((-2, -1, 1, 1, 2, 3)) for _ in range(p)])
        length = (normal.transpose() * normal)[0, 0]
        return matrices.identity(p) * length - normal * normal.transpose() * 2
    vectors: list[list[int]] = []
    while (room := p - len(vectors)) > 0:
        size = rng.choice((room, rng.randint(1, room)))
        contrasts = [[1] * j + [-j] + [0] * (size - j - 1) for j in range(1, size)]
        block = [[1] * size, *contrasts]
        if size <= len(_BALANCED_BASES) and rng.random() < 0.6:
            block = _BALANCED_BASES[size - 1]
        vectors += [[0] * (p - room) + row + [0] * (room - size) for row in block]
    if rng.random() < 0.6:
        rng.shuffle(vectors)
    return fmpq_mat(vectors[:: rng.choice((1, -1))]).transpose()


def draw_setting(
    problem: Problem,
    p: int,
    chart: str,
    rng: Random,
    *,
    against: bool,
    given: Integers | None = None,
) -> tuple[Plan, Integers] | None:
    """A plan, and a value for each integer that its steps may read."""
    integers = problem.draw_integers(p, rng, given)
    if integers is None:
        return None
    plan = draw_plan(problem, chart, rng, against=against, afresh=True)
    if against and p > _MOST_CURVED_P and any(step.kind == "curved" for step in plan.steps):
        plan = draw_plan(problem, chart, rng, afresh=True)
    return plan, {**{pick: rng.randint(1, p) for pick in plan.picks}, **integers}


def trials(
    problem: Problem, p: int, rng: Random, count: int, *, plain: int = 0
) -> Iterator[Candidate]:
    """Up to `count` points that meet their equations. The first `plain` have no ties or zeros."""
    for number in range(count):
        check_time()
        if candidate := trial(problem, p, rng, plain=number < plain):
            yield candidate


def trial(
    problem: Problem,
    p: int,
    rng: Random,
    *,
    plain: bool = False,
    generic: bool = False,
    integers: Integers | None = None,
) -> Candidate | None:
    """A `generic` candidate is nudged off the coincidences that small numbers are prone to."""
    chart = problem.charts()[0] if plain else rng.choice(problem.charts())
    if chart == "rotated" and rng.random() < 0.3:
        chart = "full"  # where a condition fixes S, whose eigenvalues may then be rational
    against = not plain and rng.random() < 0.4
    setting = draw_setting(problem, p, chart, rng, against=against, given=integers)
    if setting is None:
        return None
    plan, drawn = setting
    try:
        coordinates = _Dice(problem, rng, plain).coordinates(chart, drawn, plan)
    except UNUSABLE:
        return None
    if generic:
        kept = {X} if problem.uses_eigensystem else set()  # whose eigenvalues must stay rational
        kept |= plan.discrete
        coordinates = {
            name: [x + fmpq(rng.randint(1, 99) * (name not in kept), 1009) for x in entries]
            for name, entries in coordinates.items()
        }
    basis = draw_basis(p, rng) if chart == "rotated" else None
    return solve(Candidate(problem, chart, drawn, coordinates, basis), plan, rng)


class _Dice:
    def __init__(self, problem: Problem, rng: Random, plain: bool) -> None:
        self._problem, self._rng, self._plain = problem, rng, plain
        self._wild = not plain and rng.random() < 0.4

    def coordinates(self, chart: str, integers: Integers, plan: Plan) -> Coordinates:
        found: dict[Term, list[fmpq]] = {}
        for name in self._problem.unknowns:
            shape = self._problem.shape(name, chart, integers)
            if name is S:
                found[S] = self._gram(chart, integers[S.args[0]])
            elif name is X:
                found[X] = self._design(integers[N], shape[1])
            elif name not in plan.built:
                positive = name is SIGMA2 or name in plan.positive
                found[name] = self._entries(prod(shape), positive, zeros=name is not SIGMA2)
        for factor in plan.factors:
            shape = self._problem.shape(factor.symbol, chart, integers)
            found[factor.symbol] = self._factor(factor, *shape)
        return found

    def _factor(self, factor: Factor, size: int, width: int = 1) -> list[fmpq]:
        rng = self._rng
        places = [(i, j) for j in range(width) for i in range(size)]
        if factor.holds == "axes":
            return [fmpq(rng.choice((1, -1)) if i == j else 0) for i, j in places]
        if factor.holds == "columns":
            # A unit triangle reaches every semidefinite matrix, and keeps its inverse short.
            top = rng.choice((1, 1, 2) if self._plain else (0, 1, 1, 2, 3))
            return [fmpq(rng.randint(-top, top) if i > j else int(i == j)) for i, j in places]
        rank = rng.randint(0, size)
        switches = [fmpq(int(at < rank)) for at in rng.sample(range(size), size)]
        if factor.holds == "switches":
            return switches
        weights = self._entries(size, True, zeros=False)
        if factor.holds == "weights" and not self._plain:
            return [weight * on for weight, on in zip(weights, switches, strict=True)]
        return weights

    def _scale(self) -> fmpq:
        rng = self._rng
        if not self._wild or rng.random() < 0.4:
            return fmpq(1)
        constant = to_flint(rng.choice(self._problem.constants or [Fraction(10)]))
        small = fmpq(10) ** -rng.choice((1, 1, 2, 3, 6, 12, 50))
        choices = (small, small, constant, constant * small, (constant - 1) / 10, constant**2)
        return abs(fmpq(rng.choice(choices))) ** rng.choice((1, -1))

    def _entries(self, count: int, positive: bool, *, zeros: bool) -> list[fmpq]:
        rng, scale = self._rng, self._scale()
        style = (
            "mixed" if self._plain else rng.choice(("mixed",) * 3 + ("equal", "sparse", "graded"))
        )
        top = rng.choice((2, 3, 5)) + count // 2
        entries = [fmpq(rng.randint(1, top)) for _ in range(count)]
        if style == "equal":
            entries = entries[:1] * count
        elif style == "graded":
            entries = [x * self._scale() for x in entries]
        elif style == "sparse" and zeros:
            entries = [x * rng.randint(0, 1) for x in entries]
        if count == 1 and rng.random() < 0.4:
            scale /= rng.choice((2, 3, 4, 10))
        if not positive and rng.random() < 0.5:
            entries = [x * rng.choice((1, -1)) for x in entries]
        return [x * scale for x in entries]

    def _gram(self, chart: str, p: int) -> list[fmpq]:
        rng = self._rng
        spectrum = self._entries(p, True, zeros=False)
        if self._plain or (not self._wild and rng.random() < 0.3):
            spectrum = [fmpq(x) for x in rng.sample(range(1, 2 * p + 3), p)]
        if chart != "full":
            return sorted(spectrum, reverse=True)
        width = rng.randint(1, p)
        loadings = fmpq_mat(p, width, self._entries(p * width, False, zeros=True))
        gram = loadings * loadings.transpose() + matrices.with_diagonal(spectrum)
        return [gram[at] for at in triangle(p)]

    def _design(self, n: int, p: int) -> list[fmpq]:
        rng = self._rng
        top = rng.choice((1, 1, 2, 4))
        entries = [fmpq(rng.randint(-top, top)) for _ in range(n * p)]
        if rng.random() < 0.25:
            entries[:n] = [fmpq(1)] * n
        design = fmpq_mat(p, n, entries).transpose()
        if self._problem.uses_eigensystem and rng.random() < 0.7:
            # Few designs have rational eigenvalues; these do.
            design = orthogonalised(design) * draw_basis(p, rng).transpose()
        return flatten(design * self._scale())
