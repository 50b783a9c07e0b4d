"""Eigenvalues and eigenvectors of a symmetric matrix, as balls that are sure to hold them.

A float64 decomposition is refined by Newton steps, which are matrix products and double the digits
each time. Eigenvalues that the current digits cannot part are decomposed again, in float64, about
their own centre. None of that is trusted: the balls come from the residuals alone.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb, ctx

from verify.evaluate.arithmetic import Array
from verify.evaluate.balls import MorePrecision, ball_product, magnitude, midpoints, to_balls

_GUARD_BITS = 24
_MOST_STEPS = 100
_PARTED_BITS = 8
"""Eigenvalues are treated apart once their gap is this many bits above the residual."""


class Decomposition(NamedTuple):
    values: Array
    """Largest first, with equal balls for a repeated eigenvalue."""
    vectors: Array
    """The columns hold some orthonormal eigenbasis."""
    groups: list[slice]
    """The positions of each distinct eigenvalue."""


class Eigensolver:
    """Keeps its vectors, so that a call for more digits goes on from the last.

    `matrix()` gives the matrix at the precision in force. `distinct` is the exact number of its
    distinct eigenvalues, and `singular` says that the least of them is zero.
    """

    def __init__(self, matrix: Callable[[], Array], distinct: int, *, singular: bool) -> None:
        self._matrix, self._distinct, self._singular = matrix, distinct, singular
        self._vectors: Array | None = None
        self._known = 45
        """The residual is about this many bits below the largest eigenvalue."""
        self._lost = 0
        """The least gap, or positive eigenvalue, is about this many bits below the largest."""
        self._allowed = 0
        self._entries: tuple[int, Array] | None = None

    def _at(self, precision: int) -> Array:
        if self._entries is None or self._entries[0] < precision:
            enough = precision + 64
            with ctx.workprec(enough):
                entries = self._matrix()
                blur = _norm(entries - midpoints(entries))
            self._entries = enough, entries
            self._allowed = magnitude(_norm(entries)) - magnitude(blur) - _GUARD_BITS
        return self._entries[1]

    def decompose(self, bits: int, progress: Callable[[str], None]) -> Decomposition:
        """With about `bits` right bits in every vector, gap and positive eigenvalue."""
        if self._vectors is None:
            self._vectors = _float_vectors(self._at(bits + 2 * _GUARD_BITS))
        for _ in range(_MOST_STEPS):
            target = bits + self._lost + _GUARD_BITS
            # Until every eigenvalue is parted, what they need is unknown.
            precision = min(2 * self._known, max(target, self._known + 60)) + _GUARD_BITS
            progress(f"eigenvectors, at {precision * 3 // 10} digits")
            with ctx.workprec(precision):
                matrix = self._at(max(precision, target + _GUARD_BITS))
                found = self._step(self._vectors, matrix, bits)
            if found is not None:
                return found
            if precision > self._allowed + 256:
                break
        raise MorePrecision

    def _step(self, vectors: Array, matrix: Array, bits: int) -> Decomposition | None:
        """Certify the vectors if they are good enough, and else improve them."""
        images, lengths = ball_product(matrix, vectors), (vectors * vectors).sum(axis=0)
        values = midpoints((vectors * images).sum(axis=0) / lengths)
        order = np.argsort(-values, kind="stable")
        vectors, values = vectors[:, order], values[order]
        residuals = images[:, order]
        del images
        for residual, row in zip(residuals, vectors, strict=True):
            residual -= row * values
        error, top = _norm(residuals), magnitude(values[0])
        known = min(top - magnitude(error), ctx.prec)
        reach = max(error, arb(2) ** (top - ctx.prec)) * 2**_PARTED_BITS
        cuts = [j for j in range(1, len(values)) if values[j - 1] - values[j] > reach]
        groups = [slice(*ends) for ends in pairwise([0, *cuts, len(values)])]
        defects = [_defect(vectors[:, g]) for g in groups]
        parted = len(groups) == self._distinct and (self._singular or values[-1] > reach)
        settled = 0  # the step's entries are below 2**-settled, so it needs that many bits less
        if parted:
            gaps = [values[j - 1] - values[j] for j in cuts] + [values[0 if self._singular else -1]]
            self._lost = top - min(map(magnitude, gaps))
            square = -max(magnitude(_norm(defect)) for defect in defects)
            # A matrix that is itself a ball allows only so many bits.
            wanted = max(min(bits, self._allowed - self._lost), 2 * _PARTED_BITS)
            if (settled := min(known - self._lost, square)) >= wanted:
                self._vectors = vectors
                return _enclose(values, vectors, groups, error, defects)
        with ctx.workprec(max(ctx.prec - settled, 0) + 16):
            step = _newton_step(values, vectors, residuals, groups, defects)
        del residuals
        vectors = midpoints(vectors + step)
        for group in groups if not parted else ():
            if group.stop - group.start > 1:
                vectors[:, group] = _rotated(vectors[:, group], matrix, values[group.start])
        self._vectors = vectors
        self._known = max(known + 30, min(2 * known - self._lost, ctx.prec - _GUARD_BITS))
        return None


def _norm(entries: Array) -> arb:
    """An upper bound on the Frobenius norm."""
    with ctx.workprec(30):
        flat = entries.reshape(1, -1)
        return arb(ball_product(flat, flat.T)[0, 0].abs_upper().sqrt().upper())


def _defect(vectors: Array) -> Array:
    """I - Q'Q."""
    return np.asarray(np.eye(vectors.shape[1], dtype=int) - ball_product(vectors.T, vectors))


def _float_vectors(matrix: Array) -> Array:
    matrix = midpoints(matrix)
    largest = max(map(abs, matrix.ravel()))
    scaled = (matrix / largest if largest > 0 else matrix).astype(float)
    return np.asarray(to_balls(np.linalg.eigh(scaled)[1]))


def _newton_step(
    values: Array, vectors: Array, residuals: Array, groups: list[slice], defects: list[Array]
) -> Array:
    rounded = midpoints(+vectors)
    mixing = ball_product(rounded.T, midpoints(+residuals))
    for row, value in zip(mixing, values, strict=True):
        row /= values - value
    for group, defect in zip(groups, defects, strict=True):
        mixing[group, group] = defect / 2
    return ball_product(rounded, midpoints(mixing))


def _rotated(vectors: Array, matrix: Array, centre: arb) -> Array:
    shifted = ball_product(vectors.T, ball_product(matrix, vectors) - vectors * centre)
    turn = _float_vectors(shifted)
    # Newton-Schulz steps make the turn orthogonal to all the bits in use.
    for _ in range((ctx.prec // 48).bit_length()):
        turn = midpoints(turn + ball_product(turn, _defect(turn)) / 2)
    return np.asarray(midpoints(ball_product(vectors, turn)))


def _enclose(
    values: Array, vectors: Array, groups: list[slice], error: arb, defects: list[Array]
) -> Decomposition:
    """Balls from the residual's norm, for columns that are orthonormal to within 1/4 in a group.

    By Kahan's theorem a group of k columns has k eigenvalues within 2*error of its k values. The
    groups are disjoint and as many as the distinct eigenvalues, so each holds just one. A column
    then strays from its eigenspace by at most error/gap, and the polar factor of the projected
    group is an orthonormal basis within 3*(error/gap + defect) of it.
    """
    slack = arb(0, 2 * error)
    balls = [values[g.start].union(values[g.stop - 1]) + slack for g in groups]
    enclosed_values, enclosed = values.copy(), vectors.copy()
    for at, (group, ball, defect) in enumerate(zip(groups, balls, defects, strict=True)):
        others = balls[max(at - 1, 0) : at] + balls[at + 1 : at + 2]
        stray = sum((error / (ball - other).abs_lower() for other in others), arb(0))
        enclosed_values[group] = ball
        enclosed[:, group] += arb(0, (3 * (stray + _norm(defect))).upper())
    return Decomposition(enclosed_values, enclosed, groups)
