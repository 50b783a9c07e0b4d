"""The `verify` command in this process, where the imports and stored theorems are at hand."""

from subprocess import CompletedProcess

from typer.testing import CliRunner

from verify.cli import app


def run_verify(*words):
    words = list(map(str, words))
    done = CliRunner().invoke(
        app, words, env={"COLUMNS": "100"}, prog_name="verify", catch_exceptions=False
    )
    return CompletedProcess(words, done.exit_code, done.stdout, done.stderr)
