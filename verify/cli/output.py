"""Results go to standard output and progress to standard error. Users' text stays text."""

import json
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import typer

from verify.runtime.text import harmless

_ERASE_LINE = "\r\x1b[K"
_COLOURS = {"proved": "green", "refuted": "red", "rejected": "red", "open": "yellow"}
_VERDICT = re.compile(r"^(Proved|Refuted|Open)(?=[,.:])|^(proved|refuted|open|rejected)\b", re.M)


def print_text(text: str, *, error: bool = False) -> None:
    typer.echo(harmless(text), err=error)


def print_verdicts(text: str) -> None:
    """Text in which a line's opening verdict is coloured, on a terminal."""

    def coloured(word: re.Match[str]) -> str:
        return typer.style(word[0], _COLOURS[word[0].lower()], bold=True)

    plain = harmless(text)
    typer.echo(plain if os.environ.get("NO_COLOR") else _VERDICT.sub(coloured, plain))


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that sets the status: one live line on a terminal, a line now and then
    in a log, and nothing for work that is soon over."""
    live = bool(sys.stderr) and sys.stderr.isatty()
    started, over = time.monotonic(), threading.Event()
    status = "working"

    def set_status(text: str) -> None:
        nonlocal status
        status = text

    def show() -> None:
        pause = 0.4 if live else 3.0
        while not over.wait(pause):
            line = harmless(f"[{time.monotonic() - started:.0f} s] {' '.join(status.split())}")
            width = shutil.get_terminal_size().columns - 1
            with suppress(OSError):  # a full log must not end the run
                typer.echo(_ERASE_LINE + line[:width] if live else line, err=True, nl=not live)
            pause = 0.2 if live else min(2 * pause, 60)

    reporter = threading.Thread(target=show, daemon=True)
    reporter.start()
    try:
        yield set_status
    finally:
        over.set()
        reporter.join()
        if live:
            typer.echo(_ERASE_LINE, err=True, nl=False)
