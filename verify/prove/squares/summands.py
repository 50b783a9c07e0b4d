"""The parts of a sum of squares."""

from typing import NamedTuple

from flint import fmpq

from verify.algebra.matrix_words import Word
from verify.algebra.rational_functions import Ratio
from verify.prove.squares.metrics import Metric
from verify.prove.squares.polynomials import (
    Monomial,
    Polynomial,
)
from verify.prove.squares.relations import Zero


class Square(NamedTuple):
    """trace(V'HVK). Without K, V is a vector and this is V'HV; without H too, it is V²."""

    left: Metric | None
    right: Metric | None
    root: dict[tuple[Monomial, Word], fmpq]


class Known(NamedTuple):
    """A number that is known not to be negative."""

    source: Ratio | Square
    value: Polynomial


class Summand(NamedTuple):
    weight: fmpq
    factors: tuple[Ratio | Square | Zero, ...]
