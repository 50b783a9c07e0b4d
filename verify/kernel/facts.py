"""Everything that is assumed: the model, and textbook results, each stated once.

A fact says more than a claim does: wherever its conditions hold, it is defined as well as true.
"""

from dataclasses import dataclass
from functools import cached_property

from verify.language import Claim, parse_claim


@dataclass(frozen=True)
class Fact:
    title: str
    text: str = ""
    """Empty for a result that is built into a rule or a chart, and so is not a claim."""
    where: str = ""

    @cached_property
    def claim(self) -> Claim | None:
        return parse_claim(self.text, self.where) if self.text else None


_VECTOR = "x in Vector(m)"
_SQUARE = "A in Matrix(m, m)"
_SPACE = "W in Matrix(l, m), x in Vector(l)"
_KRYLOV = "A in Matrix(p, p), x in Vector"

FACTS = {
    # The model.
    "model": Fact("the model", "1 <= p < n and 0 <= qstar <= p and sigma2 > 0"),
    "metric": Fact(
        "S and its inverse are positive definite", "pd(S) and pd(inv(S)) and psd(S) and psd(inv(S))"
    ),
    "normal-equations": Fact("the definitions of S and s", "X.T @ X == S and X.T @ y == s"),
    "ones": Fact("the definition of the vector of ones", "norm2(ones) == n"),
    "ones-entries": Fact(
        "the definition of the vector of ones", "dot(unit(i, n), ones) == 1", "1 <= i <= n"
    ),
    "moments": Fact("the moments of an affine estimator"),
    # Linear algebra.
    "length": Fact(
        "only the zero vector has length zero", "norm2(x) > 0 or x == 0 and norm2(x) == 0", _VECTOR
    ),
    "trace-of-square": Fact(
        "with A = LL' and B = MM', this trace is the sum of the squared entries of L'WM",
        "trace(W.T @ A @ W @ B) > 0 or A @ W @ B == 0 and trace(W.T @ A @ W @ B) == 0",
        f"{_SQUARE}, B in Matrix(l, l), W in Matrix(m, l), psd(A), psd(B)",
    ),
    "inverse": Fact(
        "the definition of an inverse",
        "A @ inv(A) == I and inv(A) @ A == I",
        f"{_SQUARE}, det(A) != 0",
    ),
    "definite": Fact(
        "the definition of positive definite",
        "norm2(x, A) > 0 or x == 0 and norm2(x, A) == 0",
        f"{_SQUARE}, {_VECTOR}, pd(A)",
    ),
    "definite-regular": Fact(
        "a positive definite matrix is symmetric and regular",
        "psd(A) and A.T == A and det(A) > 0",
        f"{_SQUARE}, pd(A)",
    ),
    "semidefinite": Fact(
        "the definition of positive semidefinite",
        "A.T == A and norm2(x, A) >= 0",
        f"{_SQUARE}, {_VECTOR}, psd(A)",
    ),
    "cauchy-schwarz": Fact(
        "the Cauchy–Schwarz inequality",
        "dot(x, A @ z)**2 <= norm2(x, A)*norm2(z, A)",
        f"{_SQUARE}, {_VECTOR}, z in Vector(m), psd(A)",
    ),
    "rank-one": Fact(
        "the rank-one lemma",
        "iff(pd(A - c*outer(x, x)), pd(A) and c*norm2(x, inv(A)) < 1)",
        f"{_SQUARE}, {_VECTOR}, c >= 0 or pd(A)",
    ),
    "rank-one-added": Fact(
        "adding a square keeps a matrix definite",
        "pd(A - c*outer(x, x))",
        f"{_SQUARE}, {_VECTOR}, c <= 0, pd(A)",
    ),
    "rank-one-semidefinite": Fact(
        "the rank-one lemma, semidefinite form",
        "iff(psd(A - c*outer(x, x)), c*dot(x, z) <= 1)",
        f"{_SQUARE}, {_VECTOR}, z in Vector(m), c in Real, psd(A), A @ z == x",
    ),
    "unit": Fact("the definition of a unit vector", "norm2(unit(j, m)) == 1", "1 <= j <= m"),
    "unit-orthogonal": Fact(
        "the unit vectors are orthogonal",
        "dot(unit(i, m), unit(j, m)) == 0",
        "1 <= i <= m, 1 <= j <= m, i != j",
    ),
    "unit-columns": Fact(
        "a matrix is known by its columns",
        "A == 0 or any(A @ unit(j, m) != 0 for j in range(1, m + 1))",
        "A in Matrix(l, m)",
    ),
    "diagonal": Fact(
        "the definition of diag",
        "diag(A) @ unit(j, m) == norm2(unit(j, m), A)*unit(j, m) and norm2(unit(j, m)) == 1"
        " and (norm2(unit(j, m), A) != 0 or det(diag(A)) == 0)",
        f"{_SQUARE}, 1 <= j <= m",
    ),
    "diagonal-trace": Fact("the definition of the trace", "trace(diag(A)) == trace(A)", _SQUARE),
    "diagonal-definite": Fact(
        "a positive definite matrix has a positive diagonal", "pd(diag(A))", f"{_SQUARE}, pd(A)"
    ),
    "constant-sum": Fact(
        "a sum of equal terms", "sum(c for i in range(l, m)) == (m - l)*c", "c in Real, l <= m"
    ),
    "sylvester": Fact("Sylvester's criterion"),
    "cauchy-binet": Fact("the Cauchy–Binet formula"),
    # Determinants.
    "det-product": Fact(
        "the determinant of a product",
        "det(A @ B) == det(A)*det(B)",
        f"{_SQUARE}, B in Matrix(m, m)",
    ),
    "det-transpose": Fact("the determinant of a transpose", "det(A.T) == det(A)", _SQUARE),
    "det-multiple": Fact(
        "the determinant of a multiple", "det(c*A) == c**m*det(A)", f"{_SQUARE}, c in Real"
    ),
    "det-elementary": Fact(
        "the determinant of an elementary matrix",
        "det(I + outer(x, z)) == 1 + dot(x, z)",
        f"{_VECTOR}, z in Vector(m)",
    ),
    "det-exchange": Fact(
        "Sylvester's determinant identity",
        "det(I + U @ V) == det(I + V @ U)",
        "U in Matrix(l, m), V in Matrix(m, l)",
    ),
    # The spectral theorem.
    "spectral-theorem": Fact("the spectral theorem"),
    "eigenvalues": Fact(
        "the eigenvalues of S are positive and in order", "lam(i) >= lam(j) > 0", "1 <= i <= j <= p"
    ),
    "eigenvectors": Fact(
        "the eigenvectors are orthogonal",
        "dot(pc(i), pc(j)) == 0",
        "1 <= i <= p, 1 <= j <= p, i != j",
    ),
    "eigenbasis": Fact(
        "the eigenvectors are a basis",
        "x == 0 or any(dot(pc(i), x) != 0 for i in range(1, p + 1))",
        "x in Vector",
    ),
    "eigenbasis-images": Fact(
        "a matrix is known by what it does to a basis",
        "A == 0 or any(A @ pc(j) != 0 for j in range(1, p + 1))",
        "A in Matrix(p, p)",
    ),
    "parseval": Fact(
        "Parseval's identity",
        "dot(x, z) == sum(dot(pc(i), x)*dot(pc(i), z) for i in range(1, p + 1))",
        "x in Vector, z in Vector",
    ),
    "trace": Fact(
        "the trace in an orthonormal basis",
        "trace(A) == sum(norm2(pc(i), A) for i in range(1, p + 1))",
        "A in Matrix(p, p)",
    ),
    "det-eigenvalues": Fact(
        "the determinant is the product of the eigenvalues",
        "det(A) == prod(norm2(pc(i), A) for i in range(1, p + 1))",
        "A in Matrix(p, p), all(A @ pc(i) == norm2(pc(i), A)*pc(i) for i in range(1, p + 1))",
    ),
    # Column spaces.
    "span-columns": Fact(
        "the definition of a column space",
        "within(W @ z, W)",
        "W in Matrix(l, m), z in Vector(m)",
    ),
    "span-linear": Fact(
        "a column space is a subspace",
        "within(a*x + b*z, W)",
        f"{_SPACE}, z in Vector(l), a in Real, b in Real, within(x, W), within(z, W)",
    ),
    # Krylov spaces, by definition.
    "krylov-zero": Fact(
        "a Krylov space holds zero", "within(x, krylov(q))", "x in Vector, q >= 0, x == 0"
    ),
    "krylov-start": Fact(
        "a Krylov space holds s", "within(s, krylov(q, A))", "A in Matrix(p, p), q >= 1"
    ),
    "krylov-step": Fact(
        "A takes a Krylov space into the next",
        "within(A @ x, krylov(q + 1, A))",
        f"{_KRYLOV}, q >= 0, within(x, krylov(q, A))",
    ),
    "krylov-nested": Fact(
        "Krylov spaces are nested",
        "within(x, krylov(q, A))",
        f"{_KRYLOV}, 0 <= u <= q, within(x, krylov(u, A))",
    ),
    "krylov-columns": Fact(
        "the columns of a Krylov matrix",
        "within(krylov(q, A), W)",
        "A in Matrix(p, p), W in Matrix(p, m), q >= 1,"
        " all(within(A**j @ s, W) for j in range(0, q))",
    ),
    "krylov-dimension": Fact(
        "the first Krylov vectors are independent",
        "det(krylov(q).T @ S @ krylov(q)) != 0",
        "1 <= q <= qstar",
    ),
    "krylov-closed": Fact(
        "the Krylov spaces stop growing",
        "within(x, krylov(qstar))",
        "x in Vector, q >= 0, within(x, krylov(q))",
    ),
    "krylov-invariant": Fact(
        "a space that a matrix keeps, its inverse keeps too",
        "within(inv(S + k*I) @ x, krylov(qstar))",
        "x in Vector, det(S + k*I) != 0, within(x, krylov(qstar))",
    ),
    "krylov-empty": Fact(
        "the Krylov space is zero exactly when OLS is", "iff(qstar == 0, ols == 0)"
    ),
    "no-components": Fact(
        "with no components PLS is zero", "pls(q) == 0", "0 <= q <= p, q == 0 or qstar == 0"
    ),
    # Lanczos and conjugate gradients.
    "lanczos": Fact("the Lanczos basis and its three-term recurrence"),
    "snr-basis": Fact(
        "the conjugate-gradient residuals are a basis of the Krylov spaces",
        "norm2(snr(j)) > 0 and within(snr(j), krylov(j))",
        "1 <= j <= qstar",
    ),
    "snr-orthogonal": Fact(
        "the conjugate-gradient residuals are orthogonal",
        "dot(snr(i), snr(j)) == 0",
        "1 <= i <= qstar, 1 <= j <= qstar, i != j",
    ),
    "snr-parseval": Fact(
        "Parseval's identity in a Krylov space",
        "dot(x, z) == sum(dot(snr(j), x)*dot(snr(j), z)/norm2(snr(j)) for j in range(1, q + 1))",
        "x in Vector, z in Vector, 0 <= q <= qstar, within(x, krylov(q))",
    ),
    "three-term-recurrence": Fact(
        "the three-term recurrence",
        "dot(x, S @ snr(j)) == pivot(j)*dot(x, snr(j))"
        " - (pivot(j)*dot(x, snr(j + 1)) if j < qstar else 0)"
        " + (coupling(j - 1)*dot(x, snr(j) - snr(j - 1)) if j > 1 else 0)",
        "x in Vector, 1 <= j <= qstar",
    ),
}
