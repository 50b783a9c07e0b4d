"""The order in which the finders are tried on one goal."""

from verify.language.terms import subterms
from verify.prove.context import Context, Effort
from verify.prove.instances import add_instances
from verify.prove.lines import Line, derived
from verify.prove.termwise import Termwise

_ROUNDS = 7


def refute(context: Context, effort: int) -> Line | None:
    """A contradiction from the context, with an effort from `Effort`."""
    if context.contradiction:
        return context.contradiction
    if context.cases:
        return _by_cases(context, context.cases.pop(0), effort)
    found = _saturate(context, thorough=False)
    if not found and effort >= Effort.SUMS:
        found = _sums(context, Effort.LEMMAS)
    if not found and effort >= Effort.THOROUGH:
        # On a copy, since what seldom helps would slow all that follows.
        found = _saturate(context.copy(), thorough=True)
    if not found and effort >= Effort.SUMS:
        for formula, line in context.lines.items():
            if formula.op == "or" and line.sequent.assumptions and not context.distance[formula]:
                if context.judge(formula) is None and context.first_time("split", formula):
                    return _by_cases(context, line, effort)
    if not found and effort >= Effort.NESTED_SUMS:
        found = _sums(context, Effort.SUMS)
    return found


def _saturate(context: Context, *, thorough: bool) -> Line | None:
    """Add instances a round at a time. The sooner a proof is found, the less it rests on."""
    for _ in range(_ROUNDS):
        if context.root.branch.closed is not None or not add_instances(context, thorough=thorough):
            break
        if context.close():
            break
    return context.close()


def _sums(context: Context, effort: int) -> Line | None:
    about_pls = any(term.is_builtin("pls") for term in subterms(*context.lines))
    for basis in ("snr", "pc") if about_pls else ("pc",):
        if found := Termwise(context, effort, basis).refute():
            return found
    return None


def _by_cases(context: Context, clause: Line, effort: int) -> Line | None:
    context.done["split", clause.formula] = None
    excluded = []
    for option in clause.formula.args:
        case = context.supposing(option)
        case.cases = context.cases + case.cases
        found = refute(case, effort)
        if found is None or option not in found.sequent.assumptions:
            return found
        excluded.append(derived("discharge", [found], option))
    return derived("resolve", [clause, *excluded])
