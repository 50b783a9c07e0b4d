"""A failure ends with 2 if the user can mend it and with 4 if not, and never as a verdict."""

import asyncio
import errno
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from verify import cli
from verify.api import claims


def failing(failure):
    def fail(*arguments, **options):
        raise failure

    return fail


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (MemoryError(), 4),
        (RecursionError(), 4),
        (EOFError(), 4),
        (SystemExit(1), 4),
        (asyncio.CancelledError(), 4),
        (OSError(errno.ENOSPC, "No space left on device"), 2),
        (BrokenPipeError(errno.EPIPE, "Broken pipe"), 141),
        (KeyboardInterrupt(), 130),
    ],
    ids=repr,
)
@pytest.mark.parametrize("place", [(claims, "check"), (cli._Command, "parse_args")], ids=str)
def test_a_failure_in_the_work_or_in_reading_arguments(monkeypatch, place, failure, code):
    monkeypatch.setattr(*place, failing(failure))
    assert CliRunner().invoke(cli.app, ["check", "p > 0"]).exit_code == code


def test_a_full_disk_under_a_checkpoint(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "fsync", failing(OSError(errno.ENOSPC, "No space left on device")))
    run = CliRunner().invoke(cli.app, ["check", "p > 0", "--checkpoint", str(tmp_path / "run")])
    assert run.exit_code == 2 and "No space left" in run.output


def test_a_library_that_cannot_be_imported(tmp_path):
    (tmp_path / "typer.py").write_text("raise ImportError('broken')")
    command = [sys.executable, "-m", "verify", "--help"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 4 and "internal fault" in run.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["check", "p > 0"]])
def test_a_full_disk_under_both_output_streams(arguments):
    with open("/dev/full", "w") as full:
        run = subprocess.run([sys.executable, "-m", "verify", *arguments], stdout=full, stderr=full)
    assert run.returncode == 2
