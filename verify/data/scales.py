"""The conventions that make data a model: centring, scaling, and the divisor of the RSS."""

from dataclasses import dataclass
from fractions import Fraction

from verify.errors import InputError

SCALES = {
    "center": "columns centred",
    "unit": "columns centred and scaled to length 1",
    "sd": "columns centred and divided by their standard deviation, with divisor n - 1",
    "sd-n": "columns centred and divided by their standard deviation, with divisor n",
    "raw": "a column of ones, nothing centred, everything penalised",
}
_SCALES_THROUGH_ORIGIN = {
    "center": "columns as given",
    "unit": "columns scaled to length 1",
    "sd": "columns scaled to a sum of squares of n - 1",
    "sd-n": "columns scaled to a sum of squares of n",
    "raw": "columns as given",
}
DIVISORS = ("n-rank", "n-p")


@dataclass(frozen=True)
class Convention:
    scale: str = "center"
    intercept: bool = True
    divisor: str = "n-rank"
    """Of the RSS in `sigma2_hat`. With `n-p` the intercept is not counted."""
    sigma2: Fraction | None = None
    """A known error variance, to use in place of the estimate."""

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise InputError(f"unknown scale `{self.scale}`; the scales are {', '.join(SCALES)}")
        if self.divisor not in DIVISORS:
            raise InputError(f"the divisor is `n-rank` or `n-p`, not `{self.divisor}`")
        if self.sigma2 is not None and self.sigma2 <= 0:
            raise InputError("sigma2 must be positive")

    @property
    def centred(self) -> bool:
        return self.intercept and self.scale != "raw"

    @property
    def ones(self) -> bool:
        return self.intercept and self.scale == "raw"

    def squared_length(self, rows: int) -> int | None:
        """Of each column once it is scaled; None if columns keep their own scale."""
        return {"unit": 1, "sd": max(rows - 1, 1), "sd-n": rows}.get(self.scale)

    def freedom(self, rows: int, rank: int) -> int:
        """The divisor of the RSS in `sigma2_hat`; 0 if the residuals have no freedom."""
        left = rows - rank - self.centred
        return left and left + (self.intercept and self.divisor == "n-p")

    @property
    def meaning(self) -> str:
        if self.intercept:
            return SCALES[self.scale]
        return f"no intercept, {_SCALES_THROUGH_ORIGIN[self.scale]}"
