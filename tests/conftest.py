"""Settings and fixtures for the whole suite."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadline and no speed check: a busy machine must not fail a test.
_patient = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _patient, max_examples=40, derandomize=True)
settings.register_profile("long", _patient, max_examples=2000, derandomize=False, print_blob=True)


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of data sets and reference values beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the data sets in a folder `shared` beside the checkout")
    return folder
