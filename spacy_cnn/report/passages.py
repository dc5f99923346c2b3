"""The texts that the page holds, cleaned and masked, with the words of their judgements."""

from typing import NamedTuple

import numpy
import pyarrow
from pyarrow import compute

from ..text.cleaning import clean
from .masking import mask
from .queries import Label
from .summary import Summary

_USUAL_CONFIDENCE = 0.7  # For a judgement that comes from a rule.


class Marks(NamedTuple):
    """Each term and opinion, in the order of the texts. Offsets count a passage's characters."""

    passages: numpy.ndarray
    starts: numpy.ndarray
    ends: numpy.ndarray
    labels: numpy.ndarray
    """Indices into the summary's labels."""
    confidences: numpy.ndarray

    def find(self, passage: int) -> slice:
        """Return where a passage's marks lie."""
        bounds = numpy.array([passage, passage + 1], self.passages.dtype)
        return slice(*self.passages.searchsorted(bounds))


class Passages(NamedTuple):
    """A passage is one of a row's texts, such as its title."""

    is_readable: numpy.ndarray
    """Which rows have their texts here."""
    rows: numpy.ndarray
    columns: list[str]
    texts: list[str]
    marks: Marks


def measure_texts(summary: Summary) -> int:
    """Return the bytes of all the rows' texts."""
    texts = (b["texts"].flatten().field("text") for b in summary.tables.reviews.batches(["texts"]))
    return sum(compute.sum(compute.binary_length(batch)).as_py() or 0 for batch in texts)


def read_passages(summary: Summary, rate: float) -> Passages:
    """Read the texts of a share of the rows, drawn at random but the same on every run."""
    tables = summary.tables
    is_readable = numpy.random.default_rng(0).random(len(summary.is_counted), "float32") < rate
    rows, columns, moved = [], [], {}
    texts: list[str] = []
    for batch in tables.reviews.batches(["review_number", "texts"]):
        batch = batch.filter(is_readable[batch["review_number"].to_numpy() - 1])
        entries, parents = batch["texts"].flatten(), compute.list_parent_indices(batch["texts"])
        rows += (batch["review_number"].take(parents).to_numpy() - 1).tolist()
        columns += entries.field("column").to_pylist()
        for text in entries.field("text").to_pylist():
            cleaned = clean(text)
            if not isinstance(cleaned.starts, range):
                moved[len(texts)] = numpy.array(cleaned.starts, "int32")
            texts.append(mask(cleaned.text.replace("\0", " ")))
    keys = {"row": pyarrow.array(rows, "int32"), "column": pyarrow.array(columns, "string")}
    index = pyarrow.table({**keys, "passage": numpy.arange(len(texts), dtype="int32")})
    marks = _read_marks(summary, is_readable, index)
    for passage, starts in moved.items():
        here = marks.find(passage)
        marks.starts[here] = starts.searchsorted(marks.starts[here])
        marks.ends[here] = starts.searchsorted(marks.ends[here])
    marks = Marks(*(array[marks.ends > marks.starts] for array in marks))
    return Passages(is_readable, numpy.array(rows, "int32"), columns, texts, marks)


def _read_marks(summary: Summary, is_readable: numpy.ndarray, index: pyarrow.Table) -> Marks:
    numbers = {label: number for number, label in enumerate(summary.labels)}
    names = ["review_number", "column", "start", "end", "opinions", "confidence", *Label._fields]
    parts = []
    for batch in summary.tables.counted_judgements(names):
        batch = batch.filter(is_readable[batch["review_number"].to_numpy() - 1])
        labels = zip(*(batch[name].to_pylist() for name in Label._fields), strict=True)
        judgements = pyarrow.table(
            {
                "row": compute.subtract(batch["review_number"], pyarrow.scalar(1, "int32")),
                "column": batch["column"],
                "label": pyarrow.array([numbers[Label.of(label)] for label in labels], "int32"),
                "confidence": batch["confidence"].fill_null(_USUAL_CONFIDENCE),
            }
        )
        opinions = batch["opinions"].combine_chunks()
        spans, owners = opinions.flatten(), judgements.take(compute.list_parent_indices(opinions))
        for table, start, end in (
            (judgements, batch["start"], batch["end"]),
            (owners, spans.field("start"), spans.field("end")),
        ):
            parts.append(table.append_column("start", start).append_column("end", end))
    marks = pyarrow.concat_tables(parts).join(index, ["row", "column"], join_type="inner")
    order = ("passage", "start", "end", "label", "confidence")
    marks = marks.sort_by([(name, "ascending") for name in order])
    return Marks(*(marks[name].to_numpy().copy() for name in order))
