"""What `analyze` takes, as tables: paths, texts, mappings, and other libraries' data frames.

The libraries are known by their methods, so none is imported.
"""

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from ..files.sources import open_tables
from ..files.table import IsName, ReadOptions, Row, Table, is_missing

_NAME = "the data"
_ARROW_ROWS = 1000
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xlsx", ".parquet", ".gz", ".zip")
_PLAIN = (str, bool, int, float, bytes, Decimal, datetime.date, datetime.time, datetime.timedelta)
_TAKES = "texts, mappings, a pandas, polars or Arrow table, a dataset, or paths"

Records = Callable[[], Iterable[Any]]


def find_paths(data: Any) -> list[Path]:
    """Return the files that `data` names, if it does. A string in a list is always a text."""
    if isinstance(data, str | os.PathLike):
        if isinstance(data, str) and data != "-" and not os.path.exists(data):  # noqa: PTH110
            raise ValueError(
                f"There is no file {data[:200]!r}. To analyse one text, put it in a list."
            )
        return [Path(data)]
    if not isinstance(data, list | tuple) or not data:
        return []
    if all(isinstance(item, os.PathLike) for item in data):
        return list(map(Path, data))
    if all(isinstance(item, str) and _names_a_file(item) for item in data):
        raise ValueError("Strings in a list are texts. To read these files, make each a Path.")
    return []


def _names_a_file(text: str) -> bool:
    return text.lower().endswith(_TABLE_SUFFIXES) and os.path.isfile(text)  # noqa: PTH113


def open_input(
    data: Any, is_name: IsName, resources: ExitStack, options: ReadOptions
) -> list[Table]:
    """Return the tables in `data`, readable until `resources` closes."""
    if paths := find_paths(data):
        return [table for path in paths for table in open_tables(path, is_name, resources, options)]
    if options != ReadOptions():
        raise ValueError("`header_row`, `records` and `encoding` are only for reading files.")
    records = _find_records(data)
    return [Table(_NAME, lambda: map(Row, count(1), map(_to_fields, records())))]


def _find_records(data: Any) -> Records:
    """Return a function that goes through the rows from the start."""
    if hasattr(data, "sparkSession"):
        raise ValueError("For a Spark DataFrame, use `spacy_cnn.reviews.spark.add_aspects`.")
    if isinstance(data, Mapping):
        return _from_columns(data)
    if hasattr(data, "itertuples"):
        return _from_pandas(data)
    if hasattr(data, "collect_schema"):  # A polars frame, lazy or not.
        frame = data.lazy().collect()
        return lambda: frame.iter_rows(named=True)
    if hasattr(data, "schema") and hasattr(data, "slice"):  # An Arrow table or batch.
        starts = range(0, len(data), _ARROW_ROWS)
        return lambda: (row for at in starts for row in data.slice(at, _ARROW_ROWS).to_pylist())
    if hasattr(data, "read_all"):  # An Arrow stream.
        return _find_records(data.read_all())
    if hasattr(data, "with_format") and hasattr(data, "__len__"):  # A Hugging Face dataset.
        return lambda: data.with_format(None)
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise ValueError(f"Pass {_TAKES}, not {type(data).__name__}.")
    values, name = _to_list(data), getattr(data, "name", None)
    if name and isinstance(name, str) and hasattr(data, "to_list"):  # A series.
        return lambda: ({name: value} for value in values)
    return lambda: values


def _to_list(values: Any) -> list[Any]:
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def _from_columns(data: Mapping[Any, Any]) -> Records:
    if any(hasattr(values, "with_format") for values in data.values()):
        raise ValueError(f"Pass one split of the dataset, such as data[{next(iter(data))!r}].")
    if any(isinstance(item, str) or not isinstance(item, Iterable) for item in data.values()):
        raise ValueError("A mapping must hold a list for each column. Put one review in a list.")
    columns = {name: _to_list(values) for name, values in data.items()}
    if len(set(map(len, columns.values()))) > 1:
        raise ValueError("The columns have different lengths.")
    return lambda: (
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    )


def _from_pandas(frame: Any) -> Records:
    """Read the columns, and any named index, as dates often are."""
    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    names = list(map(str, frame.columns))
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Two columns are named {repeated[0]!r}. Rename one.")
    return lambda: (
        dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None)
    )


def _to_fields(record: Any) -> dict[str, Any]:
    if isinstance(record, Mapping):
        return _to_plain(record)
    if isinstance(record, os.PathLike):
        raise ValueError("Pass paths in a list of their own.")
    if not (isinstance(record, str | int | float) or is_missing(record)):
        raise ValueError(f"Each review is a text or a mapping, not a {type(record).__name__}.")
    return {"text": _to_plain(record)}


def _to_plain(value: Any) -> Any:
    """Return a value as a file would give it: None if it is missing, and of no library's type."""
    if type(value) is str:
        return value
    if isinstance(value, Mapping):
        return {str(name): _to_plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_to_plain, value))
    if is_missing(value):
        return None
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime(warn=False)
    if hasattr(value, "tolist"):
        return _to_plain(value.tolist())
    return value if type(value) in (*_PLAIN, datetime.datetime) else str(value)
