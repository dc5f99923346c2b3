"""Readers for what annotation tools export: Label Studio, Prodigy and doccano."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .judgements import Judgement, Labelled, Offsets
from .values import read_integer, read_text

Report = Callable[[str], None]
"""Told of each annotation that could not be used."""


class ToolSpan(NamedTuple):
    """A span as a tool gives it. `quoted` is its text, if the tool says."""

    start: int
    end: int
    label: str
    quoted: str | None = None


def read_label_studio(task: dict[str, Any], report: Report) -> Labelled | None:
    """Read a task's ground-truth or latest annotation. None if it has none that was submitted."""
    fields = task.get("data", task)
    if "data" not in task:  # The JSON-MIN export.
        lists = (value for value in task.values() if isinstance(value, list))
        regions = [item for values in lists for item in values if isinstance(item, dict)]
    else:
        done = [
            annotation
            for annotation in task.get("annotations", task.get("completions", []))
            if not annotation.get("was_cancelled") and not annotation.get("skipped")
        ]
        if not done:
            return None
        chosen = next(
            (annotation for annotation in done if annotation.get("ground_truth")), done[-1]
        )
        by_id: dict[Any, dict] = {}  # A region's label and its choices are separate results.
        for i, result in enumerate(chosen["result"]):
            by_id.setdefault(result.get("id", i), {}).update(result.get("value", {}))
        regions = list(by_id.values())
    tool_spans = [
        ToolSpan(
            region["start"],
            region["end"],
            [*region.get("choices", ()), *region.get("labels", ()), ""][0],
            region.get("text"),
        )
        for region in regions
        if "start" in region
    ]
    texts = [value for value in fields.values() if isinstance(value, str)]
    is_named = "text" in fields or not texts
    text = fields["text"] if is_named else max(texts, key=lambda value: value.count(" "))
    return align_spans(text, tool_spans, report, utf16_first=True)


def read_prodigy(task: dict[str, Any], report: Report) -> Labelled | None:
    """Read an example. None if it was rejected or ignored."""
    if task.get("answer", "accept") != "accept":
        return None
    spans = [span for span in task.get("spans") or () if span.get("answer", "accept") == "accept"]
    tool_spans = [
        ToolSpan(span["start"], span["end"], span["label"], span.get("text")) for span in spans
    ]
    record = align_spans(task["text"], tool_spans, report)
    # The binary view asks about one span, and says nothing of the other words.
    return record._replace(is_partial=record.is_partial or task.get("_view_id") == "ner")


def read_doccano(task: dict[str, Any], report: Report) -> Labelled:
    """Read a document whose spans are triples, or objects with `start_offset` and `end_offset`."""
    spans = next((task[key] for key in ("entities", "label", "labels") if key in task), ())
    tool_spans = [
        ToolSpan(span["start_offset"], span["end_offset"], span["label"])
        if isinstance(span, dict)
        else ToolSpan(*span[:3])
        for span in spans
    ]
    return align_spans(
        task["data" if "data" in task and "text" not in task else "text"], tool_spans, report
    )


def align_spans(
    text: str, tool_spans: Iterable[ToolSpan], report: Report, *, utf16_first: bool = False
) -> Labelled:
    """Check each span against the text. If one fails, the doc's unmarked words become unknown."""
    text = read_text(text)
    readings, judgements, is_partial = list(_readings(text, utf16_first)), [], False
    for tool_span in tool_spans:
        start, end = read_integer(tool_span.start), read_integer(tool_span.end)
        spans = [
            (reading[start], reading[end])
            for reading in readings
            if 0 <= start < end < len(reading)
        ]
        spans = [span for span in spans if text[slice(*span)].strip()]
        if tool_span.quoted is None:
            spans = [span for span in spans if _is_whole_words(text, span)]
        else:
            words = read_text(tool_span.quoted).replace("\\n", "\n").split()
            spans = [span for span in spans if text[slice(*span)].split(None, len(words)) == words]
        if spans:
            judgements.append(Judgement(spans[0], tool_span.label))
        else:
            report(f"offsets {start} to {end} do not hold {tool_span.quoted or 'whole words'!r}")
            is_partial = True
    return Labelled(text, judgements, is_partial=is_partial)


def _readings(text: str, utf16_first: bool) -> Iterator[Sequence[int]]:
    """Yield maps from a tool's offsets to ours: it may count an emoji as two, or CRLF as one."""
    if "\r\n" not in text and max(text, default="") <= "\uffff":
        yield range(len(text) + 1)
        return
    for joins_crlf in (False, True) if "\r\n" in text else (False,):
        for is_utf16 in (utf16_first, not utf16_first):
            reading = []
            for i, character in enumerate(text):
                if not (joins_crlf and text[i - 1 : i + 1] == "\r\n"):
                    reading += [i] * (2 if is_utf16 and character > "\uffff" else 1)
            yield [*reading, len(text)]


def _is_whole_words(text: str, span: Offsets) -> bool:
    """Tell whether both edges are between words. In a script without spaces, any edge may be."""
    pairs = (text[edge - 1 : edge + 1] for edge in span if 0 < edge < len(text))
    return not any(pair.isalpha() and max(pair) < "\u0600" for pair in pairs)
