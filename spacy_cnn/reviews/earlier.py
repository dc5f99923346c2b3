"""Reading rows that were analysed earlier, by the command, an `Analyzer` or Spark."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from spacy.util import minibatch

from ..corpora.analysed import read_categories
from ..files.nested import add_nested
from ..files.table import count_characters, take
from ..themes import Remark
from .analysis import AnalysedBatch, AnalysedRow
from .column_values import SAMPLED_ROWS, sample_columns
from .columns import SOURCE_FILE, Columns, Wanted, choose_columns
from .drafts import make_drafts
from .remarks import find_remarks
from .sources import find_written_texts

RESULT_FIELDS = {"aspects", "opinions", "categories", "topics", "verdict", "language"}
RESULT_FIELDS |= {"skipped", "error"}

_BATCH_ROWS = 100
_CATEGORY_FIELDS = {"polarity", "start", "end", "column"}


class Analysed(NamedTuple):
    """A row's own fields, what was found in it, and a remark for each aspect and opinion."""

    fields: dict[str, Any]
    columns: Columns
    result: dict[str, Any]
    remarks: Sequence[Remark]

    @property
    def texts(self) -> dict[str, str]:
        """Its texts that are not blank, by column."""
        return find_written_texts(self.fields, self.columns)


def read_earlier(
    rows: Iterable[Any], wanted: Wanted, lang: str, *, keep_topics: bool
) -> Iterator[AnalysedBatch]:
    """Yield analysed rows with the columns that the command would choose."""
    remaining = map(_check, rows)
    head = list(take(remaining, SAMPLED_ROWS, lambda row: count_characters(_input(row).values())))
    columns = choose_earlier_columns(head, wanted)
    read = (read_row(row, columns, lang, keep_topics=keep_topics) for row in chain(head, remaining))
    for batch in minibatch(read, _BATCH_ROWS):
        outcomes, judgements = make_drafts((row.result, row.remarks) for row in batch)
        fields, used = [row.fields for row in batch], [row.columns for row in batch]
        yield AnalysedBatch(list(map(AnalysedRow, fields, used, outcomes)), judgements)


def choose_earlier_columns(rows: Sequence[Mapping[str, Any]], wanted: Wanted) -> Columns:
    """Choose as the command does, taking for texts the columns that have findings."""
    if not (rows := [row for row in rows if not row.get("error")]):
        return Columns("text")
    counts = Counter(finding["column"] for row in rows for finding in _findings(row))
    found = [name for name, _ in counts.most_common() if any(name in row for row in rows)]
    wanted = wanted._replace(text=wanted.text or found)
    paths = [name for name in wanted.named if "." in name]
    # A column that the caller names may be one of the results, as in `by="verdict"`.
    named = RESULT_FIELDS.intersection(wanted.named)
    fields = (
        add_nested(_input(row), paths) | {name: row.get(name) for name in named} for row in rows
    )
    return choose_columns(sample_columns(fields), wanted, has_header=True)


def read_row(row: Mapping[str, Any], columns: Columns, lang: str, *, keep_topics: bool) -> Analysed:
    """Part a row into the fields that have a role, and its results."""
    unwanted = () if keep_topics else ("topic", "theme")
    result: dict[str, Any] = {name: row.get(name) for name in ("verdict", "skipped", "error")}
    for kind in ("aspects", "opinions"):
        result[kind] = [
            {"opinions": [], **{key: found[key] for key in found if key not in unwanted}}
            for found in row.get(kind) or ()
        ]
    categories = read_categories(row) or ()
    result["categories"] = [found for found in categories if found.keys() >= _CATEGORY_FIELDS]
    judged = dict.fromkeys(found["column"] for found in (*_findings(row), *result["categories"]))
    others = (name for name in judged if name not in columns.analysed)
    columns = columns._replace(more_texts=(*columns.more_texts, *others))
    fields = add_nested(dict(row), [name for name in columns.used if "." in name])
    if missing := [name for name in judged if not isinstance(fields.get(name), str)]:
        raise ValueError(f"A row has findings in {missing[0]!r}, but not that text. Keep it there.")
    fields = {name: fields[name] for name in (*columns.used, SOURCE_FILE) if name in fields}
    analysed = Analysed(fields, columns, result, find_remarks(fields, result))
    if not (result["skipped"] or result["error"]) and analysed.texts:
        # In a row with no verdict, any `language` is the user's own field.
        result["language"] = (result["verdict"] and row.get("language")) or lang
    return analysed


def _check(row: Any) -> Mapping[str, Any]:
    if not isinstance(row, Mapping) or "aspects" not in row:
        raise ValueError(
            "Pass analysed rows: dicts with `aspects`, as from `spacy-cnn analyze`, or the "
            "DataFrame from `add_aspects`."
        )
    return row


def _findings(row: Mapping[str, Any]) -> Iterable[Mapping[str, Any]]:
    return chain(row["aspects"], row.get("opinions") or ())


def _input(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in RESULT_FIELDS}
