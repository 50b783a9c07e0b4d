"""The value of a term at a point, operator by operator as `typing_rules.py` defines them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any, Protocol

from flint import fmpq

from verify.errors import InputError
from verify.exact import matrices
from verify.exact.matrices import Matrix, is_matrix
from verify.exact.points import Point, Value
from verify.exact.scalars import (
    ONE,
    ZERO,
    Scalar,
    Surd,
    TooLarge,
    limited,
    reciprocal,
    sign,
    square_root,
)
from verify.language.operators import RANGED
from verify.language.terms import INT, OLS, RELATIONS, IllFormed, P, S, Term, make
from verify.language.terms.rewrite import unfold
from verify.runtime.budget import check_time

MAX_RANGE = 100_000


class Undefined(ArithmeticError):
    """A zero denominator, a singular inverse, an index out of range or the like, at `term`."""

    def __init__(self, term: Term) -> None:
        super().__init__(term)
        self.term = term

    def __str__(self) -> str:
        return f"`{self.term}` is undefined at this point"


class Values(Protocol):
    """What the evaluator reads of a `Point`. The search offers its unchecked drafts likewise."""

    @property
    def p(self) -> int: ...

    def require(self, name: str, shape: tuple[int, ...], *, integer: bool = False) -> Any: ...

    def eigensystem(self) -> tuple[list[Scalar], Matrix]: ...


def evaluate(term: Term, point: Point) -> Value:
    """Raises `Undefined`, `InvalidPoint` if a name is missing or misshapen, or `OutOfBudget`."""
    return Scope(point).value(term)


class Scope:
    """A point and values for some indices. It remembers each term that it has evaluated."""

    def __init__(self, point: Values) -> None:
        self.point = point
        self._outer: Scope | None = None
        self._bound: frozenset[Term] = frozenset()
        self._known: dict[Term, Any] = {}

    def bind(self, indices: Mapping[Term, int]) -> Scope:
        """An inner scope, which shares the values that do not depend on these indices."""
        inner = Scope(self.point)
        inner._outer, inner._bound = self, frozenset(indices)
        inner._known = {index: fmpq(value) for index, value in indices.items()}
        return inner

    def value(self, term: Term) -> Value:
        try:
            found = self.raw(term)
        except RecursionError:
            raise TooLarge("a recursive definition runs too deep") from None
        if term.type.kind == "vector":
            return tuple(map(_plain, found.entries()))
        if term.type.kind == "matrix":
            return tuple(tuple(map(_plain, row)) for row in matrices.rows(found))
        return _plain(found)

    def steps(self, ranged: Term) -> Iterator[Scope]:
        """A scope for each value of the index of a sum, an `all` or the like."""
        function, start, stop = ranged.args
        for count, index in enumerate(range(int(self.raw(start)), int(self.raw(stop)))):
            check_time()
            if count == MAX_RANGE:
                raise TooLarge(f"a range has over {MAX_RANGE} values")
            yield self.bind({function.args[0]: index})

    def raw(self, term: Term) -> Any:
        """The value in the types of `scalars` and `matrices`."""
        scope = self
        while scope._outer and term.free.isdisjoint(scope._bound):
            scope = scope._outer
        if term not in scope._known:
            check_time()
            scope._known[term] = scope._compute(term)
        return scope._known[term]

    def _compute(self, term: Term) -> Any:
        """The operators that choose which arguments to read, and then the rest."""
        read = self.raw
        match term.op, term.args:
            case "named", (body, *_):
                return read(body)
            case "and", parts:
                return all(map(read, parts))
            case "or", parts:
                return any(map(read, parts))
            case "implies", (premise, conclusion):
                return not read(premise) or read(conclusion)
            case "if", (test, first, second):
                return read(first if read(test) else second)
            case "guard", (test, inner):
                if not read(test):
                    raise Undefined(term)
                return read(inner)
            case "call", (head, *arguments):
                return read(unfolded(make("call", head, *map(self._as_number, arguments))))
            case op, _ if op in RANGED:
                return self._ranged(term)
        try:
            found = self._strict(term, [read(argument) for argument in term.args])
        except ZeroDivisionError:
            found = None
        if found is None:
            raise Undefined(term)
        return found

    def _as_number(self, argument: Term) -> Term | int:
        """An index as its value, so that a recursion meets the same calls again."""
        try:
            return int(self.raw(argument)) if argument.type == INT else argument
        except Undefined:
            return argument

    def _ranged(self, term: Term) -> Any:
        values = (scope.raw(term.args[0].args[1]) for scope in self.steps(term))
        match term.op:
            case "all":
                return all(values)
            case "any":
                return any(values)
            case "sum":
                sizes = term.type.sizes
                return reduce(_add, values, self.raw(make("zero", *sizes)) if sizes else ZERO)
            case "prod":
                return reduce(_times, values, ONE)
        first = next(values, None)
        if first is None:
            raise Undefined(term)
        return reduce(_OPERATORS[term.op[:3]], values, first)

    def _strict(self, term: Term, args: list[Any]) -> Any:
        """An operator at its arguments' values, or None where it is undefined."""
        match term.op:
            case "num":
                return fmpq(term.value.numerator, term.value.denominator)
            case "var" if term is P:
                return fmpq(self.point.p)
            case "var":
                shape = tuple(map(int, args))
                return self.point.require(term.name, shape, integer=term.type == INT)
            case "compare" if is_matrix(args[0]):
                return matrices.equal(*args) == (term.value == "==")
            case "compare":
                return RELATIONS[term.value](sign(args[0] - args[1]), 0)
            case "qstar":
                gram = self.raw(S)
                return fmpq(matrices.rank(_krylov(self.point.p, gram, gram * self.raw(OLS))))
            case "lam" | "pc" if not 1 <= args[0] <= self.point.p:
                return None
            case "lam":
                return self._eigensystem[0][int(args[0]) - 1]
            case "pc":
                column = self._eigensystem[1] * _unit(args[0], self.point.p)
                return matrices.scale(reciprocal(square_root(_dot(column, column))), column)
            case "external":
                raise InputError(f"`{term}` is computed numerically only, and has no exact value")
        return _OPERATORS[term.op](*args)

    @cached_property
    def _eigensystem(self) -> tuple[list[Scalar], Matrix]:
        return self._outer._eigensystem if self._outer else self.point.eigensystem()


@lru_cache(maxsize=4096)
def unfolded(call: Term) -> Term:
    """One step of a recursive definition."""
    try:
        return unfold(call)
    except IllFormed as failure:
        raise TooLarge(f"a recursive definition cannot be written out: {failure}") from None


def _plain(x: Any) -> Value:
    return x if isinstance(x, bool | Surd) else Fraction(int(x.p), int(x.q))


def _add(left: Any, right: Any) -> Any:
    if is_matrix(left):
        return matrices.within_limits(matrices.add(left, right))
    return limited(left + right)


def _times(left: Any, right: Any) -> Any:
    if is_matrix(right):
        multiply = matrices.product if is_matrix(left) else matrices.scale
        return matrices.within_limits(multiply(left, right))
    return limited(left * right)


def _dot(left: Matrix, right: Matrix) -> Scalar:
    return _times(matrices.transpose(left), right).entries()[0]


def _power(base: Any, exponent: Scalar) -> Any:
    square = is_matrix(base)
    if exponent < 0:
        base = matrices.inverse(base) if square else reciprocal(base)
    result = matrices.identity(base.nrows()) if square else ONE
    for digit in f"{abs(int(exponent)):b}":
        check_time()
        result = _times(result, result)
        if digit == "1":
            result = _times(result, base)
    return result


def _filled(entry: Scalar, height: Scalar, width: Scalar = ONE) -> Matrix | None:
    if height < 0 or width < 0:
        return None
    return matrices.build(int(height), int(width), (entry for _ in range(int(height * width))))


def _unit(index: Scalar, size: Scalar) -> Matrix | None:
    if not 1 <= index <= size:
        return None
    return matrices.build(int(size), 1, (ONE if i + 1 == index else ZERO for i in range(int(size))))


def _krylov(count: Scalar, matrix: Matrix, vector: Matrix) -> Matrix | None:
    if count <= 0:
        return _filled(ZERO, vector.nrows(), count)
    matrices.allow(vector.nrows(), int(count))
    columns = [vector]
    while len(columns) < count:
        check_time()
        columns.append(_times(matrix, columns[-1]))
    return matrices.within_limits(matrices.beside(*columns))


_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": _add,
    "sub": lambda left, right: _add(left, _times(-ONE, right)),
    "neg": lambda x: _times(-ONE, x),
    "mul": _times,
    "matmul": _times,
    "div": lambda top, bottom: _times(reciprocal(bottom), top),
    "pow": _power,
    "abs": lambda x: -x if sign(x) < 0 else x,
    "sqrt": lambda x: None if sign(x) < 0 else square_root(x),
    "min": lambda left, right: left if sign(left - right) <= 0 else right,
    "max": lambda left, right: left if sign(left - right) >= 0 else right,
    "dot": _dot,
    "outer": lambda left, right: _times(left, matrices.transpose(right)),
    "transpose": matrices.transpose,
    "trace": lambda m: reduce(_add, matrices.diagonal(m), ZERO),
    "det": lambda m: limited(matrices.determinant(m)),
    "inv": lambda m: matrices.within_limits(matrices.inverse(m)),
    "diag": lambda m: matrices.with_diagonal(matrices.diagonal(m)),
    "identity": lambda size: None if size < 0 else matrices.identity(int(size)),
    "ones": lambda size: _filled(ONE, size),
    "zero": lambda *sizes: _filled(ZERO, *sizes),
    "unit": _unit,
    "vector": lambda *entries: matrices.build(len(entries), 1, entries),
    "matrix": lambda *rows: matrices.transpose(matrices.beside(*rows)),
    "resize": lambda x, *sizes: x if matrices.shape(x)[: len(sizes)] == sizes else None,
    "krylov": _krylov,
    "pd": lambda m: matrices.definite(m, strictly=True),
    "psd": lambda m: matrices.definite(m, strictly=False),
    "within": lambda x, space: matrices.rank(matrices.beside(space, x)) == matrices.rank(space),
    "not": lambda truth: not truth,
    "iff": lambda left, right: left == right,
}
