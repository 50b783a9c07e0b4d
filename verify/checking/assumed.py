"""The terms that a claim takes to be defined, as its author wrote them."""

from collections.abc import Iterator

from verify.language import Claim, Term
from verify.language.terms import P, S, number

_PARTIAL = {"guard", "minimum", "maximum", "call", "unit"}


def assumed_defined(claim: Claim) -> tuple[Term, ...]:
    """Each written term that some data or value of a variable would leave undefined."""
    written = _as_written([*claim.conditions, claim.body], set())
    return tuple(term for term in written if _adds_an_assumption(term))


def _as_written(terms: list[Term], seen: set[Term]) -> Iterator[Term]:
    """Subterms, innermost first, without looking inside definitions."""
    for term in terms:
        if term not in seen:
            seen.add(term)
            skips_definition = term.op in ("named", "call")
            yield from _as_written(list(term.args[skips_definition:]), seen)
            yield term


def _adds_an_assumption(term: Term) -> bool:
    if term.op != "named":
        return _is_partial(term)
    # What the arguments assume is listed under their own names.
    seen, stack = set(term.args[1:]), [term.args[0]]
    while stack:
        if (inner := stack.pop()) not in seen:
            if _is_partial(inner):
                return True
            seen.add(inner)
            stack += inner.args[:1] if inner.op == "named" else inner.args
    return False


def _is_partial(term: Term) -> bool:
    match term.op, term.args:
        case "div", (_, divisor):
            return divisor.op != "num" or divisor.value == 0
        case "inv", (matrix,):
            return matrix is not S
        case "pow", (base, exponent):
            return base is not S and (exponent.op != "num" or exponent.value < 0)
        case "sqrt", (square,):
            is_a_length = square.op == "dot" and square.args[0] is square.args[1]
            return not is_a_length and (square.op != "num" or square.value < 0)
        case (("lam" | "pc"), (index,)):
            return index not in (number(1), P)
        case "krylov", (columns, *_):
            return columns.op != "num" or columns.value < 0
    return term.op in _PARTIAL
