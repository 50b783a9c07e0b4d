"""The `verify` command. Each subcommand is a thin shell over a function of the same name."""

import io
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from verify.cli.output import print_text
from verify.errors import InputError

COMMANDS = ("check", "papers", "replay", "derive", "factors", "fit", "simulate")
BAD_INPUT, INTERNAL_FAULT, INTERRUPTED = 2, 4, 130


class _Command(TyperCommand):
    """Reads `-k < 0` as a formula. Every option but `-h` has two dashes, so none is mistaken."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_value = {
            name for p in self.params if not getattr(p, "is_flag", True) for name in p.opts
        }
        options: list[str] = []
        operands: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                operands += words
            elif word in takes_value:
                if (value := next(words, None)) is None:
                    ctx.fail(f"Option '{word}' needs a value.")
                options += [word, str(value)]
            else:
                (options if word.startswith("--") or word == "-h" else operands).append(word)
        return super().parse_args(ctx, [*options, "--", *operands])


def _with_exit_codes(command: Callable[..., None]) -> Callable[..., None]:
    """No failure may end with 1 or 3, which are verdicts."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
        except (typer.Exit, typer.BadParameter):
            raise
        except InputError as failure:
            print_text(f"error: {failure}", error=True)
            raise typer.Exit(BAD_INPUT) from None
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None
        except BrokenPipeError:
            sys.stdout = io.StringIO()  # the reader has gone, so there is nothing left to flush
            raise typer.Exit(141) from None
        except Exception:
            print_text(traceback.format_exc(), error=True)
            print_text("internal fault: this is a bug in verify, and no verdict.", error=True)
            raise typer.Exit(INTERNAL_FAULT) from None

    return run


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print_text(f"verify {version('shrinkage-verify')}")
        raise typer.Exit


app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback()
def _verify(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Prove, refute and derive claims about ridge, Liu-type, PCR and PLS regression."""


for _name in COMMANDS:
    _command = import_module(f"verify.cli.{_name}").command
    app.command(_name, cls=_Command)(_with_exit_codes(_command))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="verify")
