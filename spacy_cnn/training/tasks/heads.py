"""What the tasks share whose teacher is a Hugging Face model with a head of its own."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy
from spacy.training import Example
from thinc.api import fix_random_seed, noop
from torch import Tensor

from ..cache import cached, fingerprint
from ..distill import TEACHER_EPOCHS, Distillation
from ..loop import shuffle_batches, take_steps
from ..model_cards import Card, read_card
from ..selection import Item
from ..transformer import (
    ENCODER_LEARN_RATE,
    HEAD_LEARN_RATE,
    TRAINING_PIECES,
    Transformer,
    plan_tuning,
)
from ..updaters import ThincUpdater, TorchUpdater
from ..variations import vary_texts

_BATCH_WORDS = 2000
_LEAST_STEPS_AN_EPOCH = 50  # A small corpus gets smaller batches, not fewer steps.
_TUNING_STEPS = 200  # Of a teacher, unless that would pass the next two limits.
_LEAST_PIECES = 200
_MOST_TEACHER_EPOCHS = 10
_DRAFT_WORDS = 500_000  # A first CNN reads about this many, in one to five epochs.


class HeadDistillation(Distillation[Item, Example]):
    """The teacher's logits become annotations, which the student learns as it would gold ones.

    An encoder first gets a head, and is tuned on the labelled docs. The student's optimiser and
    dropout are its config's.
    """

    loader: ClassVar[Any]
    """The `AutoModel` class that has the head."""

    def prepare_teacher(self) -> None:
        """Use the teacher's own head if it fits the labelled docs, and else tune a new one."""
        name, epochs = self.settings.teacher, self.settings.teacher_epochs
        card = read_card(name)
        if epochs and not self.train:
            raise ValueError("--teacher-epochs tunes the teacher on labelled docs: pass --train.")
        is_ready = not epochs and self.adopt_head(card)
        if not is_ready and not self.train:
            raise ValueError(
                f"{name} has no head that '{self.student.name}' can learn from. Choose a tuned "
                "--teacher, or pass labelled docs as --train to tune this one."
            )
        settings = {} if is_ready else {"num_labels": self.plan_head(), "problem_type": None}
        self.check_dev()
        fix_random_seed(0)
        self.transformer = Transformer(
            name,
            bfloat16=self.settings.bfloat16,
            loader=self.loader,
            ignore_mismatched_sizes=not is_ready,
            **settings,
        )
        if is_ready:
            self.say(f"Teacher: {name}, as it is.")
        else:
            self.say(f"Teacher: {name}, tuned on the labelled docs.")
            self._tune(epochs)
        self.teacher_fingerprint = self.transformer.digest()
        self.transformer.finish_training()

    def label(self, items: Sequence[Item]) -> list[Example]:
        """Return the items with the teacher's annotations."""
        return list(map(self.annotate, items, self.read_logits(items)))

    def read_logits(self, items: Sequence[Item]) -> list[numpy.ndarray]:
        """Return what `run_teacher` does, through the cache."""

        def compute() -> list[numpy.ndarray]:
            logits = self.run_teacher(items)
            return [numpy.concatenate(logits), numpy.array(list(map(len, logits)))]

        name = fingerprint(self.teacher_fingerprint, self.describe_question(), items)
        logits, lengths = cached(self.cache / f"labels-{name}.pt", compute)
        return numpy.split(logits, lengths.cumsum()[:-1])

    def teach(
        self, student: Any, labelled: Sequence[Example], epochs: int, checkpoint: Path, title: str
    ) -> None:
        """Train with the component's own `update`."""
        steps = max(self._count_words(labelled) // _BATCH_WORDS, _LEAST_STEPS_AN_EPOCH)
        dropout = self.nlp.config.interpolate()["training"]["dropout"]

        def learn(indices: numpy.ndarray) -> float:
            fix_random_seed(int(indices.sum()) % 2**32)  # So that a kill changes no weight.
            losses = student.update([labelled[i] for i in indices], drop=dropout)
            return losses[student.name] / len(indices)

        updater = ThincUpdater(student.model, self.nlp.create_optimizer())
        take_steps(updater, shuffle_batches(len(labelled), steps, epochs), learn, checkpoint, title)

    def count_draft_epochs(self, labelled: Sequence[Example]) -> int:
        """Give much text fewer passes."""
        return min(max(_DRAFT_WORDS // (self._count_words(labelled) + 1), 1), 5)

    def describe_student(self) -> list[Any]:
        """Return the labelled docs, the student's labels, and what the teacher is asked."""
        return [self._train_fingerprint, self.student.cfg, self.describe_question()]

    def describe_question(self) -> Any:
        """Return what the teacher's logits depend on, besides its weights and the items."""
        return None

    def add_variations(self, texts: Sequence[str]) -> list[str]:
        """Follow texts with variations of them and of the labelled docs, as the budget allows."""
        sources = [*texts, *(example.text for example in self.train)]
        count = self.settings.variations * len(sources)
        return self.fill_budget(texts, vary_texts(sources, count))

    @abstractmethod
    def adopt_head(self, card: Card) -> bool:
        """Take the labels of the teacher's own head, or return False if it does not fit."""

    @abstractmethod
    def plan_head(self) -> int:
        """Take the labelled docs' labels, and return how many outputs a head needs for them."""

    @abstractmethod
    def check_dev(self) -> None:
        """Refuse development docs on which the teacher's labels cannot be scored."""

    @abstractmethod
    def read_gold(self, example: Example) -> Any:
        """Return a labelled doc's annotations as plain values."""

    @abstractmethod
    def measure_loss(self, items: Sequence[Item], gold: Sequence[Any]) -> Tensor:
        """Return the teacher's mean loss on items, given what `read_gold` found for each."""

    @abstractmethod
    def run_teacher(self, items: Sequence[Item]) -> list[numpy.ndarray]:
        """Return each item's logits: a row for each of its classes, tokens or candidates."""

    @abstractmethod
    def annotate(self, item: Item, logits: numpy.ndarray) -> Example:
        """Turn the teacher's logits into an example's reference."""

    @cached_property
    def _train_items(self) -> list[Item]:
        return self.to_items(self.train)

    @cached_property
    def _train_fingerprint(self) -> str:
        return fingerprint(self._train_items, list(map(self.read_gold, self.train)))

    def _count_words(self, labelled: Sequence[Example]) -> int:
        return sum(len(example.predicted) for example in labelled)

    def _tune(self, epochs: int | None) -> None:
        """Tune the teacher, which on few docs needs smaller batches and more epochs."""
        transformer, items = self.transformer, self._train_items
        gold = list(map(self.read_gold, self.train))
        texts = [item if isinstance(item, str) else " ".join(item) for item in items]
        counts = transformer.count_pieces(texts)
        total = sum(counts) + 1
        epochs = epochs or min(
            max(TEACHER_EPOCHS, _TUNING_STEPS * _LEAST_PIECES // total), _MOST_TEACHER_EPOCHS
        )
        pieces = min(max(total * epochs // _TUNING_STEPS, _LEAST_PIECES), TRAINING_PIECES)

        def learn(indices: list[int]) -> float:
            loss = self.measure_loss([items[i] for i in indices], [gold[i] for i in indices])
            loss.backward()
            return loss.item()

        groups = [
            {"params": transformer.parameters(), "lr": ENCODER_LEARN_RATE},
            {"params": transformer.head_parameters(), "lr": HEAD_LEARN_RATE},
        ]
        name = fingerprint(transformer.digest(), self._train_fingerprint, epochs)
        take_steps(
            TorchUpdater(noop(), HEAD_LEARN_RATE, False, groups),
            plan_tuning(counts, epochs, pieces),
            learn,
            self.cache / f"teacher-{name}.pt",
            "Tuning the teacher",
        )
