"""Plans: which symbol to solve each condition for, and in what order.

Many plans fit one claim, and each batch draws its own. `S @ u == n*u` is solved for S by some and
for u by others. Some take one branch of an `or`, or sit on the edge of a `<=`. Some also solve
for the claim to be false, which is how a null set such as that of `!=` is reached.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from verify.language import Term
from verify.language.terms import INT, MIRRORED, NEGATED, S, X, make, number, zero_like
from verify.search.constraints.building import Builder
from verify.search.constraints.plans import Atom, Plan, Step, bare, degree
from verify.search.problem import Problem


def draw_plan(
    problem: Problem, chart: str, rng: Random, *, against: bool = False, afresh: bool = False
) -> Plan:
    """With `against`, the plan also aims at the claim's failure.

    One that starts `afresh` may build matrices from factors. Any other mends a given point.
    """
    reader = _Reader(rng, edges=rng.random() < (0.6 if against else 0.15))
    atoms = [atom for c in problem.data_conditions for atom in reader.atoms(c, True)]
    if against:
        atoms += reader.atoms(problem.claim.body, False)
    elif afresh and (body := bare(problem.claim.body)).op == "implies":
        # Chance never meets a premise on matrices, and a case that misses it tests nothing.
        premises = [a for a in reader.atoms(body.args[0], True) if a.left.type.kind == "matrix"]
        atoms += premises if premises and rng.random() < 0.9 else []
    builder = Builder(atoms, chart, rng)
    if afresh:
        builder.build(problem.unknowns)
    plan = _arrange(problem, chart, builder, rng)._replace(picks=tuple(reader.picks))
    if reader.edges and any(step.kind == "curved" for step in plan.steps) and rng.random() < 0.9:
        # A curved edge seldom pays its way.
        return draw_plan(problem, chart, rng, against=against, afresh=afresh)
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
            case (("pd" | "psd"), (matrix,)) if truth:
                yield Atom(matrix, term.op, zero_like(matrix), loops)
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


@lru_cache(maxsize=512)
def _cleared(atom: Atom) -> Atom:
    """An equation without its outermost roots and denominators."""
    left, right = atom.left, atom.right
    if "sqrt" in (bare(left).op, bare(right).op):
        left, right = (
            bare(side).args[0] if bare(side).op == "sqrt" else side * side for side in (left, right)
        )
    for _ in range(2):
        if bare(left).op == "div":
            left, right = bare(left).args[0], bare(left).args[1] * right
        left, right = right, left
    return atom._replace(left=left, right=right)


def _arrange(problem: Problem, chart: str, builder: Builder, rng: Random) -> Plan:
    """Choose the steps from the last to the first, so that none undoes an earlier equation."""
    atoms = builder.comparisons
    signs = {atom: v for atom in atoms if (v := _kept_positive(atom))}
    equations = [atom for atom in atoms if atom.relation == "=="]
    bounds = [atom for atom in atoms if atom.relation != "=="]
    weights = [factor.symbol for factor in builder.factors if factor.holds.endswith("weights")]
    waiting = [v for v in (*problem.unknowns, *weights) if v not in builder.built]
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
        step = min(options, key=lambda s: _awkwardness(s, weights) + 3 * rng.random() ** 2)
        steps.append(step)
        waiting = [v for v in waiting if v not in step.targets]
        equations = [a for a in equations if not degree(a.residual, step.targets, chart)]
        bounds = [atom for atom in bounds if atom not in step.atoms]
    in_order = tuple(reversed([*builder.steps, *steps]))
    return Plan(in_order, frozenset(signs.values()), (), tuple(builder.factors), builder.built)


def _kept_positive(atom: Atom) -> Term | None:
    for name, relation, bound in (atom[:3], (atom.right, MIRRORED[atom.relation], atom.left)):
        if name.op == "var" and relation in (">", ">=") and bound is number(0):
            return name
    return None


def _awkwardness(step: Step, weights: list[Term]) -> float:
    base = {"assign": 0, "diagonal": 0, "bounds": 0, "linear": 1, "curved": 3.5}[step.kind]
    target = step.targets[0]
    base += 2 * (target in weights)  # solving for them may make them negative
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
