"""From tables of reviews to rows with their findings."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, compress, islice
from typing import Any, NamedTuple

from ..corpora.values import TOO_LONG
from ..files.sources import wrap_read_errors
from ..files.table import HEAD_ROWS, Row, Table, with_nested
from ..text.cleaning import clean
from .analyzer import Analyzer
from .columns import SOURCE_FILE, Columns, Wanted, choose_columns
from .topics import SAMPLE_ROWS, TopicSorter
from .workers import analyze_all


class Source(NamedTuple):
    """A table, and which of its columns to use."""

    table: Table
    columns: Columns


def choose_sources(
    tables: Sequence[Table], wanted: Wanted, say: Callable[[str], None]
) -> list[Source]:
    """Settle every table's columns, before any work is done."""
    if wanted.group == SOURCE_FILE and len(tables) > 1:
        wanted = wanted._replace(group=None)
    tables = [with_nested(table, wanted) for table in tables]
    heads = [_read_head(table, wanted) for table in tables]
    is_named = [_has_named_text(head, wanted) for head in heads]
    named_files = {table.file for table in compress(tables, is_named)}
    sources = []
    for table, head, has_text in zip(tables, heads, is_named, strict=True):
        if table.file in named_files and not has_text:
            say(f"{table.name}: left out, as it has no column of reviews.")
            continue
        if table.titles:
            say(f"{table.name}: passed over {table.titles} title row(s).")
        with wrap_read_errors(table.name):
            columns = (
                choose_columns(head, wanted, has_header=table.has_header)
                if any(head)
                else Columns("text")
            )
        sources.append(Source(table, columns))
    for columns in dict.fromkeys(source.columns for source in sources):
        roles = [f"{role} in {name!r}" for role, name in columns._asdict().items() if name]
        say(f"Columns: {', '.join(roles)}")
    return sources


def _read_head(table: Table, wanted: Wanted) -> list[dict[str, Any]]:
    """Return the first rows and, as JSON may lack a key for long, the first with the text's."""
    rows = (row.fields for row in table.rows() if not row.error)
    head = list(islice(rows, HEAD_ROWS))
    if wanted.text and not any(wanted.is_text_name(name) for row in head for name in row):
        head += islice((row for row in rows if any(map(wanted.is_text_name, row))), 1)
    return head


def _has_named_text(head: list[dict[str, Any]], wanted: Wanted) -> bool:
    """Tell a sheet of reviews from the notes and pivot tables, or the README, packed beside it."""
    return any(
        isinstance(value, str) and " " in value and wanted.is_text_name(name)
        for row in head
        if list(row) != ["text"]
        for name, value in row.items()
    )


def read_texts(sources: Iterable[Source]) -> Iterator[str]:
    """Yield each row's title and text together, cleaned as for analysis. A broken row raises."""
    for table, columns in sources:
        for row in table.rows():
            if row.error:
                raise ValueError(f"{table.name}, line {row.line}: {row.error}")
            yield clean(
                "\n".join(
                    text
                    for name in columns.analysed
                    if isinstance(text := row.fields.get(name), str) and text
                )
            ).text


class Analysis:
    """One run over some tables."""

    def __init__(
        self,
        sources: Sequence[Source],
        analyzer: Analyzer,
        sorter: TopicSorter,
        processes: int,
        say: Callable[[str], None],
    ) -> None:
        """Prepare the run. Broken rows are reported through `say` as they come."""
        self.sources = sources
        self.analyzer = analyzer
        self.sorter = sorter
        self.processes = processes
        self.say = say
        self.counts: Counter[str] = Counter()
        self._result_fields = {"aspects", "opinions", "verdict", "skipped", "error"}
        self._result_fields |= {"topics"} if sorter.is_named else set()
        self._result_fields |= {"categories"} if analyzer.has_categories else set()
        self._result_fields |= {SOURCE_FILE} if len(sources) > 1 else set()

    def run(self) -> Generator[tuple[dict[str, Any], Columns], None, None]:
        """Yield each row with its findings, and its columns. Closing this ends the workers."""
        with closing(analyze_all(self.analyzer, self._jobs(), self.processes)) as findings:
            rows = (self._finish(*item, found) for item, found in findings)
            yield from with_topics(rows, self.sorter)

    def input_rows(self) -> Iterator[dict[str, Any]]:
        """Yield the input's fields, as they will be written."""
        return (self._fields(source, row) for source in self.sources for row in source.table.rows())

    def _fields(self, source: Source, row: Row) -> dict[str, Any]:
        fields = (
            row.fields
            if self._result_fields.isdisjoint(row.fields)
            else {self._rename(name, row.fields): value for name, value in row.fields.items()}
        )
        return {**fields, SOURCE_FILE: source.table.name} if len(self.sources) > 1 else fields

    def _rename(self, name: str, fields: dict[str, Any]) -> str:
        """Move an input field out of the way of a result of the same name."""
        new = name
        while new in self._result_fields or (new != name and new in fields):
            new = f"input_{new}"
        return new

    def _jobs(self) -> Iterator[tuple[tuple[Source, Row], dict[str, str]]]:
        for source in self.sources:
            analysed = source.columns.analysed
            for row in source.table.rows():
                if not row.error and (error := _check(row.fields, source.columns)):
                    row = row._replace(error=error)
                texts = (
                    {}
                    if row.error
                    else {
                        self._rename(name, row.fields): value
                        for name in analysed
                        if isinstance(value := row.fields.get(name), str)
                    }
                )
                yield (source, row), texts

    def _finish(
        self, source: Source, row: Row, found: dict[str, Any]
    ) -> tuple[dict[str, Any], Columns]:
        error = row.error or (found.pop("skipped") if found.get("skipped") == TOO_LONG else None)
        if error:
            found["error"] = f"line {row.line}: {error}"
            self.say(f"{source.table.name}, {found['error']}")
        self.counts.update(
            rows=1, broken=bool(error), skipped="skipped" in found, aspects=len(found["aspects"])
        )
        columns = source.columns
        if not self._result_fields.isdisjoint(columns):
            columns = Columns._make(name and self._rename(name, row.fields) for name in columns)
        return {**self._fields(source, row), **found}, columns


def with_topics(
    rows: Iterable[tuple[dict[str, Any], Columns]], sorter: TopicSorter
) -> Iterator[tuple[dict[str, Any], Columns]]:
    """Find topics in the first rows, then give every row its topics."""
    rows = iter(rows)
    sample = [] if sorter.is_named else list(islice(rows, SAMPLE_ROWS))
    sorter.discover(row for row, _ in sample)
    for row, columns in chain(sample, rows):
        sorter.sort(row)
        yield row, columns


def _check(fields: dict[str, Any], columns: Columns) -> str | None:
    """Return what is wrong with a row's text. It may be absent, as in a rating with no review."""
    value = fields.get(columns.text)
    return (
        f"has a {type(value).__name__} in {columns.text!r}, not text"
        if isinstance(value, list | dict | bytes)
        else None
    )
