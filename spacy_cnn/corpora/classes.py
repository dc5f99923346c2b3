"""Tables of texts and their classes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..text.tokenizer import make_doc
from .values import commonest_spellings, read_label, read_printed

MOST_CLASSES = 5000
"""A limit, since every Doc stores a number for each class."""


class Classified(NamedTuple):
    """A text and its classes."""

    text: str
    labels: list[str]


def read_labels(value: Any, separator: str | None) -> list[str]:
    """Return the classes in a cell: one, a list, `cats`, or several with a separator."""
    cell = value.strip() if isinstance(value, str) else ""
    if cell.startswith(("['", '["', "{'", '{"')):
        value = read_printed(cell)
    elif re.fullmatch(r"\[[\d\s,]*\]", cell):
        value = re.findall(r"\d+", cell)
    if isinstance(value, dict):
        value = [label for label, score in value.items() if float(score or 0) >= 0.5]
    if not isinstance(value, list):
        value = value.split(separator) if separator and isinstance(value, str) else [value]
    names = (read_label(unicodedata.normalize("NFKC", read_label(item))) for item in value)
    return list(filter(None, names))


def standardize_labels(
    records: Sequence[Classified], renames: Mapping[str, str]
) -> list[Classified]:
    """Spell each class one way, whatever its letter case, then rename or drop it."""
    spellings = commonest_spellings(label for record in records for label in record.labels)
    spellings |= {old.casefold(): new for old, new in renames.items()}
    if len(set(spellings.values())) > MOST_CLASSES:
        raise ValueError(f"There are over {MOST_CLASSES:,} classes. Check --label-column.")
    return [
        Classified(text, sorted({spellings[label.casefold()] for label in labels} - {""}))
        for text, labels in records
    ]


def to_docs(nlp: Language, records: Iterable[Classified], labels: Iterable[str]) -> Iterator[Doc]:
    """Yield docs whose `cats` have 1 for their classes, and 0 for the other `labels`."""
    zeros = dict.fromkeys(labels, 0.0)
    for record in records:
        doc = make_doc(nlp, record.text)
        doc.cats = zeros | dict.fromkeys(record.labels, 1.0)
        yield doc
