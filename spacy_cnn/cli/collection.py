"""Reading what `search` indexes: a file's texts, or the judgements of an analysis."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..files.sources import open_tables, wrap_read_errors
from ..files.table import Table, is_blank
from ..reviews.columns import Columns, Wanted
from ..reviews.earlier import read_row
from ..reviews.sources import choose_sources, read_texts
from .terminal import open_texts, say

Record = Mapping[str, Any]

_REQUIRED = ("review_number", "aspect", "opinion", "polarity", "column", "start", "end")
_EXPORTED = (*_REQUIRED, "theme", "context")
_FORMULA_GUARD = re.compile(r"^'(?=[\t\r]|\s*[-+=@])")


def read_collection(path: Path, text_column: str | None) -> tuple[list[str], list[Record] | None]:
    """Return a file's texts, or an analysis's clauses and the row, polarity and theme of each."""
    if text_column or path.suffix == ".spacy":
        with open_texts(path, text_column) as texts:
            return list(texts), None
    with ExitStack() as resources:
        tables = open_tables(path, Wanted().is_text_name, resources)
        if (reviews := _find_reviews(tables)) is None:
            return list(read_texts(choose_sources(tables, Wanted(), say))), None
        with wrap_read_errors(f"the analysis {path}"):
            found = [pair for number, review in reviews for pair in _judgements(number, review)]
    if not found:
        raise ValueError(f"{path} has no judgements. To search its texts, set --text-column.")
    return [clause for clause, _ in found], [details for _, details in found]


def _find_reviews(tables: list[Table]) -> Iterator[tuple[int, Record]] | None:
    """Return numbered reviews, nested as in JSON Lines, if `analyze` wrote the tables."""
    first = next((row.fields for table in tables for row in table.rows()), {})
    rows = chain.from_iterable(map(_read_fields, tables))
    if isinstance(first.get("aspects"), list) and "verdict" in first:
        return enumerate(rows, 1)
    # A result's column follows the input's, and has a prefix if one of those has its name.
    names = {re.sub("^(aspect_)+", "", name): name for name in first}
    if not names.keys() >= set(_REQUIRED):
        return None
    results = (
        {"fields": row, **{name: _cell(row, names.get(name)) for name in _EXPORTED}} for row in rows
    )
    groups = groupby(results, itemgetter("review_number"))
    return ((int(float(number)), _nest(group)) for number, group in groups)


def _read_fields(table: Table) -> Iterator[Record]:
    for row in table.rows():
        if row.error:
            raise ValueError(f"line {row.line}: {row.error}")
        yield row.fields


def _cell(row: Record, name: str | None) -> str:
    """Return a cell as text, without the apostrophe that a CSV export puts before a formula."""
    value = row.get(name) if name else None
    return "" if is_blank(value) else _FORMULA_GUARD.sub("", str(value))


def _nest(results: Iterable[Record]) -> Record:
    """Join a review's rows of a table. They give its opinions' words, but not their offsets."""
    review: dict[str, Any] = {"aspects": [], "opinions": [], "categories": []}
    for index, result in enumerate(row for row in results if row["start"]):
        start, end = int(float(result["start"])), int(float(result["end"]))
        column, text = f"text {result['column']}", _cell(result["fields"], result["column"])
        words = result["aspect"] or result["opinion"]
        if context := result["context"]:  # A long text is cut short in all but its first row.
            column, text, start = f"context {index}", context, (len(context) - len(words)) // 2
            words = words[: len(context)] or context
        review[column], words = text, words or text[start:end]
        if not (span := _locate(words, text, start)):
            raise ValueError(f"review {result['review_number']} lacks the text of its judgements")
        finding = {**span, "column": column, "polarity": result["polarity"] or None}
        finding["theme"] = result["theme"] or None
        if result["aspect"]:
            spans = (_locate(part, text, span["start"]) for part in result["opinion"].split("; "))
            review["aspects"].append({**finding, "opinions": list(filter(None, spans))})
        elif result["opinion"]:
            review["opinions"].append(finding)
        else:
            review["categories"].append({**finding, "category": None})
    return review


def _locate(words: str, text: str, near: int) -> Record | None:
    """Return the span of the words where they are nearest to an offset."""
    starts = [match.start() for match in re.finditer(re.escape(words), text)] if words else []
    if not starts:
        return None
    start = min(starts, key=lambda start: abs(start - near))
    return {"text": words, "start": start, "end": start + len(words)}


def _judgements(number: int, review: Record) -> Iterator[tuple[str, Record]]:
    """Yield the clause and the details of each aspect, opinion with no term, and category."""
    _, _, result, remarks = read_row(review, Columns("text"), "", keep_topics=True)
    findings = [*result["aspects"], *result["opinions"], *result["categories"]]
    passages = (found.get("text", "") for found in result["categories"])
    clauses = [*(remark.clause for remark in remarks), *passages]
    for clause, found in zip(clauses, findings, strict=True):
        yield clause, {"row": number, "polarity": found["polarity"], "theme": found.get("theme")}
