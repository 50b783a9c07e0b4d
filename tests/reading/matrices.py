"""Matrices of exact numbers. A vector is a column, and a 1 × 1 matrix may stand for a number."""

from fractions import Fraction
from functools import total_ordering

from tests.reading.scalars import IllShaped, Undefined


@total_ordering
class Matrix:
    """`elastic` marks a multiple of `I`, which takes the size that its neighbour needs."""

    def __init__(self, rows, elastic=False):
        self.rows, self.elastic = [list(row) for row in rows], elastic
        self.shape = len(self.rows), len(self.rows[0])
        if any(len(row) != self.shape[1] for row in self.rows):
            raise IllShaped

    @property
    def T(self):
        return Matrix(zip(*self.rows, strict=True), self.elastic)

    @property
    def entries(self):
        return [x for row in self.rows for x in row]

    def map(self, function):
        return Matrix(([function(x) for x in row] for row in self.rows), self.elastic)

    def fitted(self, size):
        return diagonal([self.rows[0][0]] * size) if self.elastic else self

    def __add__(self, other):
        if not isinstance(other, Matrix) and other == 0:  # `0` and an empty sum have any shape
            return self
        other = matrix(other)
        a, b = self.fitted(other.shape[0]), other.fitted(self.shape[0])
        if a.shape != b.shape:
            raise IllShaped
        rows = (map(sum, zip(*pair, strict=True)) for pair in zip(a.rows, b.rows, strict=True))
        return Matrix(rows, self.elastic and other.elastic)

    def __mul__(self, other):
        if self.shape == (1, 1) and isinstance(other, Matrix) and other.shape != (1, 1):
            return other * self
        factor = number(other)
        return self.map(lambda x: x * factor)

    __radd__, __rmul__ = __add__, __mul__

    def __matmul__(self, other):
        other = matrix(other)
        a, b = self.fitted(other.shape[0]), other.fitted(self.shape[1])
        if a.shape[1] != b.shape[0]:
            raise IllShaped
        columns = b.T.rows
        rows = ([_inner(row, column) for column in columns] for row in a.rows)
        return Matrix(rows, self.elastic and other.elastic)

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * (1 / number(other))

    def __rtruediv__(self, other):
        return other / number(self)

    def __eq__(self, other):
        return all(x == 0 for x in (self - other).entries)

    def __lt__(self, other):
        return number(self) < number(other)


def _inner(row, column):
    return sum(x * y for x, y in zip(row, column, strict=True))


def matrix(x):
    return x if isinstance(x, Matrix) else Matrix([[x]])


def number(x):
    if not isinstance(x, Matrix):
        return x
    if x.shape != (1, 1):
        raise IllShaped
    return x.rows[0][0]


def literal(items):
    """The vector or matrix that a list, or a list of lists, stands for."""
    return Matrix(item if isinstance(item, list) else [item] for item in items)


def diagonal(entries, elastic=False):
    size = range(len(entries))
    return Matrix(([entries[i] if i == j else Fraction(0) for j in size] for i in size), elastic)


def _square(a):
    a = matrix(a)
    if a.shape[0] != a.shape[1]:
        raise IllShaped
    return a.rows


def trace(a):
    return sum(row[i] for i, row in enumerate(_square(a)))


def _cofactor(rows, i, j):
    minor = [row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]
    return (-1) ** (i + j) * _determinant(minor)


def _determinant(rows):
    if len(rows) < 2:
        return rows[0][0] if rows else Fraction(1)
    return sum(x * _cofactor(rows, 0, j) for j, x in enumerate(rows[0]))


def det(a):
    return _determinant(_square(a))


def inv(a):
    rows, determinant = _square(a), det(a)
    if determinant == 0:
        raise Undefined
    size = range(len(rows))
    adjugate = Matrix(([_cofactor(rows, j, i) for j in size] for i in size), matrix(a).elastic)
    return adjugate / determinant
