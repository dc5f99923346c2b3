"""The `cnn_aspect_category` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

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
from ...annotations.extensions import Registration
from ...layers.bridge import Array, as_floats
from ...layers.parameters import check_share
from ...models.calibration import sigmoid
from ...models.classification.categories import CategoryOutput, encode_names, size_categories
from ...models.tagging.bilou import softmax
from ...text.sentences import trim_sentences
from ..alignment import Aligner
from ..base import LabellingPipe, slices

_THRESHOLDS = numpy.linspace(0.1, 0.7, 13).round(2)


class _Sentences(NamedTuple):
    """The sentences of a batch."""

    bounds: numpy.ndarray
    """(sentences, 2) start and end rows."""
    doc_ids: numpy.ndarray
    doc_starts: numpy.ndarray
    """The first row of each sentence's doc."""


class _GoldPolarities(NamedTuple):
    """The gold mentions of a batch that have a polarity."""

    spans: numpy.ndarray
    """(mentions, 2) start and end rows."""
    names: numpy.ndarray
    """(mentions, words) encoded category names, or zeros for a category that was never learnt."""
    polarities: numpy.ndarray
    """The index of each polarity, or -1 for one that was never learnt."""


class CategoryFinder(LabellingPipe):
    """Finds the categories that each sentence is about, named in it or not, and their polarity."""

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
        self._registration = Registration(register_categories)
        self.threshold = threshold
        self._cached_labels: list[str] = []
        self._cached_names = numpy.zeros(0)

    def predict(self, docs: Iterable[Doc]) -> list[list[Mention]]:
        """Return each doc's mentions, without changing the docs."""
        self.require_weights()
        threshold = self.cfg["threshold"] if self.threshold is None else self.threshold
        return list(self._find_mentions(docs, threshold))

    def set_annotations(self, docs: Iterable[Doc], mentions: Sequence[list[Mention]]) -> None:
        """Write what `predict` found."""
        self._keep_strings([CATEGORIES, *self.labels])
        for doc, doc_mentions in zip(docs, mentions, strict=True):
            set_categories(doc, doc_mentions)

    def _initialize_model(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        seen_polarities = set[str]()

        def read(doc: Doc, number: int) -> list[str] | None:
            mentions = self._read(doc, number)
            seen_polarities.update(mention.polarity for mention in mentions or ())
            return None if mentions is None else [mention.name for mention in mentions]

        labels = self._find_labels(examples, given, "doc._.aspect_categories", read)
        polarities = sorted(seen_polarities - {""}) or [""]
        size_categories(self.model, encode_names(labels).shape[1], len(polarities))
        self.model.initialize(X=sample)
        return {"labels": labels, "polarities": polarities, "threshold": 0.4}

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Choose the threshold with the best F1 on examples that were held out of training."""
        examples = [example for example in examples if CATEGORIES in example.reference.spans]
        found = self._find_mentions((example.predicted for example in examples), _THRESHOLDS[0])
        gold_count, guesses = 0, []
        for example, mentions in zip(examples, found, strict=True):
            gold = {category.name for category in get_categories(example.reference)}
            ascending = sorted(mentions, key=lambda mention: mention.confidence)
            best = {mention.name: mention.confidence for mention in ascending}
            gold_count += len(gold)
            guesses += [(confidence, name in gold) for name, confidence in best.items()]
        if gold_count and guesses:
            confidences, hits = numpy.array(guesses).T
            is_kept = confidences >= _THRESHOLDS[:, None]
            f_scores = is_kept @ hits / (is_kept.sum(1) + gold_count)
            # Smoothing over neighbouring thresholds steadies the choice on a small set.
            smoothed = numpy.convolve(numpy.pad(f_scores, 1, "edge"), [1, 2, 1], "valid")
            self.cfg["threshold"] = float(_THRESHOLDS[smoothed.argmax()])

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, and `categories_polarity_acc` given the gold categories.

        A gold category that the model never learnt is judged as no category in particular.
        """
        hits = []
        for start in range(0, len(examples), 64):
            batch = examples[start : start + 64]
            gold = self._gold_polarities(batch, list(map(self._align, batch)))
            if len(gold.spans):
                output = self.model.predict([example.predicted for example in batch])
                guesses = self._predict_polarities(output, gold.spans, gold.names)
                hits += (guesses == gold.polarities).tolist()
        accuracy = sum(hits) / len(hits) if hits else None
        return {**scorer(examples, **kwargs), "categories_polarity_acc": accuracy}

    @property
    def _encoded_names(self) -> numpy.ndarray:
        if self._cached_labels != self.cfg["labels"]:
            self._cached_names = encode_names(self.cfg["labels"])
            self._cached_labels = self.cfg["labels"]  # Last, as other threads may be reading.
        return self._cached_names

    def _find_mentions(self, docs: Iterable[Doc], threshold: float) -> Iterator[list[Mention]]:
        for batch in slices(docs):
            yield from self._find_in_batch(batch, threshold)

    def _find_in_batch(self, docs: list[Doc], threshold: float) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for _ in docs]
        if not any(map(len, docs)):
            return found
        output = self.model.predict(docs)
        bounds, doc_ids, doc_starts = self._locate_sentences(docs, output)
        has_words = bounds[:, 1] > bounds[:, 0]
        scores = self._probabilities(output)
        rows, categories = ((scores >= threshold) & has_words[:, None]).nonzero()
        if not len(rows):
            return found
        polarities = self._predict_polarities(output, bounds[rows], self._encoded_names[categories])
        for row, category, polarity_id in zip(rows.tolist(), categories, polarities, strict=True):
            start, end = (bounds[row] - doc_starts[row]).tolist()
            name, polarity = self.cfg["labels"][category], self.cfg["polarities"][polarity_id]
            mention = Mention(start, end, name, polarity, float(scores[row, category]))
            found[doc_ids[row]].append(mention)
        return found

    def _locate_sentences(self, docs: list[Doc], output: CategoryOutput) -> _Sentences:
        bounds = trim_sentences(docs, self.model.ops.to_numpy(output.vectors.lengths))
        doc_starts = numpy.cumsum([0, *map(len, docs)])
        doc_ids = doc_starts.searchsorted(bounds[:, 0], "right") - 1
        return _Sentences(bounds, doc_ids, doc_starts[doc_ids])

    def _probabilities(self, output: CategoryOutput) -> numpy.ndarray:
        """Return the (sentences, categories) probabilities."""
        return sigmoid(self.model.ops.to_numpy(output.logits) @ self._encoded_names.T)

    def _predict_polarities(
        self, output: CategoryOutput, spans: numpy.ndarray, names: Array
    ) -> numpy.ndarray:
        inputs = (output.vectors, spans, as_floats(names, self.model))
        return self.model.ops.to_numpy(self.model.get_ref("polarity").predict(inputs)).argmax(1)

    def _learn(self, examples: list[Example]) -> float:
        ops, docs = self.model.ops, [example.predicted for example in examples]
        output, backprop = self.model.begin_update(docs)
        gold_mentions = list(map(self._align, examples))
        sentences = self._locate_sentences(docs, output)
        errors = self._category_errors(
            examples, gold_mentions, self._probabilities(output), sentences
        )
        loss = -numpy.log1p(1e-6 - abs(errors)).sum()

        dXr = Ragged(ops.xp.zeros_like(output.vectors.dataXd), output.vectors.lengths)
        gold = self._gold_polarities(examples, gold_mentions)
        if (is_known := gold.polarities >= 0).any():
            names = as_floats(gold.names[is_known], self.model)
            inputs = (output.vectors, gold.spans[is_known], names)
            scores, backprop_polarity = self.model.get_ref("polarity").begin_update(inputs)
            guesses = softmax(ops.to_numpy(scores))
            is_true = numpy.arange(guesses.shape[1]) == gold.polarities[is_known, None]
            loss -= numpy.log(guesses[is_true] + 1e-12).sum()
            dXr = backprop_polarity(as_floats(guesses - is_true, self.model))[0]
        backprop(CategoryOutput(dXr, as_floats(errors @ self._encoded_names, self.model)))
        return float(loss)

    def _category_errors(
        self,
        examples: list[Example],
        gold_mentions: list[list[Mention] | None],
        scores: numpy.ndarray,
        sentences: _Sentences,
    ) -> numpy.ndarray:
        """Return each sentence's probabilities minus the truths, or 0 where those are unknown.

        If a gold passage has several sentences, its category is taken as true of the one where it
        is likeliest, and as unknown for the rest.
        """
        errors = scores.copy()
        label_ids = {label: i for i, label in enumerate(self.labels)}
        ranges = pairwise(sentences.doc_ids.searchsorted(numpy.arange(len(examples) + 1)).tolist())
        for example, mentions, (i, j) in zip(examples, gold_mentions, ranges, strict=True):
            if mentions is None:
                errors[i:j] = 0
                continue
            names = (mention.name for mention in mentions)
            categories = self._number_labels(example.reference, names, label_ids)
            starts, ends = (sentences.bounds[i:j] - sentences.doc_starts[i:j, None]).T
            overlapping = [
                i + ((starts < mention.end) & (ends > mention.start)).nonzero()[0]
                for mention in mentions
            ]
            for rows, category in zip(overlapping, categories, strict=True):
                errors[rows, category] = 0
            for rows, category in zip(overlapping, categories, strict=True):
                if len(rows):
                    best = rows[scores[rows, category].argsort()[-1]]
                    errors[best, category] = scores[best, category] - 1
        return errors

    def _gold_polarities(
        self, examples: list[Example], gold_mentions: list[list[Mention] | None]
    ) -> _GoldPolarities:
        label_ids = {label: i for i, label in enumerate(self.labels)}
        polarity_ids = {polarity: i for i, polarity in enumerate(self.cfg["polarities"])}
        spans, categories, polarities, doc_start = [], [], [], 0
        for example, mentions in zip(examples, gold_mentions, strict=True):
            for mention in mentions or ():
                if mention.polarity:
                    spans.append((doc_start + mention.start, doc_start + mention.end))
                    categories.append(label_ids.get(mention.name, -1))
                    polarities.append(polarity_ids.get(mention.polarity, -1))
            doc_start += len(example.predicted)
        category_ids = numpy.array(categories, "int64")
        return _GoldPolarities(
            spans=numpy.array(spans, "int64").reshape(-1, 2),
            names=self._encoded_names[category_ids] * (category_ids[:, None] >= 0),
            polarities=numpy.array(polarities, "int64"),
        )

    def _align(self, example: Example) -> list[Mention] | None:
        """Return the gold mentions on the predicted doc's tokens."""
        if not (mentions := self._read(example.reference)):
            return mentions
        gold_spans = numpy.array([(mention.start, mention.end) for mention in mentions])
        spans, _ = Aligner(example).spans(gold_spans)
        return [
            mention._replace(start=start, end=end)
            for mention, (start, end) in zip(mentions, spans.tolist(), strict=True)
            if end > start
        ]

    def _read(self, doc: Doc, number: int | None = None) -> list[Mention] | None:
        """Return a reference's mentions in tokens, or None if they are not annotated."""
        if CATEGORIES not in doc.spans:
            return None
        categories = get_categories(doc)
        if len(categories) < len(doc.spans[CATEGORIES]):
            reason = "its categories are lost, as in a DocBin without store_user_data=True"
            raise self._bad_doc(doc, number, reason)
        return [
            Mention(
                category.passage.start, category.passage.end, category.name, category.polarity, 1.0
            )
            for category in categories
        ]

    def _count_outputs(self) -> list[tuple[Model, int]]:
        widths = {"output": self._encoded_names.shape[1], "polarity": len(self.cfg["polarities"])}
        return [(self.model.get_ref(name), width) for name, width in widths.items()]

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        size_categories(self.model, None, None)
