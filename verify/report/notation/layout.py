"""A formula as a reader sees it, in no particular medium: glyphs, scripts, brackets and breaks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# What it costs to break a line at each kind of place.
AT_WORD, AT_RELATION, AT_SUM, AT_COMMA, AT_PRODUCT, ANYWHERE = 1, 2, 6, 6, 12, 60
HAT, TILDE, BAR, BREVE, DOT, CHECK = "\u0302\u0303\u0304\u0306\u0307\u030c"


@dataclass(frozen=True)
class Glyph:
    """A letter, digits or a mark; or a whole word, which is set upright."""

    text: str
    style: Literal["plain", "word", "bold", "blackboard"] = "plain"
    accent: str = ""


@dataclass(frozen=True)
class Sign:
    """What stands between two operands, with space round it: + or ≤, or words such as `and`."""

    text: str
    cost: float
    wide: bool = False


@dataclass(frozen=True)
class Gap:
    """A place to break the line. One between two factors shows as × if the line breaks there."""

    cost: float
    between_factors: bool = False


@dataclass(frozen=True)
class Fence:
    inner: Formula
    pair: str = "()"


@dataclass(frozen=True)
class Scripts:
    """On whatever comes before."""

    sub: Formula = ()
    sup: Formula = ()


@dataclass(frozen=True)
class Root:
    inner: Formula


@dataclass(frozen=True)
class Ranged:
    """The sign of a sum or the like, with limits that go under and over it if `tall`."""

    sign: Glyph
    limits: Scripts
    tall: bool


@dataclass(frozen=True)
class Stack:
    """A built-up fraction."""

    top: Formula
    bottom: Formula


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Formula, ...], ...]
    kind: Literal["pmatrix", "cases"]


@dataclass(frozen=True)
class Either:
    """For what plain text has too few scripts to say."""

    typeset: Formula
    plain: Formula


Node = Glyph | Sign | Gap | Fence | Scripts | Root | Ranged | Stack | Grid | Either
Formula = tuple[Node, ...]


def marks(text: str) -> Formula:
    return (Glyph(text),) if text else ()


def words(text: str, *, wide: bool = False) -> Formula:
    return (Sign(text, AT_WORD, wide),)


def joined(parts: Sequence[Formula], between: Formula) -> Formula:
    return tuple(node for at, part in enumerate(parts) for node in (between if at else ()) + part)


def listed(parts: Sequence[Formula]) -> Formula:
    return joined(parts, (Glyph(", "), Gap(AT_COMMA)))


def bracketed(inner: Formula) -> Formula:
    """Round brackets innermost, then square ones, then braces."""
    inside = _pairs(inner) & {"()", "[]", "{}"}
    pair = "()" if "{}" in inside or not inside else "{}" if "[]" in inside else "[]"
    return (Fence(inner, pair),)


def _pairs(formula: Formula) -> set[str]:
    found: set[str] = set()
    for node in formula:
        if isinstance(node, Fence):
            found |= {node.pair, *_pairs(node.inner)}
        elif isinstance(node, Either):
            found |= _pairs(node.typeset)
    return found


def barred(inner: Formula, bar: str) -> Formula:
    """Bars open and close alike, so |a|b|c| would have two readings without the brackets."""
    nested = any(isinstance(node, Fence) and node.pair == 2 * bar for node in inner)
    return (Fence(bracketed(inner) if nested else inner, 2 * bar),)
