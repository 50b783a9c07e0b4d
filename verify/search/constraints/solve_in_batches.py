"""Carrying out a plan on a batch, so that its cases meet the conditions and few are rejected."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from verify.errors import TooLarge
from verify.evaluate.arithmetic import Array
from verify.evaluate.floats import eliminate
from verify.evaluate.matrices import Spectral, dense, diagonal, transposed
from verify.language import Term
from verify.language.calculus.derivative import derivative
from verify.language.terms import SIGMA2, P, S
from verify.search.constraints.plans import Atom, Plan, Step
from verify.search.points.batch import SIMPLE, Batch
from verify.search.points.batch_scope import BatchScope
from verify.search.points.candidate import triangle
from verify.search.points.work import cost_of_an_operation

_NEWTON_STEPS = 7
_MOST_WORK = 30_000_000
_slope = lru_cache(maxsize=256)(derivative)


class BatchSolver:
    def __init__(self, plan: Plan, random: np.random.Generator) -> None:
        self.plan, self.random = plan, random
        self.work = 0

    def solve(self, batch: Batch, *, to_edge: float = 0, rational: bool = False) -> Batch:
        """`to_edge` is the share of cases that move next to a bound even though they meet it.

        With `rational`, only those cases are kept in which a curved equation has a simple root.
        """
        for step in self.plan.steps:
            if step.kind == "bounds":
                batch = self._bound(step, batch, to_edge)
            elif step.kind in ("assign", "diagonal"):
                batch = self._assign(step, batch)
            elif rational and step.kind == "curved" and _is_one_equation(step):
                batch = self._rational_roots(step, batch)
            else:
                for _ in range(2 if step.kind == "linear" else _NEWTON_STEPS):
                    batch = self._project(step, batch)
            if not batch.size:
                break
            if S in step.targets:
                batch = in_order(batch)
        return batch

    def _evaluate(self, batch: Batch, pairs: list[tuple[Atom, Term]]) -> Iterator[Array]:
        """Each term, at each index that its atom ranges over, as rows of entries."""
        scope = BatchScope(batch)
        for atom, term in pairs:
            for inner in scope.nested(atom.loops):
                value = dense(batch.numbers, inner.real(term))
                value = transposed(value) if value.ndim == 3 else value
                rows = value.reshape(-1, value.shape[-1])
                yield np.broadcast_to(rows, (len(rows), batch.size))
        self.work += scope.work.total

    def _rows(self, batch: Batch, pairs: list[tuple[Atom, Term]]) -> Array:
        return np.concatenate([np.empty((0, batch.size)), *self._evaluate(batch, pairs)])

    def _assign(self, step: Step, batch: Batch) -> Batch:
        (target,), (atom,), p = step.targets, step.atoms, batch.integers[P]
        entries = self._rows(batch, [(atom, atom.right)])
        if target is S:
            rows, columns = np.transpose(triangle(p))
            entries = entries[columns * p + rows]
            if step.kind == "diagonal":
                old = batch.coordinates[S]
                scale = (entries[rows == columns] / old[rows == columns]) ** 0.5
                entries = old * scale[rows] * scale[columns]
        return batch.with_coordinates({target: entries})

    def _bound(self, step: Step, batch: Batch, to_edge: float) -> Batch:
        (target,) = step.targets
        x = batch.coordinates[target][0]
        excesses = [(a, a.residual if a.relation[0] == ">" else -a.residual) for a in step.atoms]
        at_zero = batch.with_coordinates({target: 0 * x[None]})
        both = self._rows(
            at_zero, [*excesses, *((a, _slope(term, target)) for a, term in excesses)]
        )
        offset, slope = np.split(both, 2)
        edges = -offset / slope
        low = np.where(slope > 0, edges, -np.inf).max(
            axis=0, initial=0 if target is SIGMA2 else -np.inf
        )
        high = np.where(slope < 0, edges, np.inf).min(axis=0, initial=np.inf)

        moving = np.flatnonzero((x < low) | (x > high) | (self.random.random(len(x)) < to_edge))
        x, old, low, high = x.copy(), x[moving], low[moving], high[moving]
        side, depth = self.random.random((2, len(moving)))
        # Bounds at 0 are seldom where a claim fails, and a case past a bound returns to that one.
        upper = np.where(to_edge, side < np.where(low == 0, 0.85, 0.5), old > high)
        upper = np.isfinite(high) & (upper | np.isinf(low))
        edge = np.where(upper, high, low)
        width = np.where(
            np.isfinite(high - low), high - low, np.where(edge == 0, abs(old), abs(edge))
        )
        inset = width * np.where(depth < 0.4, depth / 0.4, np.exp(-14 * (depth - 0.4)))
        x[moving] = np.where(np.isfinite(edge), edge + np.where(upper, -inset, inset), old)
        self.work += 40 * len(moving)
        return batch.with_coordinates({target: x[None]})

    def _rational_roots(self, step: Step, batch: Batch) -> Batch:
        """Solve for one coordinate by the secant method, leaving the others as small integers."""
        (target,), (atom,) = step.targets, step.atoms
        at = self.random.integers(len(batch.coordinates[target]))

        def moved(x: Array) -> Batch:
            entries = batch.coordinates[target].copy()
            entries[at] = x
            return batch.with_coordinates({target: entries})

        x = batch.coordinates[target][at]
        last = 1.1 * x
        last_gap = first_gap = self._rows(moved(last), [(atom, atom.residual)])[0]
        for _ in range(2 * _NEWTON_STEPS):
            gap = self._rows(moved(x), [(atom, atom.residual)])[0]
            ratio = 1 - np.nan_to_num(gap * (x - last) / (gap - last_gap) / x, posinf=0, neginf=0)
            x, last, last_gap = x * np.clip(ratio, 0.3, 3), x, gap
        solved = (abs(last_gap) < 1e-8 * abs(first_gap)) & (abs(x - last) <= 1e-9 * abs(x))
        fraction = np.where(solved, _simple_fraction(x), np.nan)
        return moved(fraction).take(np.flatnonzero(np.isfinite(fraction)))

    def _project(self, step: Step, batch: Batch) -> Batch:
        """A Gauss–Newton step, with each coordinate moving in proportion to its size."""
        x = np.concatenate([batch.coordinates[target] for target in step.targets])
        count, cases = x.shape
        numbers, noise = batch.numbers, batch.numbers.noise

        def moved(base: Batch, entries: Array) -> Batch:
            parts = np.split(entries, len(step.targets))
            return base.with_coordinates(dict(zip(step.targets, parts, strict=True)))

        typical = abs(x).max(axis=0)
        weights = np.where(x == 0, np.where(typical == 0, typical + 1, 1e-3 * typical), abs(x))
        steps = weights * (1 if step.kind == "linear" else noise ** (2 / 3))
        probes = x[:, None] + np.eye(count, count + 1)[:, :, None] * steps[:, None]
        copies = moved(batch.take(np.tile(np.arange(cases), count + 1)), probes.reshape(count, -1))
        found = self._rows(copies, [(atom, atom.residual) for atom in step.atoms])
        found = found.reshape(len(found), count + 1, cases)
        residual, jacobian = found[:, -1], (found[:, :-1] - found[:, -1:]) / steps
        used = (jacobian != 0).any(axis=(1, 2))
        residual, jacobian = residual[used], jacobian[used]

        work = len(residual) ** 2 * (len(residual) + count) * cases
        if work * cost_of_an_operation(numbers) > _MOST_WORK:
            raise TooLarge("too many equations for a batch")
        directions = transposed(jacobian * weights)
        normal = numbers.product(jacobian, directions)
        # A little damping stands in for the pseudo-inverse where equations repeat each other.
        scale = diagonal(numbers, normal)
        damping = np.where(scale == 0, scale + 1, scale * noise * 10)
        normal = normal + dense(numbers, Spectral(damping))
        multipliers = eliminate(normal, residual[:, None], 0)[0][:, 0]
        self.work += work + 20_000 * len(normal)

        return moved(batch, x - numbers.times(directions, multipliers))


def _is_one_equation(step: Step) -> bool:
    first = step.atoms[0]
    return len(step.atoms) == 1 and not first.loops and first.left.type.is_scalar


def _simple_fraction(x: Array) -> Array:
    """The simple fraction within rounding of x, by continued fractions, or NaN."""
    found, rest = np.full_like(x, np.nan), x
    earlier, bottom = np.zeros_like(x), np.ones_like(x)
    for _ in range(14):
        fraction = np.round(x * bottom) / bottom
        close = (abs(fraction - x) < 1e-13 * abs(x)) & (abs(x) * bottom**2 < SIMPLE**2)
        found = np.where(np.isnan(found) & close & (bottom < SIMPLE), fraction, found)
        rest = 1 / (rest - np.floor(rest))
        earlier, bottom = bottom, np.floor(rest) * bottom + earlier
    return found


def in_order(batch: Batch) -> Batch:
    """With a diagonal S decreasing."""
    if batch.chart != "spectral":
        return batch
    return batch.with_coordinates({S: np.sort(batch.coordinates[S], axis=0)[::-1]})
