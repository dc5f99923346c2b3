"""The `cnn_srl` component."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy
from spacy.attrs import IS_SPACE
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Ragged

from ...annotations.frames import PREDICATES, Marks, get_frames, register_frames, set_frames
from ...annotations.span_groups import token_bounds
from ...layers.indexing import span_rows
from ...layers.parameters import check_choice, check_integers
from ...models.tagging.architectures import size_head
from ...models.tagging.bilou import count_tags, decode, forbid_spans, write_spans
from ...models.tagging.sequences import UNKNOWN, tag_loss
from ...text.sentences import sentence_lengths
from ...text.token_arrays import gather
from ..alignment import Aligner
from ..base import WORDS_AT_ONCE, LabellingPipe, slices
from .targets import check_apart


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
        register_frames()
        self.reach, self.loss = reach, loss

    def predict(self, docs: Iterable[Doc]) -> list[list[Marks]]:
        """Return each doc's frames, without changing the docs."""
        self.require_weights()
        return [frames for batch in slices(docs) for frames in self._find_frames(batch)]

    def set_annotations(self, docs: Iterable[Doc], frames: Sequence[list[Marks]]) -> None:
        """Write what `predict` found."""
        self._keep_strings([PREDICATES, "V", *self.labels])
        for doc, own in zip(docs, frames, strict=True):
            set_frames(doc, own)

    def _start(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        labels = self._find_labels(examples, given, "doc._.frames", self._read_labels)
        self._size_heads(len(labels))
        self.model.initialize(X=sample)
        return {"labels": labels}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, and `roles_given_p/r/f`: those given the gold predicates."""
        given = []
        for example in examples:
            doc = example.predicted.copy()
            golds = (example.reference[i:j] for i, j, _ in self._read(example.reference) or ())
            spans = (doc.char_span(gold.start_char, gold.end_char) for gold in golds)
            doc.spans[PREDICATES] = [span for span in spans if span is not None]
            given.append(Example(doc, example.reference))
        docs = [example.predicted for example in given]
        self.set_annotations(docs, self.predict(docs))
        scores = scorer(given, **kwargs)
        renamed = {f"roles_given_{name}": scores.get(f"roles_{name}") for name in "prf"}
        return {**scorer(examples, **kwargs), **renamed}

    def _find_frames(self, docs: list[Doc]) -> list[list[Marks]]:
        found: list[list[Marks]] = [[] for _ in docs]
        if not any(map(len, docs)):
            return found
        Xr, scores = self.model.predict(docs)
        is_blank = gather(docs, IS_SPACE).astype(bool)
        lengths = self.model.ops.to_numpy(Xr.lengths)
        shifts = lengths.cumsum() - lengths
        spans, _ = self._decode("predicates_crf", scores, is_blank, numpy.zeros(0, "int64"))
        if any(PREDICATES in doc.spans for doc in docs):
            bounds = pairwise(spans[:, 0].searchsorted([*shifts, len(is_blank)]).tolist())
            spans = numpy.concatenate(
                [
                    _as_spans(token_bounds(doc.spans[PREDICATES])) + shift
                    if PREDICATES in doc.spans
                    else spans[i:j]
                    for doc, shift, (i, j) in zip(docs, shifts, bounds, strict=True)
                ]
            )
        frames = self._surround(docs, spans)
        groups = (frames[:, 3] - frames[:, 0]).cumsum() // WORDS_AT_ONCE
        for group in (
            numpy.split(frames, numpy.diff(groups).nonzero()[0] + 1) if len(frames) else ()
        ):
            owners = lengths.cumsum().searchsorted(group[:, 1], side="right")
            for owner, marks in zip(
                owners.tolist(), self._label(Xr, group, is_blank, shifts[owners]), strict=True
            ):
                found[owner].append(marks)
        return found

    def _label(
        self, Xr: Ragged, frames: numpy.ndarray, is_blank: numpy.ndarray, shifts: numpy.ndarray
    ) -> list[Marks]:
        """Return the frames' marks, counted from `shifts`: the first row of each one's doc."""
        scores = self.model.get_ref("labeller").predict((Xr, frames))
        sizes = frames[:, 3] - frames[:, 0]
        moves = (sizes.cumsum() - sizes - frames[:, 0])[:, None]
        blanks, taken = is_blank[span_rows(frames[:, ::3])], span_rows(frames[:, 1:3] + moves)
        spans, labels = self._decode("crf", scores, blanks, taken)
        owners = sizes.cumsum().searchsorted(spans[:, 0], side="right")
        spans = spans - (moves + shifts[:, None])[owners]
        marks: list[Any] = [(*span, []) for span in (frames[:, 1:3] - shifts[:, None]).tolist()]
        for owner, span, label in zip(
            owners.tolist(), spans.tolist(), labels.tolist(), strict=True
        ):
            marks[owner][2].append((*span, self.cfg["labels"][label]))
        return marks

    def _decode(
        self, crf: str, output: Ragged, is_blank: numpy.ndarray, taken: numpy.ndarray
    ) -> tuple[numpy.ndarray, ...]:
        scores, lengths = map(self.model.ops.to_numpy, (output.dataXd, output.lengths))
        forbid_spans(scores, is_blank.nonzero()[0], may_be_inside=True)
        forbid_spans(scores, taken)
        return decode(self.model.get_ref(crf), scores, lengths)

    def _surround(self, docs: list[Doc], predicates: numpy.ndarray) -> numpy.ndarray:
        """Put the first and last rows that each predicate can see around its own."""
        edges = numpy.append(0, sentence_lengths(docs).cumsum())
        starts, ends = predicates.T
        first = numpy.maximum(edges[edges.searchsorted(starts, "right") - 1], starts - self.reach)
        last = numpy.minimum(edges[edges.searchsorted(ends)], ends + self.reach)
        return numpy.stack([first, starts, ends, last], 1)

    def _learn(self, examples: list[Example]) -> float:
        docs = [example.predicted for example in examples]
        predicate_tags, frames, role_tags = self._gold_tags(examples)
        (Xr, scores), backprop = self.model.begin_update(docs)
        crf = self.model.get_ref("predicates_crf")
        loss, d_scores = tag_loss(crf, scores, predicate_tags, sentence_level=False)
        dXr = Ragged(self.model.ops.xp.zeros_like(Xr.dataXd), Xr.lengths)
        if len(frames):
            roles, backprop_roles = self.model.get_ref("labeller").begin_update((Xr, frames))
            role_loss, d_roles = tag_loss(
                self.model.get_ref("crf"), roles, role_tags, sentence_level=self.loss == "sentence"
            )
            loss, dXr = loss + role_loss, backprop_roles(d_roles)[0]
        backprop((dXr, d_scores))
        return loss

    def _gold_tags(self, examples: list[Example]) -> tuple[numpy.ndarray, ...]:
        """Return the tokens' predicate tags, the gold predicates' frames, and their role tags."""
        numbers = {label: i for i, label in enumerate(self.labels)}
        predicate_tags, predicates, arguments, shift = [], [], [], 0
        for example in examples:
            gold, aligner = self._read(example.reference), Aligner(example)
            outside = numpy.full(len(example.reference), UNKNOWN if gold is None else 0)
            spans = _as_spans(gold or ())
            # Tags cannot show a predicate that overlaps the one before, as in "play fight".
            apart = spans[spans[:, 0] >= numpy.maximum.accumulate([0, *spans[:, 1]])[:-1]]
            predicate_tags.append(aligner.span_tags(apart, apart[:, 0] * 0, outside))
            for (_, _, own), span, is_exact in zip(gold or (), *aligner.spans(spans), strict=True):
                if is_exact:
                    labels = self._number_labels(example.reference, (a[2] for a in own), numbers)
                    moved, fits = aligner.spans(_as_spans(own))
                    predicates.append(span + shift)
                    arguments.append((moved + shift, numpy.where(fits, labels, UNKNOWN)))
            shift += aligner.size
        docs = [example.predicted for example in examples]
        frames = self._surround(docs, numpy.array(predicates, "int64").reshape(-1, 2))
        return numpy.concatenate(predicate_tags), frames, _role_tags(frames, arguments)

    def _read(self, doc: Doc, number: int | None = None) -> list[Marks] | None:
        """Return a reference's frames in tokens, or None if they are not annotated."""
        if PREDICATES not in doc.spans:
            return None
        frames = [
            (
                own.predicate.start,
                own.predicate.end,
                [(a.start, a.end, a.label_) for a in own.arguments],
            )
            for own in get_frames(doc)
        ]
        try:
            if len(frames) < len(doc.spans[PREDICATES]):
                raise ValueError("its frames are lost, as in a DocBin without store_user_data=True")
            for start, end, arguments in frames:
                check_apart(doc, sorted([(start, end, "V"), *arguments]))
        except ValueError as error:
            raise self._bad_doc(doc, number, error) from None
        return frames  # type: ignore[return-value]

    def _read_labels(self, doc: Doc, number: int) -> list[str] | None:
        frames = self._read(doc, number)
        return None if frames is None else [own[2] for frame in frames for own in frame[2]]

    def _count_outputs(self) -> list[tuple[Model, int]]:
        return [(self.model.get_ref("head"), count_tags(len(self.labels)))]

    def _size_heads(self, roles: int | None) -> None:
        ref = self.model.get_ref
        size_head(ref("predicates"), ref("predicates_crf"), 1, marks_spans=True)
        size_head(ref("head"), ref("crf"), roles, marks_spans=True)

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        self._size_heads(None)


def _as_spans(marks: Iterable[tuple]) -> numpy.ndarray:
    return numpy.array([mark[:2] for mark in marks], "int64").reshape(-1, 2)


def _role_tags(
    frames: numpy.ndarray, arguments: list[tuple[numpy.ndarray, numpy.ndarray]]
) -> numpy.ndarray:
    """Tag each frame's tokens. Arguments that miss token boundaries, or the frame, are unknown."""
    sizes = frames[:, 3] - frames[:, 0]
    tags = numpy.zeros(sizes.sum(), "int64")
    if len(frames):
        spans, labels = map(numpy.concatenate, zip(*arguments, strict=True))
        owners = numpy.arange(len(frames)).repeat([len(own) for own, _ in arguments])
        seen = spans.clip(frames[owners, :1], frames[owners, 3:])
        fits = (seen == spans).all(1) & (labels != UNKNOWN)
        seen += (sizes.cumsum() - sizes - frames[:, 0])[owners, None]
        tags[span_rows(seen[~fits])] = UNKNOWN
        write_spans(tags, seen[fits], labels[fits])
    return tags
