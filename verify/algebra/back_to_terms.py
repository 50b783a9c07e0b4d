"""From normal forms back to terms."""

from collections.abc import Sequence
from fractions import Fraction

from verify.algebra.matrix_words import COLUMN, MATRIX, ROW, Array, Word
from verify.algebra.normal_form import Normaliser
from verify.algebra.rational_functions import Ratio, Raw, coefficients, degrees_in
from verify.language import Term
from verify.language.terms import make, number, times, zero_like

Factor = tuple[Term, int]
"""A term, and whether it stands as a matrix, a column or a row."""


def total(terms: Sequence[Term]) -> Term:
    """A sum as a balanced tree, since terms are limited in depth."""
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:]) if half else terms[0]


def polynomial_term(normaliser: Normaliser, raw: Raw) -> Term:
    present = degrees_in(raw)
    monomials = []
    for exponents, coefficient in raw.terms():
        monomial = number(int(coefficient))
        for index in present:
            if exponents[index]:
                monomial = times(
                    monomial, _power(normaliser.atoms[index].term, int(exponents[index]))
                )
        monomials.append(monomial)
    return total(monomials) if monomials else number(0)


def _power(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else make("pow", base, exponent)


def ratio_term(normaliser: Normaliser, value: Ratio) -> Term:
    term = number(value.factored().scale)
    for factor, exponent in value.powers.items():
        power = _power(polynomial_term(normaliser, factor.raw), abs(exponent))
        term = times(term, power) if exponent > 0 else term / power
    return term


def tidy(normaliser: Normaliser, term: Term) -> Term:
    """The same number with its arithmetic done: q + 1 - 1 becomes q."""
    return ratio_term(normaliser, normaliser.scalar(term))


def array_term(normaliser: Normaliser, array: Array, like: Term) -> Term:
    parts = [
        times(
            ratio_term(normaliser, coefficient),
            normaliser.alphabet.term(word) if word else make("identity", like.type.sizes[0]),
        )
        for word, coefficient in array.items()
    ]
    return total(parts) if parts else zero_like(like)


def is_array_comparison(term: Term) -> bool:
    return term.op == "compare" and bool(term.args[0].type.sizes)


def letters_of(normaliser: Normaliser, array: Term) -> list[Term]:
    letters = normaliser.alphabet.letters
    return list(dict.fromkeys(letters[x].term for word in normaliser.array(array) for x in word))


def factors_of(normaliser: Normaliser, word: Word) -> list[Factor]:
    letters = normaliser.alphabet.letters
    return [(letters[letter].term, letters[letter].shape) for letter in word]


def chain(factors: Sequence[Factor]) -> Term:
    """The product of matrices, columns and rows, in which a row meets a column only at the end."""
    term, shape = factors[0]
    for other, other_shape in factors[1:]:
        if shape == ROW:
            term = make("dot", term, other) if other_shape == COLUMN else other.T @ term
        elif shape == COLUMN:
            term, shape = make("outer", term, other), MATRIX
        else:
            term, shape = term @ other, other_shape
    return term


def fraction(value: Ratio) -> tuple[Raw, Raw]:
    """The numerator and the denominator, multiplied out."""
    scale: Fraction = value.factored().scale
    top, bottom = value.ring.one * scale.numerator, value.ring.one * scale.denominator
    for factor, exponent in value.powers.items():
        if exponent > 0:
            top *= factor.raw**exponent
        else:
            bottom *= factor.raw**-exponent
    return top, bottom


def evaluated(raw: Raw, index: int, value: Ratio) -> Ratio:
    """A polynomial with a ratio in place of one variable."""
    result = value.ring.constant(0)
    for coefficient in reversed(coefficients(raw, index)):
        result = result * value + value.ring.ratio(coefficient)
    return result


def variables_of(value: Ratio) -> list[int]:
    return sorted({index for factor in value.factored().powers for index in factor.degrees})
