"""A term as text in the language, which reads back as a term of the same value."""

from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from verify.language.operators import identity_at
from verify.language.rewrite import fresh, substitute
from verify.language.terms import BETA, N, P, S, Term, as_written, make, number, over, variable

CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
# How tightly each operator binds, in the language and in mathematical notation alike. Where either
# writes one as a function of its arguments, that needs no brackets.
BINDING = {
    op: binding
    for binding, operators in {
        CHOICE: "if guard lambda implies iff all any",
        OR: "or",
        AND: "and",
        NOT: "not",
        RELATION: "compare pd psd within",
        SUM: "add sub",
        PRODUCT: "mul div matmul dot outer sum prod minimum maximum",
        SIGN: "neg",
        POWER: "pow inv transpose sqrt",
        ATOM: "num var named external call abs min max trace det diag identity ones zero unit "
        "vector matrix resize lam pc qstar krylov",
    }.items()
    for op in operators.split()
}
_INFIX = {"add": " + ", "sub": " - ", "mul": "*", "div": "/", "matmul": " @ "}
_GENERATORS = {"minimum": "min", "maximum": "max"} | {
    op: op for op in ("sum", "prod", "all", "any")
}


def show(term: Term, at_least: int = CHOICE) -> str:
    """The text, in parentheses if it binds less tightly than `at_least`."""
    text, binding = _show(term)
    return text if binding >= at_least else f"({text})"


def is_chain(term: Term) -> bool:
    """Whether an `and` is one chain of comparisons, like 0 < k < 1."""
    links = term.args
    return (
        term.op == "and"
        and len(links) > 1
        and all(link.op == "compare" for link in links)
        and all(a.args[1] is b.args[0] for a, b in pairwise(links))
    )


def _call(name: str, *arguments: Term) -> tuple[str, int]:
    return f"{name}({', '.join(map(show, arguments))})" if arguments else name, ATOM


def _number(value: Fraction) -> tuple[str, int]:
    text, binding = str(value), ATOM if value.denominator == 1 else BINDING["div"]
    if len(text) > 6:
        decimal = str((Decimal(value.numerator) / value.denominator).normalize()).lower()
        if len(decimal) < len(text) and Fraction(decimal) == value:
            text, binding = decimal.replace("e+", "e"), ATOM
    return text, min(binding, BINDING["neg"]) if value < 0 else binding


def _beside(term: Term, other: Term, *, zero_is_any_shape: bool = False) -> Term:
    """The term as it may be written where the parser takes its shape from the other operand."""
    if zero_is_any_shape and term.op == "zero" and other.op != "zero":
        return number(0)
    is_shaped = other.type.sizes and other.op != "zero" and not identity_at(other, P)
    return (is_shaped and term.op != "named" and identity_at(term, P)) or term


def _sides(left: Term, right: Term) -> tuple[Term, Term]:
    return _beside(left, right, zero_is_any_shape=True), _beside(
        right, left, zero_is_any_shape=True
    )


def _spelled_out(constant: Term) -> Term:
    """A constant of a size that the language has no name for, from its coordinate vectors."""
    sizes = constant.type.sizes
    if constant.op == "zero":
        vectors = [BETA if size is P else make("ones", size) for size in sizes]
        shaped = make("identity", P) if sizes == (P, P) else _outer(*vectors)
        return number(0) * shaped
    index = fresh("i", "int", sizes)
    axes = [make("unit", index, size) for size in sizes]
    return over("sum", index, 1, sizes[0] + 1, _outer(*axes))


def _outer(*vectors: Term) -> Term:
    return make("outer", *vectors) if len(vectors) == 2 else vectors[0]


def _generator(term: Term) -> str:
    function, start, stop = term.args
    index, body = function.args
    others = [t for t in as_written(body) if t.op in ("var", "named") and t is not index]
    if any(other.name == index.name for other in others):
        renamed = fresh(index.name, "int", [body, *(variable(other.name) for other in others)])
        index, body = renamed, substitute(body, {index: renamed})
    return f"{_GENERATORS[term.op]}({body} for {index} in range({start}, {stop}))"


def _show(term: Term) -> tuple[str, int]:
    binding = BINDING[term.op]
    match term.op, term.args:
        case "num", _:
            return _number(term.value)
        case "var", _:
            return term.name, binding
        case ("named", (_, *arguments)) | ("external", [*arguments]):
            return _call(term.name, *arguments)
        case op, (left, right) if op in _INFIX:
            left, right = _beside(left, right), _beside(right, left)
            return show(left, binding) + _INFIX[op] + show(right, binding + 1), binding
        case "neg", (inner,):
            return "-" + show(inner, binding), binding
        case "pow", (base, exponent):
            return f"{show(base, binding + 1)}**{show(exponent, BINDING['neg'])}", binding
        case "transpose", (inner,):
            return show(inner, binding + 1) + ".T", binding
        case "identity", (size,) if size is P:
            return "I", binding
        case "ones", (size,) if size is N:
            return "ones", binding
        case (("identity" | "ones" | "zero"), _):
            return _show(_spelled_out(term))
        case "unit", (position, size) if size is P:
            return _call("unit", position)
        case "krylov", (columns, matrix, start) if start.is_builtin("s"):
            return _call("krylov", columns) if matrix is S else _call("krylov", columns, matrix)
        case (("vector" | "matrix"), entries):
            return f"[{', '.join(map(show, entries))}]", binding
        case "resize", (inner, *_):
            return _show(inner)
        case "if", (test, first, second):
            first, second = _sides(first, second)
            chosen = f"{show(first, binding + 1)} if {show(test, binding + 1)}"
            return f"{chosen} else {show(second, binding)}", binding
        case "guard", (test, inner):
            return (
                f"{show(inner, binding + 1)} if {show(test, binding + 1)} else undefined",
                binding,
            )
        case op, _ if op in _GENERATORS:
            return _generator(term), ATOM
        case "call", (head, *arguments):
            return _call((head.args[0] if head.op == "lambda" else head).name, *arguments)
        case "compare", sides:
            texts = (show(side, binding + 1) for side in _sides(*sides))
            return f" {term.value} ".join(texts), binding
        case "and", links if is_chain(term):
            binding = BINDING["compare"]
            tail = "".join(f" {link.value} {show(link.args[1], binding + 1)}" for link in links)
            return show(links[0].args[0], binding + 1) + tail, binding
        case (("and" | "or"), ()):
            return str(term.op == "and"), ATOM
        case (("and" | "or"), parts):
            return f" {term.op} ".join(show(part, binding + 1) for part in parts), binding
        case "not", (inner,):
            return "not " + show(inner, binding), binding
    return _call(term.op, *term.args)
