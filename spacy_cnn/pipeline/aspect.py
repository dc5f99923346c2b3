"""The `cnn_aspect` component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import Annotation, annotate, opinions_key
from ..annotations.aspects import is_partial
from ..annotations.records import register_record
from ..annotations.scoring import outcomes
from ..models.aspect_loss import Targets, aspect_loss, join_targets
from ..models.calibration import UNCALIBRATED, fit_calibration
from ..models.tokens import find_bounds
from .base import is_stand_in, sample_docs, slices
from .bundled import BundledPipe
from .decoding import read_scores
from .gold import align, gold_targets, is_aligned
from .rehearsal import Rehearsal, adapt_labels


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
        """Create the component. Aspects with a confidence under `threshold` are dropped."""
        if not isinstance(spans_key, str) or not spans_key or spans_key.endswith("opinions"):
            raise ValueError(
                f"Set `spans_key` to a name such as 'aspects', not {spans_key!r}. Names ending in "
                "'opinions' are taken."
            )
        if type(threshold) not in (int, float) or not 0 <= threshold <= 1:
            raise ValueError(f"Set `threshold` to a number from 0 to 1, not {threshold!r}.")
        super().__init__(vocab, model, name, scorer=scorer)
        register_record(spans_key)
        self.spans_key = spans_key
        self.threshold = threshold
        self._rehearsal: Rehearsal | None = None
        self._has_seen_gold = False

    def predict(self, docs: Iterable[Doc]) -> list[Annotation]:
        """Find each doc's aspects, without changing the docs."""
        return self.judge(list(docs), None, self.threshold)

    def judge(
        self,
        docs: list[Doc],
        terms: Sequence[Sequence[tuple[int, int]]] | None,
        threshold: float,
        *,
        doubt: bool = False,
    ) -> list[Annotation]:
        """Annotate each doc's given terms (token starts and ends, in order), or the model's own.

        Given terms are taken as right, unless confidences should `doubt` them as the tagger does.
        """
        self.require_weights()
        self._keep_strings([self.spans_key, *self.cfg["labels"], *self.cfg["opinion_labels"]])
        annotations: list[Annotation] = []
        waiting = iter(terms or ())
        for batch in slices(docs):
            spans = None
            if terms is not None:
                given = zip(islice(waiting, len(batch)), find_bounds(batch), strict=True)
                rows = [(at + i, at + j) for own, (at, _) in given for i, j in own]
                spans = numpy.array(rows, "int64").reshape(-1, 2)
            scores, spans = self.model.predict((batch, spans))
            is_doubted = doubt or terms is None
            annotations += read_scores(
                self.model, scores, spans, batch, self.cfg, threshold, doubt=is_doubted
            )
        return annotations

    def set_annotations(self, docs: Iterable[Doc], annotations: Sequence[Annotation]) -> None:
        """Write what `predict` found."""
        for doc, annotation in zip(docs, annotations, strict=True):
            annotate(doc, self.spans_key, annotation)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        fine_tune: bool = False,
    ) -> None:
        """Prepare to train, from random weights or, to `fine_tune`, from the bundled ones.

        Labels are those of the examples, after any in `labels` or from `add_label`. Given neither
        examples nor labels, as under `spacy assemble`, the component keeps the weights it has.
        """
        given = self._given_labels(labels)
        sample = sample_docs(get_examples)
        if is_stand_in(sample):
            found, opinion_labels = list[str](), list[str]()
            if not given:
                return self.require_weights()
        else:
            found, opinion_labels = self._survey(map(self._as_gold, get_examples()))
        labels = list(dict.fromkeys([*given, *found]))
        self._rehearsal, self._has_seen_gold = None, bool(found)
        if fine_tune:
            self.load_bundled()
            self._rehearsal = Rehearsal(
                self.model, self.cfg, (nlp or Language(self.vocab)).make_doc
            )
            adapt_labels(self.model, self.cfg, labels, opinion_labels)
        elif self._finds_terms and all(
            is_partial(eg.reference, self.spans_key) for eg in get_examples()
        ):
            raise ValueError(
                "Every training doc is partly annotated, so none shows what is not an aspect. "
                "Start from the bundled model with aspect_finetune.cfg, or add fully annotated "
                "docs."
            )
        else:
            self.start_afresh(labels, opinion_labels, sample)
        return None

    def _learn(self, examples: list[Example]) -> float:
        examples = list(map(self._as_gold, examples))
        self._has_seen_gold |= any(self.spans_key in eg.reference.spans for eg in examples)
        if not self._has_seen_gold:  # Resumed training skips `initialize`'s check.
            warnings.warn(
                f"'{self.name}' is learning nothing: no example so far has "
                f"doc.spans[{self.spans_key!r}]. Put the aspects there, or set `spans_key`.",
                stacklevel=2,
            )
        docs, targets = [example.predicted for example in examples], self.get_targets(examples)
        if self._rehearsal:
            docs, targets = self._rehearsal.extend(docs, targets, self.cfg)
        return self.learn(docs, targets, sentence_level=self._rehearsal is None)

    def get_targets(self, examples: Sequence[Example]) -> Targets:
        """Return the targets of a batch of annotated examples."""
        reach, state = self.model.get_ref("polarity").attrs["reach"], self.cfg
        return join_targets(
            [
                gold_targets(eg, self.spans_key, state["labels"], state["opinion_labels"], reach)
                for eg in examples
            ]
        )

    def learn(self, docs: list[Doc], targets: Targets, *, sentence_level: bool) -> float:
        """Add the gradient of a batch's loss to the model's, and return the loss."""
        (scores, _), backprop = self.model.begin_update((docs, targets.spans))
        lengths = numpy.array([len(doc) for doc in docs])
        loss, d_scores = aspect_loss(
            self.model, scores, targets, lengths, sentence_level=sentence_level
        )
        backprop(d_scores)
        return loss

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, and `<key>_polarity_acc`: the accuracy on the gold terms."""
        if self.scorer is None:
            return {}
        examples = list(map(self._as_gold, examples))
        hits = [hit for _, hit in self._judge_gold_terms(examples)]
        accuracy = sum(hits) / len(hits) if hits else None
        return {
            **self.scorer(examples, **{**kwargs, "spans_key": self.spans_key}),
            f"{self.spans_key}_polarity_acc": accuracy,
        }

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit the confidences to examples that were held out of training."""
        self.require_weights()
        self.cfg["calibration"] = list(UNCALIBRATED)
        self.cfg["calibration"] = fit_calibration(
            *self._outcomes(list(map(self._as_gold, examples)))
        )

    def _as_gold(self, example: Example) -> Example:
        """Return the example with its gold spans under `spans_key`, if its offsets can fit."""
        predicted, reference = example.predicted[:].text, example.reference[:].text
        if len(predicted) != len(reference):
            raise ValueError(
                f"An example's text, {predicted[:80]!r}, is spaced otherwise than its reference's. "
                "Give the reference Doc its `spaces`."
            )
        return example

    def _outcomes(self, examples: list[Example]) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return confidences and whether each was right, whatever the threshold."""
        docs = [example.predicted.copy() for example in examples]
        self.set_annotations(docs, self.judge(docs, None, 0.0))
        return outcomes(
            (Example(doc, eg.reference) for doc, eg in zip(docs, examples, strict=True)),
            self.spans_key,
        )

    def _judge_gold_terms(self, examples: list[Example]) -> list[tuple[float, bool]]:
        """Return the confidence of each gold term's predicted polarity, and whether it is right."""
        golds = [
            sorted(
                (span.start, span.end, gold.label_)
                for gold in eg.reference.spans.get(self.spans_key, ())
                if gold.label_ and len(span := align(eg.predicted, gold))
            )
            for eg in examples
        ]
        annotations = self.judge(
            [eg.predicted for eg in examples], [[gold[:2] for gold in own] for own in golds], 0.0
        )
        return [
            (aspect[3], aspect[2] == gold[2])
            for annotation, own in zip(annotations, golds, strict=True)
            for aspect, gold in zip(annotation.aspects, own, strict=True)
        ]

    def _survey(self, examples: Iterable[Example]) -> tuple[list[str], list[str]]:
        """Return the examples' polarity and opinion labels, and report spans that split a token."""
        keys = (self.spans_key, opinions_key(self.spans_key))
        labels: dict[str, set[str]] = {key: set() for key in keys}
        groups, misaligned, total = set[str](), [], 0
        for example in examples:
            groups.update(example.reference.spans)
            for key in keys:
                for gold in example.reference.spans.get(key, ()):
                    total += 1
                    labels[key].add(gold.label_)
                    if not is_aligned(span := align(example.predicted, gold), gold):
                        misaligned.append(f"{gold.text!r} in {span.text!r}")
        polarities, opinions = (sorted(labels[key] - {""}) for key in keys)
        if not polarities:
            raise ValueError(
                f"The training data has no labelled spans in doc.spans[{self.spans_key!r}] (its "
                f"span groups: {sorted(groups)}). Put the aspects there, labelled with their "
                "polarity, or set `spans_key`. A corpus with `gold_preproc` or `max_length` set "
                "loses its span groups."
            )
        if misaligned:
            warnings.warn(
                f"{len(misaligned)} of {total} gold spans miss token boundaries, such as "
                f"{misaligned[0]}. The tagger skips them in training, and scoring counts them as "
                "misses.",
                stacklevel=2,
            )
        return polarities, opinions
