"""The phrases that might name a group of remarks, and how much each sounds like a name.

Merits are log-odds. With those in `naming`, they were fitted to a model's choices among the
candidates for 272 groups of complaints in ten development files, and then rounded and adjusted.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

from ..models.embedding.sentence_encoder import SentenceEncoder
from .remarks import Remark


def word_set(text: str) -> frozenset[str]:
    """Return the words that spaces separate."""
    return frozenset(text.split())


# These are in English, as which the other languages are read.
_DEGREES = word_set(
    "very really quite extremely rather slightly somewhat totally completely super incredibly "
    "absolutely also just still"
)
_JOINTS = _DEGREES | word_set(
    "a an the and but or so as that which because if when while with of for to at by from is are "
    "was were be been am have has had i we they its it's my our their this these then there pretty "
    "bit please & -"
)
OPENERS = _JOINTS | word_set("in on it them much far way")  # These can end a name: "cannot log in".
_ENDINGS = word_set("could would should do does did not no too in on it them me us up any")
_WORD_MERITS = {
    **dict.fromkeys(word_set("and or but that which as than because if when i we you the"), -0.5),
    **dict.fromkeys(_DEGREES | word_set("pretty bit so way little kind even almost"), -0.7),
    **dict.fromkeys(word_set("could would should will must wish be been being have has had"), -0.7),
    **dict.fromkeys(word_set("most least less worst worse"), -1.3),
}
_LACK_OR_EXCESS = re.compile(r"^(lack of|not enough|too much|too many) .|\btoo \w+$")
_COMPARATIVE = re.compile(r"(?<!nev)(?<!bett)\Be(r|st)\b")
_FIGURE = re.compile(r"[^\w\s'’/-]|\d")
_NEGATION = re.compile(r"\bnot\b|n['’]t\b")  # "Not very bright" is not "not bright".
_CANDIDATES = 25


class Phrase(NamedTuple):
    """A possible name, and its parts. It may lack either."""

    text: str
    term: str
    opinion: str


class Usage(NamedTuple):
    """How often a group has each phrase, term and opinion."""

    phrases: Counter[Phrase]
    terms: Counter[str]
    opinions: Counter[str]
    size: int


class PhraseBook:
    """Learns how a file's writers put things, and offers each group's likeliest phrases."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        """Start knowing no phrases."""
        self._encoder = encoder
        self._translate = cache(encoder.translate)
        self._trim = cache(self._trim_phrase)
        self._rate_form = cache(self._rate_phrase_form)
        self._opinions = Counter[str]()
        self._before_terms = Counter[str]()

    def count(self, remarks: Sequence[Remark]) -> Usage:
        """List terms, opinions, the two as they were written together, and short clauses."""
        phrases, terms, opinions = [], [], []
        for remark in remarks:
            clause, term = remark.clause.lower(), remark.term.lower()
            if term:
                terms.append(term)
                phrases.append((term, term, ""))
            for opinion in filter(None, remark.opinion.lower().split("; ")):
                opinions.append(brief := self._trim(opinion))
                phrases.append((brief, "", brief))
                if term and (at := clause.find(opinion)) >= 0 and (start := clause.find(term)) >= 0:
                    both = clause[min(at, start) : max(at + len(opinion), start + len(term))]
                    phrases.append((self._trim(both), term, brief))
                    self._before_terms[brief] += both.endswith(f"{brief} {term}")
            if not (term and remark.opinion):
                phrases.append((self._trim(clause), term, self._trim(remark.opinion.lower())))
        self._opinions.update(opinions)
        counts = Counter(starmap(Phrase, phrases))
        return Usage(counts, Counter(terms), Counter(opinions), len(remarks))

    def shortlist(self, usage: Usage) -> dict[Phrase, float]:
        """Return the likeliest phrases, with the merits of their form and commonness."""
        phrases, terms, opinions, size = usage
        commonest = [term for term, _ in terms.most_common(2)]
        if self._encoder.is_english:  # From "mouldy grapes" and "fruit", "mouldy fruit".
            for term, (opinion, _) in product(commonest, opinions.most_common(8)):
                if self._before_terms[opinion] > 1 and term not in opinion and opinion not in term:
                    phrases.setdefault(Phrase(f"{opinion} {term}", term, opinion), 0)
        merits = {
            phrase: self._rate_form(phrase)
            + 0.7 * math.log1p(count)
            - 0.6 * (not count)
            - 1.5 * (count < 2) * size / (size + 50)  # Many would have put it so, if it were apt.
            + 0.75 * math.log(terms.get(phrase.term, size) / size)
            + math.log1p(opinions.get(phrase.opinion, 0))
            + 0.35 * math.log1p(min(self._opinions.get(phrase.opinion, 0), 30))
            for phrase, count in phrases.items()
        }
        best = sorted(merits, key=merits.__getitem__, reverse=True)[:_CANDIDATES]
        return {p: merits[p] for p in (*best, *(Phrase(term, term, "") for term in commonest))}

    def _rate_phrase_form(self, phrase: Phrase) -> float:
        text, term, opinion = phrase
        parts = self._encoder.split(text)
        words = " ".join(map(self._translate, parts)).split() or [text]
        merit = sum(_WORD_MERITS.get(word, 0) for word in words) - 0.8 * len(parts)
        if text == term:
            return merit + len(parts) - 0.2  # Less than was fitted, as a bare subject tells least.
        if term and opinion and term in text:
            is_noun_phrase = len(text) <= len(term) + len(opinion) + 1  # "Servicio lento".
            if self._encoder.is_english:
                is_noun_phrase = text.endswith(term) and not re.match("too (?!much|many)", text)
            merit += 1.8 * is_noun_phrase + 1.6 * (words[0] in ("poor", "bad")) + term.count(" ")
        elif text != opinion:  # A whole clause.
            merit -= 1
        elif len(parts) == 1:
            merit -= 2.8
        return (
            merit
            + 1.8 * bool(_LACK_OR_EXCESS.search(" ".join(words)))
            - 1.9 * (words[0] == "no")
            - 1.3 * bool(self._encoder.is_english and _COMPARATIVE.search(opinion))
            - 2 * (words[-1] in _ENDINGS)
            - 2 * bool(_FIGURE.search(text))  # One member's figure is not the others'.
        )

    def _trim_phrase(self, text: str) -> str:
        """Take off the words that only join a phrase to its sentence, or strengthen it."""
        words = (text.lstrip("-–—•*") or text).removeprefix("a little ").split()
        while len(words) > 1 and self._translate(words[-1]) in _JOINTS:
            words.pop()
        while len(words) > 1 and self._translate(words[0]) in OPENERS:
            words.pop(0)
        if self._encoder.is_english and not _NEGATION.search(text):
            words = [word for word in words if word not in _DEGREES] or words
        return " ".join(words)
