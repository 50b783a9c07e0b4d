"""The built-in names that are not definitions."""

from collections.abc import Callable
from functools import reduce

from verify.language.calculus import moments
from verify.language.calculus.derivative import derivative
from verify.language.operators import OPERATORS
from verify.language.syntax.indices import index
from verify.language.syntax.infix import align, alike, matmul
from verify.language.terms import (
    DERIVATIVES,
    IDENTITY,
    MODEL,
    OLS,
    QSTAR,
    REAL,
    IllFormed,
    Label,
    N,
    P,
    S,
    Term,
    make,
)

CONSTANTS = {symbol.name: symbol for symbol in MODEL} | {
    "I": IDENTITY,
    "qstar": QSTAR,
    "ones": make("ones", N),
}


def labelled(name: str, body: Term, *arguments: Term, builtin: bool = True) -> Term:
    return make("named", body, *arguments, value=Label(name, builtin))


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
    start = start or labelled("s", S @ OLS)
    if matrix.type.kind == "matrix" and start.type.kind == "vector":
        matrix, start = align(matrix, 1, start, 0)
    return make("krylov", index(columns), matrix, start)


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
    **{o.notation.function: _operator(o.name) for o in OPERATORS.values() if o.notation.function},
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
    **{name: _with_label(name, _diff) for name in DERIVATIVES},
}

GENERATORS = {o.notation.generator: o.name for o in OPERATORS.values() if o.notation.generator}
