"""The HTML report: one offline file."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

from ..files.pages import write_page
from ..themes.matching import OVERALL
from .summary import FALSE_ALARMS, SMALL_GROUP, TESTED_TOPICS, Share, Summary, count_groups

_SHOWN_GROUPS = 50
_SHOWN_DIFFERENCES = 25
_COMPARED_TOPICS = 5


def write_report(
    path: Path,
    summary: Summary,
    title: str,
    *,
    split: datetime.date | None = None,
    date_order: str | None = None,
) -> list[str]:
    """Write the report, and return its messages on what it could not use."""
    tally, change, date_message = summary.tally, None, None
    try:
        change = summary.change(split, date_order)
    except ValueError as error:
        date_message = str(error)
    omissions = summary.omissions(date_order, with_dates=change is not None)
    formats: dict[str, Callable] = {"percent": _percent, "number": "{:,}".format}
    formats["day"] = lambda day: f"{day.day} {day:%b %Y}"
    by_category = Summary(tally, tally.categories) if tally.mentions and tally.categories else None
    rankings = {
        polarity: summary.ranking(polarity)[:TESTED_TOPICS] for polarity in ("negative", "positive")
    }
    write_page(
        path,
        __package__,
        "report.html",
        formats,
        title=title,
        total=summary.total,
        left_out={
            **tally.left_out,
            "copies of another review": len(summary.is_counted) - summary.total,
        },
        mentions=summary.mentions,
        categories=tally.categories,
        category_rankings=by_category
        and {polarity: by_category.ranking(polarity)[:TESTED_TOPICS] for polarity in rankings},
        rankings=rankings,
        widest=max(
            (share.interval[1] for ranking in rankings.values() for _, share in ranking), default=1
        ),
        overall={polarity: summary.share(OVERALL, polarity) for polarity in rankings},
        change=change,
        date_message=date_message,
        omissions=omissions,
        comparison=_comparison(summary) if tally.by is not None and summary.total else None,
        ratings=summary.ratings(),
        small=SMALL_GROUP,
        false_alarms=FALSE_ALARMS,
        shown=_SHOWN_DIFFERENCES,
    )
    return [date_message, *omissions] if date_message else omissions


def _comparison(summary: Summary) -> dict[str, Any]:
    groups = summary.groups()
    sizes = count_groups(groups)
    tested = numpy.flatnonzero(
        (sizes >= SMALL_GROUP) & (sizes <= summary.total - SMALL_GROUP)
    ).tolist()
    topics = [topic for topic, _ in summary.ranking("negative")[:_COMPARED_TOPICS]]
    counts = [summary.count_by(groups, topic, "negative") for topic in topics]
    largest = (-sizes).argsort(kind="stable")[:_SHOWN_GROUPS].tolist()
    return {
        "column": summary.tally.by,
        "names": [name or "(blank)" for name in summary.tally.group_names],
        "small": int((sizes < SMALL_GROUP).sum()),
        "topics": topics,
        "rows": [
            (
                group,
                int(sizes[group]),
                [Share(int(by_group[group]), int(sizes[group])) for by_group in counts],
            )
            for group in largest
        ],
        "differences": summary.differences(groups, tested[:1] if len(sizes) == 2 else tested),
    }


def _percent(share: float) -> str:
    if share >= 0.0995 or share == 0:
        return f"{share:.0%}"
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"
