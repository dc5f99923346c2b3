"""The tables that hold reviews, and the texts in their rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..files.nested import with_nested
from ..files.sources import wrap_read_errors
from ..files.table import Row, Table, normalize_name
from ..text.cleaning import clean
from . import column_names
from .column_tracker import ColumnTracker
from .column_values import SAMPLED_ROWS, Sample, sample_columns
from .columns import SOURCE_FILE, Columns, Samples, Wanted, choose_columns

# A spreadsheet takes a text that starts with "-" or "=" for a formula, and keeps only this.
_CELL_ERROR = re.compile(r"#(NAME\?|N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!)")
_NOTES = re.compile(r"(?i)\.zip:(.*/)?(read_?me|licen[cs]e|notice|copying|changelog)(\.\w+)?$")


class Source(NamedTuple):
    """A table, and which of its columns to use."""

    table: Table
    columns: Columns


def choose_sources(
    tables: Sequence[Table], wanted: Wanted, say: Callable[[str], None]
) -> list[Source]:
    """Settle every table's columns, before any work is done."""
    if SOURCE_FILE in wanted.groups and len(tables) > 1:
        wanted = wanted._replace(group=[name for name in wanted.groups if name != SOURCE_FILE])
    sampled = [(table, _sample(with_nested(table, wanted.named), wanted)) for table in tables]
    files_with_reviews = {table.file for table, samples in sampled if _has_reviews(samples, wanted)}
    sources = []
    for table, samples in sampled:
        reason = table.left_out
        if not reason and table.file in files_with_reviews and not _has_reviews(samples, wanted):
            reason = "it has no column of reviews"
        if not reason and len(tables) > 1 and _NOTES.search(table.name):
            reason = "it is documentation"
        if reason:
            say(f"{table.name}: left out, as {reason}.")
            continue
        for note in table.notes:
            say(f"{table.name}: {note}")
        with wrap_read_errors(table.name):
            columns = Columns("text")
            if samples:
                columns = choose_columns(samples, wanted, has_header=table.has_header)
        sources.append(Source(with_nested(table, columns.used), columns))
    for columns in dict.fromkeys(source.columns for source in sources):
        say(f"Columns: {columns.describe()}")
    return sources


def _sample(table: Table, wanted: Wanted) -> dict[str, Sample]:
    """Sample the first rows and, as JSON may lack a key for long, the first with each named one."""
    rows = (row.fields for row in table.rows() if not row.error)
    missing = {normalize_name(name) for name in wanted.named} - {"none"}

    def until_found() -> Iterator[dict[str, Any]]:
        for number, fields in enumerate(rows):
            if number >= SAMPLED_ROWS and (not missing or table.header):
                return
            found = missing.intersection(map(normalize_name, fields)) if missing else set()
            missing.difference_update(found)
            if number < SAMPLED_ROWS or found:
                yield fields

    return sample_columns(until_found())


def _has_reviews(samples: Samples, wanted: Wanted) -> bool:
    """Tell a sheet of reviews from the notes and pivot tables, or the README, packed beside it."""
    if list(samples) == ["text"]:
        return False
    if any(wanted.is_text_name(name) and samples[name].mean_words > 1 for name in samples):
        return True
    prose = [] if wanted.texts else [name for name in samples if samples[name].is_free_text]
    # Under any name, prose beside dates or ratings is reviews.
    is_dated_or_rated = any(
        sample.is_dated or column_names.rank(name, column_names.RATING) is not None
        for name, sample in samples.items()
    )
    return any(
        column_names.suggests_feedback(name)
        or (is_dated_or_rated and len(samples[name].values) > 2 and samples[name].mean_words >= 4)
        for name in prose
    )


def read_texts(sources: Iterable[Source]) -> Iterator[str]:
    """Yield each row's texts together, cleaned as for analysis. A broken row raises."""
    for table, columns in sources:
        for row in table.rows():
            if row.error:
                raise ValueError(f"{table.name}, line {row.line}: {row.error}")
            yield clean("\n".join(find_texts(row.fields, columns).values())).text


class SourceRow(NamedTuple):
    """A row, with any fault in its texts as its error, and the columns that have a role in it."""

    table: Table
    row: Row
    columns: Columns


def follow_rows(
    sources: Iterable[Source], wanted: Wanted, unread: Counter[str]
) -> Iterator[SourceRow]:
    """Yield every row. `unread` counts, by column, the texts that are not to be analysed."""
    for table, chosen in sources:
        tracker = ColumnTracker(table, chosen, wanted)
        for row in table.rows():
            if row.error:
                yield SourceRow(table, row, chosen)
                continue
            columns = tracker.follow(row.fields)
            error = _check_texts(row.fields, columns)
            yield SourceRow(table, row._replace(error=error) if error else row, columns)
        unread.update(tracker.unread)


def describe_unread(unread: Counter[str]) -> str:
    """Say which columns had texts that were not analysed."""
    listed = [f"{count:,} in {name!r}" for name, count in unread.most_common(20)]
    listed += [f"more in {len(unread) - 20:,} other columns"] if len(unread) > 20 else []
    return f"Texts not analysed: {', '.join(listed)}. Repeat --text-column to choose the columns."


def make_way(name: str, fields: Mapping[str, Any]) -> str:
    """Return a free name for an input's field, whose own a result has taken."""
    while name in fields:
        name = f"input_{name}"
    return name


def find_texts(fields: dict[str, Any], columns: Columns) -> dict[str, str]:
    """Return a row's texts by column, the title first."""
    values = {name: fields.get(name) for name in columns.analysed}
    return {name: text for name, text in values.items() if isinstance(text, str) and text}


def find_written_texts(fields: dict[str, Any], columns: Columns) -> dict[str, str]:
    """Return a row's texts that are not blank, by column."""
    return {name: text for name, text in find_texts(fields, columns).items() if not text.isspace()}


def _check_texts(fields: dict[str, Any], columns: Columns) -> str | None:
    """Return what is wrong with a row's texts. They may be absent, as beside a bare rating."""
    for name in (columns.text, *columns.more_texts):
        value = fields.get(name)
        if value and isinstance(value, list | dict | bytes):
            return f"has a {type(value).__name__} in {name!r}, not text"
        if isinstance(value, str) and _CELL_ERROR.fullmatch(value):
            return f"has the spreadsheet error {value} in {name!r}, in place of its text"
    return None
