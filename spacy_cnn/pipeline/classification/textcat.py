"""The `cnn_textcat` component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from spacy.pipeline import TextCategorizer
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model

from ...layers.bridge import as_floats
from ...layers.parameters import check_share
from ...models.classification.base import size_classifier
from ..base import LabellingPipe, name_doc, slices


class _ClassSurvey(NamedTuple):
    """What the training data says about the classes."""

    labels: list[str]
    why_not_exclusive: str | None
    """Names the first doc whose values do not add up to 1, if there is one."""
    absent_is_zero: bool
    """Whether docs list only the classes that they have, so that all others are false."""


class Classifier(LabellingPipe, TextCategorizer):  # type: ignore[misc]
    """A text categoriser. Its model's settings, or else the data, say if classes are exclusive.

    Unlike spaCy's, it scores an empty text alike in every batch.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_textcat",
        *,
        threshold: float = 0.5,
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. In scoring, non-exclusive classes count from `threshold` up."""
        check_share(name, threshold=threshold)
        self.threshold = threshold
        super().__init__(vocab, model, name, scorer=scorer)
        self._rehearsal_model = None

    @property
    def support_missing_values(self) -> bool:
        """Whether a class that a doc does not list is unknown: so only if not exclusive."""
        return bool(self.model.attrs.get("multi_label"))

    def predict(self, docs: Iterable[Doc]) -> Any:
        """Return the (docs, labels) probabilities, without changing the docs."""
        self.require_weights()
        scores = [self.model.ops.to_numpy(self.model.predict(batch)) for batch in slices(docs)]
        return numpy.concatenate([numpy.zeros((0, len(self.labels)), "float32"), *scores])

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        """Write what `predict` found."""
        for doc, row in zip(docs, scores.tolist(), strict=True):
            doc.cats.update(zip(self.cfg["labels"], row, strict=True))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Iterable[str] | None = None,
        positive_label: str | None = None,
    ) -> None:
        """Prepare to train. Of two exclusive classes, `cats_score` is the `positive_label`'s F1."""
        super().initialize(get_examples, nlp=nlp, labels=list(labels or ()))
        if positive_label is not None:
            is_binary = len(self.labels) == 2 and not self.support_missing_values
            if not is_binary or positive_label not in self.labels:
                raise ValueError(
                    f"`positive_label` must name one of two exclusive classes, but it is "
                    f"{positive_label!r} and the classes are {list(self.labels)}."
                )
            self.cfg["positive_label"] = positive_label

    def _initialize_model(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        labels, why_not_exclusive, absent_is_zero = self._survey_classes(examples, given)
        if len(labels) == 1:
            why_not_exclusive = why_not_exclusive or f"there is only the class {labels[0]!r}"
        attrs = self.model.attrs
        if attrs.get("exclusive_classes", False) is None:
            attrs["multi_label"] = why_not_exclusive is not None
            if why_not_exclusive:
                warnings.warn(
                    f"'{self.name}' takes its classes as not exclusive, since {why_not_exclusive}. "
                    "Set the model's `exclusive_classes` to be sure.",
                    stacklevel=2,
                )
        if why_not_exclusive and not attrs.get("multi_label"):
            raise ValueError(
                f"'{self.name}' has exclusive classes, but {why_not_exclusive}. Set the model's "
                "`exclusive_classes` to false."
            )
        if len(labels) == 1 and absent_is_zero:
            raise ValueError(
                f"Every training doc has the class {labels[0]!r}, and there is no other."
            )
        self.model.initialize(X=sample, Y=self.model.ops.alloc2f(len(sample), len(labels)))
        return {"labels": labels, "absent_is_zero": absent_is_zero}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, over the docs that have classes."""
        settings = {
            "labels": self.labels,
            "multi_label": self.support_missing_values,
            "absent_is_zero": self.cfg.get("absent_is_zero", False),
            "threshold": self.threshold,
            "positive_label": self.cfg.get("positive_label"),
        }
        return scorer(examples, **{**kwargs, **settings})

    def read_truths(self, examples: Sequence[Example]) -> numpy.ndarray:
        """Return the references' (docs, labels) values, with NaN for those that are unknown."""
        numbers = {label: i for i, label in enumerate(self.labels)}
        truths = numpy.full((len(examples), len(numbers)), numpy.nan, "float32")
        for row, example in zip(truths, examples, strict=True):
            if cats := self._read(example.reference):
                if self.cfg["absent_is_zero"] or not self.support_missing_values:
                    row[:] = 0
                row[self._number_labels(example.reference, cats, numbers)] = list(cats.values())
        return truths

    def _learn(self, examples: list[Example]) -> float:
        truths = self.read_truths(examples)
        scores, backprop = self.model.begin_update([example.predicted for example in examples])
        errors = numpy.nan_to_num(self.model.ops.to_numpy(scores) - truths)
        backprop(as_floats(errors, self.model))
        return float(numpy.square(errors).sum())

    def _read(self, doc: Doc, number: int | None = None) -> dict[str, float]:
        cats = {label: value for label, value in doc.cats.items() if value is not None}
        for label, value in cats.items():
            if not isinstance(value, int | float | numpy.number) or not 0 <= value <= 1:
                reason = f"its value for {label!r} is {value!r}, not a number from 0 to 1"
                raise self._bad_doc(doc, number, reason)
        return cats

    def _survey_classes(self, examples: Iterable[Example], given: list[str]) -> _ClassSurvey:
        why_not_exclusive = None
        smallest_values: list[float] = []

        def read(doc: Doc, number: int) -> dict[str, float] | None:
            nonlocal why_not_exclusive
            cats = self._read(doc, number)
            smallest_values.append(min(cats.values(), default=1))
            total = sum(cats.values())
            if cats and why_not_exclusive is None and abs(total - 1) > 0.02:
                why_not_exclusive = f"{name_doc(doc, number)} has {total:g}"
            return cats or None

        labels = self._find_labels(examples, given, "doc.cats", read)
        return _ClassSurvey(labels, why_not_exclusive, bool(min(smallest_values, default=0) == 1))

    def _count_outputs(self) -> list[tuple[Model, int]]:
        return [(self.model, len(self.labels))]

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        if self.model.name == "classifier":
            size_classifier(self.model, None)


@registry.scorers("spacy_cnn.textcat_scorer.v1")
def make_textcat_scorer() -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_textcat` and `cnn_summarizer`."""
    return score_classes


def score_classes(
    examples: Iterable[Example],
    *,
    labels: Sequence[str],
    multi_label: bool,
    absent_is_zero: bool,
    threshold: float = 0.5,
    positive_label: str | None = None,
    **_: Any,
) -> dict[str, Any]:
    """Return spaCy's `cats_*` scores. With exclusive classes, `cats_micro_f` is the accuracy.

    A gold class that the model never learnt counts as a miss.
    """
    examples = [example for example in examples if example.reference.cats]
    if not examples:
        return {"cats_score": None}
    gold_labels = {label for eg in examples for label, value in eg.reference.cats.items() if value}
    labels = [*labels, *sorted(gold_labels - set(labels))]
    zeros = dict.fromkeys(labels, 0.0) if absent_is_zero else {}

    def get_cats(doc: Doc, _: str) -> dict[str, float]:
        return zeros | {label: value for label, value in doc.cats.items() if value is not None}

    return Scorer.score_cats(
        examples,
        "cats",
        getter=get_cats,
        labels=labels,
        multi_label=multi_label,
        threshold=threshold if multi_label else None,
        positive_label=positive_label,
    )
