"""Strategies for exact numbers, vectors and matrices. They shrink toward small integers.

Each is built once: to build one takes Hypothesis far longer than to draw from it.
"""

from fractions import Fraction
from functools import cache

from flint import fmpq, fmpq_mat
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

Vector = tuple[Fraction, ...]
Matrix = tuple[Vector, ...]


@cache
def positives(*, decades: int = 15) -> st.SearchStrategy[Fraction]:
    """Rationals above 0: small integers, simple fractions, and sizes out to 10**±decades."""
    if decades < 0:
        raise InvalidArgument(f"decades={decades} must be at least 0")
    digits = st.integers(1, 9)
    scales = st.integers(-decades, decades).map(lambda power: Fraction(10) ** power)
    return st.one_of(
        digits.map(Fraction),
        st.builds(Fraction, digits, digits),
        st.builds(lambda digit, scale: digit * scale, digits, scales),
    )


@cache
def reals(*, zeros: bool = True, decades: int = 15) -> st.SearchStrategy[Fraction]:
    """Rationals of either sign and any size, and with `zeros` an exact 0 now and then."""
    signs = st.sampled_from((1, -1, 1, -1, 0) if zeros else (1, -1))
    return st.builds(lambda size, sign: sign * size, positives(decades=decades), signs)


@cache
def vectors(length: int, *, zeros: bool = True, decades: int = 15) -> st.SearchStrategy[Vector]:
    """Tuples of `reals`."""
    if length < 1:
        raise InvalidArgument(f"length={length} must be at least 1")
    return st.tuples(*[reals(zeros=zeros, decades=decades)] * length)


@cache
def matrices(
    rows: int, columns: int, *, full_rank: bool = True, decades: int = 15
) -> st.SearchStrategy[Matrix]:
    """Tuples of rows of `reals`. Without `full_rank` the rank may be any."""
    if min(rows, columns) < 1:
        raise InvalidArgument(f"rows={rows} and columns={columns} must be at least 1")
    any_rank = st.tuples(*[vectors(columns, decades=decades)] * rows)
    return any_rank.map(_with_full_rank) if full_rank else any_rank


def _with_full_rank(matrix: Matrix) -> Matrix:
    """Raise the diagonal until the rank is full, since rejecting would discard the simplest."""
    while to_flint(matrix).rank() < min(len(matrix), len(matrix[0])):
        matrix = tuple(tuple(x + (i == j) for j, x in enumerate(r)) for i, r in enumerate(matrix))
    return matrix


def to_flint(matrix: Matrix) -> fmpq_mat:
    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in matrix])
