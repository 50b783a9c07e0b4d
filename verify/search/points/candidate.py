"""Candidates: exact points in the coordinates of a chart, not yet checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import gcd, lcm
from typing import Any

from flint import fmpq, fmpq_mat

from verify.exact import InvalidPoint, Point, Scope, TooLarge, Undefined, matrices, needed_names
from verify.exact.matrices import Matrix
from verify.exact.points import to_flint
from verify.language import Term
from verify.language.terms import QSTAR, N, P, S, X, Y
from verify.search.problem import Integers, Problem

Coordinates = Mapping[Term, Sequence[fmpq]]
UNUSABLE = (Undefined, TooLarge, InvalidPoint, ZeroDivisionError, RecursionError)
"""What evaluating at a candidate may raise, short of running out of time."""


def triangle(p: int) -> list[tuple[int, int]]:
    """The entries of a full S that are its coordinates."""
    return [(i, j) for j in range(p) for i in range(j + 1)]


def flatten(value: Any) -> list[Any]:
    """The entries of a number, a vector or a matrix, column by column."""
    return list(matrices.transpose(value).entries()) if matrices.is_matrix(value) else [value]


def common_factor(entries: Sequence[fmpq]) -> fmpq:
    """The largest number of which every entry is a whole multiple, or 1 if all are 0."""
    return fmpq(gcd(*(int(x.p) for x in entries)) or 1, lcm(*(int(x.q) for x in entries)))


def _primitive(entries: Sequence[fmpq]) -> list[fmpq]:
    factor = common_factor(entries)
    return [x / factor for x in entries]


def orthogonalised(columns: Matrix) -> Matrix:
    """Gram–Schmidt, without the scaling that would need roots."""
    done: list[Matrix] = []
    for entries in matrices.rows(columns.transpose()):
        column = fmpq_mat(len(entries), 1, entries)
        for other in done:
            column -= other * (
                (other.transpose() * column)[0, 0] / (other.transpose() * other)[0, 0]
            )
        done.append(column)
    return matrices.beside(*done)


def null_space(matrix: Matrix) -> Matrix:
    basis, nullity = matrix.numer_denom()[0].nullspace()
    columns = matrices.rows(fmpq_mat(basis).transpose())[:nullity]
    return fmpq_mat(nullity, matrix.ncols(), [x for column in columns for x in column]).transpose()


@dataclass(frozen=True, eq=False)
class Candidate:
    problem: Problem
    chart: str
    integers: Integers
    coordinates: Coordinates
    basis: Matrix | None = None
    """In the rotated chart, the eigenvectors."""

    @classmethod
    def from_point(cls, problem: Problem, point: Point) -> Candidate:
        """The point must give every name that the claim needs."""
        integers = {P: point.p, N: int(point.get("n", point.p + 1))}
        integers |= {index: int(point[index.name]) for index in problem.indices}
        coordinates = {v: flatten(to_flint(point[v.name])) for v in problem.unknowns}
        gram, basis = to_flint(point["S"]), None
        eigenvalues = matrices.diagonal(gram)
        if problem.uses_rows:
            chart = "rows"
        elif problem.uses_eigensystem and "eigenvectors" in point:
            chart, (coordinates[S], basis) = "rotated", point.eigensystem()
        elif problem.invariant and gram == matrices.with_diagonal(eigenvalues):
            chart, coordinates[S] = "spectral", eigenvalues
        elif problem.uses_eigensystem:
            chart, coordinates[S] = "spectral", point.eigensystem()[0]
        else:
            chart, coordinates[S] = "full", [gram[at] for at in triangle(point.p)]
        return cls(problem, chart, integers, coordinates, basis)

    @property
    def p(self) -> int:
        return self.integers[P]

    def with_coordinates(self, changed: Coordinates) -> Candidate:
        return replace(self, coordinates={**self.coordinates, **changed})

    def with_integers(self, changed: Integers) -> Candidate:
        return replace(self, integers={**self.integers, **changed})

    def scope(self) -> Scope:
        return Scope(self).bind({v: x for v, x in self.integers.items() if v is not P})

    @cached_property
    def _values(self) -> dict[str, Any]:
        values: dict[str, Any] = {v.name: fmpq(x) for v, x in self.integers.items()}
        for name, entries in self.coordinates.items():
            if name.type.is_scalar:
                values[name.name] = entries[0]
            elif name is not S:
                height = self.problem.shape(name, self.chart, self.integers)[0]
                values[name.name] = fmpq_mat(len(entries) // height, height, entries).transpose()
        if self.chart == "rows":
            design = values["X"]
            values["S"] = design.transpose() * design
        else:
            values["S"] = self._gram()
        return values

    def _gram(self) -> Matrix:
        entries = self.coordinates[S]
        gram = fmpq_mat(self.p, self.p)
        if self.chart == "full":
            for (i, j), entry in zip(triangle(self.p), entries, strict=True):
                gram[i, j] = gram[j, i] = entry
            return gram
        for i, entry in enumerate(entries):
            gram[i, i] = entry
        return gram if self.basis is None else self.basis * gram * self.basis.inv()

    def require(self, name: str, shape: tuple[int, ...] = (), *, integer: bool = False) -> Any:
        values = self._values
        if name == "ols" and Y in self.coordinates:
            return values["S"].solve(values["X"].transpose() * values["y"])
        return values[name]

    def eigensystem(self) -> tuple[list[fmpq], Matrix]:
        if self.chart == "spectral":
            return list(self.coordinates[S]), matrices.identity(self.p)
        if self.basis is not None:
            pairs = zip(self.coordinates[S], matrices.rows(self.basis.transpose()), strict=True)
            values, vectors = zip(*sorted(pairs, key=lambda pair: -pair[0]), strict=True)
            return list(values), fmpq_mat(list(vectors)).transpose()
        gram = self.require("S")
        roots = sorted(gram.charpoly().roots(), reverse=True)
        if sum(count for _, count in roots) < self.p:
            raise InvalidPoint("the eigenvalues are not rational")
        spaces = [null_space(gram - matrices.identity(self.p) * root) for root, _ in roots]
        return [root for root, count in roots for _ in range(count)], matrices.beside(
            *map(orthogonalised, spaces)
        )

    def in_model(self) -> bool:
        if any(v.name == "sigma2" and x[0] <= 0 for v, x in self.coordinates.items()):
            return False
        if self.chart in ("full", "rows"):
            return matrices.definite(self.require("S"), strictly=True)
        spectrum = self.coordinates[S]
        ranked = self.chart == "spectral" and self.problem.uses_eigensystem
        return min(spectrum) > 0 and not (ranked and any(a < b for a, b in pairwise(spectrum)))

    def cases(self, *, every_index: bool = True) -> Iterator[tuple[Integers, Scope]]:
        """Each choice of the indices that the conditions on integers allow, with its scope."""
        problem, scope = self.problem, Scope(self)
        try:
            if not self.in_model():
                return
            choices: list[Integers] = [{index: self.integers[index] for index in problem.indices}]
            if every_index:
                qstar = int(scope.raw(QSTAR)) if problem.uses_qstar else self.p
                choices = problem.index_values(self.integers, qstar)
        except UNUSABLE:
            return
        yield from ((choice, scope.bind(choice)) for choice in choices)

    def outcomes(self, *, every_index: bool = True) -> Iterator[tuple[Integers, bool]]:
        """The claim's truth at each choice of the indices that is a valid case."""
        claim = self.problem.claim
        for choice, scope in self.cases(every_index=every_index):
            try:
                if all(map(scope.raw, claim.conditions)):
                    yield choice, scope.raw(claim.body) is not False
            except UNUSABLE:
                continue

    def falsified(self, *, every_index: bool = True) -> Candidate | None:
        """This candidate with indices at which the claim is false, if there are any."""
        failing = (choice for choice, holds in self.outcomes(every_index=every_index) if not holds)
        choice = next(failing, None)
        return None if choice is None else self.with_integers(choice)

    def point(self) -> Point:
        """Raises `InvalidPoint` if the candidate is no point of the model."""
        claim = self.problem.claim
        is_matrix = {v.name for v in (S, X, *claim.variables) if v.type.kind == "matrix"}
        values = {}
        for name in needed_names(claim):
            value = self.require(name)
            if matrices.is_matrix(value):
                value = matrices.rows(value) if name in is_matrix else value.entries()
            values[name] = value
        if self.problem.uses_eigensystem:
            basis = self.eigensystem()[1]
            if self.problem.uses_diag or basis != matrices.identity(self.p):
                columns = map(_primitive, matrices.rows(basis.transpose()))
                values["eigenvectors"] = list(zip(*columns, strict=True))
        return Point(values)
