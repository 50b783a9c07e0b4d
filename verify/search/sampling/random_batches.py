"""Random batches with the structure that counterexamples have and plain draws lack."""

from __future__ import annotations

from math import log, prod
from random import Random

import numpy as np

from verify.evaluate.arithmetic import Array
from verify.evaluate.matrices import transposed
from verify.language import Term
from verify.language.terms import OLS, SIGMA2, P, S, X
from verify.search.constraints.plans import Factor, Plan
from verify.search.points.batch import FLOAT64
from verify.search.points.candidate import triangle
from verify.search.problem import Integers, Problem


class Sampler:
    """Draws in one mood.

    `smooth`: log scales. `shaped`: also ties, zeros, steps and copies. `whole`: small integers and
    simple fractions. `extreme`: scales far apart, past what floating point resolves.
    """

    def __init__(self, problem: Problem, rng: Random, mood: str, cases: int) -> None:
        self._problem, self._rng, self._mood, self._cases = problem, rng, mood, cases
        self.random = np.random.Generator(np.random.SFC64(rng.getrandbits(64)))
        self._logs = [log(c.numerator) - log(c.denominator) for c in problem.constants]
        self._top = rng.choice((2, 3, 4, 6, 10))

    def coordinates(self, chart: str, integers: Integers, plan: Plan) -> dict[Term, Array]:
        found: dict[Term, Array] = {}
        for name in self._problem.unknowns:
            if name is S:
                found[S] = self._gram(chart, integers[P])
            elif name not in plan.built and (name is not OLS or chart != "krylov"):
                count = prod(self._problem.shape(name, chart, integers))
                found[name] = self._entries(name, count, name in plan.positive, found)
        if chart == "spectral" and OLS in found and self._mood != "whole":
            # PLS weighs each eigenvalue by the square of s = S @ ols, so even out s at times.
            found[OLS] = found[OLS] / found[S] ** self._rng.choice((0, 0, 0.5, 1))
        for factor in plan.factors:
            shape = self._problem.shape(factor.symbol, chart, integers)
            found[factor.symbol] = self._factor(factor, found, *shape)
        return found

    def _factor(self, factor: Factor, drawn: dict[Term, Array], size: int, width: int = 1) -> Array:
        if factor.holds == "axes":
            return np.eye(width, size).reshape(-1, 1) * self._signs(width * size)
        if factor.holds == "columns":
            return self._columns(factor.symbol, size, drawn)
        if factor.holds == "switches":
            return self._switches(size)
        weights = self._magnitudes(size)
        if self._mood == "shaped" and self._chance(0.3):
            weights *= weights
        if factor.holds == "weights" and self._chance(0.3 if self._mood == "smooth" else 0.7):
            weights *= self._switches(size)
        return weights

    def _switches(self, size: int) -> Array:
        """Each rank from 0 to `size` is as likely as any other."""
        return (self._uniform(size) < self._uniform()).astype(float)

    def _columns(self, name: Term, size: int, drawn: dict[Term, Array]) -> Array:
        """In general position, or else patterned, near the axes, or with rows on many scales."""
        axes = np.eye(size).reshape(-1, 1)
        if self._mood == "whole":
            top = self._rng.choice((1, 2, self._top))
            whole = self.random.integers(-top, top + 1, (size * size, self._cases))
            return np.where(axes > 0, np.maximum(abs(whole), 1.0), whole)
        columns = self._uniform(size * size).astype(float)
        match 0 if self._mood == "smooth" else self._rng.randrange(4):
            case 1:
                return self._entries(name, size * size, False, drawn)
            case 2:
                return axes + columns * self._rng.choice((0, 0.01, 0.3))
            case 3:
                return columns * np.tile(self._magnitudes(size), (size, 1))
        return columns

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _uniform(self, *shape: int) -> Array:
        """On (-1, 1), for each case. Single precision is random enough, and twice as quick."""
        draws = self.random.random((*shape, self._cases), dtype=np.float32)
        draws -= 0.5
        draws *= 2
        return draws

    def _magnitudes(self, count: int, *, alike: bool = True) -> Array:
        """Positive numbers. With `alike`, some cases have them all equal."""
        rng, mood = self._rng, self._mood
        if mood == "whole":
            top = self._top + rng.choice((0, count // 2, 2 * count))
            whole = self.random.integers(1, top + 1, (count, self._cases)).astype(float)
            if count == 1 and self._chance(0.6):
                return whole / self.random.choice([1, 1, 2, 2, 3, 4, 5, 10], self._cases)
            return whole * rng.choice((10, 10, 10, 10, 100, 1) if count > 1 else (10, 100)) / 10
        spread = rng.choice((1.0, 2.0, 3.0, 6.0))
        reach = rng.choice((1.0, 3.0, 3.0, 7.0))
        centre = rng.choice([0.0, *self._logs]) * rng.choice((0, 0, 1, -1))
        centre = min(max(centre, -130), 130)
        if mood == "extreme" and self._chance(0.6):
            reach = rng.choice((15, 40, 120))
            spread = rng.choice((spread, spread, 15, 40))
        exponents = self._uniform(count)
        if count > 1:
            width = self.random.random(self._cases, dtype=np.float32)
            if mood == "shaped":
                exponents = self._pattern(exponents, alike)
                width = np.maximum(1.4 * width - 0.4, 0) if alike else width
            exponents *= spread * width
            exponents += reach * self._uniform()
        else:
            exponents *= reach + 1
        if mood == "extreme" or centre:
            return np.exp(exponents.astype(float) + centre)
        return np.exp(exponents, out=exponents).astype(float)

    def _pattern(self, noise: Array, alike: bool) -> Array:
        """Exponents in a ramp, in steps or with one apart, blurred or not."""
        places = np.linspace(1, -1, len(noise), dtype=np.float32)[:, None] * self._rng.choice(
            (1, -1)
        )
        blur = self._rng.choice((0.02, 0.2) + (0, 0) * alike) * noise
        match self._rng.randrange(5):
            case 0:
                return places + blur
            case 1:
                return np.sign(places - self._uniform()) + blur
            case 2:
                return (places == 1) * (2 * self._uniform()) + blur
            case 3:
                return np.round(noise * 1.4) + blur
        return noise

    def _signs(self, count: int) -> Array:
        return self.random.integers(0, 2, (count, self._cases), dtype=np.int8) * 2.0 - 1

    def _entries(self, name: Term, count: int, positive: bool, drawn: dict[Term, Array]) -> Array:
        if name is X and self._mood != "whole":
            return (
                self._uniform(count) + self._rng.choice((0, 0, 1, 10)) * self._uniform()
            ).astype(float)
        entries = self._magnitudes(count)
        if name is SIGMA2:
            return entries
        if not positive and self._chance(0.85):
            entries *= self._signs(count)
        if self._mood in ("shaped", "whole") and self._chance(0.4):
            entries[self.random.random(entries.shape) < self._rng.choice((0.1, 0.3, 0.7))] = 0
        peers = [x for v, x in drawn.items() if len(x) == count and v is not S]
        if self._mood == "shaped" and peers and self._chance(0.25):
            nearby = self._rng.choice((0, 0.001, 0.1)) * self._uniform(count)
            entries = (
                self._rng.choice(peers) * (1 + nearby) * self._rng.choice((1, self._magnitudes(1)))
            )
        return entries

    def _gram(self, chart: str, p: int) -> Array:
        if chart == "krylov":
            if self._mood == "smooth":
                return self._magnitudes(2 * p)
            pivots, couplings = self._magnitudes(p), self._magnitudes(p)
            couplings *= self._rng.choice((1, pivots[0]))
            if p > 1 and self._chance(0.15):
                couplings[self._rng.randrange(p - 1)] = 0
            return np.concatenate([pivots, couplings])
        spectrum = self._magnitudes(p, alike=not self._problem.uses_qstar or self._chance(0.3))
        if chart != "full":
            return (
                np.sort(spectrum, axis=0)[::-1]
                if chart == "spectral" or self._chance(0.5)
                else spectrum
            )
        width = self._rng.choice((1, self._rng.randint(1, p), p))
        loadings = self._magnitudes(p * width) * (
            self._signs(p * width) if self._chance(0.7) else 1
        )
        if self._mood in ("shaped", "whole") and self._chance(0.5):
            loadings[self.random.random(loadings.shape) < self._rng.choice((0.3, 0.7))] = 0
        loadings = loadings.reshape(p, width, -1)
        gram = FLOAT64.product(loadings, transposed(loadings))
        gram[np.arange(p), np.arange(p)] += spectrum
        return gram[tuple(np.transpose(triangle(p)))]
