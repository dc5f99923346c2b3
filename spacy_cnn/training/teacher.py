"""The teacher of aspects: `cnn_aspect` with a transformer for its encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model, fix_random_seed

from ..annotations import Annotation
from ..layers import AspectCNN, Window
from ..layers.aspect_cnn import slot_rows
from ..layers.bridge import Array
from ..models.aspects.architecture import (
    Scores,
    build_aspect_model,
    build_aspect_model_v2,
    count_signals,
    get_batch_type,
)
from ..models.aspects.loss import Targets, join_targets, split_targets, to_probabilities
from ..pipeline.aspects.finder import AspectFinder
from ..text.token_batches import TokenBatch
from .cache import cached, describe, fingerprint
from .hints import HINT_WIDTH, fit_projection, project, tapped
from .loop import fit
from .transformer import (
    DROPOUT,
    ENCODER_LEARN_RATE,
    HEAD_LEARN_RATE,
    Transformer,
    group_by_length,
    plan_tuning,
)

_SAMPLE_TEXTS = 500


class Teacher:
    """Learns from labelled docs, then labels raw text with probabilities."""

    def __init__(self, nlp: Language, name: str, student: AspectFinder, *, bfloat16: bool) -> None:
        """Put fresh heads, like the student's and with its labels, on a Hugging Face encoder."""
        fix_random_seed(0)
        self.nlp = nlp
        self.transformer = Transformer(name, bfloat16=bfloat16)
        self._reach = student.model.get_ref("polarity").attrs["reach"]
        layers = [
            self.transformer.as_encoder(get_batch_type(student.model)),
            Window(nH=256, window_size=0),
            Window(nH=256, window_size=0),
            AspectCNN(nH=128, window_size=0, reach=self._reach),
        ]
        if count_signals(student.model):
            model = build_aspect_model_v2(*layers, Window(nH=128, window_size=0))  # type: ignore[call-arg]
        else:
            model = build_aspect_model(*layers)
        self.pipe = AspectFinder(nlp.vocab, model, "teacher", spans_key=student.spans_key)
        self.pipe.start_afresh(student.cfg["labels"], student.cfg["opinion_labels"], [])
        self.fingerprint = fingerprint(
            self.transformer.digest(), self.pipe.cfg, self._reach, count_signals(model)
        )

    def train(self, examples: Sequence[Example], epochs: int, cache: Path, title: str) -> None:
        """Tune the encoder and heads, or pick up where the same tuning stopped in `cache`."""
        counts = self.transformer.count_pieces([example.text for example in examples])

        def learn(indices: list[int]) -> float:
            batch = self.pipe.make_batch([examples[i].predicted for i in indices])
            targets = self.pipe.get_targets(batch, [examples[i].reference for i in indices])
            return self.pipe.learn(batch, targets, sentence_level=False) / batch.lengths.sum()

        self.fingerprint = fingerprint(self.fingerprint, describe(examples), epochs)
        checkpoint = cache / f"teacher-{self.fingerprint}.pt"
        encoder = {"params": self.transformer.parameters(), "lr": ENCODER_LEARN_RATE}
        fit(
            self.pipe.model,
            plan_tuning(counts, epochs),
            learn,
            checkpoint,
            title=title,
            learn_rate=HEAD_LEARN_RATE,
            dropout=DROPOUT,
            extra=[encoder],
        )
        # Tuning again can end in other weights, which must not inherit these ones' labels.
        self.fingerprint = fingerprint(self.fingerprint, self.transformer.digest())

    def finish_training(self, texts: Sequence[str], cache: Path) -> None:
        """Freeze the teacher, and find on a sample of texts how to reduce its vectors to hints."""
        self.transformer.finish_training()
        sample = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
        (self._projection,) = cached(
            cache / f"hints-{self.fingerprint}.pt",
            lambda: [fit_projection(self._predict(sample)[1], HINT_WIDTH)],
        )

    def find(self, texts: Sequence[str]) -> list[Annotation]:
        """Return the teacher's annotation of each text."""
        annotations = [Annotation([], [] if self.pipe.cfg["opinion_labels"] else None)] * len(texts)
        for indices, batch in self._make_batches(texts):
            for i, annotation in zip(indices, self.pipe.find(batch), strict=True):
                annotations[i] = annotation
        return annotations

    def label(self, texts: Sequence[str]) -> tuple[Targets, numpy.ndarray]:
        """Return the teacher's probabilities and hints for the texts' tokens, laid end to end."""
        targets, vectors = self._predict(texts)
        return targets, project(vectors, self._projection)

    def _predict(self, texts: Sequence[str]) -> tuple[Targets, numpy.ndarray]:
        """Return the probabilities and the encoder's vectors."""
        model = self.pipe.model
        targets: dict[int, Targets] = {}
        vectors: dict[int, numpy.ndarray] = {}
        outputs: list[Array] = []
        for indices, batch in self._make_batches(texts):
            with tapped(model, outputs.append):
                scores, spans = model.predict((batch, None))
            truths = to_truths(model, scores, spans, batch.lengths)
            parts = numpy.split(model.ops.to_numpy(outputs.pop()), batch.lengths.cumsum()[:-1])
            vectors.update(zip(indices, parts, strict=True))
            targets.update(
                zip(indices, split_targets(Targets(spans, truths), batch.lengths), strict=True)
            )
        order = sorted(targets)
        return join_targets([targets[i] for i in order]), numpy.vstack([vectors[i] for i in order])

    def _make_batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], TokenBatch]]:
        """Yield the indices and the tokens of non-empty texts of like length."""
        batch_type = get_batch_type(self.pipe.model)
        for indices in group_by_length(self.transformer.count_pieces(texts)):
            yield indices, batch_type.from_texts(self.nlp, [texts[i] for i in indices])


def to_truths(model: Model, scores: Scores, spans: numpy.ndarray, lengths: numpy.ndarray) -> Scores:
    """Turn a model's scores on some passages into a student's targets."""
    truths = to_probabilities(model, scores)
    # The student reads passages strung together, and must not link one to the next.
    truths.links[slot_rows(spans, lengths, model.get_ref("polarity").attrs["reach"]) < 0] = 0
    return truths
