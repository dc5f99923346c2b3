"""Which column holds the review, its title, its date and its rating."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..files.dates import read_date
from ..files.table import normalize_name

SOURCE_FILE = "source_file"
"""The column that says which of several files a row is from."""

_TEXT = (
    "reviewtext", "reviewbody", "reviewcontent", "reviewstext", "text", "review", "body", "content",
    "comment", "comments", "commenttext", "feedback", "feedbacktext", "customerreview",
    "customerfeedback", "customercomment", "reviews", "verbatim", "fulltext", "tweet", "sentence",
    "message", "description",
)  # fmt: skip
_WEAK_TEXT = ("message", "description")
_TITLE = (
    "reviewtitle", "reviewheadline", "reviewstitle", "reviewsummary", "title", "headline",
    "summary", "subject",
)  # fmt: skip
_DATE = (
    "reviewdate", "date", "reviewsubmitdateandtime", "createdat", "created", "unixreviewtime",
    "reviewtime", "reviewsdate", "timestamp", "datetime", "at", "time", "recordeddate", "submitted",
    "submittedat", "datecreated", "publishedat", "posted", "reviewcreatedutc", "createdutc",
)  # fmt: skip
_RATING = (
    "starrating", "rating", "stars", "reviewrating", "reviewsrating", "overallrating", "overall",
    "score", "reviewscore", "star", "reviewstars",
)  # fmt: skip
_ALSO_TEXT = re.compile(r"(product|guest|user|client|store|app)(review|feedback|comment|remark)s?")
_SELLERS = re.compile(
    r"reply|replies|^product(name|title|desc)|(response|answer)(from|by)"
    r"|(hotel|store|shop|property|brand|staff|manager|our)(response|answer)"
    r"|(seller|owner|developer|management|company|business|vendor|merchant|host|agent|admin)s?"
    r"(response|answer|comment)"
)


class Columns(NamedTuple):
    """The columns to use. Only `text` is sure to exist."""

    text: str
    title: str | None = None
    date: str | None = None
    rating: str | None = None
    group: str | None = None

    @property
    def analysed(self) -> list[str]:
        """The columns whose text is analysed, in reading order."""
        return [name for name in (self.title, self.text) if name is not None]


class Wanted(NamedTuple):
    """The columns that the user named. A title, date or rating of "none" means to use none."""

    text: str | None = None
    title: str | None = None
    date: str | None = None
    rating: str | None = None
    group: str | None = None

    def is_text_name(self, cell: str) -> bool:
        """Tell whether a cell could be the header of the text column."""
        return len(cell) < 500 and (
            normalize_name(cell) == normalize_name(self.text) if self.text else _is_usual_text(cell)
        )


def find(names: Sequence[str], wanted: str) -> str:
    """Return the column that a user means, whatever its case or spacing."""
    for name in (*(name for name in names if name == wanted), *names):
        if normalize_name(name) == normalize_name(wanted):
            return name
    raise ValueError(f"there is no column {wanted!r} among {_listed(names)}")


def choose_columns(head: Sequence[dict[str, Any]], wanted: Wanted, *, has_header: bool) -> Columns:
    """Choose by the usual names, then by what a table's first rows hold."""
    values: dict[str, list[Any]] = {name: [] for row in head for name in row}
    for row in head:
        for name, value in row.items():
            if value not in (None, ""):
                values[name].append(value)
    names = list(values)
    words = {
        name: _mean_words(values[name])
        for name in names
        if not _SELLERS.search(normalize_name(name))
    }
    dates = dict.fromkeys(name for name in names if not has_header and _is_dated(values[name]))
    prose = [name for name in words if words[name] >= 4 and name not in dates]
    text = (
        find(names, wanted.text) if wanted.text else _choose_text(names, words, prose, has_header)
    )

    def choose(given: str | None, usual: Sequence[str]) -> str | None:
        if given:
            return None if given.lower() == "none" else find(names, given)
        others = {normalize_name(name): name for name in reversed(names) if name != text}
        return next((others[key] for key in usual if key in others), None)

    title, date, rating = (
        choose(wanted.title, _TITLE),
        choose(wanted.date, _DATE),
        choose(wanted.rating, _RATING),
    )
    if not has_header:
        before = names[names.index(text) - 1] if names.index(text) else None
        if not wanted.title and before and before not in dates and words.get(before, 0) >= 2:
            title = before
        date = date if wanted.date else next(iter(dates), None)
    elif title and not wanted.title and normalize_name(title) == "title":
        # The same few titles over and over are products' names.
        is_repeated = len(set(map(str, values[title]))) < len(values[title]) / 5
        title = None if is_repeated and len(values[title]) >= 20 else title
    return Columns(text, title, date, rating, wanted.group and find(names, wanted.group))


def _choose_text(
    names: list[str], words: dict[str, float], prose: list[str], has_header: bool
) -> str:
    if len(names) == 1:
        return names[0]
    named = sorted(
        (name for name in words if normalize_name(name) in _TEXT),
        key=lambda name: _TEXT.index(normalize_name(name)),
    )
    named += [name for name in words if _ALSO_TEXT.fullmatch(normalize_name(name))]
    if unmistakable := [name for name in named if normalize_name(name) in _TEXT[:4]]:
        return unmistakable[0]
    named = [name for name in named if normalize_name(name) not in _WEAK_TEXT] or named
    is_prose = set(prose).__contains__
    candidates = list(filter(is_prose, named)) or [
        name for name in named if words[name] > 1 or not prose
    ]
    candidates = (
        candidates or [name for name in prose if normalize_name(name) not in _TITLE] or prose
    )
    if not has_header and candidates:
        most = max(words[name] for name in candidates)
        candidates = [name for name in candidates if words[name] * 2 > most]
    if len(candidates) != 1:
        raise ValueError(
            "cannot tell which column holds the reviews; pass --text-column with one of "
            f"{_listed(candidates or names)}"
        )
    return candidates[0]


def _is_usual_text(name: str) -> bool:
    return normalize_name(name) in _TEXT or bool(_ALSO_TEXT.fullmatch(normalize_name(name)))


def _mean_words(values: list[Any]) -> float:
    """Count words of letters. A few characters of a script without spaces count as one."""
    texts = [value[:2000] for value in values if isinstance(value, str)]
    return (
        sum(len(re.findall(r"[\u3040-\u9fff]{1,2}|(?<!\S)[^\W\d]\S*", text)) for text in texts)
        / len(values)
        if texts
        else 0.0
    )


def _is_dated(values: list[Any]) -> bool:
    return sum(
        6 <= len(str(value)) <= 40 and not str(value).isdigit() and any(read_date(value))
        for value in values
    ) > 0.9 * len(values)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:40]))
