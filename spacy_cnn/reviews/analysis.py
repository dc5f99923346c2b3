"""From tables of reviews to rows with their findings."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import pyarrow

from ..corpora.values import TOO_LONG
from ..files.table import Row, Table, count_characters
from .analyzer import Analyzer
from .boilerplate import Boilerplate, find_boilerplate, sample_texts
from .columns import SOURCE_FILE, Columns, Wanted
from .drafts import Drafts, Outcome, make_drafts
from .remarks import find_remarks
from .sources import Source, SourceRow, find_texts, find_written_texts, follow_rows, make_way
from .workers import Job, Review, Reviews, run_jobs


class AnalysedRow(NamedTuple):
    """A row's own fields, the columns that have a role, and what was made of its review."""

    fields: dict[str, Any]
    columns: Columns
    outcome: Outcome


class AnalysedBatch(NamedTuple):
    """Some rows, and the drafts of their judgements."""

    rows: list[AnalysedRow]
    judgements: pyarrow.RecordBatch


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
        return {name: make_way(name, fields) for name in self._result_fields.intersection(fields)}

    def _jobs(self) -> Iterator[Job[SourceRow]]:
        for table, row, columns in follow_rows(self.sources, self.wanted, self.unread):
            written = {} if row.error else find_texts(row.fields, columns)
            texts = {name: self._boilerplate.remove(text) for name, text in written.items()}
            stated = [_string(row.fields, name) for name in (columns.question, columns.language)]
            if new_names := self._new_names(row.fields):
                columns = columns.renamed(new_names)
                texts = {new_names.get(name, name): text for name, text in texts.items()}
            size = count_characters(row.fields.values())
            yield Job(SourceRow(table, row, columns), Review(texts, *stated), size)

    def _finish(self, pending: SourceRow, outcome: Outcome) -> AnalysedRow:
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
