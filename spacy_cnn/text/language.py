"""Telling a text's language from its words, and from what is expected of it.

This is naive Bayes on whole words. Identifiers that go by letters take longer than the model does
to read a review, and are unreliable on the three words that much feedback consists of.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache, cached_property, lru_cache, reduce
from pathlib import Path
from typing import NamedTuple

import numpy

ENGLISH = "en"
CHINESE = "zh"
UNKNOWN = "und"
"""A language that has no word list."""

WORD_LISTS = Path(__file__).with_name("word_lists.npz")
LEAST_FREQUENCY = 5e-7
STEPS_A_NAT = 4
LETTER = "-"
"""Starts an entry for an accented letter, which is all the evidence that an unknown word gives."""

_START = 400  # Characters looked at.
_PLACES = 5
_CACHE_SIZE = 30_000
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"(?:https?://|www\.|[@#])\S+")
_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff]")
_LATIN = re.compile("[a-z]+")
_KANA = re.compile("[\u3041-\u30fa]")
# Two of these settle it, so that most English needs no lists loaded.
_ONLY_ENGLISH = frozenset({
    "the", "and", "this", "that", "with", "they", "you", "have", "not", "very", "were", "would",
    "our", "my", "it", "when", "from", "there", "what", "which", "really", "just", "too",
})  # fmt: skip
_UNLISTED_SHARE = 3e-4  # Two common words of such a language outweigh it.
_LEAST_KNOWN = 1 / 3  # The share of five words or more that a text's language must have.
_HINT = 6.0  # Nats: about one common word.
_PLAINLY = 1e-8  # The prior of each other language, where only plain evidence may overrule.


class _WordLists(NamedTuple):
    languages: list[str]
    row_of: dict[str, int]
    gains: numpy.ndarray
    """(words, languages): the log of how much commoner each is than a word that is not listed."""


class LanguageGuesser:
    """Names a text's language, given the share of such texts that each is thought to have."""

    def __init__(self, shares: Mapping[str, float], others: float = _UNLISTED_SHARE) -> None:
        """Give every language that `shares` leaves out the share `others`."""
        self.shares, self._others = dict(shares), others
        self._likeliest = max(self.shares, key=self.shares.__getitem__)

    def __call__(self, text: str, hint: str | None = None) -> str:
        """Return a language's code. `hint` is one that its source states, perhaps wrongly."""
        parts = text[:_START].split()
        if sum(map(_ONLY_ENGLISH.__contains__, parts)) > max(1, 0.1 * len(parts)):
            return ENGLISH
        likeliest = self._likeliest
        if hint in (None, likeliest) and sum(map(_find_leads(likeliest), set(parts))) >= 0:
            return likeliest
        words = list(dict.fromkeys(list_words(text[:_START])))  # "ha ha ha" is one clue.
        if not text.isascii() and (language := _tell_by_script(words)):
            is_japanese = language == CHINESE and (hint == "ja" or likeliest == UNKNOWN)
            return UNKNOWN if is_japanese else language
        if not words:
            return likeliest
        languages, row_of, gains = load_word_lists()
        known = gains[[row_of[word] for word in words if word in row_of]]
        scores = known.sum(0) / STEPS_A_NAT + self._priors
        if len(known) < len(words) and not text.isascii():
            letters = {letter for word in words if word not in row_of for letter in word}
            rows = [row_of[key] for letter in letters if (key := LETTER + letter) in row_of]
            scores += gains[rows].sum(0) / STEPS_A_NAT
        if hint in languages:
            scores[languages.index(hint)] += _HINT
        best = int(scores.argmax())
        if len(words) >= 5 and numpy.count_nonzero(known[:, best]) < _LEAST_KNOWN * len(words):
            return UNKNOWN
        return languages[best]

    @cached_property
    def _priors(self) -> numpy.ndarray:
        shares = [self.shares.get(code, 0) + self._others for code in load_word_lists().languages]
        return numpy.log(shares)


def is_plainly_foreign(text: str, languages: Collection[str]) -> bool:
    """Tell whether a text is surely in none of some languages, each of which `can_tell`.

    A long one must be so in each of a few places, as it may only open in another language.
    """
    step = max(len(text) // _PLACES, _START)
    starts = range(0, max(len(text) - _START // 2, 1), step)
    return all(_starts_foreign(text[start : start + _START], languages) for start in starts)


def _starts_foreign(text: str, languages: Collection[str]) -> bool:
    guess = _expect_only(tuple(languages))(text)
    if guess == UNKNOWN:  # Codes and jargon have unknown words too.
        return bool(_tell_by_script(list_words(text[:_START])))
    return guess not in languages


def can_tell(language: str) -> bool:
    """Tell whether a `LanguageGuesser` can name a language."""
    return language in (ENGLISH, CHINESE) or language in load_word_lists().languages


def estimate_shares(texts: Collection[str], start: Mapping[str, float]) -> dict[str, float]:
    """Return each language's share of some texts, the largest first.

    Long texts settle it, as a short one counts for less and is read in the light of the others.
    """
    shares = dict(start)
    for others in (0.002, _UNLISTED_SHARE):
        guess, counts = LanguageGuesser(shares, others), Counter[str](start)
        for text in texts:
            counts[guess(text)] += min(len(text) // 10, 4)
        ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        shares = {language: count / counts.total() for language, count in ranked if count}
    return shares


def list_words(text: str) -> list[str]:
    """Return a text's runs of letters in lower case, without links and handles."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if "@" in text or "#" in text or "/" in text or "www." in text:
        text = _ADDRESS.sub(" ", text)
    return _WORD.findall(text.casefold())


@cache
def load_word_lists() -> _WordLists:
    """Read the lists, which take about 40 MB."""
    with numpy.load(WORD_LISTS) as saved:
        words = saved["words"].tobytes().decode().split("\0")
        rows = dict(zip(words, range(len(words)), strict=True))
        return _WordLists(saved["languages"].tolist(), rows, saved["gains"].T.copy())


@cache
def _find_leads(language: str) -> Callable[[str], float]:
    """Return a function of a string: the least by which its words favour a language over any other.

    If a text's add up to no less than 0, no other language can win, and none need be scored.
    """
    languages, row_of, gains = load_word_lists()
    if language not in languages:
        return lambda _: -numpy.inf
    is_own = numpy.array(languages) == language
    rivals = reduce(numpy.maximum, gains.T[~is_own]).clip(min=STEPS_A_NAT)
    leads = memoryview(gains.T[is_own][0].astype("int16") - rivals)

    @lru_cache(maxsize=_CACHE_SIZE)
    def find_lead(string: str) -> float:
        unknown = -STEPS_A_NAT if string.isascii() else -numpy.inf
        return sum(leads[row_of[w]] if w in row_of else unknown for w in list_words(string))

    return find_lead


@cache
def _expect_only(languages: tuple[str, ...]) -> LanguageGuesser:
    return LanguageGuesser(dict.fromkeys(languages, 1.0), _PLAINLY)


def _tell_by_script(words: list[str]) -> str | None:
    """Name the language of words that are mostly not in Latin letters."""
    letters = "".join(words)
    if max(letters, default="") <= "\u036f":
        return None
    han, other = len(_HAN.findall(letters)), sum(letter > "\u036f" for letter in letters)
    # Chinese is often written around names in Latin letters: "Apple Watch 续航差".
    if han >= max(len(_LATIN.findall(" ".join(words))), other / 2):
        return CHINESE if len(_KANA.findall(letters)) <= han // 10 else UNKNOWN
    return UNKNOWN if other > max(len(letters) - other, 1) else None
