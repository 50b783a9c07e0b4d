"""Sizes that a literal fixes. Any other size that does not fit is a shape error."""

from collections.abc import Iterator, Sequence

from verify.language.definedness.assumptions import all_needs, known_in
from verify.language.definedness.consequences import follows
from verify.language.terms import IllFormed, Term, compare, conjuncts, subterms


def _fixed_by(resized: Term) -> Iterator[tuple[Term, Term]]:
    """Each size that is taken to be a number, and that number."""
    for old, new in zip(resized.args[0].type.sizes, resized.type.sizes, strict=True):
        if old is not new:
            yield new, old


def fixed_sizes(conditions: Sequence[Term], body: Term) -> tuple[Term, ...]:
    """Statements such as `p == 2`, less those for a literal that is read only at that size."""
    found = (
        need.statement
        for need, _ in all_needs(conditions, body)
        if need.term.op == "resize" and not follows(need.statement, known_in(need.context))
    )
    return tuple(dict.fromkeys(found))


def refuse_unseen_sizes(conditions: Sequence[Term], body: Term) -> None:
    terms = list(subterms(*conditions, body))
    stated = [part for condition in conditions for part in conjuncts(condition)]
    # A declared size that the conditions or a test give to p, as in `p == 2`, is no surprise.
    contexts: dict[Term, list[tuple[Term, ...]]] = {}
    resized = [term for term in terms if term.op == "resize"]
    for need, _ in all_needs(conditions, body) if resized else ():
        contexts.setdefault(need.term, []).append(known_in(need.context))
    literal: dict[Term, Term] = {}
    for term in resized:
        parts = subterms(term.args[0])
        written = {m for part in parts if part.op in ("vector", "matrix") for m in part.type.sizes}
        for size, value in _fixed_by(term):
            if value in written and literal.setdefault(size, value) is not value:
                raise IllFormed(
                    f"shape mismatch: literals make {size} both {literal[size]} and {value}"
                )
    for term in resized:
        for size, value in _fixed_by(term):
            equal = compare(size, "==", value)
            seen = all(follows(equal, (*stated, *known)) for known in contexts.get(term, [()]))
            if literal.get(size) is not value and not seen:
                raise IllFormed(_mismatch(term, equal))


def _mismatch(resized: Term, equal: Term) -> str:
    inner = resized.args[0]
    if inner.is_builtin("mean"):
        return (
            f"shape mismatch: `mse`, `msem` and `bias` need an estimate of `beta`, and "
            f"`{inner.args[1]}` is {inner.type}"
        )
    return (
        f"shape mismatch: `{inner}` is {inner.type}, where {resized.type} is needed; "
        f"if you mean that size alone, add `{equal}` to `for`"
    )
