"""Write the word frequencies by which a text's language is told.

Usage: python recipes/build_word_lists.py

They are `wordfreq`'s, for its languages in Latin script. A language that has labelled feedback gets
that text's words mixed in, and its words without their accents too.
"""

import math
import unicodedata
from collections import Counter

import numpy
import srsly
import wordfreq
from prepare_bundle import HELD_OUT, LABELS

from spacy_cnn.text.language import LEAST_FREQUENCY, LETTER, STEPS_A_NAT, WORD_LISTS, list_words

# These share many words with a bundled language, so that a short list would lose them its texts.
CLOSE = ("en", "es", "de", "fr", "pt", "it", "nl", "ca")
DISTANT = (
    "cs",
    "da",
    "fi",
    "fil",
    "hu",
    "id",
    "is",
    "lt",
    "lv",
    "nb",
    "pl",
    "ro",
    "sh",
    "sk",
    "sl",
)
DISTANT += ("sv", "tr", "vi")
FEEDBACK_SHARE = 0.3
UNACCENTED_SHARE = 0.15
LOAN_RATIO = 0.05
RARE = 3e-6
LETTER_WEIGHT = 0.005  # So that the accents in English loanwords count for nothing.


def find_frequencies(language: str) -> Counter[str]:
    """Return the share of a language's running words that each of its words makes up."""
    least = 2 * LEAST_FREQUENCY if language in CLOSE else 20 * LEAST_FREQUENCY
    general = wordfreq.get_frequency_dict(language, "small")
    shares = Counter({w: f for w, f in general.items() if f >= least and list_words(w) == [w]})
    file = LABELS / ("" if language == "en" else language) / "written.jsonl"
    if file.exists():
        rows = (row for row in srsly.read_jsonl(file) if row["domain"] not in HELD_OUT)
        counts = Counter(word for row in rows for word in list_words(row["text"]))
        scale = FEEDBACK_SHARE / counts.total()
        shares.update({word: scale * (count - 0.9) for word, count in counts.items()})
    for word, share in list(shares.items()):
        plain = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
        if language in CLOSE and plain != word and len(plain) == len(word):
            shares[plain] += UNACCENTED_SHARE * share
        for letter in set(word).difference(plain):
            shares[LETTER + letter] += LETTER_WEIGHT * share
    return shares


def lend_to_english(columns: dict[str, Counter[str]]) -> None:
    """Make loanwords such as "paella" as common in English feedback as in their own language's."""
    english = wordfreq.get_frequency_dict("en", "large")
    for language in CLOSE[1:]:
        for word, share in columns[language].items():
            is_loan = english.get(word, 0) > LOAN_RATIO * wordfreq.word_frequency(word, language)
            if is_loan and english[word] < RARE:
                columns["en"][word] = max(columns["en"][word], share / 2)


def main() -> None:
    """Write the languages, all their words, and a (words, languages) table of log frequencies."""
    columns = {language: find_frequencies(language) for language in (*CLOSE, *DISTANT)}
    lend_to_english(columns)
    gains = [
        {word: round(STEPS_A_NAT * math.log(f / LEAST_FREQUENCY)) for word, f in shares.items()}
        for shares in columns.values()
    ]
    words = sorted({word for column in gains for word, gain in column.items() if gain > 0})
    table = numpy.array([[max(column.get(word, 0), 0) for word in words] for column in gains])
    text = numpy.frombuffer("\0".join(words).encode(), "uint8")
    numpy.savez_compressed(
        WORD_LISTS, languages=list(columns), words=text, gains=table.astype("u1")
    )


if __name__ == "__main__":
    main()
