"""Starting the student's lookup table from what the teacher knows of each word."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy
from spacy.attrs import ORTH
from spacy.language import Language
from thinc.api import Model

from ..models.lookup import set_vocabulary
from ..models.spelling import normalize, shorten
from .cache import cached, fingerprint
from .hints import fit_projection, project
from .teacher import Teacher

_WORDS = 42_000
_LEAST_COUNT = 4
_ROW_LENGTH = 5.0


def start_table(
    nlp: Language, model: Model, teacher: Teacher, texts: Iterable[str], cache: Path
) -> None:
    """Give the texts' words, and the teacher's, their own rows: its vectors, reduced by PCA."""
    keys = Counter(key for text in texts for key in nlp.make_doc(text).to_array(ORTH).tolist())
    counts: Counter[str] = Counter()
    for key, count in keys.items():
        counts[normalize(shorten(nlp.vocab.strings[key]))] += count
    common = [word for word, count in counts.most_common() if count >= _LEAST_COUNT]
    known = (normalize(shorten(word)) for word in teacher.transformer.whole_words())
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
