"""Why a statement has its truth value at a point. This explains a verdict and decides none."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from verify.exact.evaluator import Scope
from verify.exact.points import Value
from verify.language import Term

_MOST_INDICES_SHOWN = 6


class Failure(NamedTuple):
    """A comparison, or a `pd`, `psd` or `within`, that helps to make a claim false."""

    statement: Term
    holds: bool
    """True where it is the statement's truth that does the harm, as under `not`."""
    sides: tuple[Value, ...]
    """The value of each of `statement.args`."""
    indices: dict[str, int]
    """The index of each `all` or `any` around it."""


def failures(term: Term, scope: Scope, indices: dict[str, int] | None = None) -> Iterator[Failure]:
    indices = indices or {}
    truth = scope.value(term)
    parts: list[Term] = []
    match term.op, term.args:
        case (("named" | "not"), (inner, *_)) | ("guard", (_, inner)):
            parts = [inner]
        case "if", (test, first, second):
            parts = [first if scope.value(test) else second]
        case "implies", (premise, conclusion):
            parts = [conclusion if scope.value(premise) else premise]
        case (("and" | "or"), _) if truth == (term.op == "or"):
            parts = [next(part for part in term.args if scope.value(part) == truth)]
        case (("and" | "or" | "iff"), _):
            parts = list(term.args)
        case (("all" | "any"), (function, _, _)):
            index, body = function.args
            deciding = (step for step in scope.steps(term) if step.value(body) == truth)
            shown = 1 if truth == (term.op == "any") else _MOST_INDICES_SHOWN
            for step in islice(deciding, shown):
                yield from failures(body, step, {**indices, index.name: int(step.value(index))})
        case _:
            yield Failure(term, truth, tuple(map(scope.value, term.args)), indices)
    for part in parts:
        yield from failures(part, scope, indices)
