"""The squared lengths that a comparison of sums must be told: a unit vector's, and that of y."""

from verify.algebra.back_to_terms import fraction, variables_of
from verify.algebra.rational_functions import Ratio, coefficients
from verify.kernel.abstraction import Translator
from verify.language.terms import OLS, P, S, X, Y, make
from verify.prove.goal.context import Context
from verify.prove.goal.proof_lines import fact

_LENGTH_OF_Y = make("dot", Y, Y)


def add_known_lengths(context: Context) -> None:
    translator = context.translator
    for index in [index for index, far in context.atom_distance.items() if not far]:
        term, word = translator.atoms[index]
        if term is _LENGTH_OF_Y:
            context.add(fact("length", x=Y - X @ OLS), 1)
        for letter in (translator.alphabet.letters[x].term for x in word):
            if letter.op == "unit" and letter.type.sizes == (P,):
                context.add(fact("unit", j=letter.args[0], m=P))


def split_off_residual(translator: Translator, value: Ratio) -> list[Ratio]:
    """The coefficients of a value as a polynomial in the residual sum of squares.

    As ‖y‖² = ols'S ols + ‖y − X ols‖², these are free of y. A sign that they share is the value's.
    """
    index = next((i for i in variables_of(value) if translator.atoms[i].term is _LENGTH_OF_Y), None)
    if index is None:
        return [value]
    ring, (top, bottom) = translator.ring, fraction(value)
    images = list(ring.context.gens())
    images[index] += ring.variable(translator.variable_of(make("dot", OLS, S @ OLS))).raw
    parts = coefficients(top.compose(*images), index)
    return [ring.ratio(part) / ring.ratio(bottom) for part in parts]
