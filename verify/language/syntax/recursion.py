"""A definition that calls itself, read into a `call` term."""

import ast
from collections.abc import Callable, Iterable, Mapping

from verify.language.syntax.definitions import Definition
from verify.language.syntax.indices import index
from verify.language.terms import INT, REAL, IllFormed, Term, make
from verify.language.terms.rewrite import fresh, unfold

Local = Mapping[str, Term | Callable[..., Term]]
Reader = Callable[[ast.expr, Local, Iterable[Term]], Term]
"""Reads a formula, given its local names and the variables that stand for values yet unknown."""


def read_recursion(
    definition: Definition, given: dict[str, Term], avoid: list[Term], read: Reader
) -> Term:
    tree = definition.body
    calls = definition.calls_to_itself(tree)
    if not isinstance(tree, ast.IfExp) or any(len(call.args) != len(given) for call in calls):
        raise definition.source.error(tree, "a recursive definition reads `a if condition else b`")
    # A parameter that is passed on unchanged is fixed at its argument; only the rest recur.
    rebound = _names(tree, ast.Store)
    moving = [
        name
        for at, name in enumerate(given)
        if name in rebound or any(getattr(call.args[at], "id", None) != name for call in calls)
    ]
    for name in _names(tree.test, ast.Load).intersection(moving):
        index(given[name])
    # A parameter is an integer if its argument is one, and so is all that is passed for it.
    reals: set[str] = set()
    while True:
        parameters: dict[str, Term] = {}
        for name in moving:
            shape = REAL if name in reals else given[name].type
            parameters[name] = fresh(name, shape.kind, [*avoid, *parameters.values()], *shape.sizes)
        function, passed_reals = _function(definition, tree, given, parameters, avoid, read)
        if not passed_reals:
            break
        reals |= passed_reals
    call = make("call", function, *(given[name] for name in moving))
    try:
        unfold(call)
    except IllFormed as failure:
        raise definition.source.error(tree, str(failure)) from None
    return call


def _names(tree: ast.expr, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _function(
    definition: Definition,
    tree: ast.IfExp,
    given: dict[str, Term],
    parameters: dict[str, Term],
    avoid: list[Term],
    read: Reader,
) -> tuple[Term, set[str]]:
    """The `lambda`, and the integer parameters that it passes a real number for."""
    local = given | parameters
    unknown = [v for v in parameters.values() if v.type != INT]
    base_node = tree.orelse if definition.calls_to_itself(tree.body) else tree.body
    if definition.calls_to_itself(base_node) or definition.calls_to_itself(tree.test):
        raise definition.source.error(tree, "a recursive definition needs a branch that stops")
    base = read(base_node, local, unknown).type
    kind = "real" if base.is_scalar else base.kind
    itself = fresh(definition.name, kind, [*avoid, *parameters.values()], *base.sizes)
    passed_reals: set[str] = set()

    def recur(*arguments: Term) -> Term:
        passed = dict(zip(given, arguments, strict=True))
        for name, parameter in parameters.items():
            if parameter.type == INT and passed[name].type == REAL:
                passed_reals.add(name)
        return make("call", itself, *(passed[name] for name in parameters))

    body = read(tree, {**local, definition.name: recur}, [itself, *unknown])
    return make("lambda", itself, *parameters.values(), body), passed_reals
