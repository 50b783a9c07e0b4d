"""Results go to standard output and progress to standard error. Users' text stays text."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

# Terminal escapes, and the marks that reorder the text around them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The text with control characters spelt out, so that a terminal only displays it."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def print_text(text: str, *, error: bool = False) -> None:
    typer.echo(harmless(text), err=error)


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that shows one line of status, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda status: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots")
    with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield lambda status: spinner.update(text=Text(harmless(status)))
