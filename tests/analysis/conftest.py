import mpmath
import pytest


@pytest.fixture(autouse=True)
def many_digits():
    """The comparisons are made in mpmath, at far more digits than any test asks for."""
    with mpmath.workdps(150):
        yield
