"""Linear algebra on batches, in float64 or in high precision.

The last axis is the batch, of length 1 for a constant: a number has shape (B,), a vector (m, B)
and a matrix (r, c, B). NaN stands for "undefined".
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from verify.runtime.budget import check_time

Array = Any
"""A numpy array of floats, or of gmpy2's high-precision numbers."""


PRECISE_COST = 60
"""What an operation on a high-precision number costs, against one on a float in a batch."""


class Arithmetic(NamedTuple):
    cast: Callable[[Any], Array]
    """Floats as this arithmetic's numbers."""
    number: Callable[[Fraction], Array]
    noise: Any
    """A relative difference below this is taken for rounding error."""


def _nearest_float(value: Fraction) -> Array:
    return np.array([float(value) if abs(value) < 1e308 else np.nan])


FLOAT = Arithmetic(lambda x: np.asarray(x, dtype=float), _nearest_float, 1e-12)


def precise(bits: int) -> Arithmetic:
    """For use inside a gmpy2 context of this precision."""
    import gmpy2

    each = np.frompyfunc(gmpy2.mpfr, 1, 1)
    return Arithmetic(
        lambda x: each(np.asarray(x, dtype=float)),
        lambda value: np.array([gmpy2.mpfr(value)], dtype=object),
        gmpy2.mpfr(2) ** -(2 * bits // 3),
    )


class Diagonal(NamedTuple):
    """A diagonal matrix, held as a vector."""

    entries: Array


def dense(value: Any) -> Array:
    if not isinstance(value, Diagonal):
        return value
    return np.eye(len(value.entries))[:, :, None] * value.entries


def diagonal_of(matrix: Any) -> Array:
    return matrix.entries if isinstance(matrix, Diagonal) else matrix.diagonal().T


def entrywise(function: Callable[..., Array], *values: Any) -> Any:
    """For a function that keeps zeros zero."""
    if all(isinstance(value, Diagonal) for value in values):
        return Diagonal(function(*(value.entries for value in values)))
    return function(*map(dense, values))


def stack(parts: Any, axis: int = 0) -> Array:
    return np.stack(np.broadcast_arrays(*parts), axis)


def root(x: Array) -> Array:
    return x**0.5 if x.dtype == object else np.sqrt(x)


def nonzero(x: Array) -> Array:
    """x, undefined where it is 0."""
    return x if x.all() else np.where(x == 0, np.nan, x)


def dot(left: Array, right: Array) -> Array:
    return np.einsum("i...,i...->...", left, right)


def transpose(matrix: Any) -> Any:
    return matrix if isinstance(matrix, Diagonal) else matrix.swapaxes(0, 1)


def product(left: Any, right: Any) -> Any:
    """A matrix times a matrix or a vector."""
    if isinstance(right, Diagonal):
        if isinstance(left, Diagonal):
            return Diagonal(left.entries * right.entries)
        return left * right.entries
    if isinstance(left, Diagonal):
        return right * (left.entries if right.ndim == 2 else left.entries[:, None])
    if right.ndim == 2:
        return np.einsum("ij...,j...->i...", left, right)
    if len(right) < 7 or left.dtype == object:
        return np.einsum("ij...,jk...->ik...", left, right)
    first, second = (np.ascontiguousarray(np.moveaxis(m, 2, 0)) for m in (left, right))
    return np.moveaxis(first @ second, 0, 2)


def eliminate(matrix: Array, right: Array, noise: Any) -> tuple[Array, Array]:
    """inv(matrix) @ right, undefined where a pivot cancels to noise, and the determinant."""
    size = len(matrix)
    batch = max(matrix.shape[-1], right.shape[-1])
    blocks = (np.broadcast_to(m, (size, m.shape[1], batch)) for m in (matrix, right))
    work = np.concatenate(list(blocks), axis=1)
    original = abs(work[:, :size])
    volume = np.ones(batch, dtype=work.dtype)
    for j in range(size):
        check_time()
        # Rows change places only where the pivot is poor, which for most matrices here is never.
        below = abs(work[j:, j])
        poor = np.flatnonzero(below[0] < 1e-3 * below.max(axis=0))
        if len(poor):
            best = j + below[:, poor].argmax(axis=0)
            for table in (work, original):
                table[j, :, poor], table[best, :, poor] = table[best, :, poor], table[j, :, poor]
            volume[poor] = -volume[poor]
        pivot = work[j, j].copy()
        lost = abs(pivot) <= noise * original[j, j]
        volume = np.where(lost | (volume == 0), 0 * original[j, j], volume * pivot)
        row = work[j, j:] / np.where(lost, np.nan, pivot)
        work[:, j:] -= work[:, j, None] * row
        work[j, j:] = row
    return work[:, size:], volume


def inverse(matrix: Any, arithmetic: Arithmetic) -> Any:
    if isinstance(matrix, Diagonal):
        return Diagonal(1 / nonzero(matrix.entries))
    identity = arithmetic.cast(np.eye(len(matrix))[:, :, None])
    return eliminate(matrix, identity, arithmetic.noise)[0]


def determinant(matrix: Any, arithmetic: Arithmetic) -> Array:
    if isinstance(matrix, Diagonal):
        return matrix.entries.prod(axis=0)
    return eliminate(matrix, matrix[:, :0], arithmetic.noise)[1]


def power(base: Any, exponent: int, arithmetic: Arithmetic) -> Any:
    """A number or a square matrix to an integer power."""
    if isinstance(base, Diagonal):
        return Diagonal(power(base.entries, exponent, arithmetic))
    if base.ndim < 3:
        return (nonzero(base) if exponent < 0 else base) ** exponent if exponent else 0 * base + 1
    if exponent < 0:
        return power(inverse(base, arithmetic), -exponent, arithmetic)
    result = 0 * base + np.eye(len(base))[:, :, None]
    for digit in f"{exponent:b}":
        result = product(result, result)
        result = product(result, base) if digit == "1" else result
    return result


def least_pivot(matrix: Array) -> Array:
    """The least pivot of a symmetric matrix's Cholesky factorisation, which ends at one <= 0."""
    least = matrix[0, 0]
    while len(matrix) > 1:
        check_time()
        matrix = matrix[1:, 1:] - matrix[1:, :1] * (matrix[0, 1:] / matrix[0, 0])
        least = np.where((least > 0) & ~(matrix[0, 0] >= least), matrix[0, 0], least)
    return least


def without(vector: Array, basis: list[Array]) -> Array:
    """The part of a vector orthogonal to these orthonormal ones. Twice is enough."""
    if not basis:
        return vector
    rows = stack(basis)
    for _ in range(2):
        vector = vector - product(transpose(rows), product(rows, vector))
    return vector
