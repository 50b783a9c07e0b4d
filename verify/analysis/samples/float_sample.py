"""Many samples of the response on one fixed design, in float64."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from verify.analysis.samples.sample import Sample
from verify.evaluate.arithmetic import Array, dot
from verify.evaluate.floats import Floats
from verify.evaluate.krylov import Krylov, Lanczos
from verify.evaluate.matrices import Spectral

_FLOATS_KEPT_IN_FOLDS = 25_000_000


@dataclass(frozen=True)
class FloatDesign:
    """Its arrays have no axis for the samples."""

    eigenvalues: Array
    groups: list[slice]
    basis: Array
    rows: int
    centred: bool
    freedom: int
    live: list[int]
    columns: int
    matrix: Array | None
    """X, if some estimator reads the rows."""


@dataclass
class FloatSample(Sample):
    """Estimators see y only through `ols` and the RSS, which are independent and drawn directly."""

    fixed: FloatDesign
    beta: Array
    sigma2: Array | float
    ols: Array
    rss: Array
    y: Array | None = None
    numbers: Floats = field(default_factory=Floats)

    def __post_init__(self) -> None:
        fixed = self.fixed
        self.eigenvalues = fixed.eigenvalues[:, None]
        self.groups = self.active = fixed.groups
        self.rows, self.centred = fixed.rows, fixed.centred
        self.live, self.columns = fixed.live, fixed.columns
        self.sigma2_hat = self.rss / fixed.freedom if fixed.freedom else None

    @classmethod
    def draw(
        cls, fixed: FloatDesign, beta: Array, sigma2: float, size: int, seed: list[int]
    ) -> "FloatSample":
        # Separate streams, so that a sample is the same whichever parts of it are drawn.
        for_ols, for_rss, for_rows = np.random.default_rng(seed).spawn(3)
        beta, eigenvalues = beta[:, None], fixed.eigenvalues[:, None]
        ols = _normal(for_ols, len(beta), size) * np.sqrt(sigma2 / eigenvalues) + beta
        left = fixed.rows - len(beta) - fixed.centred
        rss = sigma2 * for_rss.chisquare(left, size) if left else np.zeros(size)
        if fixed.matrix is None:
            return cls(fixed, beta, sigma2, ols, rss)
        scores = fixed.matrix @ fixed.basis
        y = scores @ ols
        if left:
            away = _normal(for_rows, fixed.rows, size)
            away -= away.mean(axis=0) * fixed.centred
            away -= scores @ (scores.T @ away / eigenvalues)
            y += away * np.sqrt(rss / dot(away, away))
        return cls(fixed, beta, sigma2, ols, rss, y)

    def select(self, mask: Array) -> "FloatSample":
        y = None if self.y is None else self.y.compress(mask, axis=1)
        return replace(self, ols=self.ols.compress(mask, axis=1), rss=self.rss[mask], y=y)

    def plugged_in(self) -> Sample:
        return (
            self if self.beta is self.ols else replace(self, beta=self.ols, sigma2=self.sigma2_hat)
        )

    def basis(self) -> Array:
        return self.fixed.basis[..., None]

    def design(self) -> Array:
        assert self.fixed.matrix is not None
        return self.fixed.matrix[..., None]

    def response(self) -> Array:
        assert self.y is not None
        return self.y

    @cached_property
    def _lanczos(self) -> Lanczos:
        return Lanczos(self.numbers, Spectral(self.levels), np.sqrt(self.weights))

    def krylov(self, steps: int) -> Krylov:
        lanczos = self._lanczos
        return Krylov(self.numbers, lanczos.recurrence(steps), lanczos.directions(steps))

    def _without(self, row: int) -> "_FloatFold":
        return _FloatFold(self, row)

    def _folds_kept(self) -> int:
        each = self.response().size + self.design().size + self.basis().size + 4 * self.ols.size
        return int(_FLOATS_KEPT_IN_FOLDS // each)


def _normal(random: np.random.Generator, length: int, samples: int) -> Array:
    """Drawn sample by sample, so that a sample is the same however many follow it."""
    return np.ascontiguousarray(random.standard_normal((samples, length)).T)


class _FloatFold(FloatSample):
    """A batch without one row. Its matrices can be shed, and are made again if they are read."""

    def __init__(self, whole: FloatSample, row: int) -> None:
        self.whole, self._row = whole, row
        self._all_x, self._all_y = whole.design()[..., 0], whole.response()
        self._x_mean = np.delete(self._all_x, row, 0).mean(axis=0) * whole.centred
        self._y_mean = np.delete(self._all_y, row, 0).mean(axis=0) * whole.centred
        # A row takes a dimension with it exactly when its leverage is 1.
        scores = self._all_x[row] @ whole.basis()[..., 0]
        leverage = whole.centred / whole.fixed.rows + dot(scores, scores / whole.fixed.eigenvalues)
        rank = whole.rank - bool(leverage > 1 - 1e-12)
        left, singular, right = np.linalg.svd(self.design()[..., 0], full_matrices=False)
        self._basis, y = right[:rank].T, self.response()
        along = left[:, :rank].T @ y
        fixed = replace(
            whole.fixed,
            eigenvalues=singular[:rank] ** 2,
            groups=[slice(i, i + 1) for i in range(rank)],
            rows=whole.fixed.rows - 1,
        )
        ols = along / singular[:rank, None]
        super().__init__(fixed, ols, whole.sigma2, ols, dot(y, y) - dot(along, along))
        self._position = (self._all_x[row] - self._x_mean) @ self._basis

    def error(self, coordinates: Array) -> Array:
        return self._all_y[self._row] - self._y_mean - self._position @ coordinates

    def design(self) -> Array:
        return (np.delete(self._all_x, self._row, 0) - self._x_mean)[..., None]

    def response(self) -> Array:
        return np.delete(self._all_y, self._row, 0) - self._y_mean

    def basis(self) -> Array:
        return self._basis[..., None]

    @cached_property
    def _basis(self) -> Array:
        return np.linalg.svd(self.design()[..., 0], full_matrices=False)[2][: self.rank].T

    def shed(self) -> None:
        for name in ("_basis", "_folds", "_lanczos", "_spreading", "memory", "s", "weights"):
            vars(self).pop(name, None)
