"""Reading what Prodigy's `db-out` writes: a line for each answer, so often several for a text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from ..judgements import Judgement, Labelled
from ..values import locate_errors, read_integer, read_label
from .offsets import ToolSpan, align_spans
from .tasks import Say, Task, merge_versions

_BINARY_VIEWS = ("ner", "spans")
"""These ask whether the spans shown are right, and say nothing of the other words."""

_OTHER_VIEWS = ("choice", "classification", "text", "text_input", "html")
"""These ask about something else, though they may show a span."""


def read_prodigy(tasks: Iterable[Task], say: Say) -> list[Labelled]:
    """Merge the accepted answers on each input, as Prodigy does when it trains."""
    accepted: dict[Hashable, list[Labelled]] = defaultdict(list)
    rejected: dict[Hashable, list[Judgement]] = defaultdict(list)
    unused = 0
    for location, fields in tasks:
        with locate_errors(location):
            view = fields.get("_view_id")
            if view == "review":
                view = fields.get("view_id")
            answer = fields.get("answer", "accept" if "spans" in fields else "ignore")
            is_about_spans = view not in _OTHER_VIEWS or fields.get("spans")
            if answer == "accept" and is_about_spans:
                record = _read_answer(location, fields, view)
                accepted[fields.get("_input_hash"), record.text].append(record)
                continue
            unused += 1
            if answer == "reject" and view in _BINARY_VIEWS:
                record = _read_answer(location, fields, view)
                rejected[fields.get("_input_hash"), record.text] += record.judgements
    if unused:
        say(f"Left out {unused:,} tasks that were rejected, ignored or not annotated with spans.")
    if repeated := sum(len(versions) > 1 for versions in accepted.values()):
        say(f"Merged the annotations of {repeated:,} texts that were annotated more than once.")
    return [merge_versions(versions, rejected[key]) for key, versions in accepted.items()]


def _read_answer(location: str, fields: dict[str, Any], view: Any) -> Labelled:
    spans = []
    for span in fields.get("spans") or ():
        if span.get("answer", "accept") == "accept":
            start, end = read_integer(span["start"]), read_integer(span["end"])
            spans.append(ToolSpan(start, end, read_label(span.get("label")), span.get("text")))
    choices = fields.get("accept") or []
    if view == "choice" and len(spans) == len(choices) == 1:  # It asks for a term's polarity.
        spans = [spans[0]._replace(label=read_label(choices[0]))]
    record = align_spans(fields["text"], spans, location)
    return record._replace(is_partial=record.is_partial or view in _BINARY_VIEWS + _OTHER_VIEWS)
