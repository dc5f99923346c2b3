"""The HTML report: one offline file."""

import datetime
from pathlib import Path
from typing import Any

import numpy
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..files.output import whole
from ..models.topics import OVERALL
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
    """Write the report, and return any messages that it shows in place of a finding."""
    tally, change, date_message = summary.tally, None, None
    try:
        change = summary.change(split, date_order)
    except ValueError as error:
        date_message = str(error)
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=_percent, number="{:,}".format, day=lambda day: f"{day.day} {day:%b %Y}"
    )
    rankings = {
        polarity: summary.ranking(polarity)[:TESTED_TOPICS] for polarity in ("negative", "positive")
    }
    page = environment.get_template("report.html").render(
        title=title,
        total=summary.total,
        left_out={
            **tally.left_out,
            "exact copies of another row": len(summary.is_counted) - summary.total,
        },
        mentions=tally.mentions,
        rankings=rankings,
        widest=max(
            (share.interval[1] for ranking in rankings.values() for _, share in ranking), default=1
        ),
        overall={polarity: summary.share(OVERALL, polarity) for polarity in rankings},
        change=change,
        date_message=date_message,
        unread_dates=tally.unread_dates.total(),
        comparison=_comparison(summary) if tally.by is not None and summary.total else None,
        ratings=summary.ratings(),
        small=SMALL_GROUP,
        false_alarms=FALSE_ALARMS,
        shown=_SHOWN_DIFFERENCES,
    )
    with whole(path) as draft:
        draft.write_text(page, "utf-8", "replace")
    return [date_message] if date_message else []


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
                [Share(int(own[group]), int(sizes[group])) for own in counts],
            )
            for group in largest
        ],
        "differences": summary.differences(groups, tested[:1] if len(sizes) == 2 else tested),
    }


def _percent(share: float) -> str:
    return (
        f"{share:.0%}"
        if share >= 0.0995 or share == 0
        else f"{share:.1%}"
        if share >= 0.0005
        else "<0.1%"
    )
