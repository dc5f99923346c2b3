"""Running a trained classifier or tagger over files, to a table."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..corpora.values import LONGEST_TEXT, TOO_LONG
from ..files.output import atomic_write
from ..files.sources import open_tables
from ..files.table import ReadOptions, count_characters
from ..files.writers import TABLE_WRITERS, find_columns, write_json_lines
from .columns import SOURCE_FILE, Wanted
from .exports import repeat_fields
from .predictor import Predictor, Result
from .sources import Source, choose_sources, describe_unread, find_texts, follow_rows, make_way
from .workers import Job, Review, run_jobs

Record = dict[str, Any]

_SPAN_COLUMNS: dict[str, type] = {
    "row_number": int, "span": str, "span_label": str, "layer": str, "column": str,
    "start": int, "end": int,
}  # fmt: skip


class Predictions:
    """One run of a predictor over some files."""

    def __init__(self, predictor: Predictor, say: Callable[[str], None]) -> None:
        """Prepare the run. The columns that are read, and broken rows, are told through `say`."""
        self.predictor, self.say = predictor, say
        self.rows = self.broken_rows = 0
        self._columns: dict[str, type] = {}
        if predictor.is_exclusive:
            self._columns |= {"class": str, "confidence": float}
        elif predictor.classes:
            self._columns["classes"] = list
        self._columns |= {f"score_{name}": float for name in predictor.classes}
        self._columns |= {**(_SPAN_COLUMNS if predictor.layers else {}), "error": str}
        self._taken: set[str] = set()

    def write(
        self,
        paths: Sequence[Path],
        wanted: Wanted,
        options: ReadOptions,
        output: Path | None,
        format: str,
        *,
        processes: int,
        progress: bool = False,
    ) -> None:
        """Write every row with its predictions: to a file atomically, or to standard output."""
        with ExitStack() as resources:
            tables = [
                table
                for path in paths
                for table in open_tables(path, wanted.is_text_name, resources, options)
            ]
            sources = choose_sources(tables, wanted, self.say)
            names = self.predictor.keys if format == "jsonl" else self._columns
            self._taken = {name.lower() for name in (*names, "error")}
            self._taken |= {SOURCE_FILE} if len(sources) > 1 else set()
            batches = resources.enter_context(
                closing(run_jobs(self.predictor, self._jobs(sources, wanted), processes))
            )
            found = chain.from_iterable(zip(*batch, strict=True) for batch in batches)
            bar = resources.enter_context(
                tqdm(found, unit=" rows", disable=not progress, leave=False)
            )
            results = ((fields, result | error) for (fields, error), result in bar)
            rows = (fields | result for fields, result in results)
            if output is None:
                write_json_lines(sys.stdout.buffer, rows)
                sys.stdout.flush()
                return
            with atomic_write(output) as draft:
                if format in TABLE_WRITERS:
                    columns = self._find_columns(sources)
                    TABLE_WRITERS[format](draft, self._flatten(results), columns)
                else:
                    with draft.open("wb") as stream:
                        write_json_lines(stream, rows)

    def _jobs(self, sources: Sequence[Source], wanted: Wanted) -> Iterator[Job]:
        unread = Counter[str]()
        for table, row, columns in follow_rows(sources, wanted, unread):
            texts, error = find_texts(row.fields, columns), row.error
            if any(len(text) > LONGEST_TEXT for text in texts.values()):
                error = TOO_LONG
            if error:
                self.say(f"{table.name}, line {row.line}: {error}")
            self.rows, self.broken_rows = self.rows + 1, self.broken_rows + bool(error)
            texts = {self._rename(name, row.fields): text for name, text in texts.items()}
            fields = self._fields(row.fields, table.name, len(sources))
            item = fields, {"error": f"line {row.line}: {error}"} if error else {}
            yield Job(item, Review({} if error else texts), count_characters(fields.values()))
        if unread:
            self.say(describe_unread(unread))

    def _fields(self, fields: Record, file: str, files: int) -> Record:
        renamed = {self._rename(name, fields): value for name, value in fields.items()}
        return {**renamed, SOURCE_FILE: file} if files > 1 else renamed

    def _rename(self, name: str, fields: Record) -> str:
        """Have a field make way for a result, whose name spreadsheets match in any case."""
        return make_way(name, fields) if name.lower() in self._taken else name

    def _find_columns(self, sources: Sequence[Source]) -> dict[str, set[type]]:
        """Read through the input for its columns, which a table's writer must know first."""
        columns = find_columns(
            self._fields(row.fields, table.name, len(sources))
            for table, _ in sources
            for row in table.rows()
        )
        return columns | {name: {kind} for name, kind in self._columns.items()}

    def _flatten(self, results: Iterable[tuple[Record, Result]]) -> Iterator[Record]:
        """Yield a row for each span, and one for each row of the input that has none."""
        for number, (fields, result) in enumerate(results, 1):
            scores = {f"score_{name}": score for name, score in result.get("scores", {}).items()}
            values = {**result, **scores, "row_number": number}
            spans: list[Record] = result.get("spans") or [{}]
            for span, cells in zip(spans, repeat_fields(fields), strict=False):
                values |= {**span, "span": span.get("text"), "span_label": span.get("label")}
                yield cells | {name: values.get(name) for name in self._columns}
