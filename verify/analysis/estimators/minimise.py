"""The global minimum of a smooth function of one variable: a scan, then each valley refined."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb

from verify.evaluate.arithmetic import Arithmetic
from verify.evaluate.balls import Balls, MorePrecision
from verify.evaluate.recurrences import Number

Function = Callable[[Number], Number]

STEP = math.log(10) / 10
"""Of the scan. The variable is a logarithm, so this is ten points to a decade."""
MARGIN = math.log(1000)
"""How far the scan reaches beyond the eigenvalues. Further out a risk has at most one valley."""
_FAR = 200
"""A function that still falls this far outside the scan is taken to fall for ever."""


class FallsForEver(Exception):
    def __init__(self, upward: bool) -> None:
        self.upward = upward


def logarithm(number: Number) -> float:
    """Of a ball, or of the first case of a batch."""
    return float(number.mid().log()) if isinstance(number, arb) else math.log(np.ravel(number)[0])


def minimise(
    numbers: Arithmetic, function: Function, low: float, high: float, slope: Function | None = None
) -> Number:
    """Where the function is least. `slope` has the sign of its derivative, and saves digits."""
    # The offset keeps round numbers, where a term may be undefined, off the grid.
    grid = (np.arange(low - MARGIN, high + MARGIN, STEP) + STEP / math.pi).tolist()
    if isinstance(numbers, Balls):
        return _in_balls(numbers, function, [arb(t) for t in grid], slope)
    tails = [1, 2, 4, 8, 12]
    points = np.array([grid[0] - t for t in tails[::-1]] + grid + [grid[-1] + t for t in tails])
    values = np.array(np.broadcast_arrays(*map(function, points)))
    best = np.where(np.isnan(values), np.inf, values).argmin(axis=0)
    left, right = points[np.maximum(best - 1, 0)], points[np.minimum(best + 1, len(points) - 1)]
    slope = slope or (lambda t: function(t + 1e-4) - function(t - 1e-4))
    return sum(_bisect(slope, left, right, 24)) / 2


def _bisect(slope: Function, left: Number, right: Number, times: int) -> tuple[Number, Number]:
    for _ in range(times):
        middle = (left + right) / 2
        rising = slope(middle) > 0
        left, right = np.where(rising, left, middle)[()], np.where(rising, middle, right)[()]
    return left, right


def _in_balls(numbers: Balls, function: Function, grid: list[arb], slope: Function | None) -> arb:
    points: list[tuple[arb, Any]] = [(t, function(t)) for t in grid]
    for direction in (1, -1):
        stride = 1
        while stride < _FAR and numbers.sign(points[-1][1] - points[-2][1]) < 0:
            t = (points[-1][0] + direction * stride).mid()
            points.append((t, function(t)))
            stride *= 2
        points.reverse()
    rises = [numbers.sign(after[1] - before[1]) for before, after in pairwise(points)]
    found: list[tuple[Any, Any]] = [(FallsForEver(False), points[0][1])] * (rises[0] >= 0)
    for at, (before, after) in enumerate(pairwise(rises)):
        if before < 0 <= after:
            t = _valley(numbers.bits, function, points[at][0], points[at + 2][0], slope)
            found.append((t, function(t)))
    found += [(FallsForEver(True), points[-1][1])] * (rises[-1] < 0)
    best, least = found[0]
    for t, value in found[1:]:
        if numbers.sign(value - least) < 0:
            best, least = t, value
    if isinstance(best, FallsForEver):
        raise best
    return arb(best)


def _valley(bits: int, function: Function, left: arb, right: arb, slope: Function | None) -> arb:
    """A ball that is sure to hold a local minimum between these points."""
    shift = arb(2) ** -(bits // 4)

    def rate(t: arb) -> arb:
        return arb(slope(t) if slope else (function(t + shift) - function(t - shift)) / (2 * shift))

    last, t = _bisect(lambda t: rate(t).mid(), left, right, 8 + bits // 100)
    before, now = rate(last), rate(t)
    curvature = ((now - before) / (t - last)).mid()
    # Secant steps, until the rate is lost in its own radius.
    for _ in range(2 * bits.bit_length()):
        if not (now > 0 or now < 0) or now.mid() == before.mid():
            break
        last, t = t, (t - now.mid() * (t - last) / (now.mid() - before.mid())).mid()
        if not left < t < right:
            raise MorePrecision
        before, now = now, rate(t)
    doubt = abs(now) / curvature + shift**4
    if not slope:
        doubt += shift**2 + (function(t).rad() / curvature).sqrt()
    for margin in (8, 2**10, 2**20):
        radius = (margin * doubt).upper()
        if not 0 < radius < 1e-3:
            break
        if slope:
            inside = slope(t - radius) < 0 < slope(t + radius)
        else:
            inside = function(t - radius) > function(t) < function(t + radius)
        if inside:
            return arb(t + arb(0, radius))
    raise MorePrecision
