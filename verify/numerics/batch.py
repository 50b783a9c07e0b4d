"""Many samples of the response on one fixed design, in float64."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from verify.data.columns import Array
from verify.numerics.arithmetic import Floats, dot, spread
from verify.numerics.limits import MAX_REFITS, TooLarge
from verify.numerics.sample import Fold, Sample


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

    def folds(self) -> list[Fold]:
        return self._folds

    @cached_property
    def _folds(self) -> list[Fold]:
        if self.fixed.rows > MAX_REFITS:
            raise TooLarge(f"PRESS refits this estimator for each row, up to {MAX_REFITS} rows")
        return [self._without(row) for row in range(self.fixed.rows)]

    def _without(self, row: int) -> Fold:
        x, y = np.delete(self.design(), row, 0), np.delete(self.response(), row, -1)
        x_mean, y_mean = x.mean(axis=0) * self.centred, y.mean(axis=-1) * self.centred
        x, y = x - x_mean, y - spread(y_mean)
        # A row takes a dimension with it exactly when its leverage is 1.
        scores = self.design()[row] @ self.basis()
        leverage = self.centred / self.fixed.rows + dot(scores, scores / self.eigenvalues)
        rank = self.rank - bool(leverage > 1 - 1e-12)
        left, singular, right = np.linalg.svd(x, full_matrices=False)
        along, basis = y @ left[:, :rank], right[:rank].T
        fixed = replace(
            self.fixed,
            eigenvalues=singular[:rank] ** 2,
            groups=[slice(i, i + 1) for i in range(rank)],
            basis=basis,
            rows=len(x),
            matrix=x,
        )
        ols = along / singular[:rank]
        fold = Batch(fixed, ols, self.sigma2, ols, dot(y, y) - dot(along, along), y)
        fold.whole = self
        target, position = self.response()[..., row] - y_mean, (self.design()[row] - x_mean) @ basis
        return fold, partial(_error, target, position)


def _error(target: Array, position: Array, coordinates: Array) -> Array:
    return np.asarray(target - coordinates @ position)
