"""The language's operators on numbers, vectors and matrices."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.analysis.limits import MAX_RANGE
from verify.data.columns import Array
from verify.errors import TooLarge
from verify.evaluate import matrices
from verify.evaluate.arithmetic import Undefined, dot, filled, spread, unit_vector
from verify.evaluate.recurrences import Number
from verify.language.operators import RANGED
from verify.language.terms import INT, P, Term, same_size

if TYPE_CHECKING:
    from verify.analysis.samples.scope import Scope

_ON_INTEGERS: dict[str, Callable[..., int]] = {
    op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs", "pow")
} | {"min": min, "max": max}


def compute(scope: Scope, term: Term) -> Any:
    if term.op in RANGED:
        return _ranged(scope, term)
    if term.type == INT:
        return _ON_INTEGERS[term.op](*map(scope.value, term.args))
    if term.op in ("identity", "zero", "ones", "unit", "vector", "matrix", "resize", "krylov"):
        return _built(scope, term)
    numbers, (first, *rest) = scope.numbers, map(scope.real, term.args)
    match term.op:
        case "add" | "sub":
            return added(scope, term, getattr(operator, term.op), first, *rest)
        case "neg":
            return _scaled(term, first, -1)
        case "mul":
            return _scaled(term, rest[0], first)
        case "div":
            numbers.require_nonzero(rest[0], f"`{term.args[1]}` is zero")
            return first / rest[0] if term.type.is_scalar else _scaled(term, first, 1 / rest[0])
        case "pow":
            return _power(scope, term, first, scope.value(term.args[1]))
        case "abs":
            return abs(first)
        case "sqrt":
            return numbers.sqrt(first)
        case "min" | "max":
            return numbers.extreme(term.op, first, *rest)
        case "matmul":
            multiply = matrices.apply if term.type.kind == "vector" else matrices.product
            return multiply(numbers, first, *rest)
        case "dot":
            return dot(first, *rest)
        case "outer":
            numbers.require_room(first.shape[-1], rest[0].shape[-1])
            return first[..., :, None] * rest[0][..., None, :]
        case "transpose":
            return matrices.transposed(first)
        case "diag":
            return matrices.Spectral(matrices.diagonal(numbers, first))
    unary = {"inv": matrices.inverse, "trace": matrices.trace, "det": matrices.determinant}
    return unary[term.op](numbers, first)


def each(scope: Scope, ranged: Term) -> Iterator[Scope]:
    """The scopes of a ranged term, one for each value of its index."""
    function, start, stop = ranged.args
    indices = range(scope.value(start), scope.value(stop))
    if indices.stop - indices.start > MAX_RANGE:
        raise TooLarge(f"a range may have at most {MAX_RANGE:,} terms")
    return (scope.bind({function.args[0]: i}) for i in indices)


def _ranged(scope: Scope, term: Term) -> Any:
    body, whole = term.args[0].args[1], term.type == INT
    parts = (inner.value(body) if whole else inner.real(body) for inner in each(scope, term))
    if term.op == "sum":
        return reduce(partial(added, scope, term, operator.add), parts, _zero(scope, term))
    if term.op == "prod":
        return reduce(operator.mul, parts, 1)
    if not (listed := list(parts)):
        raise Undefined("it takes the least or greatest of no terms")
    op = "min" if term.op == "minimum" else "max"
    return reduce(_ON_INTEGERS[op] if whole else partial(scope.numbers.extreme, op), listed)


def _zero(scope: Scope, like: Term) -> Any:
    sizes = like.type.sizes
    if len(sizes) == 2 and same_size(*sizes):
        return scope.constant(0, sizes[0])
    return filled(scope.numbers, tuple(map(scope.size, sizes)), 0) if sizes else 0


def added(scope: Scope, like: Term, change: Callable[..., Any], left: Any, right: Any) -> Any:
    if change is operator.sub and left is right:
        return _zero(scope, like)  # a ball less itself would only be near zero
    if like.type.kind == "matrix":
        return matrices.combine(scope.numbers, change, left, right)
    return change(left, right)


def _scaled(like: Term, inner: Any, scalar: Number) -> Any:
    if like.type.kind == "matrix":
        return matrices.scaled(inner, scalar)
    return inner * (scalar if like.type.is_scalar else spread(scalar))


def _power(scope: Scope, term: Term, base: Any, exponent: int) -> Any:
    """By squaring, even for a number: flint's own power of a ball that holds zero is nan."""
    numbers, is_scalar = scope.numbers, term.type.is_scalar
    if exponent == 0:
        return 1 if is_scalar else scope.constant(1, term.type.sizes[0])
    if exponent < 0 and is_scalar:
        numbers.require_nonzero(base, f"`{term.args[0]}` is zero")
    if exponent < 0:
        base = 1 / base if is_scalar else matrices.inverse(numbers, base)
    multiply = operator.mul if is_scalar else partial(matrices.product, numbers)
    power = base
    for bit in f"{abs(exponent):b}"[1:]:
        power = multiply(power, power)
        power = multiply(power, base) if bit == "1" else power
    return power


def _built(scope: Scope, term: Term) -> Any:
    match term.op:
        case "identity":
            return scope.constant(1, term.args[0])
        case "zero":
            return _zero(scope, term)
        case "ones":
            return filled(scope.numbers, scope.size(term.args[0]), 1)
        case "unit":
            return _unit(scope, *term.args)
        case "resize":
            return _resized(scope, *term.args)
        case "krylov":
            return _krylov(scope, *term.args)
    parts = [np.asarray(scope.real(part), scope.numbers.dtype) for part in term.args]
    return np.stack(np.broadcast_arrays(*parts), -len(term.type.sizes))


def _given_size(scope: Scope, size: Term) -> int:
    """What the user writes has an entry for every column, the constant ones too."""
    return scope.sample.columns if same_size(size, P) else scope.size(size)


def _unit(scope: Scope, index: Term, size: Term) -> Array:
    position, length = scope.value(index), _given_size(scope, size)
    if not 1 <= position <= length:
        raise Undefined(f"`unit({position})` needs an index from 1 to {length}")
    vector = unit_vector(scope.numbers, position - 1, length)
    return vector.take(scope.sample.live) if same_size(size, P) else vector


def _resized(scope: Scope, inner: Term, *sizes: Term) -> Array:
    found = matrices.dense(scope.numbers, scope.value(inner))
    for axis, old, new in zip(range(-len(sizes), 0), inner.type.sizes, sizes, strict=True):
        if old is not new:
            if found.shape[axis] != (wanted := _given_size(scope, new)):
                raise Undefined(f"a literal has {found.shape[axis]} entries, not {wanted}")
            found = found.take(scope.sample.live, axis) if same_size(new, P) else found
    return found


def _krylov(scope: Scope, size: Term, matrix: Term, start: Term) -> Array:
    count, columns = scope.size(size), [scope.value(start)]
    scope.numbers.require_room(columns[0].shape[-1], count)
    while len(columns) < count:
        columns.append(matrices.apply(scope.numbers, scope.value(matrix), columns[-1]))
    return np.stack(np.broadcast_arrays(*columns), -1)[..., :count]
