"""The moments of an estimator that is affine in the data, as terms."""

from verify.language.calculus.derivative import Differentiator, defined_like
from verify.language.operators.rules import NoDerivative
from verify.language.terms import (
    BETA,
    OLS,
    SIGMA2,
    IllFormed,
    N,
    P,
    S,
    Term,
    X,
    Y,
    make,
    subterms,
    times,
    zero_like,
)
from verify.language.terms.rewrite import substitute

MOMENTS = ("mean", "bias", "cov", "msem", "var", "mse")
ERRORS = "mean(y) == X @ beta and cov(y) == sigma2*I"
SIMULATE = "Estimate its risk with `verify simulate`."


class Nonlinear(IllFormed):
    """Moments were asked of an estimator that has none in closed form."""


class _LinearPart(Differentiator):
    """C in C @ data + c; for a scalar c'data + c0, the vector c. Refuses anything nonlinear."""

    def zero(self, term: Term) -> Term:
        return make("zero", *term.type.sizes, *self.variable.type.sizes)

    def rule(self, term: Term) -> Term:
        match term.op, term.args:
            # These are differentiated alike in a number and in a vector.
            case (("named" | "add" | "sub" | "neg" | "if" | "sum" | "call"), _):
                return super().rule(term)
            case ("div", (_, fixed)) | ("guard", (fixed, _)) if not self.varies(fixed):
                return super().rule(term)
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
            case "vector", entries:
                size = len(entries)
                rows = enumerate(entries, start=1)
                parts = [make("outer", make("unit", i, size), self(entry)) for i, entry in rows]
                return sum(parts[1:], parts[0])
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
            f"moments have no closed form. {SIMULATE}"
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
    # An affine estimator is defined for all data or for none, and its covariance is free of them.
    at_zero = substitute(estimator, {OLS: zero_like(OLS), Y: zero_like(Y)})
    return defined_like(at_zero, SIGMA2 * spread)
