"""The findings tables as arrays with a value for each row, and the counts that queries make."""

import math
import os
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy
import pyarrow
from pyarrow import compute

from ..annotations.aspects import NEGATIVE
from ..reviews.columns import SOURCE_FILE
from ..reviews.tables import Tables
from .queries import ALL, Label, Query
from .statistics import Share

BROKEN = "broken"
WITHOUT_TEXT = "without text"
COPIES = "copies of another review"

_LIKELY_COLUMNS = 3
_LEAST_LIKELY_GROUP = 10


class Coded(NamedTuple):
    """Each row's value as an index into the names."""

    numbers: numpy.ndarray
    names: list[str]


class Ratings(NamedTuple):
    """The mean rating, the highest rating that is low, and the Net Promoter Score if it applies."""

    mean: float
    low: float
    nps: float | None


class Summary:
    """Counts of reviews. Those that count were analysed, and are not copies."""

    def __init__(self, tables: Tables) -> None:
        """Read nothing until it is needed."""
        self.tables = tables
        self.is_counted = tables.is_counted
        self.total = int(self.is_counted.sum())
        self._mentioning = lru_cache(maxsize=None)(self._find_mentioning)
        self._by_group = lru_cache(maxsize=8)(self._part_by_group)

    def __reduce__(self) -> tuple:
        """Pickle as the tables."""
        return Summary, (self.tables,)

    @cached_property
    def labels(self) -> dict[Label, numpy.ndarray]:
        """For each thing that is said, the positions of the reviews that say it."""
        labels: dict[Label, numpy.ndarray] = {}
        for key, positions in self.tables.mentions(*Label._fields[:-1]).items():
            label = Label.of(key)
            labels[label] = (
                numpy.union1d(labels[label], positions) if label in labels else positions
            )
        return dict(sorted(labels.items(), key=lambda item: (-len(item[1]), repr(item[0]))))

    @property
    def level(self) -> str:
        """What the broad counts are of: "topic", or "category" if there are only those."""
        has_topics = any(label.topic for label in self.labels)
        return "category" if not has_topics and any(x.category for x in self.labels) else "topic"

    @cached_property
    def themes(self) -> list[dict[str, Any]]:
        """The rows of the themes' table that any review has, commonest first."""
        return self.tables.themes.filter(compute.field("reviews") > 0).to_pylist()

    @cached_property
    def reasons(self) -> Coded:
        """Why each row is left out, or "" if it counts."""
        rows = self.tables.reviews.read(["language", "skipped", "error"])
        unread = compute.if_else(rows["error"].is_valid(), BROKEN, rows["skipped"])
        read = compute.if_else(pyarrow.array(self.is_counted, pyarrow.bool_()), "", COPIES)
        is_read = rows["language"].is_valid()
        return encode(compute.if_else(is_read, read, unread.fill_null(WITHOUT_TEXT)))

    @cached_property
    def left_out(self) -> dict[str, int]:
        """The number of rows that do not count, for each reason."""
        counts = zip(self.reasons.names, numpy.bincount(self.reasons.numbers).tolist(), strict=True)
        return {reason: count for reason, count in counts if reason}

    @cached_property
    def days(self) -> numpy.ndarray:
        """Each row's day, or NaT."""
        return self.read("date").to_numpy().astype("datetime64[D]")

    @cached_property
    def stars(self) -> numpy.ndarray:
        """Each row's rating, to three decimals, or NaN."""
        return self.read("rating").to_numpy().astype("float64").round(3)

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether the scale has only two answers, as thumbs have."""
        worst, best = self.tables.scale
        is_short = best - worst == 1 or (worst, best) == (-1, 1)
        return is_short and not ((self.stars > worst) & (self.stars < best)).any()

    @cached_property
    def groups(self) -> dict[str, Coded]:
        """Each row's group in the columns that are compared.

        A column that was only likely must have two groups of some size, which hold most reviews.
        """
        groups: dict[str, Coded] = {}
        for column in self.tables.by:
            coded = self._read_groups(column)
            sizes = numpy.bincount(coded.numbers[self.is_counted], minlength=len(coded.names))
            sizes = sizes[[bool(name) for name in coded.names]] if coded.names else sizes
            large = sizes[sizes >= _LEAST_LIKELY_GROUP]
            is_useful = len(large) > 1 and 2 * large.sum() > self.total
            if not self.tables.is_by_a_guess or (is_useful and len(groups) < _LIKELY_COLUMNS):
                groups[column] = coded
        return groups

    def read(self, column: str) -> pyarrow.ChunkedArray:
        """Return a column of the reviews' table."""
        return self.tables.reviews.read([column]).column(0)

    def select(self, query: Query) -> numpy.ndarray:
        """Return the sorted positions of the rows that a query asks for."""
        if query.left_out is not None:
            reason = self.reasons.names.index(query.left_out)
            return self._narrow(numpy.flatnonzero(self.reasons.numbers == reason), query)
        if query.group is not None:
            column, name = query.group
            return self._narrow(self._by_group(query.about, column)[name], query)
        return self._narrow(self._mentioning(query.about), query)

    def count(self, query: Query) -> int:
        """Count the rows that a query asks for."""
        return len(self.select(query))

    def share(self, query: Query, among: Query = ALL) -> Share:
        """Return the share of some reviews that also meet a query."""
        return Share(self.count(among.meeting(query)), self.count(among))

    def ratings(self, query: Query = ALL) -> Ratings | None:
        """Describe some reviews' ratings, if any. Low is the bottom two fifths of the scale."""
        return self.describe_ratings(self.stars[self.select(query)])

    def describe_ratings(self, stars: numpy.ndarray) -> Ratings | None:
        """Describe some ratings, passing over NaN."""
        stars, (worst, best) = stars[~numpy.isnan(stars)], self.tables.scale
        if not stars.size:
            return None
        nps = 100 * float((stars >= 9).sum() - (stars < 7).sum()) / len(stars)
        low = math.floor(worst + 0.4 * (best - worst))
        return Ratings(float(stars.mean()), low, nps if (worst, best) == (0, 10) else None)

    def _find_mentioning(self, about: Query) -> numpy.ndarray:
        is_found = self.is_counted
        if about != ALL:
            is_found = self._mark([label for label in self.labels if about.accepts(label)])
        return numpy.flatnonzero(is_found).astype("int32")

    def _mark(self, labels: list[Label]) -> numpy.ndarray:
        is_marked = numpy.zeros(len(self.is_counted), bool)
        for label in labels:
            is_marked[self.labels[label]] = True
        return is_marked

    def _part_by_group(self, about: Query, column: str) -> dict[str, numpy.ndarray]:
        (numbers, names), positions = self.groups[column], self._mentioning(about)
        numbers = numbers[positions]
        ends = numpy.bincount(numbers, minlength=len(names)).cumsum()
        parts = numpy.split(positions[numbers.argsort(kind="stable")], ends[:-1])
        return dict(zip(names, parts, strict=False))

    def _narrow(self, positions: numpy.ndarray, query: Query) -> numpy.ndarray:
        if query.since is not None:
            positions = positions[self.days[positions] >= numpy.datetime64(query.since)]
        if query.until is not None:
            positions = positions[self.days[positions] <= numpy.datetime64(query.until)]
        if query.lowest is not None:
            positions = positions[self.stars[positions] >= query.lowest]
        if query.highest is not None:
            positions = positions[self.stars[positions] <= query.highest]
        if query.outside is not None:
            numbers, names = self.groups[query.outside[0]]
            positions = positions[numbers[positions] != names.index(query.outside[1])]
        if query.undated:
            positions = positions[numpy.isnat(self.days[positions])]
        if query.unrated:
            positions = positions[numpy.isnan(self.stars[positions])]
        if query.unexplained:
            complaints = [x for x in self.labels if x.polarity == NEGATIVE and x.is_specific]
            positions = positions[~self._mark(complaints)[positions]]
        return positions

    def _read_groups(self, column: str) -> Coded:
        chunks = []
        for batch in self.tables.reviews.batches(["groups"]):
            pairs, rows = batch["groups"].flatten(), compute.list_parent_indices(batch["groups"])
            is_here = compute.equal(pairs.field("column"), column)
            places = compute.index_in(numpy.arange(len(batch)), rows.filter(is_here))
            chunks.append(pairs.field("name").filter(is_here).take(places))
        numbers, names = encode(pyarrow.chunked_array(chunks, pyarrow.string()))
        if column == SOURCE_FILE:  # The folders that all share may name a person.
            shared = os.path.commonprefix([name for name in names if name])  # noqa: RUF071
            start = max(shared.rfind("/"), shared.rfind("\\")) + 1
            names = [name[start:] for name in names]
        return Coded(numbers, names)


def encode(values: pyarrow.ChunkedArray | pyarrow.Array) -> Coded:
    """Give names numbers, in order of appearance. Null is the name ""."""
    values = values.fill_null("")
    names = compute.unique(values)
    return Coded(numpy.asarray(compute.index_in(values, names), "int32"), names.to_pylist())
