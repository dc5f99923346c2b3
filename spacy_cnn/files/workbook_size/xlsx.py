"""Measuring Excel's zipped workbooks: .xlsx, and its binary form .xlsb."""

import re
import string
import struct
from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

from .measures import Measures, Span, count_copied_bytes, span_around

_CHUNK = 100_000  # Bytes.

_DIGITS, _LETTERS = string.digits.encode(), string.ascii_uppercase.encode()
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_CELL = re.compile(rb' r="([A-Z]+\d+)"[^>/]*>')  # An empty cell ends in "/>".
_SHARED_CELL = re.compile(rb't="s"(?:><v>|[^>]*>\s*<(?:\w+:)?v>)(\d+)')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")

# The types of records, from [MS-XLSB] 2.3.
_XLSB_ROW, _XLSB_VALUES, _XLSB_SHARED_CELL, _XLSB_SHARED_STRING = 0, range(2, 12), 7, 19


def measure_xlsx(archive: ZipFile, limit: int) -> Measures:
    """Measure a workbook, leaving out any shared strings that surely stay within `limit` bytes."""
    spans, copied_bytes = [], 0
    uses: Counter = Counter()  # Of each shared string, by its index.
    for name in archive.namelist():
        if "sheets/" in name and name.endswith(".xml"):
            content = archive.read(name)
            uses.update(shared := _SHARED_CELL.findall(content))
            spans.append(_stated_span(content, len(shared)) or _listed_span(content))
        elif "sheets/" in name and name.endswith(".bin") and "Index" not in name:
            spans.append(_binary_span(archive.read(name), uses))
    for member in archive.infolist():
        if member.filename.lower().endswith(("strings.xml", "strings.bin")):
            # The rarely used together stay within the limit, and the others tend to come first.
            few = limit // max(member.file_size, 1)
            often = Counter[int]()
            for index in [index for index, times in uses.items() if times > few]:
                often[int(index)] += uses[index]
            copied_bytes += count_copied_bytes(often, _string_lengths(archive, member.filename))
    return Measures(spans, copied_bytes)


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


def _stated_span(content: bytes, shared_cells: int) -> Span | None:
    """Return the span that a sheet states, rounded up, if it is well filled and no cell is outside.

    One search that finds nothing is much quicker than listing the cells.
    """
    if not (match := _DIMENSION.search(content, 0, 2000)):
        return None
    letters, digits = match.groups()
    column = _column_number(letters[:1].ljust(len(letters), b"Z"))
    row = int(digits[:1].ljust(len(digits), b"9"))
    span = Span(row * column, shared_cells, row, column)
    if span.spare_cells:
        span = span._replace(values=content.count(b"</c>"))
    inside = b"[A-%c]?%s[0-%c]?%s" % (
        letters[0], b"[A-Z]?" * (len(letters) - 1), digits[0], rb"\d{0,%d}" % (len(digits) - 1)
    )  # fmt: skip
    return None if span.spare_cells or re.search(b' r="(?!%s")' % inside, content) else span


def _listed_span(content: bytes) -> Span:
    cells = b" ".join(_CELL.findall(content))
    columns = set(cells.translate(None, _DIGITS).split())
    rows = cells.translate(None, _LETTERS).split()
    return span_around(set(map(int, set(rows))), set(map(_column_number, columns)), len(rows))


def _binary_span(content: bytes, uses: Counter) -> Span:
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
    return span_around(rows, columns, count)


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


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
