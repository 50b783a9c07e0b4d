"""The order in which the finders are tried on one goal."""

from verify.language.terms import subterms
from verify.prove.context import Context
from verify.prove.instances import add_instances
from verify.prove.lines import Line, derived
from verify.prove.termwise import Termwise

_ROUNDS = 7


def refute(context: Context, effort: int) -> Line | None:
    """A contradiction from the context. Each unit of effort allows one more nested comparison of sums."""
    if context.contradiction:
        return context.contradiction
    if context.cases:
        return _by_cases(context, context.cases.pop(0), effort)
    if found := _saturate(context, thorough=False):
        return found
    if effort > 0 and (found := _sums(context, effort)):
        return found
    if found := _saturate(context, thorough=True):
        return found
    if effort > 0:
        if found := _sums(context, effort):
            return found
        for formula, line in context.lines.items():
            if formula.op == "or" and line.sequent.assumptions and not context.distance[formula]:
                if context.judge(formula) is None and context.first_time("split", formula):
                    return _by_cases(context, line, effort - 1)
    return None


def _saturate(context: Context, *, thorough: bool) -> Line | None:
    for _ in range(_ROUNDS):
        if context.root.branch.closed is not None:
            break
        if not add_instances(context, thorough=thorough):
            break
        if thorough and context.close():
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
