"""Measuring Excel's old workbooks, whose records are laid out in [MS-XLS] 2.4."""

import struct
from collections.abc import Iterator
from typing import IO

import numpy

from .measures import Measures, Span, count_copied_bytes, cut, span_around

# A record starts with its type and size. In a cell's, the row, column and format come next.
_TYPE, _SIZE, _ROW, _COLUMN, _STRING_INDEX = 0, 2, 4, 6, 10
_END, _PASSWORD, _CONTINUED, _NUMBERS, _STRINGS, _SHARED_CELL = 0xA, 0x2F, 0x3C, 0xBD, 0xFC, 0xFD
_VALUES = (0x6, 0xD6, 0x203, 0x204, 0x205, 0x27E, _NUMBERS, _SHARED_CELL)
_IS_VALUE = numpy.isin(numpy.arange(2**16), _VALUES)
_IS_WIDE, _HAS_PHONETICS, _HAS_FORMATS = 1, 4, 8  # A string's flags.
_PADDING = 16  # Bytes, so that a record that is cut short can be read.


def measure_xls(stream: IO[bytes], limit: int) -> Measures:
    """Measure a workbook, leaving out any shared strings that surely stay within `limit` bytes."""
    from olefile import OleFileIO

    stream.seek(0)
    file = OleFileIO(stream)
    name = next(filter(file.exists, ("Workbook", "Book")), None)
    content = (file.openstream(name).read() if name else b"") + bytes(_PADDING)
    starts = _find_records(content)
    types = _numbers(content)[starts]
    if _PASSWORD in types:  # Its rows and columns are scrambled.
        raise ValueError("it has a password; save it without one")
    cells = starts[_IS_VALUE[types]]
    spans = [
        _sheet_span(content, cells[in_sheet]) for in_sheet in cut(cells, starts[types == _END])
    ]
    used = _numbers(content, "<u4")[starts[types == _SHARED_CELL] + _STRING_INDEX]
    if len(used) * len(content) <= limit:
        return Measures(spans, 0)
    indices, times = numpy.unique(used, return_counts=True)
    # The rarely used together stay within the limit, and the others tend to come first.
    is_often = times > limit // len(content)
    often = dict(zip(indices[is_often].tolist(), times[is_often].tolist(), strict=True))
    tables = starts[types == _STRINGS].tolist()
    copied = sum(count_copied_bytes(often, _string_lengths(content, start)) for start in tables)
    return Measures(spans, copied)


def _find_records(content: bytes) -> numpy.ndarray:
    """Return each record's offset. This is all that NumPy cannot do, so it does nothing else."""
    sizes = _numbers(content)[_SIZE:].astype("uint16").data
    is_start, offset, end = bytearray(len(content)), 0, len(content) - _PADDING
    while offset < end:
        is_start[offset] = True
        offset += 4 + sizes[offset]
    return numpy.frombuffer(is_start, bool).nonzero()[0]


def _numbers(content: bytes, dtype: str = "<u2") -> numpy.ndarray:
    """Return a view of the number that starts at each byte."""
    return numpy.ndarray(len(content) - 3, dtype, content, strides=1)


def _sheet_span(content: bytes, cells: numpy.ndarray) -> Span:
    fields = numpy.array([[_TYPE], [_SIZE], [_ROW], [_COLUMN]])
    types, sizes, rows, columns = _numbers(content)[cells + fields].astype(int)
    more = numpy.maximum(sizes // 6 - 2, 0) * (types == _NUMBERS)  # In the next columns.
    row_ends = int(rows.min()) + 1, int(rows.max()) + 1
    column_ends = int(columns.min()) + 1, int((columns + more).max()) + 1
    return span_around(row_ends, column_ends, len(cells) + int(more.sum()))


def _string_lengths(content: bytes, start: int) -> Iterator[int]:
    """Yield the bytes in each string of a table, which runs on through further records."""
    parts = _table_parts(content, start)
    part, offset = next(parts), 8
    while True:
        while offset >= len(part):
            offset -= len(part)
            if (following := next(parts, None)) is None:
                return
            part = following
        if offset + 3 > len(part):
            return
        count, flags = struct.unpack_from("<HB", part, offset)
        yield count << (flags & _IS_WIDE)
        offset, after = offset + 3, 0
        if flags & _HAS_FORMATS:
            after += 4 * int.from_bytes(part[offset : (offset := offset + 2)], "little")
        if flags & _HAS_PHONETICS:
            after += int.from_bytes(part[offset : (offset := offset + 4)], "little")
        # Each record that the characters run on into says again whether they are wide.
        while count > (room := (len(part) - offset) >> (flags & _IS_WIDE)):
            if not (part := next(parts, b"")):
                return
            count, flags, offset = count - room, part[0], 1
        offset += (count << (flags & _IS_WIDE)) + after


def _table_parts(content: bytes, offset: int) -> Iterator[bytes]:
    """Yield the data of a record, and of those that continue it."""
    while True:
        (size,) = struct.unpack_from("<H", content, offset + _SIZE)
        yield content[offset + 4 : (offset := offset + 4 + size)]
        if content[offset : offset + 2] != _CONTINUED.to_bytes(2, "little"):
            return
