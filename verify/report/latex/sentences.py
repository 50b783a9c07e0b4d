"""The sentences round a formula: hypotheses, definitions, and chains of equations."""

import re
from collections.abc import Sequence

from verify.derive.findings import Prose
from verify.derive.statements import as_written
from verify.errors import InputError
from verify.language import Claim, Term, parse_expression
from verify.language.definitions import builtin_definitions, read_definitions
from verify.language.elaborate import Elaborator, Scope
from verify.language.functions import labelled
from verify.language.terms import variable
from verify.report.latex import layout
from verify.report.latex.displays import Chain
from verify.report.latex.layout import AT_RELATION, Formula, operator, scripted, symbol, width
from verify.report.latex.markup import Latex
from verify.report.latex.notation import formula, is_alias, relation
from verify.report.latex.text import paragraphs
from verify.report.prose import listed

# A condition wider than this is displayed.
_WIDEST_INLINE = 17


def math(term: Term, markup: Latex) -> str:
    return markup.inline(formula(term, tall=False))


def prose(parts: Prose, markup: Latex) -> str:
    return "".join(markup.text(p) if isinstance(p, str) else math(p, markup) for p in parts)


def note(text: str, claim: Claim, markup: Latex) -> str:
    """What is in backquotes is set as a formula if it is one."""
    return paragraphs(text, markup.text, lambda quoted: _quoted(quoted, claim, markup))


def _quoted(text: str, claim: Claim, markup: Latex) -> str:
    # A note may name variables that the claim does not have.
    mentions = [
        f"{name} == {name}" for name in re.findall(r"\b[A-Za-z]\d*\b(?!\()", text) if name != "T"
    ]
    try:
        where = ", ".join(filter(str.strip, [claim.where, *mentions]))
        return math(parse_expression(text, where, claim.let).body, markup)
    except InputError:
        return markup.code(text)


def hypotheses(
    variables: Sequence[Term], conditions: Sequence[Term], markup: Latex, ending: str
) -> str:
    """`k > 0, x in R^p and ...`, with its closing punctuation; empty if there are none."""
    mentioned = set(as_written(*conditions))
    domains = [v for v in variables if v.type.sizes or v not in mentioned]
    short = [c for c in conditions if width(formula(c, tall=False)) <= _WIDEST_INLINE]
    # A size is introduced before the matrix that has it, and a vector before what is asked of it.
    early = [c for c in short if c.free.isdisjoint(domains)]

    def stated(condition: Term) -> str:
        shown = formula(condition, tall=False)
        is_loose = (
            condition.op in ("or", "implies", "iff", "if") and len([*conditions, *domains]) > 1
        )
        return markup.inline(layout.fenced(shown) if is_loose else shown)

    items = [
        *map(stated, early),
        *(markup.inline(_domain(v)) for v in domains),
        *(stated(c) for c in short if c not in early),
    ]
    long = [c for c in conditions if c not in short]
    if not long:
        return listed(items) + ending if items else ""
    displays = [markup.display([formula(c)], ending if c is long[-1] else "") for c in long]
    return (", ".join(items) + " and" if items else "") + "and".join(displays)


def _domain(name: Term) -> Formula:
    sizes = [formula(size, tall=False) for size in name.type.sizes]
    numbers = symbol(r"\mathbb{Z}" if name.type.kind == "int" else r"\mathbb{R}")
    space = scripted(numbers, sup=layout.joined(sizes, symbol(r"\times"))) if sizes else numbers
    return formula(name) + operator(r"\in", AT_RELATION) + space


def sentence(*parts: str) -> str:
    """The parts with spaces between them, except round a display."""
    return re.sub(r" *\n *", "\n", " ".join(filter(None, parts)))


def definition(named: Term, claim: Claim) -> tuple[Term, Term]:
    """The two sides of a definition, in its own parameters and not at this use of it."""
    lets = read_definitions(claim.let)
    found = (builtin_definitions() if named.value.builtin else lets).get(named.name)
    if found is None or len(found.parameters) != len(named.args) - 1:
        return named, named.args[0]

    def use(*arguments: Term) -> Term:
        kind = "real" if named.type.is_scalar else named.type.kind
        value = variable(named.name, kind, *named.type.sizes)
        return labelled(named.name, value, *arguments, builtin=named.value.builtin)

    pairs = zip(found.parameters, named.args[1:], strict=True)
    local = {name: variable(name, given.type.kind, *given.type.sizes) for name, given in pairs}
    elaborator = Elaborator(lets, {})
    elaborator.variables = {v.name: v for v in claim.variables}
    try:
        scope = Scope(found.source, {named.name: use, **local}, (found,))
        return use(*local.values()), elaborator.term(found.body, scope)
    except InputError:
        # It is well formed only at the numbers that it is used with, such as an exponent of 1/2.
        return named, named.args[0]


def own_definitions(claim: Claim, *terms: Term) -> list[tuple[Term, Term]]:
    """The user's definitions that the terms rest on, each after those that it uses."""
    found: dict[str, tuple[Term, Term]] = {}
    entered: set[str] = set()

    def visit(*inside: Term) -> None:
        for term in as_written(*inside):
            if term.op == "named" and not term.value.builtin and term.name not in entered:
                entered.add(term.name)
                sides = definition(term, claim)
                visit(sides[1])
                if not is_alias(term):
                    found[term.name] = sides

    visit(*terms)
    return list(found.values())


def equations(pairs: Sequence[tuple[Term, Term]], markup: Latex, ending: str) -> str:
    """Displayed definitions, side by side while they fit."""
    shown = [formula(left) + relation("==") + formula(right) for left, right in pairs]
    return markup.display(shown, ending)


def chained(steps: Sequence[tuple[Term, str]], markup: Latex, ending: str) -> str:
    """Statements with their reasons, each equation going on from the one before if it can."""
    groups: list[list[tuple[Term, str]]] = []
    for statement, reason in steps:
        reason = rf"\footnotesize ({reason})" if reason else ""
        last = groups[-1][-1][0] if groups else None
        follows = last is not None and last.op == statement.op == "compare"
        if last and follows and last.args[1] is statement.args[0]:
            groups[-1].append((statement, reason))
        else:
            groups.append([(statement, reason)])
    return markup.aligned(list(map(_chain, groups)), ending)


def _chain(group: Sequence[tuple[Term, str]]) -> Chain:
    first, reason = group[0]
    if first.op in ("pd", "psd"):
        return Chain(formula(first.args[0]), [(relation(first.op) + symbol("0"), reason)])
    if first.op != "compare":
        return Chain((), [(formula(first), reason)])
    links = [(relation(step.value) + formula(step.args[1]), why) for step, why in group]
    return Chain(formula(first.args[0]), links)
