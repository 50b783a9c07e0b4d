"""The one evaluator of terms on data, in balls or in batches of float64.

A term that a rotation of the data leaves unchanged is evaluated in the eigenbasis, where S is
diagonal. Any other, one with `diag` or a literal say, is evaluated in the data's own columns.
Integers and truth values are always plain Python values: a batch that disagrees on one is split.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from verify.analysis.limits import MAX_RANGE
from verify.analysis.samples import logic, operations
from verify.analysis.samples.sample import Sample
from verify.data.columns import Array
from verify.errors import InputError
from verify.evaluate import matrices
from verify.evaluate.arithmetic import Undefined, dot, unit_vector
from verify.evaluate.matrices import Spectral
from verify.evaluate.recurrences import Number
from verify.language.terms import (
    BETA,
    INT,
    OLS,
    SIGMA2,
    N,
    P,
    S,
    Term,
    X,
    Y,
    make,
    same_size,
    subterms,
)
from verify.language.terms.rewrite import unfold

NO_VARIANCE = "no degree of freedom is left to estimate sigma2 (on data, --sigma2 gives it)"
_IN_COLUMNS = ("diag", "unit", "resize", "vector", "matrix")


class External(NamedTuple):
    """The value of an `external` term. `compute` takes the scope and the term."""

    name: str
    kind: str
    compute: Callable[["Scope", Term], Any]
    hidden: tuple[Term, ...] = ()
    """Terms that `compute` reads, but that are constants as far as moments are concerned."""


class SplitTie(InputError):
    """The term picks among eigenvectors that the data do not tell apart."""


@lru_cache(maxsize=4096)
def needs_columns(term: Term) -> bool:
    return any(
        t.op in _IN_COLUMNS or t is X or (t.op == "krylov" and same_size(t.args[0], P))
        for t in subterms(term)
    )


def scope_for(sample: Sample, *terms: Term, any_eigenbasis: bool = False) -> "Scope":
    """The cheapest scope in which all these terms can be evaluated."""
    key = (any(map(needs_columns, terms)), any_eigenbasis)
    if key not in sample.memory:
        sample.memory[key] = Scope(sample, sample.basis() if key[0] else None, any_eigenbasis)
    scope: Scope = sample.memory[key]
    return scope


class Scope:
    def __init__(self, sample: Sample, basis: Array | None, any_eigenbasis: bool) -> None:
        self.sample, self.numbers, self.basis = sample, sample.numbers, basis
        self.width = sample.rank if basis is None else len(basis)
        self.bound: Mapping[Term, Any] = {}
        """Every variable that has a value here."""
        self._any_eigenbasis = any_eigenbasis
        self._outer: Scope | None = None
        self._own: frozenset[Term] = frozenset()
        self._known: dict[Term, Any] = {}

    def bind(self, values: Mapping[Term, Any]) -> "Scope":
        inner = Scope(self.sample, self.basis, self._any_eigenbasis)
        inner.bound, inner._known = {**self.bound, **values}, dict(values)
        inner._outer, inner._own = self, frozenset(values)
        return inner

    def from_coordinates(self, vector: Array) -> Array:
        return vector if self.basis is None else self.numbers.times(self.basis, vector)

    def coordinates(self, term: Term) -> Array:
        """A vector along the eigenvectors, without its part outside the estimable subspace."""
        vector: Array = self.value(term)
        return vector if self.basis is None else self.numbers.times(self.basis.T, vector)

    def in_columns(self, term: Term) -> Array:
        """A vector with an entry for each live predictor."""
        vector: Array = self.value(term)
        return self.sample.in_columns(vector) if self.basis is None else vector

    def real(self, term: Term) -> Number:
        found = self.value(term)
        return self.numbers.number(found) if isinstance(found, int) else found

    def value(self, term: Term) -> Any:
        scope = self
        while scope._outer is not None and term.free.isdisjoint(scope._own):
            scope = scope._outer
        if term not in scope._known:
            scope._known[term] = scope._compute(term)
        return scope._known[term]

    def _compute(self, term: Term) -> Any:
        match term.op, term.args:
            case "num", _:
                return int(term.value) if term.type == INT else self.numbers.number(term.value)
            case "named", _:
                return self._named(term)
            case "external", _:
                return term.value.compute(self, term)
            case "if", (test, first, second):
                return self.value(first if self.value(test) else second)
            case "guard", (test, inner):
                if not self.value(test):
                    raise Undefined(f"it needs `{test}`")
                return self.value(inner)
            case "call", _:
                return self._recur(term)
        if term.type.kind == "bool":
            return logic.decide(self, term)
        if term.op in ("var", "lam", "pc", "qstar"):
            return self._of_data(term)
        return operations.compute(self, term)

    def _recur(self, call: Term) -> Any:
        """An index is written in as a number, so that each step is computed only once."""
        function, *arguments = call.args
        given = dict(zip(function.args[1:-1], map(self.value, arguments), strict=True))
        step = make("call", function, *(x if v.type == INT else v for v, x in given.items()))
        inner = self.bind({v: x for v, x in given.items() if v.type != INT})
        return inner.value(unfold(step))

    def _named(self, term: Term) -> Any:
        sample = self.sample
        if term.is_builtin("pls", "pcr"):
            count = self.value(term.args[1])
            if not 0 <= count <= sample.rank:
                raise Undefined(f"`{term}` needs 0 to {sample.rank} components")
            if count >= (sample.qstar if term.name == "pls" else sample.rank):
                return self.value(OLS)
            if term.name == "pls" and count:
                return self.from_coordinates(sample.pls(count))
            self._refuse_tie(f"pcr({count})", count)
            kept = np.where(np.arange(sample.rank) < count, sample.ols, sample.zeros())
            return self.from_coordinates(kept)
        if term.is_builtin("mean", "cov", "var") and not self._any_eigenbasis:
            # Moments write pcr(q) out in single eigenvectors. If it stands, any eigenbasis serves.
            self.value(term.args[1])
            if len(sample.groups) < sample.rank:
                free = Scope(sample, self.basis, True)
                return free.bind(self.bound).value(term.args[0])
        if (krylov := sample.krylov if term.is_builtin("snr", "alpha") else None) is not None:
            direction = term if term.name == "snr" else term.args[1]
            j = self.value(direction.args[1]) if direction.is_builtin("snr") else 0
            if 1 <= j <= sample.qstar:
                if term.name == "alpha":
                    return self.value(snr_factors(term.args[2]))[j - 1]
                along = krylov.directions[:, j - 1] * krylov.lengths[j - 1]
                return self.from_coordinates(sample.expand(along))
        return self.value(term.args[0])

    def _refuse_tie(self, name: str, *counts: int) -> None:
        if not self._any_eigenbasis and any(map(self.sample.splits_tie, counts)):
            at = next(filter(self.sample.splits_tie, counts))
            raise SplitTie(
                f"`{name}` splits a tie: eigenvalues {at} and {at + 1} are equal, so the data do "
                "not say which eigenvector comes first"
            )

    def _of_data(self, term: Term) -> Any:
        sample = self.sample
        if term.op in ("lam", "pc"):
            i = self.value(term.args[0])
            if not 1 <= i <= sample.rank:
                raise Undefined(f"`{term.op}({i})` needs an index from 1 to {sample.rank}")
            if term.op == "lam":
                return sample.eigenvalues[i - 1]
            self._refuse_tie(f"pc({i})", i - 1, i)
            return self.from_coordinates(unit_vector(self.numbers, i - 1, sample.rank))
        if term is P or term.op == "qstar":
            return sample.rank if term is P else sample.qstar
        if term is S:
            return self.constant(0, P)._replace(values=sample.eigenvalues)
        if term is BETA and sample.beta is not sample.ols:
            return self.from_coordinates(sample.beta)
        if term is OLS or term is BETA:
            return self.from_coordinates(sample.ols) if term is OLS else self.value(OLS)
        if term is X or term is Y:
            return sample.design() if term is X else sample.response()
        if term is not N and term is not SIGMA2:
            raise InputError(f"`{term}` has no value here")
        found = sample.rows if term is N else sample.sigma2
        if found is None:
            raise Undefined("a canonical model has no n" if term is N else NO_VARIANCE)
        return found

    def size(self, size: Term) -> int:
        count: int = self.width if same_size(size, P) else self.value(size)
        if not 0 <= count <= max(MAX_RANGE, self.sample.rows or 0):
            raise Undefined(f"`{size}` is not a size here")
        return count

    def constant(self, value: int, size: Term) -> Spectral:
        """A multiple of the identity."""
        basis = self.basis if same_size(size, P) else None
        return matrices.constant(self.numbers, value, self.size(size), basis)


def snr_factors(estimator: Term) -> Term:
    """alpha(snr(j), estimator) for every j, as one term."""
    return make("external", estimator, value=External("snr_factors", "vector", _snr_factors))


def _snr_factors(scope: Scope, term: Term) -> Any:
    (estimator,), sample = term.args, scope.sample
    if sample.qstar == 0:
        return []
    krylov = sample.krylov
    assert krylov is not None
    if estimator.is_builtin("pls") and 0 <= (q := scope.value(estimator.args[1])) < sample.qstar:
        return krylov.recurrence.pls_factors(q)
    k = scope.real(estimator.args[1]) if estimator.is_builtin("ridge") else None
    if k is not None and k > 0:
        return krylov.recurrence.ridge_factors(k)
    if k == 0 or scope.value(estimator) is scope.value(OLS):
        return [scope.numbers.number(1)] * sample.qstar
    coordinates = scope.coordinates(estimator)
    along = [dot(coordinates[g], sample.s[g]) for g in sample.active] / np.sqrt(sample.weights)
    return scope.numbers.times(krylov.directions.T, along) / krylov.along(sample.qstar)
