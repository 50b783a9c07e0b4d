"""The infix operators, and the shapes that the text leaves open: of `I`, literals and `v.T`."""

import ast
from dataclasses import dataclass

from verify.language.limits import MAX_EXPONENT
from verify.language.syntax.indices import exponent_index, index
from verify.language.terms import IllFormed, Term, constant, identity_at, make, number, same_size


@dataclass(frozen=True)
class Row:
    """`v.T` for a vector v. It lasts only until the product that it is part of."""

    vector: Term


def transpose(operand: Term | Row) -> Term | Row:
    if isinstance(operand, Row):
        return operand.vector
    return Row(operand) if operand.type.kind == "vector" else operand.T


def binary(op: ast.operator, left: Term | Row, right: Term | Row) -> Term | Row:
    match op, left, right:
        case ast.MatMult(), Row(vector), Term():
            return _row_if_vector(matmul(vector, right))
        case ast.MatMult(), Term(), Row(vector) if left.type.kind == "vector":
            return make("outer", left, vector)
        case ((ast.Mult() | ast.Div()), Row(vector), Term()):
            return _row_if_vector(binary(op, vector, right))
        case ast.Mult(), Term(), Row(vector):
            return _row_if_vector(binary(op, left, vector))
        case ((ast.Add() | ast.Sub()), Row(first), Row(second)):
            return _row_if_vector(binary(op, first, second))
        case ((ast.Add() | ast.Sub()), Term(), Term()):
            return make("add" if isinstance(op, ast.Add) else "sub", *alike(left, right))
        case ast.Mult(), Term(), Term():
            return left * right
        case ast.Div(), Term(), Term():
            return left / right
        case ast.MatMult(), Term(), Term():
            return matmul(left, right)
        case ast.Pow(), Term(), Term():
            return power(left, right)
        case _, Term(), Term():
            raise IllFormed("the operators are + - * / @ and ** (or ^), with `and`, `or`, `not`")
    raise IllFormed("shape mismatch: a transposed vector does not fit here")


def _row_if_vector(value: Term | Row) -> Term | Row:
    return Row(value) if isinstance(value, Term) and value.type.kind == "vector" else value


def align(left: Term, left_axis: int, right: Term, right_axis: int) -> tuple[Term, Term]:
    """Make two axes agree where the text leaves that open: `I` has any size, a literal pins one."""
    wanted, given = left.type.sizes[left_axis], right.type.sizes[right_axis]
    if same_size(wanted, given):
        return left, right
    if resized := identity_at(right, wanted):
        return left, resized
    if resized := identity_at(left, given):
        return resized, right
    if given.op == "num" and wanted.op != "num":
        return left, _resize(right, given, wanted)
    if wanted.op == "num" and given.op != "num":
        return _resize(left, wanted, given), right
    return left, right


def _resize(term: Term, old: Term, new: Term) -> Term:
    return make("resize", term, *(new if size is old else size for size in term.type.sizes))


def alike(left: Term, right: Term, *, zero_is_any_shape: bool = False) -> tuple[Term, Term]:
    """Two terms that are to have one shape."""
    if zero_is_any_shape and left.type.sizes and right is number(0):
        return left, make("zero", *left.type.sizes)
    if zero_is_any_shape and right.type.sizes and left is number(0):
        return make("zero", *right.type.sizes), right
    if left.type.kind == right.type.kind:
        for axis in range(len(left.type.sizes)):
            left, right = align(left, axis, right, axis)
    return left, right


def matmul(left: Term, right: Term) -> Term:
    if not (left.type.sizes and right.type.sizes):
        raise IllFormed("`@` multiplies vectors and matrices; write `*` to scale by a number")
    left, right = align(left, -1, right, 0)
    if left.type.kind == "matrix":
        return left @ right
    # x.T @ A is held as A.T @ x. Going on from there, keep the product as it was written.
    if left.op == "matmul" and left.args[0].op == "transpose":
        left, right = left.args[1], left.args[0].args[0] @ right
    return make("dot", left, right) if right.type.kind == "vector" else right.T @ left


def power(base: Term, exponent: Term) -> Term:
    value, fixed_base = constant(exponent), constant(base)
    if value is None:
        return make("pow", base, (exponent_index if base.type.is_scalar else index)(exponent))
    if abs(value) > MAX_EXPONENT:
        raise IllFormed(f"an exponent may be at most {MAX_EXPONENT} in size")
    if value.denominator == 2 and base.type.is_scalar:
        root = make("sqrt", base)
        return root if value * 2 == 1 else make("pow", root, value.numerator)
    if value.denominator != 1:
        raise IllFormed("an exponent must be an integer or, on a number, half of one")
    if fixed_base is not None and (fixed_base or value >= 0):
        return number(fixed_base ** int(value))
    return make("pow", base, value)
