"""Reading back the JSON Lines that `spacy-cnn analyze` writes."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..annotations.aspects import NEGATIVE
from ..files.table import Row
from .judgements import Category, Judgement, Labelled, Offsets, clean_record
from .values import locate_errors, read_integer

Finding = Mapping[str, Any]
"""An aspect, an opinion or a category, as `analyze` writes it."""

_MOST_COLUMNS = 100


def read_analysed(rows: Sequence[Row]) -> Iterator[Labelled]:
    """Yield a record for each row's text in each column that a finding names, or else in "text".

    Requests count as annotated if any finding in any row has the key "request".
    """
    columns: dict[str, None] = {}
    has_requests = False
    for number, row, _ in rows:
        with locate_errors(f"record {number}"):
            for findings in (row.get("aspects"), row.get("opinions"), read_categories(row)):
                for finding in findings or ():
                    columns[finding.get("column", "text")] = None
                    has_requests |= "request" in finding
    if len(columns) > _MOST_COLUMNS:
        raise ValueError(f"its annotations name over {_MOST_COLUMNS} columns")
    for number, row, _ in rows:
        with locate_errors(f"record {number}"):
            if row.get("aspects") and not row.keys() & columns:
                raise KeyError(next(iter(columns)))
            if row.get("skipped") or row.get("error"):
                continue
            for column in columns or ["text"]:
                if isinstance(row.get(column), str) and row[column]:
                    yield clean_record(_read_column(row, column, has_requests))


def read_categories(row: Mapping[str, Any]) -> list[Finding] | None:
    """Return the categories found in a row. None if it has only an input column of that name."""
    findings = row.get("categories")
    if isinstance(findings, list) and all(
        isinstance(finding, Mapping) and "category" in finding for finding in findings
    ):
        return findings
    return None


def _read_column(row: dict[str, Any], column: str, has_requests: bool) -> Labelled:
    text, problems = row[column], []

    def aligned(findings: Iterable[Finding] | None) -> Iterator[tuple[Offsets, Finding]]:
        """Yield the column's findings whose offsets fit the text, and note the others."""
        for finding in _in_column(findings, column):
            start, end = _offsets(finding)
            found = text[start:end] if 0 <= start < end <= len(text) else ""
            if found.strip() and finding.get("text", found) == found:
                yield (start, end), finding
            else:
                wanted = reprlib.repr(finding.get("text", "a span"))
                problems.append(f"the offsets of {wanted} point at {reprlib.repr(found)}")

    has_opinions = "opinions" in row
    judgements, requests, complaints = [], set(), set()
    for span, opinion in aligned(row.get("opinions")):
        judgements.append(Judgement(None, opinion["polarity"], span))
        if opinion.get("request"):
            requests.add(span)
    for term, aspect in aligned(row.get("aspects")):
        judgements.append(Judgement(term, aspect["polarity"]))
        for span, opinion in aligned(aspect.get("opinions")):
            if not has_opinions:
                continue
            judgements.append(Judgement(term, aspect["polarity"], span))
            if opinion.get("request", aspect.get("request")):
                requests.add(span)
            elif aspect["polarity"] == NEGATIVE:
                complaints.add(span)  # Were it a request, this aspect would be one too.
    return Labelled(
        text,
        judgements,
        has_opinions=has_opinions,
        is_partial=bool(problems),
        problems=problems,
        categories=_column_categories(row, column),
        requests=requests - complaints if has_requests else None,
    )


def _column_categories(row: dict[str, Any], column: str) -> list[Category] | None:
    findings = read_categories(row)
    if findings is None:
        return None
    categories = []
    for finding in _in_column(findings, column):
        passage = _offsets(finding) if "end" in finding else None
        categories.append(Category(finding["category"], finding.get("polarity", ""), passage))
    return categories


def _in_column(findings: Iterable[Finding] | None, column: str) -> list[Finding]:
    return [finding for finding in findings or () if finding.get("column", column) == column]


def _offsets(finding: Finding) -> Offsets:
    return read_integer(finding["start"]), read_integer(finding["end"])
