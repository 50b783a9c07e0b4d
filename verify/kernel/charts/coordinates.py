"""The charts. Each gives S and ols in unknowns that reach all data, up to what the claim can see."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import combinations
from math import prod

from verify.budget import check_time
from verify.kernel.charts import symmetry
from verify.kernel.charts.matrices import Matrix, total
from verify.kernel.charts.unknowns import Unknowns
from verify.kernel.formulas import POSITIVE, ZERO, Formula, all_of
from verify.kernel.polynomials import Ratio
from verify.language import Claim


class Chart:
    """The general chart: S is any symmetric matrix whose leading minors are positive."""

    facts = frozenset({"sylvester"})
    rotates = False

    def __init__(self, unknowns: Unknowns, size: int) -> None:
        self.unknowns, self.ring, self.size = unknowns, unknowns.ring, size
        self.identity = Matrix.of_diagonal(self.ring, size, lambda _: self.ring.constant(1))
        self.pls = cache(self._pls)
        self.hankel = cache(self._hankel)

    @staticmethod
    def applies(claim: Claim) -> bool:
        return True

    @staticmethod
    def sizes(p: int) -> range:
        """The sizes of S that between them cover the data of dimension p."""
        return range(p, p + 1)

    def _square(self, entry: Callable[[int, int], Ratio]) -> Matrix:
        every = range(self.size)
        return Matrix.of_columns(
            self.ring, self.size, [[entry(i, j) for i in every] for j in every]
        )

    def _vector(self, entry: Callable[[int], Ratio]) -> Matrix:
        return Matrix.of_columns(self.ring, self.size, [[entry(i) for i in range(self.size)]])

    @cached_property
    def gram(self) -> Matrix:
        get = self.unknowns.get
        return self._square(lambda i, j: get(("S", min(i, j), max(i, j))))

    @cached_property
    def ols(self) -> Matrix:
        return self._vector(lambda i: self.unknowns.get(("ols", i)))

    @cached_property
    def hypothesis(self) -> Formula:
        """What holds of all data, beyond the signs of single unknowns."""
        return self.unknowns.definite(self.gram, strictly=True)

    @cached_property
    def eigensystem(self) -> tuple[Matrix, Matrix, Formula]:
        """The eigenvalues as a diagonal, the eigenvectors as columns, and what makes them so."""
        values = self._eigenvalues()
        vectors = self._square(lambda i, j: self.unknowns.get(("pc", i, j)))
        residuals = vectors.transpose() @ vectors - self.identity
        residuals = residuals, self.gram @ vectors - vectors @ values
        return values, vectors, all_of(*map(self.unknowns.vanishes, residuals))

    def _eigenvalues(self) -> Matrix:
        """Each is the next one plus a gap."""
        last = self.size - 1
        get = self.unknowns.get
        gaps = [get(("gap", i), POSITIVE | (0 if i == last else ZERO)) for i in range(self.size)]
        return Matrix.of_diagonal(self.ring, self.size, lambda i: total(self.ring, gaps[i:]))

    def _hankel(self, q: int) -> Ratio:
        """Not zero exactly when q <= qstar. It is asked only for 1 <= q <= size."""
        basis = self._basis(q)
        return (basis.transpose() @ (self.gram @ basis)).determinant()

    def _basis(self, q: int) -> Matrix:
        """Columns that span the q-th Krylov space."""
        return self.gram.krylov(q, self.gram @ self.ols)

    def _pls(self, q: int) -> Matrix:
        """pls(q), for 0 <= q < qstar."""
        return self._regress(self._basis(q), self.gram @ self.ols)

    def _regress(self, basis: Matrix, s: Matrix) -> Matrix:
        rows = basis.transpose()
        return basis @ ((rows @ (self.gram @ basis)).inverse() @ (rows @ s))


class Spectral(Chart):
    """The eigenvectors are the axes, whichever basis was chosen at a tie."""

    facts = frozenset({"spectral-theorem"})
    rotates = True
    applies = staticmethod(symmetry.allows_rotation)

    @cached_property
    def gram(self) -> Matrix:
        return self._eigenvalues()

    @cached_property
    def hypothesis(self) -> Formula:
        return all_of()

    @cached_property
    def eigensystem(self) -> tuple[Matrix, Matrix, Formula]:
        return self.gram, self.identity, all_of()

    def _subsets(self, q: int, weight: Callable[[int], Ratio]) -> Ratio:
        """The sum, over sets J of q axes, of ∏ s_j² weight(j) · ∏ (λ_i − λ_j)², for i < j in J."""
        lam, one = self.gram, self.ring.constant(1)
        own = [(lam[j, j] * self.ols[j, 0]) ** 2 * weight(j).factored() for j in range(self.size)]
        apart = cache(lambda i, j: (lam[i, i] - lam[j, j]) ** 2)

        def summand(chosen: tuple[int, ...]) -> Ratio:
            check_time()
            pairs = (apart(i, j) for i, j in combinations(chosen, 2))
            return prod((*(own[j] for j in chosen), *pairs), start=one)

        return total(self.ring, map(summand, combinations(range(self.size), q)))

    def _hankel(self, q: int) -> Ratio:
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
        values = [self.unknowns.get(("lam", i), POSITIVE) for i in range(self.size)]
        return Matrix.of_diagonal(self.ring, self.size, values.__getitem__)


class Krylov(Chart):
    """The Krylov space alone, of size qstar, in its Lanczos basis.

    There s is a positive multiple of the first axis, and S is tridiagonal with a negative
    off-diagonal, so its Cholesky factor is bidiagonal with entries √a_j and −√e_j.
    """

    facts = frozenset({"lanczos"})
    rotates = True
    applies = staticmethod(symmetry.stays_in_krylov_space)

    @staticmethod
    def sizes(p: int) -> range:
        return range(p + 1)

    @cached_property
    def gram(self) -> Matrix:
        def entry(i: int, j: int) -> Ratio:
            if i - j not in (0, 1):
                return self.ring.constant(0)
            value = self.unknowns.get(("cholesky", i, j), POSITIVE)
            return value if i == j else -value

        factor = self._square(entry)
        return factor @ factor.transpose()

    @cached_property
    def ols(self) -> Matrix:
        return self._pls(self.size)

    @cached_property
    def hypothesis(self) -> Formula:
        return all_of()

    def _hankel(self, q: int) -> Ratio:
        return self.ring.constant(1)

    def _pls(self, q: int) -> Matrix:
        length = self.unknowns.get("norm(s)", POSITIVE)
        s = self._vector(lambda i: self.ring.constant(0) if i else length)
        return self._regress(
            Matrix(self.ring, self.size, q, lambda j: self.identity.column(j).items()), s
        )


CHARTS: dict[str, type[Chart]] = {
    "krylov": Krylov,
    "unordered": Unordered,
    "spectral": Spectral,
    "general": Chart,
}
