"""Each operator is declared once, and every back end has an entry for it."""

from fractions import Fraction
from itertools import chain, product
from math import isclose

import numpy as np
import pytest

from tests.report.small_terms import POINTS, families, read
from verify.exact import Point, Scope, Undefined, evaluator
from verify.kernel.charts import operators as charts
from verify.language.definedness.assumptions import Assumption
from verify.language.definedness.domain import needs
from verify.language.operators import OPERATORS, reads_coordinates
from verify.language.terms import BOOL, P, subterms
from verify.report.notation.forms import NOTATION

BACK_ENDS = {"exact": evaluator.VALUES, "charts": charts.VALUES, "notation": NOTATION}


@pytest.mark.parametrize("name", BACK_ENDS)
def test_a_back_end_has_an_entry_for_each_operator_and_no_other(name):
    assert BACK_ENDS[name].keys() == OPERATORS.keys()


def value_at(point, term):
    try:
        return Scope(point).value(term)
    except Undefined:
        return None


SMALL = [*chain(*families())][::3]


def test_the_declared_domain_is_where_the_exact_value_exists():
    for term, point in product(SMALL, POINTS):
        met = all(value_at(point, Assumption(*need).formula) for need in needs(term))
        # `all` and `any` may stop before an undefined term.
        stops_early = any(part.op in ("all", "any") for part in subterms(term))
        is_defined = value_at(point, term) is not None
        assert is_defined == met or (is_defined and stops_early), (term, point)


def rotated(point):
    turn = np.array([[3, -4], [4, 3]]) * Fraction(1, 5)
    changed = {"eigenvectors": turn.tolist()}
    for name, value in point.items():
        if rank := np.ndim(value):
            changed[name] = (
                turn @ np.array(value) @ turn.T if rank == 2 else turn @ value
            ).tolist()
    return Point({**point, **changed})


def test_a_rotation_changes_only_what_is_declared_to_read_coordinates():
    before, after = POINTS[0], rotated(POINTS[0])
    larger = [read(text) for text in ("trace(diag(A) @ K)", "dot(unit(1), x)", "dot([1, 2], x)")]
    numbers = [term for term in (*chain(*families()), *larger) if not term.type.sizes]
    changed = [t for t in numbers if value_at(before, t) != value_at(after, t)]
    changed = [
        t
        for t in changed
        if t.type == BOOL
        or value_at(before, t) is None
        or not isclose(value_at(before, t), value_at(after, t))
    ]
    assert set(larger) <= set(changed)
    assert [term for term in changed if not reads_coordinates(P, term)] == []
