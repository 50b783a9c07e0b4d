"""Batches: many candidate points that share a chart and their integers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq, fmpq_mat

from verify.evaluate.arithmetic import Array
from verify.evaluate.floats import MarkedFloats
from verify.evaluate.matrices import transposed
from verify.exact import matrices
from verify.exact.matrices import Matrix
from verify.exact.points import to_flint
from verify.language import Term
from verify.language.terms import OLS, SIGMA2, P, S
from verify.search.points.candidate import Candidate, triangle
from verify.search.points.frames import Frame, frame_of
from verify.search.problem import Integers, Problem

FLOAT64 = MarkedFloats()
SIMPLE = 20_000
"""A fraction can be told from its float if neither its size nor its denominator is past this."""


@dataclass(frozen=True, eq=False)
class Batch:
    problem: Problem
    chart: str
    integers: Integers
    coordinates: Mapping[Term, Array]
    """As in a `Candidate`, with the cases along a second axis."""
    basis: Matrix | None = None
    qstar: int | None = None
    """What every case is taken to have, or None for p."""
    numbers: MarkedFloats = FLOAT64

    @property
    def size(self) -> int:
        return int(next(iter(self.coordinates.values())).shape[-1])

    def with_coordinates(self, changed: Mapping[Term, Array]) -> Batch:
        return replace(self, coordinates={**self.coordinates, **changed})

    def take(self, cases: Array) -> Batch:
        return self.with_coordinates({v: x[:, cases] for v, x in self.coordinates.items()})

    def joined(self, names: Sequence[Term] = ()) -> Array:
        """The coordinates of these symbols, or else of all, in one array."""
        return np.concatenate([self.coordinates[name] for name in names or self.coordinates])

    def with_joined(self, names: Sequence[Term], joined: Array) -> Batch:
        ends = np.cumsum([len(self.coordinates[name]) for name in names])
        return self.with_coordinates(dict(zip(names, np.split(joined, ends), strict=False)))

    @cached_property
    def values(self) -> dict[Term, Array]:
        """Each symbol in its own shape, except that S stays as its coordinates."""
        found = dict(self.coordinates)
        for name, entries in self.coordinates.items():
            if name.type.is_scalar:
                found[name] = entries[0]
            elif name.type.kind == "matrix" and name is not S:
                height, width = self.problem.shape(name, self.chart, self.integers)
                found[name] = transposed(entries.reshape(width, height, -1))
        return found

    @cached_property
    def frame(self) -> Frame:
        basis = None
        if self.basis is not None:
            basis = np.array([[[float(x)] for x in row] for row in matrices.rows(self.basis)])
        frame = frame_of(self.chart, self.integers[P], self.values, basis, self.numbers)
        if self.qstar is not None:
            frame.qstar = self.qstar
        return frame

    def in_model(self) -> Array:
        """Which cases are points of the model, with the qstar that the batch takes them to have."""
        fit = self.frame.in_model() & (self.values.get(SIGMA2, 1) > 0)
        return fit if self.qstar is None else fit & (self.frame.qstars() == self.qstar)

    def candidate(self, digits: int) -> Candidate:
        """The first case in rationals, rounded to this many digits."""
        exact = {v: [rounded(x, digits) for x in xs[:, 0]] for v, xs in self.coordinates.items()}
        if self.chart != "krylov":
            return Candidate(self.problem, self.chart, self.integers, exact, self.basis)
        # Round the roots in S and s rather than their squares, so that the point is rational.
        p, given = self.integers[P], self.coordinates[S][:, 0]
        pivots = exact[S][:p]
        gram = matrices.with_diagonal(pivots)
        for j in range(p - 1):
            beside = rounded(np.sqrt(given[j]) * np.sqrt(given[p + j]), digits)
            gram[j, j + 1] = gram[j + 1, j] = -beside
            gram[j + 1, j + 1] += beside * beside / pivots[j]
        s = fmpq_mat(p, 1, [rounded(np.sqrt(given[-1]), digits), *[0] * (p - 1)])
        exact |= {S: [gram[at] for at in triangle(p)], OLS: gram.solve(s).entries()}
        return Candidate(self.problem, "full", self.integers, exact)


def rounded(x: float, digits: int) -> fmpq:
    """A decimal, unless x is plainly a fraction such as 1/3."""
    simple = Fraction(x).limit_denominator(SIMPLE if digits > 15 else 60)
    plain = abs(x) < SIMPLE and float(simple) == x
    value: fmpq = to_flint(simple if plain else Fraction(f"{x:.{digits}g}"))
    return value
