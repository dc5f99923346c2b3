"""Sentence vectors with no training and no network: the sum of a text's word vectors."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain

import numpy
from murmurhash import hash_bytes
from spacy.vocab import Vocab

from ...bundles import Bundle
from ...layers.bridge import as_tensor
from ...layers.primitives import pool
from ...text.words import APOSTROPHES, split_words
from .word_cache import number_items

Edit = Callable[[str], str]

CONTINUATION = "##"
"""Starts a piece that can only continue a word."""

_WORD = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_IGNORED = re.compile(f"[{APOSTROPHES}\u0300-\u036f\ufe0f]")
_LONGEST_WORD = 30
_CACHE_SIZE = 50_000
_HASHED_WIDTH = 256
# Products and sums of multiples of this are exact in single precision, so that a cosine is the same
# in any batch and on any processor.
_STEP = 2**-10


class SentenceEncoder:
    """Gives texts unit vectors, whose dot products tell how alike the texts are."""

    def __init__(
        self, embed: Callable[[list[str]], numpy.ndarray], vague: numpy.ndarray | None = None
    ) -> None:
        """Use `embed`, which gives a (tokens, width) array for strings without spaces.

        `vague` is added to every sum. It is the direction of texts that name nothing.
        """
        self.embed = embed
        self.width = embed([]).shape[1]
        self.vague = numpy.zeros(self.width, "float32") if vague is None else vague

    @property
    def english(self) -> "SentenceEncoder | None":
        """The encoder of English in the same space, if there is one."""
        return self if self.vague.any() else None

    @property
    def is_english(self) -> bool:
        """Whether most of its texts are."""
        return self.english is self

    def __call__(self, texts: Sequence[str], edit: Edit | None = None) -> numpy.ndarray:
        """Return a (texts, width) array. `edit` may change each token, or blank it."""
        return to_unit(self.add_up([texts], edit)[0] + self.vague)

    def add_up(self, columns: Sequence[Sequence[str]], edit: Edit | None) -> numpy.ndarray:
        """Return the sum of each text's word vectors, as a (columns, rows, width) array."""
        texts, text_numbers = number_items(list(chain.from_iterable(columns)))
        every_token, lengths = list[str](), []
        for parts in map(self.split, texts):  # Keeping these lists would wake the collector.
            every_token += parts
            lengths.append(len(parts))
        tokens, numbers = number_items(every_token)
        vectors = self.embed(list(map(edit, tokens)) if edit else tokens)
        sums = sum_rows(vectors, numbers, numpy.array(lengths, "int64"))
        return sums[text_numbers.reshape(len(columns), len(columns[0]))]

    def split(self, text: str) -> list[str]:
        """Cut a text into the strings that are embedded."""
        return text.split()

    def translate(self, word: str) -> str:
        """Return a word's English, or the word itself if that is not known."""
        return word

    def in_main_language(self, texts: Sequence[str], least: int) -> list[int]:
        """Return the indices of the texts from which a name for them all should be taken."""
        return list(range(len(texts)))


def load_english(bundle: Bundle) -> SentenceEncoder:
    """Read the English bundle's encoder."""
    saved = bundle.read_sentence_encoder()
    table = PieceTable(saved["pieces"].split("\0"), saved["codes"], saved["scales"])
    return SentenceEncoder(table, saved["vague"])


def make_vocab_encoder(vocab: Vocab) -> SentenceEncoder:
    """Return an encoder on a pipeline's word vectors, or on spelling where it has none."""
    return SentenceEncoder(partial(_embed_from_vocab, vocab))


def to_unit(vectors: numpy.ndarray) -> numpy.ndarray:
    """Scale rows to a length of 1, and round them."""
    lengths = numpy.sqrt(numpy.einsum("...i,...i->...", vectors, vectors))[..., None]
    return (numpy.rint(vectors / (_STEP * lengths + 1e-12)) * _STEP).astype("float32", copy=False)


@lru_cache(maxsize=_CACHE_SIZE)
def fold_words(token: str) -> tuple[str, ...]:
    """Return a string's words and symbols, without case, accents, apostrophes or punctuation."""
    if token.isascii() and (word := token.rstrip(".,!?")).isalpha():
        return (word.lower(),)
    folded = _IGNORED.sub("", unicodedata.normalize("NFKD", _IGNORED.sub("", token).casefold()))
    words = _WORD.findall(folded)
    return tuple(word for word in words if word.isalnum() or unicodedata.category(word)[0] == "S")


def split_pieces(word: str, rows: dict[str, int]) -> list[int]:
    """Return the rows of a word's pieces, taking the longest that is known each time."""
    found, start, word = [], 0, word[:_LONGEST_WORD]
    if word in rows:
        return [rows[word]]
    while start < len(word):
        prefix = CONTINUATION if start else ""
        ends = (end for end in range(len(word), start, -1) if prefix + word[start:end] in rows)
        if end := next(ends, 0):
            found.append(rows[prefix + word[start:end]])
        start = end or start + 1
    return found


class PieceTable:
    """Embeds tokens as the sum of their word pieces' vectors."""

    def __init__(self, pieces: Sequence[str], codes: numpy.ndarray, scales: numpy.ndarray) -> None:
        """Take a vector for each piece, as signed bytes and a factor."""
        self._rows = {piece: row for row, piece in enumerate(pieces)}
        self._codes, self._scales = codes, scales.astype("float32")
        self._cache: dict[str, list[int]] = {}

    def __call__(self, tokens: list[str]) -> numpy.ndarray:
        """Return a (tokens, width) array."""
        if len(cached := self._cache) > _CACHE_SIZE:
            cached = self._cache = {}
        for token in set(tokens).difference(cached):
            words = fold_words(token)
            cached[token] = [row for word in words for row in split_pieces(word, self._rows)]
        bags = list(map(cached.__getitem__, tokens))
        rows = numpy.fromiter(chain.from_iterable(bags), "int64")
        lengths = numpy.fromiter(map(len, bags), "int64", len(bags))
        vectors = self._codes[rows] * self._scales[rows, None]
        return sum_rows(vectors, numpy.arange(len(rows)), lengths)


def sum_rows(X: numpy.ndarray, rows: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Split `X[rows]` into consecutive groups of the given lengths, and add up each."""
    if not len(rows):
        return numpy.zeros((len(lengths), X.shape[1]), "float32")
    return pool(as_tensor(X), rows, lengths, "sum").numpy()


def _embed_from_vocab(vocab: Vocab, tokens: list[str]) -> numpy.ndarray:
    """Use a word's vector, or else a random one that depends only on its spelling."""
    width = vocab.vectors_length or _HASHED_WIDTH

    def embed(word: str) -> numpy.ndarray:
        if vocab.vectors_length and vocab.has_vector(word):
            return numpy.array(vocab.get_vector(word).tolist())
        return numpy.random.default_rng(hash_bytes(word.encode()) % 2**32).normal(size=width)

    found = split_words([token.lower() for token in tokens])
    words, numbers = number_items(found.words)
    vectors = numpy.array([embed(word) * word[0].isalnum() for word in words]).reshape(-1, width)
    return sum_rows(to_unit(vectors), numbers, found.lengths)
