"""Running one pipeline over cleaned texts, with no Docs where it can do without."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from spacy.attrs import LANG
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ..annotations.aspects import Annotation, read_annotation
from ..annotations.categories import Mention, read_mentions
from ..concurrency import ProcessLock
from ..models.aspects.architecture import get_batch_type
from ..pipeline.aspects.finder import AspectFinder
from ..pipeline.aspects.patterns import AspectPatterns
from ..pipeline.base import WORDS_AT_ONCE, slices
from ..pipeline.classification.categories import CategoryFinder
from ..text.token_batches import TextWords
from ..text.tokenizer import CacheFiller, make_doc
from .results import merge_annotations

Found = tuple[Annotation, Sequence[Mention]]

_MOST_STRINGS = 70_000  # New words that a vocabulary may gather for good.
_CHARACTERS_AT_ONCE = 5 * WORDS_AT_ONCE


class Reader:
    """Finds the aspects, opinions and categories in texts. Threads can share one."""

    def __init__(self, nlp: Language, threshold: float | None) -> None:
        """Use a pipeline, which itself keeps its threshold."""
        for _, pipe in nlp.pipeline:
            if isinstance(pipe, AspectFinder):
                pipe.require_weights()
        self.nlp = nlp if threshold is None else _with_threshold(nlp, threshold)
        pipes = [pipe for _, pipe in self.nlp.pipeline]
        finders = [pipe for pipe in pipes if isinstance(pipe, AspectFinder)]
        self.has_categories = any(isinstance(pipe, CategoryFinder) for pipe in pipes)
        if not finders and not self.has_categories:
            raise ValueError(
                "The pipeline has no cnn_aspect, cnn_sentiment or cnn_aspect_category component, "
                f"only {nlp.pipe_names}."
            )
        self.languages = finders[0].languages if finders else ()
        """Those that its weights read, if they are known."""
        limits = [finder.threshold for finder in finders if type(finder) is AspectFinder]
        self.threshold = min(limits, default=1.0)
        """The confidence under which it finds no aspect."""
        self._keys = list(dict.fromkeys(finder.spans_key for finder in finders))
        is_alone = len(pipes) == 1 and type(pipes[0]) is AspectFinder
        reads_text = is_alone and get_batch_type(finders[0].model) is TextWords
        self._text_finder = finders[0] if reads_text else None
        self._strings = len(nlp.vocab.strings)
        self._fill_cache = CacheFiller()
        self._lock = ProcessLock()

    @classmethod
    def load_bundled(cls, language: str, threshold: float | None) -> "Reader":
        """Use a language's bundled model, without its tokenizer, which can be slow to build."""
        nlp = Language(Vocab(lex_attr_getters={LANG: lambda _: language}))  # type: ignore[dict-item]
        nlp.add_pipe("cnn_aspect", config={"threshold": threshold or 0.0})
        return cls(nlp, None)

    def __call__(self, texts: list[str]) -> list[Found]:
        """Return what each text says."""
        if finder := self._text_finder:
            parts = slices(texts, size=_CHARACTERS_AT_ONCE)
            batches = (finder.find(TextWords.from_texts(None, part)) for part in parts)
            return [(found, ()) for batch in batches for found in finder.apply_threshold(batch)]
        with self._lock:  # A memory zone belongs to the whole vocabulary.
            # A zone forgets new words, but also keeps them out of the tokenizer's cache. So the
            # common words are let in first.
            is_full = len(self.nlp.vocab.strings) - self._strings >= _MOST_STRINGS
            with self.nlp.memory_zone() if is_full else nullcontext():
                return list(self._find_in_docs(texts))

    def _find_in_docs(self, texts: list[str]) -> Iterator[Found]:
        if type(self.nlp.tokenizer) is Tokenizer:
            self._fill_cache(self.nlp.tokenizer, " ".join(texts))
        docs = (make_doc(self.nlp, text) for text in texts)
        for doc in self.nlp.pipe(docs, batch_size=max(len(texts), 1)):
            annotation = merge_annotations([read_annotation(doc, key) for key in self._keys])
            yield annotation, read_mentions(doc) if self.has_categories else ()


def _with_threshold(nlp: Language, threshold: float) -> Language:
    """Return a copy of a pipeline with another threshold. It shares everything that is large."""
    shared = [nlp.vocab, nlp.tokenizer]
    for _, pipe in nlp.components:
        if isinstance(pipe, AspectFinder | CategoryFinder):
            shared.append(pipe.model)
        elif not isinstance(pipe, AspectPatterns):  # It must find the copy's components.
            shared.append(pipe)
    nlp = copy.deepcopy(nlp, {id(part): part for part in shared})
    for _, pipe in nlp.components:
        if isinstance(pipe, AspectFinder | CategoryFinder):
            pipe.threshold = threshold
    return nlp
