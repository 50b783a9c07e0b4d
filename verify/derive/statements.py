"""A derived statement as a claim that stands alone, and what a reader sees of a claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from verify.errors import InputError
from verify.language import Claim, Entry
from verify.language.rewrite import transform
from verify.language.terms import BETA, IDENTITY, MODEL, P, Term, build, compare, number, subterms


def as_entry(name: str, statement: Term, conditions: Sequence[Term], let: Sequence[str]) -> Entry:
    """Abbreviations are written out, so `let` is kept only for a recursive definition."""
    body, given = written_out(statement), [written_out(c) for c in conditions]
    mentioned = frozenset().union(*map(_named_in, given))
    variables = sorted((mentioned | _named_in(body)).difference(MODEL), key=lambda v: v.name)
    recursive = any(t.op == "call" for t in subterms(body, *given))

    def entry(declared: list[Term]) -> Entry:
        where = ", ".join([*map(_declaration, declared), *map(repr, given)])
        return Entry(name, repr(body), where, tuple(let) if recursive else ())

    # The parser finds most integers for itself, by their use as an index.
    plain = entry([v for v in variables if v.type.sizes or v not in mentioned])
    with suppress(InputError):
        if set(variables) <= set(plain.claim.variables):
            return plain
    return entry([v for v in variables if v.type.kind != "real" or v not in mentioned])


def _named_in(term: Term) -> frozenset[Term]:
    """The variables in its text. `free` leaves out one that its value does not depend on."""
    if term.op == "lambda":
        return _named_in(term.args[-1]).difference(term.args[:-1])
    own = frozenset([term] if term.op == "var" else [])
    return own.union(*map(_named_in, term.args[term.op == "named" :]))


def _declaration(variable: Term) -> str:
    domain = {"real": "Real", "int": "Integer"}.get(variable.type.kind, variable.type.kind.title())
    sizes = variable.type.sizes
    shape = f"({', '.join(map(repr, sizes))})" if sizes and sizes != BETA.type.sizes else ""
    return f"{variable.name} in {domain}{shape}"


def written_out(term: Term) -> Term:
    def change(node: Term) -> Term:
        if node.op == "named" and not node.value.builtin and node.args[0].op != "call":
            return node.args[0]
        if node.op == "compare":
            return node
        # The text `0` has a shape only as one side of an equation.
        arguments = tuple(_zero(a) if a.op == "zero" else a for a in node.args)
        return build(node.op, arguments, node.value)

    found = transform(term, change)
    return _zero(found) if found.op == "zero" else found


def _zero(like: Term) -> Term:
    shaped = {BETA.type: BETA, IDENTITY.type: IDENTITY}.get(like.type)
    return number(0) * shaped if shaped else like


def stated_conditions(claim: Claim) -> list[Term]:
    """Without those that the parser adds, that each size is at least 1."""
    implied = {compare(size, ">=", 1) for v in claim.variables for size in v.type.sizes}
    return [c for c in claim.conditions if c not in implied or c.args[0] is P]


def as_written(*terms: Term) -> Iterator[Term]:
    """The subterms that a reader sees: the arguments of a definition, and not its body."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args[term.op in ("named", "call") :]))
