"""What the report says: its lists, and the findings of its tests."""

import datetime
from functools import cached_property
from typing import NamedTuple

import numpy

from ..annotations.aspects import NEGATIVE, POSITIVE
from .changes import NEW, RISE, Change, Split, compare_periods, find_changes
from .charts import Bars, draw_bars
from .costs import Cost, find_costs
from .differences import SMALL_GROUP, Difference, find_differences
from .masking import mask
from .periods import make_calendar
from .population import Population
from .queries import ALL, Query
from .subjects import ANY_COMPLAINT, Subject, list_headlines, list_requests, list_subjects
from .summary import Ratings, Summary

_MOST_GROUPS = 200
_MOST_BANDS = 11
_RECENT = 0.85


class GroupTable(NamedTuple):
    """One column's largest groups, those with most complaints first and the small ones last."""

    column: str
    names: list[str]
    total: int
    """The number of groups, listed or not."""
    differences: list[Difference]


class Contents:
    """Everything on the page but the reviews' texts."""

    def __init__(self, summary: Summary, split_date: datetime.date | None = None) -> None:
        """Rank the subjects, and run the tests."""
        self.summary, self.population = summary, Population(summary)
        self.calendar = make_calendar(summary)
        complaints = list_headlines(summary, NEGATIVE)
        self.problems = [subject for subject in complaints if not subject.is_request]
        self.requests = list_requests(summary)
        self.praise = list_headlines(summary, POSITIVE)
        self.changes = find_changes(self.population)
        self.costs: dict[Subject, Cost] = {c.subject: c for c in find_costs(self.population)}
        self.split: Split | None = None
        self.date_message = summary.tables.date_problem
        if not self.calendar and summary.count(Query(undated=True)) < summary.total:
            self.date_message = "All the reviews have the same date, so there is no trend."
        elif split_date and not self.calendar:
            self.date_message = self.date_message or "There are no dates, so no periods to compare."
        elif split_date:
            try:
                self.split = compare_periods(self.population, split_date)
            except ValueError as error:
                self.date_message = str(error)

    @cached_property
    def notes(self) -> list[str]:
        """What was done with the dates and ratings that could not be taken as they were."""
        tables = self.summary.tables
        return [mask(note) for note in (*tables.date_notes, *tables.rating_notes)]

    @cached_property
    def group_tables(self) -> list[GroupTable]:
        """A table for each column of groups."""
        tables = []
        for column, differences in find_differences(self.population).items():
            numbers, names = self.summary.groups[column]
            sizes = numpy.bincount(numbers[self.summary.is_counted], minlength=len(names))
            order = (-sizes).argsort(kind="stable")[: min(_MOST_GROUPS, (sizes > 0).sum())]
            shares = {
                names[i]: self.summary.share(ANY_COMPLAINT.query, Query(group=(column, names[i])))
                for i in order
            }
            listed = sorted(shares, key=lambda n: (shares[n].total < SMALL_GROUP, -shares[n].value))
            tables.append(GroupTable(column, listed, int((sizes > 0).sum()), differences))
        return tables

    @cached_property
    def bands(self) -> list[Query]:
        """The ratings that occur, best first, or ranges of them if they are many."""
        stars = self.summary.stars[self.summary.is_counted]
        values, (worst, best) = numpy.unique(stars[~numpy.isnan(stars)]), self.summary.tables.scale
        if self.summary.is_yes_or_no:
            return [Query(lowest=best), Query(highest=worst)]
        steps = best - worst if best - worst < _MOST_BANDS else _MOST_BANDS - 1
        places = numpy.floor((values - worst) / (best - worst) * steps + 0.5)
        places = places if len(values) > _MOST_BANDS else values
        bands = [values[places == place].tolist() for place in numpy.unique(places)[::-1]]
        return [Query(lowest=band[0], highest=band[-1]) for band in bands]

    @property
    def detractors(self) -> Query:
        """The reviews that a Net Promoter Score counts against."""
        stars = self.summary.stars
        return Query(highest=float(stars[stars < 7].max(initial=6)))

    @cached_property
    def ratings_of_all_rows(self) -> Ratings | None:
        """The ratings, with those of rows that were not analysed, if there are any such."""
        is_original = ~self.summary.read("is_copy").to_numpy()
        is_rated = ~numpy.isnan(self.summary.stars)
        has_others = (is_original & is_rated & ~self.summary.is_counted).any()
        stars = self.summary.stars[is_original]
        return self.summary.describe_ratings(stars) if has_others else None

    @property
    def rising(self) -> list[Change]:
        """The complaints that rose or appeared, and have not fallen since."""
        return [
            change
            for change in self.changes
            if change.subject.is_complaint and change.kind in (NEW, RISE) and not change.is_mix
            if change == self.latest_change(change.subject) and self.is_recent(change)
        ]

    def list_sides(self, level: str) -> list[Query]:
        """Return the complaints of each "topic" or "category", and then the praise."""
        sides = (list_subjects(self.summary, level, side) for side in (NEGATIVE, POSITIVE))
        return [subject.query for side in sides for subject in side]

    def list_names(self, level: str) -> list[str]:
        """Return each "topic" or "category", those with most complaints first."""
        return list(dict.fromkeys(getattr(query, level) for query in self.list_sides(level)))

    def count_greatest(self, queries: list[Query]) -> int:
        """Return the count that the longest of some bars stands for."""
        return max(map(self.summary.count, queries))

    def latest_change(self, subject: Subject) -> Change | None:
        """Return the change that tells which way a subject is heading."""
        changes = [change for change in self.changes if change.subject == subject]
        return max(
            changes, key=lambda change: change.during.since or datetime.date.min, default=None
        )

    def is_recent(self, change: Change) -> bool:
        """Tell a change that is news from one that nearly all the reviews came after."""
        return self.summary.share(Query(since=change.during.since)).value <= _RECENT

    def draw(self, query: Query) -> Bars:
        """Draw the share of each period's reviews that meet a query."""
        assert self.calendar is not None
        return draw_bars(self.calendar.tally(self.summary, query), self._period_sizes)

    @cached_property
    def _period_sizes(self) -> numpy.ndarray:
        assert self.calendar is not None
        return self.calendar.tally(self.summary, ALL)
