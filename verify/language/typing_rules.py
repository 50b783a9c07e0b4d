"""The operators of the tree, and the type and shape that each takes and gives.

An operator is undefined where an argument that it reads is, and also as noted here.

| Operator and arguments | Meaning |
|---|---|
| num; var(*sizes) | the `Fraction` or the `Symbol` in `value` |
| add, sub, neg, abs, min, max | as usual |
| mul(c, x), div(x, c) | x scaled by the scalar c; div is undefined at c = 0 |
| pow(x, m) | scalar or square matrix to an integer power; m < 0 inverts, and 0**0 is 1 |
| sqrt | undefined below 0 |
| matmul(A, x) | a matrix times a matrix or a vector |
| dot, outer, transpose, trace, det, diag | as usual; the 0 × 0 matrix has determinant 1 |
| inv | undefined if singular |
| identity(m), ones(m), zero(*sizes) | constants |
| unit(i, m) | i-th coordinate vector of length m; undefined unless 1 <= i <= m |
| vector(*entries), matrix(*rows) | literals |
| resize(x, *sizes) | x, whose sizes are numbers, at symbolic sizes; undefined if they differ |
| lam(i), pc(i), qstar | of the model's S and ols; undefined unless 1 <= i <= p |
| krylov(q, A, v) | the columns v, Av, ..., A^(q-1) v; undefined if q < 0 |
| if(c, a, b), guard(c, a) | read only the branch taken; guard is undefined where c is false |
| lambda(*variables, body) | the only binder |
| sum, prod, minimum, maximum, all, any (lambda, start, stop) | over `range(start, stop)`; |
| | an empty minimum or maximum is undefined |
| call(lambda, *arguments) | a recursive definition; evaluate `rewrite.unfold` of it |
| compare(a, b) | the relation in `value`; == and != also take vectors and matrices |
| and, or, not, implies, iff | read left to right, stopping once the value is known |
| pd, psd | symmetric and positive (semi)definite |
| within(x, W) | x, or each column of x, lies in the column space of W |
| named(body, *arguments) | just `body`; the `Label` and arguments say how it was written |
| external(*arguments) | a scalar or p-vector that only the numerical engines compute |
"""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from verify.errors import InputError

if TYPE_CHECKING:
    from verify.language.terms import Term

RANGED = ("sum", "prod", "minimum", "maximum", "all", "any")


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
_RANK = {"bool": 0, "int": 0, "real": 0, "vector": 1, "matrix": 2}


def linear_form(term: Term) -> dict[Term | None, int]:
    """An integer term as multiples of its non-linear parts, with the constant under None."""
    return dict(_linear_form(term))


@lru_cache(maxsize=4096)
def _linear_form(term: Term) -> dict[Term | None, int]:
    form: Counter[Term | None] = Counter()
    match term.op, term.args:
        case "num", _:
            form[None] = int(term.value)
        case "named", (body, *_):
            return linear_form(body)
        case "add", (left, right):
            form.update(linear_form(left))
            form.update(linear_form(right))
        case "sub", (left, right):
            form.update(linear_form(left))
            form.subtract(linear_form(right))
        case "neg", (inner,):
            form.subtract(linear_form(inner))
        case "mul", (left, right) if "num" in (left.op, right.op):
            factor, inner = (left, right) if left.op == "num" else (right, left)
            form.update({part: int(factor.value) * c for part, c in linear_form(inner).items()})
        case _:
            form[term] = 1
    return {part: c for part, c in form.items() if c}


def same_size(first: Term, second: Term) -> bool:
    return first is second or linear_form(first) == linear_form(second)


def same_shape(first: Type, second: Type) -> bool:
    if first.is_scalar:
        return second.is_scalar
    return first.kind == second.kind and all(map(same_size, first.sizes, second.sizes))


def type_of(op: str, args: tuple[Term, ...], value: Any) -> Type:
    """The type of the term that these parts would make; raises `IllFormed` if there is none."""
    found = _leaf(op, args, value) or _arithmetic(op, args) or _matrix(op, args)
    found = found or _binding(op, args) or _logic(op, args, value)
    if found is None:
        given = " and ".join(str(a.type) for a in args) or "nothing"
        raise IllFormed(f"`{value if op == 'compare' else op}` does not apply to {given}")
    return found


def _integers(terms: tuple[Term, ...]) -> bool:
    return all(t.type == INT for t in terms)


def _common(first: Type, second: Type, action: str) -> Type:
    if not same_shape(first, second):
        forgot_identity = action != "compare" and any(
            _square(a) and b.is_scalar for a, b in ((first, second), (second, first))
        )
        advice = "; a multiple of the identity is written k*I" if forgot_identity else ""
        raise IllFormed(f"shape mismatch: cannot {action} {first} and {second}{advice}")
    return REAL if second == REAL else first


def _leaf(op: str, args: tuple[Term, ...], value: Any) -> Type | None:
    from verify.language import terms  # sizes are terms, and terms are built on this module

    match op, args:
        case "num", () if isinstance(value, Fraction):
            return INT if value.denominator == 1 else REAL
        case "var", _ if _integers(args) and _RANK.get(value.kind) == len(args):
            return Type(value.kind, args)
        case "external", _:
            return REAL if value.kind == "real" else terms.OLS.type
        case "identity", (size,) if size.type == INT:
            return Type("matrix", (size, size))
        case ("ones", (size,)) | ("unit", (_, size)) | ("zero", (size,)) if _integers(args):
            return Type("vector", (size,))
        case "zero", (_, _) if _integers(args):
            return Type("matrix", args)
        case "qstar", ():
            return INT
        case (("lam" | "pc"), (_,)) if _integers(args):
            return REAL if op == "lam" else terms.OLS.type
        case "vector", (_, *_) if all(a.type.is_scalar for a in args):
            return Type("vector", (terms.number(len(args)),))
        case "matrix", (first, *_) if all(a.op == "vector" for a in args):
            if any(row.type != first.type for row in args):
                raise IllFormed("shape mismatch: the rows of a matrix must be equally long")
            return Type("matrix", (terms.number(len(args)), *first.type.sizes))
    return None


def _arithmetic(op: str, args: tuple[Term, ...]) -> Type | None:
    types = tuple(a.type for a in args)
    if BOOL in types:
        return None
    match op, types:
        case (("add" | "sub"), (left, right)):
            return _common(left, right, "add" if op == "add" else "subtract")
        case "neg", (only,):
            return only
        case "mul", (left, right) if left.is_scalar:
            return left if right == INT else right
        case "mul", (_, _):
            raise IllFormed("`*` only scales; write `@` for a matrix product, or dot(u, v)")
        case "div", (left, right) if right.is_scalar:
            return REAL if left.is_scalar else left
        case "div", (_, _):
            raise IllFormed("only a number can divide; write inv(A) @ x")
        case "pow", (base, exponent) if exponent == INT and (base.is_scalar or _square(base)):
            whole = base == INT and args[1].op == "num" and args[1].value >= 0
            return REAL if base.is_scalar and not whole else base
        case (("abs" | "sqrt"), (only,)) if only.is_scalar:
            return only if op == "abs" else REAL
        case (("min" | "max"), (left, right)) if left.is_scalar:
            return _common(left, right, "compare")
    return None


def _square(shape: Type) -> bool:
    return shape.kind == "matrix" and same_size(*shape.sizes)


def _matrix(op: str, args: tuple[Term, ...]) -> Type | None:
    match op, tuple(a.type for a in args):
        case "matmul", (("matrix", (rows, inner)) as left, right) if right.sizes:
            if not same_size(inner, right.sizes[0]):
                raise IllFormed(f"shape mismatch: cannot multiply {left} by {right}")
            return Type(right.kind, (rows, *right.sizes[1:]))
        case "dot", (left, right) if left.kind == "vector":
            _common(left, right, "take the inner product of")
            return REAL
        case "outer", (("vector", rows), ("vector", columns)):
            return Type("matrix", rows + columns)
        case "transpose", (("matrix", sizes),):
            return Type("matrix", sizes[::-1])
        case (("inv" | "diag"), (only,)) if _square(only):
            return only
        case (("trace" | "det"), (only,)) if _square(only):
            return REAL
        case (("pd" | "psd"), (only,)) if _square(only):
            return BOOL
        case "krylov", (("int", _), matrix, ("vector", (size,))) if _square(matrix):
            return Type("matrix", (size, args[0])) if same_size(size, matrix.sizes[0]) else None
        case "within", (inner, ("matrix", (rows, _))) if inner.sizes:
            return BOOL if same_size(inner.sizes[0], rows) else None
        case "resize", (only, *sizes) if len(sizes) == len(only.sizes) > 0 and _integers(args[1:]):
            return Type(only.kind, args[1:])
    return None


def _binding(op: str, args: tuple[Term, ...]) -> Type | None:
    match op, args:
        case "named", (body, *_):
            return body.type
        case "lambda", (*bound, body) if all(v.op == "var" for v in bound):
            sized = [*body.type.sizes, *(size for v in body.free for size in v.args)]
            if any(v in size.free for v in bound for size in sized):
                raise IllFormed("shape mismatch: a shape may not change with the index")
            return body.type if len(set(bound)) == len(bound) else None
        case "call", (head, *_) if head.op in ("var", "lambda"):
            return head.type if head.op == "var" else head.args[0].type
        case _, (function, _, _) if op in RANGED and function.op == "lambda":
            each = function.type
            if len(function.args) != 2 or not _integers((function.args[0], *args[1:])):
                return None
            fits = {"all": each == BOOL, "any": each == BOOL, "sum": each != BOOL}
            if not fits.get(op, each.is_scalar):
                raise IllFormed(f"`{op}` does not apply to {each}")
            return each
    return None


def _logic(op: str, args: tuple[Term, ...], value: Any) -> Type | None:
    types = tuple(a.type for a in args)
    match op, types:
        case "if", (("bool", _), first, second):
            return _common(first, second, "choose between")
        case "guard", (("bool", _), only):
            return only
        case "compare", (left, right) if BOOL not in types:
            _common(left, right, "compare")
            if value in ("==", "!=") or (value in ("<", "<=", ">", ">=") and left.is_scalar):
                return BOOL
            raise IllFormed(f"`{value}` orders numbers only; for matrices write pd(A - B) or psd")
        case (("and" | "or"), _) | ("not", (_,)) | (("implies" | "iff"), (_, _)):
            return BOOL if all(t == BOOL for t in types) else None
    return None
