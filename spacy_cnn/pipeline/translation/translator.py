"""The `cnn_translator` component."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Ragged

from ...annotations.extensions import Registration
from ...annotations.translation import TRANSLATION_EXTENSION, set_translation
from ...layers.bridge import as_array, as_index, as_tensor
from ...layers.parameters import check_integers, resize
from ...models.translation.beam_search import END, START, search
from ...models.translation.subwords import learn_subwords, load_subwords
from ...text.sentences import sentence_lengths
from ..base import FORMAT, CnnPipe, is_stand_in, sample_docs

_SMOOTHING = 0.1
_SYMBOLS_AT_ONCE = 2000
# A full stop after an initial, an ordinal or a title seldom ends a sentence.
_ABBREVIATION = re.compile(r"(?<!\w)(\w|\d\d|[A-Z][a-z]?[rst]|ca|vs)\. $")
_LINE_BREAKS = re.compile(r"(\s*[\r\n]\s*)")


Symbols = tuple[int, ...]


class _SentencePair(NamedTuple):
    source: str
    target: str


class Translator(CnnPipe):
    """Translates a doc sentence by sentence, into `doc._.translation`. Line breaks stay."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_translator",
        *,
        beam_width: int = 4,
        subwords: int = 5000,
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. Training learns about this many `subwords` for each language."""
        check_integers("cnn_translator", 1, beam_width=beam_width, subwords=subwords)
        super().__init__(vocab, model, name, scorer=scorer)
        self._registration = Registration(TRANSLATION_EXTENSION.register)
        self.beam_width, self.subwords = beam_width, subwords

    def predict(self, docs: Iterable[Doc]) -> list[str]:
        """Return the docs' translations, without changing the docs."""
        self.require_weights()
        segmented = [list(self._segment(doc)) for doc in docs]
        sources = {part for parts in segmented for part in parts if isinstance(part, tuple)}
        translations: dict[Symbols, str] = {}
        decode = self._subwords("target").decode
        for batch in _batch_by_length(sources):
            targets = search(self.model, [[*source, END] for source in batch], self.beam_width)
            translations.update(zip(batch, map(decode, targets), strict=True))
        return [
            "".join(part if isinstance(part, str) else translations[part] for part in parts)
            for parts in segmented
        ]

    def set_annotations(self, docs: Iterable[Doc], translations: Sequence[str]) -> None:
        """Write what `predict` found."""
        for doc, translation in zip(docs, translations, strict=True):
            set_translation(doc, translation)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Learn the subwords of both languages, and start from random weights."""
        if is_stand_in(sample_docs(get_examples)) and self.has_weights:
            return
        pairs: list[_SentencePair] = []

        def collect(example: Example, _: int) -> bool:
            if pair := _read(example):
                pairs.append(pair)
            return pair is not None

        self._survey(get_examples(), "doc._.translation", collect, pairs)
        sources, targets = zip(*pairs, strict=True)
        for side, dim, texts in (("source", "nV", sources), ("target", "nO", targets)):
            self.model.attrs[side] = learn_subwords(texts, self.subwords)
            resize(self.model, dim, len(self._subwords(side)))
        self.model.initialize()
        # The model fails on sentences much longer than those it has seen, so those will be cut.
        lengths = [len(self._subwords("source").encode(source)) for source in sources]
        longest = max(int(numpy.quantile(lengths, 0.999)), 8)
        self.cfg = {"labels": [], "longest": longest, "format": FORMAT}

    def _subwords(self, side: str) -> Any:
        return load_subwords(self.model.attrs[side])

    def _segment(self, doc: Doc) -> Iterator[Symbols | str]:
        """Yield the sentences to translate, as symbols, and the strings to copy between them."""
        text, separator = doc.text, ""
        encode = self._subwords("source").encode
        for start, end in pairwise([0, *_find_sentence_starts(doc, text), len(text)]):
            for part in filter(None, _LINE_BREAKS.split(text[start:end])):
                if part.isspace():
                    yield part
                    separator = ""
                elif not any(map(str.isalpha, part)):  # Numbers and symbols need no translating.
                    yield separator + part.strip()
                    separator = " "
                else:
                    for symbols in self._split_long(encode(" ".join(part.split()))):
                        yield separator
                        yield symbols
                        separator = " "

    def _split_long(self, symbols: list[int]) -> Iterator[Symbols]:
        """Cut a sentence that is too long, after a comma if it can, or else between words."""
        longest, piece_of = self.cfg["longest"], self._subwords("source").id_to_piece

        def rate_cut(i: int) -> tuple[bool, bool, int]:
            follows_comma = piece_of(symbols[i - 1])[-1] in ",;:，"
            starts_word = piece_of(symbols[i])[0] == "▁"
            return follows_comma, starts_word, i

        start = 0
        while len(symbols) - start > longest:
            end = max(range(start + longest // 3, start + longest + 1), key=rate_cut)
            yield tuple(symbols[start:end])
            start = end
        yield tuple(symbols[start:])

    def _learn(self, examples: list[Example]) -> float:
        pairs = list(filter(None, map(_read, examples)))
        if not pairs:
            return 0.0
        sources = [[*self._subwords("source").encode(pair.source), END] for pair in pairs]
        targets = [self._subwords("target").encode(pair.target) for pair in pairs]
        prefixes = [[START, *target] for target in targets]
        logits, backprop = self.model.begin_update((sources, prefixes))
        guesses = as_tensor(logits.dataXd).softmax(1)
        truths = numpy.array([symbol for target in targets for symbol in (*target, END)])
        rows, columns = as_index(numpy.arange(len(truths)), guesses), as_index(truths, guesses)
        loss = -float(guesses[rows, columns].clamp(min=1e-12).log().sum())
        # Subtract the label-smoothed truths in place, which leaves the logits' gradient.
        guesses -= _SMOOTHING / guesses.shape[1]
        guesses[rows, columns] -= 1 - _SMOOTHING
        backprop(Ragged(as_array(guesses, self.model), logits.lengths))
        return loss

    def _forget_sizes(self) -> None:
        for dim in ("nV", "nO"):
            resize(self.model, dim, None)


def _read(example: Example) -> _SentencePair | None:
    source = " ".join(example.predicted.text.split())
    target = " ".join((example.reference._.translation or "").split())
    return _SentencePair(source, target) if source and target else None


def _find_sentence_starts(doc: Doc, text: str) -> list[int]:
    """Return the character offsets of all sentences but the first, without the doubtful ones."""
    first_tokens = sentence_lengths([doc], informal=True).cumsum()[:-1]
    is_cased = not text.islower()
    return [
        start
        for start in doc.to_array("IDX")[first_tokens].tolist()
        if not _ABBREVIATION.search(text, max(start - 8, 0), start)
        and not (is_cased and text[start].islower())
    ]


def _batch_by_length(sources: Iterable[Symbols]) -> Iterator[list[Symbols]]:
    """Group sources of similar length, so that a padded batch stays within `_SYMBOLS_AT_ONCE`."""
    batch: list[Symbols] = []
    for source in sorted(sources, key=lambda symbols: (len(symbols), symbols)):
        if batch and (len(batch) + 1) * (len(source) + 1) > _SYMBOLS_AT_ONCE:
            yield batch
            batch = []
        batch.append(source)
    if batch:
        yield batch
