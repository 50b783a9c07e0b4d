"""Read the `by` and `use` of a written proof."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import replace

from verify.errors import InputError
from verify.kernel.logic import normal_form
from verify.language import Claim, Term
from verify.language.operators.naming import OPAQUE
from verify.language.terms import BOOL, INT
from verify.language.terms.rewrite import expand
from verify.prove.goal.proof_lines import with_sizes
from verify.prove.strategy.plans import Plan, induction_on

_INDUCTION = re.compile(r"induction on (\w+)(?:,? (upward|downward))?")
_NEXT_VALUE = re.compile(r",\s*(?=\w+\s*=(?!=))")
_FORMS = "`induction on j`, `induction on j, downward`, `cases on k > 1` or `definition of pls`"


def read_plan(claim: Claim, by: str) -> Plan:
    plan = Plan()
    for part in filter(None, (" ".join(part.split()) for part in by.split(";"))):
        if found := _INDUCTION.fullmatch(part):
            index, upward = claim.read(found[1], "by"), found[2] != "downward"
            if index not in claim.variables or index.type != INT:
                raise InputError(f"induction needs an integer variable, and `{index}` is not one")
            induction = induction_on(claim, index, upward)
            if induction is None:
                side = "a lower" if upward else "an upper"
                raise InputError(f"this induction needs {side} bound on `{index}` in `for`")
            plan = replace(plan, induction=induction)
        elif part.startswith("cases on "):
            test = expand(claim.read(part.removeprefix("cases on "), "by"), OPAQUE)
            if test.type != BOOL:
                raise InputError(f"`cases on` needs a statement, not {test.type}")
            plan = replace(plan, cases=(*plan.cases, normal_form(test)))
        elif part.removeprefix("definition of ") in OPAQUE:
            plan = replace(plan, opened=(*plan.opened, part.removeprefix("definition of ")))
        else:
            raise InputError(f"cannot read `by = {by!r}`; write {_FORMS}")
    return plan


def name_in(use: str) -> str:
    return use.partition(" with ")[0].strip()


def values_in(use: str) -> dict[str, str]:
    """The text of each value in `name with x = formula, ...`."""
    listed = use.partition(" with ")[2]
    assignments = (text.partition("=") for text in (_NEXT_VALUE.split(listed) if listed else ()))
    return {key.strip(): formula.strip() for key, _, formula in assignments}


def read_name(use: str, known: Iterable[str]) -> str:
    name = name_in(use)
    if name not in known:
        close = difflib.get_close_matches(name, list(known), n=1)
        advice = f"; did you mean {close[0]!r}?" if close else ""
        raise InputError(f"`use` names {name!r}, which is no fact, earlier step or theorem{advice}")
    return name


def read_values(use: str, lemma: Claim, claim: Claim) -> list[Term] | None:
    """The value of each of a lemma's variables, or None if they are left to be found.

    A variable that is not given takes the claim's variable of the same name.
    """
    name, listed = name_in(use), values_in(use)
    values = {v.name: v for v in claim.variables}
    own = {v.name for v in lemma.variables}
    for key, formula in listed.items():
        if key not in own:
            raise InputError(f"{name!r} has no variable `{key}`; it has {', '.join(sorted(own))}")
        values[key] = expand(claim.read(formula, "use"), OPAQUE)
    values = with_sizes(lemma, values)
    missing = sorted(own - set(values))
    if missing and listed:
        raise InputError(f"this use of {name!r} needs a value for `{missing[0]}`")
    return None if missing else [values[v.name] for v in lemma.variables]
