"""The forms in which analysed rows are written."""

import re
import sys
import tempfile
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..files.output import atomic_write
from ..files.writers import TABLE_WRITERS, find_columns, to_json, write_json_lines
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
_ASPECT_COLUMNS: dict[str, type] = {
    "aspect": str, "opinion": str, "polarity": str, "topic": str, "confidence": float,
    "column": str, "start": int, "end": int, "skipped": str, "error": str, "request": bool,
    "verdict": str, "entity_label": str, "entity_id": str,
}  # fmt: skip
_NOTHING_FOUND = 0.5  # Places reviews with no aspect among the doubtful ones, where misses hide.


def choose_format(path: Path | None, given: str | None) -> str:
    """Settle the output format from the option or the file's name."""
    format = given or _SUFFIXES.get(path.suffix.lower() if path else "")
    if format not in FORMATS:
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
            input_columns = find_columns(input_rows())
            types = {**_ASPECT_COLUMNS, **({"category": str} if has_categories else {})}
            names = {name: _unused(name, input_columns) for name in types}
            columns = {**input_columns, **{names[name]: {type_} for name, type_ in types.items()}}
            TABLE_WRITERS[format](
                draft,
                (flat for row, _ in results for flat in _flatten(row, input_columns, names)),
                columns,
            )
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


def _flatten(
    row: dict[str, Any], input_columns: Iterable[str], names: dict[str, str]
) -> Iterator[dict[str, Any]]:
    """Yield a row for each aspect, opinion with no term, and category, or one if there is none."""
    findings: Sequence[dict[str, Any]] = [
        *(
            {
                **finding,
                "aspect": finding["text"],
                "opinion": "; ".join(o["text"] for o in finding["opinions"]),
            }
            for finding in row["aspects"]
        ),
        *({**finding, "opinion": finding["text"]} for finding in row["opinions"]),
        *(row["categories"] if "category" in names else ()),
    ]
    fields = {name: row.get(name) for name in input_columns}
    for finding in findings or [{"skipped": row.get("skipped"), "error": row.get("error")}]:
        finding = {**finding, "verdict": row["verdict"]}
        yield {**fields, **{column: finding.get(name) for name, column in names.items()}}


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
    wide = [match.start() for match in re.finditer("[^\0-\uffff]", text)]

    def units(offset: int) -> int:  # Label Studio counts UTF-16 units.
        return offset + bisect_left(wide, offset)

    result = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": units(aspect["start"]),
                "end": units(aspect["end"]),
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
