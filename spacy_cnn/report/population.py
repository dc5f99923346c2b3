"""Which reviews and subjects the tests are run on, and each subject's part of the 1% of error."""

import string
from functools import cached_property

import numpy
from pyarrow import compute

from ..reviews.tables import join_texts
from .queries import Query
from .statistics import FALSE_ALARMS, share_out
from .subjects import ANY_COMPLAINT, Subject, list_all
from .summary import Summary

LEAST_REVIEWS = 5
"""No finding rests on fewer."""

LEAST_RATIO = 1.25
"""Two shares that are nearer than this differ too little to matter, however surely."""

_LEAST_OVERALL_RATIO = 1.05
_FOR_COMPLAINTS = 0.8
_LEAST_REPOSTS = 4
_IGNORED = (string.punctuation + string.whitespace).encode()


class Population:
    """The reviews that count, less those that seem to be one short text posted over and over."""

    def __init__(self, summary: Summary) -> None:
        """Find the reposts, and share out the error by Bonferroni's rule."""
        self.summary = summary
        self.is_tested = summary.is_counted & ~_find_reposts(summary)
        counts = {subject: len(self.select(subject.query)) for subject in list_all(summary)}
        self.levels: dict[Subject, float] = {}
        for is_complaint, part in ((True, _FOR_COMPLAINTS), (False, 1 - _FOR_COMPLAINTS)):
            side = [
                s for s in counts if s.is_complaint == is_complaint and counts[s] >= LEAST_REVIEWS
            ]
            levels = share_out(FALSE_ALARMS * part, [counts[s] for s in side], summary.total)
            self.levels.update(zip(side, levels, strict=True))

    @cached_property
    def reposts(self) -> int:
        """The number of reviews that are counted, but not tested."""
        return self.summary.total - int(self.is_tested.sum())

    def select(self, query: Query) -> numpy.ndarray:
        """Return the positions of the tested reviews that a query asks for."""
        positions = self.summary.select(query)
        return positions[self.is_tested[positions]]


def least_change(subject: Subject) -> float:
    """Return the ratio of shares that matters over time. All complaints together need less."""
    return _LEAST_OVERALL_RATIO if subject == ANY_COMPLAINT else LEAST_RATIO


def _find_reposts(summary: Summary) -> numpy.ndarray:
    """Mark all but one review of each text that comes in a heap on one day.

    Many people write "Great", but they write it every day.
    """
    is_repost = numpy.zeros(len(summary.is_counted), bool)
    dated = numpy.flatnonzero(summary.is_counted & ~numpy.isnat(summary.days))
    if not dated.size:
        return is_repost
    _, days, per_day = numpy.unique(summary.days[dated], return_inverse=True, return_counts=True)
    _, texts, per_text = numpy.unique(
        _hash(summary)[dated], return_inverse=True, return_counts=True
    )
    _, firsts, heaps, per_heap = numpy.unique(
        texts * len(per_day) + days, return_index=True, return_inverse=True, return_counts=True
    )
    sizes = per_heap[heaps]
    others_that_day = (per_day[days] - sizes) / numpy.maximum(len(dated) - per_text[texts], 1)
    part = sizes / per_text[texts]
    is_heap = (sizes >= _LEAST_REPOSTS) & (part > 0.3) & (others_that_day < part / 4)
    is_heap &= len(per_day) > 10  # With a date for each quarter, every text comes in heaps.
    is_heap[firsts] = False
    is_repost[dated[is_heap]] = True
    return is_repost


def _hash(summary: Summary) -> numpy.ndarray:
    """Hash each row's texts, whatever their case, spaces and punctuation."""
    parts = []
    for batch in summary.tables.reviews.batches(["texts"]):
        start = compute.utf8_slice_codeunits(join_texts(batch["texts"]), 0, 300)
        folded = compute.utf8_lower(start).cast("binary").to_pylist()
        hashes = (hash(text.translate(None, _IGNORED)) for text in folded)
        parts.append(numpy.fromiter(hashes, "int64", len(folded)))
    return numpy.concatenate(parts)
