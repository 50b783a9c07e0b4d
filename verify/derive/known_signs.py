"""The sign of a rational function where the conditions hold.

This only steers how a result is simplified; the kernel then proves the result or does not.
Each bounded quantity is written through a positive one (0 < d < 1 as t/(1 + t)), and a polynomial
whose coefficients then agree in sign has that sign. Each closed end is a case of its own.
"""

from collections.abc import Iterable
from typing import NamedTuple

import sympy

from verify.derive.closed_forms import ONE, ZERO, Atom, Expr, as_fraction, factored, scalar, tidy
from verify.language.rewrite import apply
from verify.language.terms import SIGMA2, N, P, S, Term, conjuncts, number

_MOST_CASES = 64


class Sign(NamedTuple):
    direction: int
    """1 or -1, or 0 if it is not known."""
    strict: bool


UNKNOWN = Sign(0, False)


class _Bound(NamedTuple):
    value: Expr
    closed: bool


class Region:
    def __init__(self, conditions: Iterable[Term], eigenvalue: Atom) -> None:
        self._lower: dict[Expr, _Bound] = {}
        self._upper: dict[Expr, _Bound] = {}
        self._signs: dict[Expr, Sign] = {}
        self._stated: list[tuple[Expr, bool]] = []
        for link in (link for condition in conditions for link in conjuncts(condition)):
            if link.op == "all" and link.args[1:] == (number(1), P + 1):
                link = apply(link.args[0], *eigenvalue.term.args)
            if link.op == "compare" and link.args[0].type.is_scalar and link.value != "!=":
                difference = scalar(link.args[0] - link.args[1])
                relations = ("<=", ">=") if link.value == "==" else (link.value,)
                self._stated += [
                    (-difference if "<" in r else difference, "=" in r) for r in relations
                ]
        atoms = {atom for gap, _ in self._stated for atom in gap.free_symbols}
        for atom in sorted(atoms, key=lambda a: repr(a.term)):
            if atom.term.op == "lam" and atom.term.args[0] is P:
                self._lower[eigenvalue] = _Bound(atom, True)
            elif atom.term.op == "lam" and repr(atom.term.args[0]) == "1":
                self._upper[eigenvalue] = _Bound(atom, True)
        # Conditions on one quantity come first, so that k1 > 0 is known before k > k1 is read.
        placed: list[Expr] = []
        for gap, closed in sorted(self._stated, key=lambda pair: len(pair[0].free_symbols)):
            new = gap.free_symbols.difference(placed)
            placed += sorted(new, key=lambda a: (_is_free(a.term), repr(a.term)))
            movable = [a for a in placed if a in gap.free_symbols]
            if movable:
                self._bound(
                    max(movable, key=lambda a: (_is_free(a.term), placed.index(a))), gap, closed
                )

    def _bound(self, atom: Expr, gap: Expr, closed: bool) -> None:
        slope = gap.diff(atom)
        if slope.is_Rational and slope != 0:
            side = self._lower if slope > 0 else self._upper
            value = tidy(atom - gap / slope)
            old = side.get(atom)
            tighter = old is None or not (value - old.value).is_Rational
            if tighter or (old and ((value - old.value) * slope, not closed) > (0, False)):
                side[atom] = _Bound(value, closed)

    def sign(self, expr: Expr) -> Sign:
        found = factored(expr)
        direction, strict = (-1 if found.constant < 0 else 1), found.constant != 0
        for base, power in found.powers:
            own = self.of_factor(base)
            direction *= own.direction if power % 2 else 1
            strict &= own.strict or power < 0
        return Sign(direction, strict and direction != 0)

    def positive(self, expr: Expr) -> bool:
        return self.sign(expr) == Sign(1, True)

    def of_factor(self, base: Expr) -> Sign:
        if base not in self._signs:
            self._signs[base] = self._by_cases(base)
            for gap, closed in self._stated:
                if (
                    not self._signs[base].strict
                    and (ratio := tidy(gap / base)).is_Rational
                    and ratio
                ):
                    self._signs[base] = Sign(1 if ratio > 0 else -1, not closed)
        return self._signs[base]

    def _by_cases(self, base: Expr) -> Sign:
        pending, signs = [base], []
        while pending:
            expr = pending.pop()
            bounded = [a for a in expr.free_symbols if isinstance(a, Atom) and any(self._ends(a))]
            if bounded:
                pending += self._cases(expr, bounded)
            else:
                signs.append(_by_coefficients(expr))
            if len(pending) + len(signs) > _MOST_CASES or UNKNOWN in signs:
                return UNKNOWN
        directions = {sign.direction for sign in signs if sign and sign.direction}
        if len(directions) != 1:
            return UNKNOWN
        return Sign(directions.pop(), all(sign is not None and sign.strict for sign in signs))

    def _cases(self, expr: Expr, bounded: list[Expr]) -> list[Expr]:
        # A quantity goes before those that its bounds are written in.
        atom = max(bounded, key=lambda a: (self._depth(a), repr(a.term)))
        lower, upper = self._ends(atom)
        step = sympy.Dummy()
        if lower and upper:
            inside = (lower.value + upper.value * step) / (1 + step)
        else:
            inside = lower.value + step if lower else upper.value - step if upper else atom
        values = [inside, *(end.value for end in (lower, upper) if end and end.closed)]
        cases = (expr.xreplace({atom: value}) for value in values)
        return [case for case in cases if not case.has(sympy.zoo, sympy.nan)]

    def _depth(self, atom: Expr) -> int:
        ends = (end.value for end in self._ends(atom) if end)
        return max((1 + self._depth(a) for end in ends for a in end.free_symbols), default=0)

    def _ends(self, atom: Expr) -> tuple[_Bound | None, _Bound | None]:
        return self._lower.get(atom) or _natural_bound(atom.term), self._upper.get(atom)


def _is_free(term: Term) -> bool:
    return term.op == "var" and term not in (P, N, SIGMA2)


def _natural_bound(term: Term) -> _Bound | None:
    if term is N:
        return _Bound(ONE, False)
    if (
        term in (P, N - 1, SIGMA2)
        or term.op == "lam"
        or (term.op in ("trace", "det") and S in term.args)
    ):
        return _Bound(ZERO, False)
    if term.op == "sqrt":
        return _Bound(ZERO, term.args[0] is not SIGMA2)
    if term.op == "abs" or (term.is_builtin("norm", "norm2") and len(term.args) == 2):
        return _Bound(ZERO, True)
    return None


def _by_coefficients(expr: Expr) -> Sign | None:
    """Of a function of positive dummies and of atoms that may have any sign; None for zero."""
    atoms = list(expr.free_symbols)
    free = [at for at, atom in enumerate(atoms) if isinstance(atom, Atom)]
    try:
        top, bottom = as_fraction(expr, atoms)
    except ZeroDivisionError:
        return None
    if top.is_zero():
        return None
    monomials = list((top * bottom).terms())
    directions = {1 if number > 0 else -1 for _, number in monomials}
    if len(directions) > 1 or any(powers[at] % 2 for powers, _ in monomials for at in free):
        return UNKNOWN
    return Sign(
        directions.pop(), any(not any(powers[at] for at in free) for powers, _ in monomials)
    )
