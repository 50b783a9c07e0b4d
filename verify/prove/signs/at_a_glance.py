"""What a set of formulas shows at a glance, with no case split."""

from __future__ import annotations

from collections.abc import Sequence

from verify.algebra.rational_functions import Poly, Ring
from verify.kernel.formulas import POSITIVE, TIMES, Formula, Literal, raised
from verify.kernel.signs import Branch
from verify.prove.signs.index_bounds import IndexBounds, factors_in, is_index
from verify.prove.signs.sign_argument import settle_indices


class Root:
    def __init__(self, ring: Ring, earlier: Root | None, new: Sequence[Formula]) -> None:
        self.branch: Branch = earlier.branch.copy() if earlier else Branch(ring)
        self.size: int = len(new) + (earlier.size if earlier else 0)
        for formula in new:
            self.branch.assume(formula)
        for step in settle_indices(self.branch):
            self.branch.apply(step)
        self._bounds = IndexBounds(self.branch)
        self._signs: dict[Poly, int] = {}

    def sign(self, factor: Poly) -> int:
        if factor not in self._signs:
            decide = self._bounds.deductions if is_index(self.branch, factor) else self.branch.sign
            self._signs[factor] = decide(factor)[0]
        return self._signs[factor]

    def truth(self, formula: Formula) -> bool | None:
        """None where it takes more than a glance."""
        if isinstance(formula, Literal):
            signs = POSITIVE
            for factor, exponent in formula.factors:
                signs = TIMES[signs][raised(self.sign(factor), exponent)]
            may_hold, may_fail = signs & formula.allowed, signs & ~formula.allowed
            return None if may_hold and may_fail else bool(may_hold)
        truths = {self.truth(part) for part in formula.parts}
        decisive = not formula.every
        return decisive if decisive in truths else None if None in truths else formula.every

    def atoms(self) -> set[int]:
        """The atoms that are not confined to cases already ruled out."""
        pending = (f for formula, _ in self.branch.pending for f in factors_in(formula))
        return {index for factor in (*self.branch.known, *pending) for index in factor.degrees}
