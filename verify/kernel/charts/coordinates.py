"""The charts. Each gives the model in unknowns that reach all data, as far as the claim can see."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import combinations
from math import prod

from verify.algebra.rational_functions import Ratio
from verify.kernel.charts import symmetry
from verify.kernel.charts.matrices import Matrix, total
from verify.kernel.charts.unknowns import Unknowns
from verify.kernel.formulas import POSITIVE, TRUE, ZERO, Formula, all_of
from verify.language import Claim
from verify.language.terms import REAL

_MIN_TERMS_TO_DIVIDE = 200


class Chart:
    """The general chart: S = L D L', with L unit lower triangular and D a positive diagonal."""

    facts = frozenset({"sylvester"})
    rotates = False

    def __init__(self, claim: Claim, unknowns: Unknowns, size: int) -> None:
        self.claim, self.unknowns, self.ring, self.size = claim, unknowns, unknowns.ring, size
        vectors = symmetry.row_vectors(claim)
        self.rows = None if vectors is None else size + vectors
        """How many axes stand for the n rows; None if the claim needs them all."""
        self.identity = self._diagonal(lambda _: self.ring.constant(1))
        self.pls, self.hankel = cache(self._pls), cache(self._hankel)

    @staticmethod
    def applies(_claim: Claim, /) -> bool:
        return True

    @staticmethod
    def sizes(p: int) -> range:
        """The sizes of S that between them cover the data of dimension p."""
        return range(p, p + 1)

    def _matrix(self, width: int, entry: Callable[[int, int], Ratio]) -> Matrix:
        columns = [[entry(i, j) for i in range(self.size)] for j in range(width)]
        return Matrix.of_columns(self.ring, self.size, columns)

    def _diagonal(self, entry: Callable[[int], Ratio]) -> Matrix:
        entries = [entry(i) for i in range(self.size)]
        return Matrix.of_diagonal(self.ring, self.size, entries.__getitem__)

    def _positive(self, name: str) -> Matrix:
        return self._diagonal(lambda i: self.unknowns.get((name, i), POSITIVE))

    @cached_property
    def factors(self) -> tuple[Matrix, Matrix]:
        """Any L and diagonal D with S = L D L'."""
        get, constant = self.unknowns.get, self.ring.constant
        below = self._matrix(self.size, lambda i, j: get(("L", i, j)) if i > j else constant(0))
        return self.identity + below, self._positive("D")

    @cached_property
    def gram(self) -> Matrix:
        lower, pivots = self.factors
        return lower @ pivots @ lower.transpose()

    @cached_property
    def ols(self) -> Matrix:
        return self._matrix(1, lambda i, _: self.unknowns.get(("ols", i)))

    @cached_property
    def design(self) -> Matrix:
        """X, once the rows are rotated so that it is √D L' above zeros."""
        lower, pivots = self.factors
        top = self._diagonal(lambda i: self.unknowns.root(pivots[i, i])) @ lower.transpose()
        return Matrix(self.ring, self.rows or 0, self.size, lambda j: top.column(j).items())

    @cached_property
    def response(self) -> Matrix:
        """y, with the residual along the first axis after those of X."""
        residual = self.size, self.unknowns.get("residual", POSITIVE | ZERO)
        return self.design @ self.ols + Matrix(self.ring, self.rows or 0, 1, lambda _: [residual])

    @cached_property
    def eigensystem(self) -> tuple[Matrix, Matrix, Formula]:
        """The eigenvalues as a diagonal, the eigenvectors as columns, and what makes them so."""
        values = self._eigenvalues()
        vectors = self._matrix(self.size, lambda i, j: self.unknowns.get(("pc", i, j)))
        orthonormal = self.unknowns.vanishes(vectors.transpose() @ vectors - self.identity)
        eigen = self.unknowns.vanishes(self.gram @ vectors - vectors @ values)
        return values, vectors, all_of(orthonormal, eigen)

    def difference(self, left: Ratio, right: Ratio) -> Ratio:
        """left − right. One too large to factor still shows any factors such as k1 − k2."""
        value = left - right
        if len(value.top) < _MIN_TERMS_TO_DIVIDE:
            return value
        reals = [self.unknowns.get(v) for v in self.claim.variables if v.type == REAL]
        twins = prod(((x - y) ** 2 for x, y in combinations(reals, 2)), start=self.ring.constant(1))
        return (value / twins).factored() * twins if twins.powers else value

    def _eigenvalues(self) -> Matrix:
        """Each is the next one plus a gap, and the last is positive."""
        signs = [POSITIVE | ZERO] * (self.size - 1) + [POSITIVE]
        gaps = [self.unknowns.get(("gap", i), sign) for i, sign in enumerate(signs)]
        return self._diagonal(lambda i: total(self.ring, gaps[i:]))

    def _hankel(self, q: int) -> Ratio:
        """For 1 <= q <= size, a value that is not zero exactly when q <= qstar."""
        basis = self.gram.krylov(q, self.gram @ self.ols)
        return (basis.transpose() @ (self.gram @ basis)).determinant()

    def _pls(self, q: int) -> Matrix:
        """pls(q), for 0 <= q <= qstar."""
        s = self.gram @ self.ols
        return self._regress(self.gram.krylov(q, s), s)

    def _regress(self, basis: Matrix, s: Matrix) -> Matrix:
        rows = basis.transpose()
        return basis @ ((rows @ (self.gram @ basis)).inverse() @ (rows @ s))


class Spectral(Chart):
    """The eigenvectors are the axes, whichever of them were chosen at a tie."""

    facts = frozenset({"spectral-theorem"})
    rotates = True
    applies = staticmethod(symmetry.allows_rotation)

    @cached_property
    def factors(self) -> tuple[Matrix, Matrix]:
        return self.identity, self._eigenvalues()

    @cached_property
    def ols(self) -> Matrix:
        """PLS has a lower degree in the coordinates of s."""
        free = self._matrix(1, lambda i, _: self.unknowns.get(("ols", i)))
        return self.gram.inverse() @ free if self.claim.uses("qstar") else free

    @cached_property
    def eigensystem(self) -> tuple[Matrix, Matrix, Formula]:
        return self.gram, self.identity, TRUE

    def _subsets(self, q: int, weight: Callable[[int], Ratio]) -> Ratio:
        """The sum, over sets J of q axes, of ∏ s_j² weight(j) · ∏ (λ_i − λ_j)², for i < j in J."""
        lam, one = self.gram, self.ring.constant(1)
        own = [(lam[j, j] * self.ols[j, 0]) ** 2 * weight(j).factored() for j in range(self.size)]
        apart = cache(lambda i, j: (lam[i, i] - lam[j, j]) ** 2)

        def summand(chosen: tuple[int, ...]) -> Ratio:
            pairs = (apart(i, j) for i, j in combinations(chosen, 2))
            return prod((*(own[j] for j in chosen), *pairs), start=one)

        return total(self.ring, map(summand, combinations(range(self.size), q)))

    def _hankel(self, q: int) -> Ratio:
        """The general chart's determinant, by Cauchy–Binet."""
        return self._subsets(q, lambda j: self.gram[j, j])

    def _pls(self, q: int) -> Matrix:
        """ols − pls(q) is R(S) ols, and Cauchy–Binet gives the residual polynomial R."""
        lam = self.gram

        def residual(i: int) -> Ratio:
            return self._subsets(q, lambda j: lam[j, j] - lam[i, i]) / self.hankel(q)

        return self.ols - Matrix.of_diagonal(self.ring, self.size, residual) @ self.ols


class Unordered(Spectral):
    """Any positive eigenvalues. That covers more than the data, and keeps polynomials sparse."""

    def _eigenvalues(self) -> Matrix:
        return self._positive("lam")


class Krylov(Chart):
    """The Krylov space alone, of size qstar, in the basis of the unit SNR directions.

    There s is a positive multiple of the first axis, and S is tridiagonal with a negative
    off-diagonal, so its Cholesky factor is bidiagonal, with entries √a_j and −√e_j.
    """

    facts = frozenset({"lanczos"})
    rotates = True
    applies = staticmethod(symmetry.stays_in_krylov_space)

    @staticmethod
    def sizes(p: int) -> range:
        return range(p + 1)

    @cached_property
    def factors(self) -> tuple[Matrix, Matrix]:
        get, constant = self.unknowns.get, self.ring.constant
        below = self._matrix(
            self.size, lambda i, j: get(("root of e", j), POSITIVE) if i == j + 1 else constant(0)
        )
        return self._positive("root of a") - below, self.identity

    @cached_property
    def ols(self) -> Matrix:
        return self._pls(self.size)

    def _hankel(self, _q: int, /) -> Ratio:
        return self.ring.constant(1)

    def _pls(self, q: int) -> Matrix:
        """The first q axes span the q-th Krylov space."""
        length, constant = self.unknowns.get("norm(s)", POSITIVE), self.ring.constant
        s = self._matrix(1, lambda i, _: constant(0) if i else length)
        return self._regress(self._matrix(q, lambda i, j: constant(int(i == j))), s)


CHARTS: dict[str, type[Chart]] = {
    "krylov": Krylov,
    "unordered": Unordered,
    "spectral": Spectral,
    "general": Chart,
}
