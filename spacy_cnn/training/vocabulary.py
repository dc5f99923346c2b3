"""Choosing the student's words, and gathering what is already known of each."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Model

from ..bundles import BUNDLES
from ..models.aspects.architecture import get_batch_type
from ..models.embedding.spelling import normalize, shorten
from ..models.embedding.vectors import unpack
from ..text.language import ENGLISH
from ..text.token_batches import TextWords
from ..text.words import fold_word
from .cache import cached, fingerprint
from .hints import fit_projection, project
from .teacher import Teacher

_WORDS = 64_000
_GENERAL_WORDS = 60_000  # The commonest of those that have a bundled vector.
_LEAST_COUNT = 4
_ROW_LENGTH = 5.0
_TEACHER_FEATURES = 224


class Vocabulary(NamedTuple):
    """The words that get a row of the student's table. Those in the training text come first."""

    words: list[str]
    counts: numpy.ndarray
    """(words,): how often each is in the training text."""
    rows: numpy.ndarray
    """(words, width): the teacher's vectors, reduced by PCA."""
    features: numpy.ndarray
    """(words, features): more of the teacher's components, and any bundled word vectors."""


def build_vocabulary(
    nlp: Language, model: Model, teacher: Teacher, texts: Iterable[str], cache: Path
) -> Vocabulary:
    """Take the texts' common words, then the teacher's, then the language's."""

    def norms(words: Iterable[str]) -> list[str]:
        forms = map(fold_word, words) if get_batch_type(model) is TextWords else words
        return [normalize(shorten(form)) for form in forms]

    typed: Counter[str] = Counter()
    for part in minibatch(texts, 1000):
        typed.update(get_batch_type(model).from_texts(nlp, part).words)
    counts: Counter[str] = Counter()
    for word, count in zip(norms(typed), typed.values(), strict=True):
        counts[word] += count
    vectors = BUNDLES[ENGLISH].read_word_vectors() if nlp.lang == ENGLISH else None
    general = vectors["words"].split("\0") if vectors else []
    common = [word for word, count in counts.most_common() if count >= _LEAST_COUNT]
    known = filter(str.isalpha, [*teacher.transformer.whole_words(), *general[:_GENERAL_WORDS]])
    candidates = dict.fromkeys([*common, *norms(known)])
    usable = (word for word in candidates if word and "\0" not in word)
    words = sorted(islice(usable, _WORDS), key=lambda word: -counts[word])
    width = model.get_ref("tok2vec").get_dim("nO")

    def read_words() -> list[numpy.ndarray]:
        states = teacher.transformer.embed_words(words)
        return [project(states, fit_projection(states, _TEACHER_FEATURES))]

    (features,) = cached(cache / f"words-{fingerprint(teacher.fingerprint, words)}.pt", read_words)
    rows = numpy.pad(features[:, :width], ((0, 0), (0, max(width - features.shape[1], 0))))
    rows = rows * (_ROW_LENGTH / width**0.5 / rows.std())
    if vectors:
        features = numpy.hstack([features, read_general_vectors(words, vectors)])
    return Vocabulary(words, numpy.array([counts[word] for word in words]), rows, features)


def read_general_vectors(words: list[str], vectors: dict[str, Any] | None = None) -> numpy.ndarray:
    """Return English words' bundled vectors with a variance of 1, or zeros where there are none.

    Pass the bundle's `vectors` if they are read already.
    """
    vectors = vectors or BUNDLES[ENGLISH].read_word_vectors()
    row_of = {word: row for row, word in enumerate(vectors["words"].split("\0"))}
    found = numpy.array([row_of.get(word, -1) for word in words])
    V = unpack(vectors["codes"][found], vectors["centres"])
    return V * ((found >= 0) / (V.std(1) + 1e-8))[:, None]
