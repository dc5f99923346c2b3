"""From any annotated file to training and development Docs."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..files.sources import read_rows, wrap_read_errors
from ..files.table import Row, normalize_name
from ..files.text import read_text_file
from .analysed import read_analysed
from .annotation_tools import Report, read_doccano, read_label_studio, read_prodigy
from .aspect_tables import read_table
from .formats import READERS, read_labelled
from .judgements import Category, Labelled, clean_record
from .pyabsa import read_pyabsa
from .values import TEXT_NAMES, commonest_spellings, locate_errors

_TASK_READERS = {
    "label-studio": read_label_studio,
    "prodigy": read_prodigy,
    "doccano": read_doccano,
}
FORMATS = tuple(dict.fromkeys([*_TASK_READERS, "table", "setfit", "pyabsa", *READERS]))

_SPELLINGS = {
    **dict.fromkeys(["positive", "pos", "+"], "positive"),
    **dict.fromkeys(["negative", "neg", "-"], "negative"),
    **dict.fromkeys(["neutral", "neu", "neut"], "neutral"),
    "conflict": "conflict",
}
_SIGNS = {"1": "positive", "+1": "positive", "0": "neutral", "-1": "negative"}


def read_annotations(path: Path, format: str | None, report: Report) -> list[Labelled]:
    """Read a file in one of `FORMATS`, telling the format from the content unless it is given."""
    if format is not None and format not in FORMATS:
        raise ValueError(f"Unknown format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if format is None:
        with path.open("rb") as stream:
            format = _text_format(
                stream.read(4000)
                .replace(b"\0", b"")
                .lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
                .decode("latin-1")
            )
    if format in READERS and format != "jsonl":
        return read_labelled(path, format)
    if format == "pyabsa":
        with wrap_read_errors(str(path)):
            return list(map(clean_record, read_pyabsa(read_text_file(path), report)))
    rows = list(read_rows(path, lambda name: normalize_name(name) in TEXT_NAMES))
    for row in rows:
        if row.error:
            report(f"line {row.line}: {row.error}")
    rows = [row for row in rows if not row.error]
    with wrap_read_errors(str(path)):
        format = format or _record_format([row.fields for row in rows])
        if format == "jsonl":
            return list(read_analysed(rows))
        if format in _TASK_READERS:
            return list(_read_tasks(rows, format, report))
        return list(map(clean_record, read_table(rows))) if rows else []


def standardize(records: Sequence[Labelled], renames: Mapping[str, str]) -> list[Labelled]:
    """Spell polarities as the bundled model does. Others, such as stars, stay as they are."""
    categories = [category for record in records for category in record.categories or ()]
    labels = [judgement.polarity for record in records for judgement in record.judgements]
    labels += [category.polarity for category in categories]
    polarities = _standard_polarities(labels, renames)
    category_names = commonest_spellings(category.name for category in categories)
    standardized = []
    for record in records:
        judgements = [
            judgement._replace(polarity=polarities[judgement.polarity])
            for judgement in record.judgements
        ]
        renamed = record.categories and [
            Category(category_names[name.casefold()], polarities[polarity], passage)
            for name, polarity, passage in record.categories
        ]
        standardized.append(record._replace(judgements=judgements, categories=renamed))
    return standardized


def _standard_polarities(labels: list[str], renames: Mapping[str, str]) -> dict[str, str]:
    """Map each label to its standard spelling, or to the name that the user gave it."""
    numbers = {label for label in set(labels) - renames.keys() if re.fullmatch(r"[-+]?\d+", label)}
    are_signs = numbers <= _SIGNS.keys() and not numbers.isdisjoint({"-1", "+1"})
    if numbers and not are_signs and numbers <= {"0", "1", "2"}:
        raise ValueError(
            f"The labels {sorted(numbers)} mean different things in different tools. Name each, "
            "as in --label 0=negative --label 1=positive."
        )
    spellings = {**commonest_spellings(labels), **_SPELLINGS, **(_SIGNS if are_signs else {})}
    polarities = {}
    for label in set(labels):
        standard = spellings[label.casefold()]
        polarities[label] = renames.get(label, renames.get(standard, standard))
    return polarities


def split(records: Sequence[Any], dev_share: float) -> tuple[list[Any], list[Any]]:
    """Draw a development set, the same on every run, that shares no text with the training set."""
    texts = list(dict.fromkeys(record.text for record in records))
    count = min(max(round(dev_share * len(texts)), 1), len(texts) - 1) if dev_share else 0
    held_out = set(random.Random(0).sample(texts, count))
    train = [record for record in records if record.text not in held_out]
    dev = [record for record in records if record.text in held_out]
    return train, dev


def _text_format(start: str) -> str | None:
    lines = [line for line in start.splitlines() if line.strip()][:3]
    if start.startswith("<"):
        return "semeval"
    if (
        lines
        and not start.startswith(("{", '["', "[{"))
        and (
            "$T$" in lines[0]
            or all(re.fullmatch(r"\S+ (O|[BI]-\w+) \S+\s*", line) for line in lines)
        )
    ):
        return "pyabsa"
    return None


def _record_format(records: list[dict[str, Any]]) -> str:
    lists = {
        key: value
        for record in islice(records, 1000)
        for key, value in record.items()
        if isinstance(value, list) and value
    }
    keys = {key for record in islice(records, 1000) for key in record}
    if (
        any(isinstance(record.get("data"), dict) for record in records[:1])
        or "annotation_id" in keys
    ):
        return "label-studio"
    if "aspects" in lists or ("categories" in lists and isinstance(lists["categories"][0], dict)):
        return "jsonl"
    if "spans" in keys or "_input_hash" in keys:
        return "prodigy"
    return "doccano" if lists.keys() & {"label", "labels", "entities"} else "table"


def _read_tasks(rows: Iterable[Row], format: str, report: Report) -> Iterator[Labelled]:
    for row in rows:
        report_record = partial(lambda line, message: report(f"record {line}: {message}"), row.line)
        with locate_errors(f"{format} record {row.line}"):
            if record := _TASK_READERS[format](row.fields, report_record):
                yield clean_record(record)
