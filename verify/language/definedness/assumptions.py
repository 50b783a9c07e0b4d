"""What a claim takes to be defined: its domain, less what plainly follows from its conditions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from verify.language.definedness.consequences import (
    follows,
    impossible,
    is_linear_in_integers,
    measured,
    nonnegative,
    positive,
)
from verify.language.definedness.domain import Context, Placed, Span, is_defined, needs
from verify.language.terms import (
    IllFormed,
    Term,
    compare,
    conjunction,
    conjuncts,
    make,
    over,
    show,
    zero_like,
)
from verify.language.terms.rewrite import substitute
from verify.language.terms.tree import OR

_MOST_NESTED_RANGES = 4


class Assumption(NamedTuple):
    """The statement is assumed wherever the context leads."""

    context: Context
    statement: Term
    term: Term
    """The term that needs it."""

    @property
    def regular_matrix(self) -> Term | None:
        """The matrix, if the statement is that it is invertible."""
        left = self.statement.args[0] if self.statement.value == "!=" else None
        return left.args[0] if left and left.op == "det" and self.term.op != "guard" else None

    @property
    def is_recursion(self) -> bool:
        return self.statement is is_defined(self.term)

    @property
    def is_regularity(self) -> bool:
        """Whether it is of a kind that usually fails only by coincidence, like a zero divisor."""
        return self.statement.value == "!=" or self.term.op == "pow" or self.is_recursion

    def plainly_holds(self, known: tuple[Term, ...]) -> bool:
        """Whether these statements leave no room for it to fail, as k > 0 does for S + k*I."""
        known, matrix = (*known, *known_in(self.context)), self.regular_matrix
        if self.statement.value == "!=" and positive(matrix or self.statement.args[0], known):
            return True
        return follows(self.statement, known)

    @property
    def formula(self) -> Term:
        """The whole assumption as a statement."""
        return _within(self.context, self.statement, every=True)

    @property
    def reached(self) -> Term:
        """That the context leads somewhere, so that something is assumed."""
        return _within(self.context, make("and"), every=False)

    @property
    def shown_context(self) -> Context:
        """What a reader needs of the context. To leave a step out only overstates."""
        shown: list[Term | Span] = []
        read = set(self.statement.free)
        for step in reversed(self.context):
            if isinstance(step, Span):
                if step.variable in read:
                    shown.insert(0, step)
                    read |= step.start.free | step.stop.free
            elif not self.is_regularity or is_linear_in_integers(step):
                shown.insert(0, step)
                read |= step.free
        return tuple(shown)

    def __str__(self) -> str:
        text = show(self.statement, OR)
        if self.is_recursion:
            text = f"{self.term} defined"
        elif self.regular_matrix:
            text = f"{self.regular_matrix} invertible"
        elif self.statement.value == "<=" and self.statement.args[0].op == "num":
            text = str(compare(self.statement.args[1], ">=", self.statement.args[0]))
        for step in self.shown_context:
            if isinstance(step, Span):
                text += f" for {step.variable} in range({step.start}, {step.stop})"
            else:
                text += f" if {show(step, OR)}"
        return text


def _within(context: Context, statement: Term, *, every: bool) -> Term:
    for step in reversed(context):
        if isinstance(step, Span):
            statement = over("all" if every else "any", *step, statement)
        elif every:
            statement = make("implies", step, statement)
        else:
            statement = conjunction(step, *conjuncts(statement))
    return statement


def known_in(context: Context) -> tuple[Term, ...]:
    found: list[Term] = []
    for step in context:
        if isinstance(step, Span):
            index, start, stop = step
            found += [compare(start, "<=", index), compare(index, "<", stop)]
        else:
            found.append(step)
    return tuple(found)


def all_needs(conditions: Sequence[Term], body: Term) -> Iterator[tuple[Placed, tuple[Term, ...]]]:
    """Each need, with what the conditions say. A range's index is never one of their variables."""
    stated = tuple(part for condition in conditions for part in conjuncts(condition))
    for need in (need for term in (*conditions, body) for need in needs(term)):
        bound = {step.variable for step in need.context if isinstance(step, Span)}
        yield need, tuple(part for part in stated if bound.isdisjoint(part.free))


@lru_cache(maxsize=256)
def assumptions(conditions: tuple[Term, ...], body: Term) -> tuple[Assumption, ...]:
    """Each once, in the order of reading."""
    earlier: dict[Context, list[Term]] = {}
    found = []
    for (context, whole, term), stated in all_needs(conditions, body):
        for statement in _plain_parts(whole):
            outer = (context[:length] for length in range(len(context) + 1))
            before = [each for prefix in outer for each in earlier.get(prefix, ())]
            if not _is_evident(statement, (*stated, *known_in(context), *before)):
                earlier.setdefault(context, []).append(statement)
                found.append(Assumption(context, statement, term))
    return tuple(found)


def _plain_parts(statement: Term) -> list[Term]:
    """That a product is not zero is that its factors are not, and a length that its vector is."""
    if statement.value != "!=" or statement.args[1] is not zero_like(statement.args[0]):
        return [statement]
    found, waiting = {}, [statement.args[0]]
    while waiting:
        term = inner = waiting.pop()
        while inner.op == "named":
            inner = inner.args[0]
        if term not in found:
            found[term] = True
            if inner.op in ("mul", "neg", "abs", "sqrt", "div") or _is_power(inner):
                found[term] = False
                waiting += reversed(inner.args if inner.op == "mul" else inner.args[:1])
            elif vector := measured(inner):
                found |= {term: False, vector: True}
    return [compare(term, "!=", zero_like(term)) for term, kept in found.items() if kept]


def _is_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op == "num" and term.args[1].value != 0


def _is_evident(statement: Term, known: tuple[Term, ...]) -> bool:
    if statement.op == "compare" and statement.args[1] is zero_like(statement.args[0]):
        side = statement.args[0]
        if statement.value == ">=" and nonnegative(side, known):
            return True
        if statement.value == "!=" and side.type.is_scalar and positive(side):
            return True
    if statement.value == "==" and statement.args[0] is statement.args[1]:
        # A recursion, which is assumed to be defined; or a size that is the same on both sides.
        return statement in known or statement.args[0].op not in ("named", "call")
    return follows(statement, known)


def refuse_impossible(conditions: Sequence[Term], body: Term) -> None:
    """Refuse an index that leaves its range whenever it is read, and the like.

    The claim would say nothing there, and could be proved for that reason alone.
    """
    for need, stated in all_needs(conditions, body):
        if is_linear_in_integers(need.statement):
            if follows(need.statement, (*stated, *known_in(need.context))):
                continue
            for ends in _ends(need.context):
                known = tuple(_at(each, ends) for each in known_in(need.context))
                statement = _at(need.statement, ends)
                if impossible((*stated, *known, statement)) and not impossible((*stated, *known)):
                    raise IllFormed(_why_undefined(need, ends))


def _ends(context: Context) -> Iterator[dict[Term, Term]]:
    """Ways to put indices at an end of their ranges, fewest first.

    An index that a test on the data reads stays free: the test may keep it from that end.
    """
    tests = [s for s in context if not isinstance(s, Span) and not is_linear_in_integers(s)]
    spans = [s for s in context if isinstance(s, Span)][:_MOST_NESTED_RANGES]
    spans = [span for span in spans if not any(span.variable in test.free for test in tests)]
    for chosen in product(*((None, span.start, span.stop - 1) for span in spans)):
        yield {s.variable: end for s, end in zip(spans, chosen, strict=True) if end is not None}


def _at(term: Term, ends: dict[Term, Term]) -> Term:
    for index, end in reversed(ends.items()):
        term = substitute(term, {index: end})
    return term


def _why_undefined(need: Placed, ends: dict[Term, Term]) -> str:
    if need.term.op == "resize":
        return f"shape mismatch: `{need.term}` needs {need.statement}, which never holds here"
    places = [f"{index} = {_tidy(end)}" for index, end in ends.items()]
    place = f" at {', '.join(places)}" if places else ""
    problem = (
        "is out of range" if need.term.op in ("lam", "pc", "unit", "named") else "is undefined"
    )
    from_zero = any(end is zero_like(end) for end in ends.values())
    advice = "; indices count from 1, and range(p) from 0: write range(1, p + 1)" * from_zero
    return f"`{need.term}` {problem}{place}: it needs {need.statement}{advice}"


def _tidy(end: Term) -> Term:
    """p for p + 1 - 1."""
    if end.op == "sub" and end.args[0].op == "add" and end.args[0].args[1] is end.args[1]:
        return end.args[0].args[0]
    return end
