"""The `cnn_textcat` component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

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


class Classifier(LabellingPipe, TextCategorizer):  # type: ignore[misc]
    """spaCy's text categoriser, for exclusive classes or not, as its model or else the data says.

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
        """Create the component. Scoring takes a class that is not exclusive from `threshold` up."""
        check_share(name, threshold=threshold)
        self.threshold = threshold
        super().__init__(vocab, model, name, scorer=scorer)
        self._rehearsal_model = None

    @property
    def support_missing_values(self) -> bool:
        """Whether classes are not exclusive, so that one which a doc does not list is unknown."""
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

    def _start(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        labels, odd_one, lists_only_hits = self._survey(examples, given)
        if len(labels) == 1:
            odd_one = odd_one or f"there is only the class {labels[0]!r}"
        attrs = self.model.attrs
        if attrs.get("exclusive_classes", False) is None:
            attrs["multi_label"] = odd_one is not None
            if odd_one:
                warnings.warn(
                    f"'{self.name}' takes its classes as not exclusive, since {odd_one}. Set the "
                    "model's `exclusive_classes` to be sure.",
                    stacklevel=2,
                )
        if odd_one and not attrs.get("multi_label"):
            raise ValueError(
                f"'{self.name}' has exclusive classes, but {odd_one}. Set the model's "
                "`exclusive_classes` to false."
            )
        if len(labels) == 1 and lists_only_hits:
            raise ValueError(
                f"Every training doc has the class {labels[0]!r}, and there is no other."
            )
        self.model.initialize(X=sample, Y=self.model.ops.alloc2f(len(sample), len(labels)))
        return {"labels": labels, "absent_is_zero": lists_only_hits}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores, over the docs that have classes."""
        settings: dict[str, Any] = {
            "labels": self.labels,
            "multi_label": self.support_missing_values,
        }
        settings["absent_is_zero"] = self.cfg.get("absent_is_zero", False)
        settings |= {"threshold": self.threshold, "positive_label": self.cfg.get("positive_label")}
        return scorer(examples, **{**kwargs, **settings})

    def _learn(self, examples: list[Example]) -> float:
        numbers = {label: i for i, label in enumerate(self.labels)}
        truths = numpy.full((len(examples), len(numbers)), numpy.nan, "float32")
        for row, example in zip(truths, examples, strict=True):
            if cats := self._read(example.reference):
                if self.cfg["absent_is_zero"] or not self.support_missing_values:
                    row[:] = 0
                row[self._number_labels(example.reference, cats, numbers)] = list(cats.values())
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

    def _survey(
        self, examples: Iterable[Example], given: list[str]
    ) -> tuple[list[str], str | None, bool]:
        """Return the labels, a doc that has not exactly one, and whether no doc lists a miss."""
        odd_ones, least = list[str](), list[float]()

        def read(doc: Doc, number: int) -> dict[str, float] | None:
            cats = self._read(doc, number)
            least.append(min(cats.values(), default=1))
            if cats and not odd_ones and abs(sum(cats.values()) - 1) > 0.02:
                odd_ones.append(f"{name_doc(doc, number)} has {sum(cats.values()):g}")
            return cats or None

        labels = self._find_labels(examples, given, "doc.cats", read)
        return labels, next(iter(odd_ones), None), bool(min(least, default=0) == 1)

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
    unknown = {label for eg in examples for label, value in eg.reference.cats.items() if value}
    labels = [*labels, *sorted(unknown - set(labels))]
    zeros = dict.fromkeys(labels, 0.0) if absent_is_zero else {}
    return Scorer.score_cats(
        examples,
        "cats",
        getter=lambda doc, _: (
            zeros | {key: own for key, own in doc.cats.items() if own is not None}
        ),
        labels=labels,
        multi_label=multi_label,
        threshold=threshold if multi_label else None,
        positive_label=positive_label,
    )
