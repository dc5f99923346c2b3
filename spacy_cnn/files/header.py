"""Finding a grid's header: the first full row whose cells are unlike those below them."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice
from statistics import median_high
from typing import Any

from .table import Grid, Header, IsName

_KNOWN, _UNLIKE, _HINT = 20, 4, 2  # Votes for a known name, a word above numbers, and a question.
_MOST_TITLES = _COMPARED = 30
_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d]")
_SURVEY_CELLS = {"Open-Ended Response", "Other (please specify)", "Start Date", "StartDate"}
_COMMON_NAME = re.compile(r"(?i)name|email|date|id|rating|respondent|customer|(response|answer)s?")
_PROMPT = re.compile(
    r"(?is).*[?:]$|(please )?(tell us|describe|explain|rate|share) "
    r"|.*\bany (\w+ )?(comments|feedback)"
)


def find_header(head: Grid, is_name: IsName) -> Header:
    """Find the header among a grid's first rows, below titles and above any more header rows."""
    filled = [[cell for cell in cells if cell != ""] if "" in cells else cells for cells in head]
    vote = cache(partial(_votes, head, is_name, cache(_kind)))
    typical = median_high([len(cells) for cells in filled if cells] or [0])
    row, data_rows, best = 0, 0, list[int]()
    for i, cells in enumerate(filled[:_MOST_TITLES]):
        pair = list(map(str, cells)) if len(cells) == 2 else []
        is_labelled = pair and pair[0].endswith(":") and not _PROMPT.match(pair[1])
        if len(cells) <= typical / 2 or (is_labelled and not any(map(is_name, pair))):
            continue  # A title, such as "Exported:" and its date.
        votes = list(vote(i).values())
        # A title as wide as the table stands apart, or was split at commas with spaces after them.
        is_apart = not filled[i - 1] and any(filled[i + 1 : i + 2]) and min(votes) >= 0
        is_next = _KNOWN not in best and not any(filled[row + 1 : i])
        is_after_phrase = is_next and {str(cell)[0] for cell in filled[row][1:]} == {" "}
        is_clear = not data_rows and max(votes) >= _UNLIKE
        is_better = _KNOWN in votes and (_KNOWN not in best or sum(votes) >= sum(best))
        is_better &= min(votes) >= 0 or any(filled[i + 1 :])  # A lone row of data may hold a name.
        if not best or is_better or (is_clear and (is_apart or is_after_phrase)):
            row, best = i, votes
        data_rows += sum(votes) < 0
        if data_rows >= (1 if _KNOWN in best else 3):
            break
    # A short review looks like a name, so one cell alone needs more to count as a header.
    if not best or (sum(best) < _HINT and (len(head[row]) == 1 or min(best) < 0)):
        while row and filled[row - 1] and head[row - 1][0] == "":
            row -= 1  # Titles start at the left, so this is a row with gaps.
        return Header(None, row, is_certain=not typical)
    start = row + (3 if '{"ImportId"' in str(head[row + 2 : row + 3]) else 1)  # Qualtrics.
    while start < min(row + 3, len(head) - 1) and _is_further_header(head[start], vote(start)):
        start += 1
    return Header(row, start, is_certain=sum(best) >= _UNLIKE)


def _is_further_header(cells: Sequence[Any], votes: dict[int, int]) -> bool:
    """Tell a survey's row of questions from data, which may hold "n/a" in place of numbers."""
    names = {cells[x] for x in votes if votes[x] >= _HINT}
    is_unlike = len(names) > 2 and _UNLIKE in votes.values() and -_HINT not in votes.values()
    return is_unlike or not _SURVEY_CELLS.isdisjoint(cells)


def _votes(head: Grid, is_name: IsName, kind_of: Callable, index: int) -> dict[int, int]:
    """Vote on each filled cell, by column: above 0 for a name, and below for one more value."""
    rows, votes = head[index + 1 :], {}
    for x, cell in enumerate(head[index]):
        if cell == "":
            continue
        below = list(islice((row[x] for row in rows if x < len(row) and row[x] != ""), _COMPARED))
        kind, *kinds = [kind_of(own) if type(own) is str else "number" for own in (cell, *below)]
        text = str(cell).strip()
        usual = max(dict.fromkeys(kinds), key=kinds.count, default=None)
        if usual in ("number", "code"):
            votes[x] = -_HINT if kind in (usual, "number") else _UNLIKE
        elif is_name(text):  # Among single words, "Feedback" may well be a ticket's type.
            votes[x] = _HINT if 2 * kinds.count("word") > len(kinds) else _KNOWN
        elif cell in below or (kind == "number" and not below):
            votes[x] = -_UNLIKE
        elif (kind, usual) == ("number", "sentence") and len(head[index]) > 1:
            votes[x] = _UNLIKE
        elif _COMMON_NAME.fullmatch(text):
            votes[x] = _HINT + 1
        elif _PROMPT.match(text):
            votes[x] = _HINT
        else:
            is_prose = kind == "sentence" and usual in ("sentence", None)
            votes[x] = -1 if is_prose else int(usual == "sentence")
    return votes


def _kind(cell: str) -> str:
    """Class a cell as a "number" or date, a "code" such as R12, a "word", "label" or "sentence"."""
    if (text := cell[:200].strip()).endswith((".", "!")):
        return "sentence"
    words = text.split()
    if len(text) <= 45 and _DIGIT.search(text) and sum(map(str.isalpha, words)) <= 3:
        return "code" if _LETTER.search(text) else "number"
    return "sentence" if len(words) > 4 else "label" if len(words) > 1 else "word"
