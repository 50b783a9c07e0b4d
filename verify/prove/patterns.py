"""Find the instances of a lemma that bear on the atoms of a goal.

Matching is on normal forms, so it sees through how a claim happens to be written.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from verify.kernel.axioms import fits
from verify.kernel.logic import OPAQUE, normal_form
from verify.kernel.normal import Atom
from verify.kernel.tables import opaque
from verify.kernel.translate import Translator
from verify.kernel.words import LETTER_S
from verify.language import Claim, Term
from verify.language.rewrite import expand, substitute
from verify.language.terms import IDENTITY, S, conjuncts, make, number, subterms
from verify.language.typing_rules import INT, linear_form
from verify.prove.algebra import ratio_term, tidy, variables_of

Binding = dict[Term, Term]
Shape = tuple[Term, ...]
"""An inner product as its two vectors with the matrices between; anything else as itself."""


class Trigger(NamedTuple):
    """Patterns that must all be found before a lemma is used."""

    patterns: tuple[Shape, ...]
    on_letters: bool = False
    recurs: bool = False
    """The lemma brings in another atom like the one that called for it, and so could go on."""


def _letter_term(translator: Translator, letter: int) -> Term:
    """A letter's term, with every resolvent written as inv(S + k*I)."""
    term = translator.alphabet.letters[letter].term
    if term.op == "inv":
        inner = translator.array(term.args[0])
        if set(inner) == {(LETTER_S,), ()} and inner[(LETTER_S,)].as_constant() == 1:
            return make("inv", S + ratio_term(translator, inner[()]) * IDENTITY)
    return term


def shapes(translator: Translator, atom: Atom) -> list[Shape]:
    """An atom as it can be read: an inner product can be read from either end."""
    if atom.term.op != "dot":
        return [(atom.term,)]
    words = dict.fromkeys((atom.word, translator.alphabet.transposed(atom.word)))
    return [tuple(_letter_term(translator, letter) for letter in word) for word in words]


def applied(matrices: Sequence[Term], vector: Term) -> Term:
    for matrix in reversed(matrices):
        vector = matrix @ vector
    return vector


def shape_term(shape: Shape) -> Term:
    return shape[0] if len(shape) == 1 else make("dot", shape[0], applied(shape[1:-1], shape[-1]))


def signature(shape: Shape) -> tuple[str, ...]:
    return tuple(t.name if t.op in ("named", "var") else t.op for t in shape)


class Matcher:
    def __init__(self, translator: Translator, variables: Sequence[Term]) -> None:
        self.translator = translator
        self.variables = frozenset(variables)

    def bindings(
        self, patterns: Sequence[Shape], targets: Sequence[Shape], binding: Binding
    ) -> Iterator[tuple[Binding, list[Shape]]]:
        """Each way to find all the patterns, with the targets that they were found in."""
        if not patterns:
            yield binding, []
            return
        for target in targets:
            extended = dict(binding)
            if self._shape(patterns[0], target, extended):
                for complete, used in self.bindings(patterns[1:], targets, extended):
                    yield complete, [target, *used]

    def _shape(self, pattern: Shape, target: Shape, binding: Binding) -> bool:
        spare = len(target) - len(pattern)
        if spare > 0 and len(pattern) > 1:
            # A vector variable at one end takes the matrices that are left over.
            if pattern[-1] in self.variables:
                target = (*target[: -spare - 1], applied(target[-spare - 1 : -1], target[-1]))
            elif pattern[0] in self.variables:
                return self._shape(
                    pattern[::-1], (target[-1], *(m.T for m in target[-2:0:-1]), target[0]), binding
                )
        return len(pattern) == len(target) and all(
            self._term(p, t, binding) for p, t in zip(pattern, target, strict=True)
        )

    def _same(self, first: Term, second: Term) -> bool:
        if first is second:
            return True
        if first.op == "transpose" and first.args[0] is second is S:
            return True
        scalars = first.type.is_scalar and second.type.is_scalar
        if not scalars and first.type.kind != second.type.kind:
            return False
        if first.op == second.op == "var":
            return False
        return self.translator.key(first) == self.translator.key(second)

    def _term(
        self, pattern: Term, target: Term, binding: Binding, bound: Binding | None = None
    ) -> bool:
        """`bound` pairs the indices of the binders that the two terms stand under."""
        bound = bound or {}
        if pattern in bound:
            return bound[pattern] is target
        if pattern.free.isdisjoint(bound) and target.free.isdisjoint(bound.values()):
            unknown = [v for v in pattern.free & self.variables if v not in binding]
            if not unknown and pattern.op != "lambda":
                if not pattern.type.is_scalar and pattern.op not in ("var", target.op):
                    return target.op == "transpose" and self._same(target, pattern)
                known = {v: binding[v] for v in pattern.free & self.variables}
                return self._same(substitute(pattern, known) if known else pattern, target)
            if pattern in self.variables:
                return self._bind(pattern, target, binding)
            if pattern.type == target.type == INT and len(unknown) == 1:
                slope = linear_form(pattern).get(unknown[0])
                if slope in (1, -1):
                    rest = substitute(pattern, {**binding, unknown[0]: number(0)})
                    binding[unknown[0]] = tidy(self.translator, (target - rest) * slope)
                    return True
        if pattern.op != target.op or len(pattern.args) != len(target.args) or pattern.op == "var":
            return False
        if pattern.value != target.value:
            return False
        if pattern.op == "lambda":
            bound = bound | dict(zip(pattern.args[:-1], target.args, strict=False))
        skipped = len(pattern.args) - 1 if pattern.op == "lambda" else pattern.op == "named"
        pairs = zip(pattern.args[skipped:], target.args[skipped:], strict=True)
        return all(self._term(p, t, binding, bound) for p, t in pairs)

    def _bind(self, variable: Term, target: Term, binding: Binding) -> bool:
        if variable.type.sizes:
            sizes = zip(variable.type.sizes, target.type.sizes, strict=False)
            suits = variable.type.kind == target.type.kind and all(
                self._term(own, size, binding) for own, size in sizes
            )
        else:
            suits = fits(target, variable)
        if suits:
            binding[variable] = target
        return suits


def _literals(formula: Term) -> list[Term]:
    if formula.op in ("and", "or"):
        return [literal for part in formula.args for literal in _literals(part)]
    return [formula.args[0] if formula.op == "not" else formula]


def _patterns(
    translator: Translator, terms: Sequence[Term], variables: frozenset[Term]
) -> list[Shape]:
    """The atoms of these numbers and statements that tell something about the variables."""
    found: dict[Shape, None] = {}
    for term in terms:
        if term.op == "compare" and term.args[0].type.is_scalar:
            found.update(dict.fromkeys(_patterns(translator, term.args, variables)))
        elif term.type.is_scalar:
            for index in variables_of(translator.scalar(term)):
                atom = translator.atoms[index]
                if atom.term.op in ("abs", "sqrt"):
                    found.update(dict.fromkeys(_patterns(translator, atom.term.args, variables)))
                elif atom.term.op not in ("var", "if", "min", "max"):
                    found[shapes(translator, atom)[0]] = None
        elif term.op in ("within", "pd", "psd"):
            found[(term,)] = None
    return [shape for shape in found if _mentioned(shape, variables)]


def _mentioned(shape: Shape, variables: frozenset[Term]) -> frozenset[Term]:
    return variables & frozenset[Term]().union(*(term.free for term in shape))


def _covering(patterns: list[Shape], variables: frozenset[Term]) -> tuple[Shape, ...] | None:
    """The most telling patterns, if between them they mention every variable."""
    mentions = {shape: _mentioned(shape, variables) for shape in patterns}
    chosen = [s for s in patterns if not any(mentions[s] < other for other in mentions.values())]
    covered = frozenset[Term]().union(*(mentions[shape] for shape in chosen))
    return tuple(sorted(chosen, key=len, reverse=True)) if chosen and covered == variables else None


@lru_cache(maxsize=2000)
def lemma_triggers(claim: Claim) -> tuple[Trigger, ...]:
    """An equation is used wherever its left side occurs, an inequality where all its parts do."""
    translator, variables = Translator(), frozenset(claim.variables)
    if not variables:
        return (Trigger(()),)
    stated = [normal_form(expand(condition, OPAQUE)) for condition in claim.conditions]
    conditions = _patterns(translator, [x for c in stated for x in _literals(c)], variables)
    triggers: dict[Trigger, None] = {}
    for part in conjuncts(normal_form(expand(claim.body, OPAQUE))):
        literals = _literals(part)
        last = literals[-1] if literals else part
        sides = last.args if last.op == "compare" and last.value == "==" else ()
        if sides and sides[0].type.sizes and sides[0].op == "named":
            if variables <= sides[0].free:
                triggers[Trigger(((sides[0],),), on_letters=True)] = None
            continue
        whole = _patterns(translator, literals, variables)
        everything = _patterns(translator, [t for t in subterms(part) if t.op == "dot"], variables)
        left = _patterns(translator, sides[:1], variables)
        for patterns in (left, whole, whole + conditions):
            if chosen := _covering(patterns, variables):
                forms = {signature(shape) for shape in chosen if len(shape) > 2}
                recurs = any(s not in chosen and signature(s) in forms for s in everything)
                triggers[Trigger(chosen, recurs=recurs)] = None
                break
    return tuple(triggers)


@lru_cache(maxsize=2000)
def index_triggers(function: Term) -> tuple[Trigger, ...]:
    """An `all` is used at any index at which one of its atoms occurs."""
    index, body = function.args
    found = _patterns(Translator(), _literals(body), frozenset({index}))
    return tuple(Trigger((shape,)) for shape in found)


def differences(
    first: Term, second: Term, hole: Callable[[Term, Term], Term | None]
) -> Term | None:
    """What two terms share, with a hole wherever they hold different numbers; None if unlike."""

    def shared(a: Term, b: Term, bound: frozenset[Term], top: bool) -> Term | None:
        if a is b:
            return a
        if not top and a.type.is_scalar and b.type.is_scalar and a.op != "lambda":
            if bound.isdisjoint(a.free | b.free):
                return hole(a, b)
        if (a.op, a.value, len(a.args)) != (b.op, b.value, len(b.args)) or a.op == "var":
            return None
        if a.op == "lambda":
            if a.args[:-1] != b.args[:-1]:
                return None
            bound = bound.union(a.args[:-1])
        pairs = list(zip(a.args, b.args, strict=True))[a.op == "named" :]
        parts = [shared(x, y, bound, False) for x, y in pairs]
        found = [part for part in parts if part is not None]
        if len(found) < len(parts):
            return None
        return opaque(a.name, *found) if a.op == "named" else make(a.op, *found, value=a.value)

    return shared(first, second, frozenset(), True)
