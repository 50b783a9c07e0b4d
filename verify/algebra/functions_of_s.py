"""Functions of S, recognised by how they are written, and their eigenvalues.

This is the spectral theorem in the form that the other rules need: a matrix built from S and I
has the eigenvectors of S, and its eigenvalues come from the same formula applied to lam(i).
"""

from functools import lru_cache
from typing import NamedTuple

from verify.algebra.side_conditions import both, in_range
from verify.language import Term
from verify.language.operators.requirements import invertible, power_exists
from verify.language.terms import TRUE, P, S, make, number
from verify.language.terms.rewrite import substitute


class Eigenvalue(NamedTuple):
    value: Term
    provided: Term
    """The inverses that must exist for the value to be right."""


@lru_cache(maxsize=20_000)
def eigenvalue(matrix: Term, index: Term) -> Eigenvalue | None:
    """The eigenvalue that goes with pc(index), or None if the matrix is not a function of S."""
    if matrix.type != S.type:
        return None
    if matrix is S:
        return Eigenvalue(make("lam", index), TRUE)
    if matrix.op in ("identity", "zero"):
        return Eigenvalue(number(matrix.op == "identity"), TRUE)
    if matrix.op == "sum":
        weight = coordinate(matrix, index)
        return None if weight is None else Eigenvalue(weight, TRUE)
    if matrix.op not in _COMMUTE_WITH_EIGENVALUES:
        return None
    values, provided = [], []
    for argument in matrix.args:
        found = eigenvalue(argument, index) if argument.type.sizes else Eigenvalue(argument, TRUE)
        if found is None:
            return None
        values.append(found.value)
        provided.append(found.provided)
    match matrix.op:
        case "transpose" | "guard":
            value = values[-1]
        case "inv":
            value = number(1) / values[0]
            provided.append(invertible(matrix.args[0]))
        case op:
            value = make("mul" if op == "matmul" else op, *values)
            if op == "pow":
                provided.append(power_exists(*matrix.args))
    return Eigenvalue(value, both(*provided))


_COMMUTE_WITH_EIGENVALUES = frozenset(
    {"add", "sub", "neg", "mul", "div", "matmul", "pow", "inv", "transpose", "guard", "if"}
)


def is_filter(matrix: Term) -> bool:
    """Whether a matrix is a function of S."""
    return eigenvalue(matrix, number(1)) is not None


def coordinate(total: Term, index: Term) -> Term | None:
    """c(index), for a sum of c(i)*pc(i) or of c(i)*outer(pc(i), pc(i)); else None."""
    function, start, stop = total.args
    bound, body = function.args
    weight = _weight(body, make("pc", bound))
    if weight is None:
        return None
    return make("if", in_range(index, start, stop), substitute(weight, {bound: index}), 0)


def _weight(term: Term, direction: Term) -> Term | None:
    if term is direction:
        return number(1)
    if term.op == "zero" and all(size is P for size in term.args):
        return number(0)
    if term.op not in ("add", "sub", "neg", "mul", "div", "outer", "if"):
        return None
    weights = [_weight(a, direction) if a.type.sizes else a for a in term.args]
    found = [weight for weight in weights if weight is not None]
    return make("mul" if term.op == "outer" else term.op, *found) if found == weights else None
