"""Results go to standard output and progress to standard error. Users' text stays text."""

import json
import re
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

# Terminal escapes, and the marks that reorder the text around them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ERASE_LINE = "\r\x1b[K"


def harmless(text: str) -> str:
    """The text with control characters spelt out, so that a terminal only displays it."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def print_text(text: str, *, error: bool = False) -> None:
    typer.echo(harmless(text), err=error)


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that sets the status: one live line on a terminal, a line now and then
    in a log, and nothing for work that is soon over."""
    live = sys.stderr.isatty()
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
            sys.stderr.write(_ERASE_LINE + line[:width] if live else line + "\n")
            sys.stderr.flush()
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
