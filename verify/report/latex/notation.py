"""A term of the language in the field's notation."""

import re
from fractions import Fraction

from verify.derive.building import without_minus
from verify.language.printer import is_chain
from verify.language.terms import BETA, OLS, P, S, Term, compare, make
from verify.report.latex import layout
from verify.report.latex.layout import (
    AT_PRODUCT,
    AT_RELATION,
    AT_SUM,
    AT_WORD,
    Formula,
    fenced,
    gap,
    joined,
    listed,
    operator,
    scripted,
    symbol,
    words,
)
from verify.report.latex.symbols import (
    ESTIMATORS,
    FUNCTIONS,
    INDEXED,
    column,
    matrix,
    name_of,
    rational,
)

# How tightly a form binds. An OPEN form, such as a sum over i or a/b, may end a product only.
CLAUSE, OR, AND, RELATION, SUM, OPEN, INNER, PRODUCT, SCRIPTED, ATOM = range(10)
Set = tuple[Formula, int]
_RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_RELATIONS |= {"pd": r"\succ", "psd": r"\succeq"}
_RANGED = {"sum": r"\sum", "prod": r"\prod", "minimum": r"\min", "maximum": r"\max"}
_TOP = symbol(r"\top")


def formula(term: Term, *, tall: bool = True) -> Formula:
    """The term, with built-up fractions if `tall` and with slashes, for running text, if not."""
    return _Setter(tall).at(term, CLAUSE)


def relation(sign: str) -> Formula:
    return operator(_RELATIONS[sign], AT_RELATION)


def is_alias(term: Term) -> bool:
    """Whether a definition only renames a symbol, as a(j) does pivot(j), and so needs no name."""
    renames = term.op == "named" and not term.value.builtin and term.args[0].is_builtin(*INDEXED)
    return renames and term.args[0].args[1:] == term.args[1:]


def _bracketed(inner: Formula) -> Formula:
    """Round brackets innermost, then square ones, then braces."""
    inside = {piece.tex[-1] for piece in inner if piece.tex.endswith(("(", "[", r"\{"))}
    if "{" in inside or not inside:
        return fenced(inner)
    return fenced(inner, r"\{", r"\}") if "[" in inside else fenced(inner, "[", "]")


class _Setter:
    def __init__(self, tall: bool) -> None:
        self.tall = tall

    def at(self, term: Term, at_least: int) -> Formula:
        found, binding = self.set(term)
        return found if binding >= at_least else _bracketed(found)

    def set(self, term: Term) -> Set:
        if term.op in ("named", "external"):
            return self._named(term)
        if term.type.kind == "bool":
            return self._statement(term)
        return self._arithmetic(term) or self._matrix(term) or self._other(term)

    def call(self, head: Formula, *arguments: Term) -> Set:
        inner = listed([self.at(argument, CLAUSE) for argument in arguments])
        return (head + fenced(inner), SCRIPTED + 1) if arguments else (head, ATOM)

    def _raised(self, base: Term, exponent: Formula) -> Set:
        return scripted(self.at(base, ATOM), sup=exponent), SCRIPTED

    def _row(self, vector: Term) -> Set:
        literal = vector.args[0] if vector.op == "resize" else vector
        if literal.op == "vector":
            return self.call((), *literal.args)
        return self._raised(vector, _TOP)

    def _product(self, *factors: Set) -> Set:
        parts: Formula = ()
        for at, (found, binding) in enumerate(factors):
            last = at == len(factors) - 1
            if binding < PRODUCT and not (
                last and found[0].tex.startswith(tuple(_RANGED.values()))
            ):
                found, binding = _bracketed(found), ATOM
            if at and re.match(r"\d|\\frac\{\d+\}", found[0].tex):
                parts += operator(r"\cdot", AT_PRODUCT)
            elif at:
                # A break inside a monomial, as in 2kλ, is a last resort.
                in_monomial = len(found) == 1 and not re.search(r"[)\]]|\\\}", parts[-1].tex)
                parts += gap(layout.ANYWHERE if in_monomial else AT_PRODUCT, r"\times")
            parts += found
        return parts, min(binding, PRODUCT)

    def quotient(self, top: Term, bottom: Term) -> Set:
        small = _Setter(tall=False)
        built = layout.fraction(small.at(top, CLAUSE), small.at(bottom, CLAUSE))
        if self.tall and built:
            return built, PRODUCT
        slash = gap(AT_SUM) + symbol("/")
        return self.at(top, INNER) + slash + self.at(bottom, SCRIPTED), OPEN

    def _arithmetic(self, term: Term) -> Set | None:
        if size := without_minus(term):
            return symbol("-") + self.at(size, OPEN), SUM
        match term.op, term.args:
            case "num", _:
                return self._number(term.value)
            case (("add" | "sub"), (left, right)):
                sign = operator("+" if term.op == "add" else "-", AT_SUM)
                first = self.at(left, OPEN if left.op == "if" else SUM)
                return first + sign + self.at(right, OPEN), SUM
            case (("mul" | "matmul"), (left, right)):
                return self._product(self.set(left), self.set(right))
            case "div", (top, bottom) if top.type.is_scalar:
                return self.quotient(top, bottom)
            case "div", (top, bottom):
                return self.at(top, PRODUCT) + symbol("/") + self.at(bottom, SCRIPTED), OPEN
            case "pow", (base, exponent):
                return self._raised(base, formula(exponent, tall=False))
            case "sqrt", (inner,):
                if inner.op == "var" and inner.name == "sigma2":
                    return symbol(r"\sigma"), ATOM
                return layout.root(self.at(inner, CLAUSE)), PRODUCT
            case "abs", (inner,):
                return fenced(self.at(inner, CLAUSE), "|", "|"), ATOM
            case op, (function, start, stop) if op in _RANGED:
                index, body = function.args
                low, name, high = (formula(t, tall=False) for t in (start, index, _before(stop)))
                below, above = name + symbol("=") + low, high
                if op in ("minimum", "maximum"):
                    below, above = joined([low, name, high], relation("<=")), ()
                sign = layout.big_operator(_RANGED[op], below, above, tall=self.tall)
                return sign + gap(layout.ANYWHERE) + self.at(body, OPEN), OPEN
        return None

    def _number(self, value: Fraction) -> Set:
        found = rational(value, tall=self.tall)
        written = {piece.tex.strip() for piece in found}
        if written & {"+", "-", "/"}:
            return found, OPEN if "/" in written else SUM
        return found, PRODUCT if re.search(r"[\\^]", layout.flat(found)) else ATOM

    def _matrix(self, term: Term) -> Set | None:
        match term.op, term.args:
            case "dot", (left, right):
                for axis, vector in ((left, right), (right, left)):
                    if axis.op == "pc" and vector in (BETA, OLS):
                        return _indexed(
                            r"\alpha" if vector is BETA else r"\hat\alpha", axis.args[0]
                        )
                return self._product(self._row(left), self.set(right))[0], INNER
            case "outer", (left, right):
                return self._product(self.set(left), self._row(right))
            case "transpose", (inner,):
                return self._raised(inner, _TOP)
            case "inv", (inner,):
                return self._raised(inner, symbol("-1"))
            case "identity", _:
                return symbol("I"), ATOM
            case "ones", _:
                return symbol(r"\mathbf{1}"), ATOM
            case "zero", _:
                return symbol("0"), ATOM
            case (("lam" | "pc" | "unit"), (index, *_)):
                return _indexed(INDEXED[term.op], index)
            case "krylov", (columns, square, start):
                head = _indexed("K", columns)[0]
                if start.is_builtin("s"):
                    return (head, ATOM) if square is S else self.call(head, square)
                return self.call(head, square, start)
            case "vector", entries:
                return column([formula(entry, tall=False) for entry in entries]), SCRIPTED
            case "matrix", rows:
                table = [[formula(entry, tall=False) for entry in row.args] for row in rows]
                return matrix(table, tall=self.tall), ATOM
            case "resize", (inner, *_):
                return self.set(inner)
        return None

    def _other(self, term: Term) -> Set:
        match term.op, term.args:
            case "var", _:
                if term is OLS:
                    return symbol(r"\hat\beta"), ATOM
                return name_of(term.name), SCRIPTED if term.name == "sigma2" else ATOM
            case "qstar", _:
                return scripted(symbol("q"), sup=symbol("*")), SCRIPTED
            case "if", (test, first, second):
                rows = [
                    [formula(first, tall=False), words("if") + formula(test, tall=False)],
                    [formula(second, tall=False), words("otherwise")],
                ]
                cases = layout.grid(rows, "cases") if self.tall else None
                chosen = self.at(first, OR) + words("if") + self.at(test, OR)
                spelled = chosen + symbol(",") + words("else") + self.at(second, CLAUSE)
                return (cases, SUM) if cases else (spelled, CLAUSE)
            case "guard", (test, inner):
                return self.at(inner, OR) + words("where") + self.at(test, OR), CLAUSE
            case "call", (head, *arguments):
                name = (head.args[0] if head.op == "lambda" else head).name
                return self.call(name_of(name), *arguments)
        return self.call(_upright(term.op), *term.args)

    def _named(self, term: Term) -> Set:
        arguments = term.args[1:] if term.op == "named" else term.args
        name = term.name
        if is_alias(term):
            return self.set(term.args[0])
        if term.op == "external" or not term.value.builtin:
            return self.call(name_of(name), *arguments)
        match name, arguments:
            case "norm2", (vector, metric) if metric not in (S, make("inv", S)):
                return self.set(term.args[0])
            case (("norm" | "norm2"), (vector, *metrics)):
                bars = fenced(self.at(vector, CLAUSE), r"\|", r"\|")
                sub = formula(metrics[0], tall=False) if metrics else ()
                sup = symbol("2") if name == "norm2" else ()
                return (scripted(bars, sub=sub, sup=sup), SCRIPTED) if sub or sup else (bars, ATOM)
            case "diff", (function, variable):
                top = symbol(r"\partial")
                sign = layout.fraction(top, top + formula(variable)) if self.tall else None
                sign = sign or scripted(top, sub=formula(variable))
                return sign + gap(layout.ANYWHERE) + self.at(function, SCRIPTED), OPEN
            case "proj", (space, metric):
                sub, sup = formula(space, tall=False), formula(metric, tall=False)
                return scripted(symbol("P"), sub=sub, sup=sup), SCRIPTED
            case _, (index,) if name in INDEXED:
                return _indexed(INDEXED[name], index)
            case _ if name in ESTIMATORS:
                label = symbol(rf"\mathrm{{{ESTIMATORS[name].superscript}}}")
                if name in ("pls", "pcr"):
                    sub = formula(arguments[0], tall=False)
                    return scripted(symbol(r"\hat\beta"), sub=sub, sup=label), SCRIPTED
                head = scripted(symbol(r"\hat\beta"), sup=label)
                return self.call(head, *arguments) if arguments else (head, SCRIPTED)
        return self.call(_upright(name), *arguments)

    def _statement(self, term: Term) -> Set:
        match term.op, term.args:
            case "compare", (left, right):
                return self.at(left, SUM) + relation(term.value) + self.at(right, SUM), RELATION
            case "and", (first, *rest) if is_chain(term):
                links = [relation(link.value) + self.at(link.args[1], SUM) for link in rest]
                return sum(links, self.at(first, RELATION)), RELATION
            case "and", (bound, rest) if rest.op == "implies" and _attains(rest.args[1], bound):
                attained = symbol(",") + words("with equality if") + self.at(rest.args[0], AND)
                return self.at(bound, RELATION) + attained, CLAUSE
            case (("and" | "or"), ()):
                return symbol(rf"\text{{{'true' if term.op == 'and' else 'false'}}}"), ATOM
            case (("and" | "or"), parts):
                binding = AND if term.op == "and" else OR
                between = words(term.op, wide=self.tall)
                return joined([self.at(part, RELATION) for part in parts], between), binding
            case "not", (inner,):
                return symbol(r"\text{not }") + self.at(inner, ATOM), RELATION
            case (("implies" | "iff"), (left, right)):
                arrow = operator(f"\\{term.op}", AT_WORD)
                return self.at(left, OR) + arrow + self.at(right, OR), CLAUSE
            case (("pd" | "psd"), (square,)):
                return self.at(square, SUM) + relation(term.op) + symbol("0"), RELATION
            case "within", (inner, space):
                span = _upright("span")
                if inner.type.kind == "vector":
                    member = self.at(inner, SUM) + operator(r"\in", AT_RELATION)
                else:
                    member = self.call(span, inner)[0] + operator(r"\subseteq", AT_RELATION)
                return member + self.call(span, space)[0], RELATION
            case (("all" | "any"), (function, start, stop)):
                index, body = function.args
                ends = [formula(t, tall=False) for t in (start, index, _before(stop))]
                span = joined(ends, relation("<="))
                if start.op == "num" and start.value == 1 and _before(stop) is P:
                    span = formula(index)
                scope = words("for all" if term.op == "all" else "for some")
                return self.at(body, RELATION) + scope + span, CLAUSE
        return self._other(term)


def _attains(equation: Term, bound: Term) -> bool:
    is_bound = bound.op == "compare" and bound.value in ("<=", ">=")
    return is_bound and equation is compare(bound.args[0], "==", bound.args[1])


def _upright(name: str) -> Formula:
    return symbol(FUNCTIONS[name]) if name in FUNCTIONS else name_of(name)


def _indexed(letter: str, index: Term) -> Set:
    # A script inside a subscript, as in w_{q^*}, does not stop a superscript from following.
    return scripted(symbol(letter), sub=formula(index, tall=False)), ATOM


def _before(stop: Term) -> Term:
    """The last index of a range, as a person writes it: p for p + 1, and q - 2 for q - 1."""
    if stop.op in ("add", "sub") and stop.args[1].op == "num":
        shift = stop.args[1].value * (1 if stop.op == "add" else -1) - 1
        base = stop.args[0]
        return base if shift == 0 else base + shift if shift > 0 else base - (-shift)
    return stop - 1
