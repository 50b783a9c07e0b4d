"""The rules for types, derivatives and rotations that several operators share."""

from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from verify.language.terms import (
    BOOL,
    INT,
    REAL,
    IllFormed,
    Term,
    Type,
    make,
    same_shape,
    same_size,
    times,
)

TypeRule = Callable[[tuple[Term, ...], Any], Type | None]


def of_values(arity: int, rule: Callable[..., Type | None]) -> TypeRule:
    """A rule in the types of this many arguments, none of which is a statement."""

    def typed(args: tuple[Term, ...], _: Any) -> Type | None:
        types = [a.type for a in args]
        return rule(*types) if len(types) == arity and BOOL not in types else None

    return typed


def of_integers(arities: tuple[int, ...], rule: Callable[..., Type]) -> TypeRule:
    """A rule in arguments that are sizes or indices."""
    return lambda args, _: rule(*args) if len(args) in arities and are_integers(args) else None


def of_square(rule: Callable[[Type], Type]) -> TypeRule:
    return of_values(1, lambda only: rule(only) if is_square(only) else None)


def are_integers(terms: tuple[Term, ...]) -> bool:
    return all(term.type == INT for term in terms)


def is_square(shape: Type) -> bool:
    return shape.kind == "matrix" and same_size(*shape.sizes)


def common(first: Type, second: Type, action: str) -> Type:
    """The type of two terms that must have one shape."""
    if not same_shape(first, second):
        forgot_identity = action != "compare" and any(
            is_square(a) and b.is_scalar for a, b in ((first, second), (second, first))
        )
        advice = "; a multiple of the identity is written k*I" if forgot_identity else ""
        raise IllFormed(f"shape mismatch: cannot {action} {first} and {second}{advice}")
    return REAL if second == REAL else first


class Slope(Protocol):
    """The walk that a derivative's rule is given."""

    def __call__(self, term: Term) -> Term: ...

    def varies(self, term: Term) -> bool: ...

    def of_recursion(self, head: Term) -> Term: ...


class NoDerivative(IllFormed):
    """The term that the walk could not pass."""

    def __init__(self, term: Term) -> None:
        super().__init__(f"cannot differentiate through `{term}`")
        self.term = term


def no_derivative(term: Term, d: Slope) -> NoReturn:
    raise NoDerivative(term)


def linear(term: Term, d: Slope) -> Term:
    """The derivative of an operator that is linear in its first argument. The rest are sizes."""
    return make(term.op, d(term.args[0]), *term.args[1:])


def bilinear(term: Term, d: Slope) -> Term:
    left, right = term.args
    parts = [(d(left), right)] if d.varies(left) else []
    parts += [(left, d(right))] if d.varies(right) else []
    built = [times(a, b) if term.op == "mul" else make(term.op, a, b) for a, b in parts]
    return built[0] if len(built) == 1 else built[0] + built[1]


def invariant(term: Term, space: Term) -> bool:
    """For an operator that commutes with every rotation of its arguments."""
    return False


def along(axes: Callable[[Term], tuple[Term, ...]]) -> Callable[[Term, Term], bool]:
    """For an operator that tells the coordinates of these axes apart."""
    return lambda term, space: any(same_size(axis, space) for axis in axes(term))
