"""The `spacy-cnn` command. Each subcommand imports what it needs, so that help is instant."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from .analyze import analyze
from .apply import apply
from .config import config
from .convert import convert
from .distill import distill
from .evaluate import evaluate
from .inspect import inspect
from .search import ask, search
from .similar import similar
from .terminal import say

_STOP_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # By name, as each platform lacks one.

app = typer.Typer(
    help="Find what reviews talk about, and how their writers feel.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (analyze, convert, evaluate, distill, apply, config, inspect, similar, search, ask):
    app.command()(command)


def main() -> None:
    """Run the command. A failure gives one line and status 2, and a signal 128 plus its number."""
    for number in signal.Signals:
        if number.name in _STOP_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(
                number, lambda received, _: sys.exit(128 + received)
            )  # So that drafts are removed.
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows it may be unable to encode emoji.
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # Rows hold no cycles, and each pass would walk all of torch.
    atexit.register(gc.freeze)  # As would the passes at exit.
    try:
        app()
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            sys.exit(141)  # Typer's 1 would say that the output is complete.
        if isinstance(stop.code, int) and stop.code > 128:
            _fail("Stopped.", stop.code)
        raise
    except OSError as error:
        name = f"{error.filename}: " if error.filename else ""
        _fail(f"Error: {name}{error.strerror}." if error.strerror else f"Error: {error}", 2)
    except ValueError as error:
        _fail(f"Error: {error}", 2)
    except MemoryError:
        _fail("Error: Out of memory.", 2)


def _fail(message: str, status: int) -> None:
    sys.unraisablehook = lambda _: None  # Half-written files fail again as they are collected.
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    say(message)
    sys.exit(status)
