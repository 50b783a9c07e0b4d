"""Frames: S and ols for a batch, in one chart, with the SNR directions that go with them.

A frame takes all its cases to have one value of qstar.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from verify.evaluate.arithmetic import Array, dot, stack
from verify.evaluate.floats import MarkedFloats, eliminate
from verify.evaluate.krylov import Krylov, Lanczos
from verify.evaluate.matrices import Spectral, dense, diagonal, product, transposed
from verify.evaluate.recurrences import Recurrence, from_spectrum
from verify.evaluate.walk import Unbatchable
from verify.language import Term
from verify.language.terms import OLS, S, X, Y
from verify.search.points.candidate import triangle
from verify.search.points.functions_of_s import Resolvent
from verify.search.points.margins import least_pivot


class Frame:
    """Any S. Lanczos' method gives the recurrence."""

    def __init__(self, gram: Any, ols: Array, numbers: MarkedFloats) -> None:
        self.gram, self.ols, self.numbers = gram, ols, numbers
        self.qstar = len(diagonal(numbers, gram))

    @property
    def s(self) -> Array:
        return product(self.numbers, self.gram, self.ols)

    def in_model(self) -> Array:
        return least_pivot(self.gram) > 1e-11 * diagonal(self.numbers, self.gram).min(axis=0)

    def eigenvalues(self) -> Array:
        raise Unbatchable

    def eigenvector(self, i: int) -> Array:
        raise Unbatchable

    @cached_property
    def _lanczos(self) -> Lanczos:
        return Lanczos(self.numbers, self.gram, self.s)

    def qstars(self) -> Array:
        """The true qstar of each case."""
        self._lanczos.advance(len(self.ols))
        entries, lengths = self._lanczos.diagonal, self._lanczos.lengths
        floor = [0 * lengths[0], *(self.numbers.noise ** (3 / 4) * d for d in entries[:-1])]
        return np.cumprod(stack(lengths) > stack(floor), axis=0).sum(axis=0)

    @cached_property
    def recurrence(self) -> Recurrence:
        return self._lanczos.recurrence(self.qstar)

    @cached_property
    def krylov(self) -> Krylov:
        return Krylov(self.numbers, self.recurrence, self._lanczos.directions(self.qstar))


class RotatedFrame(Frame):
    """S given by its eigenvalues in any order, with the same eigenvectors for the whole batch."""

    def __init__(self, eigenvalues: Array, basis: Array, ols: Array, numbers: MarkedFloats) -> None:
        self._eigenvalues, self._basis = eigenvalues, basis / dot(basis, basis) ** 0.5
        gram = numbers.product(self._basis * eigenvalues, transposed(self._basis))
        super().__init__(gram, ols, numbers)

    def in_model(self) -> Array:
        return self._eigenvalues.min(axis=0) > 1e-11 * self._eigenvalues.max(axis=0)

    @cached_property
    def _order(self) -> Array:
        return np.argsort(-self._eigenvalues, axis=0, kind="stable")

    def eigenvalues(self) -> Array:
        return np.take_along_axis(self._eigenvalues, self._order, axis=0)

    def eigenvector(self, i: int) -> Array:
        return self._basis[:, self._order[i], 0]


class SpectralFrame(Frame):
    """S diagonal and decreasing."""

    def in_model(self) -> Array:
        return self.eigenvalues()[-1] > 0

    def eigenvalues(self) -> Array:
        return self.gram.values

    def eigenvector(self, i: int) -> Array:
        return self.numbers.unit_vector(i, len(self.eigenvalues()))

    @cached_property
    def _weights(self) -> Array:
        """The weight of each distinct eigenvalue, at the last place that it holds."""
        weights, values = self.s**2, self.eigenvalues()
        for i in np.flatnonzero((values[:-1] == values[1:]).any(axis=1)):
            moved = weights[i] * (values[i] == values[i + 1])
            weights[i + 1] += moved
            weights[i] -= moved
        return weights

    def qstars(self) -> Array:
        return (self._weights > 0).sum(axis=0)

    @cached_property
    def recurrence(self) -> Recurrence:
        values, weights = self.eigenvalues(), self._weights
        if self.qstar < len(values):
            kept = np.argsort(weights == 0, axis=0, kind="stable")[: self.qstar]
            values, weights = (np.take_along_axis(x, kept, axis=0) for x in (values, weights))
        return from_spectrum(values, weights)


class _OnTheAxes(Krylov):
    """Its directions are the coordinate axes, so there is nothing to multiply."""

    def _combined(self, coefficients: Array, first: int) -> Array:
        vector = self._numbers.filled(0, len(self.directions)).repeat(coefficients.shape[1], 1)
        vector[first : first + len(coefficients)] = coefficients
        return vector


class KrylovFrame(Frame):
    """S tridiagonal, in the basis of the unit SNR directions. A zero coupling ends them early.

    Its coordinates are p pivots, p - 1 couplings and norm2(s).
    """

    def __init__(self, coordinates: Array, numbers: MarkedFloats) -> None:
        self._p = self.qstar = len(coordinates) // 2
        self._whole = Recurrence(coordinates[: self._p], coordinates[self._p : -1], coordinates[-1])
        self._coordinates, self.numbers = coordinates, numbers

    @cached_property
    def _beside(self) -> Array:
        """Minus the entries beside the diagonal."""
        return (self._coordinates[: self._p - 1] * self._coordinates[self._p : -1]) ** 0.5

    @cached_property
    def gram(self) -> Array:
        gram, at = dense(self.numbers, Spectral(self._whole.pivots)), np.arange(1, self._p)
        gram[at, at] += self._whole.couplings
        gram[at, at - 1] = gram[at - 1, at] = -self._beside
        return gram

    @cached_property
    def ols(self) -> Array:
        return self.krylov.pls_step(0, self.qstar)

    @property
    def s(self) -> Array:
        return self.krylov.snr(1)

    def in_model(self) -> Array:
        return (self._coordinates[: self._p].min(axis=0) > 0) & (self._coordinates[-1] > 0)

    def qstars(self) -> Array:
        coupled = self._coordinates[self._p : -1] > 0
        if coupled.all():
            return np.full(coupled.shape[1], self._p)
        return 1 + np.cumprod(coupled, axis=0).sum(axis=0)

    @cached_property
    def recurrence(self) -> Recurrence:
        pivots, couplings, weight = self._whole
        return Recurrence(pivots[: self.qstar], list(couplings[: self.qstar - 1]), weight)

    @cached_property
    def krylov(self) -> Krylov:
        return _OnTheAxes(self.numbers, self.recurrence, self.numbers.eye(self._p))

    def shifted_solve(self, shift: Array, vector: Array) -> Array:
        """inv(S + shift*I) @ vector."""
        return Resolvent(self.numbers, self._whole, shift, self._beside, self._beside).times(vector)


def symmetric(entries: Array, p: int) -> Array:
    """The full S with these coordinates."""
    rows, columns = np.transpose(triangle(p))
    places = np.empty((p, p), dtype=int)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return entries[places]


def frame_of(
    chart: str, p: int, values: Mapping[Term, Array], basis: Array | None, numbers: MarkedFloats
) -> Frame:
    """`values` has the coordinates of S, and each other symbol in its own shape."""
    ols: Array = values.get(OLS)
    match chart:
        case "krylov":
            return KrylovFrame(values[S], numbers)
        case "spectral":
            return SpectralFrame(Spectral(values[S]), ols, numbers)
        case "rotated":
            return RotatedFrame(values[S], numbers.cast(basis), ols, numbers)
        case "full":
            return Frame(symmetric(values[S], p), ols, numbers)
    design = transposed(values[X])
    gram = numbers.product(design, values[X])
    if Y in values:
        ols = eliminate(gram, numbers.times(design, values[Y])[:, None], numbers.noise)[0][:, 0]
    return Frame(gram, ols, numbers)
