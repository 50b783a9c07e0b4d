"""Plans: which symbol to solve each condition for, and in what order.

Many plans fit one claim, and each batch draws its own. `S @ u == n*u` is solved for S by some and
for u by others. Some take one branch of an `or`, or sit on the edge of a `<=`. Some also solve
for the claim to be false, which is how a null set such as that of `!=` is reached.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from verify.language import Term
from verify.language.terms import (
    INT,
    MIRRORED,
    NEGATED,
    OLS,
    S,
    X,
    Y,
    make,
    number,
)
from verify.search.problem import Problem

CURVED = 3
"""The degree given to anything past a quadratic, or not a polynomial at all."""
_LINEAR_OPS = {"add", "sub", "neg", "transpose", "trace", "diag", "vector", "matrix", "resize"}


class Atom(NamedTuple):
    """`left relation right`, for each value of the index of each `all` in `loops`."""

    left: Term
    relation: str
    right: Term
    loops: tuple[Term, ...] = ()

    @property
    def residual(self) -> Term:
        return self.left - self.right


class Step(NamedTuple):
    kind: str
    """`assign`: the target is `right`. `diagonal`: its diagonal is that of `right`. `linear` and
    `curved`: equations in the targets. `bounds`: inequalities, linear in one scalar."""
    targets: tuple[Term, ...]
    atoms: tuple[Atom, ...]


class Plan(NamedTuple):
    steps: tuple[Step, ...]
    positive: frozenset[Term]
    """Scalars that are to be drawn with no minus sign."""
    picks: tuple[Term, ...]
    """The index of each `any` that the steps read: it is for the caller to pick."""

    @property
    def probed(self) -> list[Step]:
        """The dear steps, which take an evaluation for each coordinate."""
        return [step for step in self.steps if step.kind in ("linear", "curved")]

    @property
    def equations(self) -> Plan:
        return self._replace(steps=tuple(step for step in self.steps if step.kind != "bounds"))


def draw_plan(problem: Problem, chart: str, rng: Random, *, against: bool = False) -> Plan:
    """With `against`, the plan also aims at the claim's failure."""
    reader = _Reader(rng, edges=rng.random() < (0.6 if against else 0.15))
    atoms = [atom for c in problem.data_conditions for atom in reader.atoms(c, True)]
    if against:
        atoms += reader.atoms(problem.claim.body, False)
    plan = _arrange(problem, chart, atoms, rng)._replace(picks=tuple(reader.picks))
    if reader.edges and any(step.kind == "curved" for step in plan.steps) and rng.random() < 0.9:
        return draw_plan(problem, chart, rng, against=against)  # a curved edge seldom pays its way
    return plan


class _Reader:
    """Turns a statement into comparisons that would make it true, or false."""

    def __init__(self, rng: Random, *, edges: bool) -> None:
        self._rng, self.edges = rng, edges
        self.picks: list[Term] = []

    def atoms(self, term: Term, truth: bool, loops: tuple[Term, ...] = ()) -> Iterator[Atom]:
        wanted: list[tuple[Term, bool]] = []
        match term.op, term.args:
            case ("named", (inner, *_)) | ("guard", (_, inner)):
                wanted = [(inner, truth)]
            case "not", (inner,):
                wanted = [(inner, not truth)]
            case (("and" | "or"), parts):
                wanted = [(part, truth) for part in parts]
                if parts and truth == (term.op == "or"):
                    wanted = [self._rng.choice(wanted)]
            case "implies", (premise, conclusion):
                wanted = [(premise, not truth), (conclusion, truth)]
                wanted = [self._rng.choice(wanted)] if truth else wanted
            case "iff", (left, right):
                side = self._rng.random() < 0.5
                wanted = [(left, side), (right, side == truth)]
            case "if", (test, first, second):
                side = self._rng.random() < 0.5
                wanted = [(test, side), (first if side else second, truth)]
            case (("all" | "any"), (function, _, _)):
                index, body = function.args
                if truth == (term.op == "all"):
                    loops = (*loops, term)
                else:
                    self.picks.append(index)
                wanted = [(body, truth)]
            case "within", (inner, space) if truth:
                fitted = space @ (make("inv", space.T @ space) @ (space.T @ inner))
                yield Atom(inner, "==", fitted, loops)
            case "compare", (left, right) if not left.type == right.type == INT:
                relation = term.value if truth else NEGATED[term.value]
                on_edge = self.edges and self._rng.random() < 0.6
                if relation == "==" or (relation in ("<=", ">=") and on_edge):
                    yield Atom(left, "==", right, loops)
                elif relation != "!=":
                    yield Atom(left, relation, right, loops)
        for part, value in wanted:
            yield from self.atoms(part, value, loops)


def _bare(term: Term) -> Term:
    return _bare(term.args[0]) if term.op == "named" else term


@lru_cache(maxsize=512)
def _cleared(atom: Atom) -> Atom:
    """An equation without its outermost roots and denominators."""
    left, right = atom.left, atom.right
    if "sqrt" in (_bare(left).op, _bare(right).op):
        left, right = (
            _bare(side).args[0] if _bare(side).op == "sqrt" else side * side
            for side in (left, right)
        )
    for _ in range(2):
        if _bare(left).op == "div":
            left, right = _bare(left).args[0], _bare(left).args[1] * right
        left, right = right, left
    return atom._replace(left=left, right=right)


@lru_cache(maxsize=8192)
def degree(term: Term, targets: tuple[Term, ...], chart: str) -> int:
    """The degree of a term in the coordinates of these symbols, up to `CURVED`."""
    own = dict.fromkeys(targets, 1)
    if chart == "rows":
        own |= {S: 2, OLS: CURVED} if X in own else {OLS: 1} if Y in own else {}
    if term.free.isdisjoint(own):
        return 0
    if term.op == "var":
        return own.get(term, 0)
    if term.op in ("lam", "pc"):
        return CURVED if chart == "rows" else int(term.op == "lam")
    read = term.args[:1] if term.op == "named" else term.args
    inner = [degree(argument, targets, chart) for argument in read]
    match term.op:
        case "qstar":
            return 0
        case "mul" | "matmul" | "dot" | "outer":
            return min(sum(inner), CURVED)
        case "pow" if term.args[1].op == "num" and term.args[1].value >= 0:
            return min(inner[0] * int(term.args[1].value), CURVED)
        case "div" | "sum" if not any(inner[1:]):
            return inner[0]
        case "if" | "guard" | "compare" if not inner[0]:
            return max(inner)
        case op if op in _LINEAR_OPS or op in ("named", "lambda"):
            return max(inner)
    return CURVED if any(inner) else 0


def _arrange(problem: Problem, chart: str, atoms: list[Atom], rng: Random) -> Plan:
    """Choose the steps from the last to the first, so that none undoes an earlier equation."""
    signs = {atom: v for atom in atoms if (v := _kept_positive(atom))}
    equations = [atom for atom in atoms if atom.relation == "=="]
    bounds = [atom for atom in atoms if atom.relation != "=="]
    waiting = list(problem.unknowns)
    steps: list[Step] = []
    while equations or set(bounds) - set(signs):
        options = [
            step
            for target in waiting
            if (step := _step_for(target, waiting, equations, bounds, chart))
            and not set(step.atoms) <= set(signs)
        ]
        if not options:
            break
        step = min(options, key=lambda option: _awkwardness(option) + 3 * rng.random() ** 2)
        steps.append(step)
        waiting = [v for v in waiting if v not in step.targets]
        equations = [a for a in equations if not degree(a.residual, step.targets, chart)]
        bounds = [atom for atom in bounds if atom not in step.atoms]
    return Plan(tuple(reversed(steps)), frozenset(signs.values()), ())


def _kept_positive(atom: Atom) -> Term | None:
    for name, relation, bound in (atom[:3], (atom.right, MIRRORED[atom.relation], atom.left)):
        if name.op == "var" and relation in (">", ">=") and bound is number(0):
            return name
    return None


def _awkwardness(step: Step) -> float:
    base = {"assign": 0, "diagonal": 0, "bounds": 0, "linear": 1, "curved": 3.5}[step.kind]
    target = step.targets[0]
    return base + (target in (S, X)) + (target.name == "sigma2") + 0.5 * len(target.type.sizes)


def _step_for(
    target: Term, waiting: list[Term], equations: list[Atom], bounds: list[Atom], chart: str
) -> Step | None:
    targets: tuple[Term, ...] = (target,)
    own = [atom for atom in equations if degree(atom.residual, targets, chart)]
    if not own:
        linear = tuple(atom for atom in bounds if degree(atom.residual, targets, chart) == 1)
        return Step("bounds", targets, linear) if linear and target.type.is_scalar else None
    if len(own) == 1 and (direct := _direct_step(target, own[0], chart)):
        return direct
    if len(own) > 1 and target.type.is_scalar:
        # Several equations need as many unknowns.
        shared = {v for atom in own for v in atom.residual.free if v.type.is_scalar}
        targets = tuple(v for v in waiting if v in shared)
        own = [atom for atom in equations if degree(atom.residual, targets, chart)]
    cleared = tuple(map(_cleared, own))
    for form in (tuple(own), cleared):
        if all(degree(atom.residual, targets, chart) <= 1 for atom in form):
            return Step("linear", targets, form)
    return Step("curved", targets, cleared)


def _direct_step(target: Term, atom: Atom, chart: str) -> Step | None:
    if atom.loops or (target is S and chart != "full"):
        return None
    for side, other in ((atom.left, atom.right), (atom.right, atom.left)):
        if not degree(other, (target,), chart):
            if side is target:
                return Step("assign", (target,), (Atom(side, "==", other),))
            if target is S and side is make("diag", S):
                return Step("diagonal", (target,), (Atom(side, "==", other),))
    return None
