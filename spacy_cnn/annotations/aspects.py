"""Aspects on a Doc: two span groups, and the record behind `span._.aspect`.

Offsets inside a record count from the aspect's own start, so they need no moving when docs are cut
or joined. A span's `id_` names its group, which keeps apart the records of two components that
mark the same words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .records import record_key, register_record

NEUTRAL = "neutral"
"""The polarity of a bare mention, which never counts as an opinion."""

COLORS = {"POSITIVE": "#a6dcbf", "NEGATIVE": "#f6b3a8", "NEUTRAL": "#dddddd"}
"""For displaCy."""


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


class Annotation(NamedTuple):
    """One doc's aspects and opinions, in tokens."""

    aspects: Sequence[tuple[int, int, str, float]]
    """Start, end, polarity and confidence."""
    opinions: Sequence[tuple[int, int, str]] | None
    """Start, end and polarity; None where opinions are not annotated at all."""
    links: Sequence[Sequence[int]]
    """For each aspect, the indices of its opinions."""


def opinions_key(spans_key: str) -> str:
    """Name the group that holds the opinions going with a group of aspects."""
    return "opinions" if spans_key == "aspects" else f"{spans_key}_opinions"


def is_partial(doc: Doc, spans_key: str) -> bool:
    """Tell whether a reference marks only some of its aspects, leaving other words unknown."""
    return spans_key in doc.spans and bool(doc.spans[spans_key].attrs.get("partial"))


def annotate(doc: Doc, spans_key: str, annotation: Annotation) -> None:
    """Write aspects, opinions and records, replacing any earlier ones under the same key."""
    for span in doc.spans.get(spans_key, ()):
        doc.user_data.pop(_record_key(spans_key, span), None)
    opinions = [Span(doc, *opinion) for opinion in annotation.opinions or ()]
    aspects = []
    for (start, end, polarity, confidence), links in zip(
        annotation.aspects, annotation.links, strict=True
    ):
        span = Span(doc, start, end, polarity, span_id=spans_key)
        origin = span.start_char
        doc.user_data[_record_key(spans_key, span)] = {
            "polarity": polarity,
            "confidence": confidence,
            "opinions": [
                (o.start_char - origin, o.end_char - origin, o.label_)
                for o in map(opinions.__getitem__, links)
            ],
        }
        aspects.append(span)
    doc.spans[spans_key] = aspects
    if annotation.opinions is not None:
        doc.spans[opinions_key(spans_key)] = opinions


def get_aspect(span: Span) -> Aspect | None:
    """Return a span's record, or None if it is no aspect or the Doc's user data was not kept.

    A span from outside an aspect group, such as an entity, gets the record of the same words.
    """
    doc = span.doc
    for spans_key in (span.id_, *doc.spans, "aspects"):
        if record := get_record(span, spans_key):
            origin = span.start_char
            opinions = (
                doc.char_span(origin + start, origin + end, label, alignment_mode="expand")
                for start, end, label in record["opinions"]
                if origin + start >= 0
            )
            return Aspect(
                record["polarity"],
                record["confidence"],
                tuple(filter(None, opinions)),
                record.get("topic"),
            )
    return None


def get_record(span: Span, spans_key: str) -> dict[str, Any]:
    """Return the plain values behind a span's record in one group: empty if it has none."""
    return span.doc.user_data.get(_record_key(spans_key, span), {})


def offsets(spans: Iterable[Span]) -> list[tuple[int, int]]:
    """Return character offsets, which unlike token indices outlast retokenising."""
    return [(span.start_char, span.end_char) for span in spans]


def _record_key(spans_key: str, span: Span) -> Any:
    return record_key(spans_key, span.start_char, span.end_char)


Span.set_extension("aspect", getter=get_aspect, force=True)
register_record("aspects")
