"""A syntax tree to a typed term. Only the node kinds matched here mean anything."""

import ast
import difflib
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from verify.language import functions
from verify.language.definitions import Definition, builtin_definitions, builtin_names
from verify.language.functions import CONSTANTS, FUNCTIONS, GENERATORS, NotAnIndex, alike, index
from verify.language.limits import MAX_EXPANSION_STEPS
from verify.language.rewrite import fresh, unfold
from verify.language.source import Source
from verify.language.terms import FALSE, TRUE, Term, compare, conjunction, make, number, over
from verify.language.terms import zero_like as zero
from verify.language.typing_rules import INT, IllFormed

VARIABLE_NAME = re.compile(r"[^\W\d_][0-9]*|gamma|delta")
Extra = Mapping[str, Term | Callable[..., Term]]

_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_NEAR_MISSES = {"tr": "trace", "sigma": "sigma2", "eig": "lam", "lambda_": "lam", "lam1": "lam"}
_MAX_NESTED_DEFINITIONS = 24


class RetryWithIntegers(Exception):
    """These variables turned out to be indices."""

    def __init__(self, names: set[str]) -> None:
        self.names = names


@dataclass(frozen=True)
class _Row:
    """`v.T` for a vector v. It lasts only until the product that it is part of."""

    vector: Term


@dataclass(frozen=True)
class Scope:
    source: Source
    local: Extra = field(default_factory=dict)
    inside: tuple[Definition, ...] = ()

    @property
    def builtin(self) -> bool:
        return bool(self.inside) and self.inside[-1].builtin


class Elaborator:
    def __init__(self, definitions: Mapping[str, Definition], extra: Extra) -> None:
        self.definitions = definitions
        self.extra = extra
        self.variables: dict[str, Term] = {}
        self.may_retype: set[str] = set()
        self._steps = 0

    def term(self, node: ast.expr, scope: Scope) -> Term:
        found = self._placed(node, scope)
        if isinstance(found, _Row):
            raise scope.source.error(node, "a transposed vector must be part of a product with `@`")
        return found

    def index(self, node: ast.expr, scope: Scope) -> Term:
        term = self.term(node, scope)
        try:
            return index(term)
        except IllFormed as failure:
            raise self._place(failure, node, scope) from None

    def _placed(self, node: ast.expr, scope: Scope) -> Term | _Row:
        try:
            self._steps += 1
            if self._steps > MAX_EXPANSION_STEPS:
                raise IllFormed(f"the definitions expand to over {MAX_EXPANSION_STEPS} terms")
            return self._visit(node, scope)
        except IllFormed as failure:
            raise self._place(failure, node, scope) from None

    def _place(self, failure: IllFormed, node: ast.expr, scope: Scope) -> Exception:
        if isinstance(failure, NotAnIndex):
            names = {v.name for v in failure.term.free if v.type.kind == "real"} & self.may_retype
            if names:
                return RetryWithIntegers(names)
        # A fault inside a built-in definition is shown at the user's call of it.
        return failure if scope.builtin else scope.source.error(node, str(failure))

    def _visit(self, node: ast.expr, scope: Scope) -> Term | _Row:
        match node:
            case ast.Constant(value=bool(truth)):
                return TRUE if truth else FALSE
            case ast.Constant(value=int() | float()):
                return number(scope.source.number(node))
            case ast.Name(id=name):
                return self._name(name, scope)
            case ast.Attribute(value=inner, attr="T"):
                return _transpose(self._placed(inner, scope))
            case ast.Attribute(attr=attribute):
                raise IllFormed(f"attribute access is not allowed: `.{attribute}`; only `.T` is")
            case ast.UnaryOp(op=ast.Not(), operand=inner):
                return make("not", self.term(inner, scope))
            case ast.UnaryOp(op=ast.USub(), operand=inner):
                operand = self._placed(inner, scope)
                return _Row(-operand.vector) if isinstance(operand, _Row) else -operand
            case ast.UnaryOp(op=ast.UAdd(), operand=inner):
                return self._placed(inner, scope)
            case ast.BinOp(left=left, op=op, right=right):
                return _binary(op, self._placed(left, scope), self._placed(right, scope))
            case ast.BoolOp(op=op, values=parts):
                connective = "and" if isinstance(op, ast.And) else "or"
                return make(connective, *(self.term(part, scope) for part in parts))
            case ast.Compare():
                return self._chain(node, scope)
            case ast.IfExp(test=test, body=first, orelse=ast.Name(id="undefined")):
                return make("guard", self.term(test, scope), self.term(first, scope))
            case ast.IfExp(test=test, body=first, orelse=second):
                branches = self.term(first, scope), self.term(second, scope)
                return make("if", self.term(test, scope), *alike(*branches, zero_is_any_shape=True))
            case ast.List(elts=[_, *_] as entries):
                parts_ = [self.term(entry, scope) for entry in entries]
                return make("matrix" if parts_[0].op == "vector" else "vector", *parts_)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments, scope, node)
            case ast.Call(func=ast.Attribute() as inner):
                self._placed(inner, scope)
            case ast.Subscript():
                raise IllFormed("there are no subscripts; write lam(i), or dot(unit(i), v)")
            case ast.Tuple():
                raise IllFormed("a comma cannot stand here; join statements with `and`")
        raise IllFormed("this is not part of the claim language")

    def _chain(self, node: ast.Compare, scope: Scope) -> Term:
        if any(type(op) not in _RELATIONS for op in node.ops):
            raise IllFormed("`in` only declares a variable among the conditions, as `d in Real`")
        sides = [self.term(side, scope) for side in (node.left, *node.comparators)]
        links = []
        for left, op, right in zip(sides, node.ops, sides[1:], strict=False):
            left, right = alike(left, right, zero_is_any_shape=True)
            links.append(compare(left, _RELATIONS[type(op)], right))
        return conjunction(*links)

    def _meaning(self, name: str, scope: Scope) -> Term | Definition | Callable[..., Term] | None:
        users = () if scope.builtin else (self.variables, self.definitions, self.extra)
        for table in (scope.local, *users, CONSTANTS, builtin_definitions(), FUNCTIONS):
            if name in table:
                return table[name]
        return None

    def _name(self, name: str, scope: Scope) -> Term:
        meaning = self._meaning(name, scope)
        if isinstance(meaning, Term):
            return meaning
        if isinstance(meaning, Definition) and not meaning.parameters:
            return self.instantiate(meaning, (), scope.inside)
        if meaning is not None or name in GENERATORS:
            raise IllFormed(f"`{name}` is a function and needs its arguments")
        if VARIABLE_NAME.fullmatch(name):
            raise IllFormed(
                f"undeclared variable `{name}`: give it a condition in `for`, such as "
                f"`{name} > 0`, `{name} in Real` or `{name} in Vector`"
            )
        raise self._unknown(name, scope)

    def _unknown(self, name: str, scope: Scope) -> IllFormed:
        known = {*builtin_names(), *self.definitions, *self.extra, *self.variables, *scope.local}
        by_case = {k.lower(): k for k in sorted(known | {"gamma", "delta"})}
        close = difflib.get_close_matches(name.lower(), by_case, n=1, cutoff=0.5)
        nearest = _NEAR_MISSES.get(name) or (by_case[close[0]] if close else None)
        advice = f"did you mean `{nearest}`?" if nearest else "define it with `let`"
        return IllFormed(f"unknown name `{name}`; {advice}")

    def _call(self, name: str, nodes: list[ast.expr], scope: Scope, call: ast.Call) -> Term:
        if name in GENERATORS and len(nodes) == 1 and isinstance(nodes[0], ast.GeneratorExp):
            return self._generator(GENERATORS[name], nodes[0].elt, nodes[0].generators, scope)
        meaning = self._meaning(name, scope)
        if isinstance(meaning, Term):
            # A variable `a` and a definition `a(j)` can live side by side.
            meaning = self.definitions.get(name, meaning)
        if isinstance(meaning, Term):
            raise IllFormed(f"`{name}` is not a function; to multiply, write `*` or `@`")
        if name in GENERATORS and (meaning is None or len(nodes) < 2):
            raise IllFormed(f"`{name}` takes a generator: {name}(... for i in range(1, p + 1))")
        if meaning is None:
            raise scope.source.error(call.func, str(self._unknown(name, scope)))
        arguments = [self.term(argument, scope) for argument in nodes]
        if isinstance(meaning, Definition):
            return self.instantiate(meaning, arguments, scope.inside)
        try:
            inspect.signature(meaning).bind(*arguments)
        except TypeError:
            raise IllFormed(f"`{name}` does not take {len(arguments)} argument(s)") from None
        return meaning(*arguments)

    def _generator(
        self, op: str, element: ast.expr, loops: list[ast.comprehension], scope: Scope
    ) -> Term:
        if not loops:
            return self.term(element, scope)
        match loops[0]:
            case ast.comprehension(
                target=ast.Name(id=name),
                iter=ast.Call(func=ast.Name(id="range"), args=[_] | [_, _] as ends, keywords=[]),
                ifs=filters,
                is_async=0,
            ):
                *start, stop = (self.index(end, scope) for end in ends)
            case _:
                raise IllFormed("a generator runs over range(start, stop), with one plain index")
        counter = fresh(name, "int", self._in_scope(scope))
        inner = replace(scope, local={**scope.local, name: counter})
        body = self._generator(op, element, loops[1:], inner)
        if filters:
            body = _filtered(op, conjunction(*(self.term(f, inner) for f in filters)), body)
        return over(op, counter, start[0] if start else 0, stop, body)

    def _in_scope(self, scope: Scope) -> list[Term]:
        tables = (scope.local, self.variables, self.extra, CONSTANTS)
        return [value for table in tables for value in table.values() if isinstance(value, Term)]

    def instantiate(
        self, definition: Definition, arguments: Sequence[Term], inside: tuple[Definition, ...] = ()
    ) -> Term:
        """The definition at these arguments. It is typed anew at each use, like a template."""
        name, parameters = definition.name, definition.parameters
        if len(arguments) != len(parameters):
            usage = f"{name}({', '.join(parameters)})" if parameters else name
            raise IllFormed(f"`{name}` takes {len(parameters)} argument(s), as in `{usage}`")
        if definition in inside:
            raise IllFormed(f"`{name}` is defined in terms of itself, with no index that moves")
        if len(inside) > _MAX_NESTED_DEFINITIONS:
            raise IllFormed(f"definitions are nested more than {_MAX_NESTED_DEFINITIONS} deep")
        local = dict(zip(parameters, arguments, strict=True))
        scope = Scope(definition.source, local, (*inside, definition))
        try:
            if parameters and definition.calls_to_itself(definition.body):
                body = self._recursion(definition, local, scope)
            else:
                body = self.term(definition.body, scope)
        except IllFormed as failure:
            if type(failure) is IllFormed and definition.builtin and not _in_builtin(inside):
                raise IllFormed(f"{failure}, in `{definition.source.text}`") from None
            raise
        return functions.labelled(name, body, *arguments, builtin=definition.builtin)

    def _recursion(self, definition: Definition, given: dict[str, Term], scope: Scope) -> Term:
        tree = definition.body
        calls = definition.calls_to_itself(tree)
        count = len(given)
        if not isinstance(tree, ast.IfExp) or any(len(call.args) != count for call in calls):
            raise scope.source.error(tree, "a recursive definition reads `a if condition else b`")
        # A parameter that is passed on unchanged is fixed at its argument; only the rest recur.
        moving = [
            name
            for at, name in enumerate(given)
            if any(
                ast.dump(call.args[at]) != ast.dump(ast.Name(name, ast.Load())) for call in calls
            )
        ]
        tested = {node.id for node in ast.walk(tree.test) if isinstance(node, ast.Name)}
        local: dict[str, Term] = dict(given)
        for name in given:
            shape = (index(given[name]) if name in tested else given[name]).type
            if name in moving:
                kind = "real" if shape == INT and name not in tested else shape.kind
                avoid = [*self._in_scope(scope), *local.values()]
                local[name] = fresh(name, kind, avoid, *shape.sizes)
        inner = replace(scope, local=local)
        base_node = tree.orelse if definition.calls_to_itself(tree.body) else tree.body
        base = self.term(base_node, inner).type
        avoid = [*self._in_scope(scope), *local.values()]
        kind = "real" if base.is_scalar else base.kind
        itself = fresh(definition.name, kind, avoid, *base.sizes)

        def recur(*arguments: Term) -> Term:
            passed = zip(given, arguments, strict=True)
            return make("call", itself, *(value for name, value in passed if name in moving))

        inner = replace(scope, local={**local, definition.name: recur, "": itself})
        function = make("lambda", itself, *(local[n] for n in moving), self.term(tree, inner))
        call = make("call", function, *(given[name] for name in moving))
        try:
            unfold(call)
        except IllFormed as failure:
            raise scope.source.error(tree, str(failure)) from None
        return call


def _in_builtin(inside: tuple[Definition, ...]) -> bool:
    return bool(inside) and inside[-1].builtin


def _transpose(operand: Term | _Row) -> Term | _Row:
    if isinstance(operand, _Row):
        return operand.vector
    return _Row(operand) if operand.type.kind == "vector" else operand.T


def _binary(op: ast.operator, left: Term | _Row, right: Term | _Row) -> Term | _Row:
    match op, left, right:
        case ast.MatMult(), _Row(vector), Term():
            return _row_if_vector(functions.matmul(vector, right))
        case ast.MatMult(), Term(), _Row(vector) if left.type.kind == "vector":
            return make("outer", left, vector)
        case ((ast.Mult() | ast.Div()), _Row(vector), Term()):
            return _row_if_vector(_binary(op, vector, right))
        case ast.Mult(), Term(), _Row(vector):
            return _row_if_vector(_binary(op, left, vector))
        case ((ast.Add() | ast.Sub()), _Row(first), _Row(second)):
            return _row_if_vector(_binary(op, first, second))
        case ((ast.Add() | ast.Sub()), Term(), Term()):
            return make("add" if isinstance(op, ast.Add) else "sub", *alike(left, right))
        case ast.Mult(), Term(), Term():
            return left * right
        case ast.Div(), Term(), Term():
            return left / right
        case ast.MatMult(), Term(), Term():
            return functions.matmul(left, right)
        case ast.Pow(), Term(), Term():
            return functions.power(left, right)
        case _, Term(), Term():
            raise IllFormed("the operators are + - * / @ and ** (or ^), with `and`, `or`, `not`")
    raise IllFormed("shape mismatch: a transposed vector does not fit here")


def _row_if_vector(value: Term | _Row) -> Term | _Row:
    return _Row(value) if isinstance(value, Term) and value.type.kind == "vector" else value


def _filtered(op: str, test: Term, body: Term) -> Term:
    if op in ("all", "any"):
        return make("implies" if op == "all" else "and", test, body)
    if op in ("sum", "prod"):
        return make("if", test, body, zero(body) if op == "sum" else 1)
    raise IllFormed("min and max take no `if`; narrow the range instead")


def builtin(name: str, *arguments: Term) -> Term:
    """A built-in name at these arguments, as the parser would build it: `builtin("pls", q)`."""
    if name in FUNCTIONS:
        return FUNCTIONS[name](*arguments)
    return Elaborator({}, {}).instantiate(builtin_definitions()[name], arguments)
