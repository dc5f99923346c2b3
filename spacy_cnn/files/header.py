"""Finding a grid's header: below any titles, and above a survey's extra header rows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from .table import IsName

Grid = Sequence[Sequence[Any]]

_MOST_TITLES = 30


class Header(NamedTuple):
    """Where a grid's header and data start, and its columns' names."""

    row: int
    start: int
    names: list[str]
    is_given: bool
    titles: int
    """How many rows with anything in them lie above."""
    cells: Sequence[Any] = ()


def find_header(head: Grid, is_name: IsName) -> Header:
    """Find the header among a grid's first rows, or else number the columns."""
    filled = [sum(cell not in ("", None) for cell in row) for row in head]
    typical = sorted([n for n in filled if n] or [0])[sum(map(bool, filled)) // 2]
    full = [i for i, n in enumerate(filled[:_MOST_TITLES]) if n > typical / 2]
    qualtrics = [i - 2 for i in full if i >= 2 and '"ImportId"' in str(head[i][0])]
    named = [i for i in full if _names_the_text(head, i, full, is_name)]
    # A title may itself be a column's name ("Reviews") or hold one ("Export, Feedback").
    index = [*qualtrics, *(i for i in named if filled[i] >= typical), *named, *full, 0][0]
    cells, titles = list(head[index]) if head else [], sum(map(bool, filled[:index]))
    if not (qualtrics or named or _looks_like_header(cells, head[index + 1 :], is_name)):
        return Header(index, index, [f"column_{i + 1}" for i in range(len(cells))], False, titles)
    while cells and not _column(head[index:], len(cells) - 1):
        cells.pop()
    rows = 3 if qualtrics else 1 + any(map(_is_second_header, head[index + 1 : index + 2]))
    return Header(index, index + rows, _distinct(cells), True, titles, cells)


def _names_the_text(head: Grid, index: int, full: list[int], is_name: IsName) -> bool:
    """Tell a header with a known name from a row that holds one: a ticket's type is "Feedback"."""
    row = head[index]
    if any(map(_is_figure, row)):
        return False
    for x in (x for x, cell in enumerate(row) if isinstance(cell, str) and is_name(cell)):
        above = _column([head[i] for i in full if i < index], x)
        below = _column(head[index + 1 :], x)
        is_wordy = 2 * sum(len(str(cell).split()) > 1 for cell in below) >= len(below)
        sentences = sum(not _could_be_name(cell) and not _is_figure(cell) for cell in above)
        if not above or (is_wordy and sentences < 2):
            return True
    return False


def _looks_like_header(cells: list[Any], below: Grid, is_name: IsName) -> bool:
    if len(cells) < 2:  # A short review looks like a name, and must not be lost.
        return any(str(cell).endswith(("?", ":")) or is_name(str(cell)) for cell in cells)
    columns = (_column(below, x) for x, cell in enumerate(cells) if cell not in ("", None))
    has_figures = any(column and all(map(_is_figure, column)) for column in columns)
    return all(map(_could_be_name, cells)) or (has_figures and not any(map(_is_figure, cells)))


def _is_second_header(row: Sequence[Any]) -> bool:
    """Recognise the one in SurveyMonkey's exports, and in Qualtrics' workbooks."""
    return "Open-Ended Response" in row or "Start Date" in row[:1]


def _column(rows: Grid, x: int) -> list[Any]:
    return [cell for row in rows for cell in row[x : x + 1] if cell not in ("", None)]


def _is_figure(cell: Any) -> bool:
    if not isinstance(cell, str):
        return cell is not None
    return sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell))


def _could_be_name(cell: Any) -> bool:
    """Tell a column's name, which may be a survey's question, from a number, a date or a review."""
    text = str(cell or "").strip()
    is_short = len(text.split()) <= 6 and not text.endswith((".", "!"))
    return not _is_figure(cell) and (is_short or text.endswith(("?", ":")))


def _distinct(cells: list[Any]) -> list[str]:
    """Add numbers to repeated names, so that no column hides another."""
    seen: dict[str, None] = {}
    tried: Counter[str] = Counter()
    for name in (str(cell or "") for cell in cells):
        option = name
        while option in seen:
            tried[name] += 1
            option = f"{name}_{tried[name] + 1}"
        seen[option] = None
    return list(seen)
