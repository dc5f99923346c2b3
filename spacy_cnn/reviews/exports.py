"""The forms in which the findings tables are written."""

import sys
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..files.output import atomic_write
from ..files.text import replace_surrogates
from ..files.writers import TABLE_WRITERS, find_columns, to_json, to_text, write_json_lines
from ..themes import verdicts
from .tables import Tables, records

Record = dict[str, Any]

ROW_FORMATS = ("jsonl", *TABLE_WRITERS)
FORMATS = (*ROW_FORMATS, "label-studio")
_SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    "": "jsonl",
}
_RESULT_COLUMNS: dict[str, type] = {
    "aspect": str, "opinion": str, "polarity": str, "topic": str, "theme": str, "confidence": float,
    "column": str, "start": int, "end": int, "skipped": str, "error": str, "request": bool,
    "verdict": str, "entity_label": str, "entity_id": str, "review_number": int, "context": str,
    "language": str, "is_copy": bool,
}  # fmt: skip
_OF_A_REVIEW = ("review_number", "language", "verdict", "skipped", "error", "is_copy")
_LONGEST_REPEATED = 2000  # Characters of a field that each of a review's rows may repeat.
_CONTEXT = 100  # Characters on each side of a finding.
_NOTHING_FOUND = 0.5  # Ranks texts with no aspect among the uncertain ones, as some are misses.


def choose_format(path: Path | None, given: str | None, formats: tuple[str, ...] = FORMATS) -> str:
    """Settle the output format from the option or the file's name."""
    if given and given not in formats:
        raise ValueError(f"--format is one of {', '.join(formats)}, not {given!r}.")
    format = given or _SUFFIXES.get(path.suffix.lower() if path else "")
    if format is None:
        raise ValueError(
            f"Cannot tell how to write {path}. End its name in .jsonl, .csv, .xlsx or .parquet, "
            f"or set --format to one of: {', '.join(formats)}."
        )
    if path is None and format != "jsonl":
        raise ValueError(f"Writing {format} needs a file: pass -o.")
    return format


def export(tables: Tables, path: Path | None, format: str) -> None:
    """Write the findings to a file atomically, or as JSON Lines to standard output."""
    if path is None:
        write_json_lines(sys.stdout.buffer, result_rows(tables))
        sys.stdout.flush()
        return
    with atomic_write(path) as draft:
        if format in TABLE_WRITERS:
            _write_table(draft, format, tables)
        elif format == "jsonl":
            with draft.open("wb") as stream:
                write_json_lines(stream, result_rows(tables))
        else:
            _write_label_studio(draft, tables)


def _join(tables: Tables, *more: str) -> Iterator[tuple[Record, Record, list[Record]]]:
    """Yield each row's own fields, its review, and its judgements."""
    fields, batches = tables.fields(), tables.reviews.batches([*_OF_A_REVIEW, *more])
    for reviews, judgements in zip(batches, tables.judgements.batches(), strict=True):
        by_review: dict[int, list[Record]] = {}
        for judgement in records(judgements):
            by_review.setdefault(judgement["review_number"], []).append(judgement)
        for review in records(reviews):
            yield next(fields), review, by_review.get(review["review_number"], [])


def _find_column(fields: Record, name: str) -> str:
    """Return a column's name as it was given, which in the tables lacks any halves of emoji."""
    return (
        name if name in fields else next(key for key in fields if replace_surrogates(key) == name)
    )


def result_rows(tables: Tables) -> Iterator[Record]:
    """Yield each row's own fields with its results, nested as in JSON Lines."""
    named_topics = tables.model.named_topics if tables.model else []
    for row, review, judgements in _join(tables):
        row["aspects"], row["opinions"] = [], []
        if tables.has_categories:
            row["categories"] = []
        for judgement in judgements:
            kind, finding = _nest(judgement, row)
            row[kind].append(finding)
        row["verdict"], row["language"] = review["verdict"], review["language"]
        row |= {name: review[name] for name in ("skipped", "error") if review[name]}
        if named_topics:
            findings = (*row["aspects"], *row["opinions"])
            pairs = [(finding["topic"], finding["polarity"]) for finding in findings]
            row["topics"] = verdicts(named_topics, pairs)
        yield row


def _nest(judgement: Record, fields: Record) -> tuple[str, Record]:
    """Return which of a row's lists a judgement belongs in, and its entry there."""
    column = _find_column(fields, judgement["column"])

    def describe(span: Record) -> Record:
        start, end = span["start"], span["end"]
        text = fields[column][start:end]
        return {"text": text, "start": start, "end": end, "polarity": span["polarity"]}

    finding = {**describe(judgement), "confidence": judgement["confidence"], "column": column}
    if judgement["category"] is not None:
        return "categories", {"category": judgement["category"], **finding}
    if judgement["request"]:
        finding["request"] = True
    labels = {"topic": judgement["topic"], "theme": judgement["theme"]}
    if judgement["aspect"] is None:
        return "opinions", finding | labels
    finding["opinions"] = [describe(opinion) | labels for opinion in judgement["opinions"]]
    if judgement["entity_label"] or judgement["entity_id"]:
        finding |= {name: judgement[name] for name in ("entity_label", "entity_id")}
    return "aspects", finding | labels


def _unused(name: str, taken: Iterable[str]) -> str:
    """Keep a result's column clear of the input's, which spreadsheets match in any case."""
    while name in map(str.lower, taken):
        name = f"aspect_{name}"
    return name


def _write_table(path: Path, format: str, tables: Tables) -> None:
    """Write a row for each judgement, and one for each review that has none."""
    input_columns = find_columns(tables.fields())
    types = {**_RESULT_COLUMNS, **({"category": str} if tables.has_categories else {})}
    names = {name: _unused(name, input_columns) for name in types}

    def rows() -> Iterator[Record]:
        for whole, review, judgements in _join(tables):
            fields = whole
            for index, judgement in enumerate(judgements or [{}]):
                if index == 1:  # Repeated in full, a text would cost the square of its length.
                    fields = {name: shorten(value) for name, value in whole.items()}
                values = {**judgement, **review, "request": judgement.get("request") or None}
                values["context"] = _context(judgement, whole) if judgement else None
                yield fields | {column: values.get(name) for name, column in names.items()}

    columns = input_columns | {names[name]: {type_} for name, type_ in types.items()}
    TABLE_WRITERS[format](path, rows(), columns)


def _context(judgement: Record, fields: Record) -> str | None:
    """Return the words around a judgement, if its text is too long to repeat."""
    text = fields[_find_column(fields, judgement["column"])]
    if len(text) <= _LONGEST_REPEATED:
        return None
    start = max(judgement["start"] - _CONTEXT, 0)
    return text[start : min(judgement["end"], start + 1000) + _CONTEXT]


def shorten(value: Any) -> Any:
    """Cut a value that is too long to repeat down to its start."""
    if isinstance(value, bytes):
        return value if len(value) <= _LONGEST_REPEATED else None
    if isinstance(value, str | list | dict) and len(text := to_text(value)) > _LONGEST_REPEATED:
        return text[:_CONTEXT] + "…"
    return value


def _write_label_studio(path: Path, tables: Tables) -> None:
    """Write one task a text, least confident first. They wait on disk to be sorted."""
    scores, offsets = array("f"), array("q")
    with tempfile.TemporaryFile() as spool, path.open("wb") as stream:
        for _, review, judgements in _join(tables, "texts"):
            aspects = [judgement for judgement in judgements if judgement["aspect"] is not None]
            for entry in review["texts"] if review["language"] else ():
                here = [aspect for aspect in aspects if aspect["column"] == entry["column"]]
                task = _task(entry["text"], here)
                scores.append(task["predictions"][0]["score"])
                offsets.append(spool.tell())
                spool.write(to_json(task) + b"\n")
        stream.write(b"[\n")
        for rank, i in enumerate(sorted(range(len(scores)), key=scores.__getitem__)):
            spool.seek(offsets[i])
            stream.write(b"," * (rank > 0) + spool.readline())
        stream.write(b"]\n")


def _task(text: str, aspects: list[dict[str, Any]]) -> dict[str, Any]:
    """Make a task with predictions. Label Studio counts code points, as Python does."""
    result = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": aspect["start"],
                "end": aspect["end"],
                "text": aspect["aspect"],
                "labels": [aspect["polarity"]],
            },
            "score": aspect["confidence"],
        }
        for aspect in aspects
    ]
    score = min((aspect["confidence"] for aspect in aspects), default=_NOTHING_FOUND)
    return {
        "data": {"text": text},
        "predictions": [{"model_version": "spacy-cnn", "score": score, "result": result}],
    }
