"""Counting reviews by topic, theme and group on the executors. Only counts reach the driver."""

from typing import Any

import pyarrow
from pyspark.sql import DataFrame, functions

from ..columns import Wanted
from ..counts import Counts
from ..earlier import Analysed
from ..identity import MOST_GROUPS, check_group_count
from ..outlines import Topics
from ..tables import POLARITIES
from .frames import cached, check_analysed, choose_columns, counted_reviews
from .themes import with_themes

_MENTION = pyarrow.struct(dict.fromkeys(("level", "topic", "theme", "polarity"), pyarrow.string()))


def count_on_executors(
    df: DataFrame, wanted: Wanted, topics: Topics | None, level: str, lang: str
) -> Counts:
    """Count each "topic" or "theme". Categories take the place of topics if there are none."""
    check_analysed(df)
    with cached(df):
        columns = choose_columns(df, wanted)
        themed = with_themes(df, columns, topics, lang)
        with cached(counted_reviews(themed, columns, _MENTION, _list_mentions)) as reviews:
            first = functions.min(functions.struct("position", "group")).alias("first")
            sizes = reviews.groupBy("group_key").agg(first, functions.count("*").alias("size"))
            groups = sizes.orderBy("first").limit(MOST_GROUPS + 1).collect()
            check_group_count(len(groups), str(wanted.group))
            mentions = reviews.select("group_key", functions.inline("items"))
            rows = _count(mentions, level)
            if not rows and level == "topic":
                rows = _count(mentions, "category")
    names = {row["group_key"]: row["first"]["group"] for row in groups}
    return Counts(
        {names[row["group_key"]]: row["size"] for row in groups},
        {(topic, theme, names[key], side): count for topic, theme, key, side, count in rows},
    )


def _count(mentions: DataFrame, level: str) -> list[Any]:
    at_level = mentions.where(functions.col("level") == level)
    return at_level.groupBy("topic", "theme", "group_key", "polarity").count().collect()


def _list_mentions(row: Analysed) -> list[dict[str, Any]]:
    """Return what a review praises and complains of, each once."""
    mentions = set()
    for found in (*row.result["aspects"], *row.result["opinions"]):
        if found["topic"] is not None:
            mentions.add(("topic", found["topic"], None, found["polarity"]))
        if found.get("theme") is not None:
            mentions.add(("theme", found["topic"], found["theme"], found["polarity"]))
    for found in row.result["categories"]:
        mentions.add(("category", found["category"], None, found["polarity"]))
    return [
        {"level": level, "topic": topic, "theme": theme, "polarity": polarity}
        for level, topic, theme, polarity in mentions
        if polarity in POLARITIES
    ]
