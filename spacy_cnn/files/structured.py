"""JSON, JSON Lines, Excel and Parquet."""

import json
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from .delimited import Lines
from .header import Header, find_header
from .table import HEAD_ROWS, IsName, Row, Table, to_row
from .text import Opener

LARGEST_JSON = 500_000_000
LARGEST_WORKBOOK = 1_000_000_000
"""Bytes, unpacked. These two formats are read whole; the others stream."""

DEEPEST = 100


def read_json_lines(name: str, lines: Lines) -> Table:
    """Read one JSON object, or string, a line."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines(), 1):
            try:
                if line.strip():
                    yield _json_row(number, json.loads(line))
            except (ValueError, RecursionError) as error:
                yield Row(
                    number,
                    {"raw": line.rstrip("\r\n")},
                    f"is not JSON ({getattr(error, 'msg', error)})",
                )

    return Table(name, rows)


def load_json(open_bytes: Opener, encoding: str) -> Any:
    """Read one JSON document."""
    with open_bytes() as stream:
        data = stream.read(LARGEST_JSON + 1)
    if len(data) > LARGEST_JSON:
        raise ValueError(
            f"it is over {LARGEST_JSON:,} bytes of JSON; save it as JSON Lines, which has no limit"
        )
    try:
        return json.loads(data.decode(encoding))
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error})") from None
    except RecursionError:
        raise ValueError(f"its JSON is nested over {DEEPEST} deep") from None


def read_json(name: str, document: Any, is_name: IsName) -> Table:
    """Read a list of records, an object that wraps one, pandas' columns, or a single record."""
    if _is_by_column(document):
        by_row: dict[str, dict[str, Any]] = {}
        for column, values in document.items():
            for key, value in values.items():
                by_row.setdefault(key, {})[column] = value
        document = list(by_row.values())
    elif isinstance(document, dict) and not any(
        is_name(key) and isinstance(value, str) for key, value in document.items()
    ):
        lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
        if len(lists) > 1:
            lists = {key: value for key, value in lists.items() if is_name(key)} or lists
        if len(lists) > 1:
            raise ValueError(
                f"it holds several lists ({', '.join(lists)}); save the reviews' list alone"
            )
        document = next(iter(lists.values()), document)
    records = document if isinstance(document, list) else [document]
    return Table(
        name, lambda: (_json_row(number, record) for number, record in enumerate(records, 1))
    )


def read_workbook(name: str, open_bytes: Opener, is_name: IsName) -> Iterator[Table]:
    """Read each sheet that has cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    with open_bytes() as stream:
        if (
            zipfile.is_zipfile(stream)
            and sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            > LARGEST_WORKBOOK
        ):
            raise ValueError(
                f"it unpacks to over {LARGEST_WORKBOOK:,} bytes; save it as CSV, which has no limit"
            )
        stream.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
            sheets = {
                title: workbook.get_sheet_by_name(title, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for title in workbook.sheet_names
            }
        except CalamineError as error:
            raise ValueError(f"it is not a readable workbook ({error})") from error
    sheets = {title: grid for title, grid in sheets.items() if grid}
    for title, grid in sheets.items():
        header = find_header(grid[:HEAD_ROWS], is_name)
        yield Table(
            f"{name}:{title}" if len(sheets) > 1 else name,
            partial(_sheet_rows, grid, header),
            header.is_given,
            header.titles,
            header=header.cells,
        )


def read_parquet(name: str, open_bytes: Opener) -> Table:
    """Read a Parquet file a batch at a time."""
    from pyarrow import parquet

    def rows() -> Iterator[Row]:
        with open_bytes() as stream:
            file = parquet.ParquetFile(stream)
            records = (record for batch in file.iter_batches(1000) for record in batch.to_pylist())
            if any(column.logical_type.type == "DECIMAL" for column in file.schema):
                records = (_with_numbers(record) for record in records)
            yield from (Row(number, record) for number, record in enumerate(records, 1))

    return Table(name, rows)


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


def _is_by_column(document: Any) -> bool:
    columns = document.values() if isinstance(document, dict) else ()
    return bool(columns) and all(
        isinstance(column, dict) and all(map(str.isdigit, column)) for column in columns
    )


def _sheet_rows(grid: list[list[Any]], header: Header) -> Iterator[Row]:
    for number, cells in enumerate(grid[header.start :], header.start + 1):
        if cells.count("") < len(cells):
            # A workbook stores 5 as 5.0.
            cells = [
                int(cell) if isinstance(cell, float) and cell.is_integer() else cell
                for cell in cells
            ]
            if row := to_row(number, cells, header.names):
                yield row


def _json_row(number: int, record: Any) -> Row:
    level = [record]
    for _ in range(DEEPEST):
        level = [
            item
            for value in level
            if isinstance(value, dict | list)
            for item in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            break
    else:
        raise ValueError(f"record {number} is nested over {DEEPEST} deep")
    if isinstance(record, dict):
        return Row(number, record)
    return (
        Row(number, {"text": record})
        if isinstance(record, str)
        else Row(number, {"raw": record}, "is not a JSON object")
    )
