"""What every format is read into: a table of rows, some of which may be broken."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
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
    if not cells or (len(names) > 1 and all(map(is_blank, cells))):
        return None
    if len(cells) < len(names) or any(cell not in ("", None) for cell in cells[len(names) :]):
        return Row(
            line, {"raw": list(cells)}, f"has {len(cells)} fields where the table has {len(names)}"
        )
    return Row(line, dict(zip(names, cells, strict=False)))


def is_blank(value: Any) -> bool:
    """Tell whether a cell holds nothing: None, spaces, or the NaN that stands for None."""
    return value is None or str(value).strip() == "" or (value != value) is True


def with_nested(table: Table, paths: Iterable[str | None]) -> Table:
    """Copy what a path such as `review.text` or `notes.0` leads to into a field of that name."""
    dotted = [path for path in paths if path and "." in path]

    def rows() -> Iterator[Row]:
        for row in table.rows():
            found = {path: _follow(row.fields, path) for path in dotted if path not in row.fields}
            found = {path: value for path, value in found.items() if value is not None}
            yield row._replace(fields=row.fields | found)

    return table._replace(rows=rows) if dotted else table


def _follow(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list):
            value = {str(i): item for i, item in enumerate(value)}
        if not isinstance(value, dict):
            return None
        alike = (item for key, item in value.items() if normalize_name(key) == normalize_name(step))
        value = value[step] if step in value else next(alike, None)
    return value


def normalize_name(name: str) -> str:
    """Reduce a name to lower-case letters and digits, so that `Review Text` is `review_text`."""
    return re.sub(r"[\W_]+", "", name.casefold())
