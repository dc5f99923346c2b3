"""The teacher: `cnn_aspect` with a transformer for its encoder."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed

from ..annotations import score_aspects
from ..layers import AspectCNN, Window
from ..layers.aspect_cnn import slot_rows
from ..layers.bridge import Array
from ..models import build_aspect_model
from ..models.aspect_loss import Targets, join_targets, split_targets, to_probabilities
from ..pipeline import AspectFinder
from .cache import cached, describe, fingerprint
from .hints import HINT_WIDTH, fit_projection, project, tapped
from .loop import fit
from .transformer import Transformer

_TRAINING_WORDS = 700
_LABELLING_PIECES = 1200
_SAMPLE_DOCS = 500


class Teacher:
    """Learns from labelled docs, then labels raw text with probabilities."""

    def __init__(self, nlp: Language, name: str, student: AspectFinder, *, bfloat16: bool) -> None:
        """Put fresh heads, with the student's labels and reach, on a Hugging Face encoder."""
        fix_random_seed(0)
        self.transformer = Transformer(name, bfloat16=bfloat16)
        self._reach = student.model.get_ref("polarity").attrs["reach"]
        model = build_aspect_model(
            self.transformer.as_tok2vec(),
            Window(nH=256, window_size=0),
            Window(nH=256, window_size=0),
            AspectCNN(nH=128, window_size=0, reach=self._reach),
        )
        self.pipe = AspectFinder(
            nlp.vocab, model, "teacher", spans_key=student.spans_key, scorer=score_aspects
        )
        self.pipe.start_afresh(student.cfg["labels"], student.cfg["opinion_labels"], [])
        self.fingerprint = fingerprint(self.transformer.digest(), self.pipe.cfg, self._reach)

    def train(self, examples: Sequence[Example], epochs: int, cache: Path, title: str) -> None:
        """Tune the encoder and heads, or pick up where the same tuning stopped in `cache`."""
        rng, plan = random.Random(0), []
        for _ in range(epochs):
            # Lengths are blurred so that each epoch has other batches, with little padding still.
            sizes = [len(example.predicted) * rng.uniform(1, 1.15) for example in examples]
            batches = list(_by_length(sizes, _TRAINING_WORDS))
            plan += rng.sample(batches, len(batches))

        def learn(indices: list[int]) -> float:
            batch = [examples[i] for i in indices]
            docs, targets = [example.predicted for example in batch], self.pipe.get_targets(batch)
            return self.pipe.learn(docs, targets, sentence_level=False) / sum(map(len, docs))

        self.fingerprint = fingerprint(self.fingerprint, describe(examples), epochs)
        checkpoint = cache / f"teacher-{self.fingerprint}.pt"
        encoder = {"params": self.transformer.parameters(), "lr": 6e-5}
        fit(
            self.pipe.model,
            plan,
            learn,
            checkpoint,
            title=title,
            learn_rate=1e-3,
            dropout=0.1,
            extra=[encoder],
        )
        # Tuning again can end in other weights, which must not inherit these ones' labels.
        self.fingerprint = fingerprint(self.fingerprint, self.transformer.digest())

    def finish_training(self, docs: Sequence[Doc], cache: Path) -> None:
        """Freeze the teacher, and find on a sample of docs how to reduce its vectors to hints."""
        self.transformer.finish_training()
        sample = [doc for doc in docs[:: len(docs) // _SAMPLE_DOCS + 1] if len(doc)]
        (self._projection,) = cached(
            cache / f"hints-{self.fingerprint}.pt",
            lambda: [fit_projection(self._read(sample)[1], HINT_WIDTH)],
        )

    def score(self, examples: Sequence[Example]) -> dict:
        """Return the teacher's scores on annotated examples."""
        examples = [Example(example.predicted.copy(), example.reference) for example in examples]
        for batch in self._batches([example.predicted for example in examples]):
            docs = list(batch.values())
            self.pipe.set_annotations(docs, self.pipe.predict(docs))
        return score_aspects(examples, spans_key=self.pipe.spans_key)

    def label(self, docs: Sequence[Doc]) -> tuple[Targets, numpy.ndarray]:
        """Return the teacher's probabilities and hints for non-empty docs, laid end to end."""
        targets, vectors = self._read(docs)
        return targets, project(vectors, self._projection)

    def _read(self, docs: Sequence[Doc]) -> tuple[Targets, numpy.ndarray]:
        model = self.pipe.model
        results: dict[int, tuple[Targets, numpy.ndarray]] = {}
        heard: list[Array] = []
        for batch in self._batches(docs):
            lengths = numpy.array([len(doc) for doc in batch.values()])
            with tapped(model, heard.append):
                scores, spans = model.predict((list(batch.values()), None))
            truths = to_probabilities(model, scores)
            # The student reads passages strung together, and must not link one to the next.
            truths.links[slot_rows(spans, lengths, self._reach) < 0] = 0
            targets = split_targets(Targets(spans, truths), lengths)
            vectors = numpy.split(model.ops.to_numpy(heard.pop()), lengths.cumsum()[:-1])
            results.update(zip(batch, zip(targets, vectors, strict=True), strict=True))
        ordered = [results[i] for i in range(len(docs))]
        return join_targets([own for own, _ in ordered]), numpy.vstack([own for _, own in ordered])

    def _batches(self, docs: Sequence[Doc]) -> Iterator[dict[int, Doc]]:
        """Group the non-empty docs, each under its index, by their number of word pieces."""
        counts = self.transformer.count_pieces([doc.text for doc in docs])
        sizes = [count if len(doc) else 0 for count, doc in zip(counts, docs, strict=True)]
        return ({i: docs[i] for i in own} for own in _by_length(sizes, _LABELLING_PIECES))


def _by_length(sizes: Sequence[float], words: int) -> Iterator[list[int]]:
    """Group the indices of non-empty docs of like size, about `words` words a group."""
    batch: list[int] = []
    for i in sorted((i for i, size in enumerate(sizes) if size), key=sizes.__getitem__):
        batch.append(i)
        if len(batch) * sizes[i] >= words:
            yield batch
            batch = []
    if batch:
        yield batch
