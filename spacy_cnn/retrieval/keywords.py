"""BM25, weighted by the bm25s library, over a pipeline's own tokens."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
import Stemmer
from spacy.attrs import IS_PUNCT, IS_SPACE, LOWER
from spacy.language import Language
from spacy.tokens import Doc

_ARRAYS = {name: f"bm25/{name}.csc.index.npy" for name in ("data", "indices", "indptr")}
_TERMS, _SETTINGS = "bm25/vocab.index.json", "bm25/params.index.json"


class Keywords:
    """Scores texts by their stems, less stop words. A language with no stemmer keeps its words."""

    def __init__(self, nlp: Language) -> None:
        """Start with no texts."""
        from bm25s.stopwords import STOPWORDS_EN_PLUS  # It loads SciPy, which `ask` does without.

        self._strings = nlp.vocab.strings
        # spaCy's English list has words that people search for, such as "front" and "call".
        self._stop_words = set(STOPWORDS_EN_PLUS) if nlp.lang == "en" else nlp.Defaults.stop_words
        try:
            self._stem = Stemmer.Stemmer(nlp.lang).stemWords
        except KeyError:
            self._stem = list

    def terms(self, doc: Doc) -> list[str]:
        """Return the stems of a text."""
        tokens = doc.to_array([LOWER, IS_PUNCT, IS_SPACE])
        words = (self._strings[key] for key in tokens[~tokens[:, 1:].any(1), 0].tolist())
        return self._stem([word for word in words if word not in self._stop_words])

    def index(self, texts: Sequence[list[str]]) -> None:
        """Index the texts' terms. The library needs some term, so a text with none gets ""."""
        import bm25s

        bm25 = bm25s.BM25()
        bm25.index([terms or [""] for terms in texts], show_progress=False)
        self.members: dict[str, Any] = {path: bm25.scores[name] for name, path in _ARRAYS.items()}
        self.members |= {_TERMS: bm25.vocab_dict, _SETTINGS: {"num_docs": len(texts)}}

    def load(self, read: Callable[[str], Any]) -> None:
        """Read the `members` of an index's archive, each by its name."""
        self.members = {name: read(name) for name in (*_ARRAYS.values(), _TERMS, _SETTINGS)}

    @property
    def size(self) -> int:
        """The number of texts."""
        return self.members[_SETTINGS]["num_docs"]

    def scores(self, query: Doc) -> numpy.ndarray:
        """Return each text's score."""
        weights, texts, bounds = (self.members[path] for path in _ARRAYS.values())
        scores = numpy.zeros(self.size, "float32")
        for term in self.terms(query):
            if (column := self.members[_TERMS].get(term)) is not None:
                part = slice(*bounds[column : column + 2])
                numpy.add.at(scores, texts[part], weights[part])
        return scores
