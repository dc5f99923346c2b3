"""Turning annotated examples into the aspect model's targets."""

from collections.abc import Sequence
from typing import Any

import numpy
from spacy.tokens import Doc, Span
from thinc.api import Model

from ...annotations import NEUTRAL, Annotation, AspectMark, OpinionMark
from ...annotations.aspects import (
    NEGATIVE,
    POSITIVE,
    get_record,
    is_partial,
    marks_requests,
    read_annotation,
)
from ...layers.aspect_cnn import slot_rows
from ...models.aspects.architecture import COMPLAINT, PRAISE, REQUEST, Scores, count_signals
from ...models.aspects.loss import Targets, join_targets
from ...models.tagging.bilou import count_tags, write_spans
from ...models.tagging.sequences import UNKNOWN
from ...text.offsets import align_spans
from ...text.token_batches import TokenBatch

Mark = AspectMark | OpinionMark


def as_offsets(marks: Sequence[Mark] | Sequence[Span]) -> numpy.ndarray:
    """Return the (n, 2) character offsets of marks or spans."""
    offsets = [
        (mark.start_char, mark.end_char) if isinstance(mark, Span) else mark[:2] for mark in marks
    ]
    return numpy.array(offsets, "int64").reshape(-1, 2)


def make_targets(
    model: Model, state: dict[str, Any], batch: TokenBatch, references: Sequence[Doc], key: str
) -> Targets:
    """Return the targets of a batch, from each text's reference and the labels in `state`."""
    cuts = batch.lengths.cumsum()[:-1]
    offsets, sentence_ids = numpy.split(batch.offsets, cuts), numpy.split(batch.sentence_ids, cuts)
    texts = zip(references, offsets, sentence_ids, strict=True)
    return join_targets([_GoldText(*text, key).make_targets(model, state) for text in texts])


class _GoldText:
    """One reference, aligned with the tokens that the model reads."""

    def __init__(
        self, reference: Doc, offsets: numpy.ndarray, sentence_ids: numpy.ndarray, key: str
    ) -> None:
        self.reference, self.key = reference, key
        self.offsets, self.sentence_ids = offsets, sentence_ids
        self.annotation = read_annotation(reference, key)
        self.has_terms = key in reference.spans
        self.is_partial = is_partial(reference, key)

    def make_targets(self, model: Model, state: dict[str, Any]) -> Targets:
        """Return the text's targets. A span group that the reference lacks teaches nothing."""
        aspects = self.annotation.aspects
        opinions = self.annotation.opinions if state["opinion_labels"] else None
        judged = [
            i
            for i, (start, end) in enumerate(self._align(aspects))
            if end > start and aspects[i].polarity
        ]
        spans = self._align(aspects)[judged]
        polarity = numpy.zeros((len(judged), len(state["labels"])), "float32")
        for row, i in enumerate(judged):
            polarity[row, self._label_index(state["labels"], aspects[i])] = 1
        slots = slot_rows(
            spans, numpy.array([len(self.offsets)]), model.get_ref("polarity").attrs["reach"]
        )
        truths = Scores(
            self._tags(aspects if self.has_terms else None, None),
            self._tags(opinions, state["opinion_labels"]),
            polarity,
            self._links(judged, slots, has_opinions=opinions is not None),
            self._signals()[:, : count_signals(model)],
        )
        return Targets(spans, truths)

    def _align(self, marks: Sequence[Mark]) -> numpy.ndarray:
        return align_spans(self.offsets, as_offsets(marks))[0]

    def _tags(self, marks: Sequence[Mark] | None, labels: Sequence[str] | None) -> numpy.ndarray:
        """Return one-hot BILOU tags, or zeros where they are unknown.

        Of overlapping marks the longest is kept. A mark that splits a token is unknown.
        """
        is_complete = marks is not None and not self.is_partial
        tags = numpy.full(len(self.offsets), 0 if is_complete else UNKNOWN)
        is_taken, kept = numpy.zeros(len(tags), bool), []
        marks = sorted(marks or (), key=lambda mark: mark.start - mark.end)
        spans, is_exact = align_spans(self.offsets, as_offsets(marks))
        for mark, (start, end), fits in zip(marks, spans.tolist(), is_exact, strict=True):
            if not is_taken[start:end].any():
                is_taken[start:end] = True
                if fits and labels is None:
                    kept.append((start, end, 0))
                elif fits and labels and mark.polarity:
                    kept.append((start, end, self._label_index(labels, mark)))
        tags[is_taken] = UNKNOWN
        table = numpy.array(kept, "int64").reshape(-1, 3)
        write_spans(tags, table[:, :2], table[:, 2])
        count = count_tags(1 if labels is None else len(labels))
        return (tags[:, None] == numpy.arange(count)).astype("float32")

    def _links(
        self, judged: list[int], slots: numpy.ndarray, *, has_opinions: bool
    ) -> numpy.ndarray:
        """Mark the slots that hold each judged term's opinions, or -1 where that is unknown."""
        links = numpy.full(slots.shape, -1, "float32")
        opinions = self._align(self.annotation.opinions or ())
        for row, i in enumerate(judged):
            aspect = self.annotation.aspects[i]
            has_record = bool(get_record(self.reference.spans[self.key][i], self.key))
            if has_record or has_opinions:
                links[row] = 0
                linked = aspect.links if has_record else _guess_links(self.annotation, aspect)
                for start, end in opinions[list(linked)]:
                    links[row, (slots[row] >= start) & (slots[row] < end)] = 1
        return links

    def _signals(self) -> numpy.ndarray:
        """Return the targets of `Scores.signals`, with -1 where they are unknown."""
        aspects, opinions = self.annotation
        signals = numpy.full((len(self.offsets), REQUEST + 1), -1, "float32")
        # A term with no opinion of its own, such as the loser of a comparison, counts too.
        marks: list[Mark] = [*(opinions or ()), *(aspect for aspect in aspects if not aspect.links)]
        polarities = {mark.polarity for mark in marks}
        if opinions is not None and not self.is_partial and polarities <= _POLARITIES:
            signals[:, [COMPLAINT, PRAISE]] = 0
        knows_requests = marks_requests(self.reference, self.key)
        for mark, (start, end) in zip(marks, self._align(marks).tolist(), strict=True):
            if end > start and mark.polarity in (NEGATIVE, POSITIVE):
                column = COMPLAINT if mark.polarity == NEGATIVE else PRAISE
                signals[self.sentence_ids == self.sentence_ids[start], column] = 1
            if knows_requests and isinstance(mark, OpinionMark) and mark.polarity == NEGATIVE:
                signals[start:end, REQUEST] = mark.is_request
        return signals

    def _label_index(self, labels: Sequence[str], mark: Mark) -> int:
        if mark.polarity not in labels:
            raise ValueError(
                f"The label {mark.polarity!r} of {self.reference.text[mark.start : mark.end]!r} is "
                f"not among the model's labels, {list(labels)}. Labels are fixed when a component "
                "is initialised, which `source` skips. To add some, train with aspect_finetune.cfg "
                "and, for a model of your own, --paths.base_model."
            )
        return labels.index(mark.polarity)


_POLARITIES = {NEGATIVE, NEUTRAL, POSITIVE, ""}


def _guess_links(annotation: Annotation, term: AspectMark) -> list[int]:
    """Link a term without a record to its nearest opinion, preferring one of its own polarity."""
    opinions = annotation.opinions or ()

    def distance(i: int) -> tuple[bool, int]:
        gap = max(opinions[i].start - term.end, term.start - opinions[i].end)
        return opinions[i].polarity != term.polarity, gap

    return [] if term.polarity == NEUTRAL else sorted(range(len(opinions)), key=distance)[:1]
