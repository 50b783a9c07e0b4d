"""Derivatives as terms, so that no engine needs to know `diff`.

One walk serves the derivative in a scalar and the matrix C of an estimator C @ ols + c.
"""

from verify.language.definedness.domain import is_defined, needs
from verify.language.terms import Term, make, number, zero_like
from verify.language.terms.rewrite import fresh, substitute


def defined_like(original: Term, result: Term) -> Term:
    """`result`, made undefined where `original` is, if it has lost a part that can be."""
    before, after = ({need[:2] for need in needs(term)} for term in (original, result))
    return result if before <= after else make("guard", is_defined(original), result)


class Differentiator:
    """Differentiates each term once, by the rule that its operator declares."""

    def __init__(self, variable: Term, unit: Term) -> None:
        self.variable = variable
        self._found = {variable: unit}
        self._recursions: dict[Term, Term] = {}

    def zero(self, term: Term) -> Term:
        return zero_like(term)

    def rule(self, term: Term) -> Term:
        return term.operator.derivative(term, self)

    def varies(self, term: Term) -> bool:
        return self.variable in term.free or not term.free.isdisjoint(self._recursions)

    def __call__(self, term: Term) -> Term:
        if not self.varies(term):
            return self.zero(term)
        if term not in self._found:
            self._found[term] = self.rule(term)
        return self._found[term]

    def of_recursion(self, head: Term) -> Term:
        if head.op == "var":
            return self._recursions[head]
        itself, *parameters, body = head.args
        shape = self.zero(itself).type
        kind = "real" if shape.is_scalar else shape.kind
        outside = self._found, self._recursions
        slope = fresh("slope", kind, [body, *parameters, *self._recursions.values()], *shape.sizes)
        # Another recursion may use the same names, so what is found here holds only here.
        self._found = {self.variable: self._found[self.variable]}
        self._recursions = {**self._recursions, itself: slope}
        derived = substitute(self(body), {itself: head})
        self._found, self._recursions = outside
        return make("lambda", slope, *parameters, derived)


def derivative(term: Term, variable: Term) -> Term:
    """The derivative in a real variable, at the variable's own value."""
    return defined_like(term, Differentiator(variable, number(1))(term))
