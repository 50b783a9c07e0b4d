"""Scalar terms as SymPy rational functions, and their factors.

SymPy's own multivariate factoring is pure Python and cannot be stopped at a time limit, so FLINT
does that one job.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.language.terms import SIGMA2, Term
from verify.runtime.budget import OutOfBudget, check_time

Expr = Any
"""A SymPy expression; SymPy ships no types."""
ZERO, ONE = sympy.Integer(0), sympy.Integer(1)
_MOST_MONOMIALS = 5_000


class Atom(sympy.Symbol):  # type: ignore[misc]
    """A symbol that stands for a scalar term."""

    __slots__ = ("term",)
    term: Term

    def __new__(cls, term: Term) -> "Atom":
        atom: Atom = sympy.Symbol.__xnew__(cls, term.name if term.op == "var" else term.op)
        atom.term = term
        return atom

    def _hashable_content(self) -> tuple[str, int]:
        return self.name, id(self.term)


NOISE = Atom(SIGMA2)


def scalar(term: Term, leaf: Callable[[Term], Expr] = Atom) -> Expr:
    """The term's arithmetic in SymPy. Each part that is not arithmetic goes through `leaf`."""
    match term.op, term.args:
        case "num", _:
            return sympy.Rational(*term.value.as_integer_ratio())
        case "named", (body, *_) if not term.value.builtin and body.op != "call":
            return scalar(body, leaf)
        case "neg", (inner,):
            return -scalar(inner, leaf)
        case "pow", (base, exponent) if exponent.op == "num":
            return scalar(base, leaf) ** int(exponent.value)
        case (("add" | "sub" | "mul" | "div"), (first, second)):
            left, right = scalar(first, leaf), scalar(second, leaf)
            if term.op in ("add", "sub"):
                return left + right if term.op == "add" else left - right
            return left * right if term.op == "mul" else left / right
    return leaf(term)


class Factored(NamedTuple):
    """A number times powers of irreducible polynomials."""

    constant: Fraction
    powers: tuple[tuple[Expr, int], ...]

    @property
    def expr(self) -> Expr:
        number = sympy.Rational(*self.constant.as_integer_ratio())
        return sympy.Mul(number, *(base**power for base, power in self.powers))

    def split(self, test: Callable[[Expr], bool]) -> tuple["Factored", "Factored"]:
        """The factors that pass, and the others with the number."""
        passing = tuple(pair for pair in self.powers if test(pair[0]))
        others = tuple(pair for pair in self.powers if pair not in passing)
        return Factored(Fraction(1), passing), Factored(self.constant, others)


@lru_cache(maxsize=4096)
def factored(expr: Expr) -> Factored:
    """Raises `ZeroDivisionError` if a denominator is identically zero."""
    atoms = sorted(expr.free_symbols, key=lambda a: (a.name, repr(getattr(a, "term", ""))))
    top, bottom = as_fraction(expr, atoms)
    constant, powers = Fraction(1), []
    for polynomial, side in ((top, 1), (bottom, -1)):
        check_time()
        number, factors = polynomial.factor()
        constant *= Fraction(int(number.p), int(number.q)) ** side
        powers += [(_expression(base, atoms), side * int(power)) for base, power in factors]
    return Factored(constant, tuple(powers))


def tidy(expr: Expr) -> Expr:
    return factored(expr).expr


def vanishes(expr: Expr) -> bool:
    return factored(expr).constant == 0


def numerator(expr: Expr) -> Expr:
    found = factored(expr)
    return Factored(found.constant, tuple(pair for pair in found.powers if pair[1] > 0)).expr


def coefficients(polynomial: Expr, atom: Expr) -> list[Expr]:
    """Of 1, atom, atom**2, ..., in an expression whose denominator is free of the atom."""
    found: dict[int, Expr] = {}
    varying, fixed = factored(polynomial).split(lambda base: base.has(atom))
    for monomial in sympy.Add.make_args(sympy.expand(varying.expr)):
        rest, power = monomial.as_coeff_exponent(atom)
        found[int(power)] = found.get(int(power), ZERO) + rest
    return [fixed.expr * found.get(power, ZERO) for power in range(max(found) + 1)]


def root(polynomial: Expr, atom: Expr) -> Expr | None:
    """Where a polynomial is zero, if it is of degree one in the atom."""
    found = coefficients(polynomial, atom)
    return tidy(-found[0] / found[1]) if len(found) == 2 else None


def at(expr: Expr, values: dict[Expr, Expr]) -> Expr | None:
    """The expression at these values, or None at a pole."""
    try:
        return tidy(tidy(expr).xreplace(values))
    except ZeroDivisionError:
        return None


def solutions(equations: list[Expr], unknowns: list[Atom]) -> Iterator[dict[Expr, Expr]]:
    """Rational solutions, by setting to zero a factor that is linear in some unknown."""
    check_time()
    left = sorted((numerator(e) for e in equations if not vanishes(e)), key=lambda e: e.count_ops())
    if not left:
        yield {}
    if not left or not all(e.has(*unknowns) for e in left):
        return
    for equation in left:
        choices = [
            (unknown, value)
            for base, _ in factored(equation).powers
            for unknown in unknowns
            if (value := root(base, unknown)) is not None
        ]
        for unknown, value in choices:
            reduced = [at(e, {unknown: value}) for e in left]
            for rest in solutions(reduced, [u for u in unknowns if u != unknown]):
                if (solved := at(value, rest)) is not None:
                    yield {unknown: solved, **rest}
        if choices:
            return


def as_fraction(expr: Expr, atoms: Sequence[Expr]) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    """Numerator and denominator in lowest terms, as polynomials in the atoms."""
    ring = fmpq_mpoly_ctx.get(("x", max(1, len(atoms))), "lex")
    one = ring.constant(1)
    generators = dict(zip(atoms, ring.gens(), strict=False))

    def convert(node: Expr) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if node.is_Symbol:
            return generators[node], one
        if node.is_Rational:
            return ring.constant(fmpq(node.p, node.q)), one
        if node.is_Pow:
            top, bottom = convert(node.base)[:: 1 if node.exp > 0 else -1]
            if bottom.is_zero():
                raise ZeroDivisionError
            parts = [(top, bottom)] * abs(int(node.exp))
        elif node.is_Add or node.is_Mul:
            parts = list(map(convert, node.args))
        else:
            raise ZeroDivisionError  # SymPy has already made it an infinity
        top, bottom = parts[0]
        for upper, lower in parts[1:]:
            top = top * lower + upper * bottom if node.is_Add else top * upper
            bottom *= lower
            check_time()
            if len(top) + len(bottom) > _MOST_MONOMIALS:
                raise OutOfBudget("its polynomials grow too large")
            if not bottom.is_constant():
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
        return top, bottom

    return convert(expr)


def _expression(polynomial: fmpq_mpoly, atoms: Sequence[Expr]) -> Expr:
    monomials = []
    for exponents, number in polynomial.terms():
        check_time()
        powers = (atom ** int(power) for atom, power in zip(atoms, exponents, strict=True) if power)
        monomials.append(sympy.Mul(sympy.Rational(int(number.p), int(number.q)), *powers))
    return sympy.Add(*monomials)
