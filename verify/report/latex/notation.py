"""A formula as TeX, measured so that its lines can be broken. Lengths are in ems.

Brackets have fixed sizes, so a line may break inside them. What cannot break (a fraction, a root,
a script) is built only if it fits, and is otherwise written in a form that can.
"""

from collections.abc import Sequence
from functools import lru_cache

from verify.language import Term
from verify.language.terms.tree import CHOICE
from verify.report.latex.text import ACCENTS_IN_FORMULAS, GREEK, escape
from verify.report.notation import breaking
from verify.report.notation.breaking import Piece, deeper
from verify.report.notation.forms import form
from verify.report.notation.layout import (
    ANYWHERE,
    Either,
    Fence,
    Formula,
    Gap,
    Glyph,
    Grid,
    Node,
    Ranged,
    Root,
    Scripts,
    Sign,
    Stack,
    marks,
)

# The narrowest text width of LaTeX's article class, and that of a standalone document.
FRAGMENT_LINE, DOCUMENT_LINE = 32.5, 37.0
WIDEST_PIECE = 22.0
_TALL, _MOST_CELLS, _SCRIPT_SCALE = 3, 10, 0.8
_BRACKET_SIZES = (("", 0.39), (r"\big", 0.47), (r"\Big", 0.6), (r"\bigg", 0.75), (r"\Bigg", 0.81))
_COMMANDS = GREEK | {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "∈": r"\in",
    "⊆": r"\subseteq",
    "≻": r"\succ",
    "⪰": r"\succeq",
    "⇔": r"\iff",
    "⇒": r"\implies",
    "⊤": r"\top",
    "∂": r"\partial",
    "‖": r"\|",
    "{": r"\{",
    "}": r"\}",
    "_": r"\_",
    "^": r"\wedge",
    " ": r"\ ",
    "; ": r";\ ",
    "\N{EM QUAD}": r"\qquad ",
}
_OPERATORS = {"det": r"\det", "min": r"\min", "max": r"\max"}
_LARGE = {"Σ": r"\sum", "Π": r"\prod"}
_FONTS = {"bold": r"\mathbf", "blackboard": r"\mathbb"}
# Upper bounds from Computer Modern, with the space that TeX puts round an operator.
_WIDTHS = {
    character: size
    for size, characters in {
        0.32: "l.:|[]",
        0.35: " ",
        0.4: "it()",
        0.5: "0123456789/,;cejrs‖*",
        0.56: "abdgkopqvyzI",
        0.72: "JLSαφψω",
        0.8: "wACEFGOPQRTUZ⊤",
        0.88: "m",
        1.12: "MW",
        1.23: "+−×·^",
        1.34: "=<>≤≥≠∈≻⪰⊆≈",
        2.1: "\N{EM QUAD}",
        3.0: "⇔⇒",
    }.items()
    for character in characters
}


def formula(term: Term, *, tall: bool = True, at_least: int = CHOICE) -> Formula:
    """The term, with built-up fractions if `tall` and with slashes, for running text, if not."""
    return form(term, has_room if tall else None).leading(at_least)


def has_room(built_up: Stack | Grid) -> bool:
    cells = max(len(built_up.rows), len(built_up.rows[0])) if isinstance(built_up, Grid) else 1
    return cells <= _MOST_CELLS and width((built_up,)) <= WIDEST_PIECE


def width(formula: Formula) -> float:
    return _width(_pieces(formula))


def flat(formula: Formula, *, breakable: bool = False) -> str:
    """The formula on one line. If `breakable`, TeX may break it wherever this module could."""
    pieces = _pieces(formula)
    # TeX breaks at operators by itself, and a short formula needs no other places.
    return _tex(pieces, breakable=breakable and _width(pieces) > WIDEST_PIECE * 2 / 3)


def break_lines(formula: Formula, room: float) -> list[str]:
    lines = breaking.break_lines(_pieces(formula), room)
    return [f"{carried} {_tex(line)}".strip() for carried, line in lines]


def _width(pieces: Sequence[Piece]) -> float:
    return sum(piece.width for piece in pieces)


def _height(pieces: Sequence[Piece]) -> int:
    return max((piece.height for piece in pieces), default=0)


def _tex(pieces: Sequence[Piece], *, breakable: bool = False) -> str:
    parts = [""]
    for piece in pieces:
        is_place = breakable and (not piece.text or piece.text.startswith(r"\text{ "))
        if text := piece.text + r"\allowbreak " * is_place:
            _, backslash, command = parts[-1].rpartition("\\")
            parts.append(" " * bool(backslash and command.isalpha() and text[0].isalpha()) + text)
    return "".join(parts).strip()


def _measure(text: str) -> float:
    return sum(_WIDTHS.get(c, 0.96 if c.isupper() else 0.64) for c in text)


def _pieces(formula: Formula, *, in_script: bool = False) -> list[Piece]:
    found: list[Piece] = []
    for node in formula:
        if isinstance(node, Scripts):
            found[-1:] = _scripted(found[-1], node)
        else:
            found += _node(node, in_script)
    return found


def _node(node: Node, in_script: bool) -> list[Piece]:
    match node:
        case Glyph():
            return [_glyph(node, in_script)]
        case Sign(text, cost) if len(text) == 1:
            # TeX puts no space round an operator in a script.
            size = min(_measure(text), 0.8) if in_script else _measure(text)
            return [Piece(f" {_COMMANDS.get(text, text)} ", size, cost)]
        case Sign(text, cost, wide):
            tex = rf"\quad\text{{{text}}}\quad " if wide else rf"\text{{ {text} }}"
            return [Piece(tex, _measure(text) + (2.6 if wide else 0.7), cost)]
        case Gap(cost, between_factors):
            return [Piece("", 0, cost, r"\times" * between_factors)]
        case Fence(inner, pair):
            return _fenced(_pieces(inner, in_script=in_script), pair)
        case Either(typeset, _):
            return _pieces(typeset, in_script=in_script)
        case Root(inner):
            pieces = _pieces(inner)
            if _width(pieces) + 1 > WIDEST_PIECE:
                return _pieces((Fence(inner), Scripts(sup=marks("1/2"))))
            tex, size = rf"\sqrt{{{_tex(pieces)}}}", _width(pieces) + 1.06
            return [Piece(tex, size, height=max(1, _height(pieces)))]
        case Ranged(sign, limits, tall):
            large = Piece(_LARGE[sign.text], 1.45) if sign.text in _LARGE else _glyph(sign, False)
            beside, *rest = _scripted(large, limits)
            if rest or not tall:
                return [beside, *rest]
            size = max(beside.width - large.width, large.width) + 0.34
            return [Piece(beside.text + " ", size, height=_TALL)]
        case Stack(top, bottom):
            above, below = _pieces(top), _pieces(bottom)
            size = max(_width(above), _width(below)) + 0.25
            return [Piece(rf"\frac{{{_tex(above)}}}{{{_tex(below)}}}", size, height=_TALL)]
        case Grid(rows, kind):
            size = 1.2 + sum(max(map(width, column)) + 1 for column in zip(*rows, strict=True))
            body = r" \\ ".join(" & ".join(map(flat, row)) for row in rows)
            return [Piece(rf"\begin{{{kind}}} {body} \end{{{kind}}}", size, height=_TALL + 1)]
    raise TypeError(f"scripts need something to go on: {node}")


@lru_cache(maxsize=1024)
def _glyph(glyph: Glyph, in_script: bool) -> Piece:
    text, size = glyph.text, _measure(glyph.text)
    if glyph.style != "word":
        tex = _COMMANDS.get(text, text)
        tex = f"{_FONTS[glyph.style]}{{{tex}}}" if glyph.style in _FONTS else tex
    elif text.isascii():
        upright = r"\mathrm" if in_script and text.isupper() else r"\operatorname"
        tex, size = _OPERATORS.get(text) or f"{upright}{{{escape(text)}}}", size + 0.3
    else:
        # A letter with no glyph is set as its code.
        tex, size = rf"\text{{\textup{{{escape(text)}}}}}", 5.0 * len(text)
    if glyph.accent:
        is_command = glyph.style == "plain" and text.islower() and tex.startswith("\\")
        tex = ACCENTS_IN_FORMULAS[glyph.accent] + (tex if is_command else f"{{{tex}}}")
    return Piece(tex, size)


def _fenced(inner: Sequence[Piece], pair: str) -> list[Piece]:
    level = min(_height(inner), len(_BRACKET_SIZES) - 1)
    command, size = _BRACKET_SIZES[level]
    size += 0.14 * (pair in ("‖‖", "{}"))
    opening, closing = (
        Piece((command and command + side) + _COMMANDS.get(mark, mark), size)._replace(
            height=1 if level < 2 else level + 1
        )
        for side, mark in zip("lr", pair, strict=True)
    )
    # Even a run of brackets with nothing between them must be able to break.
    edge = [Piece("", 0, ANYWHERE * 10)] * (_width(inner) > WIDEST_PIECE / 2)
    return [opening, *edge, *deeper(inner), *edge, closing]


def _scripted(base: Piece, scripts: Scripts) -> list[Piece]:
    """Scripts too wide for their place follow in brackets, as in x^(...)."""
    written = {"_": scripts.sub, "^": scripts.sup}
    small = {mark: _pieces(script, in_script=True) for mark, script in written.items() if script}
    extra = _SCRIPT_SCALE * max(map(_width, small.values()))
    if extra > WIDEST_PIECE / 2:
        after = (_pieces((Glyph(mark), Fence(written[mark]))) for mark in small)
        return [base, *(piece for script in after for piece in script)]
    groups = ((mark, _tex(script)) for mark, script in small.items())
    tex = "".join(mark + (text if len(text) == 1 else f"{{{text}}}") for mark, text in groups)
    return [base._replace(text=base.text + tex, width=base.width + extra + 0.06)]
