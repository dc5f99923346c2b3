"""The `cnn_tagger` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ...layers.parameters import check_choice
from ...models.tagging.architectures import size_head
from ...models.tagging.bilou import count_tags
from ...models.tagging.sequences import UNKNOWN, best_tags, tag_loss
from ..alignment import Aligner
from ..base import LabellingPipe
from .targets import Entities, Gold, Spans, Target, TokenTags, check_universal


class Tagger(LabellingPipe):
    """Tags tokens, or marks spans that do not overlap: parts of speech, chunks or entities."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_tagger",
        *,
        target: str = "tag",
        spans_key: str = "chunks",
        loss: str = "sentence",
        overwrite: bool = False,
        gold_from_ents: bool = False,
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. `target` is "tag", "pos", "ents", or "spans" for a span group."""
        check_choice("cnn_tagger", ("tag", "pos", "ents", "spans"), target=target)
        check_choice("cnn_tagger", ("word", "sentence"), loss=loss)
        super().__init__(vocab, model, name, scorer=scorer)
        self.target, self.spans_key, self.loss = target, spans_key, loss
        self._gold_from_ents = gold_from_ents and target == "spans"
        self._target: Target
        if target == "spans":
            self._target = Spans(spans_key, gold_from_ents=gold_from_ents)
        elif target == "ents":
            self._target = Entities(overwrite=overwrite)
        else:
            self._target = TokenTags(target, overwrite=overwrite)

    @property
    def marks_spans(self) -> bool:
        """Whether its tags are BILOU's, which mark spans."""
        return self._target.uses_bilou

    def predict(self, docs: Iterable[Doc]) -> numpy.ndarray:
        """Return the tags of the docs' tokens, end to end, without changing the docs."""
        self.require_weights()
        if self.cfg["marks_spans"] != self._target.uses_bilou:
            raise ValueError(
                f"'{self.name}' was trained for another `target` than {self.target!r}."
            )
        if self.target == "pos":
            check_universal(self.labels)
        docs = list(docs)
        if not any(map(len, docs)):
            return numpy.zeros(0, "int64")
        output = self.model.predict(docs)
        scores, lengths = map(self.model.ops.to_numpy, (output.dataXd, output.lengths))
        self._target.constrain(docs, scores)
        return best_tags(self.model.get_ref("crf"), scores, lengths)

    def set_annotations(self, docs: Iterable[Doc], tags: numpy.ndarray) -> None:
        """Write what `predict` found."""
        if docs := list(docs):
            self.write_tags(docs, tags, self.labels)

    def write_tags(self, docs: list[Doc], tags: numpy.ndarray, labels: Sequence[str]) -> None:
        """Write tags that lie end to end, and are numbered by these labels."""
        self._target.write(docs, tags, numpy.array(self._keep_strings(labels), "uint64"))

    def read_tags(self, examples: Sequence[Example]) -> numpy.ndarray:
        """Return the gold tags of the predicted tokens, end to end. Some may be `UNKNOWN`."""
        numbers = {"": UNKNOWN} | {label: i for i, label in enumerate(self.labels)}
        return numpy.concatenate([self._gold_tags(example, numbers) for example in examples])

    def list_labels(self, examples: Iterable[Example]) -> list[str]:
        """Return the labels that the references have, sorted."""
        found = (self._read(example.reference, number) for number, example in enumerate(examples))
        return sorted({label for gold in found if gold for label in gold.labels} - {""})

    def _initialize_model(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        taggers = [pipe for _, pipe in (nlp.pipeline if nlp else ()) if isinstance(pipe, Tagger)]
        labels, uses_bilou = self._survey_tags(examples, taggers, given), self._target.uses_bilou
        if self.target == "spans":
            self._check_corpus(nlp)
        if self.target == "pos":
            check_universal(labels)
        head, crf = self.model.get_ref("head"), self.model.get_ref("crf")
        size_head(head, crf, len(labels), uses_bilou=uses_bilou)
        self.model.initialize(X=sample)
        return {"labels": labels, "marks_spans": uses_bilou}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores."""
        if self._gold_from_ents:
            examples = list(map(self._with_group, examples))
        return scorer(examples, **{**kwargs, "target": self.target, "spans_key": self.spans_key})

    def _learn(self, examples: list[Example]) -> float:
        gold = self.read_tags(examples)
        scores, backprop = self.model.begin_update([example.predicted for example in examples])
        crf = self.model.get_ref("crf")
        loss, d_scores = tag_loss(crf, scores, gold, sentence_level=self.loss == "sentence")
        backprop(d_scores)
        return loss

    def _gold_tags(self, example: Example, numbers: dict[str, int]) -> numpy.ndarray:
        gold = self._read(example.reference)
        if gold is None:
            return numpy.full(len(example.predicted), UNKNOWN)
        labels = self._number_labels(example.reference, gold.labels, numbers)
        if gold.spans is None or gold.outside is None:
            return Aligner(example).tokens(labels)
        return Aligner(example).span_tags(gold.spans, labels, gold.outside)

    def _read(self, doc: Doc, number: int | None = None) -> Gold | None:
        try:
            return self._target.read(doc)
        except ValueError as error:
            raise self._bad_doc(doc, number, error) from None

    def _survey_tags(
        self, examples: Iterable[Example], taggers: list["Tagger"], given: list[str]
    ) -> list[str]:
        """Return the examples' labels, and report docs that no tagger can learn from."""

        def read(doc: Doc, number: int) -> list[str] | None:
            if gold := self._read(doc, number):
                return gold.labels
            others = (tagger._read(doc, number) for tagger in taggers if tagger is not self)
            return None if len(doc) and not any(others) else []

        return self._find_labels(examples, given, self._target.description, read)

    def _with_group(self, example: Example) -> Example:
        """Return the example with its gold entities as the span group, unless it has that."""
        gold = example.reference
        if self.spans_key in gold.spans or not gold.has_annotation("ENT_IOB"):
            return example
        gold = Doc(gold.vocab, [t.text for t in gold], [bool(t.whitespace_) for t in gold])
        gold.spans[self.spans_key] = [
            Span(gold, ent.start, ent.end, ent.label) for ent in example.reference.ents
        ]
        is_complete = example.reference.has_annotation("ENT_IOB", require_complete=True)
        gold.spans[self.spans_key].attrs["partial"] = not is_complete
        return Example(example.predicted, gold)

    def _count_outputs(self) -> list[tuple[Model, int]]:
        count = len(self.labels)
        tags = count_tags(count) if self.cfg["marks_spans"] else count
        return [(self.model.get_ref("head"), tags)]

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        size_head(self.model.get_ref("head"), self.model.get_ref("crf"), None, uses_bilou=False)
