"""The operators over `range(start, stop)`. Their arguments are a `lambda` and the two ends."""

from collections.abc import Callable

from verify.language.operators.notation import generator
from verify.language.operators.requirements import Domain, Each, Need
from verify.language.operators.rules import (
    NoDerivative,
    Slope,
    TypeRule,
    are_integers,
    invariant,
    no_derivative,
)
from verify.language.terms import BOOL, IllFormed, Term, Type, compare, make, over, times
from verify.language.terms.rewrite import fresh, substitute
from verify.language.terms.tree import CHOICE, PRODUCT, Operator


def _ranged(name: str, rule: Callable[[Type], Type | None]) -> TypeRule:
    """`rule` gives the type from that of each term."""

    def typed(args: tuple[Term, ...], _: object) -> Type | None:
        if len(args) != 3 or args[0].op != "lambda" or len(args[0].args) != 2:
            return None
        if not are_integers((args[0].args[0], *args[1:])):
            return None
        if found := rule(args[0].type):
            return found
        raise IllFormed(f"`{name}` does not apply to {args[0].type}")

    return typed


def _numbers(each: Type) -> Type | None:
    return each if each.is_scalar else None


def _each_term(term: Term) -> Domain:
    yield from term.args[1:]
    yield Each(*term.args)


def _some_terms(term: Term) -> Domain:
    yield from _each_term(term)
    yield Need(compare(term.args[1], "<", term.args[2]), term)


def _fixed_range(term: Term, d: Slope) -> tuple[Term, ...]:
    """The index, the body and the ends, which must not move."""
    function, *ends = term.args
    if any(map(d.varies, ends)):
        raise NoDerivative(term)
    return *function.args, *ends


def _sum_derivative(term: Term, d: Slope) -> Term:
    index, body, start, stop = _fixed_range(term, d)
    return over("sum", index, start, stop, d(body))


def _product_derivative(term: Term, d: Slope) -> Term:
    index, body, start, stop = _fixed_range(term, d)
    function, other = term.args[0], fresh(index.name, "int", [term, index])
    rest = make("prod", function, start, other) * make("prod", function, other + 1, stop)
    return over("sum", other, start, stop, times(substitute(d(body), {index: other}), rest))


def _extreme(name: str, written: str) -> Operator:
    return Operator(
        name=name,
        type=_ranged(name, _numbers),
        reads=(),
        domain=_some_terms,
        derivative=no_derivative,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=generator(written),
    )


def _quantifier(name: str) -> Operator:
    """It stops once its value is known, so it may be defined beyond its stated domain."""
    return Operator(
        name=name,
        type=_ranged(name, lambda each: each if each == BOOL else None),
        reads=(),
        domain=_each_term,
        derivative=no_derivative,
        reads_coordinates=invariant,
        binding=CHOICE,
        notation=generator(name),
    )


DECLARED = (
    Operator(
        name="sum",
        type=_ranged("sum", lambda each: None if each == BOOL else each),
        reads=(),
        domain=_each_term,
        derivative=_sum_derivative,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=generator("sum"),
    ),
    Operator(
        name="prod",
        type=_ranged("prod", _numbers),
        reads=(),
        domain=_each_term,
        derivative=_product_derivative,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=generator("prod"),
    ),
    _extreme("minimum", "min"),
    _extreme("maximum", "max"),
    _quantifier("all"),
    _quantifier("any"),
)
