"""Choose the atoms of a lemma whose presence in a goal calls for it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from verify.algebra.back_to_terms import variables_of
from verify.kernel.abstraction import Translator
from verify.kernel.logic import normal_form
from verify.language import Claim, Term
from verify.language.operators.naming import OPAQUE
from verify.language.terms import conjuncts, subterms
from verify.language.terms.rewrite import expand
from verify.prove.matching.patterns import Shape, shapes, signature


class Trigger(NamedTuple):
    """Patterns that must all be found before a lemma is used."""

    patterns: tuple[Shape, ...]
    on_letters: bool = False
    """The pattern is a vector such as pls(q), wherever it stands."""
    recurs: bool = False
    """The lemma brings in another atom like the one that called for it, and so could go on."""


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
                elif atom.term.op not in ("var", "qstar", "if", "min", "max"):
                    found[shapes(translator, atom)[0]] = None
        elif term.op in ("within", "pd", "psd"):
            found[(term,)] = None
    return [shape for shape in found if _mentioned(shape, variables) or not variables]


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
    return tuple(triggers) or (() if variables else (Trigger(()),))


@lru_cache(maxsize=2000)
def index_triggers(function: Term) -> tuple[Trigger, ...]:
    """An `all` is used at any index at which one of its atoms occurs."""
    index, body = function.args
    found = _patterns(Translator(), _literals(body), frozenset({index}))
    return tuple(Trigger((shape,)) for shape in found)
