"""Distilling `cnn_aspect`: from nothing on a user's labels, or from the bundled model on ours."""

import copy
import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.training import Example

from ...annotations import Annotation, score_aspects
from ...corpora.judgements import read_compact, to_doc
from ...models.aspects.architecture import get_batch_type
from ...models.aspects.loss import to_probabilities
from ...models.embedding.spelling import normalize, shorten
from ...pipeline.aspects.finder import AspectFinder
from ...text.tokenizer import make_doc
from ...text.words import fold_word
from ..distill import TEACHER_EPOCHS, Distillation
from ..selection import entropy
from ..student import train_student
from ..teacher import Teacher
from ..transfer import Passage, cut_passages, label_passages, make_gold_passages
from ..variations import vary
from ..vocabulary import Vocabulary, build_vocabulary, read_general_vectors

REFINING_RATE = 1.5e-3
"""The learning rate of a student that is already trained."""

_DRAFT_EPOCHS = 5
_DOUBT_WEIGHTS = (1.0, 0.3, 2.0)  # Terms, opinions (whose edges are always debatable) and polarity.
_MOST_VARIED = 50_000  # Raw passages from which variations are made.


class AspectDistillation(Distillation[str, Passage]):
    """The student learns the teacher's probabilities and token vectors, and takes on its words."""

    default_epochs = 10
    default_teacher_epochs = TEACHER_EPOCHS

    def __init__(self, *arguments: Any, related: Sequence[Example] = (), **options: Any) -> None:
        """Also take docs labelled under other conventions, which the teacher reads first."""
        super().__init__(*arguments, **options)
        self.related, key = related, self.student.spans_key
        if self.dev and not any(example.reference.spans.get(key) for example in self.dev):
            raise ValueError(f"The development docs have no spans in doc.spans[{key!r}].")

    def prepare_teacher(self) -> None:
        """Give the student its labels, and tune an encoder with the same ones."""
        self._start_student()
        settings, cache = self.settings, self.cache
        teacher = Teacher(self.nlp, settings.teacher, self.student, bfloat16=settings.bfloat16)
        if self.related:
            teacher.train(self.related, 1, cache, "Tuning the teacher on related data")
        epochs = settings.teacher_epochs or self.default_teacher_epochs
        teacher.train(self.train, epochs, cache, "Tuning the teacher")
        teacher.finish_training([example.text for example in self.train], cache)
        self.teacher, self.teacher_fingerprint = teacher, teacher.fingerprint

    def prepare_items(self, raw: Sequence[str]) -> list[str]:
        """Cut rewordings of the labelled docs, and then the raw text, into passages.

        If all fit the budget, text that is later added at the end leaves earlier labels in use.
        """
        references = [example.reference for example in self.train]
        count = self.settings.variations * len(references)
        return list(cut_passages([*vary(references, self.student.spans_key, count), *raw]))

    def prepare_student(self, items: Sequence[str]) -> list[Passage]:
        """Choose the student's words."""
        texts, model = [*items, *(example.text for example in self.train)], self.student.model
        self.vocabulary = build_vocabulary(self.nlp, model, self.teacher, texts, self.cache)
        return make_gold_passages(self.student, self.train)

    def label(self, items: Sequence[str]) -> list[Passage]:
        """Return the passages with the teacher's probabilities and hints."""
        return label_passages(self.teacher, items, self.cache)

    def teach(
        self, student: Any, labelled: Sequence[Passage], epochs: int, checkpoint: Path, title: str
    ) -> None:
        """Train with typos and hints."""
        train_student(student, self.vocabulary, labelled, epochs, checkpoint, title)

    def count_draft_epochs(self, labelled: Sequence[Passage]) -> int:
        """Give the same number to any corpus."""
        return _DRAFT_EPOCHS

    def measure_entropy(self, student: Any, items: Sequence[str]) -> numpy.ndarray:
        """Return the weighted entropy of each passage's terms, opinions and polarities."""
        batch = get_batch_type(student.model).from_texts(self.nlp, items)
        scores, spans = student.model.predict((batch, None))
        passage_of_row = numpy.arange(len(items)).repeat(batch.lengths)
        heads = zip(
            to_probabilities(student.model, scores)[:3],
            (passage_of_row, passage_of_row, passage_of_row[spans[:, 0]]),
            _DOUBT_WEIGHTS,
            strict=True,
        )
        return numpy.sum(
            [weight * numpy.bincount(rows, entropy(p), len(items)) for p, rows, weight in heads], 0
        )

    def run_teacher(self, items: Sequence[str]) -> list[Annotation]:
        """Return the teacher's annotations."""
        return self.teacher.find(items)

    def compare(self, held_out: Sequence[str]) -> dict[str, Any]:
        """Compare the terms and their polarity."""
        if self.dev:
            self.student.calibrate(self.dev)
        docs = self._annotate(held_out)
        return {"agreement": self._agree(self.student, docs), **self.score_dev(docs)}

    def score_docs(self, examples: Sequence[Example]) -> dict[str, Any]:
        """Return the scores that need no model."""
        return score_aspects(examples, spans_key=self.student.spans_key)

    def describe_student(self) -> list[Any]:
        """Return the student's words. The teacher's fingerprint covers the labelled docs."""
        return self.vocabulary.words

    def _start_student(self) -> None:
        examples = [*self.train, *self.related]
        self.student.initialize(lambda: examples, nlp=self.nlp, fine_tune=False)

    def _annotate(self, texts: Sequence[str]) -> list[Doc]:
        docs = [make_doc(self.nlp, text) for text in texts]
        self.teacher.pipe.set_annotations(docs, self.run_teacher(texts))
        return docs

    def _score(self, finder: AspectFinder, references: Sequence[Doc]) -> dict[str, Any]:
        docs = finder.pipe(make_doc(self.nlp, doc.text) for doc in references)
        return self.score_docs(list(map(Example, docs, references)))

    def _agree(self, finder: AspectFinder, teachers: Sequence[Doc]) -> dict[str, Any]:
        score = self._score(finder, teachers)[f"spans_{finder.spans_key}_f"]
        return {"score": score, "measure": "F1 of the terms with their polarity"}


class DomainDistillation(AspectDistillation):
    """Adapts the bundled model to raw text, through a teacher that learns the bundle's labels."""

    default_epochs = 3
    default_teacher_epochs = 1

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Read the bundle's labelled texts."""
        super().__init__(*arguments, **options)
        bundle = self.student.bundle
        if not (bundle and bundle.has_labels):
            raise ValueError(
                f"No labelled aspects ship for {self.nlp.lang!r}, only for 'en'. Pass your own as "
                "--train and --dev."
            )
        if not self.student.fits_bundle:
            raise ValueError(
                "Without --train, the student starts from the bundled model, whose architecture "
                "is not the config's. Leave out --config."
            )
        rows = bundle.read_labels()
        self.train, self._other_trades = (self._read(rows[split]) for split in ("train", "dev"))

    def prepare_items(self, raw: Sequence[str]) -> list[str]:
        """Cut up the raw text, and reword it by the terms that the bundled model finds there."""
        passages = list(cut_passages(raw))

        def reword() -> Iterable[str]:
            docs = list(self.nlp.pipe(islice(passages, _MOST_VARIED)))
            yield from vary(docs, self.student.spans_key, self.settings.variations * len(docs))

        return self.fill_budget(passages, reword())

    def prepare_student(self, items: Sequence[str]) -> list[Passage]:
        """Keep the bundled model's words."""
        gold = make_gold_passages(self.student, self.train)
        words = Counter(word for passage in gold for word in passage.words)
        for text in items:
            words.update(get_batch_type(self.student.model).from_texts(self.nlp, [text]).words)
        self.vocabulary = read_vocabulary(self.student, words)
        return gold

    def teach(
        self, student: Any, labelled: Sequence[Passage], epochs: int, checkpoint: Path, title: str
    ) -> None:
        """Train at a low rate."""
        train_student(student, self.vocabulary, labelled, epochs, checkpoint, title, REFINING_RATE)

    def count_draft_epochs(self, labelled: Sequence[Passage]) -> int:
        """Ask the bundled model itself what it doubts."""
        return 0

    def compare(self, held_out: Sequence[str]) -> dict[str, Any]:
        """Also score the bundled model: on the development docs, or else on the bundle's own."""
        docs = self._annotate(held_out)
        self.dev = self.dev or self._other_trades
        self.student.calibrate(self.dev)
        texts, key = self.to_items(self.dev), self.student.spans_key
        agreement = self._agree(self.student, docs)
        agreement["bundled"] = self._agree(self._bundled, docs)["score"]
        scores = {
            "agreement": agreement,
            **self.score_dev(docs if texts == list(held_out) else self._annotate(texts)),
            "bundled": self._score(self._bundled, [example.reference for example in self.dev]),
        }
        theirs, ours = (scores[who][f"{key}_polar_f"] or 0 for who in ("teacher", "bundled"))
        if theirs < ours:
            self.say(
                f"The teacher scores an opinion F1 of {100 * theirs:.1f}, and the bundled model "
                f"{100 * ours:.1f}. Check on your own texts that the student is the better one."
            )
        return scores

    def describe_student(self) -> list[Any]:
        """Add the weights that it starts from."""
        return [*self.vocabulary.words, hashlib.sha256(self.vocabulary.rows.data).hexdigest()]

    def _start_student(self) -> None:
        self.student.load_bundled()
        self._bundled = copy.copy(self.student)
        self._bundled.model, self._bundled.cfg = copy.deepcopy(
            (self.student.model, self.student.cfg)
        )

    def _read(self, rows: Iterable[Sequence[Any]]) -> list[Example]:
        docs = (to_doc(self.nlp, read_compact(*row), self.student.spans_key) for row in rows)
        return [Example(doc, doc) for doc in docs]


def read_vocabulary(student: AspectFinder, typed: Counter[str]) -> Vocabulary:
    """Return a trained English model's words and rows, the commonest of the `typed` ones first."""
    lookup = student.model.get_ref("tok2vec").get_ref("embed")
    counts: Counter[str] = Counter()
    for word, count in typed.items():
        counts[normalize(shorten(fold_word(word)))] += count
    known = lookup.attrs["vocabulary"].split("\0")
    order = sorted(range(len(known)), key=lambda row: -counts[known[row]])
    table = lookup.ops.to_numpy(lookup.layers[0].get_param("E"))
    words, rows = [known[i] for i in order], table[-len(known) :][order]
    features = numpy.hstack([read_general_vectors(words), rows / rows.std()])
    return Vocabulary(words, numpy.array([counts[word] for word in words]), rows, features)
