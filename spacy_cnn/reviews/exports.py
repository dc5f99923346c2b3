"""The forms in which the findings tables are written."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from io import BytesIO
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any

from ..files.output import atomic_write
from ..files.text import replace_surrogates
from ..files.writers import (
    TABLE_WRITERS,
    find_columns,
    to_text,
    write_csv,
    write_csv_rows,
    write_json_lines,
)
from ..themes import verdicts
from .label_studio import write_tasks
from .tables import Record, TableBatch, Tables
from .workers import map_batches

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


ToRows = Callable[[TableBatch], Iterator[Record]]


def export(tables: Tables, path: Path | None, format: str, processes: int = 1) -> None:
    """Write the findings to a file atomically, or as JSON Lines to standard output."""
    if path is None:
        _write_lines(sys.stdout.buffer, tables, _nesting(tables), write_json_lines, processes)
        sys.stdout.flush()
        return
    with atomic_write(path) as draft:
        if format in TABLE_WRITERS:
            _write_table(draft, format, tables, processes)
        elif format == "jsonl":
            with draft.open("wb") as stream:
                _write_lines(stream, tables, _nesting(tables), write_json_lines, processes)
        else:
            write_tasks(draft, tables)


def _write_lines(
    stream: IO[bytes], tables: Tables, to_rows: ToRows, write: Callable, processes: int
) -> None:
    """Have workers make and `write` each batch's rows, and copy what they wrote to the stream."""
    work, batches = partial(_encode, to_rows, write), enumerate(tables.batches(_OF_A_REVIEW))
    with closing(map_batches(work, batches, len(tables.reviews), processes)) as encoded:
        stream.writelines(lines for _, lines in encoded)


def _encode(to_rows: ToRows, write: Callable, batch: TableBatch) -> bytes:
    write(stream := BytesIO(), to_rows(batch))
    return stream.getvalue()


def _find_column(fields: Record, name: str) -> str:
    """Return a column's name as it was given, which in the tables lacks any halves of emoji."""
    return (
        name if name in fields else next(key for key in fields if replace_surrogates(key) == name)
    )


def result_rows(tables: Tables) -> Iterator[Record]:
    """Yield each row's own fields with its results, nested as in JSON Lines."""
    return chain.from_iterable(map(_nesting(tables), tables.batches(_OF_A_REVIEW)))


def _nesting(tables: Tables) -> ToRows:
    named_topics = tables.model.named_topics if tables.model else []
    return partial(_nest_rows, named_topics, tables.has_categories)


def _nest_rows(
    named_topics: list[str], has_categories: bool, batch: TableBatch
) -> Iterator[Record]:
    for row, review, judgements in batch.join():
        row["aspects"], row["opinions"] = [], []
        if has_categories:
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
    finding = _describe(judgement, fields[column])
    finding["confidence"], finding["column"] = judgement["confidence"], column
    if judgement["category"] is not None:
        return "categories", {"category": judgement["category"], **finding}
    if judgement["request"]:
        finding["request"] = True
    labels = {"topic": judgement["topic"], "theme": judgement["theme"]}
    if judgement["aspect"] is None:
        return "opinions", finding | labels
    finding["opinions"] = [
        _describe(span, fields[column]) | labels for span in judgement["opinions"]
    ]
    if judgement["entity_label"] or judgement["entity_id"]:
        finding |= {name: judgement[name] for name in ("entity_label", "entity_id")}
    return "aspects", finding | labels


def _describe(span: Record, text: str) -> Record:
    start, end = span["start"], span["end"]
    return {"text": text[start:end], "start": start, "end": end, "polarity": span["polarity"]}


def _unused(name: str, taken: Iterable[str]) -> str:
    """Keep a result's column clear of the input's, which spreadsheets match in any case."""
    while name in map(str.lower, taken):
        name = f"aspect_{name}"
    return name


def _write_table(path: Path, format: str, tables: Tables, processes: int) -> None:
    input_columns = find_columns(tables.fields())
    types = {**_RESULT_COLUMNS, **({"category": str} if tables.has_categories else {})}
    names = {name: _unused(name, input_columns) for name in types}
    columns = input_columns | {names[name]: {type_} for name, type_ in types.items()}
    to_rows = partial(_flatten_rows, names)
    if format != "csv":
        rows = chain.from_iterable(map(to_rows, tables.batches(_OF_A_REVIEW)))
        TABLE_WRITERS[format](path, rows, columns)
        return
    write_csv(path, [], columns)
    with path.open("ab") as stream:
        _write_lines(stream, tables, to_rows, partial(write_csv_rows, columns=columns), processes)


def _flatten_rows(names: dict[str, str], batch: TableBatch) -> Iterator[Record]:
    """Yield a row for each judgement, and one for each review that has none."""
    for whole, review, judgements in batch.join():
        for judgement, fields in zip(judgements or [{}], repeat_fields(whole), strict=False):
            values = {**judgement, **review, "request": judgement.get("request") or None}
            values["context"] = _context(judgement, whole) if judgement else None
            yield fields | {column: values.get(name) for name, column in names.items()}


def _context(judgement: Record, fields: Record) -> str | None:
    """Return the words around a judgement, if its text is too long to repeat."""
    text = fields[_find_column(fields, judgement["column"])]
    if len(text) <= _LONGEST_REPEATED:
        return None
    start = max(judgement["start"] - _CONTEXT, 0)
    return text[start : min(judgement["end"], start + 1000) + _CONTEXT]


def repeat_fields(fields: Record) -> Iterator[Record]:
    """Yield a row's fields whole and then cut short, or a text would cost its length squared."""
    yield fields
    yield from repeat({name: _shorten(value) for name, value in fields.items()})


def _shorten(value: Any) -> Any:
    """Cut a value that is too long to repeat down to its start."""
    if isinstance(value, bytes):
        return value if len(value) <= _LONGEST_REPEATED else None
    if isinstance(value, str | list | dict) and len(text := to_text(value)) > _LONGEST_REPEATED:
        return text[:_CONTEXT] + "…"
    return value
