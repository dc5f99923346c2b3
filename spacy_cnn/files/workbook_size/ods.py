"""Measuring OpenDocument workbooks, in which one tag may stand for many rows or cells.

The tags are many, so each step is done for all of them at once.
"""

from collections.abc import Iterator
from typing import IO

import numpy

from .measures import Measures, Span, cut

_CHUNK = 1_000_000  # Bytes, which stay in the processor's cache.
_WORD = 8  # The bytes that are compared at once.
_DIGITS = 12
_PADDING = b" " * 20  # So that a word or a number can be read at the end.
_PREFIX, _CELL, _REPEATS = b"<table:", b"table-ce", b"repeated="


def measure_ods(stream: IO[bytes]) -> Measures:
    """Measure a workbook's `content.xml`."""
    parts = zip(*map(_read_tags, _split(stream)), strict=True)
    is_sheet, is_row, is_filled, repeats, sizes = map(numpy.concatenate, parts)
    filled = is_filled.nonzero()[0]
    rows = _count_since(repeats * is_row, is_sheet)[filled]
    columns = _count_since(repeats * ~(is_row | is_sheet), is_row)[filled]
    row_tags = numpy.maximum.accumulate(numpy.arange(len(is_row)) * is_row)[filled]
    copies = repeats[filled] * repeats[row_tags] - 1
    spans = []
    for in_sheet in cut(filled, is_sheet.nonzero()[0]):
        height, width = int(rows[in_sheet].max()), int(columns[in_sheet].max())
        spans.append(Span(height * width, len(rows[in_sheet]), height, width))
    return Measures(spans, int((copies * sizes[filled]).sum()))


def _split(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield pieces that each end where a cell starts."""
    rest = stream.read(_CHUNK)
    while chunk := stream.read(max(_CHUNK, len(rest))):
        end = max(rest.rfind(_PREFIX + _CELL), 0)
        yield rest[:end]
        rest = rest[end:] + chunk
    yield rest


def _read_tags(content: bytes) -> tuple[numpy.ndarray, ...]:
    """Tell the sheets, rows and filled cells among those tags, with their repeats and bytes."""
    end, content = len(content), content + _PADDING
    tags = _find(content, _PREFIX)
    names = _read_words(content, tags + len(_PREFIX))
    is_cell = _starts_with(names, _CELL) | _starts_with(names, b"covered-")
    is_row, is_sheet = (_is_named(content, tags, names, name) for name in (b"table-row", b"table"))
    kept = (is_cell | is_row | is_sheet).nonzero()[0]
    bounds = numpy.append(tags[kept], end)  # What lies between a tag and the next belongs to it.
    is_filled, repeats = is_cell[kept], _read_repeats(content, bounds)
    is_filled[_find_empty(content, bounds)] = False
    return is_sheet[kept], is_row[kept], is_filled, repeats, bounds[1:] - bounds[:-1]


def _is_named(
    content: bytes, tags: numpy.ndarray, names: numpy.ndarray, name: bytes
) -> numpy.ndarray:
    """Tell which tags have a name, and not a longer one that starts with it."""
    following = numpy.frombuffer(content, "uint8")[len(_PREFIX + name) :][tags]
    return _starts_with(names, name) & ((following <= ord(" ")) | (following == ord(">")))


def _find_empty(content: bytes, bounds: numpy.ndarray) -> numpy.ndarray:
    """Return the indices of the tags that have no value, and end in "/>"."""
    ends = _find(content, b"/>")
    owners = bounds.searchsorted(ends) - 1
    is_first = owners > numpy.append(-1, owners[:-1])
    owners, ends = owners[is_first], ends[is_first]
    places = zip(bounds[owners].tolist(), ends.tolist(), strict=True)
    texts = [content[start:end] for start, end in places]
    empty = {text for text in set(texts) if b">" not in text and b"value" not in text}
    return owners[numpy.fromiter(map(empty.__contains__, texts), bool, len(texts))]


def _read_repeats(content: bytes, bounds: numpy.ndarray) -> numpy.ndarray:
    """Return the times that each tag is repeated, as floats, which cannot overflow."""
    offsets = _find(content, _REPEATS) + len(_REPEATS) + 1
    numbers, going = numpy.zeros(len(offsets)), numpy.arange(len(offsets))
    for place in range(_DIGITS):
        digits = numpy.frombuffer(content, "uint8")[place:][offsets[going]] - ord("0")
        if not len(going := going[is_digit := digits <= 9]):
            break
        numbers[going] = 10 * numbers[going] + digits[is_digit]
    totals = numpy.bincount(bounds.searchsorted(offsets), numbers, len(bounds))
    return numpy.maximum(totals[1 : len(bounds)], 1)


def _count_since(counts: numpy.ndarray, is_start: numpy.ndarray) -> numpy.ndarray:
    """Return running totals that begin again at each start."""
    totals = counts.cumsum()
    return totals - numpy.maximum.accumulate(totals * is_start)


def _find(content: bytes, wanted: bytes) -> numpy.ndarray:
    """Return each offset of a few bytes, trying their first and middle before the rest."""
    data, gap = numpy.frombuffer(content, "uint8"), len(wanted) // 2
    offsets = ((data[:-gap] == wanted[0]) & (data[gap:] == wanted[gap])).nonzero()[0]
    return offsets[_starts_with(_read_words(content, offsets), wanted)]


def _read_words(content: bytes, offsets: numpy.ndarray) -> numpy.ndarray:
    """Return the bytes from each offset as a number, whose lowest byte is the first."""
    return numpy.ndarray(len(content) - _WORD + 1, "<u8", content, strides=1)[offsets]


def _starts_with(words: numpy.ndarray, start: bytes) -> numpy.ndarray:
    start = start[:_WORD]
    return words & (256 ** len(start) - 1) == int.from_bytes(start, "little")
