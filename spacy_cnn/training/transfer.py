"""The transfer set of aspects: passages of raw text, with the teacher's answers."""

import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy
from spacy.training import Example
from spacy.util import minibatch

from ..models.aspects.architecture import Scores, get_batch_type
from ..models.aspects.loss import Targets, split_targets
from ..pipeline.aspects.finder import AspectFinder
from ..text.token_batches import TextWords, TokenBatch
from .cache import cached, fingerprint
from .hints import HINT_WIDTH
from .teacher import Teacher


class Passage(NamedTuple):
    """A sentence or a few, and what the student should make of them."""

    words: list[str]
    targets: Targets
    hints: numpy.ndarray
    """(tokens, HINT_WIDTH): all zero where the teacher gave none."""


def cut_passages(texts: Iterable[str], sizes: Sequence[int] = (1, 8, 16, 32)) -> Iterator[str]:
    """Cut texts between sentences: a transformer is fastest on short text.

    A passage ends with the first sentence to reach a number of words that is drawn from `sizes`.
    """
    rng = random.Random(0)
    for part in minibatch(texts, 1000):
        batch = TextWords.from_texts(None, part)
        sentence_ends = iter(batch.sentence_lengths.cumsum().tolist())
        start = 0
        for text, text_end in zip(part, batch.lengths.cumsum().tolist(), strict=True):
            while start < text_end:
                least = min(start + rng.choice(sizes), text_end)
                end = next(end for end in sentence_ends if end >= least)
                if passage := text[batch.offsets[start, 0] : batch.offsets[end - 1, 1]].strip():
                    yield passage
                start = end


def make_passages(
    batch: TokenBatch, targets: Targets, hints: numpy.ndarray | None = None
) -> list[Passage]:
    """Take a batch apart, leaving out the texts that have no words."""
    if hints is None:
        hints = numpy.zeros((len(batch.words), HINT_WIDTH), "float16")
    words = list(map(sys.intern, batch.words))
    bounds = pairwise(accumulate(batch.lengths.tolist(), initial=0))
    return [
        Passage(words[start:end], part, hints[start:end])
        for (start, end), part in zip(bounds, split_targets(targets, batch.lengths), strict=True)
        if end > start
    ]


def make_gold_passages(student: AspectFinder, examples: Sequence[Example]) -> list[Passage]:
    """Make passages of labelled docs, which have no hints."""
    batch = student.make_batch([example.predicted for example in examples])
    targets = student.get_targets(batch, [example.reference for example in examples])
    return make_passages(batch, targets)


def label_passages(teacher: Teacher, texts: Sequence[str], cache: Path) -> list[Passage]:
    """Have the teacher label short texts, or read its labels from `cache`."""
    batch = get_batch_type(teacher.pipe.model).from_texts(teacher.nlp, texts)

    def compute() -> list[numpy.ndarray]:
        targets, hints = teacher.label(texts)
        return [targets.spans, *(array.astype("float16") for array in (hints, *targets.truths))]

    name = fingerprint(teacher.fingerprint, texts, batch.words)
    spans, hints, *truths = cached(cache / f"labels-{name}.pt", compute)
    return make_passages(batch, Targets(spans, Scores(*truths)), hints)
