"""The sign rule accepts sound steps only."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.algebra.rational_functions import Ring
from verify.kernel import Rejected
from verify.kernel.formulas import NEGATIVE, POSITIVE, SIGNS, has_sign, sign_of_number
from verify.kernel.signs import Combine, Rename, Solve, Split, check_refutation
from verify.prove.signs.sign_argument import Stuck, find_refutation


def unknowns(*integer):
    ring = Ring(32)
    return ring, *(ring.variable(ring.new_variable(integer=each)).raw for each in integer)


def system(ring, *constraints):
    return [has_sign(ring.ratio(raw), SIGNS[relation]) for raw, relation in constraints]


def test_a_square_refutes():
    ring, x, y = unknowns(False, False)
    formulas = system(ring, (x * x - 2 * x * y + 2 * y * y, "<"))
    check_refutation(ring, formulas, [Combine([[(x - y, 2)], [(y, 2)]])])
    with pytest.raises(Rejected):
        check_refutation(ring, formulas, [])


@pytest.mark.parametrize("integer", [True, False])
def test_only_integers_skip_from_zero_to_one(integer):
    ring, x = unknowns(integer)
    formulas = system(ring, (x, ">"), (x - 1, "<"))
    if integer:
        check_refutation(ring, formulas, [])
    else:
        with pytest.raises(Stuck):
            find_refutation(ring, formulas)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (lambda x, y, t: Solve(x - 1, 0), "not known to vanish"),
        (lambda x, y, t: Solve(x * y, 1), "may be zero"),
        (lambda x, y, t: Rename(y, x, 1, 31), "may be zero"),
        (lambda x, y, t: Rename(x, x**0, 0, 1), "not new"),
        (lambda x, y, t: Rename(t + 1, x**0, 0, 31), "before it is named"),
        (lambda x, y, t: Split(y, POSITIVE | NEGATIVE, []), "without a contradiction"),
    ],
)
def test_unsound_steps_are_rejected(step, reason):
    ring, x, y = unknowns(False, False)
    formulas = system(ring, (x, "=="), (y, ">"))
    with pytest.raises(Rejected, match=reason):
        check_refutation(ring, formulas, [step(x, y, ring.context.gen(31))])


monomials = st.dictionaries(st.tuples(*[st.integers(0, 2)] * 3), st.integers(-3, 3), max_size=3)


@given(st.tuples(*[st.integers(-2, 2)] * 3), st.lists(st.tuples(monomials, st.integers(0, 7))))
def test_a_system_with_a_solution_is_never_refuted(point, constraints):
    ring, *_ = unknowns(True, False, False)
    formulas = []
    for terms, extra in constraints[:6]:
        raw = ring.context.from_dict({(*powers, *[0] * 29): c for powers, c in terms.items()})
        formulas.append(has_sign(ring.ratio(raw), sign_of_number(raw(*point, *[0] * 29)) | extra))
    with pytest.raises(Stuck):
        find_refutation(ring, formulas)


def test_long_coefficients_do_not_stop_factoring():
    ring, x = unknowns(False)
    raw = (10**12 * x - 1) * (3 * 10**12 * x - 7)
    constant, factors = ring.factor(raw)
    assert constant * math.prod(f.raw**times for f, times in factors.items()) == raw
