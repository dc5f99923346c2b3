"""Comma-, semicolon- and tab-separated text, and plain lines."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

from .header import Header, find_header
from .table import HEAD_ROWS, IsName, Row, Table, to_row
from .text import LONGEST_LINE

Lines = Callable[[], Iterator[str]]
Record = tuple[int, list[str], str | None]

_DELIMITERS = (",", "\t", ";", "|", ", ")
_NONE = "\x1f"  # For one column, whose commas people do not quote.


def read_plain(name: str, lines: Lines) -> Table:
    """Read one text a line."""
    return Table(
        name, lambda: (Row(i, {"text": line.rstrip("\r\n")}) for i, line in enumerate(lines(), 1))
    )


def read_delimited(name: str, lines: Lines, is_name: IsName, *, is_table_file: bool) -> Table:
    """Read a table, finding its delimiter, quoting and header.

    Unless `is_table_file`, a file with no known header and no steady number of tabs is plain lines.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    delimiter, header = max(
        (_try(lines, delimiter, is_name) for delimiter in (_NONE, *_DELIMITERS)),
        key=lambda trial: trial[0],
    )[1:]
    is_known = header.is_given and any(map(is_name, header.names))
    if not is_table_file and delimiter != "\t" and not (is_known and len(header.names) > 1):
        return read_plain(name, lines)
    is_quoted = delimiter not in ("\t", _NONE) or _is_quoted(lines, delimiter, header)

    def rows() -> Iterator[Row]:
        records = _records(lines(), delimiter, is_quoted)
        for line, cells, error in islice(records, header.start, None):
            row = Row(line, {"raw": cells}, error) if error else to_row(line, cells, header.names)
            if row:
                yield row

    return Table(name, rows, header.is_given, header.titles, header=header.cells)


def _try(lines: Lines, delimiter: str, is_name: IsName) -> tuple[tuple, str, Header]:
    """Rate a delimiter: best is one that uncovers a known header, then one with steady columns."""
    records = list(islice(_records(lines(), delimiter, True), HEAD_ROWS))
    head = [cells for _, cells, _ in records]
    is_sound = not any(error for *_, error in records)
    header = find_header(head, is_name)
    body, width = [cells for cells in head[header.start :] if cells], len(header.names)
    steady = sum(len(cells) == len(head[header.row]) for cells in body)
    steadiness = steady / len(body) if body else 1.0
    is_known = header.is_given and any(map(is_name, header.names))
    # The commas of prose have a space after them.
    later = [cell.startswith(" ") for cells in body for cell in cells[1:]]
    is_prose = delimiter == ", " or (delimiter == "," and 2 * sum(later) > len(later))
    is_table = width > 1 and (steadiness >= 0.3 if is_known else steadiness >= 0.8 and not is_prose)
    is_one_column = delimiter == _NONE
    rating = (
        is_known and (is_table or is_one_column),
        is_table,
        steadiness,
        is_one_column,
        is_sound,
        width,
    )
    return rating, delimiter, header


def _is_quoted(lines: Lines, delimiter: str, header: Header) -> bool:
    """Tell Excel's quoted text from Amazon's, where a quote is a quote and could swallow rows."""

    def count(is_quoted: bool) -> tuple[int, int]:
        records = islice(_records(lines(), delimiter, is_quoted), header.start, None)
        sound = Counter(
            not error and len(cells) >= len(header.names) for _, cells, error in records if cells
        )
        return -sound[False], sound[True] if delimiter == "\t" else 0

    return count(True) >= count(False)


def _records(
    lines: Iterator[str], delimiter: str, is_quoted: bool, number: int = 1
) -> Iterator[Record]:
    """Yield each record's first line number, cells and error.

    Bad quoting costs only the line on which the record began: reading goes on from the next.
    """
    taken: list[str] = []

    def feed(again: list[str]) -> Iterator[str]:
        for line in chain(again, lines):
            taken.append(line)
            yield line

    again: list[str] = []
    while True:
        try:
            for cells in csv.reader(
                feed(again),
                delimiter=delimiter[0],
                skipinitialspace=delimiter == ", ",
                quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
                strict=True,
            ):
                yield number, cells, None
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            cells = taken[0].rstrip("\r\n").split(delimiter)
            yield number, cells, f"has a stray or unclosed quote ({error})"
        # A quote left open on a swallowed line would meet the same fault, so each is read alone.
        for line_number, line in enumerate(taken[1:-1], number + 1):
            yield from _records(iter([line]), delimiter, is_quoted, line_number)
        again = taken[1:][-1:]
        number += len(taken) - len(again)
        taken.clear()
