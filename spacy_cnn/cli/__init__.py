"""The `spacy-cnn` command. Each subcommand imports what it needs, so that help is instant."""

import gc
import signal
import sys

import typer

from .analyze import analyze
from .config import config
from .convert import convert
from .distill import distill
from .evaluate import evaluate
from .inspect import inspect
from .search import ask, search
from .similar import similar
from .terminal import say

app = typer.Typer(
    help="Find what reviews talk about, and how their writers feel.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (analyze, convert, evaluate, distill, config, inspect, similar, search, ask):
    app.command()(command)


def main() -> None:
    """Run the command, turning a refusal into a message and exit status 2."""
    signal.signal(
        signal.SIGTERM, lambda number, _: sys.exit(128 + number)
    )  # So that drafts are removed.
    gc.set_threshold(100_000)  # Rows hold no cycles, and each pass would walk all of torch.
    try:
        app()
    except (ValueError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2)
