"""The operators that read all their arguments, on the values of a batch."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from verify.exact import TooLarge, Undefined
from verify.language import Term
from verify.language.terms import P
from verify.search.points import arrays
from verify.search.points.arrays import (
    Arithmetic,
    Diagonal,
    dense,
    entrywise,
    nonzero,
    product,
    stack,
)
from verify.search.points.batch import Batch
from verify.search.points.frames import Unbatchable

LONGEST_RANGE = 2000
ON_INTEGERS: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "pow": operator.pow,
    "abs": abs,
    "min": min,
    "max": max,
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": lambda left, right: entrywise(operator.add, left, right),
    "sub": lambda left, right: entrywise(operator.sub, left, right),
    "neg": lambda x: entrywise(operator.neg, x),
    "mul": lambda scale, x: entrywise(lambda entries: scale * entries, x),
    "div": lambda x, bottom: entrywise(lambda entries: entries / nonzero(bottom), x),
    "abs": abs,
    "sqrt": arrays.root,
    "min": np.minimum,
    "max": np.maximum,
    "matmul": product,
    "dot": arrays.dot,
    "outer": lambda left, right: left[:, None] * right,
    "transpose": arrays.transpose,
    "trace": lambda matrix: arrays.diagonal_of(matrix).sum(axis=0),
    "diag": lambda matrix: Diagonal(arrays.diagonal_of(matrix)),
    "vector": lambda *entries: stack(entries),
    "matrix": lambda *rows: stack(rows),
}


def as_array(value: Any, arithmetic: Arithmetic) -> Any:
    """An integer as an array like any other number."""
    return arithmetic.number(Fraction(value)) if isinstance(value, int) else value


def operate(term: Term, op: str, values: list[Any], batch: Batch) -> Any:
    """An operator at its arguments' values. `term` is to blame if that is undefined."""
    arithmetic = batch.arithmetic
    counts = {"pow": values[1:], "krylov": values[:1], "resize": values[1:]}.get(op, [])
    counts = values if op in ("lam", "pc", "identity", "ones", "zero", "unit") else counts
    if not all(isinstance(count, int) for count in counts):
        raise Unbatchable
    if op != "pow" and min(counts, default=0) < 0:
        raise Undefined(term)
    if op != "pow" and max(counts, default=0) > LONGEST_RANGE:
        raise TooLarge("a matrix is too large for a batch")
    match op, values:
        case (("lam" | "pc"), (i,)):
            if not 1 <= i <= batch.integers[P]:
                raise Undefined(term)
            return (
                batch.frame.eigenvalues()[i - 1] if op == "lam" else batch.frame.eigenvector(i - 1)
            )
        case "identity", (size,):
            return Diagonal(arithmetic.cast(np.ones((size, 1))))
        case (("ones" | "zero"), _):
            return arithmetic.cast(np.full((*values, 1), op == "ones"))
        case "unit", (i, size):
            if not 1 <= i <= size:
                raise Undefined(term)
            return arithmetic.cast(np.arange(1, size + 1)[:, None] == i)
        case "resize", (inner, *sizes):
            if dense(inner).shape[:-1] != tuple(sizes):
                raise Undefined(term)
            return inner
        case "krylov", (count, matrix, vector):
            columns = [vector]
            while len(columns) < count:
                columns.append(product(matrix, columns[-1]))
            return stack(columns, axis=1)[:, :count]
        case "pow", (base, exponent):
            return arrays.power(as_array(base, arithmetic), exponent, arithmetic)
        case (("inv" | "det"), (matrix,)):
            return (arrays.inverse if op == "inv" else arrays.determinant)(matrix, arithmetic)
    return _OPERATORS[op](*(as_array(value, arithmetic) for value in values))
