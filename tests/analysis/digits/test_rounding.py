"""Every printed digit is that of the true value, rounded once."""

import random
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest

import verify
from verify.analysis.digits.precision import as_text


@pytest.mark.parametrize(
    ("k", "digits", "expected"),
    [
        ("5e-7", 6, "1.00000"),
        ("5e-20", 19, "1.000000000000000000"),
        ("5e-41", 40, "1." + "0" * 39),
        ("5.00001e-7", 6, "0.999999"),
        ("17/3", 1, "0.2"),
        ("7", 2, "0.13"),
    ],
)
def test_a_factor_at_or_beside_a_tie(k, digits, expected):
    result = verify.factors(eigenvalues=[1], ols=[1], estimator=f"ridge({k})", digits=digits)
    assert f"'{expected}'" in str(result.to_json()["factors"])
    assert expected in repr(result).split()


def test_doubles_round_as_their_exact_decimals_do():
    draws = random.Random(0)
    for _ in range(3000):
        digits = draws.randint(1, 15)
        tie = f"{draws.choice(['', '-'])}{draws.randrange(10 ** (digits - 1), 10**digits)}5"
        number = float(f"{tie}e{draws.choice([draws.randint(-20, 5), draws.randint(-300, 280)])}")
        text = as_text(number, digits)
        assert Decimal(text) == Context(digits, ROUND_HALF_UP).plus(Decimal(number))
        assert len(Decimal(text).as_tuple().digits) == digits


@pytest.mark.parametrize(
    ("number", "expected"),
    [(999.6, "1.00e+3"), (120.0, "120"), (-0.000123, "-0.000123"), (0.0000123, "1.23e-5")],
)
def test_where_the_point_goes(number, expected):
    assert as_text(number, 3) == expected
