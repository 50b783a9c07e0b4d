"""The immutable typed tree that every engine reads, and the form of an operator's declaration.

Terms are interned, so equal terms are one object and `is` compares them. `make` is the way to build
one, and it refuses anything ill-typed.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from verify.errors import InputError
from verify.language.limits import MAX_DEGREE, MAX_NUMBER_BITS, MAX_TERM_DEPTH

# How tightly an operator binds, in the language and in mathematical notation alike.
CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)


class IllFormed(InputError):
    """A term that cannot be built. The parser adds the place."""


class Type(NamedTuple):
    kind: str
    """One of bool, int, real, vector and matrix."""
    sizes: tuple[Term, ...] = ()

    @property
    def is_scalar(self) -> bool:
        return self.kind in ("int", "real")

    def __str__(self) -> str:
        if self.kind == "vector":
            return f"a vector of length {self.sizes[0]}"
        if self.kind == "matrix":
            return f"a {self.sizes[0]} × {self.sizes[1]} matrix"
        return "a statement" if self.kind == "bool" else "a number"


BOOL, INT, REAL = Type("bool"), Type("int"), Type("real")


class Notation(NamedTuple):
    """How the language writes an operator."""

    text: Callable[[Term], tuple[str, int]]
    """A term's text, which reads back with the same value, and how tightly that binds."""
    function: str = ""
    """Its name, if it is called on one argument that needs no fitting."""
    generator: str = ""
    """Its name, if it is called on a generator."""


@dataclass(frozen=True, kw_only=True)
class Operator:
    """All that the language knows of an operator. Each back end adds its value, in a table."""

    name: str
    type: Callable[[tuple[Term, ...], Any], Type | None]
    """From the arguments and the value; None if it does not apply to them."""
    reads: tuple[Term, ...]
    """The model's symbols that it depends on without having them as arguments."""
    domain: Callable[[Term], Iterable[Any]]
    """The arguments that must be defined, and its own requirements, in the order of reading."""
    derivative: Callable[[Term, Any], Term]
    """Given the walk that differentiates its arguments."""
    reads_coordinates: Callable[[Term, Term], bool]
    """Whether it tells apart the axes of the space of this size, so that a rotation changes it."""
    binding: int
    notation: Notation


OPERATORS: dict[str, Operator] = {}
"""Filled once, by `verify.language.operators`, whose rules themselves build terms."""


class Symbol(NamedTuple):
    """The value of a `var` term."""

    name: str
    kind: str


class Label(NamedTuple):
    """The value of a `named` term. A user's definition is never `builtin`, whatever its name."""

    name: str
    builtin: bool


class Term:
    """An operator, its arguments and, for a few operators, a value."""

    __slots__ = ("__weakref__", "args", "degree", "depth", "free", "op", "size", "type", "value")

    op: str
    args: tuple[Term, ...]
    value: Any
    type: Type
    free: frozenset[Term]
    """The variables, model symbols included, that the term's value depends on."""
    depth: int
    size: int
    """The number of nodes, were nothing shared."""
    degree: int
    """A bound on how many times longer than its inputs the term's exact value can be."""

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.op]

    @property
    def name(self) -> str:
        """The name of a `var`, `named` or `external` term."""
        return str(self.value.name)

    def is_builtin(self, *names: str) -> bool:
        return self.op == "named" and self.value.builtin and self.value.name in names

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        return show(self)

    def __add__(self, other: Operand) -> Term:
        return make("add", self, other)

    def __sub__(self, other: Operand) -> Term:
        return make("sub", self, other)

    def __mul__(self, other: Operand) -> Term:
        return make("mul", self, other) if self.type.is_scalar else make("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return make("div", self, other)

    def __matmul__(self, other: Term) -> Term:
        return make("matmul", self, other)

    def __neg__(self) -> Term:
        return make("neg", self)

    @property
    def T(self) -> Term:
        return make("transpose", self)


Operand = Term | int | Fraction

_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_FOLDED: dict[str, Callable[..., Fraction]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "div": operator.truediv,
}
_PRODUCTS = {"mul", "div", "matmul", "dot", "outer"}


@lru_cache(maxsize=4096)
def show(term: Term, at_least: int = CHOICE) -> str:
    """The text in the language, in parentheses if it binds less tightly than `at_least`."""
    text, binding = term.operator.notation.text(term)
    return text if binding >= at_least else f"({text})"


def make(op: str, *args: Operand, value: Any = None) -> Term:
    """The term with this operator and these arguments. Plain numbers are accepted as arguments."""
    return build(op, tuple(a if isinstance(a, Term) else number(a) for a in args), value)


def build(op: str, args: tuple[Term, ...], value: Any) -> Term:
    """`make`, for arguments that are already a tuple of terms."""
    term = _interned.get((op, args, value))
    if term is not None:
        return term
    declared = OPERATORS.get(op)
    term_type = declared and declared.type(args, value)
    if not (declared and term_type):
        given = " and ".join(str(a.type) for a in args) or "nothing"
        raise IllFormed(f"`{value if op == 'compare' else op}` does not apply to {given}")
    if op in _FOLDED and all(a.op == "num" for a in args) and (op != "div" or args[1].value):
        return number(_FOLDED[op](*(a.value for a in args)))
    return of_type(term_type, op, args, value, declared.reads)


def of_type(
    term_type: Type, op: str, args: tuple[Term, ...], value: Any, reads: tuple[Term, ...] = ()
) -> Term:
    """Unchecked. Only `build` calls it, and the constants that the declarations themselves use."""
    term = Term()
    term.op, term.args, term.value, term.type = op, args, value, term_type
    term.free = _free_variables(term, reads)
    term.depth = 1 + max((a.depth for a in args), default=0)
    term.size = _size(op, args)
    term.degree = _degree(op, args)
    if term.depth > MAX_TERM_DEPTH:
        raise IllFormed(f"with its definitions written out this is over {MAX_TERM_DEPTH} deep")
    if term.degree > MAX_DEGREE:
        raise IllFormed(f"with its powers multiplied out this has degree over {MAX_DEGREE}")
    return _interned.setdefault((op, args, value), term)


def _free_variables(term: Term, reads: tuple[Term, ...]) -> frozenset[Term]:
    if term.op == "named":
        return term.args[0].free
    if term.op == "lambda":
        *bound, body = term.args
        return body.free.union(*(v.free for v in bound)).difference(bound)
    return frozenset((term,) if term.op == "var" else reads).union(*(a.free for a in term.args))


def _size(op: str, args: tuple[Term, ...]) -> int:
    sizes = [a.size for a in args]
    # A definition is read either through its body or, when printed, through its arguments.
    return 1 + (max(sizes[0], sum(sizes[1:])) if op == "named" else sum(sizes))


def _degree(op: str, args: tuple[Term, ...]) -> int:
    if op in _PRODUCTS:
        return args[0].degree + args[1].degree
    if op == "pow" and (exponent := constant(args[1])) is not None:
        return args[0].degree * max(1, abs(int(exponent)))
    return max((a.degree for a in args), default=1)


def constant(term: Term) -> Fraction | None:
    """The value of a number, or of a name defined as one."""
    while term.op == "named":
        term = term.args[0]
    return term.value if term.op == "num" else None


def number(value: int | Fraction) -> Term:
    exact = Fraction(value)
    if max(exact.numerator.bit_length(), exact.denominator.bit_length()) > MAX_NUMBER_BITS:
        raise IllFormed(f"a number may have at most {MAX_NUMBER_BITS} bits")
    return build("num", (), exact)
