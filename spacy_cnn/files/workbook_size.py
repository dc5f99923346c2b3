"""Refusing a workbook that would take far more memory than its size suggests.

Calamine allocates each sheet's whole rectangle and copies a shared string into each of its cells.
If memory runs out it aborts the process, so both must be measured first.
"""

import re
import string
import struct
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple
from zipfile import ZipFile, is_zipfile

LARGEST_WORKBOOK = 1_000_000_000
"""Bytes, unpacked. A workbook is read into memory."""

_GREATEST_EXPANSION = 100
_SMALL_WORKBOOK = 100_000_000  # Bytes, unpacked.
_CELLS_A_VALUE = 20
_SPARE_CELLS = 5_000_000  # That all the sheets may span, beyond their values' allowance.
_CHUNK = 100_000  # Bytes.

_DIGITS, _LETTERS = string.digits.encode(), string.ascii_uppercase.encode()
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_CELL = re.compile(rb' r="([A-Z]+\d+)"[^>/]*>')  # An empty cell ends in "/>".
_SHARED_CELL = re.compile(rb't="s"(?:><v>|[^>]*>\s*<(?:\w+:)?v>)(\d+)')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^>]*)?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')

# The types of records, from [MS-XLS] and [MS-XLSB] 2.3.
_XLS_END, _XLS_NUMBERS = 0x000A, 0x00BD
_XLS_VALUES = {0x0006, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E, _XLS_NUMBERS}
_XLSB_ROW, _XLSB_VALUES, _XLSB_SHARED_CELL, _XLSB_SHARED_STRING = 0, range(2, 12), 7, 19


class _Span(NamedTuple):
    """The rectangle around a sheet's values. Rows and columns are counted from 1."""

    cells: int
    values: int
    last_row: int
    last_column: int

    @property
    def spare_cells(self) -> int:
        return max(self.cells - _CELLS_A_VALUE * self.values, 0)


def check_size(stream: IO[bytes]) -> None:
    """Raise a ValueError if a workbook, in any format, is too large or too sparse to load."""
    spans = _measure_archive(ZipFile(stream)) if is_zipfile(stream) else _measure_xls(stream)
    if sum(span.spare_cells for span in spans) > _SPARE_CELLS:
        worst = max(spans, key=lambda span: span.spare_cells)
        raise ValueError(
            f"a sheet that is nearly empty reaches column {_column_letters(worst.last_column)} and "
            f"row {worst.last_row:,}; delete its stray cells, or save the table as CSV"
        )


def _measure_archive(archive: ZipFile) -> list[_Span]:
    members, spans = archive.infolist(), list[_Span]()
    packed = sum(member.compress_size for member in members)
    limit = min(max(_GREATEST_EXPANSION * packed, _SMALL_WORKBOOK), LARGEST_WORKBOOK)
    size = sum(member.file_size for member in members)
    uses: Counter = Counter()  # Of each shared string, by its index.
    for name in archive.namelist() if size <= limit else ():
        if name == "content.xml":
            size += _measure_ods(archive.read(name), spans)
        elif "sheets/" in name and name.endswith(".xml"):
            content = archive.read(name)
            uses.update(shared := _SHARED_CELL.findall(content))
            spans.append(_stated_span(content, len(shared)) or _measure_xlsx(content))
        elif "sheets/" in name and name.endswith(".bin") and "Index" not in name:
            spans.append(_measure_xlsb(archive.read(name), uses))
    for member in members if size <= limit else ():
        if member.filename.lower().endswith(("strings.xml", "strings.bin")):
            # The rarely used together stay within the limit, and the others tend to come first.
            few = limit // max(member.file_size, 1)
            often = Counter[int]()
            for index in [index for index, times in uses.items() if times > few]:
                often[int(index)] += uses[index]
            lengths = islice(_string_lengths(archive, member.filename), max(often, default=-1) + 1)
            size += sum(length * often.get(index, 0) for index, length in enumerate(lengths))
    if size > limit:
        raise ValueError(f"it unpacks to over {limit:,} bytes; save it as CSV, which has no limit")
    return spans


def _string_lengths(archive: ZipFile, name: str) -> Iterator[int]:
    """Yield the bytes in each shared string, unpacking no more of them than are asked for."""
    if name.endswith(".bin"):
        records = _xlsb_records(archive.read(name))
        yield from (size for kind, _, size in records if kind == _XLSB_SHARED_STRING)
        return
    with archive.open(name) as stream:
        rest = b""
        while chunk := stream.read(max(_CHUNK, len(rest))):
            *entries, rest = _SHARED_END.split(rest + chunk)
            yield from map(len, entries)


def _stated_span(content: bytes, shared_cells: int) -> _Span | None:
    """Return the span that a sheet states, rounded up, if it is well filled and no cell is outside.

    One search that finds nothing is much quicker than listing the cells.
    """
    if not (match := _DIMENSION.search(content, 0, 2000)):
        return None
    letters, digits = match.groups()
    column = _column_number(letters[:1].ljust(len(letters), b"Z"))
    row = int(digits[:1].ljust(len(digits), b"9"))
    span = _Span(row * column, shared_cells, row, column)
    if span.spare_cells:
        span = span._replace(values=content.count(b"</c>"))
    inside = b"[A-%c]?%s[0-%c]?%s" % (
        letters[0], b"[A-Z]?" * (len(letters) - 1), digits[0], rb"\d{0,%d}" % (len(digits) - 1)
    )  # fmt: skip
    return None if span.spare_cells or re.search(b' r="(?!%s")' % inside, content) else span


def _measure_xlsx(content: bytes) -> _Span:
    cells = b" ".join(_CELL.findall(content))
    columns = set(cells.translate(None, _DIGITS).split())
    rows = cells.translate(None, _LETTERS).split()
    return _span(set(map(int, set(rows))), set(map(_column_number, columns)), len(rows))


def _measure_ods(content: bytes, spans: list[_Span]) -> int:
    """Add each sheet's span to `spans`, and return the bytes that repeated cells take."""
    size = row = column = width = count = 0
    row_repeats, cell_repeats, cell_start = 1, 0, 0
    for tag in _ODS_TAG.finditer(content):
        size += cell_repeats * (tag.start() - cell_start)
        cell_repeats, attributes = 0, tag[2] or b""
        repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
        if tag[1] == b"table":
            row = width = count = 0
        elif tag[1] == b"table-row":
            row, column, row_repeats = row + repeats, 0, repeats
        else:
            column += repeats
            if b"value" in attributes or not attributes.endswith(b"/"):
                width, count = max(width, column), count + 1
                cell_repeats, cell_start = repeats * row_repeats - 1, tag.start()
                if count > 1:
                    spans.pop()
                spans.append(_Span(width * row, count, row, width))
    return size + cell_repeats * (len(content) - cell_start)


def _measure_xlsb(content: bytes, uses: Counter) -> _Span:
    """Return a binary sheet's span, and count its shared strings in `uses`."""
    rows, columns, row, count = set(), set(), 1, 0
    read_number = struct.Struct("<I").unpack_from
    for kind, start, _ in _xlsb_records(content):
        if kind == _XLSB_ROW:
            row = read_number(content, start)[0] + 1
        elif kind in _XLSB_VALUES:
            rows.add(row)
            columns.add(read_number(content, start)[0] + 1)
            count += 1
            if kind == _XLSB_SHARED_CELL:
                uses[read_number(content, start + 8)[0]] += 1
    return _span(rows, columns, count)


def _xlsb_records(content: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield each record's type, offset and size. The type and size have seven bits to a byte."""
    offset, end = 0, len(content)
    while offset + 7 < end:
        kind, size = content[offset], content[offset + 1]
        if kind > 127:
            offset += 1
            kind, size = (kind & 127) | size << 7, content[offset + 1]
        offset += 2
        for shift in (7, 14, 21) if size > 127 else ():
            if size >> shift:
                size += (content[offset] - 1) << shift
                offset += 1
        yield kind, offset, size
        offset += size


def _measure_xls(stream: IO[bytes]) -> list[_Span]:
    from olefile import OleFileIO

    stream.seek(0)
    file, spans = OleFileIO(stream), []
    name = next(filter(file.exists, ("Workbook", "Book")), None)
    content = file.openstream(name).read() if name else b""
    rows, columns, count, offset = set[int](), set[int](), 0, 0
    read_record = struct.Struct("<4H").unpack_from
    content += bytes(4)  # The last record is shorter than what is read of each.
    while offset + 8 <= len(content):
        kind, size, row, column = read_record(content, offset)
        offset += 4 + size
        if kind in _XLS_VALUES:
            more = max(size // 6 - 2, 0) if kind == _XLS_NUMBERS else 0  # In the next columns.
            rows.add(row + 1)
            columns.update((column + 1, column + 1 + more))
            count += 1 + more
        elif kind == _XLS_END:
            spans.append(_span(rows, columns, count))
            rows, columns, count = set(), set(), 0
    return [*spans, _span(rows, columns, count)]


def _span(rows: set[int], columns: set[int], values: int) -> _Span:
    if not values:
        return _Span(0, 0, 0, 0)
    height, width = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
    return _Span(height * width, values, max(rows), max(columns))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return _column_letters(before) + string.ascii_uppercase[last] if number else ""
