"""Comma-, semicolon- and tab-separated text, and plain lines."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, tee
from typing import NamedTuple

from .grid import Record, column_names, grid_table, stated_header
from .header import find_header
from .table import HEAD_ROWS, Grid, Header, IsName, Row, Table, make_row, take
from .text import LONGEST_LINE, Lines

MOST_COLUMNS = 100_000

_DELIMITERS = (",", "\t", ";", "|", ", ")
_NONE = "\x1f"  # For one column, whose commas people do not quote.


class _Fit(NamedTuple):
    """How well a delimiter fits a file, the weightiest evidence first."""

    finds_header: bool
    is_table: bool
    steadiness: float
    """The share of rows that are as wide as the header."""
    is_one_column: bool
    is_well_quoted: bool
    width: int


class _Trial(NamedTuple):
    """The start of a file, as one delimiter splits it."""

    fit: _Fit
    delimiter: str
    head: Grid
    header: Header
    has_known_name: bool


def read_plain(name: str, lines: Lines) -> Table:
    """Read one text a line."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines(), 1):
            yield make_row((number, {"text": line.rstrip("\r\n")}, None))

    return Table(name, rows)


def read_delimited(
    name: str, lines: Lines, is_name: IsName, header_row: int | None, *, is_table_file: bool
) -> Table:
    """Read a table, finding its delimiter, its quoting and, unless it is stated, its header.

    Unless `is_table_file`, a file with no known header and no steady number of tabs is plain lines.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    trials = _try_each(lines(), is_name, header_row)
    fit, delimiter, head, header, has_known_name = max(trials, key=lambda trial: trial.fit)
    is_table = is_table_file or header_row or (has_known_name and fit.width > 1)
    if not is_table and delimiter != "\t":
        return read_plain(name, lines)
    is_quoted = delimiter not in ("\t", _NONE) or _is_quoted(lines, delimiter, header, fit.width)
    return grid_table(name, lambda: _records(lines(), delimiter, is_quoted), head, header)


def _try_each(lines: Iterator[str], is_name: IsName, header_row: int | None) -> Iterator[_Trial]:
    """Try a file's start as one column, and with each delimiter that is in it."""
    start: list[str] = []
    whole, *copies = tee(lines, 1 + len(_DELIMITERS))
    yield _try(_noting(whole, start), _NONE, is_name, header_row)
    text = "".join(start)
    for delimiter, copy in zip(_DELIMITERS, copies, strict=True):
        if delimiter[0] in text or _NONE in text:
            yield _try(copy, delimiter, is_name, header_row)


def _try(lines: Iterator[str], delimiter: str, is_name: IsName, header_row: int | None) -> _Trial:
    records, count = _records(lines, delimiter, True), HEAD_ROWS + (header_row or 0)
    first = list(take(records, count, lambda record: len(" ".join(record[1]))))
    head = [cells[:MOST_COLUMNS] if "".join(cells).strip() else [] for _, cells, _ in first]
    header = find_header(head, is_name) if header_row is None else stated_header(header_row, head)
    names, body = column_names(head, header), [cells for cells in head[header.start :] if cells]
    top = header.start if header.row is None else header.row
    steadiness = sum(len(cells) == len(head[top]) for cells in body) / len(body) if body else 1.0
    has_known_name = header.row is not None and any(map(is_name, names))
    # The commas of prose have a space after them.
    spaced = [cell.startswith(" ") for cells in body for cell in cells[1:]]
    is_prose = delimiter == ", " or (delimiter == "," and 2 * sum(spaced) > len(spaced))
    is_clear = header.row is not None and header.is_certain
    if has_known_name:
        is_steady = steadiness >= 0.3
    elif is_clear:
        is_steady = steadiness >= 0.5 and (delimiter == ", " or not is_prose)
    else:
        is_steady = steadiness >= 0.8 and not is_prose
    is_table, is_one_column = len(names) > 1 and is_steady, delimiter == _NONE
    has_header = has_known_name or (is_table and is_clear)
    fit = _Fit(
        finds_header=has_header and (is_table or is_one_column),
        is_table=is_table,
        steadiness=steadiness,
        is_one_column=is_one_column,
        is_well_quoted=not any(error for _, _, error in first),
        width=len(names),
    )
    return _Trial(fit, delimiter, head, header, has_known_name)


def _is_quoted(lines: Lines, delimiter: str, header: Header, width: int) -> bool:
    """Tell Excel's quoted text from Amazon's, where a quote is a quote and could swallow rows."""

    def rate(is_quoted: bool) -> tuple[int, int]:
        records = islice(_records(lines(), delimiter, is_quoted), header.start, None)
        sound = Counter(not error and len(cells) >= width for _, cells, error in records if cells)
        return -sound[False], sound[True] if delimiter == "\t" else 0

    return rate(True) >= rate(False)


def _noting(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    """Yield lines, adding each to `taken`."""
    for line in lines:
        taken.append(line)
        yield line


def _records(
    lines: Iterator[str], delimiter: str, is_quoted: bool, number: int = 1
) -> Iterator[Record]:
    """Yield each record's first line number, cells and error.

    Bad quoting costs only the line on which the record began: reading goes on from the next.
    """
    taken: list[str] = []
    again: list[str] = []
    while True:
        try:
            for cells in csv.reader(
                _noting(chain(again, lines), taken),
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
            is_long = "field limit" in str(error)
            cause = f"a field of over {LONGEST_LINE:,} characters" if is_long else "a stray quote"
            yield number, cells, f"has {cause}, or a quote that is never closed"
        # A quote left open on a swallowed line would meet the same fault, so each is read alone.
        for line_number, line in enumerate(taken[1:-1], number + 1):
            yield from _records(iter([line]), delimiter, is_quoted, line_number)
        again = taken[1:][-1:]
        number += len(taken) - len(again)
        taken.clear()
