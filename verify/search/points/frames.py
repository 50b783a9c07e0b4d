"""Frames: S and ols for a batch, in one chart, with the SNR directions that go with them.

`s - S @ pls(q - 1)` loses every digit in floating point, so PLS quantities come from the
three-term recurrence instead. A frame takes all its cases to have one value of qstar.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from verify.evaluate.recurrences import Recurrence, from_spectrum
from verify.language import Term
from verify.language.terms import OLS, S, X, Y
from verify.runtime.budget import check_time
from verify.search.points import arrays
from verify.search.points.arrays import Arithmetic, Array, Diagonal, dot, product, root, stack
from verify.search.points.candidate import triangle


class Unbatchable(Exception):
    """The claim needs something that only the exact trials provide."""


class Frame:
    """Any S. Lanczos' method gives the recurrence."""

    def __init__(self, gram: Any, ols: Array | None, arithmetic: Arithmetic) -> None:
        self._gram, self._ols, self.arithmetic = gram, ols, arithmetic
        self.qstar = len(arrays.diagonal_of(gram))

    @property
    def gram(self) -> Any:
        return self._gram

    @property
    def ols(self) -> Array:
        return self._ols

    @property
    def s(self) -> Array:
        return product(self.gram, self.ols)

    def in_model(self) -> Array:
        return arrays.least_pivot(self.gram) > 1e-11 * arrays.diagonal_of(self.gram).min(axis=0)

    def eigenvalues(self) -> Array:
        raise Unbatchable

    def eigenvector(self, i: int) -> Array:
        raise Unbatchable

    def _lanczos(self, steps: int) -> tuple[list[Array], list[Array], list[Array]]:
        """The unit SNR directions, S's diagonal in them, and the length of each new direction."""
        directions: list[Array] = []
        diagonal, lengths, vector = [], [], self.s
        for _ in range(steps):
            check_time()
            lengths.append(root(dot(vector, vector)))
            directions.append(vector / lengths[-1])
            image = product(self.gram, directions[-1])
            diagonal.append(dot(directions[-1], image))
            vector = -arrays.without(image, directions) if len(directions) < steps else image
        return directions, diagonal, lengths

    @cached_property
    def _sweep(self) -> tuple[list[Array], list[Array], list[Array]]:
        return self._lanczos(self.qstar)

    def qstars(self) -> Array:
        """The true qstar of each case."""
        _, diagonal, lengths = self._lanczos(len(self.ols))
        floor = [0 * lengths[0], *(self.arithmetic.noise ** (3 / 4) * d for d in diagonal[:-1])]
        return np.cumprod(stack(lengths) > stack(floor), axis=0).sum(axis=0)

    @cached_property
    def recurrence(self) -> Recurrence:
        _, diagonal, lengths = self._sweep
        pivots, couplings = diagonal[:1], []
        for entry, length in zip(diagonal[1:], lengths[1:], strict=True):
            couplings.append(length * length / pivots[-1])
            pivots.append(entry - couplings[-1])
        return Recurrence(pivots, couplings, lengths[0] * lengths[0])

    @cached_property
    def _lengths(self) -> Array:
        return root(stack(self.recurrence.squared_lengths()))

    @cached_property
    def _gains(self) -> Array:
        return stack(self.recurrence.gains())

    @cached_property
    def _directions(self) -> Array:
        return stack(self._sweep[0], axis=1)

    def _combine(self, coefficients: Array, first: int) -> Array:
        """The vector with these coefficients on the unit SNR directions from `first` on."""
        return product(self._directions[:, first : first + len(coefficients)], coefficients)

    def snr(self, q: int) -> Array:
        return self._combine(self._lengths[q - 1 : q], q - 1)

    def pls_step(self, low: int, high: int) -> Array:
        """pls(high) - pls(low), for 0 <= low < high <= qstar."""
        gains = self._gains[:high].copy()
        gains[:low] *= 0
        return self._combine(np.cumsum(gains[::-1], axis=0)[::-1] / self._lengths[:high], 0)


class RotatedFrame(Frame):
    """S given by its eigenvalues in any order, with the same eigenvectors for the whole batch."""

    def __init__(
        self, eigenvalues: Array, basis: Array, ols: Array | None, arithmetic: Arithmetic
    ) -> None:
        self._eigenvalues, self._basis = eigenvalues, basis / root(dot(basis, basis))
        gram = product(self._basis * eigenvalues, arrays.transpose(self._basis))
        super().__init__(gram, ols, arithmetic)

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
        return self.gram.entries

    def eigenvector(self, i: int) -> Array:
        return self.arithmetic.cast(np.arange(len(self.eigenvalues()))[:, None] == i)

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


class KrylovFrame(Frame):
    """S tridiagonal, in the basis of the unit SNR directions. A zero coupling ends them early.

    Its coordinates are p pivots, p - 1 couplings and norm2(s).
    """

    def __init__(self, coordinates: Array, arithmetic: Arithmetic) -> None:
        self._p = self.qstar = len(coordinates) // 2
        self._whole = Recurrence(coordinates[: self._p], coordinates[self._p : -1], coordinates[-1])
        self._coordinates, self.arithmetic = coordinates, arithmetic

    @cached_property
    def _beside(self) -> Array:
        """Minus the entries beside the diagonal."""
        return root(self._coordinates[: self._p - 1] * self._coordinates[self._p : -1])

    @cached_property
    def gram(self) -> Array:
        gram, at = arrays.dense(Diagonal(self._coordinates[: self._p])), np.arange(1, self._p)
        gram[at, at] += self._whole.couplings
        gram[at, at - 1] = gram[at - 1, at] = -self._beside
        return gram

    @cached_property
    def ols(self) -> Array:
        return self.pls_step(0, self.qstar)

    @property
    def s(self) -> Array:
        return self.snr(1)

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

    def _combine(self, coefficients: Array, first: int) -> Array:
        vector = 0 * self._coordinates[: self._p]
        vector[first : first + len(coefficients)] = coefficients
        return vector

    def shifted_solve(self, shift: Array, vector: Array) -> Array:
        """inv(S + shift*I) @ vector. The tails give the pivots, from the last row up."""
        tails = stack(self._whole.tails(shift))
        tails[1:] += self._whole.couplings
        pivots = arrays.nonzero(tails)
        solution = vector / pivots
        for j in reversed(range(self._p - 1)):
            solution[j] += self._beside[j] / pivots[j] * solution[j + 1]
        for j in range(1, self._p):
            solution[j] += self._beside[j - 1] / pivots[j] * solution[j - 1]
        return solution


def symmetric(entries: Array, p: int) -> Array:
    """The full S with these coordinates."""
    rows, columns = np.transpose(triangle(p))
    places = np.empty((p, p), dtype=int)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return entries[places]


def frame_of(
    chart: str, p: int, values: Mapping[Term, Array], basis: Array | None, arithmetic: Arithmetic
) -> Frame:
    """`values` has the coordinates of S, and each other symbol in its own shape."""
    ols = values.get(OLS)
    match chart:
        case "krylov":
            return KrylovFrame(values[S], arithmetic)
        case "spectral":
            return SpectralFrame(Diagonal(values[S]), ols, arithmetic)
        case "rotated":
            return RotatedFrame(values[S], arithmetic.cast(basis), ols, arithmetic)
        case "full":
            return Frame(symmetric(values[S], p), ols, arithmetic)
    design = arrays.transpose(values[X])
    gram = product(design, values[X])
    if Y in values:
        ols = arrays.eliminate(gram, product(design, values[Y])[:, None], arithmetic.noise)[0][:, 0]
    return Frame(gram, ols, arithmetic)
