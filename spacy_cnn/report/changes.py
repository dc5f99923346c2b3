"""What changed and when: lasting rises and falls, passing spikes, and new themes."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy

from .causes import MIX, Cause, find_cause
from .population import Population, least_change
from .queries import ALL, Query
from .segmentation import find_cuts, find_earliest
from .statistics import is_excess
from .subjects import ANY_COMPLAINT, Subject, take_turns
from .summary import Summary

NEW, RISE, FALL, SPIKE, DIP = "new", "rise", "fall", "spike", "dip"

_MOST_CELLS = 400  # Beyond this many days, neighbours are taken together.
_LEAST_PERIOD = 30
_PRECISE = datetime.timedelta(7)
_NEARLY_ABSENT = 0.002  # A theme may have had this share before, and still be new,
_NEW_RATIO = 25  # if its share is now so many times greater.


class Change(NamedTuple):
    """A subject whose share differs between two periods."""

    subject: Subject
    kind: str
    before: Query
    during: Query
    after: Query | None
    """Follows a spike, or a dip in praise."""
    cause: Cause | None
    earliest: datetime.date | None = None
    """The first day on which it may have begun, if that is long before the likeliest."""

    @property
    def is_mix(self) -> bool:
        """Whether it only reflects a shifting mix of groups."""
        return self.cause is not None and self.cause.kind == MIX


class Split(NamedTuple):
    """The periods on either side of a day, and what differs between them."""

    before: Query
    after: Query
    changes: list[Change]


def find_changes(population: Population) -> list[Change]:
    """Search each subject's whole history. Complaints come first, and then what weighs most."""
    days = population.summary.days
    dated = numpy.flatnonzero(population.is_tested & ~numpy.isnat(days))
    distinct, ranks = numpy.unique(days[dated], return_inverse=True)
    if len(distinct) < 2:
        return []
    cell_of_day = numpy.arange(len(distinct)) * min(len(distinct), _MOST_CELLS) // len(distinct)
    cells = numpy.full(len(days), -1, "int32")
    cells[dated] = cell_of_day[ranks]
    sizes = numpy.bincount(cells[dated])
    changes: list[Change] = []
    for subject, level in population.levels.items():
        found = cells[population.select(subject.query)]
        counts = numpy.bincount(found[found >= 0], minlength=len(sizes))
        edges = [0, *find_cuts(counts, sizes, level, least_change(subject)), len(sizes)]
        periods = [
            Query(since=distinct[start].item(), until=distinct[end - 1].item())
            for start, end in pairwise(cell_of_day.searchsorted(edges))
        ]
        for change in _narrate(population, subject, periods):
            index = periods.index(change.before)
            around = slice(edges[index], edges[index + 2])
            cell = find_earliest(counts[around], sizes[around], change.kind not in (FALL, DIP))
            day = distinct[cell_of_day.searchsorted(edges[index] + cell)].item()
            is_unsure = periods[index + 1].since - day > _PRECISE
            changes.append(change._replace(earliest=day if is_unsure else None))
    return _rank(population.summary, changes)


def compare_periods(population: Population, day: datetime.date) -> Split:
    """Compare the reviews before a day with the rest. Raises a ValueError if either are too few."""
    summary = population.summary
    last = max(day, datetime.date.min + datetime.timedelta(1)) - datetime.timedelta(1)
    periods = before, after = Query(until=last), Query(since=day)
    sizes = numpy.array([len(population.select(period)) for period in periods])
    if sizes.min() < _LEAST_PERIOD:
        raise ValueError(
            f"The two periods have {sizes[0]:,} and {sizes[1]:,} reviews, and a comparison "
            f"needs {_LEAST_PERIOD} in each."
        )
    changes = []
    for subject, level in population.levels.items():
        counts = numpy.array([len(population.select(p.meeting(subject.query))) for p in periods])
        rates = counts / sizes
        if rates.max() >= least_change(subject) * rates.min():
            fell, rose = is_excess(counts, sizes, counts.sum(), sizes.sum(), level / 2)
            if fell or rose:
                cause = find_cause(population, subject.query, before, after)
                changes.append(Change(subject, RISE if rose else FALL, before, after, None, cause))
    return Split(before, after, _rank(summary, changes))


def _narrate(population: Population, subject: Subject, periods: list[Query]) -> Iterator[Change]:
    """Yield a change for each cut, or one for all those of a rise or fall that passes."""
    rates = [population.summary.share(subject.query, period).value for period in periods]
    index = 1
    while index < len(periods):
        before, during, after = periods[index - 1], periods[index], None
        earlier, rate, end = rates[index - 1], rates[index], _find_return(rates, index)
        kind = RISE if rate > earlier else FALL
        if kind == FALL and subject.is_complaint:
            end = None  # A complaint that comes back is a rise, to be acted on.
        if end is not None:
            during, after = during.where(until=periods[end - 1].until), periods[end]
            kind = SPIKE if kind == RISE else DIP
        elif index == 1 and earlier <= min(_NEARLY_ABSENT, rate / _NEW_RATIO):
            kind = NEW
        cause = find_cause(population, subject.query, before, during)
        yield Change(subject, kind, before, during, after, cause)
        index = (end or index) + 1


def _find_return(rates: Sequence[float], start: int) -> int | None:
    """Return the first period that is three quarters of the way back, perhaps after some stages."""
    usual = rates[start - 1]
    gaps = [(rate - usual) * (1 if rates[start] > usual else -1) for rate in rates]
    later = range(start + 1, len(rates))
    return next((i for i in later if gaps[i] <= max(gaps[start:i]) / 4), None)


def _rank(summary: Summary, changes: list[Change]) -> list[Change]:
    """Order the changes, without those of a topic that are mostly those of one of its themes."""

    def gap(subject: Subject, change: Change) -> float:
        shares = [summary.share(subject.query, p).value for p in (change.before, change.during)]
        return shares[1] - shares[0]

    def is_repeat(change: Change) -> bool:
        parts = {other.subject for other in changes if change.subject.holds(other.subject)}
        whole = gap(change.subject, change) or numpy.inf
        most = 0.8 if change.subject == ANY_COMPLAINT else 0.5
        return any(gap(part, change) / whole >= most for part in parts)

    dated = summary.days[summary.select(ALL)]
    last = dated[~numpy.isnat(dated)].max().item()

    def order(change: Change) -> float:
        """Weigh a change by the reviews that it adds or takes away, and by whether it is news."""
        is_live = change.kind in (NEW, RISE) and change.during.until in (None, last)
        reviews = min(summary.count(change.before), summary.count(change.during))
        weight = 0.5 if change.is_mix else 2 if is_live else 1
        return -abs(gap(change.subject, change)) * reviews * weight

    kept = sorted((change for change in changes if not is_repeat(change)), key=order)
    kept = take_turns(kept, lambda change: change.subject.family)
    return sorted(kept, key=lambda change: not change.subject.is_complaint)
