"""Continuum regression, of Stone and Brooks (1990).

Each weight vector c has length 1, is S-orthogonal to those before it, and maximises
dot(c, s)**2 * norm2(c, S)**(gamma - 1). So gamma = 0 gives OLS, 1 gives PLS, and PCR is the limit.
"""

import numpy as np

from verify.analysis.estimators.minimise import logarithm, minimise
from verify.analysis.samples.scope import SampleScope
from verify.evaluate.arithmetic import Arithmetic, Array, Undefined, dot
from verify.evaluate.ball_eigensystem import Eigensolver
from verify.evaluate.balls import Balls
from verify.evaluate.floats import batch_first
from verify.evaluate.matrices import transposed
from verify.evaluate.recurrences import Number
from verify.language.terms import OLS, Term


def continuum(scope: SampleScope, term: Term) -> Array:
    """`continuum(q, gamma)`, with weight vectors from the Krylov space."""
    sample, numbers = scope.sample, scope.numbers
    count, gamma = scope.value(term.args[0]), scope.real(term.args[1])
    if count < 0 or numbers.sign(gamma) < 0:
        raise Undefined("continuum(q, gamma) needs q >= 0 and gamma >= 0")
    if count == 0:
        return scope.from_coordinates(sample.zeros())
    if count >= sample.qstar or numbers.sign(gamma) == 0:
        return scope.value(OLS)
    side = numbers.sign(gamma - 1)
    if side == 0:
        return scope.from_coordinates(sample.pls(count))
    levels, s = sample.levels, np.sqrt(sample.weights)
    # A stationary c is a ridge estimate, whose parameter is about gamma/|1 - gamma| times a level.
    ratio = logarithm(1 / abs(gamma - 1) * numbers.minimum(gamma, 1))
    span = logarithm(levels[-1]) + ratio, logarithm(levels[0]) + ratio
    frame = numbers.eye(sample.qstar)
    estimate = numbers.filled(0, sample.qstar)
    for done in range(1, count + 1):
        c = _weight_vector(numbers, levels, s, gamma, side, span)
        estimate = estimate + numbers.times(frame, c) * (dot(c, s) / dot(c, levels * c))
        if done < count:
            levels, rotation = _across(numbers, levels, levels * c)
            frame = numbers.product(frame, rotation)
            s = numbers.times(transposed(rotation), s)
    return scope.from_coordinates(sample.expand(estimate))


def _weight_vector(
    numbers: Arithmetic,
    levels: Array,
    s: Array,
    gamma: Number,
    side: int,
    span: tuple[float, float],
) -> Array:
    """The best of s/(level + x) for gamma < 1, or of s/(top - level + x) above it, over x > 0."""
    top = levels[0]
    offsets = levels
    if side > 0:
        offsets = top - levels
        offsets[0] = numbers.number(0)

    def vector(t: Number) -> Array:
        return s / (offsets + np.exp(t))

    def variance(c: Array) -> Number:
        return dot(c, levels * c) / dot(c, c)

    def loss(t: Number) -> Number:
        c = vector(t)
        return (1 - gamma) * np.log(variance(c)) - np.log(dot(c, s) ** 2 / dot(c, c))

    def slope(t: Number) -> Number:
        pole = np.exp(t) + top if side > 0 else np.exp(t)
        return pole * abs(gamma - 1) - gamma * variance(vector(t))

    return vector(minimise(numbers, loss, *span, slope))


def _across(numbers: Arithmetic, levels: Array, normal: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of diag(levels) on the hyperplane with this normal."""
    projector = numbers.eye(len(levels)) - normal[:, None] * (normal / dot(normal, normal))
    matrix = numbers.product(projector * levels, projector)
    if isinstance(numbers, Balls):
        solver = Eigensolver(lambda: matrix, len(levels), singular=True)
        values, vectors, _ = solver.decompose(numbers.bits, lambda status: None)
    else:
        values, vectors = np.linalg.eigh(batch_first(matrix))
        values, vectors = np.ascontiguousarray(values.T[::-1]), vectors.transpose(1, 2, 0)[:, ::-1]
    return values[:-1], vectors[:, :-1]
