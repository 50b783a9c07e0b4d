"""Remarks on a result that could mislead: by how its claim was transcribed, or by its count."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.language import Claim
from verify.language.terms import INT, make, subterms
from verify.report.prose import unbroken

if TYPE_CHECKING:
    from verify.checking.result import Result


def cautions(result: Result) -> Iterator[str]:
    if result.refuted:
        yield from _conditions_at_one_index(result.claim)


def _conditions_at_one_index(claim: Claim) -> Iterator[str]:
    """A paper's "for all i" is easily copied as a condition on one i, which is much weaker."""
    conditions = set(subterms(*claim.conditions))
    for index in claim.variables:
        if index.type == INT and index not in claim.body.free:
            eigenpair = {make("lam", index), make("pc", index)}
            if eigenpair & conditions:
                yield (
                    f"Only the conditions mention {index}, so they are met at this one {index}. "
                    f"To ask them of every {index}, write all(... for {index} in range(1, p + 1))."
                )


def thinness(result: Result) -> str:
    """What must follow a count of cases that could pass for more evidence than it is."""
    if result.few_cases:
        return ", too few to be evidence"
    past = result.few_cases_past
    return f", but too few past {unbroken(f'p = {past}')} to be evidence" if past else ""
