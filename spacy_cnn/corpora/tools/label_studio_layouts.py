"""Parsing the layouts of Label Studio's exports into annotations.

Its JSON has a task with a list of annotations, and cloud storage an annotation with its task.
JSON-MIN, CSV and TSV are flat: a row for each annotation, with a column for each control tag.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ...files.table import is_blank
from ..values import locate_errors, read_integer, read_label
from .offsets import Relation
from .tasks import Say, Task

_LABEL_TYPES = ("labels", "choices", "taxonomy", "rating")
_METADATA = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}


class Control(NamedTuple):
    """A tag of the labelling interface that gives labels: its name, and one of `_LABEL_TYPES`."""

    name: str
    type: str


class Region(NamedTuple):
    """A span, and the labels that each control gave it."""

    target: str
    """The name of its Text tag or, in a flat export, of its column."""
    start: int
    end: int
    quote: str | None
    labels: dict[Control, list[str]]
    relations: list[Relation]
    """Those that start at it."""


class Annotation(NamedTuple):
    """What one person submitted for a task."""

    location: str
    task_id: str
    data: dict[str, str]
    """The task's fields that hold a string."""
    regions: list[Region]
    priority: tuple[float, ...]
    """Of a task's annotations, the one to use has the greatest."""


def parse_tasks(
    tasks: Sequence[Task], is_polarity: Callable[[str], bool], say: Say
) -> list[Annotation]:
    """Return the annotations that were submitted and not cancelled."""
    annotations: list[Annotation] = []
    flat: list[tuple[Annotation, dict[str, Any]]] = []
    unannotated = 0
    for location, fields in tasks:
        with locate_errors(location):
            if isinstance(fields.get("task"), dict) and "result" in fields:
                found = list(_parse_task(location, fields["task"] | {"annotations": [fields]}))
            elif isinstance(fields.get("data"), dict) and "annotator" not in fields:
                found = list(_parse_task(location, fields))
            else:
                row = {name: _decode(cell) for name, cell in fields.items()}
                found = list(_parse_row(location, row))
                flat += [(annotation, row) for annotation in found if annotation.regions]
        annotations += found
        unannotated += not found
    if unannotated:
        say(f"Left out {unannotated:,} tasks that nobody annotated.")
    if not any(is_polarity(label) for annotation, _ in flat for label in _labels(annotation)):
        _add_choices(flat, is_polarity, say)
    return annotations


def _parse_task(location: str, task: dict[str, Any]) -> Iterator[Annotation]:
    task_id = str(task.get("id", location))
    for annotation in task.get("annotations") or task.get("completions") or ():
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            continue
        results = [result for result in annotation["result"] or () if "value" in result]
        regions, by_id = [], {}
        for result in sorted(results, key=lambda result: "start" not in result["value"]):
            name, value = result.get("from_name", ""), result["value"]
            if "start" in value:
                regions.append(_read_region(str(result.get("to_name", "")), name, value))
                by_id[result.get("id", object())] = regions[-1]
            elif result.get("id") in by_id:  # A choice that is made for each region.
                by_id[result["id"]].labels.update(_read_labels(name, value))
        for result in annotation["result"] or ():
            if result.get("type") == "relation" and result.get("from_id") in by_id:
                source = by_id[result["from_id"]]
                source.relations.append(_read_relation(result, source, by_id.get(result["to_id"])))
        priority = _priority(annotation, annotation.get("id"))
        yield Annotation(location, task_id, _strings(task["data"]), regions, priority)


def _parse_row(location: str, row: dict[str, Any]) -> Iterator[Annotation]:
    """Yield a flat row's annotation. The row of a task that has none has no `annotation_id`."""
    regions = [
        _read_region(name, name, item)
        for name, items in row.items()
        if isinstance(items, list)
        for item in items
        if isinstance(item, dict) and "start" in item and not item.keys().isdisjoint(_LABEL_TYPES)
    ]
    if regions or not is_blank(row.get("annotation_id")):
        data = _strings({name: cell for name, cell in row.items() if name not in _METADATA})
        priority = _priority(row, row.get("annotation_id"))
        yield Annotation(location, str(row.get("id", location)), data, regions, priority)


def _add_choices(
    flat: Sequence[tuple[Annotation, dict[str, Any]]], is_polarity: Callable[[str], bool], say: Say
) -> None:
    """Give regions the polarities that a flat export lists apart from them, in their order."""
    names = {
        name: None
        for _, row in flat
        for name, cell in row.items()
        if any(isinstance(item, str) and is_polarity(item) for item in _as_list(cell))
    }
    unmatched = 0
    for name in names:
        matched, mismatches = [], 0
        for annotation, row in flat:
            target = annotation.regions[0].target
            regions = [region for region in annotation.regions if region.target == target]
            choices = _as_list(row.get(name))
            if len(choices) == len(regions):
                matched.append((regions, choices))
            elif choices:
                mismatches += 1
        if mismatches and all(len(regions) == 1 for regions, _ in matched):
            unmatched += mismatches + len(matched)  # It may be the polarity of the entire text.
            continue
        unmatched += mismatches
        for regions, choices in matched:
            for region, choice in zip(regions, choices, strict=True):
                if isinstance(choice, str):
                    region.labels[Control(name, "choices")] = [read_label(choice)]
    if unmatched:
        say(
            f"In {unmatched:,} annotations, the export does not say which span a choice belongs "
            "to. Export JSON instead of JSON-MIN or CSV."
        )


def _read_region(target: str, control_name: str, value: dict[str, Any]) -> Region:
    if "startOffset" in value:
        raise ValueError("its spans are in HTML or a dialogue, and only a <Text> tag's can be read")
    quote = value["text"] if isinstance(value.get("text"), str) else None  # A TextArea's is a list.
    start, end = read_integer(value["start"]), read_integer(value["end"])
    return Region(target, start, end, quote, _read_labels(control_name, value), [])


def _read_relation(result: dict[str, Any], source: Region, other: Region | None) -> Relation:
    end = (other.start, other.end) if other and other.target == source.target else None
    labels = _as_list(result.get("labels"))
    return Relation((source.start, source.end), end, read_label(labels[0]) if labels else "")


def _read_labels(control_name: str, value: dict[str, Any]) -> dict[Control, list[str]]:
    labels = {}
    for label_type in _LABEL_TYPES:
        if items := _as_list(value.get(label_type)):  # A taxonomy's items are paths.
            steps = [step for item in items for step in reversed(_as_list(item))]
            labels[Control(str(control_name), label_type)] = list(map(read_label, steps))
    return labels


def _priority(annotation: dict[str, Any], annotation_id: Any) -> tuple[float, ...]:
    """Rank the ground truth first, and then by the time of the last change."""
    time = annotation.get("updated_at") or annotation.get("created_at")
    return bool(annotation.get("ground_truth")), _read_time(time), _read_time(annotation_id)


def _read_time(value: Any) -> float:
    """Return the seconds of an ISO 8601 time, or a number as it is, or else 0."""
    with suppress(TypeError, ValueError, OverflowError):
        return float(value)
    with suppress(TypeError, ValueError):
        time = datetime.fromisoformat(value)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return 0.0


def _decode(cell: Any) -> Any:
    """Parse a list that CSV holds as JSON."""
    if isinstance(cell, str) and cell.startswith(("[{", '["')):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _strings(data: dict[str, Any], prefix: str = "") -> dict[str, str]:
    strings: dict[str, str] = {}
    for name, value in data.items():
        if isinstance(value, dict):
            strings |= _strings(value, f"{prefix}{name}.")
        elif isinstance(value, str):
            strings[prefix + name] = value
    return strings


def _labels(annotation: Annotation) -> Iterator[str]:
    for region in annotation.regions:
        for labels in region.labels.values():
            yield from labels


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if is_blank(value) else [value]
