"""Compare sums term by term.

Traces and inner products become sums over the eigenvectors, or over the SNR directions. Where the
terms alone do not show a sign, a multiple of another constraint is added first.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from verify.kernel.formulas import (
    ANY_SIGN,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    SIGNS,
    ZERO,
    Formula,
    Literal,
)
from verify.kernel.logic import negate
from verify.kernel.polynomials import Poly, Ratio, coefficients
from verify.kernel.spectrum import is_filter
from verify.kernel.words import Word
from verify.language import Term
from verify.language.derivative import times
from verify.language.rewrite import apply
from verify.language.terms import OLS, QSTAR, P, S, compare, make, number, subterms, variable
from verify.language.typing_rules import same_size
from verify.prove.algebra import evaluated, fraction, ratio_term, tidy, total, variables_of
from verify.prove.context import Context, Effort
from verify.prove.lines import Line, axiom, derived, fact
from verify.prove.patterns import applied, shapes

Linear = dict[int | None, Ratio]
"""A coefficient for each atom that is written as a sum, and under None the rest."""


_PASSES = 4
_RANK_ONE = ("rank-one", "rank-one-semidefinite")


class Target(NamedTuple):
    """An expression that the goal gives a sign, which the terms may contradict."""

    value: Ratio
    signs: int


class Summed(NamedTuple):
    total: Term
    lines: list[Line]


class Termwise:
    def __init__(self, context: Context, effort: int, basis: str) -> None:
        self.context, self.translator, self.effort = context, context.translator, effort
        self.basis = basis
        self.ring = self.translator.ring

    def refute(self) -> Line | None:
        found = [(self._linear(target.value), target.signs) for target in self._targets()]
        targets = [(form, signs) for form, signs in found if form]
        # A bound on a whole sum, such as the length of beta, bounds each of its terms.
        for form, _ in targets[1:]:
            self._bound_atoms(form)
        for _ in range(_PASSES if targets else 0):
            before = len(self.context.lines)
            for form, signs in self._attempts(targets):
                if contradiction := self._attempt(form, signs):
                    return contradiction
                if len(self.context.lines) > before:
                    break
            else:
                self._bound_atoms(targets[0][0])
                if len(self.context.lines) == before:
                    break
                if contradiction := self.context.workspace.refute(self.context, Effort.LEMMAS):
                    return contradiction
        return None

    def _attempts(self, targets: list[tuple[Linear, int]]) -> Iterator[tuple[Linear, int]]:
        yield from targets
        pairs = list(permutations(targets[:4], 2))
        trace = self.translator.variable_of(make("trace", S))
        if self.basis == "pc" and trace in self.context.atom_distance:
            # The eigenvalues less their mean sum to zero, which is a constraint that always holds.
            centred: Linear = {
                trace: self.ring.constant(1),
                None: -self.translator.scalar(make("trace", S)),
            }
            pairs += [(target, (centred, ZERO)) for target in targets[:2]]
        for (form, signs), (other, _) in pairs:
            for multiplier in self._multipliers(form, other):
                zero = self.ring.constant(0)
                both = {
                    a: form.get(a, zero) + multiplier * other.get(a, zero) for a in (*form, *other)
                }
                yield {atom: c for atom, c in both.items() if not c.is_zero}, signs

    def _bound_atoms(self, form: Linear) -> None:
        atoms = {*form, *(i for c in form.values() for i in variables_of(c))}
        for atom in sorted(a for a in atoms if a is not None and self._as_sum(a)):
            word = self.translator.atoms[atom].word
            if self.translator.atoms[atom].term.op == "sum" and self._show(
                {atom: self.ring.constant(1)}, "sum-zero", Effort.LEMMAS
            ):
                continue
            if self.translator.atoms[atom].term.op != "dot" or self._same_ends(word):
                bounds = self._show({atom: self.ring.constant(1)}, "sum-sign", Effort.LEMMAS)
                if bounds and self.translator.atoms[atom].term.op != "dot":
                    # Its first term may show that the sum is not zero.
                    self.context.add(axiom("instance", bounds.args[-1], bounds.args[-1].args[1]), 2)

    def _same_ends(self, word: Word) -> bool:
        return self.translator.alphabet.transposed(word)[0] == word[0]

    def _targets(self) -> list[Target]:
        """The goal's own comparisons come first, since they are the last to have been added."""
        context, root = self.context, self.context.root
        found: list[Target] = []
        near = [line for f, line in context.lines.items() if context.distance[f] <= 1]
        stated = [
            line.formula for line in near if line.sequent.assumptions and line.rule != "discharge"
        ]
        given = [line.formula for line in near if line.rule == "witness" or line.extra in _RANK_ONE]
        given += [
            line.formula
            for line in near
            if line.rule in ("lemma", "fact") and not context.distance[line.formula]
        ]
        for statement in (*reversed(given), *reversed(stated)):
            found += self._squared(statement)
            for literal in self._open_literals(self.translator.formula(statement)):
                summed = [f for f, _ in literal.factors if any(map(self._as_sum, f.degrees))]
                for factor in summed:
                    found.append(Target(self._normal_form(factor), root.sign(factor)))
                if (
                    len(summed) == 1
                    and root.sign(summed[0]) in (ANY_SIGN, NONZERO)
                    and literal.allowed != NONZERO
                ):
                    whole = self.ring.constant(1)
                    for factor, exponent in literal.factors:
                        whole *= self._normal_form(factor) ** (exponent % 2)
                    found.insert(-1, Target(whole, literal.allowed))
        return list({(t.value.key(), t.signs): t for t in found}.values())

    def _open_literals(self, formula: Formula) -> Iterator[Literal]:
        truth = self.context.root.truth
        if isinstance(formula, Literal):
            yield formula
        else:
            settled = [] if formula.every else [part for part in formula.parts if truth(part)]
            for part in settled[:1] or [p for p in formula.parts if truth(p) is not False]:
                yield from self._open_literals(part)

    def _squared(self, statement: Term) -> list[Target]:
        if statement.op != "compare" or not statement.args[0].type.is_scalar:
            return []
        if not any(term.op == "sqrt" for term in subterms(statement)):
            return []
        left, right = (self.translator.scalar(_square(side)) for side in statement.args)
        return [Target(left - right, SIGNS[statement.value])]

    def _normal_form(self, factor: Poly) -> Ratio:
        """The factor, with each atom that the matrix equations rewrite replaced by the result."""
        value = self.ring.ratio(factor.raw)
        for _ in range(60):
            index = next(
                (i for i in variables_of(value) if ("normal form", i) in self.context.done), None
            )
            if index is None:
                break
            equation = self.context.done["normal form", index].formula.args[-1]
            own = self.ring.ratio(self.ring.variable(index).raw)
            image = own - self.translator.scalar(equation.args[0] - equation.args[1])
            top, bottom = fraction(value)
            value = evaluated(top, index, image) / evaluated(bottom, index, image)
        return value

    def _as_sum(self, index: int) -> tuple[str, dict[str, Term]] | None:
        """The fact that writes an atom as a sum in this basis, and the values for that fact."""
        atom = self.translator.atoms[index]
        if atom.term.op == "sum":
            return "", {}
        if atom.term.op == "trace" and self.basis == "pc" and atom.term.args[0].type == S.type:
            return "trace", {"A": atom.term.args[0]}
        if atom.term.op != "dot":
            return None
        first, *middle, last = shapes(self.translator, atom)[0]
        if self.basis == "snr":
            names = {t.name if t.op in ("named", "var") else t.op for t in (first, last)}
            if middle or not names <= {"pls", OLS.name}:
                return None
            return "snr-parseval", {"x": first, "z": last, "q": QSTAR}
        if "pc" in (first.op, last.op) or first.type != OLS.type or not all(map(is_filter, middle)):
            return None
        return "parseval", {"x": first, "z": applied(middle, last)}

    def _linear(self, value: Ratio) -> Linear:
        """Take as sums as many atoms as leaves the expression linear, the latest first."""
        top, bottom = fraction(value)
        below = variables_of(self.ring.ratio(bottom))
        scale = self.ring.ratio(bottom) ** -1
        form: Linear = {}
        held = set(below)
        atoms = [index for index in variables_of(self.ring.ratio(top)) if self._as_sum(index)]
        for index in sorted(
            atoms, key=lambda i: (self.translator.atoms[i].term.depth, i), reverse=True
        ):
            parts = coefficients(top, index)
            if len(parts) > 1 and index not in held:
                slope = (top - parts[0]) / self.ring.variable(index).raw
                top, form[index] = parts[0], self.ring.ratio(slope) * scale
                held.update(variables_of(form[index]))
        if form and not top.is_zero():
            form[None] = self.ring.ratio(top) * scale
        return form

    def _summed(self, form: Linear) -> Summed:
        """The expression as one sum, with the lines that show it to be that."""
        lines, sums = [], {}
        for index in form:
            if index is not None and (found := self._as_sum(index)):
                name, values = found
                sums[index] = self.translator.atoms[index].term
                if name:
                    lines.append(fact(name, **values))
                    sums[index] = _conclusion(lines[-1]).args[1]
        _, start, stop = next(iter(sums.values())).args
        ranges = [each.args[1:] for each in sums.values()]
        if not all(same_size(start, low) and same_size(stop, high) for low, high in ranges):
            start, stop = number(1), (P if self.basis == "pc" else QSTAR) + 1
        parts = []
        for index, each in sums.items():
            if not (same_size(start, each.args[1]) and same_size(stop, each.args[2])):
                lines.append(axiom("sum-range", each, start, stop))
                each = _conclusion(lines[-1]).args[1]
            parts.append(ratio_term(self.translator, form[index]) * each)
        if None in form:
            share = ratio_term(self.translator, form[None] / self.translator.scalar(stop - start))
            lines.append(fact("constant-sum", c=share, l=start, m=stop))
            parts.append(_conclusion(lines[-1]).args[0])
        lines.append(axiom("sum-linearity", total(parts), start, stop))
        return Summed(lines[-1].formula.args[1], lines)

    def _multipliers(self, form: Linear, other: Linear) -> Iterator[Ratio]:
        """Multiples of a constraint that make the terms flat at their mean, or cancel a constant."""
        index = variable("each", "int")
        eigenvalue = self.translator.variable_of(make("lam", index))
        if self.basis == "pc" and None in other:
            own, line = (
                self.translator.scalar(apply(self._summed(f).total.args[0], index))
                for f in (form, other)
            )
            parts = coefficients(fraction(line)[0], eigenvalue)
            moving = {i for i in variables_of(own) if index in self.translator.atoms[i].term.free}
            if len(parts) == 2 and eigenvalue in moving:
                mean = -self.ring.ratio(parts[0]) / self.ring.ratio(parts[1])
                top, bottom = (
                    raw.subs(dict.fromkeys(moving - {eigenvalue}, 0)) for raw in fraction(own)
                )
                slope = top.derivative(eigenvalue) * bottom - top * bottom.derivative(eigenvalue)
                level = evaluated(bottom, eigenvalue, mean)
                if not level.is_zero and not slope.is_zero():
                    steepness = self.ring.ratio(parts[1]) / self.ring.ratio(fraction(line)[1])
                    multiplier = -evaluated(slope, eigenvalue, mean) / level**2 / steepness
                    if not any(
                        index in self.translator.atoms[i].term.free
                        for i in variables_of(multiplier)
                    ):
                        yield multiplier
        for shared in dict.fromkeys((None, *form)):
            if shared in form and shared in other and (shared is None or len(other) == 2):
                yield -form[shared] / other[shared]

    def _attempt(self, form: Linear, signs: int) -> Line | None:
        """Show that the terms have a sign opposite to the one that the goal gives their sum."""
        if not form.keys() - {None}:
            return None
        refute = self.context.workspace.refute
        if signs in (NONZERO, ANY_SIGN) and self._show(form, "sum-zero", self.effort):
            return refute(self.context, Effort.LEMMAS)
        for sign, needed in ((1, NEGATIVE), (-1, POSITIVE)):
            if signs & needed or signs == ZERO:
                scaled = {atom: c * self.ring.constant(sign) for atom, c in form.items()}
                if bounds := self._show(scaled, "sum-sign", self.effort):
                    return refute(self.context, Effort.LEMMAS) or self._strictly(bounds)
        return None

    def _show(self, form: Linear, rule: str, effort: int) -> Term | None:
        """Try one rule on the expression as a sum. Gives the rule's conclusion if that is new."""
        context = self.context
        key = rule, frozenset((atom, c.key()) for atom, c in form.items())
        is_new = context.first_time("termwise", key, effort, len(context.lines))
        if ("shown", key) in context.done or not is_new:
            return None
        summed = self._summed(form)
        conclusion = axiom(rule, summed.total)
        each = context.prove(negate(conclusion.formula.args[0]), effort)
        if each is None:
            return None
        context.done["shown", key] = None
        # One equation stands for all the bookkeeping, which would slow every later step.
        atoms = self.translator.atoms
        parts = [
            times(ratio_term(self.translator, c), number(1) if a is None else atoms[a].term)
            for a, c in form.items()
        ]
        equation = context.prove(
            compare(total(parts), "==", summed.total), Effort.LEMMAS, *summed.lines
        )
        if equation is None:
            return None
        for line in (equation, derived("resolve", [conclusion, each])):
            context.add(line, 2)
        return _conclusion(conclusion)

    def _strictly(self, conclusion: Term) -> Line | None:
        """One positive term makes the sum positive."""
        _, start, stop = conclusion.args[-1].args
        indices = [start, tidy(self.translator, stop - 1)]
        for atom in list(self.context.atom_distance):
            if not self.context.atom_distance[atom]:
                letters = shapes(self.translator, self.translator.atoms[atom])[0]
                indices += [t.args[-1] for t in letters if t.op in ("named", "lam", "pc", "sum")]
        for index in list({self.translator.key(i): i for i in indices}.values())[:5]:
            case = self.context.copy()
            case.add(axiom("instance", conclusion.args[-1], index))
            if found := case.workspace.refute(case, Effort.LEMMAS):
                return found
        # If the sum must vanish, so must each term, which the next comparison can use.
        if line := self.context.prove(compare(conclusion.args[0].args[0], "<=", 0), Effort.SIGNS):
            self.context.add(line, 2)
        return None


def _conclusion(line: Line) -> Term:
    """The last thing that a fact or an axiom concludes."""
    formula = line.formula
    formula = formula.args[-1] if formula.op == "or" else formula
    return formula.args[-1] if formula.op == "and" and line.rule == "fact" else formula


def _square(term: Term) -> Term:
    match term.op, term.args:
        case "sqrt", (inner,):
            return inner
        case "abs", (inner,):
            return _square(inner)
        case (("mul" | "div"), parts):
            return make(term.op, *map(_square, parts))
    return term * term
