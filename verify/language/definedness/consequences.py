"""What plainly follows from some statements: by adding inequalities, and by the form of terms.

No proof rests on this. It chooses which assumptions to list, and which claims to refuse.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import gcd, lcm
from typing import Any

from verify.language.terms import INT, NEGATED, QSTAR, SIGMA2, N, P, S, Term, compare, make, number

_MODEL = (compare(0, "<=", QSTAR), compare(QSTAR, "<=", P), compare(1, "<=", P), compare(P, "<", N))
# Past these, a statement is passed over, so that less follows and nothing false does.
_MOST_CASES, _MOST_ROWS = 32, 400
_ONE = number(1)

Row = tuple[dict[Term, int], bool]
"""A combination of atoms, with the constant under 1, that is at least 0; if True, above 0."""


def follows(statement: Term, known: Iterable[Term]) -> bool:
    known = tuple(known)
    return statement in known or impossible((*known, make("not", statement)))


@lru_cache(maxsize=4096)
def impossible(statements: tuple[Term, ...]) -> bool:
    """True only if no data meet them all."""
    # The last is usually the one in question, so it must not be the one that is passed over.
    cases = _all_of(_cases(statement, True) for statement in (*statements[::-1], *_MODEL))
    return all(_all_fail(rows) for rows in cases)


def is_linear_in_integers(statement: Term) -> bool:
    """Whether `impossible` sees all that the statement says."""
    if statement.op in ("and", "or", "not", "implies", "named"):
        parts = statement.args[:1] if statement.op == "named" else statement.args
        return all(map(is_linear_in_integers, parts))
    if statement.op != "compare" or any(side.type != INT for side in statement.args):
        return False
    atoms = (atom for side in statement.args for atom in _form(side))
    return all(atom.op in ("num", "var", "qstar") for atom in atoms)


def _all_of(parts: Iterable[list[list[Row]]]) -> list[list[Row]]:
    cases: list[list[Row]] = [[]]
    for part in parts:
        if len(cases) * len(part) <= _MOST_CASES:
            cases = [first + second for first, second in product(cases, part)]
    return cases


@lru_cache(maxsize=4096)
def _cases(statement: Term, holds: bool) -> list[list[Row]]:
    """Wherever the statement has this truth value, all the rows of one of the cases hold."""
    match statement.op, statement.args:
        case "named", (body, *_):
            return _cases(body, holds)
        case "not", (inner,):
            return _cases(inner, not holds)
        case "implies", (premise, conclusion):
            return _cases(make("or", make("not", premise), conclusion), holds)
        case (("and" | "or"), parts):
            each = [_cases(part, holds) for part in parts]
            if holds == (statement.op == "and"):
                return _all_of(each)
            return [case for part in each for case in part]
        case "compare", (left, right) if left.type.is_scalar:
            above = _row(left, right, strict=False), _row(left, right, strict=True)
            below = _row(right, left, strict=False), _row(right, left, strict=True)
            found = {
                ">=": [[above[0]]],
                ">": [[above[1]]],
                "<=": [[below[0]]],
                "<": [[below[1]]],
                "==": [[above[0], below[0]]],
                "!=": [[above[1]], [below[1]]],
            }[statement.value if holds else NEGATED[statement.value]]
            return _all_of([found, *map(_of_atom, above[0][0])])
    return [[]]


def _of_atom(atom: Term) -> list[list[Row]]:
    if atom.op in ("min", "max"):
        pairs = [(side, atom) if atom.op == "min" else (atom, side) for side in atom.args]
        bounds = [_row(high, low, strict=False) for high, low in pairs]
        return [[*bounds, _row(low, high, strict=False)] for high, low in pairs]
    if atom.op == "num" or not nonnegative(atom):
        return [[]]
    return [[_row(atom, number(0), strict=positive(atom))]]


@lru_cache(maxsize=4096)
def _form(term: Term) -> dict[Term, Fraction]:
    parts: list[tuple[Fraction | int, Term]]
    match term.op, term.args:
        case "num", _:
            return {_ONE: term.value}
        case "named", (body, *_):
            return _form(body)
        case "add", (left, right):
            parts = [(1, left), (1, right)]
        case "sub", (left, right):
            parts = [(1, left), (-1, right)]
        case "neg", (inner,):
            parts = [(-1, inner)]
        case "mul", (left, right) if "num" in (left.op, right.op):
            parts = [(left.value, right) if left.op == "num" else (right.value, left)]
        case "div", (top, bottom) if bottom.op == "num" and bottom.value:
            parts = [(1 / bottom.value, top)]
        case _:
            return {term: Fraction(1)}
    return _combined((factor, _form(part)) for factor, part in parts)


def _combined(parts: Iterable[tuple[Fraction | int, dict[Term, Any]]]) -> dict[Term, Any]:
    total: dict[Term, Any] = {}
    for factor, form in parts:
        for atom, coefficient in form.items():
            total[atom] = total.get(atom, 0) + factor * coefficient
    return {atom: coefficient for atom, coefficient in total.items() if coefficient}


def _row(high: Term, low: Term, *, strict: bool) -> Row:
    form = _combined([(1, _form(high)), (-1, _form(low))])
    scale = lcm(*(c.denominator for c in form.values()))
    return _tightened({atom: int(c * scale) for atom, c in form.items()}, strict)


def _tightened(form: dict[Term, int], strict: bool) -> Row:
    """An integer above 0 is at least 1, and a multiple of g that is at least c may be more."""
    if any(atom.type != INT for atom in form):
        return form, strict
    divisor = gcd(*(c for atom, c in form.items() if atom is not _ONE)) or 1
    form = {**form, _ONE: form.get(_ONE, 0) - strict}
    return {atom: c // divisor for atom, c in form.items()}, False


def _all_fail(rows: list[Row]) -> bool:
    """Fourier–Motzkin elimination."""
    while len(rows) <= _MOST_ROWS:
        counts: dict[Term, list[int]] = {}
        for form, strict in rows:
            atoms = [atom for atom in form if atom is not _ONE]
            if not atoms and form.get(_ONE, 0) < strict:
                return True
            for atom in atoms:
                counts.setdefault(atom, [0, 0])[form[atom] > 0] += 1
        if not counts:
            break
        atom = min(counts, key=lambda a: counts[a][0] * counts[a][1])
        rows = list(_without(atom, rows))
    return False


def _without(atom: Term, rows: list[Row]) -> Iterator[Row]:
    yield from (row for row in rows if atom not in row[0])
    lower, upper = ([r for r in rows if sign * r[0].get(atom, 0) > 0] for sign in (1, -1))
    for (a, a_strict), (b, b_strict) in product(lower, upper):
        yield _tightened(_combined([(-b[atom], a), (a[atom], b)]), a_strict or b_strict)


@lru_cache(maxsize=4096)
def positive(term: Term, known: tuple[Term, ...] = ()) -> bool:
    """Whether a number is plainly positive, or a matrix positive definite, where it is defined."""
    parts = term.args[:1] if term.op == "named" else term.args
    match term.op:
        case "num":
            return bool(term.value > 0)
        case "add":
            found = all(nonnegative(a, known) for a in parts) and any(
                positive(a, known) for a in parts
            )
        case "named" | "mul" | "div" | "inv" | "diag" | "det" | "sqrt":
            found = all(positive(part, known) for part in parts)
        case "trace":
            found = parts[0].type.sizes[0] in (P, N) and positive(parts[0], known)
        case op:
            found = op in ("lam", "identity") or term in (S, SIGMA2, P, N)
    return found or _is_known(term, ">", "pd", known)


@lru_cache(maxsize=4096)
def nonnegative(term: Term, known: tuple[Term, ...] = ()) -> bool:
    """Likewise for a number that is at least 0, or a semidefinite matrix."""
    parts = term.args[:1] if term.op == "named" else term.args
    match term.op:
        case "named" | "add" | "mul" | "div":
            found = all(nonnegative(part, known) for part in parts)
        case "pow":
            found = term.type.is_scalar and parts[1] is number(2)
        case op:
            found = op in ("abs", "sqrt") or measured(term) is not None
    return found or positive(term, known) or _is_known(term, ">=", "psd", known)


def _is_known(term: Term, relation: str, definite: str, known: tuple[Term, ...]) -> bool:
    if term.type.is_scalar:
        return bool(known) and follows(compare(term, relation, 0), known)
    return any(each.op == definite and each.args[0] is term for each in known)


def measured(term: Term) -> Term | None:
    """The vector whose squared length, in a plainly definite metric, this is."""
    if term.op != "dot":
        return None
    vector, image = term.args
    weighted = image.op == "matmul" and image.args[1] is vector and positive(image.args[0])
    return vector if image is vector or weighted else None
