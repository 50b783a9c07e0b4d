"""The paragraph that sets out the model, and just the notation that a document uses."""

from collections.abc import Sequence

from verify.derive.statements import as_written
from verify.language import Claim, Term
from verify.language.terms import BETA, OLS
from verify.report.latex.markup import Latex, paragraphs
from verify.report.latex.notation import is_alias
from verify.report.latex.sentences import definition, equations
from verify.report.latex.symbols import ESTIMATORS
from verify.report.prose import listed

_MODEL = r"""The model is $y = X\beta + \varepsilon$, with $p$ predictors, $n > p$ observations, and
uncorrelated errors of mean zero and variance $\sigma^2$. Write $S = X^\top X$, which is positive
definite, and $s = X^\top y$, so that $\hat\beta = S^{-1}s$ is the least squares (OLS) estimator."""
_SENTENCES = 6
_MEANINGS = {
    ("lam", "pc"): r"""The eigenvalues of $S$ are $\lambda_1 \ge \dots \ge \lambda_p$, with
orthonormal eigenvectors $v_1, \dots, v_p$.""",
    ("coordinate",): r"""The canonical coordinates are $\alpha_i = v_i^\top\beta$ and
$\hat\alpha_i = v_i^\top\hat\beta$.""",
    ("bias", "cov", "msem"): r"""An estimator has the bias vector $\operatorname{Bias}$, the
covariance matrix $\operatorname{Cov}$ and the matrix of mean squared errors
$\operatorname{MSEM}$.""",
    ("var", "mse"): r"""The total variance $\operatorname{Var}$ and the scalar mean squared error
$\operatorname{MSE}$ are the traces of the covariance and MSE matrices.""",
    ("pd", "psd"): r"""For a symmetric matrix, $A \succ 0$ means positive definite and
$A \succeq 0$ positive semidefinite.""",
    ("metric", "rho"): r"The norm in a metric $A$ is given by $\|x\|_A^2 = x^\top A x$.",
    ("diag",): r"Setting the off-diagonal entries of $A$ to zero gives $\operatorname{diag}(A)$.",
    ("unit",): r"The $i$-th coordinate vector is $\mathbf{e}_i$.",
    ("proj", "components"): r"""The projector onto the columns of $W$ in the metric $A$ is
$P_W^A = W(W^\top A W)^{-1}W^\top A$.""",
    ("krylov", "qstar", "snr", "pls"): r"""The Krylov matrix $K_q$ has the columns
$s, Ss, \dots, S^{q-1}s$, and $K_q(A)$ has $A$ in the place of $S$; the rank of $K_p$ is $q^*$.""",
    ("pls", "snr"): r"""Partial least squares, $\hat\beta_q^{\mathrm{PLS}}$, is the regression on
the columns of $XK_q$.""",
    ("pcr",): r"""Principal component regression, $\hat\beta_q^{\mathrm{PCR}}$, keeps the first $q$
principal directions.""",
    ("snr", "pivot", "coupling"): r"""The $q$-th SNR direction is
$w_q = s - S\hat\beta_{q-1}^{\mathrm{PLS}}$.""",
    ("pivot", "coupling"): r"""The coefficients $a_j$ and $e_j$ are those of the recurrence
$Sw_j = (a_j + e_{j-1})w_j - a_jw_{j+1} - e_{j-1}w_{j-1}$.""",
    ("alpha",): r"""The shrinkage factor of an estimator $b$ in the direction $x$ is
$\alpha(x, b) = x^\top b/x^\top\hat\beta$.""",
    ("rho",): r"""The signal-to-noise ratio (SNR) in the direction $x$ is
$\hat\rho(x) = |x^\top\hat\beta|/(\sigma\|x\|_{S^{-1}})$.""",
}


def glossary(terms: Sequence[Term], claim: Claim, markup: Latex) -> str:
    """`claim` is any of the document's claims."""
    shown = list(as_written(*terms))
    estimators: dict[str, tuple[Term, Term]] = {}
    for term in shown:
        if term.is_builtin(*ESTIMATORS) and term.name not in ("pls", "pcr", *estimators):
            estimators[term.name] = definition(term, claim)
            shown += as_written(estimators[term.name][1])
    used = set(map(_topic, shown))
    meanings = [text for topics, text in _MEANINGS.items() if used.intersection(topics)]
    runs = (meanings[at : at + _SENTENCES] for at in range(0, len(meanings), _SENTENCES))
    opening = paragraphs(_MODEL, *map("\n".join, runs))
    if not estimators:
        return opening
    names = listed([markup.text(ESTIMATORS[name].title) for name in estimators])
    lead = f"The {names} estimator{'s are' if len(estimators) > 1 else ' is'}"
    return paragraphs(opening, lead + equations(list(estimators.values()), markup, "."))


def _topic(term: Term) -> str:
    if term.op == "dot" and any(a.op == "pc" for a in term.args) and {BETA, OLS} & {*term.args}:
        return "coordinate"
    if term.is_builtin("norm", "norm2") and len(term.args) > 2:
        return "metric"
    term = term.args[0] if is_alias(term) else term
    return term.name if term.op == "named" and term.value.builtin else term.op
