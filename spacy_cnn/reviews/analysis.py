"""From tables of reviews to rows with their findings."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import pyarrow

from ..corpora.values import TOO_LONG
from ..files.nested import with_nested
from ..files.sources import wrap_read_errors
from ..files.table import Row, Table, count_characters, normalize_name
from ..text.cleaning import clean
from . import column_names
from .analyzer import Analyzer
from .boilerplate import Boilerplate, find_boilerplate, sample_texts
from .column_tracker import ColumnTracker
from .column_values import SAMPLED_ROWS, Sample, sample_columns
from .columns import SOURCE_FILE, Columns, Samples, Wanted, choose_columns
from .drafts import Drafts, Outcome, make_drafts
from .remarks import find_remarks
from .workers import Job, Review, Reviews, run_jobs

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


class AnalysedRow(NamedTuple):
    """A row's own fields, the columns that have a role, and what was made of its review."""

    fields: dict[str, Any]
    columns: Columns
    outcome: Outcome


class AnalysedBatch(NamedTuple):
    """Some rows, and the drafts of their judgements."""

    rows: list[AnalysedRow]
    judgements: pyarrow.RecordBatch


class _Pending(NamedTuple):
    """A row whose findings are awaited."""

    table: Table
    row: Row
    columns: Columns


class Analysis:
    """One run over some tables."""

    def __init__(
        self,
        sources: Sequence[Source],
        wanted: Wanted,
        analyzer: Analyzer,
        say: Callable[[str], None],
        *,
        has_named_topics: bool,
    ) -> None:
        """Prepare the run. Broken rows are reported through `say` as they come."""
        self.sources = sources
        self.wanted = wanted
        self.analyzer = analyzer
        self.say = say
        self.unread: Counter[str] = Counter()
        """For each column that is not analysed, its cells that hold text."""
        self._boilerplate = Boilerplate([])
        self._result_fields = {"aspects", "opinions", "verdict", "language", "skipped", "error"}
        self._result_fields |= {"topics"} if has_named_topics else set()
        self._result_fields |= {"categories"} if analyzer.has_categories else set()
        self._result_fields |= {SOURCE_FILE} if len(sources) > 1 else set()

    def count_rows(self) -> int:
        """Read through the input to count its rows."""
        return sum(1 for table, _ in self.sources for _ in table.rows())

    def survey(self, say: Callable[[str], None], *, keep_boilerplate: bool) -> None:
        """Read through the input for its languages, and for phrases that a site added."""
        sample = sample_texts(
            text
            for table, columns in self.sources
            for row in table.rows()
            for text in find_texts(row.fields, columns).values()
        )
        if not keep_boilerplate:
            self._boilerplate = find_boilerplate(sample)
        self.analyzer.expect(list(map(self._boilerplate.remove, sample)))
        if phrases := self._boilerplate.phrases:
            listed = ", ".join(map(repr, phrases))
            say(f"Passed over as boilerplate: {listed}. To analyse it, pass --keep-boilerplate.")

    def run(self, processes: int) -> Generator[AnalysedBatch, None, None]:
        """Yield the rows with their findings. Closing this ends the workers."""
        work = partial(_analyze, self.analyzer)
        with closing(run_jobs(work, self._jobs(), processes, self.analyzer.preload)) as batches:
            for pending, (outcomes, judgements) in batches:
                yield AnalysedBatch(list(map(self._finish, pending, outcomes)), judgements)

    def _fields(self, table: Table, row: Row) -> dict[str, Any]:
        fields = row.fields
        if new_names := self._new_names(fields):
            fields = {new_names.get(name, name): value for name, value in fields.items()}
        return {**fields, SOURCE_FILE: table.name} if len(self.sources) > 1 else fields

    def _new_names(self, fields: dict[str, Any]) -> dict[str, str]:
        """Name the input's fields that must make way for results of the same name."""
        new_names = {}
        for name in self._result_fields.intersection(fields):
            new_names[name] = f"input_{name}"
            while new_names[name] in fields:
                new_names[name] = f"input_{new_names[name]}"
        return new_names

    def _jobs(self) -> Iterator[Job[_Pending]]:
        for table, chosen in self.sources:
            tracker = ColumnTracker(table, chosen, self.wanted)
            for row in table.rows():
                columns = chosen if row.error else tracker.follow(row.fields)
                row = row._replace(error=row.error or check_texts(row.fields, columns))
                written = {} if row.error else find_texts(row.fields, columns)
                texts = {name: self._boilerplate.remove(text) for name, text in written.items()}
                stated = [
                    _string(row.fields, name) for name in (columns.question, columns.language)
                ]
                if new_names := self._new_names(row.fields):
                    columns = columns.renamed(new_names)
                    texts = {new_names.get(name, name): text for name, text in texts.items()}
                review = Review(texts, *stated)
                size = count_characters(row.fields.values())
                yield Job(_Pending(table, row, columns), review, size)
            self.unread += tracker.unread

    def _finish(self, pending: _Pending, outcome: Outcome) -> AnalysedRow:
        table, row, columns = pending
        fields = self._fields(table, row)
        if error := TOO_LONG if outcome.skipped == TOO_LONG else row.error:
            outcome = outcome._replace(
                verdict=None, skipped=None, error=f"line {row.line}: {error}"
            )
            self.say(f"{table.name}, {outcome.error}")
        if error or not find_written_texts(fields, columns):
            outcome = outcome._replace(language=None)
        return AnalysedRow(fields, columns, outcome)


def _analyze(analyzer: Analyzer, reviews: Reviews) -> Drafts:
    texts, questions, languages = zip(*reviews, strict=True)
    results = analyzer(texts, questions=questions, languages=languages)
    return make_drafts(zip(results, map(find_remarks, texts, results), strict=True))


def _string(fields: dict[str, Any], name: str | None) -> str | None:
    value = None if name is None else fields.get(name)
    return value if isinstance(value, str) else None


def find_texts(fields: dict[str, Any], columns: Columns) -> dict[str, str]:
    """Return a row's texts by column, the title first."""
    values = {name: fields.get(name) for name in columns.analysed}
    return {name: text for name, text in values.items() if isinstance(text, str) and text}


def find_written_texts(fields: dict[str, Any], columns: Columns) -> dict[str, str]:
    """Return a row's texts that are not blank, by column."""
    return {name: text for name, text in find_texts(fields, columns).items() if not text.isspace()}


def check_texts(fields: dict[str, Any], columns: Columns) -> str | None:
    """Return what is wrong with a row's texts. They may be absent, as beside a bare rating."""
    for name in (columns.text, *columns.more_texts):
        value = fields.get(name)
        if value and isinstance(value, list | dict | bytes):
            return f"has a {type(value).__name__} in {name!r}, not text"
        if isinstance(value, str) and _CELL_ERROR.fullmatch(value):
            return f"has the spreadsheet error {value} in {name!r}, in place of its text"
    return None
