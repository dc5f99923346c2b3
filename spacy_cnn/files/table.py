"""What every format is read into: a table of rows, some of which may be broken."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")
Grid = Sequence[Sequence[Any]]

HEAD_ROWS = 200
"""Rows looked at to find the header."""

HELD_CHARACTERS = 20_000_000
"""The most that any sample or batch of rows holds, however few rows that makes."""

IsName = Callable[[str], bool]
"""Tells whether a cell is the name of a column that the caller is looking for."""


class ReadOptions(NamedTuple):
    """The user's answers to what a file may leave unclear. None means to find out."""

    header_row: int | None = None
    """Counted from 1, as a spreadsheet does. 0 means that there is no header."""
    records: str | None = None
    """The path to the list of rows in JSON or XML, such as `feed.entry`."""
    encoding: str | None = None


class Header(NamedTuple):
    """The indices of a grid's header, if it has one, and of its first row of data."""

    row: int | None
    start: int
    is_certain: bool = True


class Row(NamedTuple):
    """One row's fields. A broken row has an `error`, and what was there under "raw"."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


make_row: Callable[[tuple[int, dict[str, Any], str | None]], Row] = partial(tuple.__new__, Row)
"""Makes a row of its three parts in half the time that `Row` takes."""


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
    notes: Sequence[str] = ()
    """What to tell the user of any guess that was made in reading it."""
    left_out: str | None = None
    """Why it was not read, if so. It then has no rows."""


def unread_table(name: str, reason: str) -> Table:
    """Return an empty table that stands for a sheet or a file that is left out."""
    return Table(name, lambda: iter(()), left_out=reason)


def is_blank(value: Any) -> bool:
    """Tell whether a cell holds nothing: None, spaces, or the NaN that stands for None."""
    return value is None or str(value).strip() == "" or (value != value) is True


def is_missing(value: Any) -> bool:
    """Tell None, and what data frames put in its place: NaN, NaT and NA."""
    if isinstance(value, Real):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def normalize_name(name: str) -> str:
    """Reduce a name to lower-case letters and digits, so that `Review Text` is `review_text`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def count_characters(values: Iterable[Any]) -> int:
    """Estimate the size of a row's values."""
    return sum(len(value if isinstance(value, str) else repr(value)) + 8 for value in values)


def take(items: Iterator[Item], count: int, size: Callable[[Item], int]) -> Iterator[Item]:
    """Yield the next `count` items, or fewer if their sizes reach `HELD_CHARACTERS`."""
    total = 0
    for _, item in zip(range(count), items, strict=False):
        total += size(item)
        yield item
        if total >= HELD_CHARACTERS:
            return
