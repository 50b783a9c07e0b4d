"""Which variables are integers: those that are used as an index."""

from verify.language.terms import Term
from verify.language.typing_rules import INT, REAL, IllFormed

# `(1 + k)**d` for `d >= 0` speaks of real d. Reading d as an integer would prove something else.
_COUNTING_LETTERS = "ijlmqru"
_WHOLE_OF_WHOLES = ("add", "sub", "mul", "neg", "abs", "min", "max")


class NotAnIndex(IllFormed):
    """A real term stands where an integer must. It would be one if the variables `names` were."""

    def __init__(self, term: Term, names: set[str]) -> None:
        super().__init__(f"an index must be an integer, and `{term}` need not be one")
        self.names = names


def index(term: Term) -> Term:
    if term.type == REAL:
        raise NotAnIndex(term, _real_variables(term))
    if term.type != INT:
        raise IllFormed(f"an index must be an integer, not {term.type}")
    return term


def exponent_index(term: Term) -> Term:
    if term.type != REAL:
        return index(term)
    names = _real_variables(term)
    if others := sorted(name for name in names if name[0] not in _COUNTING_LETTERS):
        advice = f"declare `{others[0]} in Integer` if it is one"
        raise IllFormed(f"a variable exponent must be an integer; {advice}")
    raise NotAnIndex(term, names)


def _real_variables(term: Term) -> set[str]:
    """The variables that keep a term from being an integer; none if something else does too."""
    names, seen, stack = set(), set(), [term]
    while stack:
        part = stack.pop()
        if part in seen or part.type != REAL:
            continue
        seen.add(part)
        match part.op, part.args:
            case "var", _:
                names.add(part.name)
            case op, parts if op in _WHOLE_OF_WHOLES:
                stack += parts
            case (("if" | "guard"), (_, *branches)):
                stack += branches
            case (("named" | "sum" | "prod" | "minimum" | "maximum"), (body, *_)):
                stack.append(body)
            case "lambda", (*_, body):
                stack.append(body)
            case "pow", (base, power) if power.op == "num" and power.value >= 0:
                stack.append(base)
            case _:
                return set()
    return names
