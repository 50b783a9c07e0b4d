"""Binary numbers rounded to decimal digits, once and in integers. mpmath truncates first."""

import math

import mpmath

_MOST_LEADING_ZEROS = 4


def rounded(number: mpmath.mpf | float, digits: int) -> tuple[int, int]:
    """The leading digits of its size, and the power of ten of the first. A tie rounds up."""
    raw = number._mpf_ if isinstance(number, mpmath.mpf) else mpmath.libmp.from_float(number)
    _, mantissa, exponent, bits = map(int, raw)
    # An estimate from below, which the loop corrects.
    power = math.floor((exponent + bits - 1) * math.log10(2)) - 1
    shift = digits - power
    top = mantissa * 10 ** max(shift, 0) << max(exponent, 0)
    leading = (top >> max(-exponent, 0)) // 10 ** max(-shift, 0)
    # All but one spare digit are dropped, which is enough to tell a half.
    while leading >= 10 ** (digits + 1):
        leading, power = leading // 10, power + 1
    leading = (leading + 5) // 10
    return (leading // 10, power + 1) if leading == 10**digits else (leading, power)


def written(number: mpmath.mpf | float, digits: int) -> str:
    """A finite number other than zero, with exactly this many significant digits."""
    leading, power = rounded(number, digits)
    sign, text = "-" * bool(number < 0), str(leading)
    if -_MOST_LEADING_ZEROS <= power < 0:
        return f"{sign}0.{'0' * (-power - 1)}{text}"
    point, scale = (power + 1, "") if 0 <= power < digits else (1, f"e{power:+}")
    return f"{sign}{text[:point]}.{text[point:]}".rstrip(".") + scale
