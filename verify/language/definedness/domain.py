"""Where a term is defined. The kernel assumes what `domain` says, and every output lists it."""

from functools import lru_cache
from typing import NamedTuple

from verify.language.limits import MAX_EXPANSION_STEPS
from verify.language.operators.requirements import Choice, Each, Guard, Need, Recursion, Requirement
from verify.language.terms import IllFormed, Term, compare, conjuncts, denied, make
from verify.language.terms.rewrite import apply, fresh


@lru_cache(maxsize=50_000)
def domain(term: Term) -> tuple[Requirement, ...]:
    """The term is defined where all of these are met. They are in the order of reading."""
    found: list[Requirement] = []
    for each in term.operator.domain(term):
        if isinstance(each, Term):
            found += domain(each)
        elif _asks_something(each):
            found.append(each)
    # Two kinds of requirement may have equal fields, so the kind is part of the key.
    return tuple({(type(each), each): each for each in found}.values())


def _asks_something(requirement: Requirement) -> bool:
    match requirement:
        case Choice():
            return any(map(domain, requirement))
        case Each(function):
            return bool(domain(function.args[-1]))
    return True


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
                    visit(second, (*context, denied(test)))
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
