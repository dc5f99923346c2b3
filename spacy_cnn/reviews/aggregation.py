"""The report's aggregation, for rows that were analysed earlier."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import spacy

from ..files.table import HEAD_ROWS
from ..themes.matching import OVERALL, check_topics
from .analysis import with_topics
from .columns import Wanted, choose_columns
from .summary import Share, Summary, count_groups
from .tally import Tally
from .topics import TopicSorter

if TYPE_CHECKING:
    import pyarrow


def summarize(
    rows: Any,
    *,
    by: str | None = None,
    topics: Mapping[str, Sequence[str]] | None = None,
    columns: Wanted | None = None,
    lang: str = "en",
) -> Summary:
    """Count analysed rows: dicts as `spacy-cnn analyze` writes them, or `add_aspects`' DataFrame.

    Rows keep the topics that they have, unless `topics` names others.
    """
    if hasattr(rows, "toLocalIterator"):
        rows = (row.asDict(recursive=True) for row in rows.toLocalIterator(prefetchPartitions=True))
    remaining = (_prepare(row, keep_topics=topics is None) for row in rows)
    head = list(islice(remaining, HEAD_ROWS))
    intact = [row for row in head if not row.get("error")]
    tally = Tally(by)
    if intact:
        wanted = columns or Wanted()
        used = [
            finding["column"] for row in intact for finding in (*row["aspects"], *row["opinions"])
        ]
        chosen = choose_columns(
            intact,
            wanted._replace(
                group=by, text=wanted.text or max(set(used), key=used.count, default=None)
            ),
            has_header=True,
        )
        sorter = TopicSorter(
            spacy.blank(lang).vocab, None if topics is None else check_topics(topics)
        )
        for row, _ in with_topics(((row, chosen) for row in chain(head, remaining)), sorter):
            tally.add(row, chosen)
    return Summary(tally)


def aggregate(
    rows: Any,
    *,
    by: str | None = None,
    topics: Mapping[str, Sequence[str]] | None = None,
    lang: str = "en",
) -> "pyarrow.Table":
    """Return each topic's praise and complaint, as counts and shares of reviews with 95% intervals.

    `rows` are as for `summarize`. With `by`, there is a row for each topic that a group judges.
    """
    import pyarrow

    summary = summarize(rows, by=by, topics=topics, lang=lang)
    return pyarrow.Table.from_pylist(list(_records(summary)))


def _records(summary: Summary) -> Iterable[dict[str, Any]]:
    groups = summary.groups() if summary.tally.by else summary.is_counted.astype("int32") - 1
    names = list(summary.tally.group_names)
    sizes = count_groups(groups)
    for topic in (*summary.topics, OVERALL):
        praise, complaints = (
            summary.count_by(groups, topic, polarity) for polarity in ("positive", "negative")
        )
        for group in (praise + complaints).nonzero()[0].tolist():
            record = {
                **({"group": names[group]} if names else {}),
                "topic": topic,
                "reviews": int(sizes[group]),
            }
            for name, counts in (("praise", praise), ("complaints", complaints)):
                share = Share(int(counts[group]), int(sizes[group]))
                record |= {
                    name: share.reviews,
                    f"{name}_share": share.value,
                    f"{name}_low": share.interval[0],
                    f"{name}_high": share.interval[1],
                }
            yield record


def _prepare(row: Mapping[str, Any], *, keep_topics: bool) -> dict[str, Any]:
    """Copy a row's findings, which are about to get topics."""
    if not isinstance(row, Mapping) or "aspects" not in row:
        raise ValueError(
            "Pass analysed rows: dicts with `aspects`, as from `spacy-cnn analyze`, or the "
            "DataFrame from `add_aspects`."
        )

    def copy_finding(finding: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: list(map(copy_finding, value)) if name == "opinions" else value
            for name, value in finding.items()
            if keep_topics or name != "topic"
        }

    return {
        **row,
        "aspects": list(map(copy_finding, row["aspects"])),
        "opinions": list(map(copy_finding, row.get("opinions") or ())),
    }
