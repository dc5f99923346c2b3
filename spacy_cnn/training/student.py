"""Training the aspect CNN on the transfer set."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy
import torch
from thinc.util import get_torch_default_device

from ..layers.bridge import Array, as_array, as_tensor
from ..models.aspects.architecture import get_batch_type
from ..models.aspects.loss import join_targets
from ..pipeline.aspects.finder import AspectFinder
from ..text.token_batches import TokenBatch
from .hints import HINT_WIDTH, tapped
from .loop import fit, shuffle_batches
from .noise import add_noise
from .transfer import Passage
from .vocabulary import Vocabulary
from .word_map import WordMap

_BATCH_WORDS = 4000
_LEAST_STEPS_AN_EPOCH = 100  # A small corpus gets smaller batches, not fewer steps.
_JOINING = 0.55
_HINT_WEIGHT = 3.0
_LEARN_RATE = 6e-3
_MAP_LEARN_RATE = 6e-4
_DROPOUT = 0.05


def train_student(
    student: AspectFinder,
    vocabulary: Vocabulary,
    passages: Sequence[Passage],
    epochs: int,
    checkpoint: Path,
    title: str,
    learn_rate: float = _LEARN_RATE,
) -> None:
    """Train on the passages, alone and strung into longer texts, since users pass both."""
    words = sum(len(passage.words) for passage in passages)
    plan = shuffle_batches(len(passages), max(words // _BATCH_WORDS, _LEAST_STEPS_AN_EPOCH), epochs)
    width = student.model.get_ref("tok2vec").get_dim("nO")
    reader = torch.nn.Linear(width, HINT_WIDTH, device=get_torch_default_device())
    word_map = WordMap(student.model, vocabulary).to(get_torch_default_device())

    def learn(indices: numpy.ndarray) -> float:
        batch = [passages[i] for i in indices]
        hints = numpy.concatenate([passage.hints for passage in batch])

        def follow_hints(vectors: Array) -> Array:
            X = as_tensor(vectors).requires_grad_()
            wanted = torch.from_numpy(hints).to(X)
            errors = (reader(X) - wanted).square().mean(1)
            (_HINT_WEIGHT * errors[wanted.any(1)].sum()).backward()
            assert X.grad is not None
            return as_array(X.grad, student.model)

        tokens = make_noisy_batch(student, batch, random.Random(indices.tobytes()))
        targets = join_targets([passage.targets for passage in batch])
        with tapped(student.model, follow_hints), word_map.applied(tokens.words):
            return student.learn(tokens, targets, sentence_level=False) / len(hints)

    extra = [
        {"params": list(reader.parameters()), "lr": learn_rate},
        {"params": list(word_map.parameters()), "lr": _MAP_LEARN_RATE},
    ]
    fit(
        student.model,
        plan,
        learn,
        checkpoint,
        title=title,
        learn_rate=learn_rate,
        dropout=_DROPOUT,
        muon=True,
        extra=extra,
    )
    word_map.write_table()


def make_noisy_batch(
    student: AspectFinder, passages: list[Passage], rng: random.Random
) -> TokenBatch:
    """Add typos, and let some passages that end a sentence run on into the next."""
    texts: list[list[str]] = []
    for passage in passages:
        words = add_noise(passage.words, passage.targets.spans.tolist(), rng)
        if texts and texts[-1][-1][0] in ".!?。\n" and rng.random() < _JOINING:
            texts[-1] += words
        else:
            texts.append(words)
    return get_batch_type(student.model).from_words(student.vocab, texts)
