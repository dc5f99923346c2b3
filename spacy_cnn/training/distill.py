"""Distillation: have a transformer label raw text, and train a CNN on its labels.

The stages here are the same for every task. `tasks` has what differs.
"""

import copy
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed
from thinc.util import get_torch_default_device
from tqdm import tqdm

from .cache import cached, fingerprint
from .selection import Item, choose_passages, count_words, hold_out, identify, in_shards

LabelledItem = TypeVar("LabelledItem")
"""An item with its labels, in the form from which the student learns."""

TEACHER_EPOCHS = 3

_SHARD_WORDS = 20_000  # What a kill can cost: a minute or two of a teacher on one core.
_BLIND_SHARE = 0.25  # Of the budget, drawn at random for a first CNN if no docs are labelled.
_OVERHEAD = 6  # Words charged to every item, so that fragments do not seem the most instructive.
_TIMED_WORDS = 1000  # Of the teacher.
_WARM_UP_WORDS = 50_000  # Of the student, whose caches fill with the common words.


@dataclass(frozen=True)
class Settings:
    """The options of `spacy-cnn distill` that shape the training."""

    teacher: str
    teacher_epochs: int | None = None
    """None means none for a teacher that already has the labels, and else the task's choice."""
    epochs: int | None = None
    """None means the task's `default_epochs`."""
    variations: int = 3
    budget: int = 2_000_000
    bfloat16: bool = False
    classes: Sequence[str] = ()
    hypothesis: str = "This text is about {}."
    multi_label: bool = False


class Distillation(ABC, Generic[Item, LabelledItem]):
    """Trains the one component of `nlp`.

    Every stage is kept in `cache` under a hash of its inputs, so a run that is killed, or
    repeated with a larger budget, redoes only what it must.
    """

    default_epochs = 5
    teacher_fingerprint: str
    """Set by `prepare_teacher`."""

    def __init__(
        self,
        nlp: Language,
        settings: Settings,
        cache: Path,
        train: Sequence[Example] = (),
        dev: Sequence[Example] = (),
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Take labelled docs to learn from and to score on, if there are any."""
        self.nlp, self.settings, self.cache, self.say = nlp, settings, cache, say
        self.train, self.dev = train, dev
        self.student: Any = nlp.pipeline[0][1]
        fix_random_seed(0)
        with nlp.select_pipes(enable=[]):
            nlp.initialize()  # For any vectors that the config names.

    def run(self, raw: Sequence[Item]) -> dict[str, Any]:
        """Train the student, and return how it compares with the teacher.

        They are compared on the development docs, or else on raw text that is held out.
        """
        raw, held_out = self.split(raw)
        self.prepare_teacher()
        reserved = set(map(identify, held_out))  # A variation or a passage may happen to be one.
        items = [x for x in dict.fromkeys(self.prepare_items(raw)) if identify(x) not in reserved]
        if not items and not self.train:
            raise ValueError("There is no raw text to learn from.")
        gold: list[LabelledItem] = self.prepare_student(items)
        chosen: list[Item] = self._choose(items, gold)
        epochs = self.settings.epochs or self.default_epochs
        checkpoint = self.cache / f"student-{self._name(chosen, epochs)}.pt"
        labelled = [*gold, *self._label_all(chosen)]
        self.teach(self.student, labelled, epochs, checkpoint, "Training the CNN")
        del labelled
        speed = self._measure_speed(items, held_out)  # While the student has not read them.
        scores = self.compare(held_out)
        scores["agreement"]["texts"] = len(held_out)
        scores["labelled_words"] = sum(map(count_words, chosen))
        return {**scores, "speed": speed}

    def split(self, raw: Sequence[Item]) -> tuple[list[Item], list[Item]]:
        """Return the raw items to learn from, and the items to compare on."""
        if not self.dev:
            return hold_out(raw)
        held_out = self.to_items(self.dev)
        reserved = set(map(identify, held_out))
        return [item for item in raw if identify(item) not in reserved], held_out

    def to_items(self, examples: Sequence[Example]) -> list[Item]:
        """Return labelled examples as the teacher takes them."""
        return [example.text for example in examples]  # type: ignore[misc]

    def fill_budget(self, texts: Sequence[str], more: Iterable[str]) -> list[str]:
        """Return the texts, and as many `more` as the budget has room for."""
        filled, room = list(texts), self.settings.budget - sum(map(count_words, texts))
        for text in more if room > 0 else ():
            room -= count_words(text)
            if room < 0:
                break
            filled.append(text)
        return filled

    @abstractmethod
    def prepare_teacher(self) -> None:
        """Load the teacher, and tune it if it needs that."""

    @abstractmethod
    def prepare_items(self, raw: Sequence[Item]) -> list[Item]:
        """Cut and vary the raw items, to give all that the teacher might label."""

    @abstractmethod
    def prepare_student(self, items: Sequence[Item]) -> list[LabelledItem]:
        """Give the student its first weights, and return the labelled docs as it learns them."""

    @abstractmethod
    def label(self, items: Sequence[Item]) -> list[LabelledItem]:
        """Have the teacher label some items, or read its labels from the cache."""

    @abstractmethod
    def teach(
        self,
        student: Any,
        labelled: Sequence[LabelledItem],
        epochs: int,
        checkpoint: Path,
        title: str,
    ) -> None:
        """Train a student, or pick up where `checkpoint` left off."""

    @abstractmethod
    def count_draft_epochs(self, labelled: Sequence[LabelledItem]) -> int:
        """Return how long to train the first CNN, whose doubts choose what is labelled."""

    @abstractmethod
    def measure_entropy(self, student: Any, items: Sequence[Item]) -> numpy.ndarray:
        """Return how unsure a student is about each item as a whole."""

    @abstractmethod
    def compare(self, held_out: Sequence[Item]) -> dict[str, Any]:
        """Calibrate the student, and return its `agreement`: a `score` and its `measure`.

        Given development docs, add the scores of the `teacher` and the `student` on them.
        """

    def score_dev(self, teachers: Sequence[Doc]) -> dict[str, Any]:
        """Return both models' scores on any development docs, given the teacher's annotations."""
        if not self.dev:
            return {}
        pairs = zip(teachers, self.dev, strict=True)
        examples = [Example(doc, example.reference) for doc, example in pairs]
        return {"teacher": self.score_docs(examples), "student": self.nlp.evaluate(self.dev)}

    def score_docs(self, examples: Sequence[Example]) -> dict[str, Any]:
        """Return the scores of annotations that are already made."""
        return self.student.score(examples)

    @abstractmethod
    def run_teacher(self, items: Sequence[Item]) -> Any:
        """Return the teacher's answers, without the cache."""

    def run_student(self, items: Sequence[Item]) -> Any:
        """Return the student's answers."""
        return list(self.nlp.pipe(items))  # type: ignore[arg-type]

    @abstractmethod
    def describe_student(self) -> list[Any]:
        """Return all that decides the student's weights but its config, items and teacher."""

    def _choose(self, items: list[Item], gold: list[LabelledItem]) -> list[Item]:
        """Return the items if they fit the budget, and else those that a first CNN doubts."""
        budget = self.settings.budget
        if sum(map(count_words, items)) <= budget:
            return items
        blind: list[Item] = []
        if not gold:
            blind = choose_passages(items, numpy.ones(len(items)), int(_BLIND_SHARE * budget))
            drawn = set(blind)
            items = [item for item in items if item not in drawn]
            budget -= sum(map(count_words, blind))
        if not items or budget <= 0:
            return blind
        name = self._name(blind, items)

        def measure() -> list[numpy.ndarray]:
            draft, labelled = self.student, gold or self._label_all(blind)
            if epochs := self.count_draft_epochs(labelled):
                draft = copy.copy(draft)
                draft.model = copy.deepcopy(draft.model)
                checkpoint = self.cache / f"draft-{name}.pt"
                self.teach(draft, labelled, epochs, checkpoint, "Training a first CNN")
            shards = tqdm(list(in_shards(items, _SHARD_WORDS // 2)), "Choosing what to label")
            entropies = numpy.concatenate([self.measure_entropy(draft, part) for part in shards])
            return [entropies / (numpy.array(list(map(count_words, items))) + _OVERHEAD)]

        (uncertainties,) = cached(self.cache / f"uncertainties-{name}.pt", measure)
        return blind + choose_passages(items, uncertainties, budget)

    def _label_all(self, items: Sequence[Item]) -> list[LabelledItem]:
        labelled: list[LabelledItem] = []
        total = sum(map(count_words, items))
        with tqdm(desc="Labelling", total=total, unit=" words", smoothing=0.5) as progress:
            for shard in in_shards(items, _SHARD_WORDS):
                labelled += self.label(shard)
                progress.update(sum(map(count_words, shard)))
        return labelled

    def _measure_speed(self, seen: Sequence[Item], held_out: Sequence[Item]) -> dict[str, float]:
        """Return both models' words a second from raw text, on one thread or on the GPU.

        The teacher reads the items of middling length, so that it spends nothing on padding.
        """
        clock = time.process_time if get_torch_default_device().type == "cpu" else time.perf_counter

        def measure(run: Callable[[Sequence[Item]], Any], items: Sequence[Item]) -> float:
            start = clock()
            run(items)
            return sum(map(count_words, items)) / max(clock() - start, 1e-6)

        by_length = sorted(held_out, key=count_words)
        typical = next(in_shards(by_length[len(by_length) // 2 :], _TIMED_WORDS))
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            self.run_student(next(in_shards(seen, _WARM_UP_WORDS), []))
            return {
                "teacher": measure(self.run_teacher, typical),
                "student": measure(self.run_student, held_out),
            }
        finally:
            torch.set_num_threads(threads)

    def _name(self, *inputs: Any) -> str:
        config = self.nlp.config.interpolate()
        sections = [config[name] for name in ("nlp", "components", "training", "initialize")]
        return fingerprint(self.teacher_fingerprint, sections, self.describe_student(), *inputs)
