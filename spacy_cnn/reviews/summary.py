"""Statistics over a tally: ranked topics, changes, differences between groups, and rating costs."""

import datetime
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy

from ..files.dates import NO_DATE, ORDERS, find_order
from ..themes.matching import OVERALL
from .ratings import Scale, ScaledRatings
from .statistics import Z_95, fisher, regress, wilson
from .tally import POLARITIES, Mentions, Tally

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


def count_groups(groups: numpy.ndarray) -> numpy.ndarray:
    """Return the size of each group. Reviews in group -1 are in none."""
    return numpy.bincount(groups + 1)[1:]


class Summary:
    """Statistics over a tally's reviews, counting copies once."""

    def __init__(
        self,
        tally: Tally,
        mentions: Mapping[tuple[str, str], Mentions] | None = None,
        *,
        scale: Scale | None = None,
    ) -> None:
        """Rank the topics by the number of reviews that judge them.

        Categories take their place if there are no topics, or if passed as `mentions`. The
        ratings' `scale` is told from them unless it is given.
        """
        self.tally = tally
        self.scale = scale
        self.mentions = mentions or tally.mentions or tally.categories
        self.is_counted = tally.originals()
        self.total = int(self.is_counted.sum())
        names = sorted({topic for topic, _ in self.mentions})
        self.topics = sorted(
            (name for name in names if name != OVERALL),
            key=lambda name: -sum(self.share(name, p).reviews for p in POLARITIES),
        )

    def reviews(self, topic: str, polarity: str) -> numpy.ndarray:
        """Return the numbers of the reviews with such a mention."""
        mentions = self.mentions.get((topic, polarity))
        numbers = numpy.asarray(mentions.reviews if mentions else [], "uint32")
        return numbers[self.is_counted[numbers]]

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

    def change(self, split: datetime.date | None, order: str | None) -> Change | None:
        """Compare reviews before `split` (by default, the median date) with the rest.

        Returns None without dates, and raises a ValueError if they allow no comparison.
        """
        days = self._days(order)
        is_dated = self.is_counted & (days != NO_DATE)
        if not is_dated.any():
            if any(self.tally.days):
                raise ValueError(f"None of the dates can be read in the order {order}.")
            if "date" in self.tally.unread:
                raise ValueError(
                    f"The dates cannot be read, for instance {self.tally.unread['date']!r}."
                )
            return None
        distinct, counts = numpy.unique(days[is_dated], return_counts=True)
        if len(distinct) == 1:
            raise ValueError(
                "All the reviews have the same date, so there are no periods to compare."
            )
        middle = (
            split.toordinal()
            if split
            else int(distinct[1:][abs(counts.cumsum()[:-1] - counts.sum() / 2).argmin()])
        )
        periods = numpy.where(is_dated, (days >= middle).astype("int8"), numpy.int8(-1))
        sizes = [int((periods == period).sum()) for period in (0, 1)]
        if min(sizes) < SMALL_GROUP:
            raise ValueError(
                f"The two periods have {sizes[0]:,} and {sizes[1]:,} reviews, and a comparison "
                f"needs {SMALL_GROUP} in each."
            )
        first, split_day, last = (
            datetime.date.fromordinal(int(day)) for day in (distinct[0], middle, distinct[-1])
        )
        return Change(first, split_day, last, sizes, self.differences(periods, [1]))

    def groups(self) -> numpy.ndarray:
        """Return each review's group, or -1 for a copy."""
        return numpy.where(self.is_counted, numpy.asarray(self.tally.groups), numpy.int32(-1))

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
        values, (worst, best), _ = self._scaled_ratings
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

    def omissions(self, order: str | None, *, with_dates: bool) -> list[str]:
        """Say which ratings, and which dates, the statistics leave out."""
        tally = self.tally
        notes = [
            f"{count:,} {role}(s) cannot be read and are left out, such as {tally.unread[role]!r}."
            for role, count in tally.unread_counts.items()
            if with_dates or role != "date"
        ]
        notes += self._scaled_ratings.notes
        if with_dates and order:
            lost = int((self._readings().any(axis=1) & (self._days(order) == NO_DATE)).sum())
            if lost:
                notes.append(f"{lost:,} date(s) do not fit the order {order} and are left out.")
        return notes

    @cached_property
    def _scaled_ratings(self) -> ScaledRatings:
        return self.tally.ratings.to_scale(self.scale)

    def _readings(self) -> numpy.ndarray:
        return numpy.asarray(self.tally.days).reshape(-1, len(ORDERS))

    def _days(self, order: str | None) -> numpy.ndarray:
        if order and order not in ORDERS:
            raise ValueError(f"The date order is one of {', '.join(ORDERS)}, not {order!r}.")
        return self._readings()[:, ORDERS.index(order or find_order(self._readings()))]
