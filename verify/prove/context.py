"""A set of lines from which a contradiction is sought, and what they show at a glance."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count
from typing import Any

from verify.budget import OutOfBudget
from verify.kernel.formulas import NONZERO, POSITIVE, TIMES, Formula, Literal, raised
from verify.kernel.logic import negate
from verify.kernel.polynomials import Poly, Ring
from verify.kernel.signs import Branch
from verify.kernel.spectrum import is_filter
from verify.kernel.translate import Translator
from verify.language import Term
from verify.language.terms import FALSE, TRUE, conjuncts, variable
from verify.prove.indices import IndexBounds, factors_in, is_index
from verify.prove.lines import Line, SignArgument, assume, by_sign, derived, named_witness
from verify.prove.patterns import Trigger
from verify.prove.refutation import LastResort, Stuck, find_refutation, settle_indices


class Effort(IntEnum):
    """How far to go for a goal. Each level adds to those below it."""

    SIGNS = -1
    LEMMAS = 0
    THOROUGH = 1
    SUMS = 2
    NESTED_SUMS = 3


@dataclass(frozen=True, eq=False)
class Lemma:
    """Something with instances: a fact, a step, a theorem, or an `all` among the hypotheses."""

    variables: tuple[Term, ...]
    triggers: tuple[Trigger, ...]
    instance: Callable[[Sequence[Term]], Line]


@dataclass
class Workspace:
    """What all the cases of one proof share."""

    lemmas: Sequence[Lemma]
    refute: Callable[[Context, int], Line | None]
    fuel: int
    translator: Translator = field(default_factory=Translator)
    names: Iterator[int] = field(default_factory=count)
    last_resort: LastResort | None = None
    _atoms: dict[Term, list[int]] = field(default_factory=dict)

    def atoms_in(self, formula: Term) -> list[int]:
        if formula not in self._atoms:
            factors = factors_in(self.translator.formula(formula))
            self._atoms[formula] = list(dict.fromkeys(i for f in factors for i in f.degrees))
        return self._atoms[formula]

    def spend(self, work: int) -> None:
        """Count work, not time, so that what is proved does not depend on the machine."""
        self.fuel -= work
        if self.fuel < 0:
            raise OutOfBudget("the attempt was given up")


class Root:
    """What follows from some formulas with no case split."""

    def __init__(self, ring: Ring, earlier: Root | None, new: Sequence[Formula]) -> None:
        self.branch = earlier.branch.copy() if earlier else Branch(ring)
        self.size = len(new) + (earlier.size if earlier else 0)
        for formula in new:
            self.branch.assume(formula)
        for step in settle_indices(self.branch):
            self.branch.apply(step)
        self._bounds = IndexBounds(self.branch)
        self._signs: dict[Poly, int] = {}

    def sign(self, factor: Poly) -> int:
        if factor not in self._signs:
            decide = self._bounds.deductions if is_index(self.branch, factor) else self.branch.sign
            self._signs[factor] = decide(factor)[0]
        return self._signs[factor]

    def truth(self, formula: Formula) -> bool | None:
        if isinstance(formula, Literal):
            signs = POSITIVE
            for factor, exponent in formula.factors:
                signs = TIMES[signs][raised(self.sign(factor), exponent)]
            return (
                None
                if signs & formula.allowed and signs & ~formula.allowed
                else bool(signs & formula.allowed)
            )
        truths = {self.truth(part) for part in formula.parts}
        decisive = not formula.every
        return decisive if decisive in truths else None if None in truths else formula.every


class Context:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.translator = workspace.translator
        self.lines: dict[Term, Line] = {}
        self.distance: dict[Term, int] = {}
        """How many rounds of lemmas lie between a line and the goal."""
        self.atom_distance: dict[int, int] = {}
        self.done: dict[tuple[Hashable, ...], Any] = {}
        self.cases: list[Line] = []
        """Disjunctions from the goal, whose cases are to be refuted one at a time."""
        self.contradiction: Line | None = None
        self._root: Root | None = None
        self._tried = 0

    def copy(self) -> Context:
        other = copy.copy(self)
        for name in ("lines", "distance", "atom_distance", "done", "cases"):
            setattr(other, name, copy.copy(getattr(self, name)))
        return other

    def first_time(self, *key: Hashable) -> bool:
        is_new = key not in self.done
        self.done.setdefault(key)
        return is_new

    def add(self, line: Line, distance: int = 0, *, goal: bool = False) -> None:
        formula = line.formula
        if formula is FALSE:
            self.contradiction = line
        elif formula.op == "and":
            for part in conjuncts(formula):
                self.add(derived("part", [line], part), distance, goal=goal)
        elif formula.op == "any" and self.first_time("named", formula):
            name = self.new_name("int")
            self.add(derived("resolve", [named_witness(formula, name), line]), distance, goal=goal)
        elif formula not in self.lines:
            self.lines[formula], self.distance[formula] = line, distance
            for index in self.workspace.atoms_in(formula):
                self.atom_distance[index] = min(distance, self.atom_distance.get(index, distance))
            if goal and formula.op == "or":
                self.cases.append(line)

    def new_name(self, kind: str, *sizes: Term) -> Term:
        return variable(f"new{next(self.workspace.names)}", kind, *sizes)

    @property
    def root(self) -> Root:
        if self._root is None or self._root.size < len(self.lines):
            new = list(self.lines)[self._root.size if self._root else 0 :]
            self._root = Root(
                self.translator.ring, self._root, [*map(self.translator.formula, new)]
            )
        return self._root

    def judge(self, statement: Term) -> bool | None:
        return self.root.truth(self.translator.formula(statement))

    def active_atoms(self) -> list[int]:
        root = self.root.branch
        factors = [*root.known, *(f for formula, _ in root.pending for f in factors_in(formula))]
        present = {index for factor in factors for index in factor.degrees}
        return [index for index in self.atom_distance if index in present]

    def close(self) -> Line | None:
        """Look for a contradiction by the sign rule alone."""
        if self.contradiction or self._tried == len(self.lines):
            return self.contradiction
        self._tried = len(self.lines)
        ring, lines = self.translator.ring, self._relevant()
        stated = [self.translator.formula(line.formula) for line in lines]
        try:
            steps, used = find_refutation(
                ring,
                stated,
                guesses=5,
                last_resort=self.workspace.last_resort,
                spend=self.workspace.spend,
            )
        except Stuck:
            return None
        argument = SignArgument(steps, self.translator, ring.used)
        self.contradiction = by_sign([lines[position] for position in used], argument)
        return self.contradiction

    def _relevant(self) -> list[Line]:
        """The lines, less the instances that only tell of an atom which no other line mentions."""
        atoms = {formula: self.workspace.atoms_in(formula) for formula in self.lines}
        mentions = Counter(index for own in atoms.values() for index in own)

        def is_idle(formula: Formula) -> bool:
            if isinstance(formula, Literal):
                own = (index for factor, _ in formula.factors for index in factor.degrees)
                return any(mentions[index] == 1 and self.atom_distance[index] for index in own)
            if not formula.every:
                return any(map(is_idle, formula.parts))
            stated = [p for p in formula.parts if getattr(p, "allowed", 0) != NONZERO]
            return bool(stated) and all(map(is_idle, stated))

        optional = [
            f for f, line in self.lines.items() if self.distance[f] and not line.sequent.assumptions
        ]
        while idle := [f for f in optional if f in atoms and is_idle(self.translator.formula(f))]:
            for formula in idle:
                mentions.subtract(atoms.pop(formula))
        return [self.lines[formula] for formula in atoms]

    def without_matrix_goals(self) -> Context:
        """For a side condition, which the main goal would only slow down."""
        lean = Context(self.workspace)
        for formula, line in self.lines.items():
            if not _is_matrix_goal(formula):
                lean.add(line, self.distance[formula])
        lean.done = {
            key: x
            for key, x in self.done.items()
            if key[0] in ("rule", "part", "opened", "named", "equation")
        }
        return lean

    def supposing(self, statement: Term, *given: Line) -> Context:
        case = self.copy()
        case.cases = []
        for line in given:
            case.add(line)
        case.add(assume(statement), goal=True)
        return case

    def prove(self, statement: Term, effort: int, *given: Line) -> Line | None:
        """A line that states this, using the given lines as well."""
        if statement in self.lines:
            return self.lines[statement]
        opposite = negate(statement)
        case = self.supposing(opposite, *given)
        found = case.close() if effort == Effort.SIGNS else self.workspace.refute(case, effort)
        return derived("discharge", [found], opposite) if found else None

    def live_literals(self) -> dict[Term, int]:
        """The statements, other than comparisons of numbers, that the lines may yet assert."""
        found: dict[Term, int] = {}

        def visit(formula: Term, distance: int, skipped: Term) -> None:
            if formula.op == "or":
                options = [part for part in formula.args if part is not skipped]
                truths = [self.judge(option) for option in options]
                if True in truths:
                    options = [options[truths.index(True)]]
                elif self.judge(skipped):
                    return
                for option in options:
                    if self.judge(option) is not False:
                        visit(option, distance, FALSE)
            elif formula.op == "and":
                for part in formula.args:
                    visit(part, distance, FALSE)
            elif is_structural(formula):
                found[formula] = min(distance, found.get(formula, distance))

        for formula, line in self.lines.items():
            # The premise of an axiom about a statement is no new occurrence of that statement.
            about = line.terms[0] if line.rule in ("instance", "witness") else TRUE
            if line.rule != "congruence" and has_structure(formula):
                visit(formula, self.distance[formula], negate(about))
        return found


def _is_matrix_goal(formula: Term) -> bool:
    if formula.op in ("and", "or", "not"):
        return any(map(_is_matrix_goal, formula.args))
    if formula.op == "compare":
        return bool(formula.args[0].type.sizes) and formula.value == "!="
    return formula.op in ("pd", "psd") and not is_filter(formula.args[0])


def is_structural(literal: Term) -> bool:
    return (
        literal.op != "compare" or bool(literal.args[0].type.sizes) or literal.args[0].op == "det"
    )


def has_structure(formula: Term) -> bool:
    if formula.op in ("and", "or"):
        return any(map(has_structure, formula.args))
    return is_structural(formula)
