"""Making the equations of a plan hold exactly, by changing the coordinates that it names.

The equations are only ever evaluated, never rearranged, so any that are linear can be solved. A
curved one is solved where it has a rational root along a line.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

from flint import fmpq, fmpq_mat, fmpq_poly

from verify.exact import Scope, Surd, matrices
from verify.exact.matrices import Matrix
from verify.exact.scalars import ONE, ZERO
from verify.language import Term
from verify.language.terms import S
from verify.search.constraints.plans import Plan, Step, degree
from verify.search.points.candidate import UNUSABLE, Candidate, flatten, null_space, triangle

Vector = list[fmpq]
Residuals = Callable[[Vector], Vector]
_HIGHEST_DEGREE = 4
_MOST_SPREAD = 12
"""Past this many equations, spreading the change over all coordinates makes numbers too long."""
_LONGEST_GAP = 600
"""A residual of more bits than this is of too high a degree to have a rational root."""


class _Unsolved(Exception):
    pass


def solve(
    candidate: Candidate, plan: Plan, rng: Random, *, sparingly: bool = False
) -> Candidate | None:
    """With `sparingly`, change as few coordinates as possible rather than each a little."""
    for step in plan.equations.steps:
        try:
            candidate = _take(step, candidate, rng, sparingly)
        except (_Unsolved, *UNUSABLE):
            # A matrix built on an irrational bound may still meet it as it was rounded.
            if step.targets[0] not in plan.built.intersection(candidate.coordinates):
                return None
    factors = {factor.symbol for factor in plan.factors}
    own = {v: x for v, x in candidate.coordinates.items() if v not in factors}
    return replace(candidate, coordinates=own) if factors else candidate


def evaluations(candidate: Candidate, plan: Plan) -> int:
    """About how many exact evaluations it takes to solve the equations, and then judge."""
    each = (
        len(candidate.coordinates[s.targets[0]]) + 30 * (s.kind == "curved") for s in plan.probed
    )
    return 1 + sum(each)


def _rational(entries: Vector) -> Vector:
    if any(isinstance(entry, Surd) for entry in entries):
        raise _Unsolved
    return entries


def _scopes(scope: Scope, loops: Sequence[Term]) -> Iterator[Scope]:
    if not loops:
        yield scope
        return
    for inner in scope.steps(loops[0]):
        yield from _scopes(inner, loops[1:])


def _take(step: Step, candidate: Candidate, rng: Random, sparingly: bool) -> Candidate:
    target = step.targets[0]
    if step.kind in ("assign", "diagonal"):
        value = candidate.scope().raw(step.atoms[0].right)
        entries = _rational(flatten(value))
        if step.kind == "diagonal":
            return _with_diagonal(candidate, matrices.diagonal(value))
        if target is S:
            entries = [value[at] for at in triangle(candidate.p)]
        return candidate.with_coordinates({target: entries})

    def moved(x: Vector) -> Candidate:
        if len(step.targets) == 1:
            return candidate.with_coordinates({target: x})
        return candidate.with_coordinates({v: [c] for v, c in zip(step.targets, x, strict=True)})

    def residuals(x: Vector) -> Vector:
        scope = moved(x).scope()
        values = (s.raw(atom.residual) for atom in step.atoms for s in _scopes(scope, atom.loops))
        return _rational([entry for value in values for entry in flatten(value)])

    x = [entry for v in step.targets for entry in candidate.coordinates[v]]
    if not any(gaps := residuals(x)):
        return candidate
    if step.kind == "linear":
        return moved(_solve_linear(residuals, x, sparingly)[0])
    quadratic = all(degree(a.residual, step.targets, candidate.chart) <= 2 for a in step.atoms)
    if not quadratic and max(gap.height_bits() for gap in gaps) > _LONGEST_GAP:
        raise _Unsolved
    height = len(x)
    if target.type.kind == "matrix" and target is not S and quadratic:
        height = candidate.problem.shape(target, candidate.chart, candidate.integers)[0]
    for start in range(0, len(x), height):
        x = _solve_column(residuals, x, slice(start, start + height), rng, quadratic)
    return moved(x)


def _with_diagonal(candidate: Candidate, wanted: Vector) -> Candidate:
    places = list(zip(triangle(candidate.p), candidate.coordinates[S], strict=True))

    def scaled(factor: fmpq) -> Candidate:
        entries = [wanted[i] if i == j else x * factor for (i, j), x in places]
        return candidate.with_coordinates({S: entries})

    if (plain := scaled(ONE)).in_model():
        return plain
    # Shrink S until its diagonal need only grow, which keeps it positive definite.
    return scaled(min(wanted[i] / x for (i, j), x in places if i == j))


def _column(entries: Vector) -> Matrix:
    return fmpq_mat(len(entries), 1, entries)


def _along(x: Vector, direction: Vector, distance: fmpq) -> Vector:
    return [a + distance * b for a, b in zip(x, direction, strict=True)]


def _some_solution(matrix: Matrix, right: Matrix) -> Matrix:
    """The solution that is zero at every free unknown."""
    reduced, rank = matrices.beside(matrix, right).rref()
    solution = fmpq_mat(matrix.ncols(), 1)
    for row in matrices.rows(reduced)[:rank]:
        pivot = next(j for j, entry in enumerate(row) if entry)
        if pivot == matrix.ncols():
            raise _Unsolved
        solution[pivot, 0] = row[-1]
    return solution


def _solve_linear(residuals: Residuals, x: Vector, sparingly: bool) -> tuple[Vector, Matrix]:
    """A solution near x, and the Jacobian."""
    base = _column(residuals(x))
    probes = ([*x[:i], x[i] + 1, *x[i + 1 :]] for i in range(len(x)))
    jacobian = matrices.beside(*(_column(residuals(probe)) - base for probe in probes))
    moves = matrices.identity(len(x))
    if sparingly or min(jacobian.nrows(), len(x)) > _MOST_SPREAD:
        order = sorted(range(len(x)), key=lambda i: (-x[i].height_bits(), -i))
        moves = fmpq_mat([[int(i == j) for j in order] for i in range(len(x))])
    elif all(x):
        # Moving each coordinate in proportion to its size tends to keep signs and ties.
        moves = matrices.with_diagonal([abs(c) for c in x]) * jacobian.transpose()
    change = moves * _some_solution(jacobian * moves, -base)
    return _along(x, change.entries(), ONE), jacobian


def _solve_column(
    residuals: Residuals, x: Vector, column: slice, rng: Random, quadratic: bool
) -> Vector:
    """Solve the equations that no later column enters: those linear in this one, and one more."""
    before, own, after = x[: column.start], x[column], x[column.stop :]

    def jolt(entries: Vector) -> Vector:
        return [fmpq(rng.randint(1, 999), 1009) for _ in entries]

    line, elsewhere = jolt(own), _along(after, jolt(after), ONE)
    samples = [residuals([*before, *_along(own, line, fmpq(t)), *after]) for t in range(3)]
    shifted = residuals([*before, *_along(own, line, ONE), *elsewhere]) if after else samples[1]
    flat: list[int] = []
    curved: list[int] = []
    for at, (a, b, c, other) in enumerate(zip(*samples, shifted, strict=True)):
        if b == other and not a == b == c:
            (flat if a + c == 2 * b else curved).append(at)

    def part(chosen: list[int]) -> Residuals:
        return lambda v: list(map(residuals([*before, *v, *after]).__getitem__, chosen))

    free = matrices.identity(len(own))
    if flat:
        own, jacobian = _solve_linear(part(flat), own, False)
        free = null_space(jacobian)
    if curved and any(part(curved[:1])(own)):
        own = _solve_curved(part(curved[:1]), own, free, rng, quadratic)
    return [*before, *own, *after]


def _solve_curved(
    residual: Residuals, x: Vector, free: Matrix, rng: Random, quadratic: bool
) -> Vector:
    """A rational zero near x, moving only within the span of the columns of `free`."""
    directions = matrices.rows(free.transpose())
    highest = 2 if quadratic else _HIGHEST_DEGREE
    if quadratic and len(directions) > 1:
        # A line through one rational point of a quadric meets it again in another.
        origin = _column(x) - free * (free.transpose() * free).solve(free.transpose() * _column(x))
        for _ in range(24):
            start, way = (
                free * _column([fmpq(rng.randint(-2, 2), over) for _ in directions])
                for over in (rng.choice((1, 2)), 1)
            )
            if base := _nearest_root(
                residual, (origin + start * rng.randint(0, 1)).entries(), way.entries(), 2
            ):
                return _nearest_root(residual, x, _along(base, x, -ONE), 2) or base
    for direction in rng.sample(directions, min(len(directions), 3)):
        if found := _nearest_root(residual, x, direction, highest):
            return found
    raise _Unsolved


def _nearest_root(residual: Residuals, x: Vector, direction: Vector, highest: int) -> Vector | None:
    """Fit a ratio of polynomials to the residual along a line, and take a root of its top."""
    samples: list[tuple[fmpq, fmpq]] = []
    for order in range(1, highest + 1):
        while len(samples) < 2 * order + 2:
            t = fmpq(len(samples) + 1, 17)
            samples.append((t, residual(_along(x, direction, t))[0]))
        powers = range(order + 1)
        rows = [[*(t**j for j in powers), *(-y * t**j for j in powers)] for t, y in samples]
        fits = null_space(fmpq_mat(rows))
        if fits.ncols():
            top = fmpq_poly([fits[j, 0] for j in powers])
            roots = [root for root, _ in top.roots()] if top else [ZERO]
            return _along(x, direction, min(roots, key=abs)) if roots else None
    return None
