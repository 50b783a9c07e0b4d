"""What a claim can see of the data, and so which charts apply to it.

A rotation acts on every axis whose size is written as p, or as n. The types keep those axes apart
from all others, so it is enough to look at each operator by itself.
"""

from verify.language import Claim, Term
from verify.language.terms import OLS, N, P, S, X, Y, conjuncts, make, same_size, subterms
from verify.language.terms.rewrite import expand

DIAGONAL = make("diag", S)
# These cannot tell a matrix from the same one bordered with zeros.
_BLIND_TO_ZEROS = ("trace", "compare", "psd")


def _terms(claim: Claim) -> list[Term]:
    return list(subterms(claim.body, *claim.conditions))


def _axes(term: Term, *spaces: Term) -> int:
    return sum(same_size(size, space) for size in term.type.sizes for space in spaces)


def _data(claim: Claim, *spaces: Term) -> set[Term]:
    """The given vectors and matrices with an axis in one of these spaces."""
    given = claim.body.free.union(*(condition.free for condition in claim.conditions))
    ones = (term for term in _terms(claim) if term.op == "ones")
    return {term for term in (*given, *ones) if _axes(term, *spaces)}


def _reads_coordinates(term: Term, space: Term) -> bool:
    return term.operator.reads_coordinates(term, space)


def _reads_whole_matrix(term: Term) -> bool:
    """Whether it makes a number or a statement of any matrix that it has, and does not apply it."""
    return not term.type.sizes and term.op not in ("named", "lambda", "call")


def _allows_subspace(term: Term, space: Term) -> bool:
    """A size such as p − i rules one out too: at i = 0 it would pass for an axis of the space."""
    others = (size for size in term.type.sizes if size.op != "min" and not same_size(size, space))
    return not _reads_coordinates(term, space) and space not in subterms(*others)


def _is_standardised(claim: Claim) -> bool:
    """Whether a condition makes diag(S) a multiple of I, which must then be trace(S)/p."""
    for condition in claim.conditions:
        for part in conjuncts(expand(condition)):
            if part.op == "compare" and part.value == "==" and DIAGONAL in part.args:
                other = part.args[part.args[0] is DIAGONAL]
                if (other.args[1] if other.op == "mul" else other).op == "identity":
                    return True
    return False


def allows_rotation(claim: Claim) -> bool:
    tied = {term for term in _terms(claim) if _reads_coordinates(term, P)}
    return not tied or (tied == {DIAGONAL} and _is_standardised(claim))


def row_vectors(claim: Claim) -> int | None:
    """How many given n-vectors there are, if the claim sees only the span of these and of X.

    Without the n × n identity every matrix is zero outside that span, which no trace, equation or
    `psd` can notice.
    """
    terms, vectors = _terms(claim), _data(claim, N) - {X}
    harmless = () if any(t.op == "identity" and _axes(t, N) for t in terms) else _BLIND_TO_ZEROS
    for term in terms:
        reads_all = (
            _reads_whole_matrix(term) or term.op in ("inv", "pow")
        ) and term.op not in harmless
        if not _allows_subspace(term, N) or (
            reads_all and any(_axes(a, N) == 2 for a in term.args)
        ):
            return None
    return len(vectors) if all(vector.type.kind == "vector" for vector in vectors) else None


def stays_in_krylov_space(claim: Claim) -> bool:
    """Whether each p-vector lies in it, and each p × p matrix is only applied to such vectors.

    Such a matrix maps the space and its complement into themselves, as S does. The same goes for
    n-vectors, with X times the space, and the residual.
    """
    for term in _terms(claim):
        reads_all = _reads_whole_matrix(term) and any(_axes(a, P, N) == 2 for a in term.args)
        if reads_all or term.op in ("lam", "pc") or not _allows_subspace(term, P):
            return False
    return _data(claim, P, N) <= {S, OLS, X, Y} and row_vectors(claim) is not None
