"""The built-in names that are not definitions, and the operators' handling of shapes."""

from collections.abc import Callable
from functools import reduce

from verify.language import moments
from verify.language.derivative import derivative
from verify.language.limits import MAX_EXPONENT
from verify.language.terms import (
    IDENTITY,
    MODEL,
    OLS,
    QSTAR,
    Label,
    N,
    P,
    S,
    Term,
    build,
    make,
    number,
)
from verify.language.typing_rules import INT, REAL, IllFormed, same_size

CONSTANTS = {symbol.name: symbol for symbol in MODEL} | {
    "I": IDENTITY,
    "qstar": QSTAR,
    "ones": make("ones", N),
}


class NotAnIndex(IllFormed):
    """A real term stands where an integer must. The parser retries with its variables integers."""

    def __init__(self, term: Term) -> None:
        super().__init__(f"an index must be an integer, and `{term}` need not be one")
        self.term = term


def index(term: Term) -> Term:
    if term.type == REAL:
        raise NotAnIndex(term)
    if term.type != INT:
        raise IllFormed(f"an index must be an integer, not {term.type}")
    return term


def labelled(name: str, body: Term, *arguments: Term, builtin: bool = True) -> Term:
    return make("named", body, *arguments, value=Label(name, builtin))


def _identity_at(term: Term, size: Term) -> Term | None:
    """A multiple of `I` at another size; None for any other term."""
    if term.op == "identity":
        return make("identity", size)
    if term.op not in ("mul", "div", "neg", "add", "sub"):
        return None
    parts = [a if a.type.is_scalar else _identity_at(a, size) for a in term.args]
    resized = tuple(part for part in parts if part is not None)
    return build(term.op, resized, None) if len(resized) == len(parts) else None


def align(left: Term, left_axis: int, right: Term, right_axis: int) -> tuple[Term, Term]:
    """Make two axes agree where the text leaves that open: `I` has any size, a literal pins one."""
    wanted, given = left.type.sizes[left_axis], right.type.sizes[right_axis]
    if same_size(wanted, given):
        return left, right
    if resized := _identity_at(right, wanted):
        return left, resized
    if resized := _identity_at(left, given):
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
    return make("dot", left, right) if right.type.kind == "vector" else right.T @ left


def power(base: Term, exponent: Term) -> Term:
    if exponent.op != "num":
        return make("pow", base, index(exponent))
    if abs(exponent.value) > MAX_EXPONENT:
        raise IllFormed(f"an exponent may be at most {MAX_EXPONENT} in size")
    if exponent.value.denominator == 2 and base.type.is_scalar:
        root = make("sqrt", base)
        return root if exponent.value * 2 == 1 else make("pow", root, exponent.value.numerator)
    if exponent.type != INT:
        raise IllFormed("an exponent must be an integer or, on a number, half of one")
    if base.op == "num" and (base.value or exponent.value >= 0):
        return number(base.value ** int(exponent.value))
    return make("pow", base, exponent)


def _dot(left: Term, right: Term) -> Term:
    return make("dot", *alike(left, right))


def _squared_length(vector: Term, metric: Term | None = None) -> Term:
    if vector.type.kind != "vector":
        raise IllFormed(f"a norm is taken of a vector, not of {vector.type}")
    return _dot(vector, vector if metric is None else matmul(metric, vector))


def _variance(estimator: Term) -> Term:
    spread = labelled("cov", moments.covariance(estimator), estimator)
    return spread if spread.type.is_scalar else make("trace", spread)


def _diff(term: Term, variable: Term) -> Term:
    if variable.op != "var" or variable.type != REAL:
        raise IllFormed(f"diff needs a real variable, and `{variable}` is not one")
    if term.type.kind == "bool":
        raise IllFormed("diff does not apply to a statement")
    return derivative(term, variable)


def _krylov(columns: Term, matrix: Term = S, start: Term | None = None) -> Term:
    return make("krylov", index(columns), matrix, start or labelled("s", S @ OLS))


def _within(inner: Term, space: Term) -> Term:
    if inner.type.sizes and space.type.sizes:
        inner, space = align(inner, 0, space, 0)
    return make("within", inner, space)


def _operator(op: str) -> Callable[[Term], Term]:
    return lambda term: make(op, term)


def _extreme(op: str) -> Callable[..., Term]:
    return lambda first, second, *rest: reduce(lambda a, b: make(op, a, b), (first, second, *rest))


def _with_label(name: str, function: Callable[..., Term]) -> Callable[..., Term]:
    def call(*arguments: Term) -> Term:
        return labelled(name, function(*arguments), *arguments)

    call.__wrapped__ = function  # type: ignore[attr-defined]  # so that its arity can be read
    return call


FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{op: _operator(op) for op in ("inv", "trace", "det", "diag", "pd", "psd", "abs", "sqrt")},
    "lam": lambda i: make("lam", index(i)),
    "pc": lambda i: make("pc", index(i)),
    "unit": lambda i, size=P: make("unit", index(i), index(size)),
    "krylov": _krylov,
    "within": _within,
    "dot": _dot,
    "outer": lambda left, right: make("outer", left, right),
    "min": _extreme("min"),
    "max": _extreme("max"),
    "implies": lambda premise, conclusion: make("implies", premise, conclusion),
    "iff": lambda left, right: make("iff", left, right),
    "norm2": _with_label("norm2", _squared_length),
    "norm": _with_label("norm", lambda v, metric=None: make("sqrt", _squared_length(v, metric))),
    "mean": _with_label("mean", moments.mean),
    "cov": _with_label("cov", moments.covariance),
    "var": _with_label("var", _variance),
    "diff": _with_label("diff", _diff),
}

GENERATORS = {"sum": "sum", "prod": "prod", "min": "minimum", "max": "maximum"}
GENERATORS |= {"all": "all", "any": "any"}
