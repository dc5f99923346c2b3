"""Distillation: tune a transformer, have it label raw text, and train the CNN on its labels."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed

from ..pipeline import AspectFinder
from .cache import cached, fingerprint
from .hints import HINT_WIDTH
from .selection import choose, measure_doubt
from .student import train_student
from .teacher import Teacher
from .transfer import Passage, cut, label
from .variations import vary
from .vocabulary import start_table

_DRAFT_EPOCHS = 5


@dataclass
class Distillation:
    """Trains the `cnn_aspect` of `nlp` from nothing.

    Every stage is kept in `cache` under a hash of its inputs, so a run that is killed, or
    repeated with a larger budget, redoes only what it must.
    """

    nlp: Language
    train: Sequence[Example]
    cache: Path
    related: Sequence[Example] = ()
    """Labelled under other conventions. The teacher reads them once, before `train`."""

    def __post_init__(self) -> None:
        """Give the student the data's labels, and random weights."""
        student = self.nlp.get_pipe("cnn_aspect")
        assert isinstance(student, AspectFinder)
        self.student = student
        fix_random_seed(0)
        self.nlp.initialize(lambda: [*self.train, *self.related])

    def tune_teacher(self, name: str, epochs: int, *, bfloat16: bool = False) -> Teacher:
        """Tune a Hugging Face encoder on the labelled docs."""
        teacher = Teacher(self.nlp, name, self.student, bfloat16=bfloat16)
        if self.related:
            teacher.train(self.related, 1, self.cache, "Tuning the teacher on related data")
        teacher.train(self.train, epochs, self.cache, "Tuning the teacher")
        teacher.finish_training([example.predicted for example in self.train], self.cache)
        return teacher

    def choose_passages(
        self, teacher: Teacher, texts: Sequence[str], variations: int, budget: int
    ) -> list[str]:
        """Start the student's table, and pick at most `budget` words for the teacher to label.

        They come from `texts`, and from `variations` rewordings of each training doc.
        """
        references = [example.reference for example in self.train]
        varied = vary(references, self.student.spans_key, variations * len(references))
        passages = list(dict.fromkeys(cut(self.nlp, [*texts, *varied])))
        start_table(self.nlp, self.student.model, teacher, passages, self.cache)
        if sum(len(passage.split()) for passage in passages) <= budget:
            return passages
        name = self._name(teacher, passages)

        def doubt() -> list[numpy.ndarray]:
            draft = copy.copy(self.student)
            draft.model = copy.deepcopy(draft.model)
            checkpoint = self.cache / f"draft-{name}.pt"
            train_student(draft, self._gold(), _DRAFT_EPOCHS, checkpoint, "Training a first CNN")
            return [measure_doubt(self.nlp, draft.model, passages)]

        (doubts,) = cached(self.cache / f"doubts-{name}.pt", doubt)
        return choose(passages, doubts, budget)

    def teach(self, teacher: Teacher, texts: Sequence[str], epochs: int) -> None:
        """Train the student on the labelled docs, and on the teacher's reading of `texts`."""
        passages = [*self._gold(), *label(self.nlp, teacher, texts, self.cache)]
        checkpoint = self.cache / f"student-{self._name(teacher, texts, epochs)}.pt"
        train_student(self.student, passages, epochs, checkpoint, "Training the CNN")

    def _gold(self) -> list[Passage]:
        return [
            Passage(
                [token.text for token in example.predicted],
                self.student.get_targets([example]),
                numpy.zeros((len(example), HINT_WIDTH), "float16"),
            )
            for example in self.train
            if len(example)
        ]

    def _name(self, teacher: Teacher, *inputs: Any) -> str:
        words = self.student.model.get_ref("tok2vec").get_ref("embed").attrs["vocabulary"]
        settings = self.nlp.config.interpolate()["components"]
        return fingerprint(teacher.fingerprint, settings, words, *inputs)
