"""The findings in a few lines, for a terminal or a notebook."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..annotations.aspects import NEGATIVE, POSITIVE
from ..files.pages import render_page
from .formats import FORMATS, percent
from .subjects import Subject, list_requests, list_subjects
from .summary import BROKEN, COPIES, WITHOUT_TEXT, Summary

_SHOWN = {"Complaints": 10, "Requests": 5, "Praise": 5}
_SHOWN_TOPICS = 5
_SHOWN_NEW = 20


def describe(summary: Summary) -> Iterator[str]:
    """Yield lines that account for every row, and list the top themes and topics."""
    yield from _count(summary)
    for heading, themes in _top_themes(summary).items():
        yield f"{heading}:"
        for theme in themes:
            topic = f" ({theme['topic']})" if theme["topic"] not in (None, theme["theme"]) else ""
            new = ", new" * theme["is_new"]
            yield f"{percent(theme['share']):>7}  {theme['theme']}{topic}{new}"
    yield from _list_topics(summary)


def describe_in_html(summary: Summary, notes: Sequence[str]) -> str:
    """Return the same as a fragment of HTML, with the notes."""
    return render_page(
        __package__,
        "templates/overview.html",
        FORMATS,
        counts=list(_count(summary)),
        sections=_top_themes(summary),
        notes=[*_list_topics(summary), *notes],
    )


def _count(summary: Summary) -> Iterator[str]:
    left_out = dict(summary.left_out)
    broken, empty = left_out.pop(BROKEN, 0), left_out.pop(WITHOUT_TEXT, 0)
    copies = left_out.pop(COPIES, 0)
    parts = [f"{count:,} skipped as {reason}" for reason, count in left_out.items()]
    parts += [f"{empty:,} {WITHOUT_TEXT}"] if empty else []
    parts.append(f"{broken:,} {BROKEN}")
    batches = summary.tables.judgements.batches(["aspect"])
    aspects = sum(len(batch) - batch["aspect"].null_count for batch in batches)
    yield f"{len(summary.is_counted):,} rows, {aspects:,} aspects; {', '.join(parts)}."
    if copies:
        yield f"{copies:,} row(s) are copies of another review, and are left out of the shares."


def _top_themes(summary: Summary) -> dict[str, list[dict[str, Any]]]:
    """Return the heads of the report's lists."""

    def to_row(subject: Subject) -> dict[str, Any]:
        share = summary.share(subject.query)
        names = {"theme": subject.name, "topic": subject.topic, "is_new": subject.is_new}
        return {**names, "reviews": share.reviews, "share": share.value}

    sections = {
        "Complaints": [s for s in list_subjects(summary, "theme", NEGATIVE) if not s.is_request],
        "Requests": list_requests(summary),
        "Praise": list_subjects(summary, "theme", POSITIVE),
    }
    return {
        heading: list(map(to_row, found[: _SHOWN[heading]]))
        for heading, found in sections.items()
        if found
    }


def _list_topics(summary: Summary) -> Iterator[str]:
    if new := [
        f"{row['theme']} {percent(row['share'])}" for row in summary.themes if row["is_new"]
    ]:
        more = f", and {len(new) - _SHOWN_NEW:,} more" if len(new) > _SHOWN_NEW else ""
        yield f"New themes: {', '.join(new[:_SHOWN_NEW])}{more}"
    for heading, polarity in (("Complaints", NEGATIVE), ("Praise", POSITIVE)):
        if ranking := list_subjects(summary, summary.level, polarity)[:_SHOWN_TOPICS]:
            shares = [(subject.name, summary.share(subject.query).value) for subject in ranking]
            listed = ", ".join(f"{name} {percent(share)}" for name, share in shares)
            yield f"{heading} by {summary.level}: {listed}"
