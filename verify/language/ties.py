"""Which parameters, of the estimators whose moments are taken, are tied to the data.

A statement that is assumed links the variables that it mentions, and a parameter is tied if a chain
of links leads from it to `ols` or `y`.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from verify.language.limits import MAX_EXPANSION_STEPS
from verify.language.terms import OLS, N, P, S, Term, X, Y
from verify.language.typing_rules import RANGED, IllFormed

Links = frozenset[frozenset[Term]]
_DESIGN = frozenset({P, N, S, X})
_DATA = frozenset({OLS, Y})


def tied_parameters(statements: Sequence[Term], moments: tuple[str, ...]) -> list[tuple[str, Term]]:
    """Each tied parameter's name, with its estimator. The last statement is the claim."""
    walk = _Walk(moments)
    links = walk.links(statements[:-1], holds=True)
    for statement in statements:
        walk.visit(statement, links, asserted=True)
    return walk.found


class _Walk:
    def __init__(self, moments: tuple[str, ...]) -> None:
        self.found: list[tuple[str, Term]] = []
        self._moments = moments
        self._seen: set[tuple[Term, Links, bool]] = set()
        self._has_moments = cache(self._find_moments)
        self._links = cache(self._find_links)

    def _find_moments(self, term: Term) -> bool:
        return term.is_builtin(*self._moments) or any(map(self._has_moments, term.args))

    def links(self, statements: Iterable[Term], *, holds: bool) -> Links:
        """What is linked by assuming that each statement holds, or that each fails."""
        return frozenset().union(*(self._links(statement, holds) for statement in statements))

    def _find_links(self, statement: Term, holds: bool) -> Links:
        match statement.op, statement.args:
            case "named", (body, *_):
                return self._links(body, holds)
            case "not", (inner,):
                return self._links(inner, not holds)
            case op, parts if op == ("and" if holds else "or"):
                return self.links(parts, holds=holds)
        return frozenset({statement.free - _DESIGN})

    def visit(self, term: Term, links: Links, *, asserted: bool) -> None:
        """Check the moments in a term. `asserted` says that it is a statement which is to hold."""
        if not self._has_moments(term) or (term, links, asserted) in self._seen:
            return
        self._seen.add((term, links, asserted))
        if len(self._seen) > MAX_EXPANSION_STEPS:
            raise IllFormed(f"the moments stand in over {MAX_EXPANSION_STEPS} different cases")
        if term.is_builtin(*self._moments):
            estimator = term.args[1]
            names = sorted(v.name for v in estimator.free & _tied(links))
            self.found += [(name, estimator) for name in names]
        for part, more, to_hold in self._parts(term, asserted):
            self.visit(part, links | more, asserted=to_hold)

    def _parts(self, term: Term, asserted: bool) -> list[tuple[Term, Links, bool]]:
        """Each part, with what may be assumed where it matters, and whether it is asserted."""
        none: Links = frozenset()
        match term.op, term.args:
            case "named", (body, *_) if not term.is_builtin("diff"):
                return [(body, none, asserted)]
            case "and", parts if asserted:
                return [(part, none, True) for part in parts]
            case (("and" | "or"), parts):
                # A part matters only where the others leave the value open.
                others = ([other for other in parts if other is not part] for part in parts)
                assumed = (self.links(rest, holds=term.op == "and") for rest in others)
                return [(part, more, asserted) for part, more in zip(parts, assumed, strict=True)]
            case "implies", (premise, conclusion):
                return [
                    (premise, self._links(conclusion, False), False),
                    (conclusion, self._links(premise, True), asserted),
                ]
            case (("if" | "guard"), (test, *branches)):
                sides = zip(branches, (True, False), strict=False)
                reached = [(branch, self._links(test, side), asserted) for branch, side in sides]
                return [(test, none, False), *reached]
            case "iff", (left, right):
                either = (self._links(b, True) | self._links(b, False) for b in (right, left))
                return [(a, more, False) for a, more in zip((left, right), either, strict=True)]
            case op, (function, *ends) if op in RANGED or (op, function.op) == ("call", "lambda"):
                *bound, body = function.args
                # Indices run between the ends of a range, or from a recursion's arguments to the
                # bound in its test.
                chosen = frozenset(bound).union(*(end.free for end in ends)) - _DESIGN
                inner = (body, frozenset({chosen}), asserted and op == "all")
                return [inner, *((end, none, False) for end in ends)]
        return [(part, none, False) for part in term.args]


def _tied(links: Links) -> frozenset[Term]:
    tied = _DATA
    while grown := [link for link in links if link & tied and not link <= tied]:
        tied = tied.union(*grown)
    return tied - _DATA
