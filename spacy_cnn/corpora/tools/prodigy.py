"""Reading what Prodigy's `db-out` writes: a line for each answer, so often several for a text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from ..judgements import Judgement, Labelled, Offsets
from ..values import locate_errors, read_integer, read_label
from .offsets import Relation, ToolSpan, Version, align_spans
from .roles import assign_roles
from .tasks import Say, Task, merge_versions

_BINARY_VIEWS = ("ner", "spans")
"""These ask whether the spans shown are right, and say nothing of the other words."""

_OTHER_VIEWS = ("choice", "classification", "text", "text_input", "html")
"""These ask about something else, though they may show a span."""


class _Answer(NamedTuple):
    """An accepted answer, and the input that it is about."""

    key: Hashable
    version: Version
    is_review: bool


def read_prodigy(tasks: Iterable[Task], say: Say, renames: Mapping[str, str]) -> list[Labelled]:
    """Merge the accepted answers on each input. A review replaces the answers that it settles."""
    answers = []
    rejected: dict[Hashable, list[Judgement]] = defaultdict(list)
    types = set()
    unused = 0
    for location, fields in tasks:
        with locate_errors(location):
            is_review = fields.get("_view_id") == "review"
            view = fields.get("view_id" if is_review else "_view_id")
            decision = fields.get("answer", "accept" if "spans" in fields else "ignore")
            is_about_spans = view not in _OTHER_VIEWS or fields.get("spans")
            if decision == "accept" and is_about_spans:
                version = _read_answer(location, fields, view)
                key = str(fields.get("_input_hash")), version.record.text
                answers.append(_Answer(key, version, is_review and not version.record.is_partial))
                if _chosen_label(fields, view):
                    types.add(read_label(fields["spans"][0].get("label")))
                continue
            unused += 1
            if decision == "reject" and view in _BINARY_VIEWS:
                record = _read_answer(location, fields, view).record
                rejected[str(fields.get("_input_hash")), record.text] += record.judgements
    if unused:
        say(f"Left out {unused:,} tasks that were rejected, ignored or not annotated with spans.")
    reviewed = {answer.key for answer in answers if answer.is_review}
    records = assign_roles([answer.version for answer in answers], renames, say, types)
    accepted: dict[Hashable, list[Labelled]] = defaultdict(list)
    for answer, record in zip(answers, records, strict=True):
        # A partial answer, such as a term's polarity, asks what the review did not.
        if answer.is_review or record.is_partial or answer.key not in reviewed:
            accepted[answer.key].append(record)
    if repeated := sum(len(versions) > 1 for versions in accepted.values()):
        say(f"Merged the annotations of {repeated:,} texts that were annotated more than once.")
    return [merge_versions(versions, rejected[key]) for key, versions in accepted.items()]


def _read_answer(location: str, fields: dict[str, Any], view: Any) -> Version:
    spans = []
    for span in fields.get("spans") or ():
        if span.get("answer", "accept") == "accept":
            label = _chosen_label(fields, view) or read_label(span.get("label"))
            spans.append(ToolSpan(*_read_offsets(span), label, span.get("text")))
    relations = [
        Relation(
            _read_offsets(item["head_span"]) if item.get("head_span") else None,
            _read_offsets(item["child_span"]) if item.get("child_span") else None,
            read_label(item.get("label")),
        )
        for item in fields.get("relations") or ()
    ]
    record, relations = align_spans(fields["text"], spans, location, relations)
    is_partial = record.is_partial or view in _BINARY_VIEWS + _OTHER_VIEWS
    return Version(record._replace(is_partial=is_partial), relations)


def _chosen_label(fields: dict[str, Any], view: Any) -> str:
    """Return the choice, if the task asks for one term's polarity, or else ""."""
    choices = fields.get("accept") or []
    is_about_term = view == "choice" and len(fields["spans"]) == len(choices) == 1
    return read_label(choices[0]) if is_about_term else ""


def _read_offsets(span: dict[str, Any]) -> Offsets:
    return read_integer(span["start"]), read_integer(span["end"])
