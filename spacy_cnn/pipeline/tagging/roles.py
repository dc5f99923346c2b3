"""The `cnn_srl` component.

The model labels each predicate's arguments in a window of tokens around it. Windows are given as a
(frames, 4) array of rows in the batch: the window's start, the predicate's start and end, and the
window's end. The labeller's output has the tokens of each window in turn.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from spacy.attrs import IS_SPACE
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Ragged

from ...annotations.extensions import Registration
from ...annotations.frames import (
    PREDICATES,
    Argument,
    FrameOffsets,
    get_frames,
    register_frames,
    set_frames,
)
from ...annotations.span_groups import token_bounds
from ...layers.indexing import sequence_starts, span_rows
from ...layers.parameters import check_choice, check_integers
from ...models.tagging.architectures import size_head
from ...models.tagging.bilou import count_tags, decode, forbid_spans, write_spans
from ...models.tagging.sequences import UNKNOWN, tag_loss
from ...text.sentences import sentence_lengths
from ...text.token_arrays import find_bounds, gather
from ..alignment import Aligner
from ..base import WORDS_AT_ONCE, LabellingPipe, slices
from .targets import check_disjoint


class _GoldTags(NamedTuple):
    """What a batch teaches."""

    predicate_tags: numpy.ndarray
    """A tag for each token of the batch."""
    windows: numpy.ndarray
    """The window of each gold predicate."""
    role_tags: numpy.ndarray
    """A tag for each token of each window."""


class _GoldArguments(NamedTuple):
    """One predicate's arguments."""

    spans: numpy.ndarray
    """(arguments, 2) start and end rows in the batch."""
    labels: numpy.ndarray
    """The index of each one's role, or `UNKNOWN` if it misses token boundaries."""


class RoleLabeller(LabellingPipe):
    """Finds predicates and labels their arguments, as `doc._.frames`.

    A doc that already has `doc.spans["predicates"]` keeps those, and gets their arguments.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_srl",
        *,
        reach: int = 60,
        loss: str = "word",
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. Arguments lie in their predicate's sentence, within `reach`."""
        check_integers("cnn_srl", 1, reach=reach)
        check_choice("cnn_srl", ("word", "sentence"), loss=loss)
        super().__init__(vocab, model, name, scorer=scorer)
        self._registration = Registration(register_frames)
        self.reach, self.loss = reach, loss

    def predict(self, docs: Iterable[Doc]) -> list[list[FrameOffsets]]:
        """Return each doc's frames, without changing the docs."""
        self.require_weights()
        return [frames for batch in slices(docs) for frames in self._find_frames(batch)]

    def set_annotations(self, docs: Iterable[Doc], frames: Sequence[list[FrameOffsets]]) -> None:
        """Write what `predict` found."""
        self._keep_strings([PREDICATES, "V", *self.labels])
        for doc, doc_frames in zip(docs, frames, strict=True):
            set_frames(doc, doc_frames)

    def _initialize_model(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        labels = self._find_labels(examples, given, "doc._.frames", self._read_labels)
        self._size_heads(len(labels))
        self.model.initialize(X=sample)
        return {"labels": labels}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, and `roles_given_p/r/f`: those given the gold predicates."""
        given = list(map(self._with_gold_predicates, examples))
        docs = [example.predicted for example in given]
        self.set_annotations(docs, self.predict(docs))
        scores = scorer(given, **kwargs)
        renamed = {f"roles_given_{name}": scores.get(f"roles_{name}") for name in "prf"}
        return {**scorer(examples, **kwargs), **renamed}

    def _with_gold_predicates(self, example: Example) -> Example:
        doc, reference = example.predicted.copy(), example.reference
        predicates = (reference[frame.start : frame.end] for frame in self._read(reference) or ())
        spans = (doc.char_span(span.start_char, span.end_char) for span in predicates)
        doc.spans[PREDICATES] = [span for span in spans if span is not None]
        return Example(doc, reference)

    def _find_frames(self, docs: list[Doc]) -> list[list[FrameOffsets]]:
        found: list[list[FrameOffsets]] = [[] for _ in docs]
        if not any(map(len, docs)):
            return found
        Xr, scores = self.model.predict(docs)
        is_space = gather(docs, IS_SPACE).astype(bool)
        lengths = self.model.ops.to_numpy(Xr.lengths)
        doc_starts, doc_ends = sequence_starts(lengths), lengths.cumsum()
        predicates, _ = self._decode("predicates_crf", scores, is_space, numpy.zeros(0, "int64"))
        if any(PREDICATES in doc.spans for doc in docs):
            predicates = _prefer_given_predicates(docs, predicates)
        for windows in _batch_windows(self._find_windows(docs, predicates)):
            doc_ids = doc_ends.searchsorted(windows[:, 1], side="right")
            frames = self._label_arguments(Xr, windows, is_space, doc_starts[doc_ids])
            for doc_id, frame in zip(doc_ids.tolist(), frames, strict=True):
                found[doc_id].append(frame)
        return found

    def _label_arguments(
        self, Xr: Ragged, windows: numpy.ndarray, is_space: numpy.ndarray, doc_starts: numpy.ndarray
    ) -> list[FrameOffsets]:
        """Return each window's frame, in tokens of its doc. `doc_starts` has a row for each."""
        scores = self.model.get_ref("labeller").predict((Xr, windows))
        predicates, to_output = windows[:, 1:3], _output_offsets(windows)[:, None]
        is_output_space = is_space[span_rows(windows[:, [0, 3]])]
        predicate_rows = span_rows(predicates + to_output)
        spans, labels = self._decode("crf", scores, is_output_space, predicate_rows)
        frame_ids = _window_lengths(windows).cumsum().searchsorted(spans[:, 0], side="right")
        spans = spans - (to_output + doc_starts[:, None])[frame_ids]

        predicates, roles = predicates - doc_starts[:, None], self.cfg["labels"]
        frames = [FrameOffsets(start, end, []) for start, end in predicates.tolist()]
        for frame_id, (start, end), label in zip(
            frame_ids.tolist(), spans.tolist(), labels.tolist(), strict=True
        ):
            frames[frame_id].arguments.append(Argument(start, end, roles[label]))
        return frames

    def _decode(
        self, crf: str, output: Ragged, is_space: numpy.ndarray, forbidden_rows: numpy.ndarray
    ) -> tuple[numpy.ndarray, ...]:
        """Return the best spans and their labels. No span starts or ends on white space."""
        scores, lengths = map(self.model.ops.to_numpy, (output.dataXd, output.lengths))
        forbid_spans(scores, is_space.nonzero()[0], may_be_inside=True)
        forbid_spans(scores, forbidden_rows)
        return decode(self.model.get_ref(crf), scores, lengths)

    def _find_windows(self, docs: list[Doc], predicates: numpy.ndarray) -> numpy.ndarray:
        """Return each predicate's window: its sentence, up to `reach` tokens on each side."""
        boundaries = numpy.append(0, sentence_lengths(docs).cumsum())
        starts, ends = predicates.T
        sentence_starts = boundaries[boundaries.searchsorted(starts, "right") - 1]
        sentence_ends = boundaries[boundaries.searchsorted(ends)]
        window_starts = numpy.maximum(sentence_starts, starts - self.reach)
        window_ends = numpy.minimum(sentence_ends, ends + self.reach)
        return numpy.stack([window_starts, starts, ends, window_ends], 1)

    def _learn(self, examples: list[Example]) -> float:
        gold = self._gold_tags(examples)
        (Xr, scores), backprop = self.model.begin_update([eg.predicted for eg in examples])
        crf = self.model.get_ref("predicates_crf")
        loss, d_scores = tag_loss(crf, scores, gold.predicate_tags, sentence_level=False)
        dXr = Ragged(self.model.ops.xp.zeros_like(Xr.dataXd), Xr.lengths)
        if len(gold.windows):
            roles, backprop_roles = self.model.get_ref("labeller").begin_update((Xr, gold.windows))
            crf, sentence_level = self.model.get_ref("crf"), self.loss == "sentence"
            role_loss, d_roles = tag_loss(crf, roles, gold.role_tags, sentence_level=sentence_level)
            loss += role_loss
            dXr, _ = backprop_roles(d_roles)
        backprop((dXr, d_scores))
        return loss

    def _gold_tags(self, examples: list[Example]) -> _GoldTags:
        label_ids = {label: i for i, label in enumerate(self.labels)}
        predicate_tags, predicates, arguments, doc_start = [], [], [], 0
        for example in examples:
            frames, aligner = self._read(example.reference), Aligner(example)
            outside = numpy.full(len(example.reference), UNKNOWN if frames is None else 0)
            spans = _as_spans(frames or ())
            # Tags cannot show a predicate that overlaps an earlier one, as in "play fight".
            earlier_ends = numpy.maximum.accumulate([0, *spans[:, 1]])[:-1]
            disjoint = spans[spans[:, 0] >= earlier_ends]
            only_label = numpy.zeros(len(disjoint), "int64")
            predicate_tags.append(aligner.span_tags(disjoint, only_label, outside))
            for frame, span, is_exact in zip(frames or (), *aligner.spans(spans), strict=True):
                if not is_exact:
                    continue
                roles = (argument.role for argument in frame.arguments)
                labels = self._number_labels(example.reference, roles, label_ids)
                aligned, are_exact = aligner.spans(_as_spans(frame.arguments))
                labels = numpy.where(are_exact, labels, UNKNOWN)
                predicates.append(span + doc_start)
                arguments.append(_GoldArguments(aligned + doc_start, labels))
            doc_start += aligner.size
        docs = [example.predicted for example in examples]
        windows = self._find_windows(docs, numpy.array(predicates, "int64").reshape(-1, 2))
        return _GoldTags(numpy.concatenate(predicate_tags), windows, _role_tags(windows, arguments))

    def _read(self, doc: Doc, number: int | None = None) -> list[FrameOffsets] | None:
        """Return a reference's frames in tokens, or None if they are not annotated."""
        if PREDICATES not in doc.spans:
            return None
        frames = []
        for frame in get_frames(doc):
            arguments = [Argument(span.start, span.end, span.label_) for span in frame.arguments]
            frames.append(FrameOffsets(frame.predicate.start, frame.predicate.end, arguments))
        try:
            if len(frames) < len(doc.spans[PREDICATES]):
                raise ValueError("its frames are lost, as in a DocBin without store_user_data=True")
            for start, end, arguments in frames:
                check_disjoint(doc, sorted([(start, end, "V"), *arguments]))
        except ValueError as error:
            raise self._bad_doc(doc, number, error) from None
        return frames

    def _read_labels(self, doc: Doc, number: int) -> list[str] | None:
        frames = self._read(doc, number)
        if frames is None:
            return None
        return [argument.role for frame in frames for argument in frame.arguments]

    def _count_outputs(self) -> list[tuple[Model, int]]:
        return [(self.model.get_ref("head"), count_tags(len(self.labels)))]

    def _size_heads(self, roles: int | None) -> None:
        ref = self.model.get_ref
        size_head(ref("predicates"), ref("predicates_crf"), 1, uses_bilou=True)
        size_head(ref("head"), ref("crf"), roles, uses_bilou=True)

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        self._size_heads(None)


def _as_spans(items: Iterable[tuple]) -> numpy.ndarray:
    """Return the (items, 2) array of each item's first two fields: its start and its end."""
    return numpy.array([item[:2] for item in items], "int64").reshape(-1, 2)


def _prefer_given_predicates(docs: list[Doc], predicted: numpy.ndarray) -> numpy.ndarray:
    """Replace the predicted predicates of each doc that already has its group of them."""
    doc_bounds = find_bounds(docs)
    ranges = predicted[:, 0].searchsorted(doc_bounds).tolist()
    predicates = []
    for doc, (doc_start, _), (i, j) in zip(docs, doc_bounds, ranges, strict=True):
        if PREDICATES in doc.spans:
            predicates.append(_as_spans(token_bounds(doc.spans[PREDICATES])) + doc_start)
        else:
            predicates.append(predicted[i:j])
    return numpy.concatenate(predicates)


def _window_lengths(windows: numpy.ndarray) -> numpy.ndarray:
    return windows[:, 3] - windows[:, 0]


def _output_offsets(windows: numpy.ndarray) -> numpy.ndarray:
    """Return what to add to each window's rows in the batch to get its rows in the output."""
    return sequence_starts(_window_lengths(windows)) - windows[:, 0]


def _batch_windows(windows: numpy.ndarray) -> list[numpy.ndarray]:
    """Group windows into batches of about `WORDS_AT_ONCE` tokens."""
    if not len(windows):
        return []
    batch_ids = _window_lengths(windows).cumsum() // WORDS_AT_ONCE
    return numpy.split(windows, numpy.diff(batch_ids).nonzero()[0] + 1)


def _role_tags(windows: numpy.ndarray, arguments: list[_GoldArguments]) -> numpy.ndarray:
    """Tag each window's tokens. Arguments that miss token boundaries or stick out are unknown."""
    tags = numpy.zeros(_window_lengths(windows).sum(), "int64")
    if len(windows):
        spans, labels = map(numpy.concatenate, zip(*arguments, strict=True))
        frame_ids = numpy.arange(len(windows)).repeat([len(gold.spans) for gold in arguments])
        clipped = spans.clip(windows[frame_ids, :1], windows[frame_ids, 3:])
        is_known = (clipped == spans).all(1) & (labels != UNKNOWN)
        clipped += _output_offsets(windows)[frame_ids, None]
        tags[span_rows(clipped[~is_known])] = UNKNOWN
        write_spans(tags, clipped[is_known], labels[is_known])
    return tags
