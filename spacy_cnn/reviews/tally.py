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

from ..corpora.analysed import read_categories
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
        reason = "broken" if row.get("error") else row.get("skipped")
        if not reason and not texts and not row["aspects"]:
            reason = "without text"
        if reason:
            self.left_out[reason] += 1
            return
        number = len(self._hashes)
        categories = [
            entry for entry in read_categories(row) or () if entry.keys() >= _CATEGORY_FIELDS
        ]
        self._add_fields(row, columns, sum(map(len, texts)), bool(categories))
        for finding in judgements(row):
            if finding["polarity"] not in POLARITIES:
                self.other_polarities.add(finding["polarity"])
            elif finding["topic"]:
                self._add_finding(
                    self.mentions[finding["topic"], finding["polarity"]],
                    number,
                    finding,
                    row[finding["column"]],
                )
        for found in categories:
            if found["polarity"] in POLARITIES:
                mentions = self.categories[found["category"], found["polarity"]]
                self._add_finding(mentions, number, {**found, "opinions": ()}, row[found["column"]])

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
        values = [value for name, value in row.items() if name not in ignored or name == self.by]
        identity = repr(values if length >= _LONG_ENOUGH_TO_BE_A_COPY else len(self._hashes))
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

    def _add_finding(
        self, mentions: Mentions, number: int, finding: Mapping[str, Any], text: str
    ) -> None:
        if "opinions" in finding and "category" not in finding:
            count_bounded(mentions.terms, finding["text"].lower()[:60], _COUNTED_PHRASES)
        for opinion in finding.get("opinions", [finding]):
            if opinion["polarity"] == finding["polarity"]:
                words = opinion["text"].lower()[:60]
                if words == "no" and opinion is not finding:  # Says nothing without its term.
                    words = f"no {finding['text'].lower()[:60]}"
                count_bounded(mentions.opinions, words, _COUNTED_PHRASES)
        if mentions.reviews and mentions.reviews[-1] == number:
            return
        mentions.reviews.append(number)
        # A random sample weighted by confidence. The hash makes it the same on every run.
        draw = zlib.crc32(b"%d" % self._hashes[number]) / 2**32
        rank = draw ** (1 / max(finding.get("confidence", 0.7), 0.01) ** 4)
        if len(mentions.quotes) < _QUOTES or rank > mentions.quotes[0].rank:
            quote = Quote(rank, _excerpt(text, finding))
            if all(quote.parts != other.parts for other in mentions.quotes):
                add = heapq.heappush if len(mentions.quotes) < _QUOTES else heapq.heapreplace
                add(mentions.quotes, quote)


@lru_cache(maxsize=1000)
def read_rating(text: str) -> float:
    """Read "4", "4,5", "Rated 4 out of 5", "FOUR" or a row of stars. Anything else is NaN."""
    if _NOT_RATING.search(text):
        return math.nan
    if match := _RATING.search(text):
        return float(match[0].replace(",", "."))
    stars = text.count("★") + text.count("⭐")
    return stars or _NUMBERS.get(re.split("[-_ ]", text.strip().lower())[0], math.nan)


def _excerpt(text: str, finding: Mapping[str, Any]) -> tuple[str, ...]:
    """Cut out the words around a finding, with it and its opinions highlighted."""
    low, high = (
        max(finding["start"] - _QUOTE_REACH, 0),
        min(finding["end"], finding["start"] + 200) + _QUOTE_REACH,
    )
    edges = [text.find(" ", low, finding["start"]) + 1 or low if low else 0]
    for start, end in sorted(
        (span["start"], min(span["end"], high)) for span in (finding, *finding.get("opinions", ()))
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
