"""Matrix arithmetic that keeps a diagonal matrix, or a function of S, in that form."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from verify.evaluate.arithmetic import Arithmetic, Array, filled, spread
from verify.evaluate.recurrences import Number


class Spectral(NamedTuple):
    """`values` along the orthonormal columns of `basis`, and `rest` across them.

    With no basis it is the diagonal matrix of the values.
    """

    values: Array
    basis: Array | None = None
    rest: Number = None
    """None where the columns span the whole space."""

    def map(self, change: Callable[..., Number], *others: "Spectral") -> "Spectral":
        values = change(self.values, *(other.values for other in others))
        rest = None if self.rest is None else change(self.rest, *(other.rest for other in others))
        return Spectral(values, self.basis, rest)


Matrix = Spectral | Array


def constant(numbers: Arithmetic, value: int, size: int, basis: Array | None = None) -> Spectral:
    """A multiple of the identity. `rest` keeps an axis, so that it broadcasts like `values`."""
    rank = size if basis is None else basis.shape[1]
    rest = filled(numbers, 1, value) if rank < size else None
    return Spectral(filled(numbers, rank, value), basis, rest)


def _alike(left: Matrix, right: Matrix) -> bool:
    return isinstance(left, Spectral) and isinstance(right, Spectral) and left.basis is right.basis


def dense(numbers: Arithmetic, matrix: Matrix) -> Array:
    if not isinstance(matrix, Spectral):
        return matrix
    size = matrix.values.shape[-1] if matrix.basis is None else len(matrix.basis)
    numbers.require_room(size, size)
    return _left_product(numbers, matrix, np.eye(size, dtype=int).astype(numbers.dtype))


def combine(
    numbers: Arithmetic, change: Callable[[Array, Array], Array], left: Matrix, right: Matrix
) -> Matrix:
    """A sum or a difference."""
    if isinstance(left, Spectral) and isinstance(right, Spectral) and _alike(left, right):
        return left.map(change, right)
    return change(dense(numbers, left), dense(numbers, right))


def scaled(matrix: Matrix, scalar: Number) -> Matrix:
    if isinstance(matrix, Spectral):
        return matrix.map(lambda values: values * spread(scalar))
    return np.asarray(matrix * spread(scalar, 2))


def transposed(matrix: Matrix) -> Matrix:
    return matrix if isinstance(matrix, Spectral) else np.swapaxes(matrix, -1, -2)


def apply(numbers: Arithmetic, matrix: Matrix, vector: Array) -> Array:
    if not isinstance(matrix, Spectral):
        return numbers.times(matrix, vector)
    return _act(matrix, vector, numbers.times)


def _left_product(numbers: Arithmetic, left: Spectral, right: Array) -> Array:
    return _act(left.map(lambda part: part[..., None]), right, numbers.product)


def _act(matrix: Spectral, operand: Array, multiply: Callable[[Array, Array], Array]) -> Array:
    values, basis, rest = matrix
    if basis is None:
        return np.asarray(values * operand)
    along = multiply(basis.T, operand)
    if rest is None:
        return multiply(basis, values * along)
    return np.asarray(multiply(basis, (values - rest) * along) + rest * operand)


def product(numbers: Arithmetic, left: Matrix, right: Matrix) -> Matrix:
    if isinstance(left, Spectral):
        if isinstance(right, Spectral) and _alike(left, right):
            return left.map(np.multiply, right)
        return _left_product(numbers, left, dense(numbers, right))
    if isinstance(right, Spectral):
        return transposed(_left_product(numbers, right, np.swapaxes(left, -1, -2)))
    numbers.require_room(left.shape[-2], right.shape[-1])
    return numbers.product(left, right)


def inverse(numbers: Arithmetic, matrix: Matrix) -> Matrix:
    """What vanishes on the null space of S, as S does, is inverted on the estimable subspace."""
    if not isinstance(matrix, Spectral):
        return numbers.inverse(matrix)
    values, basis, rest = matrix
    numbers.require_nonzero(values, "it inverts a singular matrix")
    if rest is not None:
        rest = 1 / rest if numbers.sign(rest.ravel() if rest.ndim > 1 else rest[0]) else 0 * rest
    return Spectral(1 / values, basis, rest)


def diagonal(numbers: Arithmetic, matrix: Matrix) -> Array:
    if not isinstance(matrix, Spectral):
        return np.diagonal(matrix, axis1=-2, axis2=-1)
    values, basis, rest = matrix
    if basis is None:
        return values
    if rest is None:
        return numbers.times(basis * basis, values)
    return np.asarray(numbers.times(basis * basis, values - rest) + rest)


def trace(numbers: Arithmetic, matrix: Matrix) -> Number:
    return (matrix.values if isinstance(matrix, Spectral) else diagonal(numbers, matrix)).sum(-1)


def determinant(numbers: Arithmetic, matrix: Matrix) -> Number:
    return matrix.values.prod(-1) if isinstance(matrix, Spectral) else numbers.determinant(matrix)
