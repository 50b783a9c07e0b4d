"""When two sizes, or two shapes, are the same for every value of their variables."""

from collections import Counter
from functools import lru_cache

from verify.language.terms.tree import Term, Type, build, make


def linear_form(term: Term) -> dict[Term | None, int]:
    """An integer term as multiples of its non-linear parts, with the constant under None."""
    return dict(_linear_form(term))


@lru_cache(maxsize=4096)
def _linear_form(term: Term) -> dict[Term | None, int]:
    form: Counter[Term | None] = Counter()
    match term.op, term.args:
        case "num", _:
            form[None] = int(term.value)
        case "named", (body, *_):
            return linear_form(body)
        case "add", (left, right):
            form.update(linear_form(left))
            form.update(linear_form(right))
        case "sub", (left, right):
            form.update(linear_form(left))
            form.subtract(linear_form(right))
        case "neg", (inner,):
            form.subtract(linear_form(inner))
        case "mul", (left, right) if "num" in (left.op, right.op):
            factor, inner = (left, right) if left.op == "num" else (right, left)
            form.update({part: int(factor.value) * c for part, c in linear_form(inner).items()})
        case _:
            form[term] = 1
    return {part: c for part, c in form.items() if c}


def same_size(first: Term, second: Term) -> bool:
    return first is second or linear_form(first) == linear_form(second)


def same_shape(first: Type, second: Type) -> bool:
    if first.is_scalar:
        return second.is_scalar
    return first.kind == second.kind and all(map(same_size, first.sizes, second.sizes))


@lru_cache(maxsize=1024)
def identity_at(term: Term, size: Term) -> Term | None:
    """A multiple of `I` at another size; None for any other term."""
    if term.op == "identity":
        return make("identity", size)
    if term.op == "named" and not term.value.builtin:
        return identity_at(term.args[0], size)
    if term.op not in ("mul", "div", "neg", "add", "sub"):
        return None
    parts = [a if a.type.is_scalar else identity_at(a, size) for a in term.args]
    resized = tuple(part for part in parts if part is not None)
    return build(term.op, resized, None) if len(resized) == len(parts) else None
