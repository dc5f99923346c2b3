"""BM25, from the bm25s library, over a pipeline's own tokens."""

import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import bm25s
import numpy
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS
from spacy.attrs import IS_PUNCT, IS_SPACE, LOWER
from spacy.language import Language
from spacy.tokens import Doc

_FOLDER = "bm25/"


class Keywords:
    """Scores texts by their stems, less stop words. A language with no stemmer keeps its words."""

    def __init__(self, nlp: Language) -> None:
        """Start with no texts."""
        self._strings, self._bm25 = nlp.vocab.strings, bm25s.BM25()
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
        self._bm25.index([terms or [""] for terms in texts], show_progress=False)

    def scores(self, query: Doc) -> numpy.ndarray:
        """Return each text's score."""
        if known := self._bm25.get_tokens_ids(self.terms(query)):
            return self._bm25.get_scores_from_ids(known)
        return numpy.zeros(self._bm25.scores["num_docs"], "float32")

    def save(self, archive: zipfile.ZipFile) -> None:
        """Add the library's files to an archive."""
        with tempfile.TemporaryDirectory() as folder:
            self._bm25.save(folder, show_progress=False)
            for path in Path(folder).iterdir():
                archive.write(path, _FOLDER + path.name)

    def load(self, archive: zipfile.ZipFile) -> None:
        """Read what `save` added."""
        with tempfile.TemporaryDirectory() as folder:
            archive.extractall(
                folder, [name for name in archive.namelist() if name.startswith(_FOLDER)]
            )
            self._bm25 = bm25s.BM25.load(Path(folder, _FOLDER), show_progress=False)
