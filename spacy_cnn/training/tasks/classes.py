"""Distilling `cnn_textcat` from a classifier, or from an entailment model and class names."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from spacy.training import Example
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from ...models.calibration import sigmoid
from ...models.tagging.bilou import softmax
from ...text.tokenizer import make_doc
from ..model_cards import Card
from ..selection import entropy
from .heads import HeadDistillation

# A tuned classifier is all but sure of nearly every text, which hides how clear each case is.
_TEMPERATURE = 2.0


class ClassDistillation(HeadDistillation[str]):
    """The student learns the teacher's probabilities."""

    loader = AutoModelForSequenceClassification
    classes: list[str]
    is_multi_label: bool
    _entailment: tuple[int, int] | None = None
    """The outputs for "follows" and "does not follow", if the teacher is an entailment model."""

    def adopt_head(self, card: Card) -> bool:
        """Name the classes as --classes or the labelled docs do, or else as the teacher does."""
        given, known = list(self.settings.classes), _list_classes(self.train)
        if card.head != "text" or (card.is_entailment and known and not given):
            return False
        if card.is_entailment:
            if len(given) < (1 if self.settings.multi_label else 2):
                raise ValueError(
                    f"{self.settings.teacher} is an entailment model, so name two classes or "
                    "more, as in --classes billing,delivery. With --multi-label, one will do."
                )
            follows = card.find("entail") or 0
            others = [i for i in range(len(card.labels)) if i != follows]
            contradicts = card.find("contra")
            self._entailment = follows, others[0] if contradicts is None else contradicts
        elif given and len(given) != len(card.labels):
            raise ValueError(
                f"--classes renames the teacher's classes {card.labels}, so it needs as many "
                "names. For classes of your own, leave out --teacher or name an entailment model."
            )
        spellings = {name.casefold(): name for name in (*_list_classes(self.dev), *known)}
        self.classes = [spellings.get(name.casefold(), name) for name in given or card.labels]
        if len(set(self.classes)) < len(self.classes):
            raise ValueError(f"Two of the classes {self.classes} have one name. Set --classes.")
        self.is_multi_label = (
            self.settings.multi_label or card.is_multi_label or len(self.classes) == 1
        )
        if given and not set(known) <= set(self.classes):
            raise ValueError(f"The labelled docs have the classes {known}, not {given}.")
        return not known or bool(given) or set(known) == set(self.classes)

    def plan_head(self) -> int:
        """Take the classes, and whether they are exclusive, as `cnn_textcat` itself would."""
        if self.settings.classes:
            raise ValueError("A teacher that is tuned on --train has its classes: drop --classes.")
        if self.settings.multi_label:
            self._set_exclusive(False)
        self.student.initialize(lambda: self.train, nlp=self.nlp)
        self.classes = list(self.student.labels)
        self.is_multi_label = self.student.support_missing_values
        return len(self.classes)

    def check_dev(self) -> None:
        """Refuse development docs that have none of the teacher's classes."""
        found = _list_classes(self.dev)
        if self.dev and set(found).isdisjoint(self.classes):
            raise ValueError(
                f"The development docs have the classes {found}, but the teacher has "
                f"{self.classes}. Rename the teacher's, in that order, with --classes."
            )

    def read_gold(self, example: Example) -> list[float]:
        """Return a value for each class, which is NaN if unknown."""
        return self.student.read_truths([example])[0].tolist()

    def measure_loss(self, items: Sequence[str], gold: Sequence[Any]) -> Tensor:
        """Return the cross-entropy of the classes that are known."""
        logits = self.transformer.score_texts([[text] for text in items], is_train=True)
        truths = torch.tensor(gold).to(logits)
        if not self.is_multi_label:
            return F.cross_entropy(logits, truths.nan_to_num())
        losses = F.binary_cross_entropy_with_logits(logits, truths.nan_to_num(), reduction="none")
        return (losses * ~truths.isnan()).mean()

    def prepare_items(self, raw: Sequence[str]) -> list[str]:
        """Keep of a long text only what the teacher reads, since its answer is about that."""
        return self.add_variations(self.transformer.crop(raw))

    def prepare_student(self, items: Sequence[str]) -> list[Example]:
        """Start from random weights for the teacher's classes."""
        if not self.student.has_weights:
            self._set_exclusive(not self.is_multi_label)
            sample = self.train or [self.annotate(items[0], numpy.zeros(len(self.classes)))]
            self.student.initialize(lambda: sample, nlp=self.nlp, labels=self.classes)
        return list(self.train)

    def describe_question(self) -> Any:
        """Return the hypotheses that an entailment model is asked about."""
        return self._entailment and [self._hypotheses, self.is_multi_label]

    def describe_student(self) -> list[Any]:
        """Add the order of the teacher's classes, and whether they are exclusive."""
        return [*super().describe_student(), self.classes, self.is_multi_label]

    def run_teacher(self, items: Sequence[str]) -> list[numpy.ndarray]:
        """Return a logit for each class. An entailment model reads the text once for each."""
        if self._entailment is None:
            return list(self.transformer.score_all([[text] for text in items]))
        pairs = [[text, hypothesis] for text in items for hypothesis in self._hypotheses]
        follows, fails = self.transformer.score_all(pairs).T[list(self._entailment)]
        return list((follows - fails if self.is_multi_label else follows).reshape(len(items), -1))

    def annotate(self, item: str, logits: numpy.ndarray) -> Example:
        """Give a doc the teacher's probabilities, softened unless they come from entailment."""
        doc = make_doc(self.nlp, item)
        logits = logits[None] / (1 if self._entailment else _TEMPERATURE)
        probabilities = sigmoid(logits) if self.is_multi_label else softmax(logits)
        doc.cats = dict(zip(self.classes, probabilities[0].tolist(), strict=True))
        return Example(doc, doc)

    def measure_entropy(self, student: Any, items: Sequence[str]) -> numpy.ndarray:
        """Return the entropy of each text's classes."""
        found = student.predict([make_doc(self.nlp, text) for text in items])
        return entropy(found) + self.is_multi_label * entropy(1 - found)

    def compare(self, held_out: Sequence[str]) -> dict[str, Any]:
        """Compare the classes that the two choose."""
        docs = [example.reference for example in self.label(held_out)]
        theirs, ours = self._decide(docs), self._decide(self.run_student(held_out))
        shares = zip(self.classes, theirs.mean(0), strict=True)
        self.say(f"The teacher's classes: {', '.join(f'{name} {x:.0%}' for name, x in shares)}.")
        chosen = theirs.sum() + ours.sum()
        agreement = {
            "score": float(2 * (theirs & ours).sum() / chosen) if chosen else None,
            "measure": "F1 of the classes" if self.is_multi_label else "the same class",
        }
        return {"agreement": agreement, **self.score_dev(docs)}

    @property
    def _hypotheses(self) -> list[str]:
        names = self.settings.classes
        return [self.settings.hypothesis.replace("{}", name) for name in names]

    def _decide(self, docs: Iterable[Any]) -> numpy.ndarray:
        scores = numpy.array([[doc.cats[name] for name in self.classes] for doc in docs])
        if self.is_multi_label:
            return scores >= self.student.threshold
        return scores.argmax(1)[:, None] == numpy.arange(len(self.classes))

    def _set_exclusive(self, is_exclusive: bool) -> None:
        """Settle what the student's config leaves open, and refuse the opposite."""
        attrs = self.student.model.attrs
        if attrs.get("exclusive_classes", False) is None:
            attrs.update(exclusive_classes=is_exclusive, multi_label=not is_exclusive)
            self.nlp.get_pipe_config(self.student.name)["model"]["exclusive_classes"] = is_exclusive
        elif bool(attrs.get("multi_label")) == is_exclusive:
            raise ValueError(
                f"The teacher's classes are {'' if is_exclusive else 'not '}exclusive, unlike "
                "the config's. Set its `exclusive_classes` to null."
            )


def _list_classes(examples: Iterable[Example]) -> list[str]:
    return sorted({name for example in examples for name in example.reference.cats})
