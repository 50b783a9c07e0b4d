"""Products and functions of vectors and matrices."""

from verify.language.operators.notation import CALLED, function, infix
from verify.language.operators.requirements import everywhere, invertible, where
from verify.language.operators.rules import (
    Slope,
    along,
    bilinear,
    common,
    invariant,
    linear,
    of_square,
    of_values,
)
from verify.language.terms import REAL, IllFormed, Term, Type, make, over, same_size, show
from verify.language.terms.rewrite import fresh
from verify.language.terms.tree import ATOM, POWER, PRODUCT, Notation, Operator


def _product_type(left: Type, right: Type) -> Type | None:
    if left.kind != "matrix" or not right.sizes:
        return None
    if not same_size(left.sizes[1], right.sizes[0]):
        raise IllFormed(f"shape mismatch: cannot multiply {left} by {right}")
    return Type(right.kind, (left.sizes[0], *right.sizes[1:]))


def _dot_type(left: Type, right: Type) -> Type | None:
    if left.kind != "vector":
        return None
    common(left, right, "take the inner product of")
    return REAL


def _outer_type(left: Type, right: Type) -> Type | None:
    return Type("matrix", left.sizes + right.sizes) if left.kind == right.kind == "vector" else None


def _determinant_derivative(term: Term, d: Slope) -> Term:
    """One column at a time, since Jacobi's formula fails at a singular matrix."""
    (inner,) = term.args
    size, column = inner.type.sizes[0], fresh("j", "int", [term])
    unit = make("unit", column, size)
    changed = inner + make("outer", (d(inner) - inner) @ unit, unit)
    return over("sum", column, 1, size + 1, make("det", changed))


DECLARED = (
    # A matrix times a matrix or a vector.
    Operator(
        name="matmul",
        type=of_values(2, _product_type),
        reads=(),
        domain=everywhere,
        derivative=bilinear,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=infix(" @ "),
    ),
    Operator(
        name="dot",
        type=of_values(2, _dot_type),
        reads=(),
        domain=everywhere,
        derivative=bilinear,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=CALLED,
    ),
    Operator(
        name="outer",
        type=of_values(2, _outer_type),
        reads=(),
        domain=everywhere,
        derivative=bilinear,
        reads_coordinates=invariant,
        binding=PRODUCT,
        notation=CALLED,
    ),
    Operator(
        name="transpose",
        type=of_values(1, lambda m: Type("matrix", m.sizes[::-1]) if m.kind == "matrix" else None),
        reads=(),
        domain=everywhere,
        derivative=linear,
        reads_coordinates=invariant,
        binding=POWER,
        notation=Notation(lambda term: (show(term.args[0], POWER + 1) + ".T", POWER)),
    ),
    Operator(
        name="inv",
        type=of_square(lambda matrix: matrix),
        reads=(),
        domain=where(lambda matrix: [invertible(matrix)]),
        derivative=lambda term, d: -(term @ d(term.args[0]) @ term),
        reads_coordinates=invariant,
        binding=POWER,
        notation=function("inv"),
    ),
    Operator(
        name="trace",
        type=of_square(lambda _: REAL),
        reads=(),
        domain=everywhere,
        derivative=linear,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=function("trace"),
    ),
    # That of the 0 × 0 matrix is 1.
    Operator(
        name="det",
        type=of_square(lambda _: REAL),
        reads=(),
        domain=everywhere,
        derivative=_determinant_derivative,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=function("det"),
    ),
    # The matrix with zeros off its diagonal.
    Operator(
        name="diag",
        type=of_square(lambda matrix: matrix),
        reads=(),
        domain=everywhere,
        derivative=linear,
        reads_coordinates=along(lambda term: term.type.sizes),
        binding=ATOM,
        notation=function("diag"),
    ),
)
