"""The last resort of sign arguments finds sums of squares, and the kernel accepts them."""

import pytest

from verify.algebra.rational_functions import Ring
from verify.kernel.formulas import SIGNS, has_sign
from verify.kernel.signs import Branch, check_refutation
from verify.prove.signs.sign_argument import Stuck, find_refutation
from verify.prove.signs.sums_of_squares import last_resort


def system(build):
    ring = Ring(16)
    variables = [ring.variable(ring.new_variable()).raw for _ in range(4)]
    return ring, [has_sign(ring.ratio(raw), SIGNS[relation]) for raw, relation in build(*variables)]


IMPOSSIBLE = {
    "squares": lambda a, b, c, d: [(a**4 + b**4 + c**4 + d**4 - 4 * a * b * c * d, "<")],
    "strict": lambda a, b, _c, _d: [(a**4 + b**4 + 3 - 4 * a * b, "<=")],
    "weights": lambda a, b, _c, _d: [(4 * a**6 + 9 * b**6 + a**2 - 12 * a**3 * b**3, "<")],
    "hypothesis": lambda a, b, _c, _d: [(a**4 + b**4 - 2, "<"), (a**3 * b**3 - 1, ">")],
    "equation": lambda a, b, c, _d: [(a**4 + b**4 + c**4 - 1, "=="), (2 * a**2 * b**2 - 1, ">")],
}


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_a_combination_closes_what_the_moves_cannot(name):
    ring, formulas = system(IMPOSSIBLE[name])
    with pytest.raises(Stuck):
        find_refutation(ring, formulas)
    steps = find_refutation(ring, formulas, last_resort=last_resort).steps
    check_refutation(ring, formulas, steps)


@pytest.mark.parametrize(
    "build",
    [
        lambda a, b, c, d: [(a**4 + b**4 + c**4 + d**4 - 4 * a * b * c * d, "<=")],
        lambda a, b, _c, _d: [(a**4 + b**4 + 2 - 4 * a * b, "<=")],
        lambda a, b, _c, _d: [(10**9 * (a**4 + b**4) - (2 * 10**9 + 1) * a**2 * b**2, "<")],
    ],
)
def test_a_system_with_a_solution_stays_open(build):
    ring, formulas = system(build)
    with pytest.raises(Stuck):
        find_refutation(ring, formulas, last_resort=last_resort)


def test_nothing_is_offered_where_a_point_is_easily_found():
    ring, formulas = system(lambda a, b, _c, _d: [(a**4 - b**4 - 5, ">")])
    branch = Branch(ring)
    branch.assume(formulas[0])
    branch.settle()
    assert last_resort(branch) is None
