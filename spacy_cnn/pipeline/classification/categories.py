"""The `cnn_aspect_category` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Ragged

from ...annotations.categories import (
    CATEGORIES,
    Mention,
    get_categories,
    register_categories,
    set_categories,
)
from ...layers.bridge import Array, as_floats
from ...layers.parameters import check_share
from ...models.classification.categories import Reading, size_categories, spell_names
from ...models.tagging.bilou import softmax
from ...text.sentences import trim_sentences
from ..alignment import Aligner
from ..base import LabellingPipe, slices

_THRESHOLDS = numpy.linspace(0.1, 0.7, 13).round(2)


class CategoryFinder(LabellingPipe):
    """Finds the categories that each sentence speaks of, named in it or not, and their polarity."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_aspect_category",
        *,
        threshold: float | None = None,
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. A `threshold` replaces the one that training tuned."""
        check_share("cnn_aspect_category", threshold=threshold or 0)
        super().__init__(vocab, model, name, scorer=scorer)
        register_categories()
        self.threshold = threshold
        self._names: tuple[list[str], numpy.ndarray] = ([], numpy.zeros(0))

    def predict(self, docs: Iterable[Doc]) -> list[list[Mention]]:
        """Return each doc's mentions, without changing the docs."""
        self.require_weights()
        threshold = self.cfg["threshold"] if self.threshold is None else self.threshold
        return [own for batch in slices(docs) for own in self._find(batch, threshold)]

    def set_annotations(self, docs: Iterable[Doc], mentions: Sequence[list[Mention]]) -> None:
        """Write what `predict` found."""
        self._keep_strings([CATEGORIES, *self.labels])
        for doc, own in zip(docs, mentions, strict=True):
            set_categories(doc, own)

    def _start(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        polarities = set[str]()

        def read(doc: Doc, number: int) -> list[str] | None:
            mentions = self._read(doc, number)
            polarities.update(mention[3] for mention in mentions or ())
            return None if mentions is None else [mention[2] for mention in mentions]

        labels = self._find_labels(examples, given, "doc._.aspect_categories", read)
        kinds = sorted(polarities - {""}) or [""]
        size_categories(self.model, spell_names(labels).shape[1], len(kinds))
        self.model.initialize(X=sample)
        return {"labels": labels, "polarities": kinds, "threshold": 0.4}

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Choose the threshold with the best F1 on examples that were held out of training."""
        examples = [example for example in examples if CATEGORIES in example.reference.spans]
        docs = (example.predicted for example in examples)
        found = (own for batch in slices(docs) for own in self._find(batch, _THRESHOLDS[0]))
        golds, guesses = 0, []
        for example, mentions in zip(examples, found, strict=True):
            gold = {category.name for category in get_categories(example.reference)}
            best = {own[2]: own[4] for own in sorted(mentions, key=lambda own: own[4])}
            golds += len(gold)
            guesses += [(confidence, name in gold) for name, confidence in best.items()]
        if golds and guesses:
            confidences, hits = numpy.array(guesses).T
            is_kept = confidences >= _THRESHOLDS[:, None]
            f_scores = numpy.pad(is_kept @ hits / (is_kept.sum(1) + golds), 1, "edge")
            # Neighbouring thresholds have a say, which steadies the choice on a small set.
            smooth = numpy.convolve(f_scores, [1, 2, 1], "valid")
            self.cfg["threshold"] = float(_THRESHOLDS[smooth.argmax()])

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, and `categories_polarity_acc` given the gold categories.

        A gold category that the model never learnt is judged as no category in particular.
        """
        hits = []
        for start in range(0, len(examples), 64):
            batch = examples[start : start + 64]
            spans, names, truths = self._gold_polarities(batch, list(map(self._aligned, batch)))
            if len(spans):
                reading = self.model.predict([example.predicted for example in batch])
                hits += (self._judge(reading, spans, names) == truths).tolist()
        accuracy = sum(hits) / len(hits) if hits else None
        return {**scorer(examples, **kwargs), "categories_polarity_acc": accuracy}

    @property
    def _spellings(self) -> numpy.ndarray:
        if self._names[0] != self.cfg["labels"]:
            self._names = (self.cfg["labels"], spell_names(self.cfg["labels"]))
        return self._names[1]

    def _find(self, docs: list[Doc], threshold: float) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for _ in docs]
        if not any(map(len, docs)):
            return found
        reading = self.model.predict(docs)
        bounds, owners, shifts = self._locate(docs, reading)
        has_words = bounds[:, 1] > bounds[:, 0]
        chances = self._chances(reading)
        rows, names = ((chances >= threshold) & has_words[:, None]).nonzero()
        if len(rows):
            polarities = self._judge(reading, bounds[rows], self._spellings[names])
            for row, name, polarity in zip(rows.tolist(), names, polarities, strict=True):
                start, end = (bounds[row] - shifts[row]).tolist()
                label, kind = self.cfg["labels"][name], self.cfg["polarities"][polarity]
                found[owners[row]].append((start, end, label, kind, float(chances[row, name])))
        return found

    def _locate(self, docs: list[Doc], reading: Reading) -> tuple[numpy.ndarray, ...]:
        """Return each sentence's first and last rows, its doc's number, and its doc's first row."""
        bounds = trim_sentences(docs, self.model.ops.to_numpy(reading.vectors.lengths))
        edges = numpy.cumsum([0, *map(len, docs)])
        owners = edges.searchsorted(bounds[:, 0], "right") - 1
        return bounds, owners, edges[owners]

    def _chances(self, reading: Reading) -> numpy.ndarray:
        logits = self.model.ops.to_numpy(reading.logits) @ self._spellings.T
        return 0.5 + 0.5 * numpy.tanh(logits / 2)

    def _judge(self, reading: Reading, spans: numpy.ndarray, names: Array) -> numpy.ndarray:
        inputs = (reading.vectors, spans, as_floats(names, self.model))
        return self.model.ops.to_numpy(self.model.get_ref("polarity").predict(inputs)).argmax(1)

    def _learn(self, examples: list[Example]) -> float:
        ops, docs = self.model.ops, [example.predicted for example in examples]
        reading, backprop = self.model.begin_update(docs)
        chances, golds = self._chances(reading), list(map(self._aligned, examples))
        errors = self._category_errors(examples, golds, chances, *self._locate(docs, reading))
        loss = -numpy.log1p(1e-6 - abs(errors)).sum()
        dXr = Ragged(ops.xp.zeros_like(reading.vectors.dataXd), reading.vectors.lengths)
        spans, names, truths = self._gold_polarities(examples, golds)
        if (is_known := truths >= 0).any():
            inputs = (reading.vectors, spans[is_known], as_floats(names[is_known], self.model))
            scores, backprop_polarity = self.model.get_ref("polarity").begin_update(inputs)
            guesses = softmax(ops.to_numpy(scores))
            is_true = numpy.arange(guesses.shape[1]) == truths[is_known, None]
            loss -= numpy.log(guesses[is_true] + 1e-12).sum()
            dXr = backprop_polarity(as_floats(guesses - is_true, self.model))[0]
        backprop(Reading(dXr, as_floats(errors @ self._spellings, self.model)))
        return float(loss)

    def _category_errors(
        self,
        examples: list[Example],
        golds: list[list[Mention] | None],
        chances: numpy.ndarray,
        bounds: numpy.ndarray,
        owners: numpy.ndarray,
        shifts: numpy.ndarray,
    ) -> numpy.ndarray:
        """Return each sentence's chances less the truths, or 0 where those are unknown.

        A category of a longer passage is true of its likeliest sentence, and unknown of the rest.
        """
        errors, numbers = chances.copy(), {label: i for i, label in enumerate(self.labels)}
        ranges = owners.searchsorted(numpy.arange(len(examples) + 1)).tolist()
        for example, mentions, i, j in zip(examples, golds, ranges, ranges[1:], strict=False):
            if mentions is None:
                errors[i:j] = 0
                continue
            names = self._number_labels(example.reference, (own[2] for own in mentions), numbers)
            starts, ends = (bounds[i:j] - shifts[i:j, None]).T
            touched = [i + ((starts < own[1]) & (ends > own[0])).nonzero()[0] for own in mentions]
            for rows, name in zip(touched, names, strict=True):
                errors[rows, name] = 0
            for rows, name in zip(touched, names, strict=True):
                for best in rows[chances[rows, name].argsort()[-1:]]:
                    errors[best, name] = chances[best, name] - 1
        return errors

    def _gold_polarities(
        self, examples: list[Example], golds: list[list[Mention] | None]
    ) -> tuple[numpy.ndarray, ...]:
        """Return the gold mentions' rows, spelt category and polarity (-1 if never learnt)."""
        names = {label: i for i, label in enumerate(self.labels)}
        kinds = {kind: i for i, kind in enumerate(self.cfg["polarities"])}
        rows, shift = [], 0
        for example, mentions in zip(examples, golds, strict=True):
            rows += [
                (shift + start, shift + end, names.get(name, -1), kinds.get(kind, -1))
                for start, end, name, kind, _ in mentions or ()
                if kind
            ]
            shift += len(example.predicted)
        table = numpy.array(rows, "int64").reshape(-1, 4)
        return table[:, :2], self._spellings[table[:, 2]] * (table[:, 2:3] >= 0), table[:, 3]

    def _aligned(self, example: Example) -> list[Mention] | None:
        if not (mentions := self._read(example.reference)):
            return mentions
        spans = Aligner(example).spans(numpy.array([own[:2] for own in mentions]))[0].tolist()
        return [(i, j, *own[2:]) for (i, j), own in zip(spans, mentions, strict=True) if j > i]

    def _read(self, doc: Doc, number: int | None = None) -> list[Mention] | None:
        """Return a reference's mentions in tokens, or None if they are not annotated."""
        if CATEGORIES not in doc.spans:
            return None
        found = get_categories(doc)
        if len(found) < len(doc.spans[CATEGORIES]):
            reason = "its categories are lost, as in a DocBin without store_user_data=True"
            raise self._bad_doc(doc, number, reason)
        return [(own.passage.start, own.passage.end, own.name, own.polarity, 1.0) for own in found]

    def _count_outputs(self) -> list[tuple[Model, int]]:
        widths = {"output": self._spellings.shape[1], "polarity": len(self.cfg["polarities"])}
        return [(self.model.get_ref(name), width) for name, width in widths.items()]

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        size_categories(self.model, None, None)
