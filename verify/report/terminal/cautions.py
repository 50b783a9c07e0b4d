"""Remarks on a result that may come of how its claim was transcribed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.language import Claim
from verify.language.terms import INT, make, subterms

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
