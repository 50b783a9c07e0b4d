"""Sparse matrices of rational functions. A vector is a matrix with one column.

A column is computed when it is first read, so inv(A) @ s costs only part of the inverse.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from verify.algebra.rational_functions import Ratio, Ring
from verify.runtime.budget import OutOfBudget, check_time

MAX_SIZE = 256
MAX_BITS = 100_000

Summands = Iterable[tuple[int, Ratio]]


def limited(value: Ratio, exponent: int = 1) -> Ratio:
    """The value, if its constant to this power is short enough to compute with."""
    if max(map(abs, value.scale.as_integer_ratio())).bit_length() * exponent > MAX_BITS:
        raise OutOfBudget(f"a number has over {MAX_BITS} bits")
    return value


def total(ring: Ring, values: Iterable[Ratio]) -> Ratio:
    result = ring.constant(0)
    for value in values:
        check_time()
        result += limited(value)
    return result.factored()


class Matrix:
    """`summands(j)` gives pairs of a row and a value, which add up to column j."""

    def __init__(
        self, ring: Ring, height: int, width: int, summands: Callable[[int], Summands]
    ) -> None:
        check_time()
        if max(height, width) > MAX_SIZE:
            raise OutOfBudget(f"a size is over {MAX_SIZE}")
        self.ring, self.height, self.width, self._summands = ring, height, width, summands
        self.column = cache(self._column)
        self.minor = cache(self._minor)

    @staticmethod
    def of_columns(ring: Ring, height: int, columns: Sequence[Sequence[Ratio]]) -> Matrix:
        return Matrix(ring, height, len(columns), lambda j: enumerate(columns[j]))

    @staticmethod
    def of_diagonal(ring: Ring, size: int, entry: Callable[[int], Ratio]) -> Matrix:
        return Matrix(ring, size, size, lambda j: [(j, entry(j))])

    def _column(self, j: int) -> dict[int, Ratio]:
        """The entries that are not identically zero, by row."""
        check_time()
        rows: dict[int, list[Ratio]] = {}
        for i, value in self._summands(j):
            rows.setdefault(i, []).append(value)
        sums = {i: total(self.ring, values) for i, values in rows.items()}
        return {i: value for i, value in sums.items() if not value.is_zero}

    def __getitem__(self, place: tuple[int, int]) -> Ratio:
        return self.column(place[1]).get(place[0]) or self.ring.constant(0)

    def entries(self) -> list[Ratio]:
        return [value for j in range(self.width) for value in self.column(j).values()]

    def _like(self, summands: Callable[[int], Summands]) -> Matrix:
        return Matrix(self.ring, self.height, self.width, summands)

    def __add__(self, other: Matrix) -> Matrix:
        return self._like(lambda j: [*self.column(j).items(), *other.column(j).items()])

    def __neg__(self) -> Matrix:
        return self * self.ring.constant(-1)

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def __mul__(self, scale: Ratio) -> Matrix:
        return self._like(lambda j: [(i, scale * x) for i, x in self.column(j).items()])

    def __matmul__(self, other: Matrix) -> Matrix:
        def summands(j: int) -> Summands:
            weights = other.column(j).items()
            return [(i, x * weight) for k, weight in weights for i, x in self.column(k).items()]

        return Matrix(self.ring, self.height, other.width, summands)

    def transpose(self) -> Matrix:
        def row(i: int) -> Summands:
            return [(j, self[i, j]) for j in range(self.width) if i in self.column(j)]

        return Matrix(self.ring, self.width, self.height, row)

    def dot(self, other: Matrix) -> Ratio:
        return total(self.ring, (x * other[i, 0] for i, x in self.column(0).items()))

    def trace(self) -> Ratio:
        return total(self.ring, (self[i, i] for i in range(self.width)))

    def determinant(self) -> Ratio:
        return self.minor(tuple(range(self.height)), tuple(range(self.width)))

    def _minor(self, rows: tuple[int, ...], columns: tuple[int, ...]) -> Ratio:
        """By Laplace's expansion. Elimination would divide by pivots, which may vanish."""
        if not rows:
            return self.ring.constant(1)
        first = self.column(columns[0])
        return total(
            self.ring,
            (
                (-first[i] if at % 2 else first[i]) * self.minor(_without(rows, at), columns[1:])
                for at, i in enumerate(rows)
                if i in first
            ),
        )

    def inverse(self) -> Matrix:
        """The adjugate over the determinant, which must not be identically zero."""
        every = tuple(range(self.width))
        if all(self.column(j).keys() == {j} for j in every):
            return self._like(lambda j: [(j, self[j, j] ** -1)])
        scale = self.determinant() ** -1

        def cofactor(i: int, j: int) -> Ratio:
            minor = self.minor(_without(every, j), _without(every, i))
            return -minor if (i + j) % 2 else minor

        return self._like(lambda j: [(i, cofactor(i, j) * scale) for i in every])

    def krylov(self, count: int, start: Matrix) -> Matrix:
        """The columns v, Av, ..., A^(count - 1) v."""
        powers = cache(lambda j: self @ powers(j - 1) if j else start)
        return Matrix(self.ring, self.height, count, lambda j: powers(j).column(0).items())

    def vector(self, j: int) -> Matrix:
        return Matrix(self.ring, self.height, 1, lambda _: self.column(j).items())


def _without(indices: tuple[int, ...], position: int) -> tuple[int, ...]:
    return indices[:position] + indices[position + 1 :]
