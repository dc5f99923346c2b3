"""The `cnn_translator` component."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Ragged

from ...annotations.translation import TRANSLATION_EXTENSION, set_translation
from ...layers.bridge import as_array, as_index, as_tensor
from ...layers.parameters import check_integers, resize
from ...models.translation.beam_search import END, START, search
from ...models.translation.subwords import learn_subwords, load_subwords
from ...text.sentences import sentence_lengths
from ..base import FORMAT, CnnPipe, is_stand_in, name_doc, sample_docs

_SMOOTHING = 0.1
_SYMBOLS_AT_ONCE = 2000
# A full stop after an initial, an ordinal or a title seldom ends a sentence.
_SHORTENED = re.compile(r"(?<!\w)(\w|\d\d|[A-Z][a-z]?[rst]|ca|vs)\. $")
_LINE_BREAKS = re.compile(r"(\s*[\r\n]\s*)")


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
        """Create the component. Training learns about so many `subwords` for each language."""
        check_integers("cnn_translator", 1, beam_width=beam_width, subwords=subwords)
        super().__init__(vocab, model, name, scorer=scorer)
        TRANSLATION_EXTENSION.register()
        self.beam_width, self.subwords = beam_width, subwords

    def predict(self, docs: Iterable[Doc]) -> list[str]:
        """Return the docs' translations, without changing the docs."""
        self.require_weights()
        plans = [list(self._plan(doc)) for doc in docs]
        sources = {part for plan in plans for part in plan if isinstance(part, tuple)}
        found, decode = dict[Any, str](), self._subwords("target").decode
        for batch in _by_length(sources):
            targets = search(self.model, [[*source, END] for source in batch], self.beam_width)
            found.update(zip(batch, map(decode, targets), strict=True))
        return ["".join(found.get(part, part) for part in plan) for plan in plans]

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
        pairs, unused = [], []
        for number, example in enumerate(get_examples()):
            if pair := _read(example):
                pairs.append(pair)
            else:
                unused.append(name_doc(example.reference, number))
        self._report_unannotated("doc._.translation", pairs, unused, len(pairs) + len(unused))
        for side, dim, texts in zip(
            ("source", "target"), ("nV", "nO"), zip(*pairs, strict=True), strict=True
        ):
            self.model.attrs[side] = learn_subwords(texts, self.subwords)
            resize(self.model, dim, len(self._subwords(side)))
        self.model.initialize()
        # The model is lost in a sentence much longer than those it has seen.
        sizes = [len(self._subwords("source").encode(source)) for source, _ in pairs]
        self.cfg = {
            "labels": [],
            "longest": max(int(numpy.quantile(sizes, 0.999)), 8),
            "format": FORMAT,
        }

    def _subwords(self, side: str) -> Any:
        return load_subwords(self.model.attrs[side])

    def _plan(self, doc: Doc) -> Iterator[Any]:
        """Yield tuples of symbols to translate, and the strings to leave between them."""
        text, lengths, gap = doc.text, sentence_lengths([doc], informal=True), ""
        starts = doc.to_array("IDX")[lengths.cumsum()[:-1]].tolist()
        is_cased = not text.islower()
        starts = [
            at
            for at in starts
            if not _SHORTENED.search(text, max(at - 8, 0), at)
            and not (is_cased and text[at].islower())
        ]
        for start, end in pairwise([0, *starts, len(text)]):
            for part in filter(None, _LINE_BREAKS.split(text[start:end])):
                if not any(map(str.isalpha, part)):  # Space, numbers and rules need no translating.
                    yield part if part.isspace() else gap + part.strip()
                    gap = "" if part.isspace() else " "
                    continue
                for symbols in self._cut(self._subwords("source").encode(" ".join(part.split()))):
                    yield from (gap, symbols)
                    gap = " "

    def _cut(self, symbols: list[int]) -> Iterator[tuple[int, ...]]:
        """Cut a sentence that is too long, after a comma if it can, or else between words."""
        longest, start, name = self.cfg["longest"], 0, self._subwords("source").id_to_piece
        while len(symbols) - start > longest:
            end = max(
                range(start + longest // 3, start + longest + 1),
                key=lambda i: (name(symbols[i - 1])[-1] in ",;:，", name(symbols[i])[0] == "▁", i),
            )
            yield tuple(symbols[start:end])
            start = end
        yield tuple(symbols[start:])

    def _learn(self, examples: list[Example]) -> float:
        pairs = list(filter(None, map(_read, examples)))
        if not pairs:
            return 0.0
        sources = [[*self._subwords("source").encode(source), END] for source, _ in pairs]
        targets = [self._subwords("target").encode(target) for _, target in pairs]
        logits, backprop = self.model.begin_update((sources, [[START, *own] for own in targets]))
        guesses = as_tensor(logits.dataXd).softmax(1)
        truths = numpy.array([symbol for own in targets for symbol in (*own, END)])
        at = as_index(numpy.arange(len(truths)), guesses), as_index(truths, guesses)
        loss = -float(guesses[at].clamp(min=1e-12).log().sum())
        guesses -= _SMOOTHING / guesses.shape[1]
        guesses[at] -= 1 - _SMOOTHING
        backprop(Ragged(as_array(guesses, self.model), logits.lengths))
        return loss

    def _forget_sizes(self) -> None:
        for dim in ("nV", "nO"):
            resize(self.model, dim, None)


def _read(example: Example) -> tuple[str, str] | None:
    texts = example.predicted.text, example.reference._.translation or ""
    source, target = (" ".join(text.split()) for text in texts)
    return (source, target) if source and target else None


def _by_length(sources: Iterable[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    batch: list[tuple[int, ...]] = []
    for source in sorted(sources, key=lambda own: (len(own), own)):
        if batch and (len(batch) + 1) * (len(source) + 1) > _SYMBOLS_AT_ONCE:
            yield batch
            batch = []
        batch.append(source)
    if batch:
        yield batch
