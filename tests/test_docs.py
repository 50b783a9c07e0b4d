"""The examples in the README and the manual, run page by page, each page in a folder of its own.

A `pycon` block is a doctest. A `console` block is commands after `$ `, each followed by its output.
A block with `title="name"` is written to that file. In output, `...` stands for any text.
The README runs the installed `verify`; the other pages call it in this process, which is quicker.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

from tests.commands import run_verify

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)(`{3,})([^\n]*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PLAIN_VERIFY = re.compile(r"""verify(?: +(?:[\w./,=-]+|"[^"$`\\]*"))*""")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
VERDICTS, BAD_INPUT = (0, 1, 3), 2


def run_page(text, name):
    """Run the examples in the current folder."""
    names = {}
    for fence in FENCE.finditer(text):
        info, block = fence[3], textwrap.dedent(fence[4])
        line = text.count("\n", 0, fence.start()) + 1
        if title := re.search(r'title="([^"]+)"', info):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block, encoding="utf-8")
        elif info == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, name, name, line)
            report = []
            runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(
                report
            )
            names = test.globs
        elif info == "console":
            assert block.startswith("$ "), f"{name}:{line}: a console block starts with a command"
            run_commands(block, f"{name}:{line}", installed=name == "README.md")


def run_in_bash(command):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return subprocess.run(
        ["bash", "-c", command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PATH": path, "COLUMNS": "100", "PYTHONUTF8": "1"},
    )


def run_commands(block, place, installed):
    status = 0
    for command, shown in COMMAND.findall(block):
        if command.startswith("pdflatex") and not shutil.which("pdflatex"):
            continue
        if not installed and PLAIN_VERIFY.fullmatch(line := command.replace("\\\n", "")):
            done = run_verify(*shlex.split(line)[1:])
        else:
            done = run_in_bash(f"(exit {status}); {command}")  # so that `echo $?` can follow
        status, report = done.returncode, f"{place}: $ {command}\n{done.stderr}{done.stdout}"
        assert "Traceback (most recent call last)" not in done.stderr, report
        assert status in VERDICTS or (status == BAD_INPUT and shown.strip()), report
        if shown.strip():
            # Standard error may be left out, since whether progress shows depends on the clock.
            seen = (done.stdout, done.stderr + done.stdout, done.stdout + done.stderr)
            matches = doctest.OutputChecker().check_output
            assert any(matches(shown, text, LOOSELY) for text in seen), report


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, processor_clock):
    run_page(page.read_text(encoding="utf-8"), page.name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "page",
    [
        "```pycon\n>>> 1 + 1\n3\n```",
        "```console\n$ echo one\ntwo\n```",
        "```console\n$ exit 4\n```",
        '```toml title="a.toml"\none\n```\n```console\n$ cat a.toml\no...\n$ echo $?\n1\n```',
    ],
)
def test_a_wrong_example_fails(page):
    with pytest.raises(AssertionError):
        run_page(page, "page.md")
