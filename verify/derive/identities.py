"""An identity between matrices or vectors, as a chain of equations that a reader can follow."""

from verify.budget import OutOfBudget, time_limit
from verify.checking.result import Result
from verify.derive.checker import Checker
from verify.derive.findings import Finding, Step, chain
from verify.derive.setting import Setting
from verify.derive.statements import stated_conditions
from verify.errors import InputError
from verify.language import Claim
from verify.language.moments import MOMENTS
from verify.language.rewrite import expand
from verify.language.terms import subterms

_SECONDS = 2


def worked_identity(claim: Claim) -> tuple[tuple[Step, Result], ...]:
    """Steps that the kernel has proved; none if multiplying out does not show the identity."""
    left, right = claim.body.args
    if claim.uses("krylov", "if", "guard", "call") or any(
        t.is_builtin(*MOMENTS) for t in subterms(claim.body)
    ):
        return ()
    setting = Setting(stated_conditions(claim), [claim.body, *claim.variables])
    try:
        with time_limit(_SECONDS):
            if not setting.simplify.same(left, right):
                return ()
            steps = chain(
                left,
                (expand(left), "definition"),
                (setting.simplify(left), "multiply out and cancel"),
                (expand(right), "multiply out and cancel"),
                (right, "definition"),
            )
            finding = Finding("identity", (), claim.body, setting.conditions, steps)
            checked = Checker(claim.let).steps(finding)
    except (OutOfBudget, InputError):
        return ()
    return checked if len(checked) > 1 and all(result.proved for _, result in checked) else ()
