"""From a grid of cells, as CSV and workbooks hold, to a table with named columns."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, repeat
from typing import Any

from .header import find_header
from .table import HEAD_ROWS, Grid, Header, IsName, Row, Table, is_blank, make_row

Record = tuple[int, Sequence[Any], str | None]
"""A row's first line, its cells, and any fault in its quoting."""


def stated_header(row: int, head: Grid) -> Header:
    """Return the header at a row that is counted from 1, or for 0, no header."""
    if not row:
        return Header(None, next((i for i, cells in enumerate(head) if any(cells)), 0))
    if row < 0 or row > len(head) or all(map(is_blank, head[row - 1])):
        raise ValueError("the row that --header-row names is empty")
    return Header(row - 1, row)


def column_names(head: Grid, header: Header) -> list[str]:
    """Return the header's names, each different, or else `column_1`, `column_2` and so on."""
    if header.row is None:
        return [f"column_{x + 1}" for x in range(len(head[header.start]) if head else 0)]
    seen: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    labels = head[header.row + 1] if header.start > header.row + 1 else ()
    question = ""
    for x, cell in enumerate(_header_cells(head, header.row)):
        name = "" if cell is None else str(cell)
        # A survey writes a question once above its several boxes, and labels those in the next row.
        question = name or question
        if not name and x < len(labels):
            name = f"{question} - {labels[x]}"
        candidate = name
        while candidate in seen:
            repeats[name] += 1
            candidate = f"{name}_{repeats[name] + 1}"
        seen[candidate] = None
    return list(seen)


def grid_table(
    name: str, records: Callable[[], Iterator[Record]], head: Grid, header: Header
) -> Table:
    """Make a table of the `Record`s below a header. `head` holds the first ones' cells."""
    names = column_names(head, header)
    # Exports that were joined together repeat their header.
    repeated = head[header.row] if header.row is not None and header.is_certain else None

    def rows() -> Iterator[Row]:
        width, blank, places = len(names), dict.fromkeys(names), list(enumerate(names))
        for line, cells, error in islice(records(), header.start, None):
            if error:
                yield Row(line, {"raw": cells}, error)
            elif cells == repeated:
                continue
            elif len(cells) == width > 0 and (type(cells[0]) is not str or cells[0].strip()):
                fields = blank.copy()  # The usual case, in half the time of `dict(zip(...))`.
                for x, column in places:
                    fields[column] = cells[x]
                yield make_row((line, fields, None))
            elif row := _to_row(line, cells, names):
                yield row

    above = head[: header.start if header.row is None else header.row]
    titles = sum(not all(map(is_blank, cells)) for cells in above)
    cells = () if header.row is None else _header_cells(head, header.row)
    notes = _describe(header, titles, names)
    return Table(name, rows, header.row is not None, titles, header=cells, notes=notes)


def held_table(
    name: str, grid: Grid, is_name: IsName, header_row: int | None, empty_rows: int = 0
) -> Table:
    """Make a table of a grid that is held in memory, and lies below some `empty_rows`."""
    head = grid[: max(HEAD_ROWS, (header_row or 0) + 1)]
    if header_row is None:
        header = find_header(head, is_name)
    else:
        header = stated_header(header_row and (header_row - empty_rows or -1), head)
    return grid_table(name, lambda: zip(count(empty_rows + 1), grid, repeat(None)), head, header)


def _header_cells(head: Grid, index: int) -> list[Any]:
    """Return a header's cells, without any empty columns at the end."""
    cells = list(head[index])
    while cells and all(
        is_blank(row[len(cells) - 1]) for row in head[index:] if len(row) >= len(cells)
    ):
        cells.pop()
    return cells


def _describe(header: Header, titles: int, names: list[str]) -> list[str]:
    """Say how the header was read, if the file could be read another way."""
    parts = [f"passed over {titles} title row(s)"] if titles else []
    if header.row is None:
        parts += [] if header.is_certain else ["found no header"]
    elif header.start > header.row + 1:
        parts.append(f"passed over {header.start - header.row - 1} more header row(s)")
    elif not header.is_certain:
        parts.append(f"took {', '.join(names)[:60]!r} for the header")
    advice = "If that is wrong, `analyze --header-row` takes its row's number, or 0 for none."
    return [f"{' and '.join(parts)}. {advice}"] if parts else []


def _to_row(line: int, cells: Sequence[Any], names: list[str]) -> Row | None:
    """Name a row's cells. An empty row is None; one with cells missing or spare is broken."""
    if not cells or (len(names) > 1 and all(map(is_blank, cells))):
        return None
    if len(cells) < len(names) or any(cell not in ("", None) for cell in cells[len(names) :]):
        error = f"has {len(cells)} fields where the table has {len(names)}"
        return Row(line, {"raw": list(cells)}, error)
    return Row(line, dict(zip(names, cells, strict=False)))
