"""Counting analysed rows, a few bytes a review, for the summary and the report."""

import hashlib
import heapq
import math
import re
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy

from ..corpora.formats import read_categories
from ..files.dates import read_date
from ..files.table import is_blank
from ..text.cleaning import clean
from .columns import SOURCE_FILE, Columns
from .topics import count_bounded, judgements

POLARITIES = ("positive", "negative")
MOST_GROUPS = 100_000

_NOT_COMPARED = ("aspects", "opinions", SOURCE_FILE)
_CATEGORY_FIELDS = {"polarity", "start", "end", "column"}
_QUOTES = 15
_QUOTE_REACH = 110  # Characters on each side.
_COUNTED_PHRASES = 500
_LONG_ENOUGH_TO_BE_A_COPY = 100
_RATING = re.compile(r"(?<![\d.,])(?:(?<!\w)-)?\d{1,3}(?:[.,]\d+)?(?!\d)")
_NOT_RATING = re.compile(r"#DIV/0|\d([-/.])\d+\1\d")  # What a spreadsheet can make of "4/5".
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


class Quote(NamedTuple):
    """A passage as alternating plain and highlighted parts."""

    rank: float
    parts: tuple[str, ...]


@dataclass
class Mentions:
    """The praise, or the complaints, about one topic."""

    reviews: array = field(default_factory=lambda: array("I"))
    terms: Counter[str] = field(default_factory=Counter)
    opinions: Counter[str] = field(default_factory=Counter)
    quotes: list[Quote] = field(default_factory=list)


class Tally:
    """What a stream of rows said. Skipped, broken and empty rows are counted and left out."""

    def __init__(self, by: str | None = None) -> None:
        """Group reviews by a column, if `by` names one."""
        self.by = by
        self.left_out: Counter[str] = Counter()
        self.mentions: dict[tuple[str, str], Mentions] = defaultdict(Mentions)
        self.categories: dict[tuple[str, str], Mentions] = defaultdict(Mentions)
        self.group_names: dict[str, int] = {}
        self.other_polarities: set[str] = set()
        self.unread: dict[str, str] = {}
        """The first "date" and "rating" that could not be read."""
        self.unread_counts: Counter[str] = Counter()
        self.groups, self.days = array("i"), array("i")
        self.ratings, self._hashes = array("f"), array("Q")

    def add(self, row: Mapping[str, Any], columns: Columns) -> None:
        """Count one row that has its topics."""
        texts = [
            text
            for name in columns.analysed
            if isinstance(text := row.get(name), str) and text.strip()
        ]
        if (
            reason := "broken"
            if row.get("error")
            else row.get("skipped") or (None if texts or row["aspects"] else "without text")
        ):
            self.left_out[reason] += 1
            return
        number = len(self._hashes)
        categories = [own for own in read_categories(row) or () if own.keys() >= _CATEGORY_FIELDS]
        self._add_fields(row, columns, sum(map(len, texts)), bool(categories))
        for mark in judgements(row):
            if mark["polarity"] not in POLARITIES:
                self.other_polarities.add(mark["polarity"])
            elif mark["topic"]:
                self._add_mark(
                    self.mentions[mark["topic"], mark["polarity"]],
                    number,
                    mark,
                    row[mark["column"]],
                )
        for found in categories:
            if found["polarity"] in POLARITIES:
                own = self.categories[found["category"], found["polarity"]]
                self._add_mark(own, number, {**found, "opinions": ()}, row[found["column"]])

    def originals(self) -> numpy.ndarray:
        """Return which reviews are not copies of an earlier one, alike in every field."""
        is_original = numpy.zeros(len(self._hashes), bool)
        is_original[numpy.unique(numpy.asarray(self._hashes), return_index=True)[1]] = True
        return is_original

    def _add_fields(
        self, row: Mapping[str, Any], columns: Columns, length: int, has_categories: bool
    ) -> None:
        # Overlapping exports hold the same review, so its file does not count unless compared by.
        ignored = (*_NOT_COMPARED, "categories") if has_categories else _NOT_COMPARED
        own = [value for name, value in row.items() if name not in ignored or name == self.by]
        identity = repr(own if length >= _LONG_ENOUGH_TO_BE_A_COPY else len(self._hashes))
        self._hashes.append(
            int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=8).digest(), "little")
        )

        date, rating = (
            None if name is None else row.get(name) for name in (columns.date, columns.rating)
        )
        days, stars = read_date("" if is_blank(date) else date), read_rating(str(rating)[:60])
        self.days.extend(days)
        self.ratings.append(stars)
        for role, value, is_read in (
            ("date", date, any(days)),
            ("rating", rating, not math.isnan(stars)),
        ):
            if not is_read and not is_blank(value):
                self.unread.setdefault(role, str(value)[:40])
                self.unread_counts[role] += 1

        if self.by is not None:
            value = row.get(columns.group or self.by)
            group = "" if value is None else str(value).strip()[:200]
            self.groups.append(self.group_names.setdefault(group, len(self.group_names)))
            if len(self.group_names) > MOST_GROUPS:
                raise ValueError(
                    f"The column {self.by!r} has over {MOST_GROUPS:,} different values, too many "
                    "to compare."
                )

    def _add_mark(
        self, mentions: Mentions, number: int, mark: Mapping[str, Any], text: str
    ) -> None:
        if "opinions" in mark and "category" not in mark:
            count_bounded(mentions.terms, mark["text"].lower()[:60], _COUNTED_PHRASES)
        for opinion in mark.get("opinions", [mark]):
            if opinion["polarity"] == mark["polarity"]:
                words = opinion["text"].lower()[:60]
                if words == "no" and opinion is not mark:  # Says nothing without its term.
                    words = f"no {mark['text'].lower()[:60]}"
                count_bounded(mentions.opinions, words, _COUNTED_PHRASES)
        if mentions.reviews and mentions.reviews[-1] == number:
            return
        mentions.reviews.append(number)
        # A fair draw, tilted towards the confident. The hash makes it the same on every run.
        draw = zlib.crc32(b"%d" % self._hashes[number]) / 2**32
        rank = draw ** (1 / max(mark.get("confidence", 0.7), 0.01) ** 4)
        if len(mentions.quotes) < _QUOTES or rank > mentions.quotes[0].rank:
            quote = Quote(rank, _excerpt(text, mark))
            if all(quote.parts != other.parts for other in mentions.quotes):
                (heapq.heappush if len(mentions.quotes) < _QUOTES else heapq.heapreplace)(
                    mentions.quotes, quote
                )


@lru_cache(maxsize=1000)
def read_rating(text: str) -> float:
    """Read "4", "4,5", "Rated 4 out of 5", "FOUR" or a row of stars. Anything else is NaN."""
    if _NOT_RATING.search(text):
        return math.nan
    if match := _RATING.search(text):
        return float(match[0].replace(",", "."))
    stars = text.count("★") + text.count("⭐")
    return stars or _NUMBERS.get(re.split("[-_ ]", text.strip().lower())[0], math.nan)


def _excerpt(text: str, mark: Mapping[str, Any]) -> tuple[str, ...]:
    """Cut out the words around a mark, with it and its opinions highlighted."""
    low, high = (
        max(mark["start"] - _QUOTE_REACH, 0),
        min(mark["end"], mark["start"] + 200) + _QUOTE_REACH,
    )
    edges = [text.find(" ", low, mark["start"]) + 1 or low if low else 0]
    for start, end in sorted(
        (own["start"], min(own["end"], high)) for own in (mark, *mark.get("opinions", ()))
    ):
        if edges[-1] <= start < high:
            edges += [start, end]
    edges.append(
        len(text) if high >= len(text) else max(text.rfind(" ", edges[-1], high), edges[-1])
    )
    parts = [clean(text[start:end]).text for start, end in pairwise(edges)]
    parts[0] = "… " * (edges[0] > 0) + parts[0]
    parts[-1] += " …" * (edges[-1] < len(text))
    return tuple(parts)
