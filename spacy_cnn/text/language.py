"""Telling text that is clearly not English."""

import re
import unicodedata
from collections.abc import Container
from functools import cache
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS

from ..bundles import BUNDLES
from ..files.sources import wrap_read_errors

# Function words that are also common in other European languages prove nothing.
_ENGLISH_ONLY = STOP_WORDS - {
    "a", "i", "in", "an", "am", "as", "do", "no", "so", "was", "also", "on", "me", "is", "of", "to",
    "at", "her", "we", "had", "for", "he", "ca", "re", "per", "via", "all", "over", "been", "ten",
    "even", "come", "by", "due", "us", "or",
}  # fmt: skip
_WORD = re.compile(r"[^\W\d_]+")
_START = 400  # Characters looked at.


def is_foreign(text: str) -> bool:
    """Tell whether a text is surely in another language. When in doubt, it is English.

    Language identifiers are slow, and unreliable on short text, so one is asked only about text
    with few English words and enough others to go on.
    """
    text = unicodedata.normalize("NFKC", text[:_START]).lower()
    if sum(map(_ENGLISH_ONLY.__contains__, parts := text.split())) > 0.1 * len(parts):
        return False
    words = _WORD.findall(text)
    letters = "".join(words)
    if sum(letter > "\u036f" for letter in letters) > max(0.6 * len(letters), 1):
        return True  # Another script.
    if len(words) < 5 or sum(map(_known_words().__contains__, words)) > 0.75 * len(words):
        return False
    ranking = _identifier().rank(text)
    return ranking[0][1] > 0.5 and dict(ranking)["en"] < 0.005


def preload() -> None:
    """Load what `is_foreign` may need, about 100 MB, so that forked workers share one copy."""
    _known_words()
    _identifier()


@cache
def _known_words() -> Container[str]:
    return frozenset(BUNDLES["en"].read_sentence_encoder()["pieces"].split("\0"))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    with wrap_read_errors("the language identifier"):  # It unpacks into the temporary folder.
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
