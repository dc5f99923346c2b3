"""Finding a grid's header: the first full row whose cells are unlike those below them."""

import re
from collections.abc import Sequence
from statistics import median_high, mode
from typing import Any, NamedTuple

from .table import IsName

Grid = Sequence[Sequence[Any]]

_KNOWN, _UNLIKE, _HINT = 20, 4, 2  # Votes for a cell being a name.
_MOST_TITLES = 30
_PROMPT = re.compile(r".*[?:]$|(please )?(tell us|describe|explain|rate|share) ", re.I | re.S)
_SURVEY_ROW = re.compile(r"(Open-Ended Response|Start ?Date)$")


class Header(NamedTuple):
    """The indices of a grid's header, if it has one, and of its first row of data."""

    row: int | None
    start: int
    is_certain: bool = True


def find_header(head: Grid, is_name: IsName) -> Header:
    """Find the header among a grid's first rows, below titles and above any more header rows."""
    widths = [sum(cell not in ("", None) for cell in row) for row in head]
    typical = median_high([width for width in widths if width] or [0])
    votes: dict[int, list[int]] = {}
    for i in (i for i, width in enumerate(widths[:_MOST_TITLES]) if width > typical / 2):
        row_votes = _votes(head, i, is_name)
        is_clear = min(row_votes) >= 0 and max(row_votes) >= _UNLIKE
        is_after_gap = not widths[i - 1] and any(widths[i + 1 : i + 2])
        if is_clear and is_after_gap and all(sum(cast) >= 0 for cast in votes.values()):
            votes.clear()  # What stands apart above a row of names is a title.
        votes[i] = row_votes
        known = [k for k in reversed(votes) if _KNOWN in votes[k]]
        if sum(sum(cast) < 0 for cast in votes.values()) >= (1 if known else 3):
            break  # The data has begun.
    if not votes:
        return Header(None, 0)
    row = max(known, key=lambda i: sum(votes[i]), default=min(votes))
    if not known and _is_phrase(head[row]) and _UNLIKE in votes.get(row + 1, ()):
        row += 1
    # A short review looks like a name, so one cell alone needs more to count as a header.
    if not (sum(votes[row]) >= _HINT or (len(head[row]) > 1 and min(votes[row]) >= 0)):
        return Header(None, row, is_certain=False)
    start = row + (3 if '{"ImportId"' in str(head[row + 2 : row + 3]) else 1)  # Qualtrics.
    while start < min(row + 3, len(head) - 1) and _is_further_header(head, start, is_name):
        start += 1
    return Header(row, start, sum(votes[row]) >= _UNLIKE)


def _votes(head: Grid, index: int, is_name: IsName) -> list[int]:
    """Return how much each cell looks like its column's name (above 0) or like one more value."""
    votes = []
    for x, cell in enumerate(head[index]):
        if cell in ("", None):
            continue
        below = [row[x] for row in head[index + 1 :] if x < len(row) and row[x] not in ("", None)]
        kind, usual = _kind(cell), mode(map(_kind, below)) if below else None
        if usual in ("number", "code"):
            votes.append(-_HINT if kind == usual else _UNLIKE)
        elif isinstance(cell, str) and is_name(cell):
            is_wordy = 2 * sum(_kind(value) != "word" for value in below) >= len(below)
            votes.append(_KNOWN if is_wordy else _HINT)
        elif cell in below or (kind == "number" and not below):
            votes.append(-_UNLIKE)
        elif (kind, usual) == ("number", "sentence") and len(head[index]) > 1:
            votes.append(_UNLIKE)
        elif _PROMPT.match(str(cell).strip()):
            votes.append(_HINT)
        else:
            votes.append(-1 if kind == usual == "sentence" else int(usual == "sentence"))
    return votes


def _kind(cell: Any) -> str:
    """Class a cell as a "number" or date, a "code" such as R12, a "word", "label" or "sentence"."""
    text = cell[:200].strip() if isinstance(cell, str) else "0"
    words, is_sentence = len(text.split()), text.endswith((".", "!"))
    if words <= 6 and len(text) <= 45 and not is_sentence and re.search(r"\d", text):
        return "code" if re.search(r"[^\W\d]", text) else "number"
    return "sentence" if is_sentence or words > 4 else "label" if words > 1 else "word"


def _is_phrase(row: Sequence[Any]) -> bool:
    """Tell a title that was split at its commas, which have spaces after them."""
    return len(row) > 1 and all(str(cell).startswith(" ") for cell in row[1:])


def _is_further_header(head: Grid, index: int, is_name: IsName) -> bool:
    """Tell a survey's row of questions from data, which may hold "n/a" in place of numbers."""
    cells = [str(cell) for cell in head[index] if cell not in ("", None)]
    votes = _votes(head, index, is_name)
    unlike = {cell for cell, vote in zip(cells, votes, strict=True) if vote == _UNLIKE}
    is_unlike = len(unlike) > 2 and -_HINT not in votes and set(map(_kind, unlike)) != {"number"}
    return is_unlike or any(map(_SURVEY_ROW.match, cells))
