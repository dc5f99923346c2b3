"""The findings tables, of which every export and figure is a query."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy
import pyarrow
from pyarrow import bool_, compute, date32, field, float32, float64, int32, list_, string, struct

from ..annotations.aspects import NEGATIVE, POSITIVE
from ..files.text import replace_surrogates
from ..themes import Themes
from .ratings import Scale
from .spool import Spool

POLARITIES = (POSITIVE, NEGATIVE)
"""Those that are counted."""

SPAN = struct([("text", string()), ("start", int32()), ("end", int32()), ("polarity", string())])
REVIEWS = pyarrow.schema(
    {
        "review_number": int32(),
        "id": string(),
        "source": string(),
        "texts": list_(struct([("column", string()), ("text", string())])),
        "date": date32(),
        "rating": float32(),
        "group": string(),
        "groups": list_(struct([("column", string()), ("name", string())])),
        "language": string(),
        "verdict": string(),
        "skipped": string(),
        "error": string(),
        "is_copy": bool_(),
        "is_counted": bool_(),
    }
)
JUDGEMENTS = pyarrow.schema(
    {
        "review_number": int32(),
        "aspect": string(),
        "opinion": string(),
        "category": string(),
        "polarity": string(),
        "request": bool_(),
        "topic": string(),
        "theme": string(),
        "clause": string(),
        "confidence": float64(),
        "column": string(),
        "start": int32(),
        "end": int32(),
        "opinions": list_(SPAN),
        "entity_label": string(),
        "entity_id": string(),
        "is_copy": bool_(),
    }
)
THEMES = pyarrow.schema(
    {
        "theme": string(),
        "topic": string(),
        "polarity": string(),
        "request": bool_(),
        "is_new": bool_(),
        "reviews": int32(),
        "share": float64(),
    }
)
INPUTS = pyarrow.schema([field("fields", pyarrow.binary())])
"""Each row's own fields, pickled, as they may have any names and types."""

Record = dict[str, Any]
Mentions = dict[tuple[Any, ...], numpy.ndarray]
"""For some names and a polarity, the sorted positions of the reviews with such a judgement."""


class TableBatch(NamedTuple):
    """The same reviews in each of the tables."""

    inputs: pyarrow.RecordBatch
    reviews: pyarrow.RecordBatch
    judgements: pyarrow.RecordBatch

    def join(self) -> Iterator[tuple[Record, Record, list[Record]]]:
        """Yield each row's own fields, its review, and its judgements."""
        by_review: dict[int, list[Record]] = {}
        for judgement in records(self.judgements):
            by_review.setdefault(judgement["review_number"], []).append(judgement)
        for fields, review in zip(_read_fields(self.inputs), records(self.reviews), strict=True):
            yield fields, review, by_review.get(review["review_number"], [])


@dataclass
class Tables:
    """Reviews, their judgements and their input, in batches that hold the same reviews in each."""

    reviews: Spool
    judgements: Spool
    inputs: Spool
    model: Themes | None
    """What assigned the topics and themes, unless the rows came with them."""
    by: list[str]
    """The input's columns that `groups` come from."""
    is_by_a_guess: bool
    """The user named none, and these are the likely ones."""
    has_categories: bool
    scale: Scale
    rating_notes: list[str]
    date_notes: list[str]
    date_problem: str | None
    """Why there are no dates, although the input has a column of them."""

    @cached_property
    def is_counted(self) -> numpy.ndarray:
        """Which reviews were analysed and are not copies. Shares are of these."""
        return self.reviews.read(["is_counted"]).column(0).to_numpy()

    def fields(self) -> Iterator[dict[str, Any]]:
        """Yield each row's own fields."""
        for batch in self.inputs.batches():
            yield from _read_fields(batch)

    def batches(self, review_columns: Sequence[str]) -> Iterator[TableBatch]:
        """Yield the three tables side by side, with some columns of the reviews."""
        reviews = self.reviews.batches(review_columns)
        return map(TableBatch, self.inputs.batches(), reviews, self.judgements.batches())

    def counted_judgements(self, columns: Sequence[str]) -> Iterator[pyarrow.Table]:
        """Yield, in batches, the praise and complaints of the reviews that are not copies."""
        names = list(dict.fromkeys([*columns, "polarity", "is_copy"]))
        for batch in self.judgements.batches(names):
            is_polar = compute.is_in(batch["polarity"], pyarrow.array(POLARITIES))
            yield pyarrow.table(batch.filter(compute.and_not(is_polar, batch["is_copy"])))

    def mentions(self, *names: str) -> Mentions:
        """Return which reviews praise, or complain of, each combination of some columns' values.

        The keys are those values, which may be None, and then the polarity.
        """
        columns = [*names, "polarity"]
        parts: dict[tuple[Any, ...], list[numpy.ndarray]] = {}
        for batch in self.counted_judgements([*columns, "review_number"]):
            groups = batch.group_by(columns, use_threads=False)
            found = groups.aggregate([("review_number", "distinct")])
            keys = zip(*(found[name].to_pylist() for name in columns), strict=True)
            for key, numbers in zip(keys, found["review_number_distinct"], strict=True):
                parts.setdefault(key, []).append(numpy.sort(numbers.values.to_numpy()) - 1)
        return {key: numpy.concatenate(parts.pop(key)) for key in list(parts)}

    @cached_property
    def themes(self) -> pyarrow.Table:
        """The model's themes, with the number and share of reviews of each, commonest first."""
        mentions, total = self.mentions("theme"), max(int(self.is_counted.sum()), 1)
        rows: list[dict[str, Any]] = []
        for theme in self.model.themes if self.model else ():
            count = len(mentions.get((theme.name, theme.polarity), ()))
            row = {"theme": theme.name, "topic": theme.topic, "polarity": theme.polarity}
            flags = {"request": theme.is_request, "is_new": theme.is_new}
            rows.append({**row, **flags, "reviews": count, "share": count / total})
        rows.sort(key=lambda row: (-row["reviews"], row["theme"], row["polarity"]))
        return pyarrow.Table.from_pylist(rows, THEMES)


def join_texts(texts: pyarrow.ListArray) -> pyarrow.StringArray:
    """Return each review's texts as one, with a line between them."""
    lists = pyarrow.ListArray.from_arrays(texts.offsets, texts.values.field("text"))
    return compute.binary_join(lists, "\n")


def to_batch(rows: list[dict[str, Any]], schema: pyarrow.Schema) -> pyarrow.RecordBatch:
    """Turn rows into columns."""
    try:
        structs = pyarrow.array(rows, struct(schema))
    except UnicodeEncodeError:
        structs = pyarrow.array(_encodable(rows), struct(schema))
    return pyarrow.RecordBatch.from_struct_array(structs)


def _encodable(value: Any) -> Any:
    """Replace the halves of emoji, which Arrow cannot hold, at any depth."""
    if isinstance(value, dict):
        return {name: _encodable(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return replace_surrogates(value) if isinstance(value, str) else value


def _read_fields(inputs: pyarrow.RecordBatch) -> Iterator[dict[str, Any]]:
    """Yield the own fields of each row in a batch of the input."""
    return map(pickle.loads, inputs.column(0).to_pylist())


def records(batch: pyarrow.RecordBatch) -> list[dict[str, Any]]:
    """Return a batch's rows, converting a column at a time, which is far quicker."""
    columns = (column.to_pylist() for column in batch.columns)
    names = batch.schema.names
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
