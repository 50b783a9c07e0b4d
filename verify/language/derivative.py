"""Derivatives as terms, so that no engine needs to know `diff`.

One walk serves the derivative in a scalar and the matrix C of an estimator C @ ols + c.
"""

from verify.language.domain import is_defined, needs
from verify.language.rewrite import fresh, substitute
from verify.language.terms import Term, compare, make, number, over, zero_like
from verify.language.typing_rules import IllFormed


class NoDerivative(IllFormed):
    """The term that the walk could not pass."""

    def __init__(self, term: Term) -> None:
        super().__init__(f"cannot differentiate through `{term}`")
        self.term = term


def times(left: Term, right: Term) -> Term:
    """A scalar times anything, leaving out a factor of 1."""
    one = number(1)
    return right if left is one else left if right is one else left * right


def defined_like(original: Term, result: Term) -> Term:
    """`result`, made undefined where `original` is, if it has lost a part that can be."""
    before, after = ({need[:2] for need in needs(term)} for term in (original, result))
    return result if before <= after else make("guard", is_defined(original), result)


class Differentiator:
    """The rules that every derivative obeys. Subclasses add the product rules."""

    def __init__(self, variable: Term, unit: Term) -> None:
        self.variable = variable
        self._found = {variable: unit}
        self._recursions: dict[Term, Term] = {}

    def zero(self, term: Term) -> Term:
        return zero_like(term)

    def product_rule(self, term: Term) -> Term:
        raise NoDerivative(term)

    def varies(self, term: Term) -> bool:
        return self.variable in term.free or not term.free.isdisjoint(self._recursions)

    def __call__(self, term: Term) -> Term:
        if not self.varies(term):
            return self.zero(term)
        if term not in self._found:
            self._found[term] = self._linear_rule(term)
        return self._found[term]

    def _linear_rule(self, term: Term) -> Term:
        match term.op, term.args:
            case "named", (body, *_):
                return self(body)
            case (("add" | "sub"), (left, right)):
                if not self.varies(right):
                    return self(left)
                if not self.varies(left):
                    return self(right) if term.op == "add" else -self(right)
                return make(term.op, self(left), self(right))
            case "neg", (inner,):
                return -self(inner)
            case "div", (top, bottom) if not self.varies(bottom):
                return self(top) / bottom
            case (("if" | "guard"), (test, *branches)) if not self.varies(test):
                return make(term.op, test, *map(self, branches))
            case "sum", (function, start, stop) if not (self.varies(start) or self.varies(stop)):
                index, body = function.args
                return over("sum", index, start, stop, self(body))
            case "call", (head, *arguments) if not any(map(self.varies, arguments)):
                return make("call", self._recursion(head), *arguments)
        return self.product_rule(term)

    def _recursion(self, head: Term) -> Term:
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


class _Scalar(Differentiator):
    def product_rule(self, term: Term) -> Term:
        match term.op, term.args:
            case (("mul" | "matmul" | "dot" | "outer"), (left, right)):
                parts = [(self(left), right)] if self.varies(left) else []
                parts += [(left, self(right))] if self.varies(right) else []
                built = [times(a, b) if term.op == "mul" else make(term.op, a, b) for a, b in parts]
                return built[0] if len(built) == 1 else built[0] + built[1]
            case "div", (top, bottom):
                pull = times(self(bottom), term) / bottom
                return self(top) / bottom - pull if self.varies(top) else -pull
            case "guard", (test, inner):
                return make("guard", test, self(inner))
            case "pow", (base, power) if base.type.is_scalar and not self.varies(power):
                if power is number(0):
                    return number(0)
                slope = times(times(power, make("pow", base, power - 1)), self(base))
                # At a zero base and power the formula is undefined, and the derivative is not.
                return slope if power.op == "num" else make("if", compare(power, "==", 0), 0, slope)
            case "pow", (base, power) if power.op == "num":
                if power.value < 0:
                    return self(make("pow", make("inv", base), -power))
                if power.value < 2:
                    return self(base) if power.value else zero_like(base)
                return self(base @ make("pow", base, power - 1))
            case "inv", (inner,):
                return -(term @ self(inner) @ term)
            case "det", (inner,):
                # One column at a time, since Jacobi's formula fails at a singular matrix.
                size, column = inner.type.sizes[0], fresh("j", "int", [term])
                unit = make("unit", column, size)
                changed = inner + make("outer", (self(inner) - inner) @ unit, unit)
                return over("sum", column, 1, size + 1, make("det", changed))
            case "sqrt", (inner,):
                return self(inner) / (number(2) * term)
            case "abs", (inner,):
                return times(self(inner), inner) / term
            case (("min" | "max"), (left, right)):
                first = compare(left, "<" if term.op == "min" else ">", right)
                slope = make("if", first, self(left), self(right))
                return make("guard", compare(left, "!=", right), slope)
            case (("transpose" | "trace" | "diag" | "resize"), (inner, *sizes)):
                return make(term.op, self(inner), *sizes)
            case "vector", entries:
                return make("vector", *map(self, entries))
            case "matrix", rows:
                return make("matrix", *(make("vector", *map(self, row.args)) for row in rows))
            case "prod", (function, start, stop) if not (self.varies(start) or self.varies(stop)):
                index, body = function.args
                other = fresh(index.name, "int", [term, index])
                rest = make("prod", function, start, other) * make(
                    "prod", function, other + 1, stop
                )
                slope = substitute(self(body), {index: other})
                return over("sum", other, start, stop, times(slope, rest))
        raise NoDerivative(term)


def derivative(term: Term, variable: Term) -> Term:
    """The derivative in a real variable, at the variable's own value."""
    return defined_like(term, _Scalar(variable, number(1))(term))
