"""What a term's value would be if nothing in it cancelled: the scale of its rounding error."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from verify.evaluate import matrices
from verify.evaluate.arithmetic import dot
from verify.evaluate.walk import Scope
from verify.language import Term

_OF_THE_PARTS: dict[str, Callable[..., Any]] = {
    "add": matrices.plus,
    "sub": matrices.plus,
    "neg": lambda _, scale: scale,
    "transpose": lambda _, scale: matrices.transposed(scale),
    "trace": matrices.trace,
    "diag": matrices.diagonal_part,
    "mul": matrices.scaled,
    "matmul": matrices.product,
    "dot": lambda _, left, right: dot(left, right),
    "outer": matrices.outer,
}
"""The scale of a sum or a product, from those of its parts. Any other term is its own scale."""


def noise_scale(scope: Any, term: Term) -> Any:
    """In a scope that has the `work` of a batch."""
    return scope.work.once(_scale, scope, term)


def _scale(scope: Scope, term: Term) -> Any:
    numbers = scope.numbers
    if term.op == "named" and not term.is_builtin("pls", "snr", "s", "pivot", "coupling"):
        return noise_scale(scope, term.args[0])
    if term.op == "div":
        top, bottom = term.args
        return matrices.divided(numbers, noise_scale(scope, top), abs(scope.real(bottom)))
    if term.op == "sum" and (steps := list(scope.each(term))):
        scales = (noise_scale(inner, term.args[0].args[1]) for inner in steps)
        return reduce(partial(matrices.plus, numbers), scales)
    if term.op in _OF_THE_PARTS:
        return _OF_THE_PARTS[term.op](numbers, *(noise_scale(scope, part) for part in term.args))
    return matrices.mapped(abs, scope.real(term))
