"""Sentence vectors for every bundled language, in the English encoder's space."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress

import numpy
from spacy.vocab import Vocab

from ...bundles import BUNDLES, Bundle, Glossary
from ...text.language import ENGLISH, LanguageGuesser
from ...text.words import APOSTROPHES
from .respelling import HAN_RUN, Respeller, find_known_part, has_han, split_han
from .sentence_encoder import Edit, SentenceEncoder, load_english, make_vocab_encoder, sum_rows
from .word_cache import number_items

_WORD = re.compile(rf"{HAN_RUN.pattern}|(?:(?!{HAN_RUN.pattern})[^\W_])+|[^\w\s{APOSTROPHES}]")
_CACHE_SIZE = 50_000
_NEVER = 1e-30


class TranslatedEncoder(SentenceEncoder):
    """Gives each word the vector of its English translation."""

    def __init__(self, language: str, glossary: Glossary, english: SentenceEncoder) -> None:
        """Read through a language's glossary. English words stay as they are."""
        self._glossary, self._english = glossary, english
        self._rows = {word: row for row, word in enumerate(glossary.words)}
        self._sure = set(compress(glossary.words, glossary.weights[:, 0] == 255))
        self._guess = LanguageGuesser({language: 0.8, ENGLISH: 0.2}, _NEVER)
        self._respeller = Respeller(self._rows, glossary.letters)
        self._cache: dict[str, list[tuple[str, float]]] = {}
        super().__init__(self._embed_words, english.vague)

    @property
    def english(self) -> SentenceEncoder:
        """The encoder that it reads through."""
        return self._english

    def split(self, text: str) -> list[str]:
        """Cut a text at apostrophes too, as in "l'eau", and Chinese into words."""
        words = _WORD.findall(text)
        if not has_han(text):
            return words
        replace = self._respeller.replace_letters
        return [
            part
            for word in words
            for part in (split_han(replace(word), self._rows) if HAN_RUN.match(word) else [word])
        ]

    def translate(self, word: str) -> str:
        """Return a word's likeliest English."""
        return self._find_glosses(word)[0][0]

    def _embed_words(self, words: list[str]) -> numpy.ndarray:
        glosses = list(map(self._find_glosses, words))
        parts = [
            [(token, weight) for phrase, weight in pairs for token in phrase.split()]
            for pairs in glosses
        ]
        tokens, numbers = number_items([token for part in parts for token, _ in part])
        weights = numpy.array([weight for part in parts for _, weight in part], "float32")
        vectors = self._english.embed(tokens)[numbers] * weights[:, None]
        lengths = numpy.fromiter(map(len, parts), "int64", len(parts))
        return sum_rows(vectors, numpy.arange(len(vectors)), lengths)

    def _find_glosses(self, word: str) -> list[tuple[str, float]]:
        if len(cached := self._cache) > _CACHE_SIZE:
            cached = self._cache = {}
        if word not in cached:
            cached[word] = self._look_up(word)
        return cached[word]

    def _look_up(self, word: str) -> list[tuple[str, float]]:
        """Prefer a sure gloss, then those of a compound's parts, and last a guessed one."""
        form = self._respeller.normalize(word)
        if not word.isalpha() or (form not in self._sure and self._guess(word) == ENGLISH):
            return [(word, 1.0)]
        head = form if form in self._sure else find_known_part(form, self._sure)
        rest = form[: form.rindex(head)] if head else ""
        modifier = find_known_part(rest, self._sure)
        if not head or (rest and not modifier and form in self._rows):
            head = form if form in self._rows else find_known_part(form, self._rows)
        _, _, phrases, rows, weights = self._glossary
        return [
            (phrases[row], weight / 255)
            for number in (self._rows[part] for part in (head, modifier) if part)
            for row, weight in zip(rows[number].tolist(), weights[number].tolist(), strict=True)
            if weight
        ] or [(word, 1.0)]


class MixedEncoder(SentenceEncoder):
    """Passes each text to the encoder of its language."""

    def __init__(
        self, encoders: Mapping[str, SentenceEncoder], shares: Mapping[str, float]
    ) -> None:
        """Take the languages' encoders and their shares of the texts, the commonest first."""
        self._encoders = dict(encoders)
        self._main = next(iter(encoders))
        self._guess = LanguageGuesser(shares, _NEVER)
        super().__init__(encoders[self._main].embed, encoders[self._main].vague)

    @property
    def english(self) -> SentenceEncoder | None:
        """The encoder that the languages are read through."""
        return self._encoders[self._main].english

    @property
    def is_english(self) -> bool:
        """Whether most of its texts are."""
        return self._main == ENGLISH

    def add_up(self, columns: Sequence[Sequence[str]], edit: Edit | None) -> numpy.ndarray:
        """Read each row in the language of its first text."""
        sums = numpy.zeros((len(columns), len(columns[0]), self.width), "float32")
        texts, numbers = number_items(columns[0])
        languages = numpy.array(list(map(self._tell_language, texts)))[numbers]
        for language in set(languages.tolist()):
            rows = (languages == language).nonzero()[0].tolist()
            parts = [[column[row] for row in rows] for column in columns]
            sums[:, rows] = self._encoders[language].add_up(parts, edit)
        return sums

    def split(self, text: str) -> list[str]:
        """Cut a text as its language's encoder does."""
        return self._encoders[self._tell_language(text)].split(text)

    def translate(self, word: str) -> str:
        """Return a word's likeliest English."""
        return self._encoders[self._tell_language(word)].translate(word)

    def in_main_language(self, texts: Sequence[str], least: int) -> list[int]:
        """Return the indices of the texts in the commonest language that `least` of them have."""
        languages = list(map(self._tell_language, texts))
        enough = (code for code in self._encoders if languages.count(code) >= least)
        chosen = next(enough, None) or min(languages, key=list(self._encoders).index)
        return [i for i, language in enumerate(languages) if language == chosen]

    def _tell_language(self, text: str) -> str:
        language = self._guess(text)
        return language if language in self._encoders else self._main


def load_encoder(shares: Mapping[str, float], vocab: Vocab | None = None) -> SentenceEncoder:
    """Return an encoder for texts in some languages, given each one's share of them.

    If the commonest has no bundle, the encoder is one on the pipeline's word vectors.
    """
    ranked = sorted(shares, key=lambda language: (-shares[language], language))
    if ranked[0] not in BUNDLES:
        return make_vocab_encoder(Vocab() if vocab is None else vocab)
    encoders = {code: _load_bundled(BUNDLES[code]) for code in ranked if code in BUNDLES}
    if len(encoders) == 1:
        return encoders[ranked[0]]
    total = sum(shares[code] for code in encoders)
    return MixedEncoder(encoders, {code: shares[code] / total for code in encoders})


@cache
def _load_bundled(bundle: Bundle) -> SentenceEncoder:
    if bundle is BUNDLES[ENGLISH]:
        return load_english(bundle)
    return TranslatedEncoder(
        bundle.language, bundle.read_glossary(), _load_bundled(BUNDLES[ENGLISH])
    )
