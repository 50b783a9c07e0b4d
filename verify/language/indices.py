"""Which variables are integers: those that are used as an index."""

from verify.language.terms import Term, subterms
from verify.language.typing_rules import INT, RANGED, REAL, IllFormed

_WHOLE_OF_WHOLES = ("add", "sub", "mul", "neg", "abs", "min", "max")


class NotAnIndex(IllFormed):
    """A real term stands where an integer must. It would be one if the variables `names` were."""

    def __init__(self, term: Term, names: set[str], doubtful: set[str]) -> None:
        super().__init__(f"an index must be an integer, and `{term}` need not be one")
        self.names = names
        self.doubtful = doubtful
        """Those that the writer may mean to be real, like r in `k**r`."""


def index(term: Term) -> Term:
    if term.type == REAL:
        names = _real_variables(term)
        raise NotAnIndex(term, names, set())
    if term.type != INT:
        raise IllFormed(f"an index must be an integer, not {term.type}")
    return term


def exponent_index(term: Term) -> Term:
    if term.type != REAL:
        return index(term)
    names = _real_variables(term)
    if not names:
        raise IllFormed("an exponent must be an integer or, on a number, half of one")
    raise NotAnIndex(term, names, names)


def used_as_indices(*terms: Term) -> set[str]:
    """The variables that stand in an index, a size or the end of a range."""
    places: list[Term] = []
    for term in subterms(*terms):
        if term.op in ("lam", "pc", "unit", "krylov", "var"):
            places += term.args
        elif term.op in (*RANGED, "call"):
            places += term.args[1:]
        elif term.op == "pow" and term.type.sizes:
            places.append(term.args[1])
    return {name for place in places if place.type == INT for name in _plain_variables(place)}


def _plain_variables(term: Term) -> set[str]:
    passed = ("var", *_WHOLE_OF_WHOLES, "if", "guard", "named")
    parts = subterms(term, within=lambda part: part.op in passed)
    return {part.name for part in parts if part.op == "var"}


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
