"""The report's counts, for rows that were analysed earlier."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy
import pyarrow

from ..reviews.columns import Wanted
from ..reviews.counts import Counts
from ..reviews.dating import check_order
from ..reviews.earlier import read_earlier
from ..reviews.outlines import Topics, load_outline
from ..reviews.ratings import parse_scale
from ..reviews.tables import POLARITIES
from ..reviews.tabulation import tabulate
from ..themes import OVERALL
from .statistics import Share
from .summary import Summary, encode

_SIDES = dict(zip(("praise", "complaints"), POLARITIES, strict=True))
_FIGURES = {"": pyarrow.int64(), **dict.fromkeys(("_share", "_low", "_high"), pyarrow.float64())}


def summarize(
    rows: Any,
    *,
    by: str | Sequence[str] | None = None,
    topics: Topics | None = None,
    columns: Wanted | None = None,
    rating_scale: str | None = None,
    date_order: str | None = None,
    lang: str = "en",
) -> Summary:
    """Count analysed rows: dicts as `spacy-cnn analyze` writes them, or `add_aspects`' DataFrame.

    Rows keep the topics and themes that they have, unless `topics` names others. `rating_scale`
    runs from worst to best, as in "0-10". It and `date_order` are otherwise told from the values.
    """
    check_order(date_order)
    scale = parse_scale(rating_scale) if rating_scale else None
    wanted = (columns or Wanted())._replace(group=by)
    if _is_on_spark(rows):
        from ..reviews.spark.themes import stream_with_themes

        rows, topics = stream_with_themes(rows, wanted, topics, lang), None
    outline = load_outline(topics)
    analysed = read_earlier(rows, wanted, lang, keep_topics=outline is None)
    return Summary(tabulate(analysed, None, outline, by=by, scale=scale, date_order=date_order))


def aggregate(
    rows: Any,
    *,
    by: str | None = None,
    topics: Topics | None = None,
    level: str = "topic",
    lang: str = "en",
) -> pyarrow.Table:
    """Return each topic's praise and complaint, as counts and shares of reviews with 95% intervals.

    `rows` are as for `summarize`. With `level="theme"` there is a row for each theme, and with
    `by`, one for each topic or theme that a group judges. Spark counts on its executors.
    """
    if level not in ("topic", "theme"):
        raise ValueError(f"The level is 'topic' or 'theme', not {level!r}.")
    if _is_on_spark(rows):
        from ..reviews.spark.counting import count_on_executors

        counts = count_on_executors(rows, Wanted(group=by), topics, level, lang)
    else:
        counts = _count(summarize(rows, by=by or [], topics=topics, lang=lang), level)
    names = ["group"] * (by is not None) + ["topic"] + ["theme"] * (level == "theme")
    figures = {side + suffix: type_ for side in _SIDES for suffix, type_ in _FIGURES.items()}
    types = {**dict.fromkeys(names, pyarrow.string()), "reviews": pyarrow.int64(), **figures}
    return pyarrow.Table.from_pylist(list(_records(counts)), pyarrow.schema(types))


def _is_on_spark(rows: Any) -> bool:
    return hasattr(rows, "mapInArrow")


def _count(summary: Summary, level: str) -> Counts:
    numbers, names = encode(summary.read("group").filter(summary.is_counted))
    groups = numpy.full(len(summary.is_counted), -1)
    groups[summary.is_counted] = numbers
    columns, reviews = ("topic", "theme") if level == "theme" else (summary.level,), {}
    for (*key, polarity), positions in summary.tables.mentions(*columns).items():
        if key[-1] is not None:
            topic, theme = key if level == "theme" else (key[0], None)
            found, counts = numpy.unique(groups[positions], return_counts=True)
            for group, count in zip(found.tolist(), counts.tolist(), strict=True):
                reviews[topic, theme, names[group], polarity] = count
    return Counts(dict(zip(names, numpy.bincount(numbers).tolist(), strict=True)), reviews)


def _records(counts: Counts) -> Iterator[dict[str, Any]]:
    """Yield the commonest topics or themes first, and within each the groups in their order."""
    totals: Counter[tuple[str | None, str | None]] = Counter()
    for (topic, theme, _, _), count in counts.reviews.items():
        totals[topic, theme] += count
    places = {group: place for place, group in enumerate(counts.sizes)}

    def order(key: tuple[str | None, str | None, str]) -> tuple:
        topic, theme, group = key
        return topic == OVERALL, -totals[topic, theme], topic or "", theme or "", places[group]

    for topic, theme, group in sorted({key[:3] for key in counts.reviews}, key=order):
        size = counts.sizes[group]
        record = {"group": group, "topic": topic, "theme": theme, "reviews": size}
        for side, polarity in _SIDES.items():
            share = Share(counts.reviews.get((topic, theme, group, polarity), 0), size)
            values = (share.reviews, share.value, *share.interval)
            record |= {side + suffix: value for suffix, value in zip(_FIGURES, values, strict=True)}
        yield record
