"""A formula as plain text, such as Σᵢ k²αᵢ²/(λᵢ + k)², broken into lines."""

import math
import unicodedata
from collections.abc import Iterator, Sequence

from verify.language import Term
from verify.report.notation.breaking import Piece, break_lines, deeper
from verify.report.notation.forms import form
from verify.report.notation.layout import (
    Either,
    Fence,
    Formula,
    Gap,
    Glyph,
    Node,
    Root,
    Scripts,
    Sign,
)
from verify.report.notation.symbols import one_notation, symbols
from verify.report.prose import listed

_SCRIPTS = {
    "_": dict(zip("0123456789+−=()ijknp", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙₚ", strict=True)),
    "^": dict(zip("0123456789+−=()inp⊤*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵖ′*", strict=True)),
}
_STYLED = {("bold", "e"): "𝐞", ("bold", "1"): "𝟏"}


@one_notation
def as_text(term: Term) -> str:
    return flat(form(term).formula)


@one_notation
def lines(term: Term, room: int) -> list[str]:
    broken = break_lines(_pieces(form(term).formula), room)
    return [f"{carried} {_text(line).strip()}".strip() for carried, line in broken]


def legend() -> str:
    """The model's symbols, and any name that had to give way to one."""
    names = ("ols", "lam", "pc", "S", "coordinate", "beta")
    ols, lam, pc, matrix, coordinate, beta = (flat(symbols().built_in(name)) for name in names)
    renamed = [f"{flat(symbol)} is `{name}`" for symbol, name in symbols().renamed()]
    return (
        f"{ols} is OLS; {lam}ᵢ and {pc}ᵢ are the eigenvalues and eigenvectors of {matrix}, and "
        f"{coordinate}ᵢ = {pc}ᵢ′{beta}." + (f" Here {listed(renamed)}." if renamed else "")
    )


def flat(formula: Formula) -> str:
    return _text(_pieces(formula))


def _text(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _piece(text: str, cost: float = math.inf, carried: str = "") -> Piece:
    return Piece(text, len(text), cost, carried)


def _nodes(formula: Formula) -> Iterator[Node]:
    for node in formula:
        yield from _nodes(node.plain) if isinstance(node, Either) else [node]


def _pieces(formula: Formula) -> list[Piece]:
    nodes = list(_nodes(formula))
    found: list[Piece] = []
    for at, node in enumerate(nodes):
        match node:
            case Glyph(text, style, accent):
                found.append(_piece(_STYLED.get((style, text), text) + accent))
            case Sign(text, cost):
                found.append(_piece(f" {text} ", cost))
            case Gap(cost, between_factors):
                joins = between_factors or isinstance(nodes[at - 1], Scripts)
                space = joins and _runs_on(nodes[at - 1], found[-1].text, nodes[at + 1])
                found.append(_piece(" " * space, cost, "×" * between_factors))
            case Fence(inner, pair):
                found += [_piece(pair[0]), *deeper(_pieces(inner)), _piece(pair[1])]
            case Scripts(sub, sup):
                found.append(_piece(_script("_", sub) + _script("^", sup)))
            case Root(inner):
                found += [_piece("√"), *_pieces(inner if _is_letter(inner) else (Fence(inner),))]
            case _:
                raise TypeError(f"plain text has nothing built up, such as {node}")
    return found


def _runs_on(before: Node, text: str, after: Node) -> bool:
    """Whether two neighbours would read as one without a space: k tr(S), k^m d and √k d."""
    if after == Glyph("/"):
        return False
    ends_on_the_line = unicodedata.category(text[-1]) in ("Ll", "Lu", "Lo", "Mn", "Nd")
    if isinstance(before, Glyph) and before.style != "word":
        return isinstance(after, Glyph) and after.style == "word" and not text[-1].isdigit()
    return ends_on_the_line


def _is_letter(formula: Formula) -> bool:
    return len(formula) == 1 and isinstance(formula[0], Glyph) and len(formula[0].text) == 1


def _script(mark: str, script: Formula) -> str:
    pieces = _pieces(script)
    # Signs lose their spaces, and words keep theirs.
    text = "".join(p.text.strip() if len(p.text.strip()) == 1 else p.text for p in pieces)
    if all(letter in _SCRIPTS[mark] for letter in text):
        return "".join(_SCRIPTS[mark][letter] for letter in text)
    return mark + (text if _is_letter(script) else f"({text})")
