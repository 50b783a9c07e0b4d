"""The atoms of a goal as one round of the finders sees them."""

from collections.abc import Iterator
from functools import cached_property

from verify.algebra.back_to_terms import letters_of
from verify.language import Term
from verify.prove.goal.context import FAR, Context
from verify.prove.goal.proof_lines import Line
from verify.prove.matching.patterns import Shape, shapes

Found = Iterator[tuple[Line, int]]
"""Lines to add, each with its distance from the goal."""

# Numbers whose definition is a plain case distinction, and so is always worth opening.
DEFINED_BY_CASES = ("abs", "sqrt", "min", "max", "if", "minimum", "maximum")


class Round:
    """A thorough round also adds what seldom helps."""

    def __init__(self, context: Context, literals: dict[Term, int], *, thorough: bool) -> None:
        self.context, self.translator = context, context.translator
        self.literals, self.thorough = literals, thorough
        live = context.root.atoms()
        self.all_atoms = {
            self.translator.atoms[index]: distance
            for index, distance in context.atom_distance.items()
            if index in live
        }
        self.atoms = {
            atom: distance for atom, distance in self.all_atoms.items() if distance <= FAR
        }
        self.shapes: dict[Shape, int] = {
            shape: distance
            for atom, distance in self.atoms.items()
            for shape in shapes(self.translator, atom)
        }

    @cached_property
    def letters(self) -> dict[Term, int]:
        """The vectors and matrices that the atoms are made of."""
        found: dict[Term, int] = {}
        for (term, word), distance in self.atoms.items():
            letters = [self.translator.alphabet.letters[letter].term for letter in word]
            if term.op in ("compare", "within"):
                array = term.args[0] - term.args[1] if term.op == "compare" else term.args[0]
                letters = letters_of(self.translator, array)
            for letter in letters:
                found[letter] = min(distance, found.get(letter, distance))
        return found
