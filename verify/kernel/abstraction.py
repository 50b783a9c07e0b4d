"""A formula about terms, weakened to one about the signs of polynomials in their atoms."""

from collections.abc import Hashable

from verify.algebra.normal_form import UNKNOWNS, Normaliser
from verify.algebra.rational_functions import Ratio
from verify.algebra.rejection import require
from verify.kernel import formulas
from verify.kernel.formulas import NONZERO, SIGNS, ZERO, Formula, all_of, any_of, has_sign, junction
from verify.kernel.logic import negate
from verify.language import Term
from verify.language.terms import compare


class Translator(Normaliser):
    """A statement that is not about numbers becomes an atom that is zero exactly where it holds."""

    def __init__(self, unknowns: int = UNKNOWNS) -> None:
        super().__init__(unknowns)
        self._formulas: dict[Term, Formula] = {}

    def formula(self, statement: Term) -> Formula:
        """A formula that holds wherever the statement does."""
        if statement not in self._formulas:
            if statement.op in ("and", "or"):
                found = junction(statement.op == "and", map(self.formula, statement.args))
            else:
                self.provisos = {}
                literal = self._literal(statement)
                found = any_of(*[self.formula(negate(p)) for p in list(self.provisos)], literal)
            self._formulas[statement] = found
        return self._formulas[statement]

    def _literal(self, statement: Term) -> Formula:
        match statement.op, statement.args:
            case "compare", (left, right) if left.type.is_scalar:
                return has_sign(self.scalar(left) - self.scalar(right), SIGNS[statement.value])
            case "compare", (left, right):
                difference = self.array(left - right)
                if not difference:
                    return formulas.TRUE if statement.value == "==" else formulas.FALSE
                failure = self.failure(compare(left, "==", right))
                if statement.value == "==":
                    return has_sign(failure, ZERO)
                some_term = any_of(*(has_sign(c, NONZERO) for c in difference.values()))
                return all_of(has_sign(failure, NONZERO), some_term)
            case (("not" | "any"), _):
                return has_sign(self.failure(negate(statement)), NONZERO)
        return has_sign(self.failure(statement), ZERO)

    def failure(self, statement: Term) -> Ratio:
        """The atom of an `all`, an equation of arrays, `pd`, `psd`, `within` or a recursion."""
        key: Hashable
        if statement.op == "compare":
            left, right = statement.args
            difference = self.array(left - right)
            require(statement.value == "==" and difference, "this equation has no atom")
            lead = self.ring.constant(difference[min(difference)].factored().scale)
            key = "==", self.array_key(self.scaled(difference, lead**-1), left.type.sizes)
        else:
            is_atom = statement.op in ("all", "pd", "psd", "within", "call")
            require(is_atom, "a formula is not in normal form")
            key = self.opaque_key(statement)
        return self.atom(key, statement)

    def variable_of(self, atom: Term) -> int:
        """The ring's variable for a term that is a single atom."""
        value = self.failure(atom) if atom.type.kind == "bool" else self.scalar(atom)
        factors = list(value.factored().powers)
        require(len(factors) == 1 and factors[0].is_variable, "a step names a term that is no atom")
        return next(iter(factors[0].degrees))
