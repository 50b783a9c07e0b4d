"""The moments of an estimator that is affine in the data, as terms."""

from collections.abc import Sequence

from verify.language.derivative import Differentiator, NoDerivative, defined_like, times
from verify.language.rewrite import substitute
from verify.language.terms import (
    BETA,
    OLS,
    SIGMA2,
    N,
    P,
    S,
    Term,
    X,
    Y,
    make,
    subterms,
)
from verify.language.typing_rules import IllFormed

MOMENTS = ("mean", "bias", "cov", "msem", "var", "mse")
_SIMULATE = "Estimate its risk with `verify simulate`."


class Nonlinear(IllFormed):
    """Moments were asked of an estimator that has none in closed form."""


class _LinearPart(Differentiator):
    """C in C @ data + c; for a scalar c'data + c0, the vector c. Refuses anything nonlinear."""

    def zero(self, term: Term) -> Term:
        return make("zero", *term.type.sizes, *self.variable.type.sizes)

    def product_rule(self, term: Term) -> Term:
        match term.op, term.args:
            case "mul", (scale, inner) if not self.varies(scale):
                return times(scale, self(inner))
            case "mul", (scale, inner) if not self.varies(inner) and inner.type.kind != "matrix":
                if inner.type.is_scalar:
                    return inner * self(scale)
                return make("outer", inner, self(scale))
            case "matmul", (matrix, inner) if not self.varies(matrix):
                return matrix if inner is self.variable else matrix @ self(inner)
            case "matmul", (matrix, inner) if matrix.op == "outer" and not self.varies(inner):
                return self(make("dot", matrix.args[1], inner) * matrix.args[0])
            case "dot", (fixed, inner) if not self.varies(fixed):
                return fixed if inner is self.variable else self(inner).T @ fixed
            case "dot", (inner, fixed) if not self.varies(fixed):
                return self(make("dot", fixed, inner))
            case "resize", (inner, size):
                return make("resize", self(inner), size, *self.variable.type.sizes)
        raise NoDerivative(term)


def linear_part(estimator: Term) -> tuple[Term, Term]:
    """The data that the estimator is affine in (`ols`, or `y` if it reads rows), and C."""
    if estimator.type.kind not in ("int", "real", "vector"):
        raise IllFormed(f"moments are taken of a vector or a number, not of {estimator.type}")
    try:
        slope = _LinearPart(OLS, make("identity", P))(estimator)
        if Y not in estimator.free:
            return OLS, slope
        in_rows = substitute(estimator, {OLS: make("inv", S) @ (X.T @ Y)})
        return Y, _LinearPart(Y, make("identity", N))(in_rows)
    except NoDerivative as failure:
        raise Nonlinear(
            f"`{estimator}` is not affine in `ols`: {_why(estimator, failure.term)}, so its "
            f"moments have no closed form. {_SIMULATE}"
        ) from None


def _why(estimator: Term, culprit: Term) -> str:
    if any(t.op in ("krylov", "qstar") for t in subterms(estimator)):
        return "its components are chosen from the response"
    return f"`{culprit}` depends on the data nonlinearly"


def mean(estimator: Term) -> Term:
    linear_part(estimator)
    return substitute(estimator, {OLS: BETA, Y: X @ BETA})


def covariance(estimator: Term) -> Term:
    data, slope = linear_part(estimator)
    if estimator.type.is_scalar:
        spread = make("dot", slope, slope if data is Y else make("inv", S) @ slope)
    elif data is Y:
        spread = slope @ slope.T
    else:
        spread = make("inv", S) if slope.op == "identity" else slope @ make("inv", S) @ slope.T
    return defined_like(estimator, SIGMA2 * spread)


def refuse_tied_parameters(statements: Sequence[Term]) -> None:
    """Refuse moments of an estimator whose parameter these statements tie to the data.

    Holding such a parameter fixed would prove false things about the estimator that people use.
    """
    parts = list(subterms(*statements))
    estimators = [t.args[1] for t in parts if t.is_builtin(*MOMENTS)]
    if not estimators:
        return
    design = {P, N, S, X}
    bound = {v for t in parts if t.op == "lambda" for v in t.args[:-1]}
    links = [t.free - design - bound for t in _premises(statements)]
    for ranged in parts:
        if ranged.args and ranged.args[0].op == "lambda" and ranged.op != "call":
            ends = ranged.args[1].free | ranged.args[2].free
            if OLS in ends or Y in ends:
                links.append(frozenset({ranged.args[0].args[0], OLS}))
    tied = {OLS, Y}
    while grown := [link for link in links if link & tied and not link <= tied]:
        tied = tied.union(*grown)
    for estimator in estimators:
        for name in sorted(v.name for v in estimator.free & tied - {OLS, Y}):
            raise Nonlinear(
                f"the conditions tie `{name}` to the data, so `{estimator}` is not affine in "
                f"`ols` and its moments have no closed form. {_SIMULATE}"
            )


def _premises(statements: Sequence[Term]) -> list[Term]:
    """Each condition, and each part of the claim (the last statement) that can act as one."""
    *conditions, claim = statements
    found: list[Term] = []

    def collect(term: Term, assumed: bool) -> None:
        if term.op == "named":
            collect(term.args[0], assumed)
        elif term.op == "and":
            for part in term.args:
                collect(part, assumed)
        elif assumed:
            found.append(term)
        elif term.op in ("all", "any"):
            collect(term.args[0].args[1], False)
        elif term.op in ("implies", "if"):
            for position, part in enumerate(term.args):
                collect(part, position == 0)
        elif term.op in ("or", "not", "iff"):
            for part in term.args:
                collect(part, True)

    for condition in conditions:
        collect(condition, True)
    collect(claim, False)
    return found
