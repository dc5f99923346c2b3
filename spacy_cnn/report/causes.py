"""What the groups say of a change: that their mix shifted, or that it lies in one of them."""

from typing import NamedTuple

import numpy

from ..reviews.column_names import is_version
from .population import Population
from .queries import ALL, Query
from .statistics import compare_within, is_excess

MIX = "mix"
"""The rate within groups did not change so. One group's part of the reviews did."""
PARTLY_MIX = "partly mix"
"""It did change within groups, but by half as much or less."""
SOURCE = "source"
"""Nearly all of a rise is in one group."""

_LEAST_KNOWN = 10  # A group with fewer earlier reviews has no rate of its own.
_SURE = 2.33  # Standard errors: one side of 1%.


class Cause(NamedTuple):
    """The group that does most to explain a change, and how."""

    kind: str
    column: str
    name: str


def find_cause(population: Population, about: Query, before: Query, after: Query) -> Cause | None:
    """Explain the change between two periods by any one column."""
    found = [
        [population.select(period.meeting(query)) for period in (before, after)]
        for query in (about, ALL)
    ]
    causes = []
    for column, (numbers, names) in population.summary.groups.items():
        counts, sizes = (
            numpy.array([numpy.bincount(numbers[rows], minlength=len(names)) for rows in periods])
            for periods in found
        )
        # A release changes the product, so what comes with it is a real change.
        if not is_version(column) and (shift := _find_shift(counts, sizes)):
            causes.append(Cause(shift[0], column, names[shift[1]]))
        if (group := _find_source(counts, sizes)) is not None and names[group]:
            causes.append(Cause(SOURCE, column, names[group]))
    return min(causes, key=lambda cause: (MIX, PARTLY_MIX, SOURCE).index(cause.kind), default=None)


def _find_shift(counts: numpy.ndarray, sizes: numpy.ndarray) -> tuple[str, int] | None:
    """Compare the change with that within groups. Both arrays have the shape (2, groups)."""
    earlier, later = counts.sum(1) / sizes.sum(1)
    sign, change = numpy.sign(later - earlier), abs(later - earlier)
    within, error = compare_within(counts, sizes)
    if not (sign * within <= change / 2 and sign * within + _SURE * error < change):
        return None
    growth = sizes[1] / sizes[1].sum() - sizes[0] / sizes[0].sum()
    rates = counts.sum(0) / numpy.maximum(sizes.sum(0), 1)
    parts = sign * growth * (rates - counts.sum() / sizes.sum())
    holds_within = sign * within > max(_SURE * error, change / 10)
    group = int(numpy.where(growth > 0, parts, -numpy.inf).argmax())
    return PARTLY_MIX if holds_within else MIX, group


def _find_source(counts: numpy.ndarray, sizes: numpy.ndarray) -> int | None:
    """Return the group that has nearly all of a rise, though it has far less of the reviews."""
    earlier, later = counts.sum(1) / sizes.sum(1)
    rates = numpy.where(sizes[0] >= _LEAST_KNOWN, counts[0] / numpy.maximum(sizes[0], 1), earlier)
    excess = counts[1] - rates * sizes[1]
    if excess.sum() <= 0 or later <= earlier:
        return None
    group = int(excess.argmax())
    part, weight = excess[group] / excess.sum(), sizes[1, group] / sizes[1].sum()
    is_sure = is_excess(counts[1, group], sizes[1, group], counts[1].sum(), sizes[1].sum(), 1e-3)
    return group if part >= max(0.75, weight + 0.1) and is_sure[0] else None
