"""A term in the field's notation as plain text, such as Σᵢ k²αᵢ²/(λᵢ + k)², broken into lines."""

import re

from verify.language import Term
from verify.report.latex.layout import break_lines
from verify.report.latex.notation import formula
from verify.report.latex.symbols import ESTIMATORS
from verify.report.latex.text import GREEK

_NAMES = {named.superscript: name.replace("_", "\0") for name, named in ESTIMATORS.items()}
_COMMANDS = {tex[1:]: letter for letter, tex in GREEK.items()} | {
    "le": "≤",
    "ge": "≥",
    "ne": "≠",
    "in": "∈",
    "succ": "≻",
    "succeq": "⪰",
    "subseteq": "⊆",
    "iff": "⇔",
    "implies": "⇒",
    "times": "×",
    "cdot": "·",
    "wedge": "^",
    "sum": "Σ",
    "prod": "Π",
    "partial": "∂",
    "sqrt": "√",
}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "check": "\u030c"}
_SCRIPTS = {
    "^": dict(zip("0123456789+-=inp′*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼ⁱⁿᵖ′*", strict=True)),
    "_": dict(zip("0123456789+-=ijknp", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₚ", strict=True)),
}
# Each rewrites TeX as `notation` produces it, in this order. A literal _ { or } is set aside as a
# control character until the end.
_REWRITES = (
    (r"\\hat\\beta_(\w|\{[^{}]*\})\^\{\\mathrm\{(\w+)\}\}", lambda m: f"{_NAMES[m[2]]}({m[1]})"),
    (r"\\hat\\beta\^\{\\mathrm\{(\w+)\}\}", lambda m: _NAMES[m[1]]),
    (r"\\sum_\{(\w)=1\}\^p", r"\\sum_\1 "),
    (r"\\sum_\{([^{}]*)\}\^(\w|\{[^{}]*\})", r"\\sum[\1..\2] "),
    (r"\\[Bb]igg?[lr]|\\allowbreak|\\(operatorname|text|textup|mathrm|mathbf|ensuremath)\b", ""),
    (r"\\sqrt\{(\w)\}", r"√\1"),
    (r"\\sqrt\{(.*)\}", r"\\sqrt(\1)"),
    (r"\\top", "′"),
    (r"\\\{", "\1"),
    (r"\\\}", "\2"),
    (r"\\\|", "‖"),
    (r"\\_", "\0"),
    (r"\\[, ]", " "),
    (r"\\(hat|tilde|check)\\([a-z]+) ?", lambda m: _COMMANDS[m[2]] + _ACCENTS[m[1]]),
    (r"\\([A-Za-z]+)", lambda m: _COMMANDS.get(m[1], m[1])),
    (r"([_^])([^{(])", lambda m: _script(m[1], m[2])),
    (r"([_^])\{([^{}]*)\}", lambda m: _script(m[1], m[2])),
    (r"[{}]", ""),
    ("\0", "_"),
    ("\1", "{"),
    ("\2", "}"),
    (r"-", "−"),
)


def as_text(term: Term) -> str:
    return lines(term, 10**6)[0]


def lines(term: Term, room: int) -> list[str]:
    pieces = [
        p._replace(tex=_plain(p.tex), carried=_plain(p.carried)) for p in formula(term, tall=False)
    ]
    measured = tuple(piece._replace(width=len(piece.tex)) for piece in pieces)
    return [" ".join(line.split()) for line in break_lines(measured, room)]


def _plain(tex: str) -> str:
    for pattern, replacement in _REWRITES:
        tex = re.sub(pattern, replacement, tex)
    return tex


def _script(mark: str, text: str) -> str:
    letters = text.replace(" ", "")
    if all(letter in _SCRIPTS[mark] for letter in letters):
        return "".join(_SCRIPTS[mark][letter] for letter in letters)
    return f"{mark}{letters}" if len(letters) == 1 else f"{mark}({letters})"
