"""`spacy-cnn apply`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..files.output import check_outputs
from .options import Encoding, HeaderRow, Output, Processes, TitleColumn
from .terminal import say


def apply(
    model: Annotated[str, Argument(help="A saved or installed classifier or tagger.")],
    files: Annotated[
        list[Path] | None,
        Argument(help="Files that `analyze` reads. None, or -, reads standard input."),
    ] = None,
    output: Output = None,
    format: Annotated[
        str | None, Option(help="jsonl, csv, xlsx or parquet, whatever the output's name.")
    ] = None,
    text_column: Annotated[
        list[str] | None, Option(help="A column to read, in place of those found. Repeatable.")
    ] = None,
    title_column: TitleColumn = None,
    header_row: HeaderRow = None,
    records: Annotated[
        str | None, Option(help="The path to the list of rows in JSON or XML: 'feed.entry'.")
    ] = None,
    encoding: Encoding = None,
    processes: Processes = None,
) -> None:
    """Add a trained classifier's classes, or a tagger's spans, to the rows of files.

    Exits with 1 if any row was broken (the output is still complete), and 2 if it could not run.
    """
    if not files and sys.stdin.isatty():
        raise ValueError("Name a file of texts, or pipe some in.")
    paths, output = files or [Path("-")], None if str(output) == "-" else output
    check_outputs([output], paths)

    import spacy
    import torch

    from ..files.table import ReadOptions
    from ..reviews.columns import Wanted
    from ..reviews.exports import ROW_FORMATS, choose_format
    from ..reviews.predictions import Predictions
    from ..reviews.predictor import Predictor
    from ..reviews.workers import count_cores

    format = choose_format(output, format, ROW_FORMATS)
    torch.set_num_threads(1)  # Processes use the cores better than threads.
    run = Predictions(Predictor(spacy.load(model)), say)
    unused = dict.fromkeys(("date", "rating", "group", "id", "question", "language"), "none")
    run.write(
        paths,
        Wanted(text_column, title_column, **unused),
        ReadOptions(header_row, records, encoding),
        output,
        format,
        processes=processes or count_cores(),
        progress=sys.stderr.isatty(),
    )
    say(f"Rows: {run.rows:,}" + (f", {run.broken_rows:,} broken." if run.broken_rows else "."))
    raise typer.Exit(1 if run.broken_rows else 0)
