"""Matrices that meet their conditions by construction, as formulas in freely drawn factors.

    psd(E)                  E = L D L', solved for a matrix in E, with weights D >= 0
    B <= A <= B + U         A = B + G inv(U + G) U, with G = L D L'
    P @ P == P              P = W inv(V'W) V', and V = W if P is symmetric
    W.T @ W == I            W = (I - K) inv(I + K) times some axes, with K = L - L'
    A == A.T                A = (A + A')/2
    L @ M == C              L = L + (C - L M) inv(M'M) M', and likewise for M @ L == C

Each formula is a term, so floats and rationals evaluate it alike, and rounding a factor keeps the
condition exactly. The formula takes the matrix's place in the conditions that are left.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from verify.language import Term
from verify.language.terms import IllFormed, S, X, constant, make, variable, zero_like
from verify.language.terms.rewrite import substitute
from verify.search.constraints.plans import Atom, Factor, Step, bare, degree

_DEFINITE = ("pd", "psd")


class _Bound(NamedTuple):
    """A matrix's bound in the Loewner order."""

    atom: Atom
    edge: Term
    is_lower: bool


class Builder:
    def __init__(self, atoms: list[Atom], chart: str, rng: Random) -> None:
        self._atoms, self._chart, self._rng = list(atoms), chart, rng
        self.steps: list[Step] = []
        """From the last to the first."""
        self.factors: list[Factor] = []
        self.built: frozenset[Term] = frozenset()

    @property
    def comparisons(self) -> list[Atom]:
        """What is left for the other steps of a plan."""
        return [atom for atom in self._atoms if atom.relation not in _DEFINITE]

    def build(self, unknowns: Sequence[Term]) -> None:
        sides = {bare(side) for a in self.comparisons if _defines(a) for side in (a.left, a.right)}
        waiting = [v for v in unknowns if v.type.kind == "matrix" and v not in {S, X, *sides}]
        with suppress(IllFormed):  # a formula may outgrow the limits on terms
            while ready := [v for v in waiting if self._bounds(v) or self._equations(v)]:
                # The matrix with the fewest bounds leaves the least to chance.
                target = min(ready, key=lambda v: len(self._bounds(v)) + self._rng.random())
                waiting.remove(target)
                if formula := self._formula(target):
                    self._assign(target, formula)
            self._equate(waiting, {v for u in unknowns for size in u.args for v in size.free})

    def _equations(self, target: Term) -> list[Atom]:
        plain = (a for a in self._atoms if a.relation == "==" and not a.loops)
        return [a for a in plain if a.left.type.kind == "matrix" and target in a.residual.free]

    def _bounds(self, target: Term) -> list[_Bound]:
        definite = (a for a in self._atoms if a.relation in _DEFINITE and not a.loops)
        return [_Bound(a, *found) for a in definite if (found := _isolate(target, a.left, a.right))]

    def _formula(self, target: Term) -> Term | None:
        """It takes the conditions that it answers for off the list."""
        bounds, equations = self._bounds(target), self._equations(target)
        symmetry = [a for a in equations if _says_symmetric(a, target)]
        idempotence = [a for a in equations if _says_idempotent(a, target)]
        if idempotence:
            own = [b.atom for b in bounds if bare(b.atom.left) is target]
            self._drop(*symmetry, *idempotence, *own)
            return self._projector(target, orthogonal=bool(symmetry or own))
        if bounds:
            self._drop(*symmetry, *(bound.atom for bound in bounds))
            return self._within(target, bounds)
        if symmetry:
            self._drop(*symmetry)
            return _symmetric_part(target)
        for atom in equations:
            if _says_orthonormal(atom, target):
                self._drop(atom)
                return self._orthonormal(target, by_rows=target @ target.T in _sides(atom))
            # It needs a full rank, which the general linear solver can do without.
            if (formula := _one_sided(target, atom)) and self._rng.random() < 0.9:
                self._drop(atom)
                return formula
        return None

    def _drop(self, *met: Atom) -> None:
        self._atoms = [atom for atom in self._atoms if atom not in met]

    def _assign(self, target: Term, formula: Term) -> None:
        self._atoms = [
            atom._replace(
                left=substitute(atom.left, {target: formula}),
                right=substitute(atom.right, {target: formula}),
            )
            for atom in self._atoms
        ]
        self.steps.append(Step("assign", (target,), (Atom(target, "==", formula),)))
        if target not in formula.free:
            self.built |= {target}

    def _equate(self, free: list[Term], fixed: set[Term]) -> None:
        """A matrix that cannot be isolated, as in psd(A + A.T), is left to the linear solver."""
        for atom in [a for a in self._atoms if a.relation in _DEFINITE and not a.loops]:
            linear = [v for v in free if degree(atom.left, (v,), self._chart) == 1]
            # A factor keeps its shape as the indices vary, so its size must be one that is fixed.
            if linear and atom.left.type.sizes[0].free <= fixed:
                self._atoms.append(Atom(atom.left, "==", self._gram(atom)))

    def _draw(self, factor: Factor) -> Term:
        self.factors.append(factor)
        return factor.symbol

    def _new(self, kind: str, *sizes: Term) -> Term:
        return variable(f"factor {len(self.factors)}", kind, *sizes)

    def _columns(self, size: Term) -> Term:
        return self._draw(Factor(self._new("matrix", size, size), "columns"))

    def _gram(self, definite: Atom) -> Term:
        size, strict = definite.left.type.sizes[0], definite.relation == "pd"
        columns = self._columns(size)
        weights = Factor(self._new("vector", size), "positive weights" if strict else "weights")
        return columns @ _diagonal(self._draw(weights)) @ columns.T

    def _projector(self, target: Term, *, orthogonal: bool) -> Term:
        """The switches keep some columns of the basis, so one shape serves for every rank."""
        size = target.type.sizes[0]
        kept = _diagonal(self._draw(Factor(self._new("vector", size), "switches")))
        basis = self._columns(size) @ kept
        dual = basis if orthogonal else self._columns(size) @ kept
        return basis @ make("inv", dual.T @ basis + (make("identity", size) - kept)) @ dual.T

    def _orthonormal(self, target: Term, *, by_rows: bool) -> Term:
        """Cayley's transform gives a rotation with no roots."""
        size, count = target.type.sizes[:: -1 if by_rows else 1]
        columns, identity = self._columns(size), make("identity", size)
        skew = columns - columns.T
        axes = self._draw(Factor(self._new("matrix", size, count), "axes"))
        turned = (identity - skew) @ (make("inv", identity + skew) @ axes)
        return turned.T if by_rows else turned

    def _within(self, target: Term, bounds: list[_Bound]) -> Term:
        """Of several bounds on one side, one is built on. Zero is most often the weakest."""
        rng = self._rng
        near, *rest = sorted(bounds, key=lambda b: rng.random() + 0.6 * _is_zero(b.edge))
        far = next((bound for bound in rest if bound.is_lower != near.is_lower), None)
        if far is None:
            isolated = _isolate(target, near.atom.left, self._gram(near.atom))
            assert isolated is not None
            return isolated[0]
        low, high = (near, far) if near.is_lower else (far, near)
        room = _less(high.edge, low.edge)
        self._atoms.append(Atom(room, "pd", zero_like(room)))
        start = rng.choice((near, far))
        gram = self._gram(start.atom)
        part = _symmetric_part(gram @ make("inv", room + gram) @ room)
        return _plus(start.edge, part) if start.is_lower else start.edge - part


def _diagonal(vector: Term) -> Term:
    return make("diag", make("outer", vector, make("ones", *vector.type.sizes)))


def _symmetric_part(matrix: Term) -> Term:
    return (matrix + matrix.T) / 2


def _is_zero(term: Term) -> bool:
    return term.op == "zero"


def _plus(left: Term, right: Term) -> Term:
    return right if _is_zero(left) else left + right


def _less(left: Term, right: Term) -> Term:
    return left if _is_zero(right) else left - right


def _isolate(target: Term, term: Term, value: Term) -> tuple[Term, bool] | None:
    """The target at which `term` has this value, and whether it rises with the value.

    A scalar is taken to be positive unless it is a negative number.
    """
    term = bare(term)
    if term is target:
        return value, True
    holders = [part for part in term.args if target in part.free]
    if len(holders) != 1 or holders[0].type.kind != "matrix":
        return None
    first, last, rises = term.args[0], term.args[-1], True
    other = last if holders[0] is first else first
    match term.op:
        case "add":
            value = value - other
        case "sub" if other is last:
            value = _plus(value, other)
        case "sub":
            value, rises = _less(other, value), False
        case "inv" if _is_zero(value):
            pass  # an inverse is definite just when the matrix is
        case "neg" | "inv" | "transpose":
            value, rises = make(term.op, value), term.op == "transpose"
        case "mul" | "div":
            value = value / other if term.op == "mul" else other * value
            rises = (constant(other) or 1) > 0
        case _:
            return None
    found = _isolate(target, holders[0], value)
    return found and (found[0], found[1] == rises)


def _defines(atom: Atom) -> bool:
    """Whether an equation gives one of its sides outright, as A == S + k*I does."""
    pairs = ((bare(atom.left), atom.right), (bare(atom.right), atom.left))
    return atom.relation == "==" and any(a.op == "var" and a not in b.free for a, b in pairs)


def _sides(equation: Atom) -> set[Term]:
    left, right = bare(equation.left), bare(equation.right)
    return set(map(bare, left.args)) if left.op == "sub" and _is_zero(right) else {left, right}


def _says_symmetric(equation: Atom, target: Term) -> bool:
    sides = _sides(equation)
    return sides == {target, target.T} or _says_idempotent(equation, target, by_transpose=True)


def _says_idempotent(equation: Atom, target: Term, *, by_transpose: bool = False) -> bool:
    """P'P = P says both that P is idempotent and that it is symmetric."""
    if target not in (sides := _sides(equation)) or len(set(target.type.sizes)) > 1:
        return False
    squares = {target.T @ target, target @ target.T}
    squares |= set() if by_transpose else {target @ target, make("pow", target, 2)}
    return not sides.isdisjoint(squares)


def _says_orthonormal(equation: Atom, target: Term) -> bool:
    sides, grams = _sides(equation), (target.T @ target, target @ target.T)
    return any(sides == {gram, make("identity", gram.type.sizes[0])} for gram in grams)


def _one_sided(target: Term, equation: Atom) -> Term | None:
    """The nearest solution of target @ M == C or M @ target == C, if M has a one-sided inverse."""
    for product, wanted in ((equation.left, equation.right), (equation.right, equation.left)):
        if bare(product).op != "matmul" or target in wanted.free:
            continue
        left, right = bare(product).args
        gap = wanted - product
        for own, turned in ((target, False), (target.T, True)):
            if left is own and target not in right.free:
                change = gap @ make("inv", right.T @ right) @ right.T
            elif right is own and target not in left.free:
                change = left.T @ make("inv", left @ left.T) @ gap
            else:
                continue
            return target + (change.T if turned else change)
    return None
