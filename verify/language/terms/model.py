"""The model's symbols, and the other constants."""

from verify.language.terms.tree import BOOL, INT, Symbol, Term, Type, of_type


def _symbol(name: str, kind: str, *sizes: Term) -> Term:
    return of_type(Type(kind, sizes), "var", sizes, Symbol(name, kind))


P = _symbol("p", "int")
N = _symbol("n", "int")
S = _symbol("S", "matrix", P, P)
OLS = _symbol("ols", "vector", P)
BETA = _symbol("beta", "vector", P)
SIGMA2 = _symbol("sigma2", "real")
X = _symbol("X", "matrix", N, P)
Y = _symbol("y", "vector", N)
MODEL = (P, N, S, OLS, BETA, SIGMA2, X, Y)

IDENTITY = of_type(S.type, "identity", (P,), None)
QSTAR = of_type(INT, "qstar", (), None, (S, OLS, P))
TRUE = of_type(BOOL, "and", (), None)
FALSE = of_type(BOOL, "or", (), None)
