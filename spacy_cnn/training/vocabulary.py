"""Starting the student's lookup table from what the teacher knows of each word."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Model

from ..models.aspects.architecture import get_batch_type
from ..models.embedding.spelling import normalize, shorten
from ..models.embedding.word_lookup import set_vocabulary
from ..text.token_batches import TextWords
from ..text.words import fold_word
from .cache import cached, fingerprint
from .hints import fit_projection, project
from .teacher import Teacher

_WORDS = 48_000
_LEAST_COUNT = 4
_ROW_LENGTH = 5.0


def start_table(
    nlp: Language, model: Model, teacher: Teacher, texts: Iterable[str], cache: Path
) -> None:
    """Give the texts' words, and the teacher's, their own rows: its vectors, reduced by PCA."""
    batch_type = get_batch_type(model)

    def norm(word: str) -> str:
        return normalize(shorten(fold_word(word) if batch_type is TextWords else word))

    typed: Counter[str] = Counter()
    for part in minibatch(texts, 1000):
        typed.update(batch_type.from_texts(nlp, part).words)
    counts: Counter[str] = Counter()
    for word, count in typed.items():
        counts[norm(word)] += count
    common = [word for word, count in counts.most_common() if count >= _LEAST_COUNT]
    known = map(norm, teacher.transformer.whole_words())
    usable = (word for word in dict.fromkeys([*common, *known]) if word and "\0" not in word)
    words = list(islice(usable, _WORDS))
    lookup = model.get_ref("tok2vec").get_ref("embed")
    width = lookup.get_dim("nO")

    def read_words() -> list[numpy.ndarray]:
        vectors = teacher.transformer.embed_words(words)
        return [project(vectors, fit_projection(vectors, width))]

    name = fingerprint(teacher.fingerprint, words, width)
    (table,) = cached(cache / f"table-{name}.pt", read_words)
    set_vocabulary(lookup, words, table * _ROW_LENGTH / width**0.5)
