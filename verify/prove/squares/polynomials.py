"""Sparse polynomials. A search meets thousands of inner products, more than a ring has room for."""

from collections.abc import Iterable
from functools import lru_cache

from flint import fmpq

from verify.algebra.matrix_words import Word

Symbol = Word
"""An inner product or a trace, by its letters. Any other atom is a parameter: (-1, its index)."""

Monomial = tuple[tuple[Symbol, int], ...]
Polynomial = dict[Monomial, fmpq]

ONE: Polynomial = {(): fmpq(1)}


def parameter(index: int) -> Symbol:
    return -1, index


def is_parameter(symbol: Symbol) -> bool:
    return symbol[0] < 0


def alone(symbol: Symbol, exponent: int = 1) -> Polynomial:
    return {((symbol, exponent),): fmpq(1)}


def symbols_in(*polynomials: Polynomial) -> list[Symbol]:
    return list(dict.fromkeys(s for each in polynomials for monomial in each for s, _ in monomial))


@lru_cache(maxsize=50_000)
def merged(first: Monomial, second: Monomial) -> Monomial:
    exponents = dict(first)
    for symbol, exponent in second:
        exponents[symbol] = exponents.get(symbol, 0) + exponent
    return tuple(sorted(pair for pair in exponents.items() if pair[1]))


def _collected(terms: Iterable[tuple[Monomial, fmpq]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in terms:
        total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def added(parts: Iterable[Polynomial]) -> Polynomial:
    return _collected(term for part in parts for term in part.items())


def multiplied(*factors: Polynomial) -> Polynomial:
    total = ONE
    for factor in factors:
        if total == ONE:
            total = factor
        elif factor != ONE:
            total = _collected(
                (merged(m, n), a * b) for m, a in total.items() for n, b in factor.items()
            )
    return total
