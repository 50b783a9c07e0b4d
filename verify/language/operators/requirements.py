"""The forms that an operator's domain takes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from verify.language.terms import TRUE, S, Term, compare, make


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
Domain = Iterator[Term | Requirement]
"""A term among these stands for its own domain."""


def everywhere(term: Term) -> Iterable[Term]:
    """The domain of an operator that is defined wherever its arguments are."""
    return term.args


def where(statements: Callable[..., Iterable[Term]]) -> Callable[[Term], Domain]:
    """The domain of an operator that also needs these statements of its arguments."""

    def domain(term: Term) -> Domain:
        yield from term.args
        yield from (Need(each, term) for each in statements(*term.args) if each is not TRUE)

    return domain


def index_between(first: int, index: Term, last: Term) -> list[Term]:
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
