import subprocess
import sys

import pytest

from tests.checking.known import FALSE_STEP, FILE
from verify import pytest_plugin
from verify.checking.settings import Settings

COUNTED = "[pytest]\nverify_cases = 2000\nverify_seconds = 60\n"


def run_pytest(folder, files):
    """The output of pytest in a new project, which finds the plugin as any project would."""
    for name, content in {"pytest.ini": COUNTED, **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    command = [sys.executable, "-m", "pytest", "-v"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_each_claim_is_a_test_and_a_failure_says_why(tmp_path):
    wrong = '[[claim]]\nname = "too-bold"\nclaim = "trace(S) > 1"\n'
    output = run_pytest(tmp_path, {"claims_a.toml": FILE, "claims_b.toml": wrong + FALSE_STEP})
    assert "claims_a.toml::erratum PASSED" in output and "2 failed, 3 passed" in output
    assert "S = [[1]]" in output and "trace(S) = 1" in output
    assert "stops at the step factors-are-small" in output and "That step is false" in output


def test_an_ini_option_adds_patterns(tmp_path):
    claim = '[[claim]]\nclaim = "p > 0"\n'
    files = {"theory/a.toml": claim, "claims_a.toml": claim, "other/a.toml": claim}
    files["pytest.ini"] = COUNTED + "verify_claim_files = theory/*.toml\n"
    output = run_pytest(tmp_path, files)
    assert "theory/a.toml::claim-1 PASSED" in output and "2 passed" in output


def test_a_broken_file_is_a_collection_error_that_points_at_the_place(tmp_path):
    output = run_pytest(tmp_path, {"claims_a.toml": '[[claim]]\nclaim = "trcae(S) > 0"\n'})
    assert "1 error" in output and "`trace`" in output and "Traceback" not in output


def test_a_claim_that_nothing_tested_is_warned_of(tmp_path):
    files = {"claims_a.toml": '[[claim]]\nclaim = "p > 0"\nfor = "p < 0"\n'}
    output = run_pytest(tmp_path, {**files, "pytest.ini": "[pytest]\nverify_seconds = 0.2\n"})
    assert "claim-1 was not tested" in output


def test_a_project_without_claim_files_loads_nothing(tmp_path):
    probe = (
        "import sys\n"
        "def test_modules():\n"
        "    ours = {name for name in sys.modules if name.split('.')[0] in ('verify', 'flint')}\n"
        "    assert ours == {'verify', 'verify.errors', 'verify.pytest_plugin'}\n"
    )
    assert "1 passed" in run_pytest(tmp_path, {"test_probe.py": probe, "config.toml": "x = 1"})


def test_a_file_that_is_named_is_collected_whatever_its_name(tmp_path):
    (tmp_path / "manuscript.toml").write_text('[[claim]]\nclaim = "p > 0"\n')
    command = [sys.executable, "-m", "pytest", "manuscript.toml"]
    assert (
        "1 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    )


@pytest.mark.skipif(pytest.version_tuple < (9, 2), reason="older pytest has fewer forms")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pyproject.toml", "[tool.pytest]\nverify_seconds = 5\nverify_cases = 7"),
        ("pyproject.toml", '[tool.pytest]\nverify_seconds = "5"\nverify_cases = "7"'),
        ("pyproject.toml", "[tool.pytest.ini_options]\nverify_seconds = 5.0\nverify_cases = 7"),
        ("pytest.ini", "[pytest]\nverify_seconds = 5\nverify_cases = 7"),
    ],
)
def test_settings_are_read_in_every_form(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    found = []

    class Probe:
        def pytest_cmdline_main(self, config):
            found.append(pytest_plugin._settings(config))
            return 0

    pytest.main(["-c", str(tmp_path / name), str(tmp_path)], [Probe()])
    assert found == [Settings(seconds=5, cases=7)]
