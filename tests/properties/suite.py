"""Turns a table of statements into two tests each: it holds, and its reverse does not.

Statements are evaluated by the exact evaluator, from the definitions: PLS is a regression on the
Krylov matrix and ridge is a matrix inverse. No recurrence or chart takes part.
"""

from dataclasses import dataclass

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from verify.strategies import matrices, models, positives, reals, vectors

# Each letter always stands for the same kind of thing.
VARIABLES = {
    "k": lambda model: positives(),
    "h": lambda model: positives(),
    "d": lambda model: reals(),
    "t": lambda model: st.fractions(0, 1, max_denominator=1000),
    "x": lambda model: vectors(model.p).filter(any),
    "b": lambda model: vectors(model.p),
    "W": lambda model: st.integers(1, model.p).flatmap(lambda q: matrices(model.p, q)),
    "C": lambda model: matrices(model.p, model.p, full_rank=False),
}


@dataclass
class Property:
    name: str
    statement: str
    reverse: tuple[str, str]
    """What to replace, and by what, to turn the statement around."""
    variables: str = ""
    on: st.SearchStrategy | None = None
    let: tuple[str, ...] = ()

    def check(self, statement, data):
        model = data.draw(models() if self.on is None else self.on)
        values = {v: data.draw(VARIABLES[v](model), label=v) for v in self.variables.split()}
        assert model.holds(statement, let=self.let, **values)


def suite(*properties):
    each = pytest.mark.parametrize("claim", properties, ids=lambda claim: claim.name)

    @each
    @given(data=st.data())
    def test_holds(claim, data):
        claim.check(claim.statement, data)

    @each
    def test_fails_when_reversed(claim):
        assert claim.reverse[0] in claim.statement

        @settings(phases=[Phase.generate], report_multiple_bugs=False)
        @given(st.data())
        def reversed_property(data):
            claim.check(claim.statement.replace(*claim.reverse), data)

        with pytest.raises(AssertionError):
            reversed_property()

    return test_holds, test_fails_when_reversed
