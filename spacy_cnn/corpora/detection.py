"""Telling an annotated file's format from its content."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ..files.text import read_text_file
from .tools.doccano import SPAN_KEYS

_SAMPLED_LINES = 50
_TAG = r"(O|[BIES]-\w+)"
# PyABSA's third column is a polarity. Another tag there would make the file CoNLL.
_TAGGED_LINE = re.compile(rf"[^ \t]+[ \t]+{_TAG}[ \t]+(?!{_TAG}$)[^ \t]+")
_TRIPLETS = re.compile(r"####\s*\[\s*[(\[]\s*\[")  # As in `####[([1], [3], 'NEG')]`.


def find_text_format(path: Path) -> str | None:
    """Name the format of a file of XML or of lines. None if it is JSON, a table or an archive."""
    try:
        stripped = (line.strip(" \t\r\n") for line in read_text_file(path))
        lines = list(islice(filter(None, stripped), _SAMPLED_LINES))
    except ValueError:  # Reading it as a table will either work or say why not.
        return None
    lines = [line for line in lines if not line.startswith("-DOCSTART")]
    if not lines or re.match(r'\{\s*("|$)|\[\s*([{"]|$)', lines[0]):
        return None
    if any(_TRIPLETS.search(line) for line in lines) and "####" in lines[0]:
        return "dmaste"
    if "$T$" in lines[0] or re.search(r"\[(B-)?ASP\]", lines[0]):
        return "pyabsa"
    if all(_TAGGED_LINE.fullmatch(line) for line in lines[:3]):
        return "pyabsa"
    return "semeval" if lines[0].startswith("<") else None


def find_record_format(records: Sequence[dict[str, Any]]) -> str:
    """Name the format of the records of JSON or of a table."""
    keys = {key for record in records for key in record}
    list_keys, first_items = set(), {}
    for record in records:
        for key, value in record.items():
            if isinstance(value, list):
                list_keys.add(key)
                if value:
                    first_items[key] = value[0]
    objects = {key: item for key, item in first_items.items() if isinstance(item, dict)}
    if (
        any(isinstance(record.get("data"), dict) and "text" not in record for record in records[:1])
        or keys >= {"task", "result"}
        or keys >= {"annotation_id", "annotator", "lead_time"}
        or any(item.keys() >= {"start", "labels"} for item in objects.values())
    ):
        return "label-studio"
    has_findings = "aspects" in list_keys and not isinstance(first_items.get("aspects"), str)
    if has_findings or "categories" in objects:
        return "jsonl"
    if "spans" in keys or "_input_hash" in keys:
        return "prodigy"
    # A member of a team who has annotated nothing has only empty lists.
    items = [first_items.get(key, []) for key in SPAN_KEYS if key in list_keys]
    if any(isinstance(item, list | dict) and "aspect" not in item for item in items):
        return "doccano"
    cells = (cell for record in records for cell in record.values() if isinstance(cell, str))
    if any(cell.startswith('[{"') and '"labels"' in cell for cell in cells):
        return "label-studio"  # An old CSV export.
    return "table"
