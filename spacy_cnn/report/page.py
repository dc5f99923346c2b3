"""The HTML report: one offline file, which is whole without its scripts."""

import datetime
import os
from pathlib import Path

from ..files.pages import write_page
from .assets import hash_scripts, join_scripts, join_styles
from .contents import Contents
from .differences import SMALL_GROUP
from .formats import FORMATS
from .masking import mask
from .packing import pack_reviews
from .queries import Query
from .quotes import choose_quotes, list_sentences
from .statistics import FALSE_ALARMS
from .subjects import UNTHEMED
from .summary import Summary

_MOST_LISTED = 1000
_MOST_SENTENCES = 20
_MOST_ILLUSTRATED = 25  # In each list. The scripts draw and quote the others when they are shown.


def write_report(
    path: str | os.PathLike[str],
    summary: Summary,
    title: str,
    *,
    split: datetime.date | None = None,
) -> list[str]:
    """Write the report, and return its messages on what it used and left out.

    With `split`, it also compares the reviews before that day with the rest.
    """
    contents = Contents(summary, split)
    packs = pack_reviews(summary, contents.calendar)
    lists = (contents.problems, contents.requests, contents.praise)
    illustrated = [subject for subjects in lists for subject in subjects[:_MOST_ILLUSTRATED]]
    readable = int((packs.passages.is_readable & summary.is_counted).sum())
    date_message = contents.date_message and mask(contents.date_message)
    has_themes = any(subject.query.theme for subject in contents.problems)
    most = 0 if has_themes else _MOST_SENTENCES + 1  # One more tells whether the list is cut.
    write_page(
        Path(path),
        __package__,
        "templates/page.html",
        FORMATS,
        title=title,
        summary=summary,
        contents=contents,
        date_message=date_message,
        quotes=choose_quotes(summary, packs.passages, illustrated),
        illustrated=illustrated,
        unthemed=UNTHEMED,
        sentences=list_sentences(summary, packs.passages, UNTHEMED, most),
        most_sentences=_MOST_SENTENCES,
        packs=packs,
        readable=readable,
        Query=Query,
        most_listed=_MOST_LISTED,
        small_group=SMALL_GROUP,
        false_alarms=FALSE_ALARMS,
        script=join_scripts(),
        script_hash=hash_scripts(),
        style=join_styles(),
    )
    messages = [*filter(None, [date_message]), *contents.notes]
    if summary.tables.is_by_a_guess and summary.groups:
        columns = " and ".join(map(repr, summary.groups))
        messages.append(f"The report shows and compares {columns}. --by names others, or 'none'.")
    if readable < summary.total:
        messages.append(
            f"The report counts all {summary.total:,} reviews, and holds the texts of a random "
            f"{readable:,}."
        )
    return messages
