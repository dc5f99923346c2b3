"""Span groups that stay right when a later component merges or splits tokens."""

import struct
from collections.abc import Iterable
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from .records import move_record

# How spaCy serialises a span: its id, kb_id and label, its tokens, and its characters.
_PACKED_SPAN = struct.Struct(">QQQllll")


class AnchoredSpanGroup(SpanGroup):
    """A group whose spans are anchored to their characters.

    spaCy does not update a group's token indices after retokenising, so its spans would slide onto
    other words. Their character offsets remain right, and this group mends itself from those.
    """

    def __getitem__(self, i: int) -> Span:
        """Return a span over the tokens that now hold its characters."""
        try:
            if is_in_place(span := SpanGroup.__getitem__(self, i)):
                return span
        except IndexError:  # It may end past a doc that has become shorter.
            pass
        self._realign()
        return super().__getitem__(i)

    def copy(self, doc: Doc | None = None) -> "AnchoredSpanGroup":
        """Return a copy that is anchored too."""
        plain = super().copy(doc)
        return AnchoredSpanGroup(plain.doc, name=plain.name, attrs=plain.attrs, spans=list(plain))

    def _concat(self, other: Iterable[Span], *, inplace: bool = False) -> SpanGroup:
        for group in (self, other):  # spaCy joins two groups without reading their spans.
            if isinstance(group, AnchoredSpanGroup):
                list(group)
        return super()._concat(other, inplace=inplace)  # type: ignore[misc]

    def to_bytes(self) -> bytes:
        """Serialise the spans with their present token indices."""
        return SpanGroup(self.doc, name=self.name, attrs=self.attrs, spans=list(self)).to_bytes()

    def _realign(self) -> None:
        """Move every span, and its record. Only the bytes show a span that ends past the doc."""
        saved: Any = srsly.msgpack_loads(super().to_bytes())
        for i, packed in enumerate(saved["spans"]):
            span_id, kb_id, label, _, _, *offsets = _PACKED_SPAN.unpack(packed)
            span = _make_span(self.doc, offsets, label, kb_id, span_id)
            move_record(self.doc, self.name, offsets, (span.start_char, span.end_char))
            self[i] = span  # type: ignore[index]


def set_span_group(doc: Doc, key: str, spans: Iterable[Span]) -> None:
    """Write `doc.spans[key]`."""
    doc.spans[key] = AnchoredSpanGroup(doc, name=key, spans=list(spans))


def is_in_place(span: Span) -> bool:
    """Tell whether a span's token indices still agree with its character offsets."""
    doc = span.doc
    if span.end > len(doc):
        return False
    fresh = Span(doc, span.start, span.end)
    return fresh.start_char == span.start_char and fresh.end_char == span.end_char


def relocate(span: Span) -> Span:
    """Return a copy of a span over the tokens that its characters touch."""
    return _make_span(span.doc, [span.start_char, span.end_char], span.label, span.kb_id, span.id)


def token_bounds(spans: Iterable[Span]) -> list[tuple[int, int]]:
    """Return the distinct starts and ends, in present tokens, of the spans that are not empty."""
    found = (relocate(span) for span in spans if span.end_char > span.start_char)
    return sorted({(span.start, span.end) for span in found if len(span)})


def _make_span(doc: Doc, offsets: list[int], label: int, kb_id: int, span_id: int) -> Span:
    found = doc.char_span(offsets[0], offsets[1], alignment_mode="expand")
    start, end = (0, 0) if found is None else (found.start, found.end)
    return Span(doc, start, end, label, kb_id=kb_id, span_id=span_id)
