"""An exact model's spectrum and estimates, as balls at one precision."""

from contextlib import closing
from functools import cached_property, partial

import numpy as np
from flint import arb

from verify.analysis.samples.sample import Sample
from verify.data.model import Model
from verify.evaluate.arithmetic import Array, Undefined, dot
from verify.evaluate.ball_krylov import ball_directions, ball_recurrence
from verify.evaluate.balls import Balls, MorePrecision, to_balls
from verify.evaluate.krylov import Krylov
from verify.evaluate.recurrences import Recurrence

_ENTRIES_KEPT_IN_FOLDS = 1_000_000
"""About 200 MB. Folds are read again by each estimator, and at each step of a minimiser."""


class BallSample(Sample):
    numbers: Balls

    def __init__(self, model: Model, numbers: Balls) -> None:
        self.model, self.numbers, self._progress = model, numbers, model.progress
        self.rows, self.centred = model.rows, model.centred
        self.live, self.columns = model.live, len(model.names)
        values, vectors, groups = model.solver.decompose(numbers.bits, model.progress)
        self.eigenvalues, self.groups = values[: model.rank], groups[: model.distinct]
        vectors, unit = vectors[:, : model.rank], arb(model.response_weight).sqrt()
        if model.wide is not None:
            s = numbers.times(vectors.T, model.wide[:, -1] * unit) * np.sqrt(self.eigenvalues)
        elif model.gram is not None:
            s = numbers.times(vectors.T, model.gram[:-1, -1] * model.roots() * unit)
        self.active = [group for group in self.groups if dot(s[group], s[group]) > 0]
        if len(self.active) < model.qstar:
            raise MorePrecision
        # Each eigenvector points the way of ols. qstar is exact, so the other weights are zero.
        signs = np.where(s < 0, -1, 1).astype(object)
        self._vectors, self.ols = vectors * signs, self.zeros()
        for group in self.active:
            self.ols[group] = s[group] * signs[group] / self.eigenvalues[group]
        self.beta = self.ols
        total = arb(model.squares[-1] * model.response_weight)
        self.rss = arb(0) if model.fits_exactly else total - dot(self.s, self.ols)
        if model.convention.sigma2 is not None:
            self.sigma2_hat = numbers.number(model.convention.sigma2)
        else:
            self.sigma2_hat = self.rss / model.freedom if model.freedom else None
        self.sigma2 = self.sigma2_hat

    def close(self) -> None:
        """Its scopes point back to it, and the collector cannot see how much memory balls hold."""
        for fold in vars(self).get("_folds", {}).values():
            fold.close()
        vars(self).clear()

    @cached_property
    def recurrence(self) -> Recurrence:
        self._progress("the recurrence of the SNR directions")
        return ball_recurrence(self.levels, self.weights)

    def krylov(self, steps: int) -> Krylov:
        return self._krylov

    @cached_property
    def _krylov(self) -> Krylov:
        directions = ball_directions(self.levels, self.weights, self.recurrence)
        return Krylov(self.numbers, self.recurrence, directions)

    def basis(self) -> Array:
        return self._basis

    @cached_property
    def _basis(self) -> Array:
        if self.model.wide is None:
            return self._vectors
        self.model.progress("eigenvectors of S")
        scaled = self._vectors / np.sqrt(self.eigenvalues)
        product = self.numbers.product(self.model.wide[:, :-1].T, scaled)
        return product * self.model.roots()[:, None]

    def in_columns(self, coordinates: Array) -> Array:
        """basis() @ coordinates, which for wide data is cheaper without the basis."""
        if self.model.wide is None:
            return super().in_columns(coordinates)
        dual = self.numbers.times(self._vectors, coordinates / np.sqrt(self.eigenvalues))
        return self.numbers.times(self.model.wide[:, :-1].T, dual) * self.model.roots()

    @cached_property
    def _scales(self) -> Array:
        return np.sqrt(to_balls([self.model.squared_scales[j] for j in self.live]))

    @cached_property
    def _table(self) -> Array:
        if self.rows is None:
            raise Undefined("a canonical model has no rows")
        self.numbers.require_room(self.rows, len(self.live))
        return to_balls(self.model.table())

    def design(self) -> Array:
        return self._table[:, :-1] / self._scales

    def response(self) -> Array:
        return self._table[:, -1]

    def padded(self, vector: Array) -> Array:
        """A vector over the live predictors, with zeros for the others."""
        whole = self.numbers.filled(0, self.columns)
        whole[self.live] = vector
        return whole

    def coefficients(self, vector: Array) -> tuple[arb, Array]:
        """The constant that centring took out, and every column's slope on the data's own scale."""
        slopes = self.padded(vector / self._scales)
        if not self.centred:
            return arb(0), slopes
        means = to_balls(self.model.means)
        return means[-1] - dot(means[:-1], slopes), slopes

    def reported(self, vector: Array) -> tuple[arb, dict[str, arb]]:
        """The intercept, centred away or not, and the slopes by name."""
        constant, slopes = self.coefficients(vector)
        first = int(self.model.convention.ones)
        named = dict(zip(self.model.names[first:], slopes[first:], strict=True))
        return slopes[0] if first else constant, named

    def plugged_in(self) -> Sample:
        return self

    def _without(self, row: int) -> "_BallFold":
        self._progress(f"leaving out row {row + 1} of {self.rows}")
        return _BallFold(self, row)

    def _folds_kept(self) -> int:
        each = self.rank * self.rank + (0 if self.model.wide is None else self.model.wide.size)
        return _ENTRIES_KEPT_IN_FOLDS // each


class _BallFold(BallSample):
    """The data without one row. Its matrices can be shed, and are made again if they are read."""

    def __init__(self, whole: BallSample, row: int) -> None:
        self._without_row = partial(whole.model.without_row, row)
        super().__init__(self._without_row(), whole.numbers)
        self.whole = whole
        left_out = [self.numbers.number(column.at(row)) for column in whole.model.columns]
        centred = np.array(left_out, object) - to_balls(self.model.means) * int(self.centred)
        self._target = centred[-1]
        self._position = self._coordinates_of(centred[self.live] / self._scales)

    def _coordinates_of(self, vector: Array) -> Array:
        """basis().T @ vector, without the basis."""
        if self.model.wide is None:
            return self.numbers.times(self._vectors.T, vector)
        dual = self.numbers.times(self.model.wide[:, :-1], vector * self.model.roots())
        return self.numbers.times(self._vectors.T, dual) / np.sqrt(self.eigenvalues)

    def error(self, coordinates: Array) -> arb:
        return arb(self._target - dot(self._position, coordinates))

    @cached_property
    def model(self) -> Model:  # type: ignore[override]
        return self._without_row()

    @cached_property
    def _vectors(self) -> Array:
        with closing(BallSample(self.model, self.numbers)) as again:
            return again._vectors

    def shed(self) -> None:
        """Keep only vectors, which are all that an estimator in terms of S and ols reads."""
        held = vars(self)
        if "model" in held:
            vars(held.pop("model")).clear()  # its solver points back to it
        matrices = ("_vectors", "_basis", "_table", "_krylov")
        for name in (*matrices, "_scales", "_folds", "recurrence", "memory"):
            held.pop(name, None)

    def close(self) -> None:
        self.shed()
        super().close()
