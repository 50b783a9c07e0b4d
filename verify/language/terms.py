"""The immutable typed tree that every engine reads.

Terms are interned, so equal terms are one object and `is` compares them. `make` is the only way to
build one, and it refuses anything ill-typed. `typing_rules.py` lists the operators.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from verify.language.limits import MAX_DEGREE, MAX_NUMBER_BITS, MAX_TERM_DEPTH
from verify.language.typing_rules import IllFormed, Type, type_of

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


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
    def name(self) -> str:
        """The name of a `var`, `named` or `external` term."""
        return str(self.value.name)

    def is_builtin(self, *names: str) -> bool:
        return self.op == "named" and self.value.builtin and self.value.name in names

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        from verify.language.printer import show  # the printer is built on this module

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


def make(op: str, *args: Operand, value: Any = None) -> Term:
    """The term with this operator and these arguments. Plain numbers are accepted as arguments."""
    return build(op, tuple(a if isinstance(a, Term) else number(a) for a in args), value)


def build(op: str, args: tuple[Term, ...], value: Any) -> Term:
    """`make`, for arguments that are already a tuple of terms."""
    key = (op, args, value)
    term = _interned.get(key)
    if term is not None:
        return term
    term_type = type_of(op, args, value)
    if op in _FOLDED and all(a.op == "num" for a in args) and (op != "div" or args[1].value):
        return number(_FOLDED[op](*(a.value for a in args)))
    term = Term()
    term.op, term.args, term.value, term.type = op, args, value, term_type
    term.free = _free_variables(term)
    term.depth = 1 + max((a.depth for a in args), default=0)
    term.size = _size(op, args)
    term.degree = _degree(op, args)
    if term.depth > MAX_TERM_DEPTH:
        raise IllFormed(f"with its definitions written out this is over {MAX_TERM_DEPTH} deep")
    if term.degree > MAX_DEGREE:
        raise IllFormed(f"with its powers multiplied out this has degree over {MAX_DEGREE}")
    return _interned.setdefault(key, term)


def _free_variables(term: Term) -> frozenset[Term]:
    match term.op:
        case "named":
            return term.args[0].free
        case "lambda":
            *bound, body = term.args
            return body.free.union(*(v.free for v in bound)).difference(bound)
        case "var":
            own = {term}
        case "lam" | "pc":
            own = {S, P}
        case "qstar":
            own = {S, OLS, P}
        case _:
            own = set()
    return frozenset(own.union(*(a.free for a in term.args)))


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


def variable(name: str, kind: str = "real", *sizes: Term) -> Term:
    return build("var", sizes, Symbol(name, kind))


def compare(left: Operand, relation: str, right: Operand) -> Term:
    return make("compare", left, right, value=relation)


def conjunction(*parts: Term) -> Term:
    return parts[0] if len(parts) == 1 else make("and", *parts)


def over(op: str, index: Term, start: Operand, stop: Operand, body: Term) -> Term:
    """`op(body for index in range(start, stop))`, for sum, prod, minimum, maximum, all or any."""
    return make(op, make("lambda", index, body), start, stop)


def zero_like(term: Term) -> Term:
    return number(0) if term.type.is_scalar else make("zero", *term.type.sizes)


def subterms(*terms: Term, within: Callable[[Term], bool] | None = None) -> Iterator[Term]:
    """Each distinct subterm once, parents first. A `named` term is entered through its body.

    A term that fails `within` is left out, with its parts.
    """
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen and (within is None or within(term)):
            seen.add(term)
            yield term
            stack.extend(term.args[:1] if term.op == "named" else reversed(term.args))


def as_written(*terms: Term) -> Iterator[Term]:
    """The subterms that a reader sees: the arguments of a definition, and not its body."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args[term.op in ("named", "call") :]))


def conjuncts(term: Term) -> list[Term]:
    """The parts of a chain or an `and`, in reading order."""
    return [c for part in term.args for c in conjuncts(part)] if term.op == "and" else [term]


P = variable("p", "int")
N = variable("n", "int")
S = variable("S", "matrix", P, P)
OLS = variable("ols", "vector", P)
BETA = variable("beta", "vector", P)
SIGMA2 = variable("sigma2")
X = variable("X", "matrix", N, P)
Y = variable("y", "vector", N)
MODEL = (P, N, S, OLS, BETA, SIGMA2, X, Y)

IDENTITY = make("identity", P)
QSTAR = make("qstar")
TRUE = make("and")
FALSE = make("or")
