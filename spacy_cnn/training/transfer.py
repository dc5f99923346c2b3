"""The transfer set: raw text with the teacher's probabilities, cached a shard at a time."""

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
import srsly
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..files.output import whole
from ..models.aspect import Scores
from ..models.aspect_loss import Targets, join_targets, split_targets
from .fingerprint import fingerprint
from .teacher import Teacher

_SHARD_TEXTS = 2000
_PASSAGE_TOKENS = (1, 12, 24)  # A passage ends with the first sentence that reaches one of these.


class Passage(NamedTuple):
    """A sentence or a few, and what the student should make of them."""

    words: list[str]
    targets: Targets


def label_texts(
    nlp: Language, teacher: Teacher, texts: Sequence[str], cache: Path, title: str
) -> list[Passage]:
    """Cut texts into passages and have the teacher label them, or read its labels from `cache`."""
    passages: list[Passage] = []
    with tqdm(desc=title, total=len(texts), unit=" texts", smoothing=0.5) as progress:
        for shard in minibatch(texts, _SHARD_TEXTS):
            path = cache / f"labels-{fingerprint(teacher.fingerprint, shard)}.msgpack"
            if not path.exists():
                _write_shard(path, nlp, teacher, shard)
            passages += _read_shard(path)
            progress.update(len(shard))
    return passages


def _write_shard(path: Path, nlp: Language, teacher: Teacher, texts: list[str]) -> None:
    rng, sentencizer = random.Random(0), Sentencizer()
    docs = [passage for text in texts for passage in _cut(sentencizer(nlp.make_doc(text)), rng)]
    targets = join_targets(teacher.label(docs))
    shard = {
        "words": [[token.text for token in doc] for doc in docs],
        "spans": targets.spans,
        "truths": [truth.astype("float16") for truth in targets.truths],
    }
    with whole(path) as draft:
        srsly.write_msgpack(draft, shard)


def _read_shard(path: Path) -> list[Passage]:
    shard: dict = srsly.read_msgpack(path)  # type: ignore[assignment]
    words = [list(map(sys.intern, own)) for own in shard["words"]]
    parts = split_targets(
        Targets(shard["spans"], Scores(*shard["truths"])), numpy.array([len(own) for own in words])
    )
    return list(map(Passage, words, parts))


def _cut(doc: Doc, rng: random.Random) -> list[Doc]:
    """Cut a doc between sentences: a transformer is fastest, and here most accurate, on short text."""
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    passages, start = [], 0
    for sentence in doc.sents:
        if sentence.end - start >= rng.choice(_PASSAGE_TOKENS) or sentence.end == len(doc):
            passages.append(
                Doc(doc.vocab, words[start : sentence.end], spaces[start : sentence.end])
            )
            start = sentence.end
    return passages
