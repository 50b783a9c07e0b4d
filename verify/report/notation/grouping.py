"""Where brackets go: by the language's table of precedence, and by how a form begins and ends."""

from enum import IntEnum
from typing import NamedTuple

from verify.language.operators import BINDING
from verify.language.terms.tree import ATOM, PRODUCT
from verify.report.notation.layout import (
    ANYWHERE,
    AT_PRODUCT,
    Fence,
    Formula,
    Gap,
    Glyph,
    Scripts,
    Sign,
    Stack,
    bracketed,
)
from verify.report.notation.symbols import symbols


class End(IntEnum):
    """How a product ends. With no sign between factors, only a closed one can take another."""

    CLOSED = 0
    INNER = 1
    """As x′y, which would be read as the start of a product of matrices."""
    SCOPE = 2
    """As Σ a or ∂ a, which would take in what follows. It may be the last factor."""
    SLASH = 3
    """As a/b."""


class Form(NamedTuple):
    formula: Formula
    binding: int = ATOM
    end: End = End.CLOSED

    def leading(self, at_least: int, end: End = End.SLASH) -> Formula:
        """As an operand with no sign or factor before it, which may end at most so loosely."""
        fits = self.binding >= at_least and self.end <= end
        return self.formula if fits else bracketed(self.formula)

    def following(self, at_least: int, end: End = End.SLASH) -> Formula:
        """As an operand after another, where a minus sign would be read as a subtraction."""
        is_signed = self.formula[0] == Glyph("−")
        return bracketed(self.formula) if is_signed else self.leading(at_least, end)


def scripted(base: Form, scripts: Scripts) -> Form:
    return Form((*base.leading(ATOM), scripts), BINDING["pow"])


def negative(size: Form) -> Form:
    inner = size.following(PRODUCT)
    end = size.end if inner is size.formula else End.CLOSED
    return Form((Glyph("−"), *inner), BINDING["neg"], end)


def product(left: Form, right: Form) -> Form:
    first = left.leading(PRODUCT, End.CLOSED)
    second = right.following(PRODUCT, End.SCOPE if right.end == End.SCOPE else End.CLOSED)
    end = right.end if second is right.formula else End.CLOSED
    return Form((*first, _between(first, second), *second), PRODUCT, end)


def _between(first: Formula, second: Formula) -> Sign | Gap:
    last, start = first[-1], second[0]
    if isinstance(start, Stack) and len(start.top) == 1:
        start = start.top[0]
    if isinstance(start, Glyph) and start.style == "plain":
        spells = isinstance(last, Glyph) and last.text + start.text in symbols().spelling
        if spells or start.text[0].isdigit():
            return Sign("·", AT_PRODUCT)
    # A break inside a monomial, as in 2kλ, is a last resort.
    in_monomial = not any(isinstance(node, Fence) for node in (*first[-2:], *second))
    return Gap(ANYWHERE if in_monomial else AT_PRODUCT, between_factors=True)
