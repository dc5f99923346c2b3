"""Aspects on a Doc: two span groups, and the records behind `span._.aspect` and `span._.opinion`.

Offsets inside a record count from its span's start, so they need no moving when docs are cut or
joined. A span's `id_` names its group, unless the span has an entity's id. That keeps apart the
records of two components that mark the same words.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .extensions import Extension
from .records import record_key, register_record
from .retokenizing import split_glued_tokens
from .span_groups import set_span_group

POSITIVE = "positive"
NEGATIVE = "negative"
NEUTRAL = "neutral"
"""The polarity of a bare mention, which never counts as an opinion."""
MIXED = "mixed"

_MARGIN = 0.3  # Keeps two judgements against one mixed, though their confidences differ a little.


@dataclass(frozen=True)
class Aspect:
    """What is known about one aspect: the value of `span._.aspect`."""

    polarity: str
    confidence: float
    """The probability that the span and its polarity are both right."""
    opinions: tuple[Span, ...]
    """The words that judge this aspect, each labelled with its own polarity."""
    topic: str | None = None
    """Set by `cnn_aspect_topics`, if one of its topics fits."""
    request: bool = False
    """Whether the writer asks for it to be added or changed."""
    entity_label: str | None = None
    """The label that a span had when `cnn_sentiment` was given it."""
    entity_id: str | None = None
    """That span's `id_`, or else its `kb_id_`."""


@dataclass(frozen=True)
class Opinion:
    """What is known about the words of one opinion: the value of `span._.opinion`."""

    polarity: str
    confidence: float
    """The probability that words here judge with this polarity, wherever their edges lie."""
    request: bool
    """Whether they ask for something."""


class Entity(NamedTuple):
    """The attributes of a span that was given to be judged. Those that it lacks are empty."""

    label: str
    id: str
    kb_id: str


class AspectMark(NamedTuple):
    """A term, by its character offsets."""

    start: int
    end: int
    polarity: str
    confidence: float = 1.0
    links: Sequence[int] = ()
    """The indices of its opinions, among those of its text."""
    is_request: bool = False
    entity: Entity | None = None


class OpinionMark(NamedTuple):
    """Words that judge, by their character offsets."""

    start: int
    end: int
    polarity: str
    confidence: float = 1.0
    is_request: bool = False


class Annotation(NamedTuple):
    """One text's aspects and opinions, each in the order of the text."""

    aspects: Sequence[AspectMark]
    opinions: Sequence[OpinionMark] | None
    """None where opinions are not annotated at all."""


def opinions_key(spans_key: str) -> str:
    """Name the group that holds the opinions going with a group of aspects."""
    return "opinions" if spans_key == "aspects" else f"{spans_key}_opinions"


def is_partial(doc: Doc, spans_key: str) -> bool:
    """Tell whether a reference marks only some of its aspects, leaving other words unknown."""
    return spans_key in doc.spans and bool(doc.spans[spans_key].attrs.get("partial"))


def marks_requests(doc: Doc, spans_key: str) -> bool:
    """Tell whether a reference says which of its opinions are requests."""
    key = opinions_key(spans_key)
    return key in doc.spans and bool(doc.spans[key].attrs.get("requests"))


def sum_up(polarities: Iterable[str]) -> str:
    """Return the verdict of several polarities: the one that judges, "mixed" or "neutral"."""
    judging = set(polarities) - {NEUTRAL}
    return MIXED if len(judging) > 1 else min(judging, default=NEUTRAL)


def weigh_up(judgements: Iterable[tuple[str, float]]) -> str:
    """Return a review's verdict from its judgements' polarities and confidences.

    It is "mixed" unless one polarity has clearly more than twice the confidence of the rest. Nearly
    every long review has a quibble or a concession, and would otherwise be.
    """
    weights: dict[str, float] = {}
    for polarity, confidence in judgements:
        if polarity and polarity != NEUTRAL:
            weights[polarity] = weights.get(polarity, 0) + round(confidence, 3)
    if not weights:
        return NEUTRAL
    leading = max(weights, key=weights.__getitem__)
    lead, rest = weights.pop(leading), sum(weights.values())
    return leading if lead >= 2 * rest + min(rest, _MARGIN) else MIXED


def list_marks(annotation: Annotation) -> list[AspectMark | OpinionMark]:
    """Return a text's judgements: its aspects, and the opinions that no judged aspect has."""
    linked = {i for aspect in annotation.aspects if aspect.polarity for i in aspect.links}
    opinions = (mark for i, mark in enumerate(annotation.opinions or ()) if i not in linked)
    return [*annotation.aspects, *opinions]


def annotate(doc: Doc, spans_key: str, annotation: Annotation) -> None:
    """Write aspects, opinions and records, replacing any earlier ones under the same key.

    A token that a mark ends inside is split if it safely can be, and otherwise taken whole.
    """
    opinion_key, opinion_marks = opinions_key(spans_key), annotation.opinions or ()
    for group in doc.spans.keys() & {spans_key, opinion_key} if doc.spans else ():
        for span in doc.spans[group]:
            doc.user_data.pop(_record_key(group, span), None)
    spans = _make_spans(doc, [*annotation.aspects, *opinion_marks])
    terms, opinions = spans[: len(annotation.aspects)], spans[len(annotation.aspects) :]
    # Marks that lie in one token have the same span, which is listed once.
    records, terms_by_key, opinions_by_key = {}, {}, {}
    for span, opinion in zip(opinions, opinion_marks, strict=True):
        span.id_, key = opinion_key, _record_key(opinion_key, span)
        opinions_by_key[key] = span
        records[key] = {
            "judges": opinion.polarity,
            "confidence": opinion.confidence,
            "request": opinion.is_request,
        }
    for span, aspect in zip(terms, annotation.aspects, strict=True):
        span.id_, origin, key = spans_key, span.start_char, _record_key(spans_key, span)
        if key in terms_by_key and aspect.polarity == NEUTRAL:
            continue
        terms_by_key[key] = span
        records[key] = record = {
            "polarity": aspect.polarity,
            "confidence": aspect.confidence,
            "opinions": [
                (linked.start_char - origin, linked.end_char - origin, linked.label_)
                for linked in map(opinions.__getitem__, aspect.links)
            ],
            "request": aspect.is_request,
        }
        if aspect.entity:
            record["entity"] = tuple(aspect.entity)
            span.id_, span.kb_id_ = aspect.entity.id or spans_key, aspect.entity.kb_id
    doc.user_data.update(records)
    set_span_group(doc, spans_key, terms_by_key.values())
    if annotation.opinions is not None:
        set_span_group(doc, opinion_key, opinions_by_key.values())


def _make_spans(doc: Doc, marks: Sequence[AspectMark | OpinionMark]) -> list[Span]:
    spans: list[Any] = [doc.char_span(mark.start, mark.end, mark.polarity) for mark in marks]
    if all(spans):
        return spans
    glued = (mark for mark, span in zip(marks, spans, strict=True) if span is None)
    split_glued_tokens(doc, {edge for mark in glued for edge in (mark.start, mark.end)})
    return [
        doc.char_span(mark.start, mark.end, mark.polarity, alignment_mode="expand")  # type: ignore[misc]
        for mark in marks
    ]


def read_annotation(doc: Doc, spans_key: str) -> Annotation:
    """Return what `annotate` wrote. A span with no record is certain, and has no links."""
    opinion_key = opinions_key(spans_key)
    opinions = []
    for span in doc.spans.get(opinion_key, ()):
        record = get_record(span, opinion_key)
        details = record.get("confidence", 1.0), record.get("request", False)
        opinions.append(OpinionMark(span.start_char, span.end_char, span.label_, *details))
    order = sorted(range(len(opinions)), key=lambda i: opinions[i].start)
    opinion_starts = [opinions[i].start for i in order]
    aspects = []
    for span in doc.spans.get(spans_key, ()):
        record = get_record(span, spans_key)
        starts = (span.start_char + opinion[0] for opinion in record.get("opinions", ()))
        # An opinion that a merge has widened starts earlier than the record says.
        nearest = ((bisect_right(opinion_starts, start) - 1, start) for start in starts)
        links = [order[i] for i, start in nearest if i >= 0 and start < opinions[order[i]].end]
        aspects.append(
            AspectMark(
                span.start_char,
                span.end_char,
                span.label_,
                record.get("confidence", 1.0),
                links,
                record.get("request", False),
                Entity(*record["entity"]) if "entity" in record else None,
            )
        )
    return Annotation(aspects, opinions if opinion_key in doc.spans else None)


def get_aspect(span: Span) -> Aspect | None:
    """Return a span's record, or None if it is no aspect or the Doc's user data was not kept.

    A span from outside an aspect group, such as an entity, gets the record of the same words.
    """
    record = _find_record(span, "polarity", "aspects")
    if not record:
        return None
    origin, entity = span.start_char, Entity(*record.get("entity", ("", "", "")))
    opinions = (
        span.doc.char_span(origin + start, origin + end, label, alignment_mode="expand")
        for start, end, label in record["opinions"]
        if origin + start >= 0
    )
    return Aspect(
        record["polarity"],
        record["confidence"],
        tuple(filter(None, opinions)),
        record.get("topic"),
        record.get("request", False),
        entity.label or None,
        entity.id or entity.kb_id or None,
    )


def get_opinion(span: Span) -> Opinion | None:
    """Return a span's record, or None if it is no opinion or the Doc's user data was not kept."""
    record = _find_record(span, "judges", "opinions")
    return Opinion(record["judges"], record["confidence"], record["request"]) if record else None


def _find_record(span: Span, field: str, default_key: str) -> dict[str, Any]:
    """Return the record on a span's words that has `field`, preferring that of the span's group."""
    if field in (record := get_record(span, span.id_)):
        return record
    candidates = (get_record(span, key) for key in (*span.doc.spans, default_key))
    records = [record for record in candidates if field in record]
    same_entity = (r for r in records if "entity" in r and Entity(*r["entity"]).id == span.id_)
    return next(same_entity, records[0] if records else {})


def get_verdict(doc: Doc) -> str | None:
    """Sum up a doc's aspects and opinions, or return None if it has no such groups."""
    keys = [key for key in doc.spans if key == "aspects" or opinions_key(key) in doc.spans]
    marks = (mark for key in reversed(keys) for mark in list_marks(read_annotation(doc, key)))
    judgements = {mark[:2]: (mark.polarity, mark.confidence) for mark in marks}
    return weigh_up(judgements.values()) if keys else None


def get_record(span: Span, spans_key: str) -> dict[str, Any]:
    """Return the plain values behind a span's record in one group: empty if it has none."""
    return span.doc.user_data.get(_record_key(spans_key, span), {})


def register_aspects(spans_key: str = "aspects") -> None:
    """Add `span._.aspect`, `span._.opinion` and `doc._.aspect_verdict`."""
    for extension in _EXTENSIONS:
        extension.register()
    register_record(spans_key)
    register_record(opinions_key(spans_key))


def _record_key(spans_key: str, span: Span) -> Any:
    return record_key(spans_key, span.start_char, span.end_char)


_EXTENSIONS = (
    Extension(Span, "aspect", get_aspect),
    Extension(Span, "opinion", get_opinion),
    Extension(Doc, "aspect_verdict", get_verdict),
)
