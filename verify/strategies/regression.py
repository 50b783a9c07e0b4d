"""Strategies for whole models. Ties, zeros and near-singular designs are built, not waited for."""

from fractions import Fraction
from functools import cache
from typing import Any

from flint import fmpq_mat
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from verify.exact.matrices import with_diagonal
from verify.strategies.model import Model
from verify.strategies.numbers import Vector, matrices, positives, reals, to_flint, vectors

_HADAMARD = ((1, 1, 1, 1), (1, -1, 1, -1), (1, 1, -1, -1), (1, -1, -1, 1))
_Eigenpair = tuple[Fraction, tuple[int, ...]]


@cache
def models(
    *,
    min_p: int = 1,
    max_p: int = 6,
    min_qstar: int = 0,
    diagonal: bool | None = None,
    ties: bool = True,
    zeros: bool = True,
    max_condition: int | float = 10**30,
) -> st.SearchStrategy[Model]:
    """Models with `S`, `ols`, `beta`, `sigma2`, `n` and rational `eigenvectors`.

    `diagonal` is True for a diagonal S, False for a rotated one and None for either. `ties` allows
    equal eigenvalues and `zeros` zero principal coordinates; each lets qstar fall below p.
    """
    sizes = _sizes(max(min_p, min_qstar), max_p)
    if not 2 <= max_condition < 10**300:
        raise InvalidArgument(f"max_condition={max_condition} must lie from 2 to 1e300")
    # Through text, so that 1e30 is 10**30.
    eigenvalues = _eigenvalues(Fraction(str(max_condition)))

    @st.composite
    def model(draw: st.DrawFn) -> Model:
        p = draw(sizes)
        # The first `sure` directions all count toward qstar. Half of the time that is all of them.
        sure = draw(st.sampled_from((p, min_qstar)))
        distinct = sure if ties else p
        values = draw(st.lists(eigenvalues, min_size=distinct, max_size=distinct, unique=True))
        while len(values) < p:
            values.append(draw(eigenvalues | st.sampled_from(values) if values else eigenvalues))
        coordinates = [draw(reals(zeros=zeros and i >= sure)) for i in range(p)]
        pairs = sorted(zip(values, coordinates, strict=True), key=lambda pair: -pair[0])
        scale = draw(positives())
        rotate = draw(st.booleans()) if diagonal is None else not diagonal
        basis = draw(_rotations(p)) if rotate else _diagonal((Fraction(1),) * p)
        gram = basis * _diagonal(tuple(scale * value for value, _ in pairs)) * basis.transpose()
        known = {
            "S": gram.tolist(),
            "ols": (basis * _column(tuple(coordinate for _, coordinate in pairs))).entries(),
            "beta": (basis * _column(draw(vectors(p, zeros=zeros)))).entries(),
            "sigma2": draw(positives()),
            "n": p + draw(st.integers(1, 20)),
        }
        return Model(known | {"eigenvectors": basis.tolist()} if rotate else known)

    return model()


def standardised_models(
    *, min_p: int = 1, max_p: int = 6, eigenvectors: bool = True
) -> st.SearchStrategy[Model]:
    """Models with `diag(S) == (n - 1)*I` and n > p + 1, from orthogonal to nearly collinear.

    Few correlation matrices have rational eigenvalues, so with `eigenvectors` S is made of
    equicorrelated and Hadamard blocks. Without, it is any, and `lam` and `pc` cannot be evaluated.
    """
    sizes = _sizes(min_p, max_p)

    @st.composite
    def model(draw: st.DrawFn) -> Model:
        p = draw(sizes)
        n = p + draw(st.integers(2, 20))
        known: dict[str, Any] = {"n": n, "ols": draw(vectors(p)), "beta": draw(vectors(p))}
        if eigenvectors:
            pairs = sorted(draw(_correlation_eigenpairs(p)), reverse=True)
            rows = fmpq_mat([list(vector) for _, vector in pairs])
            weights = tuple(value / sum(x * x for x in vector) for value, vector in pairs)
            correlation = rows.transpose() * _diagonal(weights) * rows
            known["eigenvectors"] = rows.transpose().tolist()
        else:
            rows = to_flint(tuple(draw(_unit_rows(i, p)) for i in range(p)))
            correlation = rows * rows.transpose()
        return Model(known | {"S": (correlation * (n - 1)).tolist(), "sigma2": draw(positives())})

    return model()


def datasets(
    *, min_p: int = 1, max_p: int = 4, intercept: bool = False
) -> st.SearchStrategy[Model]:
    """Models with rows `X` and `y`, but no eigenvectors.

    With `intercept`, the first of the p columns is ones and the others are centred.
    """
    sizes = _sizes(min_p, max_p)

    @st.composite
    def model(draw: st.DrawFn) -> Model:
        p = draw(sizes)
        n = p + draw(st.integers(1, 3))
        if intercept:
            # A last row of zeros keeps these independent of the ones, centred or not.
            others = [(*c, Fraction(0)) for c in draw(matrices(p, n - 1, decades=7))[1:]]
            columns = (
                (Fraction(1),) * n,
                *(tuple(x - Fraction(sum(c), n) for x in c) for c in others),
            )
        else:
            columns = draw(matrices(p, n, decades=7))
        design, response = to_flint(columns).transpose(), draw(vectors(n))
        gram = design.transpose() * design
        ols = gram.solve(design.transpose() * _column(response))
        known = {"S": gram.tolist(), "ols": ols.entries(), "X": design.tolist(), "y": response}
        return Model(known | {"n": n, "beta": draw(vectors(p)), "sigma2": draw(positives())})

    return model()


def _sizes(min_p: int, max_p: int) -> st.SearchStrategy[int]:
    if not 1 <= min_p <= max_p:
        raise InvalidArgument(f"need 1 <= min_p, min_qstar <= max_p, not p from {min_p} to {max_p}")
    return st.integers(min_p, max_p)


def _eigenvalues(top: Fraction) -> st.SearchStrategy[Fraction]:
    """Numbers from 1 to `top`: small ones, every scale between, and clusters just above 1."""
    digits, decades = st.integers(1, 9), len(str(int(top)))
    return st.one_of(
        digits.map(Fraction),
        st.builds(lambda d, power: Fraction(d * 10**power), digits, st.integers(0, decades)),
        st.builds(lambda d, power: 1 + Fraction(d, 10**power), digits, st.integers(1, 20)),
    ).map(lambda value: min(value, top))


def _diagonal(values: Vector) -> fmpq_mat:
    return fmpq_mat(with_diagonal(_column(values).entries()))


def _column(values: Vector) -> fmpq_mat:
    return to_flint((values,)).transpose()


@st.composite
def _rotations(draw: st.DrawFn, p: int) -> fmpq_mat:
    """Orthogonal matrices in rationals, as products of reflections."""
    basis = identity = _diagonal((Fraction(1),) * p)
    entries = st.sampled_from((1, 2, 3, -1, -2, -3))
    for normal in draw(st.lists(st.tuples(*[entries] * p), min_size=1, max_size=3)):
        row = fmpq_mat([list(normal)])
        basis = basis * (identity - row.transpose() * row * 2 / sum(x * x for x in normal))
    return basis


@st.composite
def _unit_rows(draw: st.DrawFn, position: int, p: int) -> Vector:
    """A row of a Cholesky factor, of length 1, by stereographic projection from inside the ball."""
    inside = [draw(reals()) for _ in range(position)]
    reach = sum(map(abs, inside)) + draw(positives())
    square = sum(x * x for x in inside)
    row = (*(2 * reach * x for x in inside), reach**2 - square, *[Fraction(0)] * (p - position - 1))
    return tuple(x / (reach**2 + square) for x in row)


@st.composite
def _correlation_eigenpairs(draw: st.DrawFn, p: int) -> list[_Eigenpair]:
    """Those of a block-diagonal correlation matrix, with its variables shuffled and negated."""
    pairs: list[_Eigenpair] = []
    while (used := len(pairs)) < p:
        size = p - used - draw(st.integers(0, p - used - 1))
        block: tuple[tuple[int, ...], ...]
        if size == len(_HADAMARD):
            block, weights = _HADAMARD, [draw(positives()) for _ in _HADAMARD]
        else:
            contrasts = [(1,) * j + (-j,) + (0,) * (size - j - 1) for j in range(1, size)]
            block = ((1,) * size, *contrasts)
            weights = [draw(positives()), *[draw(positives())] * (size - 1)]
        for weight, vector in zip(weights, block, strict=True):
            padded = (0,) * used + vector + (0,) * (p - used - size)
            pairs.append((weight * size / sum(weights), padded))
    order = [(i, draw(st.sampled_from((1, -1)))) for i in draw(st.permutations(range(p)))]
    return [(value, tuple(sign * vector[i] for i, sign in order)) for value, vector in pairs]
