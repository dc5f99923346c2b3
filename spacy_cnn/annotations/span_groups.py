"""Span groups that stay right when a later component merges or splits tokens."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span, SpanGroup


class AnchoredSpanGroup(SpanGroup):
    """A group whose spans are anchored to their characters.

    spaCy does not update a group's token indices after retokenising, so its spans would slide onto
    other words. Their character offsets remain right.
    """

    def __getitem__(self, i: int) -> Span:
        """Return a span over the tokens that now hold its characters."""
        span = super().__getitem__(i)
        return span if is_in_place(span) else relocate(span)

    def to_bytes(self) -> bytes:
        """Serialise the spans with their present token indices."""
        return SpanGroup(self.doc, name=self.name, attrs=self.attrs, spans=list(self)).to_bytes()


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
    doc = span.doc
    found = doc.char_span(span.start_char, span.end_char, alignment_mode="expand")
    start, end = (0, 0) if found is None else (found.start, found.end)
    return Span(doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)


def token_bounds(spans: Iterable[Span]) -> list[tuple[int, int]]:
    """Return the distinct starts and ends, in present tokens, of the spans that are not empty."""
    found = (relocate(span) for span in spans if span.end_char > span.start_char)
    return sorted({(span.start, span.end) for span in found if len(span)})
