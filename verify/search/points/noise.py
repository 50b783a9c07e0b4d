"""What a term's value would be if nothing in it cancelled: the scale of its rounding error."""

from functools import partial, reduce
from typing import Any

from verify.evaluate import matrices
from verify.evaluate.operators import ON_VALUES
from verify.evaluate.walk import Scope
from verify.language import Term

_OF_THE_PARTS = {"add", "sub", "transpose", "trace", "diag", "mul", "matmul", "dot", "outer"}
"""The scale of a sum or a product is that of its parts' scales. Any other term is its own."""


def noise_scale(scope: Any, term: Term) -> Any:
    """In a scope that has the `work` of a batch."""
    return scope.work.once(_scale, scope, term)


def _scale(scope: Scope, term: Term) -> Any:
    numbers = scope.numbers
    by_recurrence = term.is_builtin("pls", "snr", "s", "pivot", "coupling")
    if term.op in ("named", "neg") and not by_recurrence:
        return noise_scale(scope, term.args[0])
    if term.op == "div":
        top, bottom = term.args
        return matrices.divided(numbers, noise_scale(scope, top), abs(scope.real(bottom)))
    if term.op == "sum" and (steps := list(scope.each(term))):
        scales = (noise_scale(inner, term.args[0].args[1]) for inner in steps)
        return reduce(partial(matrices.plus, numbers), scales)
    if term.op in _OF_THE_PARTS:
        scales = (noise_scale(scope, part) for part in term.args)
        return ON_VALUES["add" if term.op == "sub" else term.op](numbers, *scales)
    return matrices.mapped(abs, scope.real(term))
