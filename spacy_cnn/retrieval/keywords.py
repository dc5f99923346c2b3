"""BM25 from the bm25s library, over the tokens of a spaCy pipeline."""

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
    """Scores texts by their stems, without stop words. With no stemmer, it uses their words."""

    def __init__(self, nlp: Language) -> None:
        """Start with no texts."""
        from bm25s import BM25  # It loads SciPy, which `ask` does without.
        from bm25s.stopwords import STOPWORDS_EN_PLUS

        self._bm25 = BM25()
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
        is_word = ~tokens[:, 1:].any(axis=1)
        words = (self._strings[key] for key in tokens[is_word, 0].tolist())
        return self._stem([word for word in words if word not in self._stop_words])

    def index(self, texts: Sequence[list[str]]) -> None:
        """Index the texts' terms. The library needs some term, so a text with none gets ""."""
        self._bm25.index([terms or [""] for terms in texts], show_progress=False)

    def to_members(self) -> dict[str, Any]:
        """Return what an index's archive stores, under the file names that bm25s gives it."""
        arrays = {path: self._bm25.scores[name] for name, path in _ARRAYS.items()}
        return {**arrays, _TERMS: self._bm25.vocab_dict, _SETTINGS: {"num_docs": self.size}}

    def load(self, read: Callable[[str], Any]) -> None:
        """Restore what `to_members` returned, given a function that reads a member by its name."""
        arrays = {name: read(path) for name, path in _ARRAYS.items()}
        self._bm25.scores = {**arrays, "num_docs": read(_SETTINGS)["num_docs"]}
        self._bm25.vocab_dict = read(_TERMS)
        self._bm25.nonoccurrence_array = None  # Only other variants of BM25 have one.

    @property
    def size(self) -> int:
        """The number of texts."""
        return self._bm25.scores["num_docs"]

    def scores(self, query: Doc) -> numpy.ndarray:
        """Return each text's score."""
        terms = [term for term in self.terms(query) if term]
        return self._bm25.get_scores_from_ids(self._bm25.get_tokens_ids(terms))
