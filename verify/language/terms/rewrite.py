"""Substitution, and the two ways to open a definition: `expand` and `unfold`."""

from collections.abc import Callable, Iterable, Mapping
from itertools import count

from verify.language.terms.building import (
    DERIVATIVES,
    MIRRORED,
    NEGATED,
    compare,
    subterms,
    variable,
)
from verify.language.terms.model import MODEL, TRUE
from verify.language.terms.shapes import linear_form, same_shape
from verify.language.terms.tree import INT, IllFormed, Term, build, make


def fresh(name: str, kind: str, avoid: Iterable[Term], *sizes: Term) -> Term:
    """A variable called `name`, or nearly, whose name is free in none of the terms to avoid."""
    taken = {v.name for term in avoid for v in term.free}
    stem = name.rstrip("0123456789")
    candidates = (f"{stem}{suffix}" if suffix else name for suffix in count())
    return variable(next(c for c in candidates if c not in taken), kind, *sizes)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free variables, all at once, renaming a bound variable that would capture one."""
    return _substitute(term, values, {})


# What each set of values has given so far. It is shared among binders, which shared terms can
# reach along exponentially many paths.
_Memo = dict[frozenset[tuple[Term, Term]], dict[Term, Term]]


def _substitute(term: Term, values: Mapping[Term, Term], memo: _Memo) -> Term:
    done = memo.setdefault(frozenset(values.items()), dict(values))
    model_changes = [v for v in MODEL if v in values]

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(values):
            return node
        if node not in done:
            done[node] = rebuild(node)
        return done[node]

    def rebuild(node: Term) -> Term:
        if node.op == "lambda":
            return _substitute_under(node, values, memo)
        if model_changes and any(symbol in values for symbol in node.operator.reads):
            raise IllFormed(f"`{node.op}` belongs to the model's own data")
        # A label must not outlive its meaning: pcr(q) with beta for ols is no longer pcr(q).
        if node.op == "named" and (model_changes or node.is_builtin(*DERIVATIVES)):
            return visit(node.args[0])
        return build(node.op, tuple(visit(a) for a in node.args), node.value)

    return visit(term)


def _substitute_under(function: Term, values: Mapping[Term, Term], memo: _Memo) -> Term:
    *bound, body = function.args
    inner = {v: value for v, value in values.items() if v in function.free}
    incoming = list(inner.values())
    renamed: list[Term] = []
    for old in bound:
        sizes = [_substitute(size, inner, memo) for size in old.args]
        new = fresh(old.name, old.type.kind, [function, *incoming, *renamed], *sizes)
        renamed.append(new)
        if new is not old:
            inner[old] = new
    return make("lambda", *renamed, _substitute(body, inner, memo))


def apply(function: Term, *values: Term) -> Term:
    """The body of a `lambda` at these values."""
    return substitute(function.args[-1], dict(zip(function.args[:-1], values, strict=True)))


def opened(ranged: Term) -> tuple[Term, Term, Term]:
    """The index of a ranged term, the test that selects its terms (or True), and its body."""
    function, _, _, *selection = ranged.args
    index, body = function.args
    if not selection or selection[0].args[0] is index:
        return index, selection[0].args[1] if selection else TRUE, body
    index = fresh(index.name, "int", [ranged])
    return index, apply(selection[0], index), apply(function, index)


def transform(term: Term, change: Callable[[Term], Term]) -> Term:
    """Rebuild a term from the leaves up, passing each rebuilt node through `change`."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = change(build(node.op, tuple(visit(a) for a in node.args), node.value))
        return done[node]

    return visit(term)


def expand(term: Term, keep: tuple[str, ...] = ()) -> Term:
    """Write out every definition, except the built-in ones named in `keep`."""
    return transform(
        term, lambda t: t.args[0] if t.op == "named" and not t.is_builtin(*keep) else t
    )


def unfold(call: Term) -> Term:
    """One step of a recursive definition. It is undefined on the far side of its bound.

    The head of a call is `lambda(itself, *parameters, body)`, where the body calls `itself`.
    """
    function, *arguments = call.args
    itself, *parameters, body = function.args
    fits = len(arguments) == len(parameters) and all(
        same_shape(given.type, wanted.type) and (wanted.type != INT or given.type == INT)
        for given, wanted in zip(arguments, parameters, strict=True)
    )
    if not fits or not same_shape(itself.type, body.type) or itself.type == INT:
        raise IllFormed("a recursive definition must keep the types of its arguments and value")
    domain = _recursion_domain(function)
    guarded = body if domain is TRUE else make("guard", domain, body)
    return substitute(guarded, {itself: function, **dict(zip(parameters, arguments, strict=True))})


def _recursion_domain(function: Term) -> Term:
    """Where the recursion is sure to stop. Raises `IllFormed` if no index moves toward a bound."""
    itself, *parameters, body = function.args
    refusal = IllFormed(
        "a definition may recur only on an index that moves toward a bound, "
        "as in `f(j) = 1 if j == 0 else j*f(j - 1)`"
    )
    if body.op != "if" or body.args[0].op != "compare" or itself in body.args[0].free:
        raise refusal
    test, first, second = body.args
    stops, step = (NEGATED[test.value], first) if itself in first.free else (test.value, second)
    index, bound = test.args
    if index not in parameters:
        index, bound, stops = bound, index, MIRRORED[stops]
    if index not in parameters or not index.type == bound.type == INT:
        raise refusal
    if not bound.free.isdisjoint(parameters) or itself in first.free & second.free:
        raise refusal
    moves = []
    # Only where `itself` is free: another recursion, written out in here, may use the same names.
    for node in subterms(step, within=lambda part: itself in part.free):
        is_recursion = node.op == "call" and node.args[0] is itself
        if itself in node.args[is_recursion:] and node.op != "lambda":
            raise refusal
        if node.op == "lambda" and (index in node.args[:-1] or node.args[-1] is itself):
            raise refusal
        if is_recursion:
            if len(node.args) != len(parameters) + 1:
                raise refusal
            moved = node.args[1 + parameters.index(index)]
            move = linear_form(moved - index) if moved.type == INT else {}
            moves.append(move[None] if list(move) == [None] else 0)
    if all(m > 0 for m in moves) and stops in ("==", ">", ">=") and step is not itself:
        return compare(index, "<=", bound) if stops == "==" else TRUE
    if all(m < 0 for m in moves) and stops in ("==", "<", "<=") and step is not itself:
        return compare(index, ">=", bound) if stops == "==" else TRUE
    raise refusal


def named_in(term: Term) -> frozenset[Term]:
    """The variables in its text. `free` leaves out one that its value does not depend on."""
    if term.op == "lambda":
        return named_in(term.args[-1]).difference(term.args[:-1])
    own = frozenset([term] if term.op == "var" else [])
    return own.union(*map(named_in, term.args[term.op == "named" :]))


def without_minus(term: Term) -> Term | None:
    """Minus the term, if it begins with a minus sign."""
    if term.op in ("mul", "matmul", "div"):
        size = without_minus(term.args[0])
        return size and make(term.op, size, term.args[1])
    if term.op == "num" and term.value < 0:
        return -term
    return term.args[0] if term.op == "neg" else None
