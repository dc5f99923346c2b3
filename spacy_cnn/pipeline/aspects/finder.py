"""The `cnn_aspect` component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ...annotations import Annotation, AspectMark, annotate, opinions_key
from ...annotations.aspects import is_partial, read_annotation, register_aspects
from ...annotations.extensions import Registration
from ...annotations.scoring import aspect_outcomes, opinion_outcomes
from ...bundles import BUNDLES
from ...models.aspects.architecture import get_batch_type
from ...models.aspects.loss import Targets, aspect_loss
from ...models.calibration import UNCALIBRATED, fit_calibration
from ...text.language import can_tell, is_plainly_foreign
from ...text.offsets import align_spans
from ...text.token_batches import TokenBatch
from ..base import is_stand_in, sample_docs, slices
from .bundled import BundledPipe
from .decoding import apply_threshold, decode_annotations
from .fine_tuning import Rehearsal, adapt_labels
from .survey import check_score_weights, survey_labels, survey_languages
from .targets import as_offsets, make_targets


class AspectFinder(BundledPipe):
    """Finds aspect terms, their polarity, and the words that judge.

    Writes `doc.spans[spans_key]`, each span labelled with its polarity and carrying a record in
    `span._.aspect`, and the opinions' group if the model was trained on opinions.
    """

    _finds_terms = True

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_aspect",
        *,
        spans_key: str = "aspects",
        threshold: float = 0.0,
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. Judgements with a confidence under `threshold` are dropped."""
        if not isinstance(spans_key, str) or not spans_key or spans_key.endswith("opinions"):
            raise ValueError(
                f"Set `spans_key` to a name such as 'aspects', not {spans_key!r}. Names ending in "
                "'opinions' are taken."
            )
        if type(threshold) not in (int, float) or not 0 <= threshold <= 1:
            raise ValueError(f"Set `threshold` to a number from 0 to 1, not {threshold!r}.")
        super().__init__(vocab, model, name, scorer=scorer)
        self._registration = Registration(register_aspects, spans_key)
        self.spans_key = spans_key
        self.threshold = threshold
        self._rehearsal: Rehearsal | None = None
        self._has_seen_gold = False

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that the weights have learnt, or none if that is not known.

        Text that is plainly in another gets no spans.
        """
        return tuple(self.cfg.get("languages", ()))

    def predict(self, docs: Iterable[Doc]) -> list[Annotation]:
        """Find each doc's aspects, without changing the docs."""
        return self.apply_threshold(self._find_all(docs))

    def find(self, batch: TokenBatch) -> list[Annotation]:
        """Find the aspects in a batch of the model's tokens, whatever their confidence."""
        self.require_weights()
        scores, terms = self.model.predict((batch, None))
        return decode_annotations(
            self.model, self.cfg, batch, scores, terms, terms_are_certain=False
        )

    def classify(
        self, docs: Iterable[Doc], terms: Iterable[Sequence[AspectMark]], *, certain: bool = True
    ) -> list[Annotation]:
        """Judge each doc's given terms, which are in order. One that holds no word is left out.

        Unless the terms are `certain`, a confidence also counts the chance that its term is none.
        """
        self.require_weights()
        annotations, terms = [], iter(terms)
        for part in slices(docs):
            batch = self.make_batch(part)
            given, rows = _locate_terms(batch, islice(terms, len(part)))
            scores, _ = self.model.predict((batch, rows))
            found = decode_annotations(
                self.model, self.cfg, batch, scores, rows, terms_are_certain=certain
            )
            judged = []
            for (aspects, opinions), marks in zip(found, given, strict=True):
                aspects = [
                    aspect._replace(start=mark.start, end=mark.end, entity=mark.entity)
                    for aspect, mark in zip(aspects, marks, strict=True)
                ]
                judged.append(Annotation(aspects, opinions))
            annotations += self._drop_foreign(batch, judged)
        return annotations

    def make_batch(self, docs: Sequence[Doc]) -> TokenBatch:
        """Cut docs into the tokens that the model reads."""
        return get_batch_type(self.model).from_docs(docs)

    def apply_threshold(self, annotations: list[Annotation]) -> list[Annotation]:
        """Drop the judgements under the threshold: opinions too, if theirs were calibrated."""
        if not self.threshold:
            return annotations
        to_opinions = "opinion_calibration" in self.cfg
        return [
            apply_threshold(annotation, self.threshold, to_opinions=to_opinions)
            for annotation in annotations
        ]

    def set_annotations(self, docs: Iterable[Doc], annotations: Sequence[Annotation]) -> None:
        """Write what `predict` found."""
        keys = (self.spans_key, opinions_key(self.spans_key))
        self._keep_strings([*keys, *self.cfg["labels"], *self.cfg["opinion_labels"]])
        for doc, annotation in zip(docs, annotations, strict=True):
            annotate(doc, self.spans_key, annotation)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        fine_tune: bool | None = None,
        base_model: str | Path | None = None,
    ) -> None:
        """Prepare to train: from the pipeline `base_model`, or from the weights at hand.

        Those are the component's own or, if its architecture is the bundled one, the bundle's. With
        neither, or if `fine_tune` is false, it starts from random weights.

        Labels are those of the examples, after any in `labels` or from `add_label`. Given neither
        examples nor labels, as under `spacy assemble`, the component keeps the weights it has.
        """
        given = self._given_labels(labels)
        if base_model:
            self._adopt(base_model, nlp)
        sample = sample_docs(get_examples)
        found, opinion_labels = list[str](), list[str]()
        if not is_stand_in(sample):
            examples = map(self._as_gold, get_examples())
            found, opinion_labels = survey_labels(examples, self.spans_key, self.make_batch)
            check_score_weights(nlp, self.spans_key)
        elif not given:
            return self.require_weights()
        labels = list(dict.fromkeys([*given, *found]))
        self._rehearsal, self._has_seen_gold = None, bool(found)
        if fine_tune or (fine_tune is None and (self.has_weights or self.fits_bundle)):
            if not self.has_weights:
                self.load_bundled()
            texts = self.bundle.read_rehearsal_texts() if self.bundle else []
            docs = list(map((nlp or Language(self.vocab)).make_doc, texts))
            self._rehearsal = Rehearsal(self.model, self.cfg, docs)
            adapt_labels(self.model, self.cfg, labels, opinion_labels)
            if self.languages:
                self._add_languages(survey_languages(get_examples(), self.languages))
        elif self._finds_terms and all(
            is_partial(example.reference, self.spans_key) for example in get_examples()
        ):
            raise ValueError(
                "Every training doc is partly annotated, so none shows what is not an aspect. "
                "Start from the bundled model with aspect_finetune.cfg, or add fully annotated "
                "docs."
            )
        else:
            if fine_tune is None and self.bundle:
                warnings.warn(
                    f"'{self.name}' starts from random weights, as its `model` setting is not the "
                    "bundled model's. Remove the setting to start from that. If you mean it, set "
                    f"`fine_tune = false` in [initialize.components.{self.name}].",
                    stacklevel=2,
                )
            self.start_afresh(labels, opinion_labels, sample)
            if found and can_tell(language := str(self.vocab.lang)):
                self.cfg["languages"] = survey_languages(get_examples(), [language])
        return None

    def get_targets(self, batch: TokenBatch, references: Sequence[Doc]) -> Targets:
        """Return the targets of a batch, from each text's annotated doc."""
        return make_targets(self.model, self.cfg, batch, references, self.spans_key)

    def learn(self, batch: TokenBatch, targets: Targets, *, sentence_level: bool) -> float:
        """Add the gradient of a batch's loss to the model's, and return the loss."""
        (scores, _), backprop = self.model.begin_update((batch, targets.spans))
        loss, d_scores = aspect_loss(
            self.model, scores, targets, batch.lengths, sentence_level=sentence_level
        )
        backprop(d_scores)
        return loss

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit the confidences to examples that were held out of training."""
        self.require_weights()
        examples = list(map(self._as_gold, examples))
        self.cfg["calibration"] = list(UNCALIBRATED)
        earlier = self.cfg.pop("opinion_calibration", None)
        docs = [example.predicted.copy() for example in examples]
        self.set_annotations(docs, self._find_all(docs))
        found = [Example(doc, eg.reference) for doc, eg in zip(docs, examples, strict=True)]
        self.cfg["calibration"] = fit_calibration(*self._aspect_outcomes(found))
        confidences, hits = opinion_outcomes(found, self.spans_key)
        if len(hits) or earlier:
            self.cfg["opinion_calibration"] = (
                fit_calibration(confidences, hits) if len(hits) else earlier
            )

    def _find_all(self, docs: Iterable[Doc]) -> list[Annotation]:
        batches = map(self.make_batch, slices(docs))
        return [found for batch in batches for found in self._drop_foreign(batch, self.find(batch))]

    def _drop_foreign(self, batch: TokenBatch, annotations: list[Annotation]) -> list[Annotation]:
        """Empty the annotations of the texts that are plainly in a language the weights lack."""
        if not (languages := self.languages):
            return annotations
        return [
            Annotation([], found.opinions and [])
            if (found.aspects or found.opinions) and is_plainly_foreign(text, languages)
            else found
            for text, found in zip(batch.texts, annotations, strict=True)
        ]

    def _add_languages(self, found: list[str]) -> None:
        """Record the languages of fine-tuning, unless another bundled model reads the commonest."""
        if found and found[0] in BUNDLES and found[0] not in self.languages:
            raise ValueError(
                f"The training docs are in {found[0]!r}, which these weights do not read. To start "
                f"from that language's model, convert them with --lang {found[0]} and train with "
                f"--nlp.lang {found[0]}."
            )
        self.cfg["languages"] = found

    def _adopt(self, base_model: str | Path, nlp: Language | None) -> None:
        """Take the architecture, weights and labels of a saved pipeline's component."""
        base = spacy.load(base_model)
        finders = {name: pipe for name, pipe in base.components if isinstance(pipe, AspectFinder)}
        name = self.name if self.name in finders or len(finders) != 1 else next(iter(finders))
        if name not in finders:
            raise ValueError(
                f"The base model {str(base_model)!r} needs one aspect component, or one named "
                f"'{self.name}', but it has {base.component_names}."
            )
        if base.lang != self.vocab.lang:
            raise ValueError(f"The base model reads {base.lang!r}: pass --nlp.lang {base.lang}.")
        for encoder_name, encoder in base.components:
            if name in getattr(encoder, "listening_components", ()):
                base.replace_listeners(encoder_name, name, ["model.tok2vec"])
        self.model, self.cfg, self.fits_bundle = finders[name].model, finders[name].cfg, False
        if nlp is not None:  # So that what is saved can be built again.
            settings = base.config.interpolate()["components"][name]
            nlp.get_pipe_config(self.name)["model"] = settings["model"]
            # Or initialising the tuned pipeline would take it back to this one.
            nlp.config["initialize"]["components"].get(self.name, {}).pop("base_model", None)

    def _learn(self, examples: list[Example]) -> float:
        examples = list(map(self._as_gold, examples))
        self._has_seen_gold |= any(self.spans_key in eg.reference.spans for eg in examples)
        if not self._has_seen_gold:  # Resumed training skips `initialize`'s check.
            warnings.warn(
                f"'{self.name}' is learning nothing: no example so far has "
                f"doc.spans[{self.spans_key!r}]. Put the aspects there, or set `spans_key`.",
                stacklevel=2,
            )
        docs = [example.predicted for example in examples]
        batch = self.make_batch(docs)
        targets = self.get_targets(batch, [example.reference for example in examples])
        if self._rehearsal:
            batch, targets = self._rehearsal.extend(docs, targets, self.cfg)
        return self.learn(batch, targets, sentence_level=self._rehearsal is None)

    def _score(self, examples: list[Example], scorer: Callable, **settings: Any) -> dict[str, Any]:
        """Return the scorer's scores, and `<key>_polarity_acc`: the accuracy on the gold terms."""
        key, examples = self.spans_key, list(map(self._as_gold, examples))
        groups = {group for example in examples for group in example.reference.spans}
        if self._was_updated and examples and key not in groups:
            raise ValueError(
                f"The development data has no doc.spans[{key!r}] (its span groups: "
                f"{sorted(groups)}), so '{self.name}' cannot be scored. Put the aspects there."
            )
        _, hits = self._classify_gold_terms(examples)
        scores = scorer(examples, **{**settings, "spans_key": key})
        scores[f"{key}_polarity_acc"] = float(hits.mean()) if len(hits) else None
        # `spacy evaluate` prints only the scores of its default group.
        if self._finds_terms and not any("sc" in eg.predicted.spans for eg in examples):
            for measure in ("p", "r", "f", "per_type"):
                scores[f"spans_sc_{measure}"] = scores.get(f"spans_{key}_{measure}")
        return scores

    def _as_gold(self, example: Example) -> Example:
        """Return the example with its gold spans under `spans_key`, if its offsets can fit."""
        predicted, reference = example.predicted[:].text, example.reference[:].text
        if len(predicted) != len(reference):
            raise ValueError(
                f"An example's text, {predicted[:80]!r}, is spaced otherwise than its reference's. "
                "Give the reference Doc its `spaces`."
            )
        return example

    def _aspect_outcomes(self, examples: list[Example]) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return the confidences of annotated examples' aspects, and whether each was right."""
        return aspect_outcomes(examples, self.spans_key)

    def _classify_gold_terms(self, examples: list[Example]) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return the confidence of each gold term's predicted polarity, and whether it is right."""
        golds = [
            sorted(
                (
                    mark
                    for mark in read_annotation(eg.reference, self.spans_key).aspects
                    if mark.polarity
                ),
                key=lambda mark: (mark.start, mark.end),
            )
            for eg in examples
        ]
        annotations = self.classify([example.predicted for example in examples], golds)
        confidences, hits = [], []
        for annotation, marks in zip(annotations, golds, strict=True):
            right = {(mark.start, mark.end, mark.polarity) for mark in marks}
            for aspect in annotation.aspects:
                confidences.append(aspect.confidence)
                hits.append((aspect.start, aspect.end, aspect.polarity) in right)
        return numpy.array(confidences), numpy.array(hits, "float64")


def _locate_terms(
    batch: TokenBatch, terms: Iterable[Sequence[AspectMark]]
) -> tuple[list[list[AspectMark]], numpy.ndarray]:
    """Return each text's terms that hold any token, and the (terms, 2) rows of them all."""
    kept, rows, first = [], [], 0
    for length, marks in zip(batch.lengths.tolist(), terms, strict=True):
        if marks:
            spans, _ = align_spans(batch.offsets[first : first + length], as_offsets(marks))
            has_tokens = spans[:, 1] > spans[:, 0]
            marks = list(compress(marks, has_tokens))
            rows.append(spans[has_tokens] + first)
        kept.append(list(marks))
        first += length
    return kept, numpy.concatenate(rows or [numpy.zeros((0, 2), "int64")])
