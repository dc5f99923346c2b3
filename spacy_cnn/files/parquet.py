"""Parquet files, read a batch at a time into plain Python values."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, count, repeat
from typing import IO, Any

import numpy
import pyarrow
from pyarrow import parquet, types

from .table import HELD_CHARACTERS, Row, Table, make_row
from .text import Opener

_BATCH_ROWS = 1000
_BYTES_A_VALUE = 16
_GREATEST_EXPANSION = 100
_SMALL_GROUP = 200_000_000  # Bytes, unpacked.


def read_parquet(name: str, open_bytes: Opener) -> Table:
    """Read a Parquet file. Times are cut to microseconds, which is all that Python's hold."""

    def rows() -> Iterator[Row]:
        with open_bytes() as stream:
            records = chain.from_iterable(_batches(stream))
            yield from map(make_row, zip(count(1), records, repeat(None)))

    return Table(name, rows)


def _batches(stream: IO[bytes]) -> Iterator[Iterable[dict[str, Any]]]:
    file = parquet.ParquetFile(stream, pre_buffer=False, coerce_int96_timestamp_unit="us")
    schema = pyarrow.schema(map(_without_nanoseconds, file.schema_arrow))
    has_decimals = any(column.logical_type.type == "DECIMAL" for column in file.schema)
    for group in range(file.num_row_groups):
        size = min(HELD_CHARACTERS // _estimate_row_size(stream, file, group), _BATCH_ROWS)
        if not size:
            raise ValueError(f"its rows unpack to over {HELD_CHARACTERS:,} bytes each")
        for batch in file.iter_batches(size, [group]):
            if batch.schema != schema:
                batch = batch.cast(schema, safe=False)
            records = _to_records(batch)
            yield map(_with_numbers, records) if has_decimals else records


def _to_records(batch: pyarrow.RecordBatch) -> Iterable[dict[str, Any]]:
    """Convert a batch. PyArrow is quickest with a struct, whose names must differ."""
    names = batch.schema.names
    if len(set(names)) == len(names) and not any(map(_has_plain_times, batch.columns)):
        return batch.to_struct_array().to_pylist()
    return map(dict, map(zip, repeat(names), zip(*map(_to_list, batch.columns), strict=True)))


def _has_plain_times(array: pyarrow.Array) -> bool:
    return types.is_timestamp(array.type) and not array.type.tz and not array.null_count


def _to_list(array: pyarrow.Array) -> list[Any]:
    """Convert a column. NumPy makes datetimes many times faster than PyArrow, but has no zones."""
    if _has_plain_times(array):
        # `to_numpy` would import pandas, where that is installed.
        end = array.offset + len(array)
        times = numpy.frombuffer(array.buffers()[1], f"datetime64[{array.type.unit}]", end)
        return times[array.offset :].tolist()
    return array.to_pylist()


def _estimate_row_size(stream: IO[bytes], file: parquet.ParquetFile, index: int) -> int:
    """Estimate the bytes in a row of a group.

    A file stores a repeated value once, so its size says little of the size of its rows.
    """
    group = file.metadata.row_group(index)
    chunks = [group.column(x) for x in range(group.num_columns)]
    packed = sum(chunk.total_compressed_size for chunk in chunks)
    if group.total_byte_size > max(_GREATEST_EXPANSION * packed, _SMALL_GROUP):
        raise ValueError(f"a group of its rows unpacks to over {_SMALL_GROUP:,} bytes")
    values = _BYTES_A_VALUE * sum(chunk.num_values for chunk in chunks)
    size = (group.total_byte_size + values) // max(group.num_rows, 1) + 1
    if size > HELD_CHARACTERS or not group.num_rows:
        return size
    most_values = max((chunk.num_values for chunk in chunks), default=0) // group.num_rows
    at_worst = size + most_values * sum(chunk.total_uncompressed_size for chunk in chunks)
    if at_worst * group.num_rows <= HELD_CHARACTERS:
        return at_worst
    strings = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    encoded = parquet.ParquetFile(stream, metadata=file.metadata, read_dictionary=strings)
    first = next(encoded.iter_batches(1, [index]))
    return size + most_values * sum(map(_longest_repeated, first.columns))


def _longest_repeated(array: pyarrow.Array) -> int:
    """Return the lengths of the longest strings in an array's dictionaries, added up."""
    if types.is_struct(array.type):
        return sum(map(_longest_repeated, array.flatten()))
    if not types.is_dictionary(array.type):
        return _longest_repeated(array.values) if hasattr(array, "values") else 0
    if array.type.value_type not in (pyarrow.string(), pyarrow.binary()):
        return 0
    strings = array.dictionary  # Importing pyarrow.compute would take longer than reading.
    if not len(strings):
        return 0
    offsets = numpy.frombuffer(strings.buffers()[1], "int32", strings.offset + len(strings) + 1)
    return int(numpy.diff(offsets).max())


def _without_nanoseconds(field: pyarrow.Field) -> pyarrow.Field:
    """Change nanoseconds to microseconds at any depth. Only pandas could convert the former."""
    old = field.type
    if types.is_struct(old):
        return field.with_type(pyarrow.struct(map(_without_nanoseconds, old)))
    if types.is_map(old):
        key, item = map(_without_nanoseconds, (old.key_field, old.item_field))
        return field.with_type(pyarrow.map_(key, item))
    if hasattr(old, "value_field"):
        item = _without_nanoseconds(old.value_field)
        return field if item == old.value_field else field.with_type(pyarrow.large_list(item))
    if getattr(old, "unit", None) != "ns":
        return field
    if types.is_timestamp(old):
        return field.with_type(pyarrow.timestamp("us", old.tz))
    return field.with_type(pyarrow.time64("us") if types.is_time(old) else pyarrow.duration("us"))


def _with_numbers(value: Any) -> Any:
    """Make decimals plain numbers, unless a float would lose some of their digits."""
    if isinstance(value, dict):
        return {key: _with_numbers(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_numbers(item) for item in value]
    if not isinstance(value, Decimal):
        return value
    if value.as_tuple().exponent == 0:
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else value
