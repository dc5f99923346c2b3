"""Reading doccano's exports, which have every text once for each member of the project."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import Any

from ..judgements import Labelled
from ..values import locate_errors, read_integer, read_label, read_text
from .offsets import ToolSpan, align_spans
from .tasks import Say, Task, merge_versions

SPAN_KEYS = ("entities", "label", "labels", "annotations")
"""Where its versions and project types put the spans."""


def read_doccano(tasks: Iterable[Task], say: Say, named_labels: Collection[str]) -> list[Labelled]:
    """Merge the members' spans on each text.

    Old exports give a label's id and not its name. An id that is not among `named_labels` leaves
    its spans' polarity unknown.
    """
    versions: dict[Hashable, list[Labelled]] = defaultdict(list)
    unnamed_ids = set()
    for location, fields in tasks:
        with locate_errors(location):
            text = read_text(fields["text"] if "text" in fields else fields["data"])
            by_user: dict[Any, list[ToolSpan]] = defaultdict(list)
            for item in _listed_spans(fields):
                span = _read_span(item)
                has_id = "annotations" in fields and isinstance(item, dict) and span.label.isdigit()
                if has_id and span.label not in named_labels:
                    unnamed_ids.add(span.label)
                    span = span._replace(label="")
                by_user[item.get("user") if isinstance(item, dict) else None].append(span)
            versions[fields.get("id"), text] += [
                align_spans(text, spans, location, counts_utf16=True)
                for spans in list(by_user.values()) or [[]]
            ]
    if unnamed_ids:
        say(
            f"The labels are ids ({', '.join(sorted(unnamed_ids))}), so their spans have no "
            f"polarity. Name each, as in --label {min(unnamed_ids)}=positive."
        )
    return _mark_unreached([merge_versions(records) for records in versions.values()], say)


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
