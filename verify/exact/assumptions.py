"""What a claim takes to be defined, in its author's terms. This is for the reader only."""

import re
from collections.abc import Iterator
from itertools import combinations_with_replacement

from verify.language import Claim, Term
from verify.language.moments import MOMENTS
from verify.language.terms import (
    MIRRORED,
    QSTAR,
    SIGMA2,
    N,
    P,
    S,
    compare,
    conjuncts,
    number,
    subterms,
    zero_like,
)
from verify.language.typing_rules import INT, RANGED, linear_form

_MODEL_BOUNDS = (
    compare(0, "<=", QSTAR),
    compare(QSTAR, "<=", P),
    compare(1, "<=", P),
    compare(P, "<", N),
)


def assumed(claim: Claim) -> list[str]:
    """Each requirement once, in reading order, less the plain consequences of the conditions."""
    reader = _Reader((*_MODEL_BOUNDS, *(c for t in claim.conditions for c in conjuncts(t))))
    found = (text for term in (*claim.conditions, claim.body) for text in reader.needs(term))
    return list(dict.fromkeys(found))


class _Reader:
    def __init__(self, known: tuple[Term, ...]) -> None:
        self._known = known
        self._seen: set[Term] = set()

    def needs(self, term: Term) -> Iterator[str]:
        if term in self._seen:
            return
        self._seen.add(term)
        if term.op == "named":
            yield from self._named(term)
        elif term.op in RANGED:
            yield from self._ranged(term)
        elif term.op == "call":
            yield f"{term} defined"
        else:
            for argument in term.args:
                yield from self.needs(argument)
            yield from self._own(term)

    def _named(self, term: Term) -> Iterator[str]:
        body, *arguments = term.args
        if not term.value.builtin:
            yield from [f"{term} defined"] if body.op == "call" else self.needs(body)
            return
        for argument in arguments:
            yield from self.needs(argument)
        if term.is_builtin("diff"):
            if any(part.op in ("abs", "sqrt", "min", "max") for part in subterms(arguments[0])):
                yield f"{arguments[0]} differentiable in {arguments[1]}"
        elif term.is_builtin(*MOMENTS):
            return
        elif term.is_builtin("norm"):
            if not _is_length(term):
                yield f"norm2({arguments[0]}, {arguments[1]}) >= 0"
        elif body.op == "guard":
            # A built-in definition that states its range is defined throughout that range.
            yield from self._own(body)
        elif term.is_builtin("pivot", "coupling"):
            last = QSTAR if term.name == "pivot" else QSTAR - 1
            yield from self._unless_known(*_between(arguments[0], last))
        else:
            yield from self.needs(body)

    def _ranged(self, term: Term) -> Iterator[str]:
        (index, body), start, stop = term.args[0].args, *term.args[1:]
        yield from self.needs(start)
        yield from self.needs(stop)
        if term.op in ("minimum", "maximum"):
            yield from self._unless_known(compare(start, "<", stop))
        outer = tuple(known for known in self._known if index not in known.free)
        inner = _Reader((*outer, compare(start, "<=", index), compare(index, "<", stop)))
        for text in inner.needs(body):
            each = re.search(rf"\b{index.name}\b", text)
            yield f"{text} for {index} in range({start}, {stop})" if each else text

    def _own(self, term: Term) -> Iterator[str]:
        match term.op, term.args:
            case "div", (_, divisor):
                yield from self._nonzero(divisor)
            case "pow", (base, power) if not self._follows(compare(power, ">=", 0)):
                yield from self._nonzero(base) if base.type.is_scalar else _invertible(base)
            case "inv", (matrix,):
                yield from _invertible(matrix)
            case "sqrt", (radicand,) if not _nonnegative(radicand):
                yield from self._unless_known(compare(radicand, ">=", 0))
            case (("lam" | "pc"), (index,)):
                yield from self._unless_known(*_between(index, P))
            case "unit", (index, size):
                yield from self._unless_known(*_between(index, size))
            case "krylov", (columns, _, _):
                yield from self._unless_known(compare(columns, ">=", 0))
            case "guard", (test, _):
                yield from self._unless_known(*conjuncts(test))
            case "resize", (inner, *sizes):
                pairs = zip(sizes, inner.type.sizes, strict=True)
                yield from self._unless_known(
                    *(compare(a, "==", b) for a, b in pairs if a is not b)
                )

    def _nonzero(self, term: Term) -> Iterator[str]:
        if term.op in ("mul", "neg", "abs", "sqrt"):
            for factor in term.args:
                yield from self._nonzero(factor)
        elif term.op in ("div", "pow"):
            yield from self._nonzero(term.args[0])
        elif _is_length(term):
            yield from self._unless_known(compare(term.args[1], "!=", zero_like(term.args[1])))
        elif not _positive(term) and not any(self._follows(compare(term, r, 0)) for r in "<>"):
            yield from self._unless_known(compare(term, "!=", 0))

    def _unless_known(self, *statements: Term) -> Iterator[str]:
        return (str(statement) for statement in statements if not self._follows(statement))

    def _follows(self, statement: Term) -> bool:
        """Whether it is a condition, or an integer bound that up to three conditions add up to."""
        if statement.op != "compare":
            return statement in self._known
        left, right = statement.args
        if {statement, compare(right, MIRRORED[statement.value], left)} & set(self._known):
            return True
        goal = _slack(statement)
        if goal is None:
            return False
        slacks = [s for known in self._known if (s := _slack(known)) is not None][:12]
        for used in combinations_with_replacement([number(0), *slacks], 3):
            rest = linear_form(goal - used[0] - used[1] - used[2])
            if set(rest) <= {None} and rest.get(None, 0) >= 0:
                return True
        return False


def _between(index: Term, last: Term) -> tuple[Term, Term]:
    return compare(index, ">=", 1), compare(index, "<=", last)


def _slack(statement: Term) -> Term | None:
    """For an inequality between integers, the term that it says is at least 0."""
    if statement.op != "compare" or statement.value in ("==", "!="):
        return None
    low, high = statement.args if statement.value[0] == "<" else statement.args[::-1]
    return high - low - int("=" not in statement.value) if low.type == high.type == INT else None


def _invertible(matrix: Term) -> Iterator[str]:
    if not _positive(matrix):
        yield f"{matrix} invertible"


def _is_length(term: Term) -> bool:
    return term.is_builtin("norm", "norm2") and all(map(_positive, term.args[2:]))


def _positive(term: Term) -> bool:
    """Whether its form alone makes a number positive, or a matrix positive definite."""
    if term.op in ("add", "mul", "div", "inv", "diag", "trace", "det", "sqrt"):
        return all(map(_positive, term.args))
    if term.op == "num":
        return bool(term.value > 0)
    return term.op in ("lam", "identity") or term in (S, SIGMA2, P, N)


def _nonnegative(term: Term) -> bool:
    if term.op in ("add", "mul", "div"):
        return all(map(_nonnegative, term.args))
    square = term.op == "pow" and term.args[1] is number(2)
    return square or term.op in ("abs", "sqrt") or _is_length(term) or _positive(term)
