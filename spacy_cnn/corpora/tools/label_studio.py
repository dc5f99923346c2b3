"""Reading Label Studio's exports, which do not include the labelling interface.

So which field is the text, and which control gives the polarity, are told from the annotations.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from ...files.table import normalize_name
from ..judgements import Labelled, Offsets
from ..values import LONGEST_TEXT, TEXT_NAMES, is_opinion_label, is_polarity_label, locate_errors
from .label_studio_layouts import Annotation, Control, Region, parse_tasks
from .offsets import ToolSpan, Version, align_spans
from .roles import assign_roles
from .tasks import Say, Task


class _Text(NamedTuple):
    """One text of a task, and its regions."""

    location: str
    text: str
    regions: list[Region]


def read_label_studio(
    tasks: Sequence[Task], say: Say, renames: Mapping[str, str]
) -> list[Labelled]:
    """Read each task's ground-truth or latest annotation, as a record for each of its texts."""

    def is_polarity(label: str) -> bool:
        return is_polarity_label(label, renames)

    def is_opinion(label: str) -> bool:
        return is_opinion_label(renames.get(label, label))

    texts = _latest_texts(parse_tasks(tasks, is_polarity, say))
    regions = [region for text in texts for region in text.regions]
    controls = _polarity_controls(regions, is_polarity)
    # A span with no polarity is still an aspect if spans with its label elsewhere have one.
    aspect_labels = {
        label for region in regions if region.labels.keys() & controls for label in _labels(region)
    }
    # Where opinion words carry the polarities, the aspects' label never comes with one.
    opinion_labels = {label for region in regions for label in _labels(region) if is_opinion(label)}
    if opinion_labels:
        judged = [region for region in regions if region.labels.keys() & controls]
        if all(opinion_labels.intersection(_labels(region)) for region in judged):
            aspect_labels = {label for region in regions for label in _labels(region)}
    versions = []
    left_out: Counter[str] = Counter()
    for location, text, regions in texts:
        spans = []
        is_partial = False
        for region in regions:
            opinions = [label for label in _labels(region) if label in opinion_labels]
            if region.labels and not opinions and aspect_labels.isdisjoint(_labels(region)):
                is_partial = True
                left_out.update(_labels(region)[:1])
                continue
            labels = [label for key in controls for label in region.labels.get(key, ())]
            polarity = max(labels, key=is_polarity, default="")
            spans += [
                ToolSpan(region.start, region.end, label, region.quote)
                for label in dict.fromkeys([polarity, *opinions])
            ]
        relations = [relation for region in regions for relation in region.relations]
        with locate_errors(location):
            record, relations = align_spans(text, spans, location, relations)
        record = record._replace(is_partial=record.is_partial or is_partial)
        versions.append(Version(record, relations))
    if left_out:
        say(
            f"Left out {left_out.total():,} spans whose labels never come with a polarity "
            f"({', '.join(sorted(left_out)[:10])}). In their texts, unmarked words are unknown."
        )
    return assign_roles(versions, renames, say)


def _latest_texts(annotations: Sequence[Annotation]) -> list[_Text]:
    """Keep one annotation of each task, and return each of its texts that could be annotated."""
    fields = _find_fields(annotations)
    annotated_fields = {field for by_target in fields for field in by_target.values()}
    latest: dict[Hashable, tuple[Annotation, dict[str, str]]] = {}
    for annotation, by_target in zip(annotations, fields, strict=True):
        texts = {name: text for name, text in annotation.data.items() if name in annotated_fields}
        key = annotation.task_id, *texts.values()  # Ids repeat between projects.
        if key not in latest or annotation.priority >= latest[key][0].priority:
            latest[key] = annotation._replace(data=texts), by_target
    chosen = []
    for annotation, by_target in latest.values():
        for name, text in annotation.data.items():
            regions = [region for region in annotation.regions if by_target[region.target] == name]
            chosen.append(_Text(annotation.location, text, _merge_regions(regions)))
    return chosen


def _find_fields(annotations: Sequence[Annotation]) -> list[dict[str, str]]:
    """For each annotation, map the targets of its regions to the fields that hold their texts.

    A Text tag is usually named after its field, but need not be, so the quotes count first.
    """
    all_matches = list(map(_count_matches, annotations))
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for matches in all_matches:
        for target, counts in matches.items():
            totals[target].update(counts)
    fields = []
    for annotation, matches in zip(annotations, all_matches, strict=True):
        by_target = {}
        for target, counts in matches.items():
            evidence = {
                name: (
                    counts[name],
                    name == target,
                    totals[target][name],
                    normalize_name(name) in TEXT_NAMES,
                    text.count(" "),
                )
                for name, text in annotation.data.items()
            }
            by_target[target] = max(evidence, key=evidence.__getitem__)
        fields.append(by_target)
    return fields


def _count_matches(annotation: Annotation) -> dict[str, Counter[str]]:
    """For each target, count the regions whose quotes each field holds at their offsets."""
    spans: dict[str, list[ToolSpan]] = {region.target: [] for region in annotation.regions}
    for region in annotation.regions:
        if region.quote is not None:
            spans[region.target].append(ToolSpan(region.start, region.end, "", region.quote))
    matches: dict[str, Counter[str]] = {target: Counter() for target in spans}
    with locate_errors(annotation.location):
        if spans and not annotation.data:
            raise ValueError("it has spans, but no text")
        for target, quoted in spans.items() if len(annotation.data) > 1 else ():
            for name, text in annotation.data.items():
                record = align_spans(text[:LONGEST_TEXT], quoted, "").record
                matches[target][name] = len(record.judgements)
    return matches


def _merge_regions(regions: Sequence[Region]) -> list[Region]:
    """Join the results on one span, since each control writes a separate result."""
    merged: dict[Offsets, Region] = {}
    for region in regions:
        first = merged.get((region.start, region.end), region._replace(labels={}, relations=[]))
        first.relations.extend(region.relations)
        for control, labels in region.labels.items():
            first.labels.setdefault(control, []).extend(labels)
        merged[region.start, region.end] = first._replace(quote=first.quote or region.quote)
    return list(merged.values())


def _polarity_controls(
    regions: Sequence[Region], is_polarity: Callable[[str], bool]
) -> list[Control]:
    """Return the controls that give a known polarity, or else a choice for most regions, or all."""
    uses = Counter(control for region in regions for control in region.labels)
    known = {
        control: None
        for region in regions
        for control, labels in region.labels.items()
        if any(map(is_polarity, labels))
    }
    choices = [
        control for control in uses if control.type != "labels" and 2 * uses[control] > len(regions)
    ]
    return list(known or choices or uses)


def _labels(region: Region) -> list[str]:
    return [label for labels in region.labels.values() for label in labels]
