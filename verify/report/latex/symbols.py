"""How names and numbers are written in formulas."""

import re
from collections.abc import Sequence
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from typing import NamedTuple

from verify.report.latex.layout import (
    ANYWHERE,
    AT_PRODUCT,
    AT_SUM,
    AT_WORD,
    Formula,
    fenced,
    fraction,
    gap,
    grid,
    joined,
    listed,
    operator,
    scripted,
    symbol,
)
from verify.report.latex.text import GREEK, escape


class Named(NamedTuple):
    superscript: str
    title: str


# An estimator that is not listed is written by its name in the language.
ESTIMATORS = {
    "ridge": Named("R", "ridge"),
    "liu": Named("L", "Liu"),
    "liu2003": Named("LT", "Liu-type"),
    "ozkale_kaciranlar": Named("OK", "Özkale–Kaçıranlar"),
    "kibria_lukman": Named("KL", "Kibria–Lukman"),
    "almost_unbiased_ridge": Named("AUR", "almost unbiased ridge"),
    "compound": Named("CU", "compound univariate"),
    "chen_emura": Named("CE", "Chen–Emura"),
    "james_stein": Named("JS", "James–Stein"),
    "components": Named("C", "component regression"),
    "pls": Named("PLS", "partial least squares"),
    "pcr": Named("PCR", "principal component"),
}
INDEXED = {
    "lam": r"\lambda",
    "pc": "v",
    "unit": r"\mathbf{e}",
    "snr": "w",
    "pivot": "a",
    "coupling": "e",
}
FUNCTIONS = {
    name: rf"\operatorname{{{written}}}"
    for name, written in {
        "trace": "tr",
        "diag": "diag",
        "span": "span",
        "mean": "E",
        "bias": "Bias",
        "cov": "Cov",
        "var": "Var",
        "mse": "MSE",
        "msem": "MSEM",
    }.items()
} | {"det": r"\det", "min": r"\min", "max": r"\max", "rho": r"\hat\rho"}
_SPELLED = {tex[1:]: tex for tex in GREEK.values() if re.fullmatch(r"\\\w+", tex)} | {
    "sigma2_hat": r"{\hat\sigma^2}",
    "estimator": r"\tilde\beta",
    "rival": r"\check\beta",
}
_CHUNK = 12


def name_of(name: str) -> Formula:
    """A letter in italics, with its digits as a subscript; a word upright."""
    if name == "sigma2":
        return symbol(r"\sigma^2")
    stem = name.rstrip("0123456789")
    letter = stem if len(stem) == 1 and stem.isascii() and stem.isalpha() else None
    letter = letter or GREEK.get(stem) or _SPELLED.get(stem)
    if letter and len(name) - len(stem) < _CHUNK:
        digits = name[len(stem) :]
        return scripted(symbol(letter), sub=symbol(digits)) if digits else symbol(letter)
    size = _CHUNK + 6 if name.isascii() else 3
    chunks = [escape(name[at : at + size]) for at in range(0, len(name), size)]
    if len(chunks) == 1 and name.isascii():
        return symbol(rf"\operatorname{{{chunks[0]}}}")
    return joined([symbol(rf"\text{{\textup{{{chunk}}}}}") for chunk in chunks], gap(ANYWHERE))


def rational(value: Fraction, *, tall: bool, decimals: bool = True) -> Formula:
    """Exactly; with `decimals`, as a decimal if it has a short one and is no simple fraction."""
    sign, less, more = ("-", "+", "-") if value < 0 else ("", "-", "+")
    return symbol(sign) * bool(sign) + _unsigned(abs(value), less, more, tall, decimals)


def _unsigned(value: Fraction, less: str, more: str, tall: bool, decimals: bool) -> Formula:
    is_fraction = value.denominator > 1 and (value.denominator < 10 or not decimals)
    if not is_fraction and (found := _short_decimal(value)):
        return found
    whole = round(value)
    if whole and 0 < abs(value - whole) < 1e-6 and (excess := _short_decimal(abs(value - whole))):
        return _digits(whole) + operator(more if value > whole else less, AT_SUM) + excess
    top, bottom = _digits(value.numerator), _digits(value.denominator)
    if value.denominator == 1:
        return top
    return (tall and fraction(top, bottom)) or top + gap(AT_PRODUCT) + symbol("/") + bottom


def _short_decimal(value: Fraction) -> Formula:
    """Its decimal form, or () if that has over six figures."""
    try:
        exact = Context(prec=6, traps=[Inexact]).divide(*map(Decimal, value.as_integer_ratio()))
    except Inexact:
        return ()
    return decimal(exact)


def decimal(value: Decimal) -> Formula:
    if abs(value.adjusted()) <= 6:
        return _breakable(f"{value:f}")
    leading, _, exponent = f"{value:e}".partition("e")
    leading = leading.rstrip("0").rstrip(".") if "." in leading else leading
    power = scripted(symbol("10"), sup=symbol(str(int(exponent))))
    return (
        power if leading == "1" else _breakable(leading) + operator(r"\times", AT_PRODUCT) + power
    )


def _digits(whole: int) -> Formula:
    return _breakable(f"{Decimal(whole):f}")


def _breakable(digits: str) -> Formula:
    chunks = [symbol(digits[at : at + _CHUNK]) for at in range(0, len(digits), _CHUNK)]
    return joined(chunks, gap(ANYWHERE * 5))


def column(entries: Sequence[Formula]) -> Formula:
    return scripted(fenced(listed(entries)), sup=symbol(r"\top"))


def matrix(rows: Sequence[Sequence[Formula]], *, tall: bool) -> Formula:
    """As a table or, where that would not fit, row after row with semicolons."""
    by_rows = joined(list(map(listed, rows)), symbol(r";\ ") + gap(AT_WORD))
    return (tall and rows[0] and grid(rows)) or fenced(by_rows, "[", "]")
