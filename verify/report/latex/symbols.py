"""How names and numbers are written in formulas."""

import re
from decimal import Context, Decimal, Inexact
from fractions import Fraction

from verify.report.latex.layout import ANYWHERE, AT_PRODUCT, Formula, gap, joined, operator, symbol
from verify.report.latex.layout import scripted as with_scripts
from verify.report.latex.text import GREEK, escape

SUPERSCRIPTS = {
    "ridge": "R",
    "liu": "L",
    "liu2003": "LT",
    "ozkale_kaciranlar": "OK",
    "kibria_lukman": "KL",
    "almost_unbiased_ridge": "AUR",
    "compound": "CU",
    "chen_emura": "CE",
    "james_stein": "JS",
    "components": "C",
    "pls": "PLS",
    "pcr": "PCR",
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
_WHOLE_NAMES = {
    "sigma2": r"\sigma^2",
    "sigma2_hat": r"\hat\sigma^2",
    "beta_tilde": r"\tilde\beta",
    "beta_check": r"\check\beta",
}
_SPELLED_GREEK = {tex[1:]: tex for tex in GREEK.values() if re.fullmatch(r"\\\w+", tex)}
_CHUNK = 12


def name_of(name: str) -> Formula:
    """A letter in italics, with its digits as a subscript; a word upright."""
    if name in _WHOLE_NAMES:
        return symbol(_WHOLE_NAMES[name])
    stem = name.rstrip("0123456789")
    letter = stem if len(stem) == 1 and stem.isascii() and stem.isalpha() else None
    letter = letter or GREEK.get(stem) or _SPELLED_GREEK.get(stem)
    if letter and len(name) - len(stem) < _CHUNK:
        digits = name[len(stem) :]
        return with_scripts(symbol(letter), sub=symbol(digits)) if digits else symbol(letter)
    size = _CHUNK + 6 if name.isascii() else 3
    chunks = [escape(name[at : at + size]) for at in range(0, len(name), size)]
    if len(chunks) == 1 and name.isascii():
        return symbol(rf"\operatorname{{{chunks[0]}}}")
    return joined([symbol(rf"\text{{\textup{{{chunk}}}}}") for chunk in chunks], gap(ANYWHERE))


def numeral(value: Fraction, *, plain: bool = False) -> Formula:
    """A non-negative number as digits, or () if it has no short decimal form and is not whole."""
    try:
        short = Context(prec=6, traps=[Inexact]).divide(*map(Decimal, value.as_integer_ratio()))
    except Inexact:
        short = None
    if short is not None and abs(short.adjusted()) > 6 and not plain:
        power = with_scripts(symbol("10"), sup=symbol(str(short.adjusted())))
        leading = f"{short.scaleb(-short.adjusted()).normalize():f}"
        return (
            power if leading == "1" else symbol(leading) + operator(r"\times", AT_PRODUCT) + power
        )
    if value.denominator != 1:
        return () if short is None else symbol(f"{short:f}")
    digits = f"{Decimal(value.numerator):f}"
    chunks = [symbol(digits[at : at + _CHUNK]) for at in range(0, len(digits), _CHUNK)]
    return joined(chunks, gap(ANYWHERE * 5))
