"""The working that a reader wants under a claim that the kernel proved with no written steps."""

from verify.checking.result import Result
from verify.errors import InputError
from verify.language import Claim, Term
from verify.language.calculus.moments import MOMENTS
from verify.language.terms import OLS, S, as_written, subterms
from verify.language.terms.rewrite import expand
from verify.runtime.budget import OutOfBudget, time_limit
from verify.theory.checker import check_steps
from verify.theory.estimator import Estimator
from verify.theory.findings import Finding, Step, chain
from verify.theory.forms.coordinates import WHOLE, NotSpectral
from verify.theory.forms.setting import Setting
from verify.theory.standalone_claims import stated_conditions
from verify.theory.topics.existence import slopes
from verify.theory.topics.moments import matrix_moments, scalar_risk

_SECONDS = 5


def working(claim: Claim) -> tuple[tuple[Step, Result], ...]:
    """Proved equations: the moments that the claim speaks of, or the steps of an identity."""
    setting = Setting(stated_conditions(claim), [claim.body, *claim.variables])
    try:
        with time_limit(_SECONDS):
            steps = _moments(claim, setting) or _identity(claim.body, setting)
            finding = Finding("working", (), claim.body, setting.conditions, steps)
            checked = check_steps(finding, claim.let)
    except (OutOfBudget, InputError):
        return ()
    return checked if all(result.proved for _, result in checked) else ()


def _moments(claim: Claim, setting: Setting) -> tuple[Step, ...]:
    shown = set(as_written(claim.body))
    asked = (t.args[1] for t in as_written(claim.body) if t.is_builtin(*MOMENTS))
    estimators = [
        Estimator(term, setting) for term in dict.fromkeys(asked) if term.type == OLS.type
    ]
    steps = tuple(step for e in estimators for step in _formulas(e, shown))
    if any(step.statement is claim.body and not step.because for step in steps):
        return ()
    sides = claim.body.args if claim.body.op == "compare" else ()
    risks = [e.profiles for side in sides for e in estimators if side is e.moment("mse")]
    if len(risks) == 2 and all(len(profiles) == 1 for profiles in risks):
        gap = setting.total([(WHOLE, risks[1][0].risk - risks[0][0].risk)])
        steps += chain(sides[1] - sides[0], (gap, "term by term"))
    return steps


def _formulas(estimator: Estimator, shown: set[Term]) -> list[Step]:
    """Those of its moments and slopes that the claim speaks of, and the matrices behind them."""
    matrices, risks = matrix_moments(estimator).findings, scalar_risk(estimator).findings
    given = set(estimator.setting.conditions)
    scalars = [
        finding
        for finding in (*risks, *slopes(estimator).findings)
        if finding.statement.args[0] in shown and set(finding.conditions) <= given
    ]
    behind = {"cov" for finding in scalars if finding.name == "var"}
    asked = (f for f in matrices if f.statement.args[0] in shown and f.name != "linear-form")
    steps = [Step(f.statement, "") for f in (*asked, *(f for f in matrices if f.name in behind))]
    for finding in scalars:
        steps += [Step(finding.statement, "")] if "mse" in finding.name else finding.steps
    return list(dict.fromkeys(steps))


def _identity(body: Term, setting: Setting) -> tuple[Step, ...]:
    is_equation = body.op == "compare" and body.value == "==" and body.args[0].type.sizes
    has_cases = any(t.op in ("krylov", "if", "guard", "call") for t in subterms(body))
    if not is_equation or has_cases or any(t.is_builtin(*MOMENTS) for t in subterms(body)):
        return ()
    left, right = body.args
    if setting.simplify.same(left, right):
        middle, reason = setting.simplify(left), "multiply out and cancel"
    elif left.type in (S.type, OLS.type):
        try:
            value = setting.coordinates(WHOLE)(left)
        except NotSpectral:
            return ()
        middle, reason = setting.array([(WHOLE, value)], left), "commuting functions of S"
    else:
        return ()
    sides = [expand(side, keep=("s",)) for side in (left, right)]
    steps = chain(
        left, (sides[0], "definition"), (middle, reason), (sides[1], reason), (right, "definition")
    )
    return steps if len(steps) > 1 else ()
