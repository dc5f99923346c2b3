"""Topics and themes on Spark: found on a sample by the driver, and assigned by the executors."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow
import torch
from pyspark.sql import DataFrame, Window, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from ...files.output import check_outputs
from ...themes import SAMPLE_SIZE, Remark, Themes, find_themes, verdicts
from ..columns import Columns, Wanted
from ..earlier import Analysed
from ..outlines import Topics, choose_encoder, load_outline
from ..remarks import draw, find_remarks, sampling_order
from .aspects import ASPECT, OPINION, SPAN
from .frames import (
    cached,
    check_analysed,
    choose_columns,
    column,
    counted_reviews,
    numbered,
    readable,
)

_LABELS = {"topic": pyarrow.string(), "theme": pyarrow.string()}
_LINKED = {"opinions": pyarrow.list_(pyarrow.struct(SPAN | _LABELS))}
_FINDINGS = pyarrow.schema(
    {
        "aspects": pyarrow.list_(pyarrow.struct(ASPECT | _LINKED | _LABELS)),
        "opinions": pyarrow.list_(pyarrow.struct(OPINION | _LABELS)),
    }
)
_TOPICS = pyarrow.field("topics", pyarrow.map_(pyarrow.string(), pyarrow.string()))
_REMARK = {
    "polarity": pyarrow.string(),
    "is_request": pyarrow.bool_(),
    **dict.fromkeys(("term", "opinion", "clause", "passage"), pyarrow.string()),
}


def add_themes(
    df: DataFrame,
    *,
    topics: Topics | None = None,
    save_topics: str | os.PathLike[str] | None = None,
    lang: str = "en",
) -> DataFrame:
    """Give the aspects and opinions of `add_aspects`' DataFrame their `topic` and `theme`.

    The themes are found at once, so cache `df`, or the result will run the model a second time.
    `topics` is a topics file or a mapping, and adds the column `topics`.
    """
    check_analysed(df)
    if topics is not None and "topics" in map(str.lower, df.columns):
        raise ValueError("The DataFrame already has 'topics'. Rename it, to make way for ours.")
    if save_topics is not None:
        read = [Path(topics)] if isinstance(topics, str | os.PathLike) else []
        check_outputs([Path(save_topics)], read)
    with cached(df):
        columns = choose_columns(df, Wanted())
        themes = _find(df, columns, topics, lang)
    if save_topics is not None:
        themes.save(Path(save_topics))
    return _assign(df, columns, themes, with_verdicts=topics is not None)


def with_themes(df: DataFrame, columns: Columns, topics: Topics | None, lang: str) -> DataFrame:
    """Return rows with the themes that they have, or with new ones if they lack any or `topics`."""
    if topics is None and "topic" in df.select(functions.inline("aspects")).columns:
        return df
    return _assign(df, columns, _find(df, columns, topics, lang), with_verdicts=False)


def stream_with_themes(
    df: DataFrame, wanted: Wanted, topics: Topics | None, lang: str
) -> Iterator[dict[str, Any]]:
    """Bring the rows to the driver a partition at a time, once the executors have given themes."""
    check_analysed(df)
    with cached(df):
        themed = readable(with_themes(df, choose_columns(df, wanted), topics, lang))
        for row in themed.toLocalIterator(prefetchPartitions=True):
            yield row.asDict(recursive=True)


def _find(df: DataFrame, columns: Columns, topics: Topics | None, lang: str) -> Themes:
    """Find themes in the sample that `analyze` would take of the same rows."""
    outline = load_outline(topics)
    item = pyarrow.struct({**_REMARK, "draw": pyarrow.float64()})
    remarks = counted_reviews(df, columns, item, _list_remarks).select(functions.inline("items"))
    repeats = functions.row_number().over(Window.partitionBy("draw").orderBy("draw")) - 1
    queue = remarks.withColumn("place", sampling_order(functions.col("draw"), repeats))
    sample = queue.orderBy("place", "draw").limit(SAMPLE_SIZE).select(*_REMARK).collect()
    encoder = choose_encoder(_count_languages(df, lang), outline, None)
    return find_themes([Remark(*row) for row in sample], encoder, outline)


def _count_languages(df: DataFrame, lang: str) -> dict[str, int]:
    """Count the rows of each language. Without verdicts, any `language` is the user's own."""
    if not {"language", "verdict"} <= set(df.columns):
        return {lang: 1}
    return dict(df.where("language is not null").groupBy("language").count().collect())


def _list_remarks(row: Analysed) -> list[dict[str, Any]]:
    return [{**remark._asdict(), "draw": draw(remark)} for remark in row.remarks]


def _assign(df: DataFrame, columns: Columns, themes: Themes, *, with_verdicts: bool) -> DataFrame:
    shared = df.sparkSession.sparkContext.broadcast(themes)
    schema = _FINDINGS.append(_TOPICS) if with_verdicts else _FINDINGS
    names = df.columns
    kept = [index for index, name in enumerate(names) if name not in schema.names]
    texts = [name for name in columns.analysed if name in names]

    def run(batches: Any) -> Iterator[pyarrow.RecordBatch]:
        torch.set_num_threads(1)  # Spark starts a worker for each core.
        for received in batches:
            batch = received.rename_columns(names)
            found = pyarrow.RecordBatch.from_pylist(_label(batch, texts, shared.value), schema)
            yield pyarrow.RecordBatch.from_arrays(
                [*batch.select(kept).columns, *found.columns],
                [*received.select(kept).schema.names, *schema.names],
            )

    source = numbered(df)
    fields = [*(source.schema[index] for index in kept), *from_arrow_schema(schema)]
    labelled = source.mapInArrow(run, StructType(fields))
    labelled = labelled.toDF(*(names[index] for index in kept), *schema.names)
    return labelled.select(*map(column, dict.fromkeys([*names, *schema.names])))


def _label(batch: pyarrow.RecordBatch, texts: list[str], themes: Themes) -> list[dict[str, Any]]:
    """Return each row's findings with their topics and themes, and its verdict on each topic."""
    rows = batch.select(_FINDINGS.names).to_pylist()
    cells = {name: batch[name].cast(pyarrow.binary()).to_pylist() for name in texts}
    remarks = []
    for index, row in enumerate(rows):
        written = {name: (cells[name][index] or b"").decode(errors="replace") for name in texts}
        remarks += find_remarks(written, row)
    findings = chain.from_iterable((*row["aspects"], *row["opinions"]) for row in rows)
    for finding, assignment in zip(findings, themes.assign(remarks), strict=True):
        for span in (finding, *finding.get("opinions", ())):
            span["topic"], span["theme"] = assignment.topic, assignment.theme
    for row in rows:
        pairs = [(found["topic"], found["polarity"]) for found in row["aspects"] + row["opinions"]]
        row["topics"] = list(verdicts(themes.named_topics, pairs).items())
    return rows
