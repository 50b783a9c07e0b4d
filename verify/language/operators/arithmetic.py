"""Sums, multiples and powers, and the functions of numbers."""

from typing import Any

from verify.language.operators.notation import CALLED, Text, function, infix, prefix
from verify.language.operators.requirements import everywhere, invertible, power_exists, where
from verify.language.operators.rules import (
    NoDerivative,
    Slope,
    bilinear,
    common,
    invariant,
    is_square,
    linear,
    of_values,
)
from verify.language.terms import (
    INT,
    REAL,
    IllFormed,
    Term,
    Type,
    compare,
    make,
    number,
    show,
    times,
    zero_like,
)
from verify.language.terms.tree import ATOM, POWER, PRODUCT, SIGN, SUM, Notation, Operator


def _sum_derivative(term: Term, d: Slope) -> Term:
    left, right = term.args
    if not d.varies(right):
        return d(left)
    if not d.varies(left):
        return d(right) if term.op == "add" else -d(right)
    return make(term.op, d(left), d(right))


def _multiple_type(scale: Type, inner: Type) -> Type:
    if not scale.is_scalar:
        raise IllFormed("`*` only scales; write `@` for a matrix product, or dot(u, v)")
    return scale if inner == INT else inner


def _quotient_type(top: Type, bottom: Type) -> Type:
    if not bottom.is_scalar:
        raise IllFormed("only a number can divide; write inv(A) @ x")
    return REAL if top.is_scalar else top


def _quotient_derivative(term: Term, d: Slope) -> Term:
    top, bottom = term.args
    if not d.varies(bottom):
        return d(top) / bottom
    pull = times(d(bottom), term) / bottom
    return d(top) / bottom - pull if d.varies(top) else -pull


def _power_type(args: tuple[Term, ...], _: Any) -> Type | None:
    match args:
        case base, power if power.type == INT and (base.type.is_scalar or is_square(base.type)):
            whole = base.type == INT and power.op == "num" and power.value >= 0
            return REAL if base.type.is_scalar and not whole else base.type
    return None


def _power_derivative(term: Term, d: Slope) -> Term:
    base, power = term.args
    if base.type.is_scalar and not d.varies(power):
        if power is number(0):
            return number(0)
        slope = times(times(power, make("pow", base, power - 1)), d(base))
        # At a zero base and power the formula is undefined, and the derivative is not.
        return slope if power.op == "num" else make("if", compare(power, "==", 0), 0, slope)
    if power.op != "num":
        raise NoDerivative(term)
    if power.value < 0:
        return d(make("pow", make("inv", base), -power))
    if power.value < 2:
        return d(base) if power.value else zero_like(base)
    return d(base @ make("pow", base, power - 1))


def _power_text(term: Term) -> Text:
    return f"{show(term.args[0], POWER + 1)}**{show(term.args[1], SIGN)}", POWER


def _extreme(name: str, relation: str) -> Operator:
    def derivative(term: Term, d: Slope) -> Term:
        left, right = term.args
        slope = make("if", compare(left, relation, right), d(left), d(right))
        return make("guard", compare(left, "!=", right), slope)

    return Operator(
        name=name,
        type=of_values(2, lambda a, b: common(a, b, "compare") if a.is_scalar else None),
        reads=(),
        domain=everywhere,
        derivative=derivative,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=CALLED,
    )


DECLARED = (
    Operator(
        name="add",
        type=of_values(2, lambda left, right: common(left, right, "add")),
        reads=(),
        domain=everywhere,
        derivative=_sum_derivative,
        reads_coordinates=invariant,
        binding=SUM,
        notation=infix(" + "),
    ),
    Operator(
        name="sub",
        type=of_values(2, lambda left, right: common(left, right, "subtract")),
        reads=(),
        domain=everywhere,
        derivative=_sum_derivative,
        reads_coordinates=invariant,
        binding=SUM,
        notation=infix(" - "),
    ),
    Operator(
        name="neg",
        type=of_values(1, lambda only: only),
        reads=(),
        domain=everywhere,
        derivative=linear,
        reads_coordinates=invariant,
        binding=SIGN,
        notation=prefix("-"),
    ),
    # mul(c, x): x scaled by the number c.
    Operator(
        name="mul",
        type=of_values(2, _multiple_type),
        reads=(),
        domain=everywhere,
        derivative=bilinear,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=infix("*"),
    ),
    Operator(
        name="div",
        type=of_values(2, _quotient_type),
        reads=(),
        domain=where(lambda _, divisor: [invertible(divisor)]),
        derivative=_quotient_derivative,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=infix("/"),
    ),
    # A number or a square matrix to an integer power; 0**0 is 1.
    Operator(
        name="pow",
        type=_power_type,
        reads=(),
        domain=where(lambda base, exponent: [power_exists(base, exponent)]),
        derivative=_power_derivative,
        reads_coordinates=invariant,
        binding=POWER,
        notation=Notation(_power_text),
    ),
    Operator(
        name="sqrt",
        type=of_values(1, lambda only: REAL if only.is_scalar else None),
        reads=(),
        domain=where(lambda radicand: [compare(radicand, ">=", 0)]),
        derivative=lambda term, d: d(term.args[0]) / (number(2) * term),
        reads_coordinates=invariant,
        binding=POWER,
        notation=function("sqrt"),
    ),
    Operator(
        name="abs",
        type=of_values(1, lambda only: only if only.is_scalar else None),
        reads=(),
        domain=everywhere,
        derivative=lambda term, d: times(d(term.args[0]), term.args[0]) / term,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=function("abs"),
    ),
    _extreme("min", "<"),
    _extreme("max", ">"),
)
