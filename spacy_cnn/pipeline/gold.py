"""Turn annotated examples into the aspect model's targets."""

from collections.abc import Iterable, Sequence

import numpy
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import NEUTRAL, get_aspect, opinions_key
from ..annotations.aspects import is_partial
from ..layers.aspect_cnn import slot_rows
from ..models.aspect import Scores
from ..models.aspect_loss import Targets
from ..models.span_tags import count_tags, write_spans
from ..models.tag_paths import UNKNOWN


def align(doc: Doc, gold: Span) -> Span:
    """Return the tokens of `doc` that a gold span touches: more than it, if it splits a token."""
    span = doc.char_span(gold.start_char, gold.end_char, alignment_mode="expand")
    return doc[0:0] if span is None else span


def align_all(doc: Doc, spans: Iterable[Span]) -> list[tuple[int, int]]:
    """Return the distinct token starts and ends of given spans that are not empty, in order.

    Merging tokens leaves a span group's token indices stale, but not its character offsets.
    """
    aligned = (align(doc, span) for span in spans if span.end_char > span.start_char)
    return sorted({(span.start, span.end) for span in aligned if len(span)})


def is_aligned(span: Span, gold: Span) -> bool:
    """Tell whether `align` found exactly the gold span's characters."""
    return len(span) > 0 and (span.start_char, span.end_char) == (gold.start_char, gold.end_char)


def gold_targets(
    example: Example,
    spans_key: str,
    labels: Sequence[str],
    opinion_labels: Sequence[str],
    reach: int,
) -> Targets:
    """Return an example's targets. A span group that the reference lacks teaches nothing."""
    doc, groups = example.predicted, example.reference.spans
    opinions = groups.get(opinions_key(spans_key)) if opinion_labels else None
    pairs = [
        (span, gold)
        for gold in groups.get(spans_key, ())
        if gold.label_ and len(span := align(doc, gold))
    ]
    spans = numpy.array([(span.start, span.end) for span, _ in pairs], "int64").reshape(-1, 2)
    slots = slot_rows(spans, numpy.array([len(doc)]), reach)
    polarity, links = (
        numpy.zeros((len(pairs), len(labels)), "float32"),
        numpy.full(slots.shape, -1, "float32"),
    )
    for i, (_, gold) in enumerate(pairs):
        polarity[i, _index(labels, gold)] = 1
        if (aspect := get_aspect(gold)) or opinions is not None:
            links[i] = 0
            own = aspect.opinions if aspect else _nearest_opinion(gold, opinions or ())
            for opinion in (align(doc, opinion) for opinion in own):
                links[i, (slots[i] >= opinion.start) & (slots[i] < opinion.end)] = 1
    terms, opinion_tags = (
        _tags(doc, groups.get(spans_key), None),
        _tags(doc, opinions, opinion_labels),
    )
    if is_partial(example.reference, spans_key):
        terms[:, 0] = opinion_tags[:, 0] = 0
    return Targets(spans, Scores(terms, opinion_tags, polarity, links))


def _nearest_opinion(term: Span, opinions: Iterable[Span]) -> list[Span]:
    """Guess the link that a doc without records leaves unsaid, preferring the term's polarity."""

    def remoteness(opinion: Span) -> tuple[bool, int]:
        gap = max(opinion.start - term.end, term.start - opinion.end)
        return opinion.label_ != term.label_, gap

    return [] if term.label_ == NEUTRAL else sorted(opinions, key=remoteness)[:1]


def _tags(
    doc: Doc, gold_spans: Iterable[Span] | None, labels: Sequence[str] | None
) -> numpy.ndarray:
    """Return one-hot tags. Of overlapping spans the longest is kept; split tokens are unknown."""
    tags, taken, marks = numpy.full(len(doc), UNKNOWN if gold_spans is None else 0), set[int](), []
    for gold in sorted(gold_spans or (), key=lambda span: span.start_char - span.end_char):
        span = align(doc, gold)
        if taken.isdisjoint(rows := range(span.start, span.end)):
            taken.update(rows)
            if is_aligned(span, gold) and (labels is None or gold.label_):
                marks.append((span.start, span.end, 0 if labels is None else _index(labels, gold)))
    tags[list(taken)], table = UNKNOWN, numpy.array(marks, "int64").reshape(-1, 3)
    write_spans(tags, table[:, :2], table[:, 2])
    count = count_tags(1 if labels is None else len(labels))
    return (tags[:, None] == numpy.arange(count)).astype("float32")


def _index(labels: Sequence[str], gold: Span) -> int:
    if gold.label_ not in labels:
        raise ValueError(
            f"The label {gold.label_!r} of {gold.text!r} is not among the model's labels, "
            f"{list(labels)}. Labels are fixed when a component is initialised: to add some to "
            "the bundled model, train with aspect_finetune.cfg."
        )
    return labels.index(gold.label_)
