"""The HTML report: one offline file."""

import datetime
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from ..files.pages import write_page
from ..themes import OVERALL
from .evidence import find_evidence
from .formats import FORMATS
from .summary import FALSE_ALARMS, SMALL_GROUP, TESTED_TOPICS, Share, Summary, count_groups

_SHOWN_GROUPS = 50
_SHOWN_DIFFERENCES = 25
_COMPARED_TOPICS = 5

Rankings = dict[str, list[tuple[str, Share]]]


class _Theme(NamedTuple):
    name: str
    reviews: int
    is_new: bool


def write_report(
    path: str | os.PathLike[str],
    summary: Summary,
    title: str,
    *,
    split: datetime.date | None = None,
) -> list[str]:
    """Write the report, and return its messages on what it could not use."""
    tables, change, date_message = summary.tables, None, None
    try:
        change = summary.change(split)
    except ValueError as error:
        date_message = str(error)
    omissions = [*(tables.date_notes if change else ()), *tables.rating_notes]
    rankings = _rank(summary)
    shown = [*_keys(rankings), *((OVERALL, polarity) for polarity in rankings)]
    by_category = Summary(tables, "category")
    has_both = summary.level == "topic" and by_category.mentions
    category_rankings = _rank(by_category) if has_both else {}
    write_page(
        Path(path),
        __package__,
        "page.html",
        FORMATS,
        title=title,
        total=summary.total,
        left_out={**summary.left_out, "copies of another review": summary.copies},
        evidence=find_evidence(summary, shown),
        themes=_themes_by_topic(summary),
        categories=find_evidence(by_category, _keys(category_rankings)) if has_both else {},
        category_rankings=category_rankings,
        rankings=rankings,
        widest=max(
            (share.interval[1] for ranking in rankings.values() for _, share in ranking), default=1
        ),
        overall={polarity: summary.share(OVERALL, polarity) for polarity in rankings},
        change=change,
        date_message=date_message,
        omissions=omissions,
        comparison=_comparison(summary) if tables.by is not None and summary.total else None,
        ratings=summary.ratings(),
        small=SMALL_GROUP,
        false_alarms=FALSE_ALARMS,
        shown=_SHOWN_DIFFERENCES,
    )
    return [date_message, *omissions] if date_message else omissions


def _rank(summary: Summary) -> Rankings:
    return {side: summary.ranking(side)[:TESTED_TOPICS] for side in ("negative", "positive")}


def _keys(rankings: Rankings) -> list[tuple[str, str]]:
    return [(name, polarity) for polarity, ranking in rankings.items() for name, _ in ranking]


def _themes_by_topic(summary: Summary) -> dict[tuple[str | None, str], list[_Theme]]:
    new = {(theme["theme"], theme["polarity"]) for theme in summary.themes if theme["is_new"]}
    mentions = summary.tables.mentions("theme", "topic")
    themes: dict[tuple[str | None, str], list[_Theme]] = {}
    for name, topic, polarity in sorted(mentions, key=lambda key: (-len(mentions[key]), key[0])):
        theme = _Theme(name, len(mentions[name, topic, polarity]), (name, polarity) in new)
        themes.setdefault((topic, polarity), []).append(theme)
    return themes


def _comparison(summary: Summary) -> dict[str, Any]:
    groups, names = summary.groups
    sizes = count_groups(groups)
    tested = numpy.flatnonzero(
        (sizes >= SMALL_GROUP) & (sizes <= summary.total - SMALL_GROUP)
    ).tolist()
    topics = [topic for topic, _ in summary.ranking("negative")[:_COMPARED_TOPICS]]
    counts = [summary.count_by(groups, topic, "negative") for topic in topics]
    largest = (-sizes).argsort(kind="stable")[:_SHOWN_GROUPS].tolist()
    return {
        "column": summary.tables.by,
        "names": [name or "(blank)" for name in names],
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
