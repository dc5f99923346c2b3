"""Distilling `cnn_tagger` from a model that classifies tokens."""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from spacy.training import Example
from torch import Tensor
from transformers import AutoModelForTokenClassification

from ...models.tagging.bilou import softmax, write_spans
from ...models.tagging.sequences import UNKNOWN
from ...text.token_batches import DocTokens
from ...text.tokenizer import make_doc
from ..model_cards import Card, split_tag
from ..selection import entropy
from ..transfer import cut_passages
from ..transformer import group_by_length
from .heads import HeadDistillation

_PASSAGE_WORDS = (16, 32, 64, 128)  # Long enough to mention a name twice.


class TagDistillation(HeadDistillation[str]):
    """The student learns the teacher's best tags, or the spans that they mark."""

    loader = AutoModelForTokenClassification
    tags: list[str]
    """The names of the teacher's outputs."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Tokenise the labelled docs anew, so that both models read them as they do raw text."""
        super().__init__(*arguments, **options)
        self.train, self.dev = (
            [Example(make_doc(self.nlp, example.text), example.reference) for example in part]
            for part in (self.train, self.dev)
        )

    def adopt_head(self, card: Card) -> bool:
        """Take the teacher's tags, if they are of the student's kind and the labelled docs'."""
        if card.head != "token" or card.marks_spans != self.student.marks_spans:
            return False
        self.tags = card.labels
        return not self.train or self.student.list_labels(self.train) == self._labels

    def plan_head(self) -> int:
        """Give the teacher the very tags that the student has."""
        self.student.initialize(lambda: self.train, nlp=self.nlp)
        self.tags = list(self.student.labels)
        if self.student.marks_spans:
            self.tags = ["O", *(f"{role}-{label}" for label in self.tags for role in "BILU")]
        return len(self.tags)

    def check_dev(self) -> None:
        """Refuse development docs that have none of the teacher's labels."""
        found = self.student.list_labels(self.dev)
        if self.dev and set(found).isdisjoint(self._labels):
            raise ValueError(
                f"The development docs have the labels {found}, but the teacher has {self._labels}."
            )

    def read_gold(self, example: Example) -> list[int]:
        """Return the number of each token's tag."""
        return self.student.read_tags([example]).tolist()

    def measure_loss(self, items: Sequence[str], gold: Sequence[Any]) -> Tensor:
        """Return the cross-entropy of the tags that are known."""
        logits = self.transformer.score_tokens(DocTokens.from_texts(self.nlp, items), is_train=True)
        tags = torch.tensor([tag for tags in gold for tag in tags], device=logits.device)
        return F.cross_entropy(logits, tags, ignore_index=UNKNOWN, reduction="sum") / len(tags)

    def prepare_items(self, raw: Sequence[str]) -> list[str]:
        """Cut long texts into passages."""
        return self.add_variations(list(cut_passages(raw, _PASSAGE_WORDS)))

    def prepare_student(self, items: Sequence[str]) -> list[Example]:
        """Start from random weights for the teacher's labels."""
        if not self.student.has_weights:
            sample = self.train or [self._annotate_blankly(items[0])]
            self.student.initialize(lambda: sample, nlp=self.nlp, labels=self._labels)
        return list(self.train)

    def describe_question(self) -> Any:
        """Return what decides the tokens."""
        return [self.nlp.lang, self.nlp.config["nlp"]["tokenizer"]]

    def describe_student(self) -> list[Any]:
        """Add the order of the teacher's tags."""
        return [*super().describe_student(), self.tags]

    def run_teacher(self, items: Sequence[str]) -> list[numpy.ndarray]:
        """Return each text's (tokens, tags) logits."""
        docs = [make_doc(self.nlp, text) for text in items]
        found = [numpy.zeros((len(doc), len(self.tags)), "float16") for doc in docs]
        for indices in group_by_length(self.transformer.count_pieces(items)):
            batch = DocTokens([docs[i] for i in indices])
            logits = self.transformer.score_tokens(batch).cpu().numpy()
            for i, part in zip(indices, numpy.split(logits, batch.lengths.cumsum()), strict=False):
                found[i][:] = part
        return found

    def annotate(self, item: str, logits: numpy.ndarray) -> Example:
        """Write the teacher's best tags where the student writes its own."""
        doc = make_doc(self.nlp, item)
        best = [self.tags[i] for i in logits.argmax(1)]
        numbers = {label: i for i, label in enumerate(self.student.labels or self._labels)}
        if self.student.marks_spans:
            found = find_spans({token.i: best[token.i] for token in doc if not token.is_space})
            spans = numpy.array([span[:2] for span in found], "int64").reshape(-1, 2)
            tags = numpy.zeros(len(doc), "int64")
            write_spans(tags, spans, numpy.array([numbers[span[2]] for span in found], "int64"))
        else:
            tags = numpy.array([numbers[tag] for tag in best], "int64")
        self.student.write_tags([doc], tags, list(numbers))
        return Example(make_doc(self.nlp, item), doc)

    def measure_entropy(self, student: Any, items: Sequence[str]) -> numpy.ndarray:
        """Return the summed entropy of each text's tags."""
        docs = [make_doc(self.nlp, text) for text in items]
        scores = student.model.ops.to_numpy(student.model.predict(docs).dataXd)
        doc_of_row = numpy.arange(len(docs)).repeat(list(map(len, docs)))
        return numpy.bincount(doc_of_row, entropy(softmax(scores)), len(docs))

    def compare(self, held_out: Sequence[str]) -> dict[str, Any]:
        """Score the student as if the teacher's annotations were gold."""
        examples = self.label(held_out)
        target = self.student.target
        key = f"{target}_f" if self.student.marks_spans else f"{target}_acc"
        agreement = {
            "score": self.nlp.evaluate(examples).get(key),
            "measure": "F1 of the spans" if self.student.marks_spans else "the same tag",
        }
        return {"agreement": agreement, **self.score_dev([eg.reference for eg in examples])}

    @property
    def _labels(self) -> list[str]:
        if not self.student.marks_spans:
            return sorted(set(self.tags))
        return sorted({split_tag(tag)[1] for tag in self.tags} - {""})

    def _annotate_blankly(self, text: str) -> Example:
        return self.annotate(text, numpy.zeros((len(make_doc(self.nlp, text)), len(self.tags))))


def find_spans(tags: dict[int, str]) -> list[tuple[int, int, str]]:
    """Return the start, end and label of the spans in tags by position, in IO, IOB, BILOU or IOBES.

    As in CoNLL's scorer, a tag that continues no span starts one.
    """
    spans: list[tuple[int, int, str]] = []
    open_label = ""
    for position, tag in tags.items():
        role, label = split_tag(tag)
        if label and label == open_label and role in "ILE":
            spans[-1] = (spans[-1][0], position + 1, label)
        elif label:
            spans.append((position, position + 1, label))
        open_label = label if role in "BI" else ""
    return spans
