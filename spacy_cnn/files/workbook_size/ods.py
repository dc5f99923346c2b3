"""Measuring OpenDocument workbooks, in which one tag may stand for many rows or cells.

The tags are many, so each step is done for all of them at once.
"""

import numpy

from .measures import Measures, Span

_CHUNK = 1_000_000  # Bytes, which stay in the processor's cache.
_WORD = 8  # The bytes that are compared at once.
_DIGITS = 12
_PREFIX, _REPEATS = b"<table:", b"repeated="


def measure_ods(content: bytes) -> Measures:
    """Measure a workbook's `content.xml`."""
    content = content.ljust(_WORD)
    tags = _find(content, _PREFIX)
    names = _read_words(content, tags + len(_PREFIX))
    is_cell = _starts_with(names, b"table-ce") | _starts_with(names, b"covered-")
    is_row, is_sheet = _is_named(content, tags, b"table-row"), _is_named(content, tags, b"table")
    is_kept = is_cell | is_row | is_sheet
    tags, is_cell, is_row, is_sheet = (part[is_kept] for part in (tags, is_cell, is_row, is_sheet))
    bounds = numpy.append(tags, len(content))  # What lies between a tag and the next belongs to it.
    repeats = _read_repeats(content, bounds)
    filled = numpy.flatnonzero(_is_filled(content, bounds, is_cell))
    rows = _count_since(repeats * is_row, is_sheet)[filled]
    columns = _count_since(repeats * is_cell, is_row)[filled]
    row_tags = numpy.maximum.accumulate(numpy.arange(len(tags)) * is_row)[filled]
    copies = repeats[filled] * repeats[row_tags] - 1
    firsts = numpy.flatnonzero(numpy.diff(is_sheet.cumsum()[filled], prepend=-1))  # Of each sheet.
    heights, widths = (numpy.maximum.reduceat(places, firsts) for places in (rows, columns))
    counts = numpy.diff(firsts, append=len(filled))
    spans = [
        Span(int(height * width), int(count), int(height), int(width))
        for height, width, count in zip(heights, widths, counts, strict=True)
    ]
    return Measures(spans, int((copies * numpy.diff(bounds)[filled]).sum()))


def _is_named(content: bytes, tags: numpy.ndarray, name: bytes) -> numpy.ndarray:
    """Tell which tags have a name, and not a longer one that starts with it."""
    following = numpy.frombuffer(content, "uint8").take(tags + len(_PREFIX + name), mode="clip")
    is_named = (following <= ord(" ")) | (following == ord(">"))
    is_named[is_named] = _starts_with(_read_words(content, tags[is_named] + len(_PREFIX)), name)
    return is_named


def _is_filled(content: bytes, bounds: numpy.ndarray, is_cell: numpy.ndarray) -> numpy.ndarray:
    """Tell which tags are cells that are not empty. An empty one has no value, and ends in "/>"."""
    ends = numpy.append(_find(content, b"/>"), len(content))
    ends = ends[ends.searchsorted(bounds[:-1])]
    unsure = numpy.flatnonzero(is_cell & (ends < bounds[1:]))
    places = zip(bounds[unsure].tolist(), ends[unsure].tolist(), strict=True)
    texts = [content[start:end] for start, end in places]
    answers = {text: b">" in text or b"value" in text for text in set(texts)}
    is_filled = is_cell.copy()
    is_filled[unsure] = [answers[text] for text in texts]
    return is_filled


def _read_repeats(content: bytes, bounds: numpy.ndarray) -> numpy.ndarray:
    """Return the times that each tag is repeated, as floats, which cannot overflow."""
    offsets = _find(content, _REPEATS) + len(_REPEATS) + 1
    numbers, goes_on = numpy.zeros(len(offsets)), numpy.ones(len(offsets), bool)
    for place in range(_DIGITS):
        digits = numpy.frombuffer(content, "uint8").take(offsets + place, mode="clip") - ord("0")
        goes_on &= digits <= 9
        numbers = numpy.where(goes_on, 10 * numbers + digits, numbers)
    totals = numpy.bincount(bounds.searchsorted(offsets), numbers, len(bounds))
    return totals[1 : len(bounds)].clip(1)


def _count_since(counts: numpy.ndarray, is_start: numpy.ndarray) -> numpy.ndarray:
    """Return running totals that begin again at each start."""
    totals = counts.cumsum()
    return totals - numpy.maximum.accumulate(totals * is_start)


def _find(content: bytes, wanted: bytes) -> numpy.ndarray:
    """Return each offset of a few bytes, trying their first and last before the rest."""
    data, found = numpy.frombuffer(content, "uint8"), []
    for start in range(0, len(data), _CHUNK):
        lasts = data[start + len(wanted) - 1 :][:_CHUNK]
        firsts = data[start:][: len(lasts)]
        offsets = start + numpy.flatnonzero((firsts == wanted[0]) & (lasts == wanted[-1]))
        found.append(offsets[_starts_with(_read_words(content, offsets), wanted)])
    return numpy.concatenate(found)


def _read_words(content: bytes, offsets: numpy.ndarray) -> numpy.ndarray:
    """Return the bytes from each offset as a number, whose lowest byte is the first."""
    words = numpy.ndarray(len(content) - _WORD + 1, "<u8", content, strides=1)
    return words[numpy.minimum(offsets, len(words) - 1)]


def _starts_with(words: numpy.ndarray, start: bytes) -> numpy.ndarray:
    start = start[:_WORD]
    return words & (256 ** len(start) - 1) == int.from_bytes(start, "little")
