"""The transfer set: raw text with the teacher's answers, cached a shard at a time."""

import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.util import minibatch
from tqdm import tqdm

from ..models.aspect import Scores
from ..models.aspect_loss import Targets, split_targets
from .cache import cached, fingerprint
from .teacher import Teacher

SHARD_PASSAGES = 2000

_PASSAGE_TOKENS = (1, 1, 12, 24)  # A passage ends with the first sentence to reach one of these.
_LONGEST_PASSAGE = 200


class Passage(NamedTuple):
    """A sentence or a few, and what the student should make of them."""

    words: list[str]
    targets: Targets
    hints: numpy.ndarray
    """(tokens, HINT_WIDTH): all zero where the teacher gave none."""


def cut(nlp: Language, texts: Iterable[str]) -> Iterator[str]:
    """Cut texts between sentences: a transformer is fastest on short text."""
    rng, sentencizer = random.Random(0), Sentencizer()
    for text in texts:
        doc, start = sentencizer(nlp.make_doc(text)), 0
        for sentence in doc.sents:
            if sentence.end - start >= rng.choice(_PASSAGE_TOKENS) or sentence.end == len(doc):
                for low in range(start, sentence.end, _LONGEST_PASSAGE):
                    span = doc[low : min(low + _LONGEST_PASSAGE, sentence.end)]
                    if passage := text[span.start_char : span.end_char].strip():
                        yield passage
                start = sentence.end


def label(nlp: Language, teacher: Teacher, texts: Sequence[str], cache: Path) -> list[Passage]:
    """Have the teacher label short texts, or read its labels from `cache`."""
    passages: list[Passage] = []
    with tqdm(desc="Labelling", total=len(texts), unit=" passages", smoothing=0.5) as progress:
        for shard in minibatch(texts, SHARD_PASSAGES):
            passages += _label_shard(nlp, teacher, shard, cache)
            progress.update(len(shard))
    return passages


def _label_shard(nlp: Language, teacher: Teacher, texts: list[str], cache: Path) -> list[Passage]:
    docs = [nlp.make_doc(text) for text in texts]
    words = [[sys.intern(token.text) for token in doc] for doc in docs]

    def compute() -> list[numpy.ndarray]:
        targets, hints = teacher.label(docs)
        return [targets.spans, *(own.astype("float16") for own in (hints, *targets.truths))]

    name = fingerprint(teacher.fingerprint, texts, words)
    spans, hints, *truths = cached(cache / f"labels-{name}.pt", compute)
    lengths = numpy.array([len(doc) for doc in docs])
    parts = split_targets(Targets(spans, Scores(*truths)), lengths)
    return list(map(Passage, words, parts, numpy.split(hints, lengths.cumsum()[:-1])))
