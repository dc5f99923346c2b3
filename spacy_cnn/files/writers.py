"""Writing rows as JSON Lines, CSV, Excel or Parquet. Text stays text in all of them."""

import base64
import codecs
import csv
import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

Columns = Mapping[str, set[type]]
"""Each column's name, and the types of its values."""

Rows = Iterable[Mapping[str, Any]]

_FORMULA = re.compile(r"[\t\r]|\s*(?![-+]?[\d.,]+%?$|[-+]$)[-+=@]")
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_SHEET_COLUMNS = 16_384
_FIRST_DAY = datetime.date(1900, 3, 1).toordinal()  # Excel has no earlier dates, or has them wrong.
_EXACT_INTEGER = 10**15


def _plain(value: Any) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode


def to_json(value: Any) -> bytes:
    """Encode a value as strict JSON, in which NaN becomes null."""
    try:
        text = _encode(value)
    except ValueError:
        text = _encode(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None))
    return text.encode("utf-8", "backslashreplace")  # Half an emoji becomes its JSON escape again.


def write_json_lines(stream: IO[bytes], rows: Rows) -> None:
    """Write one object a line."""
    for row in rows:
        stream.write(to_json(row) + b"\n")


def write_csv(path: Path, rows: Rows, columns: Columns) -> None:
    """Write CSV for spreadsheets: with a byte-order mark, and an apostrophe before any formula."""
    with path.open("wb") as stream:
        stream.write(codecs.BOM_UTF8)
        write_csv_rows(stream, chain([{name: name for name in columns}], rows), columns)


def write_csv_rows(stream: IO[bytes], rows: Rows, columns: Columns) -> None:
    """Write the lines of a CSV file that follow its header."""

    def cell(value: Any) -> Any:
        if value is None or type(value) is int:
            return value
        text = to_text(value)
        return f"'{text}" if _FORMULA.match(text) else text

    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerows([cell(row.get(name)) for name in columns] for row in rows)


def write_excel(path: Path, rows: Rows, columns: Columns) -> None:
    """Write a workbook, going on to another sheet when one is full."""
    import xlsxwriter

    if len(columns) > _SHEET_COLUMNS:
        raise ValueError(
            f"There are {len(columns):,} columns, and Excel allows {_SHEET_COLUMNS:,}. Write CSV "
            "or Parquet instead."
        )
    options = {"constant_memory": True, "use_zip64": True, "default_date_format": "yyyy-mm-dd"}
    # Its temporary files are larger than the workbook, so they go on the disk chosen for that.
    folder = None if path.exists() and not path.is_file() else path.parent
    with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        workbook = xlsxwriter.Workbook(path, {**options, "tmpdir": scratch})
        with_time = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

        def add_sheet() -> Any:
            sheet = workbook.add_worksheet()
            sheet.freeze_panes(1, 0)
            for x, name in enumerate(columns):
                sheet.write_string(0, x, to_text(name))
            return sheet

        sheet = add_sheet()
        for number, row in enumerate(rows):
            if number and number % _SHEET_ROWS == 0:
                sheet = add_sheet()
            for x, name in enumerate(columns):
                value: Any = row.get(name)
                y = number % _SHEET_ROWS + 1
                if _is_native_to_excel(value):
                    sheet.write(
                        y, x, value, with_time if type(value) is datetime.datetime else None
                    )
                elif (text := to_text(value)) and sheet.write_string(y, x, text):
                    raise ValueError(
                        f"A value of {name!r} is over Excel's {_CELL_CHARACTERS:,} characters a "
                        "cell. Write CSV or Parquet instead."
                    )
        workbook.close()


def _is_native_to_excel(value: Any) -> bool:
    """Tell a number or a date that Excel can hold exactly. All else is written as text."""
    if type(value) in (datetime.date, datetime.datetime):
        return value.toordinal() >= _FIRST_DAY and not getattr(value, "tzinfo", None)
    return type(value) in (bool, int, float) and abs(value) < _EXACT_INTEGER


def write_parquet(path: Path, rows: Rows, columns: Columns) -> None:
    """Write Parquet. A column of mixed or nested values becomes text."""
    import pyarrow
    from pyarrow import parquet

    known = {
        frozenset({bool}): pyarrow.bool_(),
        frozenset({int}): pyarrow.int64(),
        frozenset({float}): pyarrow.float64(),
        frozenset({int, float}): pyarrow.float64(),
        frozenset({bytes}): pyarrow.binary(),
        frozenset({datetime.date}): pyarrow.date32(),
        frozenset({datetime.datetime}): pyarrow.timestamp("us"),
    }
    schema = pyarrow.schema(
        {name: known.get(frozenset(types), pyarrow.string()) for name, types in columns.items()}
    )
    texts = {field.name for field in schema if field.type == pyarrow.string()}
    remaining: Iterator = iter(rows)
    with parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(remaining, 10_000)):
            values = {name: [row.get(name) for row in batch] for name in columns}
            values |= {
                name: [None if value is None else to_text(value) for value in values[name]]
                for name in texts
            }
            writer.write_table(pyarrow.table(values, schema))


def find_columns(rows: Rows) -> dict[str, set[type]]:
    """Return every column of the rows, in order of appearance, with its values' types."""
    columns: dict[str, set[type]] = {}
    for row in rows:
        for name, value in row.items():
            types = columns.setdefault(name, set())
            if (type(value) is int and abs(value) >= 2**53) or getattr(value, "tzinfo", None):
                types.add(Decimal)  # Exact only as text.
            elif value is not None:
                types.add(type(value))
    return columns


TABLE_WRITERS: dict[str, Callable[[Path, Rows, Columns], None]] = {
    "csv": write_csv,
    "xlsx": write_excel,
    "parquet": write_parquet,
}


def to_text(value: Any) -> str:
    """Spell a value as a cell of text: nested values as JSON, and dates as in ISO 8601."""
    if isinstance(value, str) and value.isascii():
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        return to_json(value).decode()
    return _plain(value).encode("utf-8", "backslashreplace").decode()
