"""The arithmetic of the language's operators, on values that are known to be defined."""

import operator
from collections.abc import Callable
from typing import Any

from verify.algebra.rational_functions import Ratio, Ring
from verify.kernel.charts.matrices import Matrix, total
from verify.kernel.charts.unknowns import Unknowns, opposite
from verify.kernel.formulas import all_of, any_of
from verify.language import Term


def free_matrix(unknowns: Unknowns, name: Term, height: int, width: int = 1) -> Matrix:
    columns = [[unknowns.get((name, i, j)) for i in range(height)] for j in range(width)]
    return Matrix.of_columns(unknowns.ring, height, columns)


def leftover(inner: Matrix, space: Matrix, vanishes: Callable[[Ratio], bool]) -> list[Matrix]:
    """The columns of `inner`, once each column of the space in turn has cleared one row."""
    columns = [matrix.vector(j) for matrix in (space, inner) for j in range(matrix.width)]
    for _ in range(space.width):
        first, *columns = columns
        row = next((i for i, x in first.column(0).items() if not vanishes(x)), None)
        if row is not None:
            columns = [c - first * (c[row, 0] / first[row, 0]) for c in columns]
    return columns


def _of_rows(*rows: Matrix) -> Matrix:
    ring, length = rows[0].ring, rows[0].height
    return Matrix(ring, length, len(rows), lambda i: rows[i].column(0).items()).transpose()


def _ones(ring: Ring, size: int) -> Matrix:
    return Matrix(ring, size, 1, lambda _: ((i, ring.constant(1)) for i in range(size)))


def add_up(ring: Ring, *values: Ratio) -> Ratio:
    return total(ring, values)


OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "neg": operator.neg,
    "mul": lambda scale, x: x * scale,
    "div": lambda x, divisor: x * divisor**-1,
    "matmul": operator.matmul,
    "dot": Matrix.dot,
    "outer": lambda left, right: left @ right.transpose(),
    "transpose": Matrix.transpose,
    "trace": Matrix.trace,
    "det": Matrix.determinant,
    "inv": Matrix.inverse,
    "diag": lambda m: Matrix.of_diagonal(m.ring, m.width, lambda i: m[i, i]),
    "matrix": _of_rows,
    "identity": lambda ring, size: Matrix.of_diagonal(ring, size, lambda _: ring.constant(1)),
    "ones": _ones,
    "zero": lambda ring, height, width=1: Matrix(ring, height, width, lambda _: ()),
    "not": opposite,
    "iff": lambda a, b: any_of(all_of(a, b), all_of(opposite(a), opposite(b))),
}
