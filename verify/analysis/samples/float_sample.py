"""Many samples of the response on one fixed design, in float64."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from verify.analysis.limits import check_refits
from verify.analysis.samples.sample import Fold, Sample
from verify.data.columns import Array
from verify.evaluate.arithmetic import Floats, dot, spread

_FLOATS_KEPT_IN_FOLDS = 25_000_000


@dataclass(frozen=True)
class FloatDesign:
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
class Batch(Sample):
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
        self.eigenvalues, self.groups, self.active = fixed.eigenvalues, fixed.groups, fixed.groups
        self.rows, self.centred = fixed.rows, fixed.centred
        self.live, self.columns = fixed.live, fixed.columns
        self.sigma2_hat = self.rss / fixed.freedom if fixed.freedom else None

    @classmethod
    def draw(
        cls, fixed: FloatDesign, beta: Array, sigma2: float, size: int, seed: list[int]
    ) -> "Batch":
        # Separate streams, so that a sample is the same whichever parts of it are drawn.
        for_ols, for_rss, for_rows = np.random.default_rng(seed).spawn(3)
        noise = for_ols.standard_normal((size, len(beta)))
        ols = beta + noise * np.sqrt(sigma2 / fixed.eigenvalues)
        left = fixed.rows - len(beta) - fixed.centred
        rss = sigma2 * for_rss.chisquare(left, size) if left else np.zeros(size)
        if fixed.matrix is None:
            return cls(fixed, beta, sigma2, ols, rss)
        scores = fixed.matrix @ fixed.basis
        y = ols @ scores.T
        if left:
            away = for_rows.standard_normal(y.shape)
            away -= away.mean(axis=1, keepdims=True) * fixed.centred
            away -= (away @ scores / fixed.eigenvalues) @ scores.T
            y += away * spread(np.sqrt(rss / dot(away, away)))
        return cls(fixed, beta, sigma2, ols, rss, y)

    def select(self, mask: Array) -> "Batch":
        y = None if self.y is None else self.y[mask]
        return replace(self, ols=self.ols[mask], rss=self.rss[mask], y=y)

    def plugged_in(self) -> Sample:
        return (
            self if self.beta is self.ols else replace(self, beta=self.ols, sigma2=self.sigma2_hat)
        )

    def basis(self) -> Array:
        return self.fixed.basis

    def design(self) -> Array:
        assert self.fixed.matrix is not None
        return self.fixed.matrix

    def response(self) -> Array:
        assert self.y is not None
        return self.y

    def pls(self, components: int) -> Array:
        """Least squares on a Lanczos basis, orthogonalised twice so that it stays a basis."""
        s = np.sqrt(self.weights)
        known: list[Array] = self.memory.setdefault("lanczos", [s / spread(np.sqrt(dot(s, s)))])
        while len(known) < components:
            span, step = np.stack(known, -2), self.levels * known[-1]
            for _ in range(2):
                step = step - (self.numbers.times(span, step)[..., None, :] @ span)[..., 0, :]
            known.append(step / spread(np.sqrt(dot(step, step))))
        span = np.stack(known[:components], -1)
        across = np.swapaxes(span, -1, -2)
        along = np.linalg.solve(across * self.levels @ span, across @ s[..., None])
        return self.expand((span @ along)[..., 0])

    @cached_property
    def _folds(self) -> dict[int, "_BatchFold"]:
        return {}

    def folds(self) -> Iterator[Fold]:
        check_refits(self.fixed.rows)
        each = self.response().size + self.design().size + self.basis().size + 4 * self.ols.size
        for row in range(self.fixed.rows):
            if row not in self._folds:
                self._folds[row] = _BatchFold(self, row)
            yield self._folds[row], self._folds[row].error
            if (row + 1) * each > _FLOATS_KEPT_IN_FOLDS:
                self._folds[row].shed()


class _BatchFold(Batch):
    """A batch without one row. Its matrices can be shed, and are made again if they are read."""

    def __init__(self, whole: Batch, row: int) -> None:
        self.whole, self._row = whole, row
        self._all_x, self._all_y = whole.design(), whole.response()
        self._x_mean = np.delete(self._all_x, row, 0).mean(axis=0) * whole.centred
        self._y_mean = np.delete(self._all_y, row, -1).mean(axis=-1) * whole.centred
        # A row takes a dimension with it exactly when its leverage is 1.
        scores = self._all_x[row] @ whole.basis()
        leverage = whole.centred / whole.fixed.rows + dot(scores, scores / whole.eigenvalues)
        rank = whole.rank - bool(leverage > 1 - 1e-12)
        left, singular, right = np.linalg.svd(self.design(), full_matrices=False)
        self._basis, y = right[:rank].T, self.response()
        along = y @ left[:, :rank]
        fixed = replace(
            whole.fixed,
            eigenvalues=singular[:rank] ** 2,
            groups=[slice(i, i + 1) for i in range(rank)],
            rows=whole.fixed.rows - 1,
        )
        ols = along / singular[:rank]
        super().__init__(fixed, ols, whole.sigma2, ols, dot(y, y) - dot(along, along))
        self._position = (self._all_x[row] - self._x_mean) @ self._basis

    def error(self, coordinates: Array) -> Array:
        return np.asarray(self._all_y[..., self._row] - self._y_mean - coordinates @ self._position)

    def design(self) -> Array:
        return np.asarray(np.delete(self._all_x, self._row, 0) - self._x_mean)

    def response(self) -> Array:
        return np.asarray(np.delete(self._all_y, self._row, -1) - spread(self._y_mean))

    def basis(self) -> Array:
        return self._basis

    @cached_property
    def _basis(self) -> Array:
        return np.asarray(np.linalg.svd(self.design(), full_matrices=False)[2][: self.rank].T)

    def shed(self) -> None:
        for name in ("_basis", "_folds", "_spreading", "memory", "s", "weights"):
            vars(self).pop(name, None)
