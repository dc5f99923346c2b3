"""The nearest neighbours of words in a model's lookup table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy
import spacy
from spacy.attrs import LOWER
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.pretrain import get_tok2vec_ref
from thinc.api import Model

from ..models.embedding.vectors import choose_vectors, find_vectors
from ..pipeline.aspects.finder import AspectFinder

_WORDS_AT_ONCE = 10_000


class WordSpace:
    """A vector for any word: from a pipeline's first lookup table, or else the bundled vectors."""

    def __init__(self, nlp: Language | None = None) -> None:
        """Find the table."""
        self.nlp, self._embed = nlp or spacy.blank("en"), None
        if nlp is None:
            self._bundled: Model = Model("vectors", find_vectors, attrs={"vectors": "bundled"})  # type: ignore[arg-type]
            choose_vectors(self._bundled, None)
            return
        for _, component in nlp.pipeline:
            layers = component.model.walk() if hasattr(component, "model") else ()
            self._embed = next((layer for layer in layers if layer.name == "word_lookup"), None)
            if self._embed is not None:
                if isinstance(component, AspectFinder):
                    component.require_weights()
                return
        raise ValueError(f"No component of {nlp.pipe_names} has a spacy_cnn.WordLookup.")

    @classmethod
    def load(cls, model: str | Path | None) -> "WordSpace":
        """Use a saved or installed pipeline, or a .bin file where `spacy pretrain` left it."""
        if model is None or Path(model).suffix != ".bin":
            return cls(None if model is None else spacy.load(model))
        config = spacy.util.load_config(Path(model).parent / "config.cfg")
        config["initialize"]["init_tok2vec"] = None
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        with nlp.select_pipes(enable=[]):
            nlp.initialize()  # For any vectors that the config names.
        get_tok2vec_ref(nlp, nlp.config["pretraining"]).from_bytes(Path(model).read_bytes())
        return cls(nlp)

    def vectors(self, words: Sequence[str]) -> numpy.ndarray:
        """Return a vector of length 1 for each word in lower case, or zeros if it has none."""
        words = [word.lower() for word in words]
        if self._embed is None:
            return find_vectors(self._bundled, self.nlp.vocab, words)
        # All lower-case words share a row of the table, which would make them look alike. So
        # subtract the mean vector of some nonsense words.
        doc = Doc(self.nlp.vocab, [*words, *(f"q{letter}z" for letter in "abcdefghijklmnop")])
        X = self._embed.ops.to_numpy(self._embed.predict([doc]).dataXd)
        X = X[: len(words)] - X[len(words) :].mean(0)
        return X / numpy.linalg.norm(X, axis=1, keepdims=True).clip(min=1e-8)

    def neighbours(
        self, words: Sequence[str], texts: Iterable[str], count: int = 10
    ) -> list[list[tuple[str, float]]]:
        """Return each word's nearest among the texts' words, with their cosines."""
        for word in words:
            if not word.strip() or not self.vectors([word]).any():
                raise ValueError(f"There is no vector for {word!r}.")
        keys = Counter(
            key for doc in map(self.nlp.tokenizer, texts) for key in doc.to_array(LOWER).tolist()
        )
        strings = (self.nlp.vocab.strings[key] for key, _ in keys.most_common())
        others = [string for string in strings if any(map(str.isalpha, string))]
        if not others:
            raise ValueError("The text has no words.")
        queries = self.vectors(words)
        batches = (others[i : i + _WORDS_AT_ONCE] for i in range(0, len(others), _WORDS_AT_ONCE))
        cosines = numpy.hstack([queries @ self.vectors(batch).T for batch in batches])
        neighbours = []
        for word, row in zip(words, cosines, strict=True):
            ranked = (-row).argsort(kind="stable")[: count + 1]  # One may be the word itself.
            kept = [i for i in ranked if others[i] != word.lower() and row[i]]
            neighbours.append([(others[i], float(row[i])) for i in kept[:count]])
        return neighbours
