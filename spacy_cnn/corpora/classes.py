"""Tables of texts and their classes."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc


class Classified(NamedTuple):
    """A text and its classes."""

    text: str
    labels: list[str]


def read_labels(value: Any, separator: str | None) -> list[str]:
    """Return the classes in a cell: one, a list, `cats`, or several with a separator."""
    if isinstance(value, str) and value.strip().startswith(("['", '["', "[]", "{'", '{"')):
        try:
            value = ast.literal_eval(value.strip())  # As pandas writes a list or a dict.
        except (ValueError, SyntaxError, RecursionError):
            raise ValueError(f"Cannot read the classes {value[:80]!r}.") from None
    if isinstance(value, dict):
        value = [label for label, own in value.items() if float(own or 0) >= 0.5]
    if not isinstance(value, list):
        value = value.split(separator) if separator and isinstance(value, str) else [value]
    names = (
        unicodedata.normalize("NFKC", str(own)).strip()
        for own in value
        if own is not None and own == own
    )
    return [re.sub(r"^([-+]?\d+)\.0+$", r"\1", name) for name in names if name]


def settle_labels(records: Sequence[Classified], renames: Mapping[str, str]) -> list[Classified]:
    """Spell each class one way, whatever its letter case, then rename or drop it."""
    counts = Counter(label for record in records for label in record.labels)
    usual = {label.casefold(): label for label, _ in reversed(counts.most_common())}
    usual |= {old.casefold(): new for old, new in renames.items()}
    return [
        Classified(text, sorted({usual[label.casefold()] for label in labels} - {""}))
        for text, labels in records
    ]


def to_docs(nlp: Language, records: Iterable[Classified], labels: Iterable[str]) -> Iterator[Doc]:
    """Yield docs whose `cats` have 1 for their classes, and 0 for the other `labels`."""
    zeros = dict.fromkeys(labels, 0.0)
    for record in records:
        doc = nlp.make_doc(record.text)
        doc.cats = zeros | dict.fromkeys(record.labels, 1.0)
        yield doc
