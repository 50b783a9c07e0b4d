"""Set a claim up as a goal, with what its written proof asks for, and find its lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from verify.kernel.logic import conditions_met, counterexample, either, negate
from verify.kernel.spectrum import is_filter
from verify.kernel.theorems import induction_hypothesis
from verify.language import Claim, Term
from verify.language.rewrite import substitute, transform
from verify.language.terms import (
    OLS,
    N,
    P,
    S,
    compare,
    conjuncts,
    make,
    number,
    subterms,
    variable,
)
from verify.language.typing_rules import INT, IllFormed, linear_form
from verify.prove.context import Context, Effort, Lemma, Workspace
from verify.prove.lines import Line, assume, axiom, derived, fact
from verify.prove.squares import last_resort
from verify.prove.statements import mark_split
from verify.prove.tactics import refute

Induction = tuple[Term, bool, Term]
"""The index, whether it runs upward, and the bound that it starts from."""


@dataclass(frozen=True)
class Plan:
    induction: Induction | None = None
    opened: tuple[str, ...] = ()
    """Names, such as pls, to replace by their definitions."""
    cases: tuple[Term, ...] = ()
    given: tuple[Line, ...] = ()
    above: int = 0
    effort: Effort = Effort.SIGNS
    fuel: int = 10_000


def induction_on(claim: Claim, index: Term, upward: bool) -> Induction | None:
    """Induction that starts from the bound which the conditions put on the index, if they do."""
    for part in conjuncts(counterexample(claim)):
        if part.op == "compare" and part.value not in ("==", "!="):
            low, high = part.args[:: 1 if part.value[0] == "<" else -1]
            if low.type == high.type == INT:
                gap = high - low - int(len(part.value) == 1)
                if linear_form(gap).get(index) == (1 if upward else -1):
                    rest = substitute(gap, {index: number(0)})
                    return index, upward, -rest if upward else rest
    return None


def find_lines(claim: Claim, plan: Plan, lemmas: Sequence[Lemma]) -> Line | None:
    context = Context(
        Workspace(
            lemmas,
            refute,
            plan.fuel,
            last_resort=last_resort if plan.effort >= Effort.SUMS else None,
        )
    )
    context.add(fact("model"))
    if plan.above:
        context.add(assume(compare(P, ">", plan.above)))
    stated = conjuncts(counterexample(claim))
    lines = [*_about_letters(stated), *plan.given, *map(assume, stated)]
    if plan.induction:
        index, upward, _ = plan.induction
        hypothesis = assume(induction_hypothesis(claim, *plan.induction))
        earlier = axiom("instance", hypothesis.formula, index - 1 if upward else index + 1)
        lines.insert(0, derived("resolve", [earlier, hypothesis]))
    for name in plan.opened:
        for term in subterms(*(line.formula for line in lines)):
            if term.is_builtin(name):
                lines = _rewritten(lines, axiom("definition", term), term, term.args[0])
    lines = _substituted(lines)
    goal = set(conjuncts(counterexample(claim))) - set(conjuncts(conditions_met(claim)))
    for line in lines:
        if line.rule == "fact" and line.extra.startswith("rank-one"):
            mark_split(context, line)
        context.add(line, goal=not line.sequent.assumptions.isdisjoint(goal))
    for statement in plan.cases:
        if line := context.prove(either(statement, negate(statement)), Effort.SIGNS):
            context.cases.insert(0, line)
    return context.close() if plan.effort == Effort.SIGNS else refute(context, plan.effort)


def _about_letters(stated: list[Term]) -> list[Line]:
    """The facts that say what `diag` and `ones` mean, where the claim has them."""
    parts = list(subterms(*stated))
    lines = [fact("diagonal-trace", A=t.args[0]) for t in parts if t.op == "diag"]
    for matrix, axis in product(*([t for t in parts if t.op == op] for op in ("diag", "unit"))):
        if matrix.type.sizes[0] is axis.args[1]:
            lines.append(fact("diagonal", A=matrix.args[0], j=axis.args[0]))
    if any(t.op == "pd" and not is_filter(t.args[0]) for t in parts):
        # x'A⁻¹x beside a claim of definiteness suggests how to split the matrix.
        for term in parts:
            if term.op == "dot" and term.args[1].op == "matmul":
                (x, (inverse, other)) = term.args[0], term.args[1].args
                if other is x and inverse.op == "inv" and not is_filter(inverse):
                    lines.append(fact("rank-one", A=inverse.args[0], c=number(1), x=x))
    return lines + ([fact("ones")] if make("ones", N) in parts else [])


def _substituted(lines: list[Line]) -> list[Line]:
    """Where a condition gives a variable or a diagonal a value, write that value throughout."""
    for position in range(len(lines)):
        formula = lines[position].formula
        if (
            formula.op == "compare"
            and formula.value == "=="
            and lines[position].sequent.assumptions
        ):
            for old, new in (formula.args, formula.args[::-1]):
                replaceable = old.op == "diag" or (old.op == "var" and old not in (P, N, S, OLS))
                if (
                    replaceable
                    and old not in subterms(new)
                    and (old.type != INT or new.type == INT)
                ):
                    lines = _rewritten(lines, lines[position], old, new)
                    break
    return lines


def _rewritten(lines: list[Line], equation: Line, old: Term, new: Term) -> list[Line]:
    hole = variable("hole", old.type.kind, *old.type.sizes)

    def one(line: Line) -> Line:
        try:
            body = transform(line.formula, lambda term: hole if term is old else term)
            if line is equation or body is line.formula:
                return line
            # Congruence runs from the equation's left side; the other way is its contrapositive.
            body = body if equation.formula.args[0] is old else negate(body)
            rule = axiom("congruence", make("lambda", hole, body), *equation.formula.args)
        except IllFormed:
            return line
        parts = [derived("part", [line], part) for part in conjuncts(line.formula)]
        return derived("resolve", [rule, equation, *parts])

    return [one(line) for line in lines]
