"""The forms in which analysed rows are written."""

import sys
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..files.output import atomic_write
from ..files.writers import TABLE_WRITERS, find_columns, to_json, to_text, write_json_lines
from .columns import Columns

Results = Iterable[tuple[dict[str, Any], Columns]]

FORMATS = ("jsonl", *TABLE_WRITERS, "label-studio")
_SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    "": "jsonl",
}
_RESULT_COLUMNS: dict[str, type] = {
    "aspect": str, "opinion": str, "polarity": str, "topic": str, "confidence": float,
    "column": str, "start": int, "end": int, "skipped": str, "error": str, "request": bool,
    "verdict": str, "entity_label": str, "entity_id": str, "review_number": int, "context": str,
}  # fmt: skip
_LONGEST_REPEATED = 2000  # Characters of a field that each of a review's rows may repeat.
_CONTEXT = 100  # Characters on each side of a finding.
_NOTHING_FOUND = 0.5  # Ranks texts with no aspect among the uncertain ones, as some are misses.


def choose_format(path: Path | None, given: str | None) -> str:
    """Settle the output format from the option or the file's name."""
    if given and given not in FORMATS:
        raise ValueError(f"--format is one of {', '.join(FORMATS)}, not {given!r}.")
    format = given or _SUFFIXES.get(path.suffix.lower() if path else "")
    if format is None:
        raise ValueError(
            f"Cannot tell how to write {path}. End its name in .jsonl, .csv, .xlsx or .parquet, "
            f"or set --format to one of: {', '.join(FORMATS)}."
        )
    if path is None and format != "jsonl":
        raise ValueError(f"Writing {format} needs a file: pass -o.")
    return format


def export(
    results: Results,
    path: Path | None,
    format: str,
    input_rows: Callable[[], Iterable[dict[str, Any]]],
    *,
    has_categories: bool = False,
) -> None:
    """Write results to a file atomically, or as JSON Lines to standard output."""
    if path is None:
        write_json_lines(sys.stdout.buffer, (row for row, _ in results))
        sys.stdout.flush()
        return
    with atomic_write(path) as draft:
        if format in TABLE_WRITERS:
            _write_table(draft, format, results, find_columns(input_rows()), has_categories)
        elif format == "jsonl":
            with draft.open("wb") as stream:
                write_json_lines(stream, (row for row, _ in results))
        else:
            _write_label_studio(draft, results)


def _unused(name: str, taken: Iterable[str]) -> str:
    """Keep a result's column clear of the input's, which spreadsheets match in any case."""
    while name in map(str.lower, taken):
        name = f"aspect_{name}"
    return name


def _write_table(
    path: Path,
    format: str,
    results: Results,
    input_columns: dict[str, set[type]],
    has_categories: bool,
) -> None:
    types = {**_RESULT_COLUMNS, **({"category": str} if has_categories else {})}
    names = {name: _unused(name, input_columns) for name in types}

    def rows() -> Iterator[dict[str, Any]]:
        for number, (row, _) in enumerate(results, 1):
            fields = {name: row.get(name) for name in input_columns}
            shared = {name: row.get(name) for name in ("skipped", "error", "verdict")}
            for index, finding in enumerate(_findings(row, has_categories) or [{}]):
                if index == 1:  # Repeated in full, a text would cost the square of its length.
                    fields = {name: _shorten(value) for name, value in fields.items()}
                values = {**finding, **shared, "review_number": number}
                yield fields | {column: values.get(name) for name, column in names.items()}

    columns = input_columns | {names[name]: {type_} for name, type_ in types.items()}
    TABLE_WRITERS[format](path, rows(), columns)


def _findings(row: dict[str, Any], has_categories: bool) -> list[dict[str, Any]]:
    """Return a row's aspects, its opinions with no term, and its categories, with their context."""
    findings = []
    for aspect in row["aspects"]:
        opinions = "; ".join(opinion["text"] for opinion in aspect["opinions"])
        findings.append({**aspect, "aspect": aspect["text"], "opinion": opinions})
    findings += [{**opinion, "opinion": opinion["text"]} for opinion in row["opinions"]]
    findings += map(dict, row["categories"] if has_categories else ())
    for finding in findings:
        if len(text := row[finding["column"]]) > _LONGEST_REPEATED:
            start = max(finding["start"] - _CONTEXT, 0)
            finding["context"] = text[start : min(finding["end"], start + 1000) + _CONTEXT]
    return findings


def _shorten(value: Any) -> Any:
    """Cut a value that is too long to repeat down to its start."""
    if isinstance(value, bytes):
        return value if len(value) <= _LONGEST_REPEATED else None
    if isinstance(value, str | list | dict) and len(text := to_text(value)) > _LONGEST_REPEATED:
        return text[:_CONTEXT] + "…"
    return value


def _write_label_studio(path: Path, results: Results) -> None:
    """Write one task a text, least confident first. They wait on disk to be sorted."""
    scores, offsets = array("f"), array("q")
    with tempfile.TemporaryFile() as spool, path.open("wb") as stream:
        for row, columns in results:
            for column in columns.analysed:
                if (
                    isinstance(row.get(column), str)
                    and row[column].strip()
                    and not row.get("skipped")
                    and not row.get("error")
                ):
                    task = _task(
                        row[column],
                        [aspect for aspect in row["aspects"] if aspect["column"] == column],
                    )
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
                "text": aspect["text"],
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
