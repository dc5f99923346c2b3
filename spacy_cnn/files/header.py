"""Finding a grid's header: the first full row whose cells are unlike those below them."""

from statistics import median_high
from typing import NamedTuple

from .cell_votes import HINT, KNOWN, UNLIKE, Grid, vote
from .table import IsName

_MOST_TITLES = 30
_SURVEY_CELLS = {"Open-Ended Response", "Start Date", "StartDate"}


class Header(NamedTuple):
    """The indices of a grid's header, if it has one, and of its first row of data."""

    row: int | None
    start: int
    is_certain: bool = True


def find_header(head: Grid, is_name: IsName) -> Header:
    """Find the header among a grid's first rows, below titles and above any more header rows."""
    widths = [len(cells) - cells.count("") for cells in head]
    typical = median_high([width for width in widths if width] or [0])
    votes: dict[int, list[int]] = {}
    for i in (i for i, width in enumerate(widths[:_MOST_TITLES]) if width > typical / 2):
        cast = vote(head, i, is_name)
        is_prompt = [str(cell).endswith((":", "?")) for cell in head[i] if cell != ""]
        if is_prompt == [True, False] and str(head[i][0]).endswith(":") and KNOWN not in cast:
            continue  # A title such as "Exported:", and its value.
        is_after_gap = not widths[i - 1] and any(widths[i + 1 : i + 2])
        data_rows = sum(sum(earlier) < 0 for earlier in votes.values())
        if is_after_gap and not data_rows and min(cast) >= 0 and max(cast) >= UNLIKE:
            votes.clear()  # What stands apart above a row of names is a title.
        votes[i] = cast
        known = [k for k in reversed(votes) if KNOWN in votes[k]]
        if data_rows + (sum(cast) < 0) >= (1 if known else 3):
            break  # The data has begun.
    if not votes:
        return Header(None, 0, is_certain=not any(widths))
    row = max(known, key=lambda i: sum(votes[i]), default=min(votes))
    # A title that was split at its commas has spaces after them.
    is_phrase = widths[row] > 1 and all(str(cell).startswith(" ") for cell in head[row][1:])
    if is_phrase and not known and UNLIKE in votes.get(row + 1, ()):
        row += 1
    # A short review looks like a name, so one cell alone needs more to count as a header.
    if sum(votes[row]) < HINT and (len(head[row]) == 1 or min(votes[row]) < 0):
        return Header(None, row, is_certain=False)
    start = row + (3 if '{"ImportId"' in str(head[row + 2 : row + 3]) else 1)  # Qualtrics.
    while start < min(row + 3, len(head) - 1) and _is_further_header(head, start, is_name):
        start += 1
    return Header(row, start, sum(votes[row]) >= UNLIKE)


def _is_further_header(head: Grid, index: int, is_name: IsName) -> bool:
    """Tell a survey's row of questions from data, which may hold "n/a" in place of numbers."""
    cells, votes = [str(cell) for cell in head[index] if cell != ""], vote(head, index, is_name)
    names = {cell for cell, cast in zip(cells, votes, strict=True) if cast >= HINT}
    is_unlike = len(names) > 2 and UNLIKE in votes and -HINT not in votes
    return is_unlike or not _SURVEY_CELLS.isdisjoint(cells)
