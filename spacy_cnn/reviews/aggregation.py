"""The report's aggregation, for rows that were analysed earlier."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import spacy

from ..files.nested import add_nested
from ..files.table import count_characters, take
from ..themes.matching import OVERALL, check_topics
from .analysis import with_topics
from .column_values import sample_columns
from .columns import Columns, Wanted, choose_columns
from .ratings import parse_scale
from .summary import Share, Summary, count_groups
from .tally import Tally
from .topics import SAMPLE_ROWS, TopicSorter

if TYPE_CHECKING:
    import pyarrow

_RESULT_FIELDS = {"aspects", "opinions", "categories", "topics", "verdict", "skipped", "error"}


def summarize(
    rows: Any,
    *,
    by: str | None = None,
    topics: Mapping[str, Sequence[str]] | None = None,
    columns: Wanted | None = None,
    rating_scale: str | None = None,
    lang: str = "en",
) -> Summary:
    """Count analysed rows: dicts as `spacy-cnn analyze` writes them, or `add_aspects`' DataFrame.

    Rows keep the topics that they have, unless `topics` names others. `rating_scale` runs from
    worst to best, as in "0-10", and is otherwise told from the ratings.
    """
    if hasattr(rows, "toLocalIterator"):
        rows = (row.asDict(recursive=True) for row in rows.toLocalIterator(prefetchPartitions=True))
    remaining = (_prepare(row, keep_topics=topics is None) for row in rows)
    head = list(take(remaining, SAMPLE_ROWS, lambda row: count_characters(_input(row).values())))
    intact = [row for row in head if not row.get("error")]
    tally = Tally(by)
    if intact:
        chosen = _choose_columns(intact, (columns or Wanted())._replace(group=by))
        paths = [name for name in chosen.used if "." in name]
        results = ((add_nested(row, paths), chosen) for row in chain(head, remaining))
        sorter = TopicSorter(
            spacy.blank(lang).vocab, None if topics is None else check_topics(topics)
        )
        for row, _ in with_topics(results, sorter):
            tally.add(row, chosen)
    return Summary(tally, scale=parse_scale(rating_scale) if rating_scale else None)


def _input(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in _RESULT_FIELDS}


def _choose_columns(rows: Sequence[dict[str, Any]], wanted: Wanted) -> Columns:
    """Choose as the command does, taking for texts the columns that have findings."""
    findings = (found for row in rows for found in (*row["aspects"], *row["opinions"]))
    counts = Counter(finding["column"] for finding in findings)
    wanted = wanted._replace(text=wanted.text or [name for name, _ in counts.most_common()])
    paths = [name for name in wanted.named if "." in name]
    # A column that the caller names may be one of the results, as in `by="verdict"`.
    named = _RESULT_FIELDS.intersection(wanted.named)
    fields = (
        add_nested(_input(row), paths) | {name: row.get(name) for name in named} for row in rows
    )
    return choose_columns(sample_columns(fields), wanted, has_header=True)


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
