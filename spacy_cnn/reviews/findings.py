"""What `analyze` returns."""

import datetime
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow

from ..files.output import check_outputs
from ..report.overview import describe, describe_in_html
from ..report.summary import Summary
from .exports import choose_format, export, result_rows
from .tables import Tables, join_texts

PathLike = str | os.PathLike[str]


class Findings:
    """The reviews, what they say and its themes, as PyArrow tables, exports and a report.

    A large analysis waits in temporary files, which go with this object. Exports and the report
    stream from there, while `reviews` and `judgements` are read into memory.
    """

    def __init__(
        self,
        tables: Tables,
        *,
        title: str,
        notes: list[str],
        inputs: Sequence[Path],
        split_date: datetime.date | None,
    ) -> None:
        """Use `analyze` to make one."""
        self.tables = tables
        self.title = title
        self.notes = notes
        """Which columns were used, and what was left out."""
        self._inputs = [path.resolve() for path in inputs if path.is_file()]
        self._split_date = split_date

    @cached_property
    def reviews(self) -> pyarrow.Table:
        """One row for each row of the input, in order."""
        table = self.tables.reviews.read()
        texts = [join_texts(chunk) for chunk in table["texts"].chunks]
        place = table.column_names.index("texts")
        return table.add_column(place, "text", pyarrow.chunked_array(texts, pyarrow.string()))

    @cached_property
    def judgements(self) -> pyarrow.Table:
        """One row for each aspect, each opinion with no term, and each category."""
        return self.tables.judgements.read()

    @property
    def themes(self) -> pyarrow.Table:
        """One row for each theme, commonest first."""
        return self.tables.themes

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield each input row with its results, as JSON Lines hold them."""
        return result_rows(self.tables)

    def write(self, path: PathLike, format: str | None = None, *, processes: int = 1) -> None:
        """Export as jsonl, csv, xlsx, parquet or label-studio. The path "-" is standard output."""
        file = None if str(path) == "-" else self._check(path)
        export(self.tables, file, choose_format(file, format), processes)

    def report(
        self, path: PathLike, *, title: str | None = None, split_date: datetime.date | None = None
    ) -> list[str]:
        """Write the HTML report, and return its messages on what it used and left out."""
        from ..report.page import write_report

        split = split_date or self._split_date
        return write_report(self._check(path), self._summary, title or self.title, split=split)

    def save_topics(self, path: PathLike) -> None:
        """Write the topics and themes, to edit and pass as `topics`."""
        assert self.tables.model is not None
        self.tables.model.save(self._check(path))

    def __repr__(self) -> str:
        """Account for every row, and list the top themes."""
        return "\n".join(describe(self._summary))

    def _repr_html_(self) -> str:
        return describe_in_html(self._summary, self.notes)

    @cached_property
    def _summary(self) -> Summary:
        return Summary(self.tables)

    def _check(self, path: PathLike) -> Path:
        check_outputs([Path(path)], [file for file in self._inputs if file.exists()])
        return Path(path)
