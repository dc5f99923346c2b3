"""What every format is read into: a table of rows, some of which may be broken."""

import re
from collections.abc import Callable, Iterator, Sequence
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
    titles: int = 0
    """Rows above the header that were passed over."""
    file: str = ""
    """The file that it is in, which may hold other tables."""
    header: Sequence[Any] = ()
    """The cells that were taken for its header, as they are."""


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
