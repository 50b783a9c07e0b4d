"""Vectors and matrices as sums of words: products of letters that need not commute.

A letter is a matrix, a column or a row. A row followed, sooner or later, by a column is a number,
which is taken out as soon as it forms, so a word holds at most one column and then one row.
"""

from collections.abc import Callable, Hashable
from functools import reduce
from typing import NamedTuple

from verify.algebra.rational_functions import Ratio
from verify.language import Term
from verify.language.terms import S, make

Word = tuple[int, ...]
Array = dict[Word, Ratio]

MATRIX, COLUMN, ROW = range(3)
LETTER_S, LETTER_S_INVERSE = 0, 1


class Letter(NamedTuple):
    term: Term
    """For a row, the column that it is the transpose of."""
    shape: int
    transposed: int


class Alphabet:
    def __init__(self) -> None:
        self.letters = [Letter(S, MATRIX, 0), Letter(make("inv", S), MATRIX, 1)]
        self._by_key: dict[Hashable, int] = {}

    def letter(self, term: Term, key: Hashable, transposed_key: Hashable) -> int:
        """The letter for this key. It is symmetric if the two keys are equal."""
        if key not in self._by_key:
            own = self._by_key[key] = len(self.letters)
            if key == transposed_key:
                self.letters.append(Letter(term, MATRIX, own))
            elif term.type.kind == "vector":
                self.letters += [Letter(term, COLUMN, own + 1), Letter(term, ROW, own)]
            else:
                self.letters += [Letter(term, MATRIX, own + 1), Letter(term.T, MATRIX, own)]
                self._by_key[transposed_key] = own + 1
        return self._by_key[key]

    def transposed(self, word: Word) -> Word:
        return tuple(self.letters[letter].transposed for letter in reversed(word))

    def find(self, word: Word, shape: int) -> int | None:
        return next((at for at, x in enumerate(word) if self.letters[x].shape == shape), None)

    def term(self, word: Word) -> Term:
        """The number, vector or matrix that a word spells. The word must not be empty."""
        terms = [self.letters[letter].term for letter in word]
        column, row = self.find(word, COLUMN), self.find(word, ROW)
        if row == 0:
            return make("dot", terms[0], self.term(word[1:]))
        if column is not None and row is not None:
            return make("outer", self.term(word[:row]), self.term(self.transposed(word[row:])))
        return reduce(lambda right, left: left @ right, reversed(terms))


def cancelled(word: Word) -> Word:
    """The word without S next to its inverse."""
    kept: list[int] = []
    for letter in word:
        if kept and {kept[-1], letter} == {LETTER_S, LETTER_S_INVERSE}:
            kept.pop()
        else:
            kept.append(letter)
    return tuple(kept)


def add_into(total: Array, word: Word, coefficient: Ratio) -> None:
    value = total.pop(word) + coefficient if word in total else coefficient
    if not value.is_zero:
        total[word] = value


def mapped(array: Array, change: Callable[[Word, Ratio], tuple[Word, Ratio]]) -> Array:
    total: Array = {}
    for word, coefficient in array.items():
        add_into(total, *change(word, coefficient))
    return total
