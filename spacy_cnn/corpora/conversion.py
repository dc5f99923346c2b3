"""From any annotated file to training and development Docs."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..files.sources import open_tables, wrap_read_errors
from ..files.table import Row, normalize_name
from ..files.text import read_text_file
from .analysed import read_analysed
from .aspect_tables import read_table
from .detection import find_record_format, find_text_format
from .formats import READERS, read_labelled
from .judgements import Category, Labelled, clean_record
from .pyabsa import read_pyabsa
from .tools.doccano import read_doccano
from .tools.label_studio import read_label_studio
from .tools.prodigy import read_prodigy
from .tools.tasks import Say, Task
from .values import POLARITIES, TEXT_NAMES, commonest_spellings, is_opinion_label

_TOOLS = ("label-studio", "prodigy", "doccano")
FORMATS = (*_TOOLS, "table", "setfit", "pyabsa", *READERS)

_KNOWN_COLUMNS = (*TEXT_NAMES, "annotationid", "createdat")
_SIGNS = {"1": "positive", "+1": "positive", "0": "neutral", "-1": "negative"}


def read_annotations(
    paths: Sequence[Path], format: str | None, renames: Mapping[str, str], say: Say
) -> list[Labelled]:
    """Read files in any of `FORMATS`, telling each one's from its content unless it is given.

    A tool's files are read together, since one text may be annotated in several of them.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"Unknown format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    records: list[Labelled] = []
    tasks: dict[str, list[Task]] = defaultdict(list)
    for path in paths:
        if text_format := _choose_text_format(path, format):
            records += _name_file(path, _read_text(path, text_format, say))
            continue
        tables = _read_tables(path, say)
        rows = [row for table in tables.values() for row in table]
        record_format = format or find_record_format([row.fields for row in rows])
        if record_format in _TOOLS:
            for name, table in tables.items():
                tasks[record_format] += [
                    Task(f"{name}, record {row.line}", row.fields) for row in table
                ]
        elif rows:
            read = read_analysed if record_format == "jsonl" else read_table
            with wrap_read_errors(str(path)):
                records += _name_file(path, [clean_record(record) for record in read(rows)])
    records += read_label_studio(tasks["label-studio"], say, renames)
    records += read_prodigy(tasks["prodigy"], say, renames)
    records += read_doccano(tasks["doccano"], say, renames)
    return records


def _choose_text_format(path: Path, format: str | None) -> str | None:
    """Return the format of a file that is not JSON or a table, or else None."""
    if format is None:
        return find_text_format(path)
    if format == "pyabsa":  # Its triplets are laid out as DMASTE's.
        return "dmaste" if find_text_format(path) == "dmaste" else format
    return format if format in READERS and format != "jsonl" else None


def _read_text(path: Path, format: str, say: Say) -> list[Labelled]:
    if format != "pyabsa":
        return read_labelled(path, format)
    with wrap_read_errors(str(path)):
        records = read_pyabsa(read_text_file(path), lambda message: say(f"{path}: {message}"))
        return list(map(clean_record, records))


def _read_tables(path: Path, say: Say) -> dict[str, list[Row]]:
    """Return the sound rows of each table in a file, by its name, and report the broken ones."""
    tables: dict[str, list[Row]] = defaultdict(list)
    with ExitStack() as resources:
        for table in open_tables(path, _is_known_column, resources):
            if table.left_out:
                say(f"{table.name}: left out, as {table.left_out}.")
            for row in table.rows():
                if row.error:
                    say(f"{table.name}: left out line {row.line}, which {row.error}.")
                else:
                    tables[table.name].append(row)
    return tables


def _is_known_column(name: str) -> bool:
    return normalize_name(name) in _KNOWN_COLUMNS


def _name_file(path: Path, records: list[Labelled]) -> list[Labelled]:
    return [
        record._replace(problems=[f"{path}: {problem}" for problem in record.problems])
        for record in records
    ]


def standardize(records: Sequence[Labelled], renames: Mapping[str, str]) -> list[Labelled]:
    """Spell polarities as the bundled model does. Others, such as stars, stay as they are."""
    categories = [category for record in records for category in record.categories or ()]
    labels = [judgement.polarity for record in records for judgement in record.judgements]
    labels += [category.polarity for category in categories]
    # The readers have already turned the spans with these labels into opinion words.
    renames = {old: new for old, new in renames.items() if not is_opinion_label(new)}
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
    spellings = {**commonest_spellings(labels), **POLARITIES, **(_SIGNS if are_signs else {})}
    polarities = {}
    for label in set(labels):
        standard = spellings[label.casefold()]
        polarities[label] = renames.get(label, renames.get(standard, standard))
    return polarities


def fingerprint(text: str) -> str:
    """Return what copies of a text share, whatever their case, spacing and Unicode form."""
    return "".join(unicodedata.normalize("NFKC", text).replace("\ufeff", "").casefold().split())


def split(
    records: Sequence[Any], dev_share: float, key: Callable[[str], str] = str
) -> tuple[list[Any], list[Any]]:
    """Draw a development set, the same on every run, that shares no text with the training set.

    Texts with the same `key` count as one.
    """
    keys = {record.text: key(record.text) for record in records}
    texts = list(dict.fromkeys(keys.values()))
    count = min(max(round(dev_share * len(texts)), 1), len(texts) - 1) if dev_share else 0
    held_out = set(random.Random(0).sample(texts, count))
    train = [record for record in records if keys[record.text] not in held_out]
    dev = [record for record in records if keys[record.text] in held_out]
    return train, dev
