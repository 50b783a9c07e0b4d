"""A term as text in the language, which reads back as the same term."""

from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from verify.language.terms import P, S, Term

CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
_INFIX = {
    "add": (" + ", SUM),
    "sub": (" - ", SUM),
    "mul": ("*", PRODUCT),
    "div": ("/", PRODUCT),
    "matmul": (" @ ", PRODUCT),
}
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
    text, binding = str(value), ATOM if value.denominator == 1 else PRODUCT
    if len(text) > 6:
        decimal = str((Decimal(value.numerator) / value.denominator).normalize()).lower()
        if len(decimal) < len(text) and Fraction(decimal) == value:
            text, binding = decimal.replace("e+", "e"), ATOM
    return text, min(binding, SIGN) if value < 0 else binding


def _show(term: Term) -> tuple[str, int]:
    match term.op, term.args:
        case "num", _:
            return _number(term.value)
        case "var", _:
            return term.name, ATOM
        case "named", (_, *arguments):
            return _call(term.name, *arguments)
        case "external", arguments:
            return _call(term.name, *arguments)
        case op, (left, right) if op in _INFIX:
            sign, binding = _INFIX[op]
            return show(left, binding) + sign + show(right, binding + 1), binding
        case "neg", (inner,):
            return "-" + show(inner, SIGN), SIGN
        case "pow", (base, exponent):
            return f"{show(base, ATOM)}**{show(exponent, SIGN)}", POWER
        case "transpose", (inner,):
            return show(inner, ATOM) + ".T", ATOM
        case "identity", _:
            return "I", ATOM
        case "ones", _:
            return "ones", ATOM
        case "zero", _:
            return "0", ATOM
        case "unit", (position, size) if size is P:
            return _call("unit", position)
        case "krylov", (columns, matrix, start) if start.is_builtin("s"):
            return _call("krylov", columns) if matrix is S else _call("krylov", columns, matrix)
        case (("vector" | "matrix"), entries):
            return f"[{', '.join(map(show, entries))}]", ATOM
        case "resize", (inner, *_):
            return _show(inner)
        case "if", (test, first, second):
            return f"{show(first, OR)} if {show(test, OR)} else {show(second)}", CHOICE
        case "guard", (test, inner):
            return f"{show(inner, OR)} if {show(test, OR)} else undefined", CHOICE
        case op, (function, start, stop) if op in _GENERATORS:
            index, body = function.args
            return f"{_GENERATORS[op]}({body} for {index} in range({start}, {stop}))", ATOM
        case "call", (head, *arguments):
            return _call((head.args[0] if head.op == "lambda" else head).name, *arguments)
        case "compare", (left, right):
            return f"{show(left, SUM)} {term.value} {show(right, SUM)}", RELATION
        case "and", (first, *rest) if is_chain(term):
            tail = "".join(f" {link.value} {show(link.args[1], SUM)}" for link in rest)
            return show(first) + tail, RELATION
        case (("and" | "or"), ()):
            return str(term.op == "and"), ATOM
        case (("and" | "or"), parts):
            binding = AND if term.op == "and" else OR
            return f" {term.op} ".join(show(part, binding + 1) for part in parts), binding
        case "not", (inner,):
            return "not " + show(inner, NOT), NOT
    return _call(term.op, *term.args)
