"""`spacy-cnn analyze`."""

import datetime
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tqdm import tqdm
from typer import Argument, Option

from .terminal import check_outputs, say

if TYPE_CHECKING:
    from ..reviews.analysis import Analysis
    from ..reviews.summary import Summary

DateOrder = Enum("DateOrder", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"})


def analyze(
    files: Annotated[
        list[Path] | None, Argument(help="Files of reviews. None, or -, reads standard input.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .jsonl, .csv, .xlsx or .parquet file. Default: JSON Lines on standard output.",
        ),
    ] = None,
    format: Annotated[
        str | None,
        Option(help="jsonl, csv, xlsx, parquet or label-studio, whatever the output's name."),
    ] = None,
    report: Annotated[Path | None, Option(help="Also write an HTML report.")] = None,
    by: Annotated[str | None, Option(help="A column whose values the report compares.")] = None,
    text_column: Annotated[
        list[str] | None, Option(help="A column to analyse, in place of those found. Repeatable.")
    ] = None,
    title_column: Annotated[str | None, Option(help="The titles' column, or 'none'.")] = None,
    date_column: Annotated[str | None, Option(help="The dates' column, or 'none'.")] = None,
    rating_column: Annotated[str | None, Option(help="The ratings' column, or 'none'.")] = None,
    id_column: Annotated[str | None, Option(help="The reviews' ids' column, or 'none'.")] = None,
    header_row: Annotated[
        int | None, Option(min=0, help="The header's row, from 1, or 0 if there is no header.")
    ] = None,
    records: Annotated[
        str | None, Option(help="The path to the list of reviews in JSON or XML: 'feed.entry'.")
    ] = None,
    encoding: Annotated[str | None, Option(help="The files' encoding, such as cp1251.")] = None,
    rating_scale: Annotated[
        str | None, Option(help="The ratings' scale from worst to best, such as 0-10 or 5-1.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, Option(help="How to read dates such as 01/02/24: dmy, mdy or ymd.")
    ] = None,
    split_date: Annotated[
        datetime.datetime | None,
        Option(
            formats=["%Y-%m-%d"], help="The first day of the later period. Default: the median."
        ),
    ] = None,
    topics: Annotated[
        Path | None, Option(help="Your own topics, one a line: 'staff: waiter, manager'.")
    ] = None,
    save_topics: Annotated[
        Path | None, Option(help="Write the topics, to edit and pass to --topics.")
    ] = None,
    model: Annotated[
        str | None,
        Option("--model", "-m", help="A saved or installed pipeline. Default: the bundled model."),
    ] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="Drop aspects with a lower confidence.")
    ] = None,
    processes: Annotated[
        int | None, Option("--processes", "-j", min=1, help="Default: one a core.")
    ] = None,
) -> None:
    """Find the aspects and opinions in files of reviews.

    Exits with 1 if any row was broken (the output is still complete), and 2 if it could not run.
    """
    if not files and sys.stdin.isatty():
        raise ValueError("Name a file of reviews, or pipe some in.")
    files, output = files or [Path("-")], None if str(output) == "-" else output
    check_outputs([output, report, save_topics], [*files, topics])
    if not report and (by or split_date):
        raise ValueError("--by and --split-date shape the report: pass --report too.")

    import torch

    from ..files.sources import open_tables
    from ..files.table import ReadOptions
    from ..reviews import Analyzer, write_report
    from ..reviews.analysis import Analysis, choose_sources
    from ..reviews.columns import Columns, Wanted
    from ..reviews.exports import choose_format, export
    from ..reviews.ratings import parse_scale
    from ..reviews.summary import Summary
    from ..reviews.tally import Tally
    from ..reviews.topics import TopicSorter, read_topics
    from ..reviews.workers import count_cores

    torch.set_num_threads(1)  # Processes use the cores better than threads.
    format = choose_format(output, format)
    wanted = Wanted(text_column, title_column, date_column, rating_column, by, id_column)
    options = ReadOptions(header_row, records, encoding)
    scale = parse_scale(rating_scale) if rating_scale else None
    with ExitStack() as resources:
        tables = [
            table
            for path in files
            for table in open_tables(path, wanted.is_text_name, resources, options)
        ]
        sources = choose_sources(tables, wanted, say)
        analyzer = Analyzer.load(model, threshold)
        sorter = TopicSorter.for_pipeline(analyzer.nlp, read_topics(topics) if topics else None)
        analysis = Analysis(sources, wanted, analyzer, sorter, processes or count_cores(), say)
        rows, tally = resources.enter_context(closing(analysis.run())), Tally(by)

        def results() -> Iterator[tuple[dict[str, Any], Columns]]:
            is_watched = sys.stderr.isatty() and (output is not None or not sys.stdout.isatty())
            total = sum(1 for _ in analysis.input_rows()) if is_watched else None
            for row, columns in tqdm(
                rows, total=total, unit=" reviews", disable=not is_watched, leave=False
            ):
                tally.add(row, columns)
                yield row, columns

        export(
            results(), output, format, analysis.input_rows, has_categories=analyzer.has_categories
        )

    summary = Summary(tally, scale=scale)
    _say_counts(analysis, summary)
    _say_rankings(summary)
    if save_topics:
        sorter.save(save_topics)
    if report:
        title = Path(tables[0].name).name if len(tables) == 1 else f"{len(tables)} files"
        for message in write_report(
            report,
            summary,
            title,
            split=split_date and split_date.date(),
            date_order=date_order and date_order.value,
        ):
            say(message)
        say(f"Report: {report}")
    raise typer.Exit(1 if analysis.counts["broken"] else 0)


def _say_counts(analysis: "Analysis", summary: "Summary") -> None:
    """Account for every row, and for any text that was not analysed."""
    counts, left_out = analysis.counts, summary.tally.left_out.copy()
    broken, empty = left_out.pop("broken", 0), left_out.pop("without text", 0)
    parts = [f"{count:,} skipped as {reason}" for reason, count in left_out.items()]
    parts += [f"{empty:,} without text"] if empty else []
    parts.append(f"{broken:,} broken")
    say(f"{counts['rows']:,} rows, {counts['aspects']:,} aspects; {', '.join(parts)}.")
    if unread := analysis.unread.most_common():
        listed = [f"{count:,} in {name!r}" for name, count in unread[:20]]
        listed += [f"more in {len(unread) - 20:,} other columns"] if len(unread) > 20 else []
        say(f"Texts not analysed: {', '.join(listed)}. Repeat --text-column to choose the columns.")
    if copies := len(summary.is_counted) - summary.total:
        say(f"{copies:,} row(s) are copies of another review, and are left out of the shares.")


def _say_rankings(summary: "Summary") -> None:
    for heading, polarity in (("Complaints", "negative"), ("Praise", "positive")):
        if ranking := summary.ranking(polarity)[:5]:
            say(
                f"{heading}: " + ", ".join(f"{topic} {share.value:.0%}" for topic, share in ranking)
            )
