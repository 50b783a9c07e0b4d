"""Match the atoms of a lemma against those of a goal.

Matching is on normal forms, so it sees through how a claim happens to be written.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from verify.algebra.back_to_terms import ratio_term, tidy
from verify.algebra.matrix_words import LETTER_S
from verify.algebra.normal_form import Atom
from verify.algebra.rational_functions import Ratio
from verify.kernel.abstraction import Translator
from verify.kernel.axioms import fits
from verify.language import Term
from verify.language.terms import IDENTITY, INT, S, linear_form, make, number
from verify.language.terms.rewrite import substitute

Binding = dict[Term, Term]
Shape = tuple[Term, ...]
"""An inner product as its two vectors with the matrices between; anything else as itself."""


def resolvent_shift(translator: Translator, letter: Term) -> Ratio | None:
    """The k of a letter that is inv(S + k*I), however it is written."""
    inner = translator.array(letter.args[0]) if letter.op == "inv" else {}
    is_resolvent = set(inner) == {(LETTER_S,), ()} and inner[LETTER_S,].as_constant() == 1
    return inner[()] if is_resolvent else None


@lru_cache(maxsize=256)
def _letter_term(translator: Translator, letter: int) -> Term:
    term = translator.alphabet.letters[letter].term
    shift = resolvent_shift(translator, term)
    return term if shift is None else make("inv", S + ratio_term(translator, shift) * IDENTITY)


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
