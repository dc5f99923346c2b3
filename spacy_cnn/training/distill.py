"""Distillation: tune a transformer, have it label raw text, and train the CNN on its labels."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed

from ..pipeline.aspects.finder import AspectFinder
from .cache import cached, fingerprint
from .selection import choose_passages, measure_uncertainty
from .student import train_student
from .teacher import Teacher
from .transfer import Passage, cut_passages, label, make_gold_passages
from .variations import vary
from .vocabulary import build_vocabulary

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
        with self.nlp.select_pipes(enable=[]):
            self.nlp.initialize()  # For any vectors that the config names.
        student.initialize(lambda: [*self.train, *self.related], nlp=self.nlp, fine_tune=False)

    def tune_teacher(self, name: str, epochs: int, *, bfloat16: bool = False) -> Teacher:
        """Tune a Hugging Face encoder on the labelled docs."""
        teacher = Teacher(self.nlp, name, self.student, bfloat16=bfloat16)
        if self.related:
            teacher.train(self.related, 1, self.cache, "Tuning the teacher on related data")
        teacher.train(self.train, epochs, self.cache, "Tuning the teacher")
        teacher.finish_training([example.text for example in self.train], self.cache)
        return teacher

    def prepare_passages(
        self, teacher: Teacher, texts: Sequence[str], variations: int, budget: int
    ) -> list[str]:
        """Choose the student's words, and pick at most `budget` words for the teacher to label.

        They come from `variations` rewordings of each training doc, and then from `texts`. If all
        fit the budget, text that is later added at the end leaves the earlier labels in use.
        """
        references = [example.reference for example in self.train]
        varied = vary(references, self.student.spans_key, variations * len(references))
        passages = list(dict.fromkeys(cut_passages([*varied, *texts])))
        read = [*passages, *(example.text for example in self.train)]
        self.vocabulary = build_vocabulary(self.nlp, self.student.model, teacher, read, self.cache)
        if sum(len(passage.split()) for passage in passages) <= budget:
            return passages
        name = self._name(teacher, passages)

        def measure() -> list[numpy.ndarray]:
            draft = copy.copy(self.student)
            draft.model = copy.deepcopy(draft.model)
            checkpoint = self.cache / f"draft-{name}.pt"
            gold, title = self._gold_passages, "Training a first CNN"
            train_student(draft, self.vocabulary, gold, _DRAFT_EPOCHS, checkpoint, title)
            return [measure_uncertainty(self.nlp, draft.model, passages)]

        (uncertainties,) = cached(self.cache / f"uncertainties-{name}.pt", measure)
        return choose_passages(passages, uncertainties, budget)

    def teach(self, teacher: Teacher, texts: Sequence[str], epochs: int) -> None:
        """Train the student on the labelled docs, and on the teacher's reading of `texts`."""
        passages = [*self._gold_passages, *label(teacher, texts, self.cache)]
        checkpoint = self.cache / f"student-{self._name(teacher, texts, epochs)}.pt"
        train_student(
            self.student, self.vocabulary, passages, epochs, checkpoint, "Training the CNN"
        )

    @cached_property
    def _gold_passages(self) -> list[Passage]:
        return make_gold_passages(self.student, self.train)

    def _name(self, teacher: Teacher, *inputs: Any) -> str:
        settings = self.nlp.config.interpolate()["components"]
        return fingerprint(teacher.fingerprint, settings, self.vocabulary.words, *inputs)
