"""Excel and OpenDocument workbooks."""

import re
import string
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from .grid import Record, grid_table, stated_header
from .header import find_header
from .table import HEAD_ROWS, IsName, Table, unread_table
from .text import Opener

LARGEST_WORKBOOK = 1_000_000_000
"""Bytes, unpacked. A workbook is read into memory."""

_GREATEST_EXPANSION = 100
_SMALL_WORKBOOK = 100_000_000  # Bytes, unpacked.
_SPARE_CELLS = 5_000_000  # That a sheet may span, beyond 20 for each one with a value.
_SHORT_STRING = 150  # Bytes. Copies of it take little more than their cells do.
_DIGITS, _LETTERS = string.digits.encode(), string.ascii_uppercase.encode()
_CELL = re.compile(rb' r="([A-Z]+\d+)"[^>/]*>')  # An empty cell ends in "/>".
_SHARED_CELL = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^>]*)?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')


def read_workbook(
    name: str, open_bytes: Opener, is_name: IsName, header_row: int | None
) -> Iterator[Table]:
    """Yield a table for each sheet that has cells. Hidden sheets are left out."""
    with open_bytes() as stream:
        if zipfile.is_zipfile(stream):
            _check_size(zipfile.ZipFile(stream))
        stream.seek(0)
        sheets = _load_sheets(stream)
    for title, sheet in sheets.items():
        full_name = f"{name}:{title}" if len(sheets) > 1 else name
        if sheet is None:
            yield unread_table(full_name, "it is hidden")
        else:
            yield _sheet_table(full_name, sheet, is_name, header_row)


def _load_sheets(stream: IO[bytes]) -> dict[str, CalamineSheet | None]:
    """Return the sheets that have cells, by title, with None for a hidden one."""
    sheets: dict[str, CalamineSheet | None] = {}
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        for details in workbook.sheets_metadata:
            if details.visible != SheetVisibleEnum.Visible:
                sheets[details.name] = None
            elif (sheet := workbook.get_sheet_by_name(details.name, load_merged_cells=False)).start:
                sheets[details.name] = sheet
    except PasswordError as error:
        raise ValueError("it has a password; save it without one") from error
    except CalamineError as error:
        raise ValueError(f"it is not a readable workbook ({error})") from error
    return sheets


def _sheet_table(name: str, sheet: CalamineSheet, is_name: IsName, header_row: int | None) -> Table:
    grid, empty_rows = sheet.to_python(preserve_errors=True), (sheet.start or (0, 0))[0]
    head = [_plain_cells(cells) for cells in grid[: max(HEAD_ROWS, (header_row or 0) + 1)]]
    if header_row is None:
        header = find_header(head, is_name)
    else:
        header = stated_header(header_row and (header_row - empty_rows or -1), head)
    return grid_table(name, partial(_records, grid, empty_rows + 1), head, header)


def _records(grid: list[list[Any]], first_line: int) -> Iterator[Record]:
    for line, cells in enumerate(grid, first_line):
        yield Record(line, _plain_cells(cells) if cells.count("") < len(cells) else [])


def _plain_cells(cells: list[Any]) -> list[Any]:
    """Return 5 for the 5.0 that a workbook stores, and an error as it is shown, such as #NAME?."""
    return [cell if type(cell) is str else _plain_cell(cell) for cell in cells]


def _plain_cell(cell: Any) -> Any:
    if type(cell) is float:
        return int(cell) if cell.is_integer() else cell
    return cell.value if type(cell) is CellError else cell


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that would take far more memory than its size suggests.

    Calamine allocates a sheet's whole rectangle and copies a shared string into each of its cells.
    If memory runs out it aborts the process, so both must be measured first.
    """
    members = archive.infolist()
    packed = sum(member.compress_size for member in members)
    limit = min(max(_GREATEST_EXPANSION * packed, _SMALL_WORKBOOK), LARGEST_WORKBOOK)
    size = sum(member.file_size for member in members)
    if size <= limit:
        names = archive.namelist()
        shared = (archive.read(name) for name in names if name.lower().endswith("strings.xml"))
        lengths = [len(entry) for part in shared for entry in _SHARED_END.split(part)]
        for name in names:
            if name == "content.xml":
                size += _measure_ods(archive.read(name))
            elif name.endswith(".xml") and "sheets/" in name:
                size += _measure_sheet(archive, name, lengths)
    if size > limit:
        raise ValueError(f"it unpacks to over {limit:,} bytes; save it as CSV, which has no limit")


def _measure_sheet(archive: zipfile.ZipFile, name: str, shared_lengths: list[int]) -> int:
    """Check the span of a sheet's values, and return the bytes that its shared strings take."""
    columns: set[bytes] = set()
    rows: set[int] = set()
    uses: Counter[bytes] = Counter()
    count, has_long_strings = 0, max(shared_lengths, default=0) > _SHORT_STRING
    with archive.open(name) as stream:
        # A cell that is cut in two here is missed, which can only be one in many thousands.
        while chunk := stream.read(4_000_000):
            cells = b" ".join(_CELL.findall(chunk))
            columns.update(cells.translate(None, _DIGITS).split())
            numbers = cells.translate(None, _LETTERS).split()
            rows.update(map(int, set(numbers)))
            count += len(numbers)
            if has_long_strings:
                uses.update(_SHARED_CELL.findall(chunk))
    if count:
        last = max(columns, key=_column_number)
        width = _column_number(last) - min(map(_column_number, columns)) + 1
        place = f"column {last.decode()} and row {max(rows):,}"
        _check_span(width * (max(rows) - min(rows) + 1), count, place)
    used = ((int(index), times) for index, times in uses.items())
    return sum(shared_lengths[i] * times for i, times in used if i < len(shared_lengths))


def _measure_ods(content: bytes) -> int:
    """Check the span of each sheet's values, and return the bytes that repeated cells take."""
    size = row = column = width = count = 0
    row_repeats, cell_repeats, cell_start = 1, 0, 0
    for tag in _ODS_TAG.finditer(content):
        size += cell_repeats * (tag.start() - cell_start)
        cell_repeats, attributes = 0, tag[2] or b""
        repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
        if tag[1] == b"table":
            row = width = 0
        elif tag[1] == b"table-row":
            row, column, row_repeats = row + repeats, 0, repeats
        else:
            column += repeats
            if b"value" in attributes or not attributes.endswith(b"/"):
                width, count = max(width, column), count + 1
                cell_repeats, cell_start = repeats * row_repeats - 1, tag.start()
                _check_span(width * row, count, f"column {width:,} and row {row:,}")
    return size + cell_repeats * (len(content) - cell_start)


def _check_span(cells: int, values: int, place: str) -> None:
    if cells > _SPARE_CELLS + 20 * values:
        raise ValueError(
            f"a sheet that is nearly empty reaches {place}; delete its stray cells, or save the "
            "table as CSV"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
