"""`analyze`: the whole job, from reviews to findings, of which the command is one call."""

import datetime
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from spacy.language import Language
from tqdm import tqdm

from ..files.output import check_outputs
from ..files.table import ReadOptions
from ..pipeline.aspects.topics import outline_of
from .analysis import AnalysedBatch, Analysis
from .analyzer import Analyzer
from .columns import Wanted
from .dating import check_order
from .exports import choose_format
from .findings import Findings, PathLike
from .inputs import find_paths, open_input
from .outlines import Topics, load_outline
from .ratings import parse_scale
from .sources import choose_sources, describe_unread
from .tabulation import tabulate
from .workers import count_cores


def analyze(
    data: Any,
    *,
    output: PathLike | None = None,
    format: str | None = None,
    report: PathLike | None = None,
    by: str | Sequence[str] | None = None,
    text_column: str | Sequence[str] | None = None,
    title_column: str | None = None,
    date_column: str | None = None,
    rating_column: str | None = None,
    id_column: str | None = None,
    question_column: str | None = None,
    language_column: str | None = None,
    language: str | None = None,
    header_row: int | None = None,
    records: str | None = None,
    encoding: str | None = None,
    keep_boilerplate: bool = False,
    rating_scale: str | None = None,
    date_order: str | None = None,
    split_date: datetime.date | str | None = None,
    topics: Topics | None = None,
    save_topics: PathLike | None = None,
    model: Language | PathLike | None = None,
    threshold: float | None = None,
    processes: int | None = 1,
    log: Callable[[str], None] = lambda _: None,
    progress: bool = False,
) -> Findings:
    """Find what reviews say, and its topics and themes.

    `data` is texts, mappings, a pandas, polars or Arrow table, a Hugging Face dataset, a path, or a
    list of `Path`s. The keywords are the options of `spacy-cnn analyze`. Here `topics` may also be
    a mapping and `model` a pipeline, and `processes=None` uses every core. `log` gets the messages
    that the command prints, and `progress` shows a bar.

    Raises a ValueError for data or options that cannot be used. A broken row only gets an `error`.
    """
    files = find_paths(data)
    inputs = [*files, Path(topics)] if isinstance(topics, str | os.PathLike) else files
    _check_files(output, format, [report, save_topics], inputs)
    _check_processes(processes)
    processes = processes or count_cores()
    check_order(date_order)
    scale, split = parse_scale(rating_scale) if rating_scale else None, _read_day(split_date)
    wanted = Wanted(
        text_column,
        title_column,
        date_column,
        rating_column,
        by,
        id_column,
        question_column,
        language_column,
    )
    notes: list[str] = []

    def note(message: str) -> None:
        notes.append(message)
        log(message)

    with ExitStack() as resources:
        options = ReadOptions(header_row, records, encoding)
        opened = open_input(data, wanted.is_text_name, resources, options)
        sources = choose_sources(opened, wanted, note)
        outline, analyzer = load_outline(topics), Analyzer.load(model, threshold, language=language)
        if outline is None and analyzer.nlp:
            outline = outline_of(analyzer.nlp)
        if outline and outline.ignored:
            note(f"Given no topic or theme, as they are ignored: {', '.join(outline.ignored)}.")
        analysis = Analysis(sources, wanted, analyzer, log, has_named_topics=outline is not None)
        analysis.survey(note, keep_boilerplate=keep_boilerplate)
        batches = resources.enter_context(closing(analysis.run(processes)))
        total = analysis.count_rows() if progress else None
        bar = tqdm(total=total, unit=" reviews", disable=not progress, leave=False)
        tables = tabulate(
            _show_progress(batches, resources.enter_context(bar)),
            analyzer.nlp.vocab if analyzer.nlp else None,
            outline,
            by=by,
            scale=scale,
            date_order=date_order,
            has_categories=analyzer.has_categories,
            processes=processes,
        )
    if analysis.unread:
        note(describe_unread(analysis.unread))
    title = Path(opened[0].name).name if len(opened) == 1 else f"{len(opened)} files"
    found = Findings(tables, title=title, notes=notes, inputs=inputs, split_date=split)
    if output is not None:
        found.write(output, format, processes=processes)
    log(repr(found))
    if save_topics is not None:
        found.save_topics(save_topics)
    if report is not None:
        for message in found.report(report):
            note(message)
        log(f"Report: {report}")
    return found


def _show_progress(batches: Iterable[AnalysedBatch], bar: tqdm) -> Iterator[AnalysedBatch]:
    for batch in batches:
        bar.update(len(batch.rows))
        yield batch
    bar.close()


def _check_files(
    output: PathLike | None,
    format: str | None,
    others: Sequence[PathLike | None],
    inputs: Sequence[Path],
) -> None:
    """Refuse, before any work, what could not be written."""
    file = None if output is None or str(output) == "-" else Path(output)
    check_outputs([file, *(Path(path) for path in others if path is not None)], inputs)
    choose_format(file, format)


def _check_processes(processes: int | None) -> None:
    if processes is not None and not (isinstance(processes, int) and processes >= 1):
        raise ValueError(f"Set `processes` to 1 or more, or None for all, not {processes!r}.")


def _read_day(day: datetime.date | str | None) -> datetime.date | None:
    try:
        return None if day is None else datetime.date.fromisoformat(str(day)[:10])
    except ValueError:
        raise ValueError(f"Write `split_date` as in 2024-03-31, not {day!r}.") from None
