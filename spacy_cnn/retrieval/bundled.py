"""The bundled sentence encoder, which searches where no ranker has been trained."""

import hashlib
from collections.abc import Iterable

import numpy
import spacy
import srsly
from spacy.tokens import Doc
from spacy.util import minibatch

from ..bundles import BUNDLES
from ..models.embedding.sentence_encoder import to_unit
from ..models.embedding.translated_encoder import load_encoder
from ..text.language import ENGLISH

_BATCH_SIZE = 1000
_PROBE = "The café’s Wi-Fi DIDN'T work for 24 hours, unfixably!! 👎"


class BundledRanker:
    """Gives an index what it needs of a `cnn_ranker`: a tokenizer, and vectors for texts."""

    def __init__(self) -> None:
        """Load the English encoder."""
        self.nlp = spacy.blank(ENGLISH)
        self._encode = load_encoder({ENGLISH: 1})

    def vectors(self, texts: Iterable[Doc], side: str = "candidate") -> numpy.ndarray:
        """Return a unit vector for each "candidate" or "query".

        A query loses its first dimension, vagueness, or a short one would find every vague text.
        """
        batches = minibatch((doc.text for doc in texts), _BATCH_SIZE)
        vectors = numpy.concatenate([self._encode([]), *map(self._encode, batches)])
        if side == "query":
            vectors[:, 0] = 0
            return to_unit(vectors)
        return vectors

    def fingerprint(self) -> str:
        """Hash the weights, and one text's vector, which shows a change in how they are used."""
        weights = srsly.msgpack_dumps(BUNDLES[ENGLISH].read_sentence_encoder())
        return hashlib.sha256(weights + self._encode([_PROBE]).tobytes()).hexdigest()
