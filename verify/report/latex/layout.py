"""Formulas as runs of measured pieces, and the choice of where their lines break.

Brackets have fixed sizes, so a line may break inside them, at a cost that grows with their depth.
What cannot break (a fraction, a root, a script) is built only if it fits, and is otherwise written
in a form that can. Lengths are in ems.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

# The narrowest text width of LaTeX's article class, and that of a standalone document.
FRAGMENT_LINE, DOCUMENT_LINE = 32.5, 37.0
WIDEST_PIECE = 22.0
AT_WORD, AT_RELATION, AT_SUM, AT_COMMA, AT_PRODUCT, ANYWHERE = 1, 2, 6, 6, 12, 60
_PER_BRACKET, _PER_LINE, _INDENT = 14, 14, 2.0
TALL = 3
_BRACKET_SIZES = (("", 0.39), (r"\big", 0.47), (r"\Big", 0.6), (r"\bigg", 0.75), (r"\Bigg", 0.81))
_SCRIPT_SCALE = 0.8
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.")
# Upper bounds from Computer Modern, with the space that TeX puts round an operator.
_WIDTHS = {
    token: size
    for size, tokens in {
        0.0: r"{ } ^ _ \hat \tilde \check \mathrm \mathbf \mathbb \text \textup \operatorname",
        0.32: r"l . : | [ ] \,",
        0.4: r"i t ( )",
        0.5: r"0 1 2 3 4 5 6 7 8 9 / , ; c e j r s \| *",
        0.56: r"a b d g k o p q v y z I",
        0.72: r"J L S \alpha \varphi \psi \omega",
        0.8: r"w A C E F G O P Q R T U Z \top",
        0.88: r"m",
        1.12: r"M W \quad",
        1.23: r"+ - \times \cdot",
        1.34: r"= < > \le \ge \ne \in \succ \succeq \subseteq \approx",
        1.45: r"\sum \prod",
        2.1: r"\qquad \min \max \det",
        3.0: r"\iff \implies",
    }.items()
    for token in tokens.split()
} | {" ": 0.35, r"\ ": 0.35}


class Piece(NamedTuple):
    tex: str
    width: float
    height: int = 0
    """The size of bracket that it needs: 0 is a plain one and `TALL` holds a fraction."""
    cost: float = math.inf
    """Of breaking the line just before it."""
    carried: str = ""
    """What begins the new line after such a break, such as the sign of a product."""


Formula = tuple[Piece, ...]


def symbol(tex: str, *, cost: float = math.inf) -> Formula:
    tokens = _TOKEN.findall(tex)
    size = sum(_WIDTHS.get(t, 0.96 if t.lstrip("\\")[:1].isupper() else 0.64) for t in tokens)
    return (Piece(tex, size, cost=cost),)


def operator(tex: str, cost: float) -> Formula:
    return (symbol(f" {tex} ", cost=cost)[0]._replace(width=width(symbol(tex))),)


def gap(cost: float, carried: str = "") -> Formula:
    """A place to break that prints nothing unless the line does break there."""
    return (Piece("", 0, cost=cost, carried=carried),)


def words(text: str, *, wide: bool = False) -> Formula:
    return symbol(rf"\quad\text{{{text}}}\quad " if wide else rf"\text{{ {text} }}", cost=AT_WORD)


def joined(parts: Sequence[Formula], between: Formula) -> Formula:
    return tuple(piece for at, part in enumerate(parts) for piece in (between if at else ()) + part)


def listed(parts: Sequence[Formula]) -> Formula:
    return joined(parts, (Piece(", ", 0.45), *gap(AT_COMMA)))


def width(formula: Formula) -> float:
    return sum(piece.width for piece in formula)


def height(formula: Formula) -> int:
    return max((piece.height for piece in formula), default=0)


def flat(formula: Formula, *, breakable: bool = False) -> str:
    """The formula on one line. If `breakable`, TeX may break it wherever this module could."""
    # TeX breaks at operators by itself, and a short formula needs no other places.
    place = r"\allowbreak " if breakable and width(formula) > WIDEST_PIECE * 2 / 3 else ""
    tex = ""
    for piece in formula:
        part = piece.tex + place * (not piece.tex or piece.tex.startswith(r"\text{ "))
        needs_space = part[:1].isalpha() and re.search(r"\\[A-Za-z]+$", tex[-20:])
        tex += " " * bool(needs_space) + part
    return tex.strip()


def fenced(inner: Formula, left: str = "(", right: str = ")") -> Formula:
    level = min(height(inner), len(_BRACKET_SIZES) - 1)
    command, size = _BRACKET_SIZES[level]
    size += 0.14 * (left == r"\|" or left == r"\{")
    opening, closing = (f"{command}l{left}", f"{command}r{right}") if command else (left, right)
    needs = 1 if level < 2 else level + 1
    deeper = tuple(piece._replace(cost=piece.cost + _PER_BRACKET) for piece in inner)
    # Even a run of brackets with nothing between them must be able to break.
    edge = gap(ANYWHERE * 10) if width(inner) > WIDEST_PIECE / 2 else ()
    return (Piece(opening, size, needs), *edge, *deeper, *edge, Piece(closing, size, needs))


def scripted(base: Formula, *, sub: Formula = (), sup: Formula = ()) -> Formula:
    """Scripts on the last piece. One too wide for its place follows in brackets, as in x^(...)."""
    if max(width(sub), width(sup)) * _SCRIPT_SCALE > WIDEST_PIECE / 2:
        below = symbol(r"\_") + fenced(sub) if sub else ()
        return base + below + (symbol(r"\wedge") + fenced(sup) if sup else ())
    tex = "".join(mark + _group(flat(s)) for mark, s in (("_", sub), ("^", sup)) if s)
    extra = _SCRIPT_SCALE * max(_script_width(sub), _script_width(sup)) + 0.06
    last = base[-1]
    return (*base[:-1], last._replace(tex=last.tex + tex, width=last.width + extra))


def _script_width(script: Formula) -> float:
    # TeX puts no space round an operator in a script.
    return sum(min(p.width, 0.8) if p.tex.strip() in ("+", "-", "=") else p.width for p in script)


def _group(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"


def big_operator(name: str, below: Formula, above: Formula, *, tall: bool) -> Formula:
    """A sum or the like, with its limits under and over it if `tall`."""
    beside = scripted(symbol(name), sub=below, sup=above)
    if not tall or len(beside) > 1:
        return beside
    limits = beside[0].width - width(symbol(name))
    return (Piece(beside[0].tex + " ", max(limits, width(symbol(name))) + 0.34, TALL),)


def fraction(top: Formula, bottom: Formula) -> Formula | None:
    """A built-up fraction, or None if it would not fit on a line."""
    size = max(width(top), width(bottom)) + 0.25
    tex = rf"\frac{{{flat(top)}}}{{{flat(bottom)}}}"
    return (Piece(tex, size, TALL),) if size <= WIDEST_PIECE else None


def root(inner: Formula) -> Formula:
    if width(inner) + 1 > WIDEST_PIECE:
        return scripted(fenced(inner), sup=symbol("1/2"))
    return (Piece(rf"\sqrt{{{flat(inner)}}}", width(inner) + 1.06, max(1, height(inner))),)


def grid(rows: Sequence[Sequence[Formula]], kind: str = "pmatrix") -> Formula | None:
    """A matrix or a list of cases, or None if it would not fit on a line or is over 10 wide."""
    size = 1.2 + sum(max(map(width, column)) + 1 for column in zip(*rows, strict=True))
    if size > WIDEST_PIECE or max(len(rows), len(rows[0])) > 10:
        return None
    body = r" \\ ".join(" & ".join(map(flat, row)) for row in rows)
    return (Piece(rf"\begin{{{kind}}} {body} \end{{{kind}}}", size, TALL + 1),)


def break_lines(formula: Formula, room: float) -> list[str]:
    """The lines of least total cost. All but the first leave room for an indent."""
    stops = [0, *(at for at, p in enumerate(formula) if at and p.cost < math.inf), len(formula)]
    offsets = [0.0]
    for piece in formula:
        offsets.append(offsets[-1] + piece.width)
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(stops)):
        options: list[tuple[float, int]] = []
        for start in range(end - 1, -1, -1):
            opening = formula[stops[start]]
            slack = room - offsets[stops[end]] + offsets[stops[start]]
            slack -= (_INDENT + 1.23 * bool(opening.carried)) * bool(start)
            if slack < 0 and options:
                break
            cost = _PER_LINE + (opening.cost if start else 0) + 4 * (slack / room) ** 2
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    lines, end = [], len(stops) - 1
    while end:
        start = best[end][1]
        carried = formula[stops[start]].carried if start else ""
        lines.append(f"{carried} {flat(formula[stops[start] : stops[end]])}".strip())
        end = start
    return lines[::-1]
