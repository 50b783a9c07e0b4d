"""Whether a claim lets the data be rotated, and whether it sees only the Krylov space.

A rotation acts on every axis whose size is written as p. The types keep those axes apart from all
others, so it is enough to look at each operator by itself.
"""

from verify.language import Claim, Term
from verify.language.rewrite import expand
from verify.language.terms import OLS, P, S, conjuncts, make, subterms
from verify.language.typing_rules import same_size

DIAGONAL = make("diag", S)


def _axes(term: Term) -> int:
    return sum(same_size(size, P) for size in term.type.sizes)


def _reads_coordinates(term: Term) -> bool:
    match term.op:
        case "diag" | "unit" | "ones":
            return _axes(term) > 0
        case "resize":
            return _axes(term) + _axes(term.args[0]) > 0
        case "krylov":
            return same_size(term.args[0], P)
    return False


def _terms(claim: Claim) -> list[Term]:
    return list(subterms(claim.body, *claim.conditions))


def is_standardised(claim: Claim) -> bool:
    """Whether a condition makes diag(S) a multiple of I, which must then be trace(S)/p."""
    for condition in claim.conditions:
        for part in conjuncts(expand(condition)):
            if part.op == "compare" and part.value == "==" and DIAGONAL in part.args:
                other = part.args[part.args[0] is DIAGONAL]
                if (other.args[1] if other.op == "mul" else other).op == "identity":
                    return True
    return False


def allows_rotation(claim: Claim) -> bool:
    tied = set(filter(_reads_coordinates, _terms(claim)))
    return not tied or (tied == {DIAGONAL} and is_standardised(claim))


def stays_in_krylov_space(claim: Claim) -> bool:
    """Each p-vector lies in it, and each p × p matrix is only ever applied to such vectors.

    Such a matrix maps the space and its orthogonal complement into themselves, as S does.
    """
    for term in _terms(claim):
        reads_whole_matrix = term.op in ("trace", "det", "pd", "psd", "compare", "within")
        if reads_whole_matrix and any(_axes(argument) == 2 for argument in term.args):
            return False
        if term.op == "var" and _axes(term) and term not in (S, OLS) and not _is_bound(term, claim):
            return False
        if term.op in ("lam", "pc") or _reads_coordinates(term):
            return False
        if any(map(_may_turn_into_p, term.type.sizes)):
            return False
    return True


def _may_turn_into_p(size: Term) -> bool:
    """As p − i does at i = 0, when it would be taken for an axis of the Krylov space."""
    return size.op != "min" and not same_size(size, P) and P in subterms(size)


def _is_bound(variable: Term, claim: Claim) -> bool:
    return all(variable not in part.free for part in (claim.body, *claim.conditions))
