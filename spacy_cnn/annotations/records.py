"""Where records live: in `doc.user_data`, under keys of the form of spaCy's span extensions.

`Doc.from_docs` and `Span.as_doc` move such keys along with the text.
"""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc, Span


def record_key(kind: str, start_char: int, end_char: int) -> Any:  # spaCy's stubs admit only str.
    """Return the key of one kind of record on some characters."""
    return ("._.", f"spacy_cnn:{kind}", start_char, end_char)


def register_record(kind: str) -> None:
    """Let `Doc.from_json` restore one kind of record: it refuses a name that is no extension."""
    name = record_key(kind, 0, 0)[1]
    if not Span.has_extension(name):
        Span.set_extension(name, default=None, force=True)


def read_records(doc: Doc, kind: str) -> list[tuple[int, int, Any]]:
    """Return the offsets and value of each record of one kind that lies in the doc, in order."""
    size, records = count_characters(doc), []
    for key in sorted(_keys(doc, kind)):
        *_, start, end = key
        if start >= 0 and end <= size:
            records.append((start, end, doc.user_data[key]))
    return records


def count_characters(doc: Doc) -> int:
    """Return the offset at which a doc's last token ends, without building its text."""
    return doc[:].end_char if len(doc) else 0


def move_record(doc: Doc, kind: str, old: Sequence[int], new: Sequence[int]) -> None:
    """Give a span that a merge has widened the record, if any, of its earlier offsets."""
    record = doc.user_data.get(record_key(kind, *old))
    if isinstance(record, dict) and tuple(old) != tuple(new):
        moved, shift = dict(record), old[0] - new[0]
        if "opinions" in record:
            moved["opinions"] = [
                (i + shift, j + shift, label) for i, j, label in record["opinions"]
            ]
        doc.user_data[record_key(kind, *new)] = moved


def drop_records(doc: Doc, kind: str) -> None:
    """Remove every record of one kind."""
    for key in _keys(doc, kind):
        del doc.user_data[key]


def _keys(doc: Doc, kind: str) -> list[Any]:
    prefix = record_key(kind, 0, 0)[:2]
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == prefix]
