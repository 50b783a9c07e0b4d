"""The statements under which a simplification holds: an index in range, an inverse that exists."""

from verify.language import Term
from verify.language.terms import FALSE, TRUE, compare, make


def _join(op: str, parts: tuple[Term, ...]) -> Term:
    flat = [inner for part in parts for inner in (part.args if part.op == op else (part,))]
    decisive = FALSE if op == "and" else TRUE
    if decisive in flat:
        return decisive
    distinct = list(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else make(op, *distinct)


def both(*parts: Term) -> Term:
    return _join("and", parts)


def either(*parts: Term) -> Term:
    return _join("or", parts)


def between(low: Term | int, index: Term, high: Term) -> Term:
    return both(compare(low, "<=", index), compare(index, "<=", high))


def in_range(index: Term, start: Term, stop: Term) -> Term:
    return both(compare(start, "<=", index), compare(index, "<", stop))
