"""Running Python over a DataFrame of analysed rows, on the executors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow
from pyspark.sql import Column, DataFrame, Window, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StringType

from ...files.table import count_characters, take
from ..column_values import SAMPLED_ROWS
from ..columns import Columns, Wanted
from ..earlier import RESULT_FIELDS, Analysed, choose_earlier_columns, read_row
from ..identity import UNIQUE, group_key, group_name, identify
from ..remarks import draw, spelling
from ..tables import records

_ANY_LANGUAGE = "und"
_REVIEW = {
    "identity": pyarrow.int64(),
    "spelling": pyarrow.float64(),
    "group": pyarrow.string(),
    "group_key": pyarrow.string(),
}


def column(name: str) -> Column:
    """Refer to a column whose name may have dots."""
    return functions.col("`{}`".format(name.replace("`", "``")))


def numbered(df: DataFrame) -> DataFrame:
    """Rename the columns for `mapInArrow`, which would take the dot in a name for a path."""
    return df.toDF(*(f"_{index}" for index in range(len(df.columns))))


def readable(df: DataFrame) -> DataFrame:
    """Mend the strings that are not UTF-8, which Spark does not check and Python cannot read."""
    columns = (
        functions.make_valid_utf8(column(field.name)).alias(field.name)
        if isinstance(field.dataType, StringType)
        else column(field.name)
        for field in df.schema
    )
    return df.select(*columns)


def check_analysed(df: DataFrame) -> None:
    """Refuse a DataFrame that has no findings."""
    if "aspects" not in df.columns or "opinions" not in df.columns:
        raise ValueError("Pass the DataFrame that `add_aspects` returns, with all its columns.")


@contextmanager
def cached(df: DataFrame) -> Iterator[DataFrame]:
    """Keep a DataFrame for several passes, as each would otherwise run the model again."""
    is_ours = not (df.storageLevel.useMemory or df.storageLevel.useDisk)
    try:
        yield df.persist() if is_ours else df
    finally:
        if is_ours:
            df.unpersist()


def choose_columns(df: DataFrame, wanted: Wanted) -> Columns:
    """Choose the columns' roles from the first rows. The texts are all those with findings."""
    named = functions.explode(functions.concat(df["aspects.column"], df["opinions.column"]))
    judged = {row[0] for row in df.select(named).distinct().collect()}
    rows = (
        row.asDict(recursive=True) for row in readable(df).limit(SAMPLED_ROWS).toLocalIterator()
    )
    head = list(take(rows, SAMPLED_ROWS, lambda row: count_characters(row.values())))
    texts = wanted.texts or [name for name in df.columns if name in judged]
    return choose_earlier_columns(head, wanted._replace(text=texts))


def counted_reviews(
    df: DataFrame,
    columns: Columns,
    item: pyarrow.DataType,
    find_items: Callable[[Analysed], list[dict[str, Any]]],
) -> DataFrame:
    """Return the reviews that count, each as its `position`, `group`, `group_key` and `items`."""
    needed = {*RESULT_FIELDS, *columns.used, *(name.partition(".")[0] for name in columns.used)}
    narrow = readable(df.select([column(name) for name in df.columns if name in needed]))
    schema = pyarrow.schema({**_REVIEW, "items": pyarrow.list_(item)})
    describe = partial(_describe, narrow.columns, columns, find_items, schema)
    reviews = numbered(narrow).mapInArrow(describe, from_arrow_schema(schema))
    reviews = reviews.withColumn("position", functions.monotonically_increasing_id())
    position = functions.when(functions.col("identity") == UNIQUE, functions.col("position"))
    copies = Window.partitionBy("identity", position).orderBy("spelling", "position")
    return reviews.withColumn("copy", functions.row_number().over(copies)).where("copy = 1")


def _describe(
    names: list[str],
    columns: Columns,
    find_items: Callable[[Analysed], list[dict[str, Any]]],
    schema: pyarrow.Schema,
    batches: Any,
) -> Iterator[pyarrow.RecordBatch]:
    for batch in batches:
        reviews = []
        for values in records(batch.rename_columns(names)):
            row = read_row(values, columns, _ANY_LANGUAGE, keep_topics=True)
            if "language" in row.result:
                group = group_name(row.fields.get(columns.groups[0]) if columns.groups else None)
                review_id = row.fields.get(columns.id) if columns.id else None
                review = {
                    "identity": identify(row.texts.values(), review_id, [group]),
                    "spelling": spelling(list(map(draw, row.remarks))),
                    "group": group,
                    "group_key": group_key(group),
                    "items": find_items(row),
                }
                reviews.append(review)
        yield pyarrow.RecordBatch.from_pylist(reviews, schema)
