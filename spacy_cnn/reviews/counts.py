"""The counts behind `aggregate`, whether they were made here or on Spark's executors."""

from typing import NamedTuple


class Counts(NamedTuple):
    """Numbers of reviews. Without groups, all are in one that is named ""."""

    sizes: dict[str, int]
    """For each group, in order of appearance."""
    reviews: dict[tuple[str | None, str | None, str, str], int]
    """For each topic, theme, group and polarity."""
