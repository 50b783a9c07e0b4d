"""Exact numbers, and vectors and matrices of them."""

from collections.abc import Callable, Sequence
from decimal import Context, Decimal, Inexact
from fractions import Fraction

from verify.report.notation.layout import (
    ANYWHERE,
    AT_PRODUCT,
    AT_SUM,
    AT_WORD,
    Fence,
    Formula,
    Gap,
    Glyph,
    Grid,
    Scripts,
    Sign,
    Stack,
    joined,
    listed,
    marks,
)

Room = Callable[[Stack | Grid], bool] | None
"""Whether a display has room for something built up. In running text, None, nothing is."""
TRANSPOSED = Scripts(sup=marks("⊤"))
_CHUNK = 12


def rational(value: Fraction, room: Room = None, *, decimals: bool = True) -> Formula:
    """Exactly; with `decimals`, as a decimal if it has a short one and is no simple fraction."""
    sign, size, whole = marks("−" * (value < 0)), abs(value), round(value)
    is_fraction = value.denominator > 1 and (value.denominator < 10 or not decimals)
    if not is_fraction and (found := _short_decimal(size)):
        return sign + found
    if whole and 0 < abs(value - whole) < 1e-6 and (excess := _short_decimal(abs(value - whole))):
        return (*sign, *_digits(abs(whole)), Sign("+" if value > whole else "−", AT_SUM), *excess)
    top, bottom = _digits(size.numerator), _digits(size.denominator)
    if size.denominator == 1:
        return sign + top
    if room and room(stack := Stack(top, bottom)):
        return (*sign, stack)
    return (*sign, *top, Gap(AT_PRODUCT), Glyph("/"), *bottom)


def _short_decimal(value: Fraction) -> Formula:
    """Its decimal form, or () if that has over six figures."""
    try:
        exact = Context(prec=6, traps=[Inexact]).divide(*map(Decimal, value.as_integer_ratio()))
    except Inexact:
        return ()
    return decimal(exact)


def decimal(value: Decimal) -> Formula:
    sign, size = marks("−" * (value < 0)), value.copy_abs()
    if abs(size.adjusted()) <= 6:
        return sign + _breakable(f"{size:f}")
    leading = f"{size:e}".partition("e")[0]
    leading = leading.rstrip("0").rstrip(".") if "." in leading else leading
    scale = () if leading == "1" else (*_breakable(leading), Sign("×", AT_PRODUCT))
    return (*sign, *scale, Glyph("10"), Scripts(sup=rational(Fraction(size.adjusted()))))


def _digits(whole: int) -> Formula:
    return _breakable(f"{Decimal(whole):f}")


def _breakable(digits: str) -> Formula:
    chunks = [marks(digits[at : at + _CHUNK]) for at in range(0, len(digits), _CHUNK)]
    return joined(chunks, (Gap(ANYWHERE * 5),))


def column(entries: Sequence[Formula]) -> Formula:
    return Fence(listed(entries)), TRANSPOSED


def matrix(rows: Sequence[Sequence[Formula]], room: Room) -> Formula:
    """As a table or, where that would not fit, row after row with semicolons."""
    if room and rows[0] and room(grid := Grid(tuple(map(tuple, rows)), "pmatrix")):
        return (grid,)
    return (Fence(joined(list(map(listed, rows)), (Glyph("; "), Gap(AT_WORD))), "[]"),)
