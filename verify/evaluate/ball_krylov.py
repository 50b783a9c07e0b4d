"""The SNR directions and the PLS estimates in ball arithmetic, from the recurrences."""

from functools import cached_property

import numpy as np
from flint import arb, ctx

from verify.evaluate.arithmetic import Array, MorePrecision, dot
from verify.evaluate.recurrences import Recurrence, from_gaps

_BITS_LOST_A_SWEEP = 4


class Krylov:
    """For distinct eigenvalues, largest first, and the positive weights of s along them."""

    def __init__(self, levels: Array, weights: Array) -> None:
        self._levels, self._weights = levels, weights

    @cached_property
    def recurrence(self) -> Recurrence:
        """The sweeps, run on midpoints, since on balls they would overstate the error each time.

        A pivot or a coupling is a ratio of products of two Hankel determinants. By Cauchy–Binet
        each of those is a polynomial in the gaps and weights, with positive coefficients and
        degree at most m(m + 1). So relative errors of at most x move it by a factor of at most
        (1 - x)**(-4m(m + 1)).
        """
        m = len(self._levels)
        gaps = [*(self._levels[:-1] - self._levels[1:]), self._levels[-1]]
        error = 4 * m * (m + 1) * max((x.rad() / x.mid()).upper() for x in (*gaps, *self._weights))
        if not error < 0.25:
            raise MorePrecision
        with ctx.workprec(ctx.prec + _BITS_LOST_A_SWEEP * m):
            found = from_gaps([g.mid() for g in gaps], [w.mid() for w in self._weights])
        blur = arb(1, (2 * error).upper())
        pivots, couplings = ([x * blur for x in part] for part in found[:2])
        return Recurrence(pivots, couplings, found.weight * blur)

    @cached_property
    def lengths(self) -> list[arb]:
        """norm(snr(j))."""
        return [r.sqrt() for r in self.recurrence.squared_lengths()]

    @cached_property
    def gains(self) -> list[arb]:
        return self.recurrence.gains()

    def along(self, components: int) -> Array:
        """The coordinates of pls(components) along its unit SNR directions."""
        sums = self.recurrence.gain_sums(components)
        parts = zip(sums, self.gains, self.lengths, strict=False)
        return np.array([total * gain / length for total, gain, length in parts], object)

    def pls(self, components: int) -> Array:
        along = self.along(components)
        return np.array([dot(row, along) for row in self.directions[:, :components]], object)

    @cached_property
    def directions(self) -> Array:
        """The unit SNR directions as columns, with a row for each eigenvalue.

        A row obeys the three-term recurrence. It is run backward and on ratios, as a continued
        fraction, which keeps the relative accuracy of entries that have decayed to 1e-200.
        """
        pivots, couplings, total = self.recurrence
        links = [(a * e).sqrt() for a, e in zip(pivots, couplings, strict=False)] + [arb(0)]
        m = len(pivots)
        one = np.full(m, arb(1), object)
        here, ahead, scale = one, 0 * one, one
        columns = [scale]
        for j in range(m - 1, 0, -1):
            shifted = (pivots[j] + couplings[j - 1]) - self._levels
            behind = (shifted * here - ahead * links[j]) / links[j - 1]
            columns.append(behind * scale)
            # An entry that may be zero cannot be divided by, so it is carried as it is.
            clear = (behind > 0) | (behind < 0)
            divisor = np.where(clear, behind, one)
            here, ahead = np.where(clear, one, behind), here / divisor
            scale = np.where(clear, columns[-1], scale)
        first = np.sqrt(self._weights / total)
        return np.asarray(np.array(columns[::-1], object).T * (first / columns[-1])[:, None])
