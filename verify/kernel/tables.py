"""Terms as JSON and back. Reading rebuilds each one, so its type and shape are checked anew."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq

from verify.algebra.rejection import Rejected, require
from verify.language import Term
from verify.language.operators import RANGED
from verify.language.operators.naming import OPAQUE
from verify.language.syntax.elaborate import builtin
from verify.language.terms import INT, build, number, variable
from verify.language.terms.rewrite import expand, substitute
from verify.runtime.budget import check_time


class TermTable:
    """Each row is `[operator, value, *rows of the arguments]`, with arguments before their use."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._positions: dict[Term, int] = {}

    def add(self, term: Term) -> int:
        if term not in self._positions:
            arguments = [self.add(a) for a in term.args[term.op == "named" :]]
            value = {"num": str, "var": list, "named": lambda v: v.name}.get(term.op, lambda v: v)
            self._positions[term] = len(self.rows)
            self.rows.append([term.op, value(term.value), *arguments])  # type: ignore[operator]
        return self._positions[term]


def pick(items: list[Any], position: Any) -> Any:
    require(type(position) is int and 0 <= position < len(items), "a reference leads nowhere")
    return items[position]


@lru_cache
def _opaque_template(name: str) -> tuple[Term, Term]:
    index = variable("j", "int")
    return index, expand(builtin(name, index), OPAQUE)


def opaque(name: str, index: Term) -> Term:
    """pls, snr, pivot or coupling at an index, with the body that the language gives it."""
    require(name in OPAQUE and index.type == INT, "an unknown name is used")
    placeholder, template = _opaque_template(name)
    return substitute(template, {placeholder: index})


def read_terms(rows: Any) -> list[Term]:
    terms: list[Term] = []
    for op, value, *positions in rows:
        check_time()
        arguments = tuple(pick(terms, position) for position in positions)
        require(isinstance(op, str), "a term is malformed")
        places = (0, 3) if op in RANGED else (0,) if op == "call" else ()
        values = (a for at, a in enumerate(arguments) if at not in places)
        require(all(a.op != "lambda" for a in values), "a function is used as a value")
        match op, value:
            case "num", str(text) if not arguments:
                exact = fmpq(text)
                terms.append(number(Fraction(int(exact.p), int(exact.q))))
            case "var", [str(name), str(kind)] if name.isidentifier():
                terms.append(variable(name, kind, *arguments))
            case "named", str(name):
                terms.append(opaque(name, *arguments))
            case ("compare", str()) | (_, None) if op not in ("num", "var", "named", "external"):
                terms.append(build(op, arguments, value))
            case _:
                raise Rejected("a term is malformed")
    return terms
