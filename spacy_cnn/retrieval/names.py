"""Finding the names of a table's entities in a question."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy
from spacy.tokens import Doc, Span

from ..models.embedding.spelling import normalize

LONGEST_QUESTION = 100
"""Tokens."""

_NUMBER = re.compile(r"\d+|[+#]+|\b[ivx]+\b")  # What a typo must not change: Henry VIII, C++.
_LONGEST_MENTION = 10
_LEAST_LIKENESS = 0.7
_PREPOSITIONS = {"of", "in", "from", "on", "at", "for", "with", "near"}
# Without capitals, only the words that often begin or end an English name can show its extent.
_QUALIFIER = re.compile(
    r"(north|south|(north|south)?(east|west))(ern)?|central|equatorial|new|upper|lower|saint"
)
_KINDS = {"city", "county", "island", "islands", "republic"}


class Mention(NamedTuple):
    """Characters of a question that are like an entity's name."""

    likeness: float
    length: int
    start: int
    end: int
    entity: int
    key: str


class Names:
    """Matches mentions to names by the cosine of their letter trigrams."""

    def __init__(self, names: list[str]) -> None:
        """Index the entities' names, as `name_key` spells them."""
        self._names = names
        holders: dict[str, list[int]] = defaultdict(list)
        sizes = []
        for number, trigrams in enumerate(map(_trigrams, names)):
            sizes.append(len(trigrams))
            for trigram in trigrams:
                holders[trigram].append(number)
        self._holders = {trigram: numpy.array(own) for trigram, own in holders.items()}
        self._sizes = numpy.array(sizes)

    def find(self, doc: Doc) -> Iterator[Mention]:
        """Yield each run of characters that is like a name."""
        if len(doc) > LONGEST_QUESTION:
            raise ValueError(f"A question can have {LONGEST_QUESTION} tokens, not {len(doc):,}.")
        for start in range(len(doc)):
            for end in range(start + 1, min(start + _LONGEST_MENTION, len(doc)) + 1):
                span = doc[start:end]
                if not _could_be_name(span):
                    continue
                key = name_key(span.text)
                trigrams = _trigrams(key)
                lists = [self._holders[own] for own in trigrams if own in self._holders]
                if lists and len(lists) >= _LEAST_LIKENESS**2 * len(trigrams):
                    entities, shared = numpy.unique(numpy.concatenate(lists), return_counts=True)
                    cosines = shared / numpy.sqrt(len(trigrams) * self._sizes[entities])
                    for i in (cosines >= _LEAST_LIKENESS).nonzero()[0]:
                        name = self._names[entities[i]]
                        if _NUMBER.findall(name) == _NUMBER.findall(key):
                            place = len(span.text), span.start_char, span.end_char
                            yield Mention(cosines[i], *place, entities[i], key)

    def choose(self, mentions: list[Mention]) -> list[Mention]:
        """Of overlapping mentions keep the longest whole name, or else the likest part of one."""
        ranked = {}
        for own in sorted(mentions):  # So each entity is left with its likest.
            name = self._names[own.entity]
            missing = _unspelt(name, own.key)
            # Neither "virginia" nor "of mexico" is short for West Virginia or the Gulf of Mexico.
            is_cut = any(map(_QUALIFIER.fullmatch, missing)) or (
                missing and own.key.split()[0] in _PREPOSITIONS
            )
            if not is_cut and not _unspelt(own.key, name):
                ranked[own.entity] = 0 if missing else own.length, own
        chosen: list[Mention] = []
        for _, own in sorted(ranked.values(), reverse=True):
            if all(own.end <= other.start or own.start >= other.end for other in chosen):
                chosen.append(own)
        return chosen


def _could_be_name(span: Span) -> bool:
    """Rule out stop words, and a part of a name: "Guinea" in "Equatorial Guinea"."""
    doc, first, last = span.doc, span[0], span[-1]
    if first.is_punct or last.is_punct:
        return False
    if all(own.is_stop and (own.is_lower or not own.i) for own in span):
        return False
    before = [own for own in doc[: span.start] if own.text != "-"][-1:]
    after = [own for own in doc[span.end :] if own.text != "-"][:1]
    previous, following = ("".join(own.lower_ for own in side) for side in (before, after))
    is_qualified = bool(_QUALIFIER.fullmatch(previous))
    if any(own.is_lower for own in doc) and first.is_title and last.is_title:
        is_joined = any(own.i and own.is_title and not own.is_stop for own in before + after)
        return not (is_joined or (is_qualified and not previous.endswith("ern")))
    is_hyphenated = re.match(r"-\w", doc.text[span.end_char :])
    return not (is_qualified or is_hyphenated or following in _KINDS)


def _unspelt(key: str, other: str) -> list[str]:
    """Return the words that the other lacks, even with a typo, as "north" for "south carolina"."""
    initials, trigrams = {word[0] for word in other.split()}, _trigrams(other)
    return [
        word
        for word in key.split()
        if word not in other
        and len(_trigrams(word) & trigrams) < (0.3 if word[0] in initials else 0.7) * len(word)
    ]


def name_key(name: str) -> str:
    """Fold a name's case, accents and punctuation, and drop a leading "the"."""
    words = re.findall(r"[^\W_]+[+#]*", unicodedata.normalize("NFKC", name).lower())
    return " ".join(
        word if _NUMBER.search(word) else normalize(word) for word in words
    ).removeprefix("the ")


def _trigrams(key: str) -> set[str]:
    marked = f" {key} "
    return {marked[i : i + 3] for i in range(len(key))}
