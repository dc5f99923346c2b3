"""Reading doccano's exports, which have every text once for each member of the project."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from ..judgements import Labelled
from ..values import locate_errors, read_integer, read_label, read_text
from .offsets import Relation, ToolSpan, align_spans
from .roles import assign_roles
from .tasks import Say, Task, merge_versions

SPAN_KEYS = ("entities", "label", "labels", "annotations")
"""Where its versions and project types put the spans."""


def read_doccano(tasks: Iterable[Task], say: Say, renames: Mapping[str, str]) -> list[Labelled]:
    """Merge the members' spans on each text.

    Old exports give a label's id and not its name. An id that is not in `renames` leaves
    its spans' polarity unknown.
    """
    keys, versions = [], []
    unnamed_ids = set()
    for location, fields in tasks:
        with locate_errors(location):
            text = read_text(fields["text"] if "text" in fields else fields["data"])
            by_user: dict[Any, list[ToolSpan]] = defaultdict(list)
            for item in _listed_spans(fields):
                span = _read_span(item)
                has_id = "annotations" in fields and isinstance(item, dict) and span.label.isdigit()
                if has_id and span.label not in renames:
                    unnamed_ids.add(span.label)
                    span = span._replace(label="")
                by_user[item.get("user") if isinstance(item, dict) else None].append(span)
            relations = _read_relations(fields)
            for spans in list(by_user.values()) or [[]]:
                keys.append((str(fields.get("id")), text))
                versions.append(align_spans(text, spans, location, relations, counts_utf16=True))
    if unnamed_ids:
        say(
            f"The labels are ids ({', '.join(sorted(unnamed_ids))}), so their spans have no "
            f"polarity. Name each, as in --label {min(unnamed_ids)}=positive."
        )
    by_text: dict[Hashable, list[Labelled]] = defaultdict(list)
    for key, record in zip(keys, assign_roles(versions, renames, say), strict=True):
        by_text[key].append(record)
    return _mark_unreached([merge_versions(records) for records in by_text.values()], say)


def _listed_spans(fields: dict[str, Any]) -> list[Any]:
    """Return the spans, passing over a list of the text's classes."""
    for key in SPAN_KEYS:
        items = fields.get(key)
        if isinstance(items, list) and not all(isinstance(item, str) for item in items):
            return items
    return []


def _read_span(item: Any) -> ToolSpan:
    if isinstance(item, dict):
        item = item["start_offset"], item["end_offset"], item["label"]
    start, end, label = item[:3]
    return ToolSpan(read_integer(start), read_integer(end), read_label(label))


def _read_relations(fields: dict[str, Any]) -> list[Relation]:
    entities = [item for item in _listed_spans(fields) if isinstance(item, dict) and "id" in item]
    offsets = {item["id"]: _read_span(item)[:2] for item in entities}
    items = fields.get("relations")
    return [
        Relation(offsets.get(item["from_id"]), offsets.get(item["to_id"]), read_label(item["type"]))
        for item in (items if isinstance(items, list) else ())
        if isinstance(item, dict) and item.keys() >= {"from_id", "to_id", "type"}
    ]


def _mark_unreached(records: list[Labelled], say: Say) -> list[Labelled]:
    """Make the words unknown in the texts after the last that has a span.

    The export does not tell a text without aspects from one that nobody has reached yet.
    """
    is_empty = [not (record.judgements or record.problems) for record in records]
    reached = max((i + 1 for i, empty in enumerate(is_empty) if not empty), default=0)
    if reached and (count := sum(is_empty[:reached])):
        say(
            f"{count:,} texts have no spans, and count as having no aspects. If nobody annotated "
            "them, export only the approved documents."
        )
    if 0 < reached < len(records):
        say(
            f"The last {len(records) - reached:,} texts have no spans, and may not have been "
            "annotated. Their words count as unknown."
        )
    return records[:reached] + [record._replace(is_partial=True) for record in records[reached:]]
