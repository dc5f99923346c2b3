"""Statistics over the tables: ranked topics, changes, differences between groups, and costs."""

import datetime
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy
from pyarrow import compute

from ..reviews.tables import POLARITIES, Tables
from ..themes import OVERALL
from .statistics import Z_95, fisher, regress, wilson

BROKEN = "broken"
WITHOUT_TEXT = "without text"

FALSE_ALARMS = 0.01
"""The chance that a section reports anything from data in which there is nothing."""

SMALL_GROUP = 30
TESTED_TOPICS = 40
_LEAST_COMPLAINTS = 10


class Share(NamedTuple):
    """A number of reviews out of a total."""

    reviews: int
    total: int

    @property
    def value(self) -> float:
        """The share, from 0 to 1."""
        return self.reviews / max(self.total, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return wilson(self.reviews, self.total)


class Difference(NamedTuple):
    """A group in which praise or complaint about a topic is commoner or rarer than elsewhere."""

    group: int
    topic: str
    polarity: str
    inside: Share
    outside: Share


class Change(NamedTuple):
    """Two periods, the later being the differences' group."""

    first: datetime.date
    split: datetime.date
    last: datetime.date
    sizes: list[int]
    differences: list[Difference]


class Cost(NamedTuple):
    """The rating that goes with one complaint, other complaints being equal."""

    topic: str
    share: Share
    stars: float
    margin: float


class Ratings(NamedTuple):
    """The mean rating, the bound of a low one, and how complaints relate to ratings."""

    mean: float
    low: float
    unexplained: Share
    costs: list[Cost]


class Groups(NamedTuple):
    """Each review's group as an index into the names, or -1 if the review is not counted."""

    numbers: numpy.ndarray
    names: list[str]


def count_groups(groups: numpy.ndarray) -> numpy.ndarray:
    """Return the size of each group. Reviews in group -1 are in none."""
    return numpy.bincount(groups + 1)[1:]


class Summary:
    """Statistics over the reviews that are counted: those that were analysed, without copies."""

    def __init__(self, tables: Tables, level: str | None = None) -> None:
        """Rank the topics by the number of reviews that judge them.

        Categories take their place if there are no topics, or if `level` is "category".
        """
        self.tables = tables
        self.level = level or "topic"
        self.mentions = tables.mentions(self.level)
        if not level and not self.mentions and (categories := tables.mentions("category")):
            self.level, self.mentions = "category", categories
        self.is_counted = tables.is_counted
        self.total = int(self.is_counted.sum())
        names = sorted({topic for topic, _ in self.mentions})
        self.topics = sorted(
            (name for name in names if name != OVERALL),
            key=lambda name: -sum(self.share(name, p).reviews for p in POLARITIES),
        )

    @cached_property
    def themes(self) -> list[dict[str, Any]]:
        """The rows of the themes' table that any review has, commonest first."""
        return self.tables.themes.filter(compute.field("reviews") > 0).to_pylist()

    @cached_property
    def left_out(self) -> dict[str, int]:
        """The number of rows that were not analysed, for each reason."""
        reviews = self.tables.reviews.read(["language", "skipped", "error"])
        reviews = reviews.filter(reviews["language"].is_null())
        reasons = compute.if_else(reviews["error"].is_valid(), BROKEN, reviews["skipped"])
        counts = compute.value_counts(reasons.fill_null(WITHOUT_TEXT)).to_pylist()
        return {count["values"]: count["counts"] for count in counts}

    @property
    def copies(self) -> int:
        """The number of reviews that repeat another."""
        return len(self.is_counted) - self.total - sum(self.left_out.values())

    @cached_property
    def groups(self) -> Groups:
        """The groups, in order of appearance. With no column for them, there is one."""
        names = self.tables.reviews.read(["group"]).column(0).filter(self.is_counted)
        encoded = names.fill_null("").combine_chunks().dictionary_encode()
        numbers = numpy.full(len(self.is_counted), -1, "int32")
        numbers[self.is_counted] = encoded.indices.to_numpy()
        return Groups(numbers, encoded.dictionary.to_pylist())

    def reviews(self, topic: str, polarity: str) -> numpy.ndarray:
        """Return the positions of the reviews with such a mention."""
        return self.mentions.get((topic, polarity), numpy.zeros(0, "int32"))

    def share(self, topic: str, polarity: str) -> Share:
        """Return the share of reviews with such a mention."""
        return Share(len(self.reviews(topic, polarity)), self.total)

    def ranking(self, polarity: str) -> list[tuple[str, Share]]:
        """Return the topics that have such mentions, commonest first."""
        shares = [
            (topic, share)
            for topic in self.topics
            if (share := self.share(topic, polarity)).reviews
        ]
        return sorted(shares, key=lambda item: -item[1].reviews)

    def change(self, split: datetime.date | None = None) -> Change | None:
        """Compare reviews before `split` (by default, the median date) with the rest.

        Returns None without dates, and raises a ValueError if they allow no comparison.
        """
        if self.tables.date_problem:
            raise ValueError(self.tables.date_problem)
        days = self._column("date")
        is_dated = self.is_counted & ~numpy.isnat(days)
        if not is_dated.any():
            return None
        distinct, counts = numpy.unique(days[is_dated], return_counts=True)
        if len(distinct) == 1:
            raise ValueError(
                "All the reviews have the same date, so there are no periods to compare."
            )
        middle = (
            numpy.datetime64(split, "D")
            if split
            else distinct[1:][abs(counts.cumsum()[:-1] - counts.sum() / 2).argmin()]
        )
        periods = numpy.where(is_dated, (days >= middle).astype("int8"), numpy.int8(-1))
        sizes = [int((periods == period).sum()) for period in (0, 1)]
        if min(sizes) < SMALL_GROUP:
            raise ValueError(
                f"The two periods have {sizes[0]:,} and {sizes[1]:,} reviews, and a comparison "
                f"needs {SMALL_GROUP} in each."
            )
        first, split_day, last = (day.item() for day in (distinct[0], middle, distinct[-1]))
        return Change(first, split_day, last, sizes, self.differences(periods, [1]))

    def count_by(self, groups: numpy.ndarray, topic: str, polarity: str) -> numpy.ndarray:
        """Count such mentions in each group."""
        return numpy.bincount(
            groups[self.reviews(topic, polarity)] + 1, minlength=groups.max(initial=0) + 2
        )[1:]

    def differences(self, groups: numpy.ndarray, tested: Sequence[int]) -> list[Difference]:
        """Test groups against the rest, with Bonferroni's correction: largest gap first."""
        sizes, topics, found = count_groups(groups), self.topics[:TESTED_TOPICS], []
        total, level = (
            int(sizes.sum()),
            FALSE_ALARMS / max(len(tested) * len(topics) * len(POLARITIES), 1),
        )
        for topic in topics:
            for polarity in POLARITIES:
                counts = self.count_by(groups, topic, polarity)
                overall = int(counts.sum())
                for group in tested:
                    count, size = int(counts[group]), int(sizes[group])
                    expected = overall * size / total
                    variance = expected * (1 - overall / total) * (1 - size / total)
                    could_differ = (count - expected) ** 2 > 4 * variance
                    if could_differ and fisher(count, size, overall, total) < level:
                        found.append(
                            Difference(
                                group,
                                topic,
                                polarity,
                                Share(count, size),
                                Share(overall - count, total - size),
                            )
                        )
        return sorted(found, key=lambda gap: -abs(gap.inside.value - gap.outside.value))

    def ratings(self) -> Ratings | None:
        """Relate complaints to ratings, if any. Low is the bottom two fifths of the scale."""
        values, (worst, best) = self._column("rating"), self.tables.scale
        is_rated = self.is_counted & ~numpy.isnan(values)
        if not is_rated.any():
            return None
        values, positions = values[is_rated], is_rated.cumsum(dtype="int32") - 1
        low = math.floor(worst + 0.4 * (best - worst))
        has_complaint = numpy.zeros(len(values), bool)
        complaints: dict[str, numpy.ndarray] = {}
        for topic, _ in self.ranking("negative"):
            numbers = self.reviews(topic, "negative")
            complainers = positions[numbers[is_rated[numbers]]]
            has_complaint[complainers] = True
            if (
                _LEAST_COMPLAINTS <= len(complainers) < len(values)
                and len(complaints) < TESTED_TOPICS
            ):
                complaints[topic] = complainers
        costs = [
            Cost(topic, Share(len(complainers), len(values)), -float(effect), Z_95 * float(error))
            for (topic, complainers), effect, error in zip(
                complaints.items(), *regress(list(complaints.values()), values), strict=True
            )
            if effect < -1e-6
            and math.erfc(-effect / max(error, 1e-12) / 2**0.5) < FALSE_ALARMS / len(complaints)
        ]
        is_low = values <= low
        unexplained = Share(int((is_low & ~has_complaint).sum()), int(is_low.sum()))
        return Ratings(
            float(values.mean(dtype="float64")),
            low,
            unexplained,
            sorted(costs, key=lambda cost: -cost.stars * cost.share.value),
        )

    def _column(self, name: str) -> numpy.ndarray:
        return self.tables.reviews.read([name]).column(0).to_numpy()
