"""Counting analysed rows, a few bytes a review, for the summary and the report."""

import hashlib
import heapq
import unicodedata
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy

from ..corpora.analysed import read_categories
from ..files.dates import read_date
from ..files.table import is_blank
from ..text.cleaning import clean
from .columns import SOURCE_FILE, Columns
from .ratings import RatingColumn, read_rating
from .topics import count_bounded, judgements

POLARITIES = ("positive", "negative")
MOST_GROUPS = 100_000

_CATEGORY_FIELDS = {"polarity", "start", "end", "column"}
_QUOTES = 15
_QUOTE_REACH = 110  # Characters on each side.
_COUNTED_PHRASES = 500
_LONG_ENOUGH_TO_BE_A_COPY = 100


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
        self.ratings, self._hashes = RatingColumn(), array("Q")
        self._spellings: dict[str, str] = {}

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
        findings = list(judgements(row))
        group = 0 if self.by is None else self._add_group(row.get(columns.group or self.by))
        self._add_identity(texts, _get(row, columns.id), group)
        self._add_date_and_rating(row, columns, _tone([*findings, *categories]))
        for finding in findings:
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
        """Return which reviews are not copies of an earlier one."""
        is_original = numpy.zeros(len(self._hashes), bool)
        is_original[numpy.unique(numpy.asarray(self._hashes), return_index=True)[1]] = True
        return is_original

    def _add_identity(self, texts: Sequence[str], review_id: Any, group: int) -> None:
        """Hash what makes a review a copy: a long text, or a short one with the same id.

        Ids alone would not do, as two files may both count from 1. A review counts in each group.
        """
        text = " ".join(" ".join(texts).casefold().split())
        if len(text) >= _LONG_ENOUGH_TO_BE_A_COPY:
            identity = repr((text, group))
        elif is_blank(review_id):
            identity = repr(len(self._hashes))
        else:
            identity = repr((text, group, str(review_id).strip()))
        digest = hashlib.blake2b(identity.encode(), digest_size=8).digest()
        self._hashes.append(int.from_bytes(digest, "little"))

    def _add_group(self, value: Any) -> int:
        """Return the number of a value's group. Its name is the first spelling that was met."""
        name = "" if is_blank(value) else " ".join(str(value)[:200].split())
        key = unicodedata.normalize("NFKC", name).casefold()
        number = self.group_names.setdefault(
            self._spellings.setdefault(key, name), len(self.group_names)
        )
        if number >= MOST_GROUPS:
            raise ValueError(
                f"The column {self.by!r} has over {MOST_GROUPS:,} different values, too many to "
                "compare."
            )
        self.groups.append(number)
        return number

    def _add_date_and_rating(self, row: Mapping[str, Any], columns: Columns, tone: float) -> None:
        date, spelt = _get(row, columns.date), _get(row, columns.rating)
        days = read_date("" if is_blank(date) else date)
        rating = None if spelt is None else read_rating(str(spelt)[:60])
        self.days.extend(days)
        file = str(row.get(SOURCE_FILE, ""))
        self.ratings.add(rating, tone, file, columns.rating, columns.is_rating_a_guess)
        for role, value, is_read in (("date", date, any(days)), ("rating", spelt, rating)):
            if not is_read and not is_blank(value):
                self.unread.setdefault(role, str(value)[:40])
                self.unread_counts[role] += 1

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


def _get(row: Mapping[str, Any], name: str | None) -> Any:
    return None if name is None else row.get(name)


def _tone(findings: Sequence[Mapping[str, Any]]) -> float:
    """Return from -1 for a review that only complains to 1 for one that only praises."""
    polarities = [finding["polarity"] for finding in findings]
    praise, complaints = map(polarities.count, POLARITIES)
    return (praise - complaints) / max(praise + complaints, 1)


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
