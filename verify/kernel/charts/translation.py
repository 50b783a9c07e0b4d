"""A claim in a chart, as cases: lists of formulas, one of which holds at each counterexample.

Terms are evaluated as at a point, but to rational functions, and statements to formulas. Where an
operator must know something (an index, qstar, which branch to take), every answer gets a case.

Take a point, and the case whose answers are true of it. If a term is defined at the point, then
its `needs` hold there, no denominator of its value vanishes, and that value is the true one.
"""

from collections.abc import Iterator

from verify.kernel.charts.cases import Case, Undefined, Work
from verify.kernel.charts.operators import VALUES
from verify.kernel.formulas import Formula
from verify.language import Claim


class Translation(Work):
    table = VALUES

    def cases(self, claim: Claim) -> Iterator[tuple[Case, list[Formula]]]:
        self.waiting = [{}]
        while self.waiting:
            case = Case(self, self.waiting.pop())
            try:
                yield case, case.counterexample(claim)
            except Undefined:
                continue
