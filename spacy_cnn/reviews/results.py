"""A text's annotations as the plain values that `analyze` writes."""

from collections.abc import Sequence
from typing import Any

from ..annotations.aspects import Annotation, AspectMark, OpinionMark
from ..annotations.categories import Mention
from ..text.cleaning import Cleaned


def add_findings(
    result: dict[str, Any],
    column: str,
    text: str,
    cleaned: Cleaned,
    annotation: Annotation,
    mentions: Sequence[Mention],
) -> None:
    """Add what was found in a cleaned text to its review's result, with offsets into `text`."""

    def describe(start: int, end: int, polarity: str) -> dict[str, Any]:
        start, end = cleaned.original(start, end)
        return {"text": text[start:end], "start": start, "end": end, "polarity": polarity}

    def describe_judgement(mark: AspectMark | OpinionMark) -> dict[str, Any]:
        finding = describe(mark.start, mark.end, mark.polarity)
        finding["confidence"], finding["column"] = round(mark.confidence, 3), column
        if mark.is_request:
            finding["request"] = True
        return finding

    opinions, linked = annotation.opinions or (), set[int]()
    for aspect in annotation.aspects:
        finding = describe_judgement(aspect)
        finding["opinions"] = [describe(*opinions[i][:3]) for i in aspect.links]
        if aspect.entity:
            finding["entity_label"] = aspect.entity.label or None
            finding["entity_id"] = aspect.entity.id or aspect.entity.kb_id or None
        linked.update(aspect.links)
        result["aspects"].append(finding)
    result["opinions"] += [
        describe_judgement(opinion) for i, opinion in enumerate(opinions) if i not in linked
    ]
    for start, end, name, polarity, confidence in mentions:
        details = {"confidence": round(confidence, 3), "column": column}
        result["categories"].append({"category": name, **describe(start, end, polarity), **details})


def merge_annotations(annotations: Sequence[Annotation]) -> Annotation:
    """Join what several components found in one text, so that no words are counted twice."""
    merged = annotations[0] if annotations else Annotation([], None)
    for annotation in annotations[1:]:
        merged = _merge_two(merged, annotation)
    return merged


def _merge_two(first: Annotation, second: Annotation) -> Annotation:
    """Of two marks that overlap the first stays, and takes the second's entity."""
    opinions = list(first.opinions or ())
    opinion_indices = _add_marks(opinions, second.opinions or ())
    aspects = list(first.aspects)
    relinked = [
        aspect._replace(links=list(dict.fromkeys(opinion_indices[i] for i in aspect.links)))
        for aspect in second.aspects
    ]
    for i, aspect in zip(_add_marks(aspects, relinked), relinked, strict=True):
        aspects[i] = aspects[i]._replace(entity=aspects[i].entity or aspect.entity)
    return Annotation(sorted(aspects, key=lambda aspect: aspect.start), opinions)


def _add_marks(marks: list, others: Sequence[AspectMark] | Sequence[OpinionMark]) -> list[int]:
    """Append the others that overlap no earlier mark, and return the index that stands for each."""
    covering = {at: i for i, mark in enumerate(marks) for at in range(mark.start, mark.end)}
    indices = []
    for mark in others:
        overlaps = (covering[at] for at in range(mark.start, mark.end) if at in covering)
        indices.append(next(overlaps, len(marks)))
        if indices[-1] == len(marks):
            marks.append(mark)
    return indices
