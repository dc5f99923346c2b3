"""`spacy-cnn analyze`."""

import datetime
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .options import Encoding, HeaderRow, Output, Processes, TitleColumn
from .terminal import say

DateOrder = Enum("DateOrder", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"})


def analyze(
    files: Annotated[
        list[Path] | None, Argument(help="Files of reviews. None, or -, reads standard input.")
    ] = None,
    output: Output = None,
    format: Annotated[
        str | None,
        Option(help="jsonl, csv, xlsx, parquet or label-studio, whatever the output's name."),
    ] = None,
    report: Annotated[Path | None, Option(help="Also write an HTML report.")] = None,
    by: Annotated[
        list[str] | None,
        Option(
            help="A column whose values the report compares, or 'none'. Repeatable. "
            "Default: likely ones, such as a version or a branch."
        ),
    ] = None,
    text_column: Annotated[
        list[str] | None, Option(help="A column to analyse, in place of those found. Repeatable.")
    ] = None,
    title_column: TitleColumn = None,
    date_column: Annotated[str | None, Option(help="The dates' column, or 'none'.")] = None,
    rating_column: Annotated[str | None, Option(help="The ratings' column, or 'none'.")] = None,
    id_column: Annotated[str | None, Option(help="The reviews' ids' column, or 'none'.")] = None,
    question_column: Annotated[
        str | None, Option(help="The column of the question that a row answers, or 'none'.")
    ] = None,
    language_column: Annotated[
        str | None, Option(help="The column that states a review's language, or 'none'.")
    ] = None,
    language: Annotated[
        str | None, Option(help="Read every review as this language. Default: each one's own.")
    ] = None,
    header_row: HeaderRow = None,
    records: Annotated[
        str | None, Option(help="The path to the list of reviews in JSON or XML: 'feed.entry'.")
    ] = None,
    encoding: Encoding = None,
    keep_boilerplate: Annotated[
        bool,
        Option("--keep-boilerplate", help="Analyse phrases that recur as if a site added them."),
    ] = False,
    rating_scale: Annotated[
        str | None, Option(help="The ratings' scale from worst to best, such as 0-10 or 5-1.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, Option(help="How to read dates such as 01/02/24: dmy, mdy or ymd.")
    ] = None,
    split_date: Annotated[
        datetime.datetime | None,
        Option(formats=["%Y-%m-%d"], help="Compare the reviews before this day with the rest."),
    ] = None,
    topics: Annotated[
        Path | None, Option(help="Saved topics and themes, or your own: 'staff: waiter, manager'.")
    ] = None,
    save_topics: Annotated[
        Path | None, Option(help="Write the topics and themes, to edit and pass to --topics.")
    ] = None,
    model: Annotated[
        str | None,
        Option("--model", "-m", help="A saved or installed pipeline. Default: the bundled model."),
    ] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="Drop aspects with a lower confidence.")
    ] = None,
    processes: Processes = None,
) -> None:
    """Find what files of reviews say, and its topics and themes.

    Exits with 1 if any row was broken (the output is still complete), and 2 if it could not run.
    """
    if not files and sys.stdin.isatty():
        raise ValueError("Name a file of reviews, or pipe some in.")
    if not report and (by or split_date):
        raise ValueError("--by and --split-date shape the report: pass --report too.")

    import torch

    from .. import reviews

    torch.set_num_threads(1)  # Processes use the cores better than threads.
    found = reviews.analyze(
        files or [Path("-")],
        output=output or "-",
        format=format,
        report=report,
        by=by or None,
        text_column=text_column,
        title_column=title_column,
        date_column=date_column,
        rating_column=rating_column,
        id_column=id_column,
        question_column=question_column,
        language_column=language_column,
        language=language,
        header_row=header_row,
        records=records,
        encoding=encoding,
        keep_boilerplate=keep_boilerplate,
        rating_scale=rating_scale,
        date_order=date_order and date_order.value,
        split_date=split_date,
        topics=topics,
        save_topics=save_topics,
        model=model,
        threshold=threshold,
        processes=processes,
        log=say,
        progress=sys.stderr.isatty(),
    )
    errors = found.tables.reviews.read(["error"]).column(0)
    raise typer.Exit(1 if errors.null_count < len(errors) else 0)
