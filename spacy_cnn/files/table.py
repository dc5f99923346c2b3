"""What every format is read into: a table of rows, some of which may be broken."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

HEAD_ROWS = 200
"""Rows looked at to find the header, and to tell what the columns hold."""

IsName = Callable[[str], bool]
"""Tells whether a cell is the name of a column that the caller is looking for."""


class Row(NamedTuple):
    """One row's fields. A broken row has an `error`, and what was there under "raw"."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


class Table(NamedTuple):
    """A file, a sheet or a member of an archive."""

    name: str
    rows: Callable[[], Iterator[Row]]
    """Reads from the start each time it is called."""
    has_header: bool = True


class Header(NamedTuple):
    """Where a grid's data starts, and its columns' names."""

    start: int
    names: list[str]
    is_given: bool


def find_header(head: Sequence[Sequence[Any]], is_name: IsName) -> Header:
    """Find the header among a grid's first rows, below any titles, or number the columns."""
    filled = [sum(cell not in ("", None) for cell in row) for row in head]
    typical = sorted([n for n in filled if n] or [0])[sum(map(bool, filled)) // 2]
    named = [
        i
        for i, row in enumerate(head[:30])
        if any(isinstance(cell, str) and is_name(cell) for cell in row)
    ]
    full = [i for i, n in enumerate(filled) if n > typical / 2]
    # A title may itself be a column's name ("Reviews") or hold one ("Export, Feedback").
    index = next(
        (i for i in named if filled[i] >= typical), next((i for i in named if i in full), None)
    )
    if index is None:
        index = full[0] if full else 0
        if not head or not all(map(_could_be_name, head[index])):
            return Header(
                index, [f"column_{i + 1}" for i in range(len(head[index]) if head else 0)], False
            )
    cells = list(head[index])
    while (
        cells
        and cells[-1] in ("", None)
        and not any(row[len(cells) - 1 :][:1] not in ([], [""], [None]) for row in head[index:])
    ):
        cells.pop()
    is_qualtrics = any(
        '"ImportId"' in str(cell) for row in head[index + 2 : index + 3] for cell in row
    )
    return Header(
        index + (3 if is_qualtrics else 1), distinct(str(cell or "") for cell in cells), True
    )


def to_row(line: int, cells: Sequence[Any], names: list[str]) -> Row | None:
    """Name a row's cells. An empty row is None; one with cells missing or spare is broken."""
    if not cells or (
        len(names) > 1 and not any(cell is not None and str(cell).strip() for cell in cells)
    ):
        return None
    if len(cells) < len(names) or any(cell not in ("", None) for cell in cells[len(names) :]):
        return Row(
            line, {"raw": list(cells)}, f"has {len(cells)} fields where the table has {len(names)}"
        )
    return Row(line, dict(zip(names, cells, strict=False)))


def fold(name: str) -> str:
    """Reduce a name to lower-case letters and digits, so that `Review Text` is `review_text`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def distinct(names: Iterable[str]) -> list[str]:
    """Add numbers to repeated names, so that no column hides another."""
    seen: dict[str, None] = {}
    for name in names:
        seen[
            next(new for n in count(1) if (new := name if n == 1 else f"{name}_{n}") not in seen)
        ] = None
    return list(seen)


def _could_be_name(cell: Any) -> bool:
    """Tell a column's name, which may be a survey's question, from a number, a date or a review."""
    if not isinstance(cell, str):
        return cell is None
    cell = cell.strip()
    is_figure = sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell))
    return not is_figure and (
        cell.endswith(("?", ":")) or (len(cell.split()) <= 6 and not cell.endswith((".", "!")))
    )
