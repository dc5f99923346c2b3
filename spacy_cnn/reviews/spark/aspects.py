"""Finding aspects and opinions on Spark's executors."""

import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow
import torch
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StringType, StructType
from spacy.language import Language

from ..analyzer import Analyzer
from .frames import numbered

NOT_UTF8 = "not UTF-8"

SPAN = {
    "text": pyarrow.string(),
    "start": pyarrow.int32(),
    "end": pyarrow.int32(),
    "polarity": pyarrow.string(),
}
_FINDING = SPAN | {"confidence": pyarrow.float64(), "column": pyarrow.string()}
OPINION = _FINDING | {"request": pyarrow.bool_()}
ASPECT = OPINION | {
    "opinions": pyarrow.list_(pyarrow.struct(SPAN)),
    "entity_label": pyarrow.string(),
    "entity_id": pyarrow.string(),
}
_FINDINGS = pyarrow.schema(
    {
        "aspects": pyarrow.list_(pyarrow.struct(ASPECT)),
        "opinions": pyarrow.list_(pyarrow.struct(OPINION)),
        "verdict": pyarrow.string(),
        "language": pyarrow.string(),
        "skipped": pyarrow.string(),
    }
)
_CATEGORY = {"category": pyarrow.string()} | _FINDING
_CATEGORIES = pyarrow.field("categories", pyarrow.list_(pyarrow.struct(_CATEGORY)))
_ROWS_AT_ONCE = 500

_loaded: dict[str, Analyzer] = {}  # Spark reuses its Python workers, and so they keep the model.


def add_aspects(
    df: DataFrame,
    text_column: str | Sequence[str] = "text",
    *,
    title_column: str | None = None,
    question_column: str | None = None,
    language_column: str | None = None,
    language: str | None = None,
    model: Language | str | Path | None = None,
    threshold: float | None = None,
) -> DataFrame:
    """Add the columns `aspects`, `opinions`, `verdict`, `language` and `skipped`, like `analyze`.

    `text_column` may be several, and `question_column` holds the question that a row answers.
    `language_column` states a row's language, as evidence, and `language` is that of all rows.
    An input column named `language` becomes `input_language`.
    `model` is a pipeline, or one's name or path on the driver, which is then broadcast. By default
    the bundled models are used. One that finds categories also adds `categories`.
    """
    text_columns = [text_column] if isinstance(text_column, str) else text_column
    names = [name for name in (title_column, *text_columns) if name is not None]
    for name in (*names, *filter(None, [question_column, language_column])):
        if name not in df.columns or not isinstance(df.schema[name].dataType, StringType):
            raise ValueError(
                f"The DataFrame has no string column {name!r}. Its columns: {df.columns}."
            )
    columns = {name: df.columns.index(name) for name in names}
    stated = [
        df.columns.index(name) if name else None for name in (question_column, language_column)
    ]
    df = df.withColumnRenamed("language", "input_language")
    analyzer = Analyzer.load(model, threshold, language=language)
    schema = _FINDINGS.append(_CATEGORIES) if analyzer.has_categories else _FINDINGS
    if taken := [name for name in df.columns if name.lower() in schema.names]:
        raise ValueError(
            f"The DataFrame already has {taken}. Rename them, to make way for the results."
        )
    shared = df.sparkSession.sparkContext.broadcast(analyzer)
    key = f"bundled {threshold} {language}" if model is None else uuid.uuid4().hex

    def run(batches: Any) -> Iterator[pyarrow.RecordBatch]:
        return _annotate(batches, _load(key, shared), columns, stated, schema)

    source = numbered(df)
    analysed = source.mapInArrow(run, StructType([*source.schema, *from_arrow_schema(schema)]))
    return analysed.toDF(*df.columns, *schema.names)


def _load(key: str, shared: Any) -> Analyzer:
    if key not in _loaded:
        torch.set_num_threads(1)  # Spark starts a worker for each core.
        _loaded.clear()
        _loaded[key] = shared.value
    return _loaded[key]


def _annotate(
    batches: Iterator[pyarrow.RecordBatch],
    analyzer: Analyzer,
    columns: dict[str, int],
    stated: list[int | None],
    schema: pyarrow.Schema,
) -> Iterator[pyarrow.RecordBatch]:
    for received in batches:
        for start in range(0, len(received), _ROWS_AT_ONCE):
            batch = received.slice(start, _ROWS_AT_ONCE)
            texts = [_read_bytes(batch, index) for index in columns.values()]
            reviews = [dict(zip(columns, row, strict=True)) for row in zip(*texts, strict=True)]
            results = _analyze(analyzer, reviews, *(_read_strings(batch, i) for i in stated))
            found = pyarrow.RecordBatch.from_pylist(results, schema)
            yield pyarrow.RecordBatch.from_arrays(
                [*batch.columns, *found.columns], [*batch.schema.names, *schema.names]
            )


def _read_bytes(batch: pyarrow.RecordBatch, index: int) -> list[bytes | None]:
    """Return a column of strings undecoded, as Spark does not check that they are UTF-8."""
    return batch.column(index).cast(pyarrow.binary()).to_pylist()


def _read_strings(batch: pyarrow.RecordBatch, index: int | None) -> list[str | None] | None:
    if index is None:
        return None
    return [data.decode(errors="replace") if data else None for data in _read_bytes(batch, index)]


def _analyze(
    analyzer: Analyzer,
    reviews: list[dict[str, bytes | None]],
    questions: list[str | None] | None,
    languages: list[str | None] | None,
) -> list[dict[str, Any]]:
    decoded, undecodable = [], []
    for index, review in enumerate(reviews):
        try:
            decoded.append({name: data.decode() for name, data in review.items() if data})
        except UnicodeDecodeError:
            decoded.append({})
            undecodable.append(index)
    results = analyzer(decoded, questions=questions, languages=languages)
    for index in undecodable:
        results[index] |= {"verdict": None, "language": None, "skipped": NOT_UTF8}
    return results
