"""How much each cell of a row looks like its column's name."""

import re
from collections.abc import Sequence
from itertools import islice
from statistics import mode
from typing import Any

from .table import IsName

Grid = Sequence[Sequence[Any]]

KNOWN, UNLIKE, HINT = 20, 4, 2
"""The votes for a name that the caller knows, a word above numbers, and a question."""

_COMPARED = 30  # Values below a cell.
_COMMON_NAMES = {"name", "email", "date", "id", "rating", "respondent", "customer"}
_PROMPT = re.compile(
    r".*[?:]$|(please )?(tell us|describe|explain|rate|share) |.*\bany (\w+ )?(comments|feedback)",
    re.IGNORECASE | re.DOTALL,
)


def vote(head: Grid, index: int, is_name: IsName) -> list[int]:
    """Vote on each filled cell of a row: above 0 for a name, and below for one more value."""
    rows, votes = head[index + 1 :], []
    for x, cell in enumerate(head[index]):
        if cell != "":
            below = islice((row[x] for row in rows if x < len(row) and row[x] != ""), _COMPARED)
            votes.append(_vote(cell, list(below), is_name, is_alone=len(head[index]) == 1))
    return votes


def _vote(cell: Any, below: list[Any], is_name: IsName, *, is_alone: bool) -> int:
    kind, kinds = _kind(cell), list(map(_kind, below))
    usual = mode(kinds) if kinds else None
    if usual in ("number", "code"):
        is_figure = kind == usual or (kind, usual) == ("number", "code")
        return -HINT if is_figure else UNLIKE
    if isinstance(cell, str) and is_name(cell):
        # Among single words, "Feedback" may well be a ticket's type.
        return HINT if 2 * kinds.count("word") > len(kinds) else KNOWN
    if cell in below or (kind == "number" and not below):
        return -UNLIKE
    if (kind, usual) == ("number", "sentence") and not is_alone:
        return UNLIKE
    if str(cell).strip().lower() in _COMMON_NAMES:
        return HINT + 1
    if _PROMPT.match(str(cell).strip()):
        return HINT
    return -1 if kind == usual == "sentence" else int(usual == "sentence")


def _kind(cell: Any) -> str:
    """Class a cell as a "number" or date, a "code" such as R12, a "word", "label" or "sentence"."""
    text = cell[:200].strip() if isinstance(cell, str) else "0"
    words, is_sentence = len(text.split()), text.endswith((".", "!"))
    if words <= 6 and len(text) <= 45 and not is_sentence and re.search(r"\d", text):
        return "code" if re.search(r"[^\W\d]", text) else "number"
    return "sentence" if is_sentence or words > 4 else "label" if words > 1 else "word"
