"""Where a term is defined. The kernel assumes what `domain` says, and every output lists it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from verify.language.limits import MAX_EXPANSION_STEPS
from verify.language.rewrite import apply, fresh
from verify.language.terms import (
    NEGATED,
    QSTAR,
    TRUE,
    P,
    S,
    Term,
    compare,
    conjunction,
    conjuncts,
    make,
)
from verify.language.typing_rules import RANGED, IllFormed

# The first and last index of the names that are defined throughout a range, whatever the data.
_RANGES = {"pls": (0, P), "snr": (1, QSTAR), "pivot": (1, QSTAR), "coupling": (1, QSTAR - 1)}
# The facts about Krylov spaces speak of these by name, so they stay closed unless opened.
OPAQUE = tuple(_RANGES)


class Need(NamedTuple):
    """What an operator asks of its arguments, which are themselves defined."""

    statement: Term
    term: Term


class Guard(NamedTuple):
    """The test of `a if test else undefined` is defined and true."""

    test: Term
    term: Term


class Choice(NamedTuple):
    """The test is defined, and so is the branch that it takes."""

    test: Term
    first: Term
    second: Term


class Each(NamedTuple):
    """The function is defined at each index of the range."""

    function: Term
    start: Term
    stop: Term


class Recursion(NamedTuple):
    """The call reaches its bound, and each step on the way is defined."""

    call: Term


Requirement = Need | Guard | Choice | Each | Recursion


@lru_cache(maxsize=50_000)
def domain(term: Term) -> tuple[Requirement, ...]:
    """The term is defined where all of these are met. They are in the order of reading."""
    # Two kinds of requirement may have equal fields, so the kind is part of the key.
    return tuple({(type(each), each): each for each in _requirements(term)}.values())


def _requirements(term: Term) -> Iterator[Requirement]:
    match term.op, term.args:
        case "named", (_, index) if term.is_builtin(*OPAQUE):
            yield from domain(index)
            yield from (Need(bound, term) for bound in _between(index, *_RANGES[term.name]))
        case "named", (body, *_):
            yield from [Recursion(term)] if body.op == "call" else domain(body)
        case "call", _:
            yield Recursion(term)
        case "guard", (test, inner):
            yield Guard(test, term)
            yield from domain(inner)
        case "if", (test, first, second):
            yield from _choice(test, first, second)
        case "implies", (premise, conclusion):
            yield from _choice(premise, conclusion, TRUE)
        case (("and" | "or"), parts):
            for at, part in enumerate(parts):
                if at and domain(part):
                    before = [p if term.op == "and" else _denied(p) for p in parts[:at]]
                    yield Choice(conjunction(*before), part, TRUE)
                elif not at:
                    yield from domain(part)
        case op, (function, start, stop) if op in RANGED:
            yield from domain(start) + domain(stop)
            if domain(function.args[-1]):
                yield Each(function, start, stop)
            if op in ("minimum", "maximum"):
                yield Need(compare(start, "<", stop), term)
        case _:
            for argument in term.args:
                yield from domain(argument)
            yield from (Need(each, term) for each in _own(term) if each is not TRUE)


def _denied(test: Term) -> Term:
    if test.op == "compare":
        return compare(test.args[0], NEGATED[test.value], test.args[1])
    return make("not", test)


def _choice(test: Term, first: Term, second: Term) -> Iterator[Requirement]:
    if domain(test) or domain(first) or domain(second):
        yield Choice(test, first, second)


def _own(term: Term) -> list[Term]:
    match term.op, term.args:
        case ("div", (_, divisor)) | ("inv", (divisor,)):
            return [invertible(divisor)]
        case "pow", (base, exponent):
            return [power_exists(base, exponent)]
        case ("sqrt", (inner,)) | ("krylov", (inner, _, _)):
            return [compare(inner, ">=", 0)]
        case (("lam" | "pc"), (index,)):
            return _between(index, 1, P)
        case "unit", (index, size):
            return _between(index, 1, size)
        case "resize", (inner, *sizes):
            return [compare(a, "==", b) for a, b in zip(sizes, inner.type.sizes, strict=True)]
    return []


def _between(index: Term, first: int, last: Term) -> list[Term]:
    return [compare(first, "<=", index), compare(index, "<=", last)]


def invertible(term: Term) -> Term:
    """That a number is not zero, or that a matrix is not singular."""
    if term is S or (term.op == "num" and term.value):
        return TRUE
    return compare(term if term.type.is_scalar else make("det", term), "!=", 0)


def power_exists(base: Term, exponent: Term) -> Term:
    if exponent.op == "num":
        return TRUE if exponent.value >= 0 else invertible(base)
    regular = invertible(base)
    return TRUE if regular is TRUE else make("or", compare(exponent, ">=", 0), regular)


class Span(NamedTuple):
    """`for index in range(start, stop)`."""

    variable: Term
    start: Term
    stop: Term


Context = tuple[Term | Span, ...]
"""The tests that hold and the ranges that are entered on the way to a term, outermost first."""


class Placed(NamedTuple):
    """`term` needs the statement, wherever the context leads to it."""

    context: Context
    statement: Term
    term: Term


def needs(term: Term) -> list[Placed]:
    """The domain as a flat list. A recursion's statement is that it equals itself."""
    found: dict[tuple[Context, Term], Placed] = {}
    seen: set[tuple[Context, Term]] = set()

    def add(context: Context, statement: Term, source: Term) -> None:
        found.setdefault((context, statement), Placed(context, statement, source))

    def visit(part: Term, context: Context) -> None:
        if (context, part) in seen:
            return
        seen.add((context, part))
        if len(seen) + len(found) > MAX_EXPANSION_STEPS:
            raise IllFormed(f"the claim is defined by over {MAX_EXPANSION_STEPS} different cases")
        for requirement in domain(part):
            match requirement:
                case Need(statement, source):
                    add(context, statement, source)
                case Recursion(call):
                    add(context, is_defined(call), call)
                case Guard(test, source):
                    visit(test, context)
                    for statement in conjuncts(test):
                        if statement.value != "==" or statement.args[0] is not statement.args[1]:
                            add(context, statement, source)
                case Choice(test, first, second):
                    visit(test, context)
                    visit(first, (*context, *conjuncts(test)))
                    visit(second, (*context, _denied(test)))
                case Each(function, start, stop):
                    index = _unused(function, context, start, stop)
                    visit(apply(function, index), (*context, Span(index, start, stop)))

    visit(term, ())
    return list(found.values())


def is_defined(term: Term) -> Term:
    """A statement that is true where the term is defined, and undefined elsewhere."""
    return make("iff", term, term) if term.type.kind == "bool" else compare(term, "==", term)


def _unused(function: Term, context: Context, *ends: Term) -> Term:
    around = [t for step in context for t in (step if isinstance(step, Span) else (step,))]
    return fresh(function.args[0].name, "int", [function, *around, *ends])
