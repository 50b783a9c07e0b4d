"""The rescalings of letters and parameters that leave a goal as it is.

A square can help only if it scales as the goal does, and that leaves few to try.
"""

from collections import Counter
from collections.abc import Iterable

from flint import fmpz_mat

from verify.algebra.matrix_words import LETTER_S, LETTER_S_INVERSE, Word
from verify.language.terms import INT
from verify.prove.squares.inner_products import InnerProducts, Words
from verify.prove.squares.polynomials import ONE, Monomial, Polynomial, Symbol, is_parameter

# The degrees under several rescalings are packed into one integer, as its digits.
_BASE = 1 << 20


class Scaling:
    def __init__(self, products: InnerProducts, sums: Iterable[Words]) -> None:
        """All the terms of each sum are to scale alike, as must those of each equation."""
        self._translator = products.translator
        sums = list(sums)
        sums += [{(): zero} for zero in products.equalities.values()]
        sums += [{rule.lead: ONE} | rest for rule, rest in products.rules.items()]
        groups = [[self._counts(m, word) for word, c in each.items() for m in c] for each in sums]
        units = list(dict.fromkeys(unit for group in groups for term in group for unit in term))
        rows = [[term[u] - group[0][u] for u in units] for group in groups for term in group]
        basis, nullity = fmpz_mat(rows).nullspace() if units else (fmpz_mat(0, 0), 0)
        self._weights = dict.fromkeys(units, 0)
        for column in range(nullity):
            for row, unit in enumerate(units):
                self._weights[unit] += int(basis[row, column]) * _BASE**column

    def _counts(self, monomial: Monomial, word: Word) -> Counter[Symbol]:
        counts: Counter[Symbol] = Counter()
        for symbol, exponent in (*monomial, (word, 1)):
            if symbol and is_parameter(symbol):
                counts[symbol] += exponent * (self._translator.atoms[symbol[1]].term.type != INT)
                continue
            for letter in symbol:
                if letter == LETTER_S_INVERSE:
                    counts[LETTER_S,] -= exponent
                else:
                    twin = self._translator.alphabet.letters[letter].transposed
                    counts[min(letter, twin),] += exponent
        return counts

    def degree(self, monomial: Monomial = (), word: Word = ()) -> int:
        counts = self._counts(monomial, word)
        return sum(self._weights.get(unit, 0) * count for unit, count in counts.items())

    def of(self, value: Polynomial, word: Word = ()) -> int:
        return self.degree(next(iter(value), ()), word)
