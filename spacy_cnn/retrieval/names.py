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
_MIN_SIMILARITY = 0.7
_PREPOSITIONS = {"of", "in", "from", "on", "at", "for", "with", "near"}
# Without capitals, only the words that often begin or end an English name can show its extent.
_QUALIFIER = re.compile(
    r"(north|south|(north|south)?(east|west))(ern)?|central|equatorial|new|upper|lower|saint"
)
_PLACE_NOUNS = {"city", "county", "island", "islands", "republic"}


class Mention(NamedTuple):
    """A span of a question that resembles an entity's name. Mentions sort by similarity."""

    similarity: float
    length: int
    start: int
    end: int
    entity: int
    key: str
    """The span's text, as `name_key` spells it."""


class Names:
    """Matches mentions to names by the cosine of their letter trigrams."""

    def __init__(self, names: list[str]) -> None:
        """Index the entities' names, as `name_key` spells them."""
        self._names = names
        postings: dict[str, list[int]] = defaultdict(list)
        trigram_counts = []
        for entity, trigrams in enumerate(map(_trigrams, names)):
            trigram_counts.append(len(trigrams))
            for trigram in trigrams:
                postings[trigram].append(entity)
        self._postings = {trigram: numpy.array(entities) for trigram, entities in postings.items()}
        self._trigram_counts = numpy.array(trigram_counts)

    def find(self, doc: Doc) -> Iterator[Mention]:
        """Yield a mention for each span and each name that it resembles."""
        if len(doc) > LONGEST_QUESTION:
            raise ValueError(f"A question can have {LONGEST_QUESTION} tokens, not {len(doc):,}.")
        for start in range(len(doc)):
            for end in range(start + 1, min(start + _LONGEST_MENTION, len(doc)) + 1):
                if _could_be_name(span := doc[start:end]):
                    yield from self._match(span)

    def choose(self, mentions: list[Mention]) -> list[Mention]:
        """Choose mentions that do not overlap.

        Complete names come first, the longest of them first. Parts of names follow, by similarity.
        """
        ranked = {}
        for mention in sorted(mentions):  # So each entity is left with its most similar mention.
            name = self._names[mention.entity]
            missing = _missing_words(name, mention.key)
            # Neither "virginia" nor "of mexico" is short for West Virginia or the Gulf of Mexico.
            is_fragment = any(map(_QUALIFIER.fullmatch, missing)) or (
                missing and mention.key.split()[0] in _PREPOSITIONS
            )
            if not is_fragment and not _missing_words(mention.key, name):
                priority = 0 if missing else mention.length
                ranked[mention.entity] = priority, mention
        chosen: list[Mention] = []
        for _, mention in sorted(ranked.values(), reverse=True):
            if all(mention.end <= other.start or mention.start >= other.end for other in chosen):
                chosen.append(mention)
        return chosen

    def _match(self, span: Span) -> Iterator[Mention]:
        key = name_key(span.text)
        trigrams = _trigrams(key)
        postings = [self._postings[trigram] for trigram in trigrams if trigram in self._postings]
        if not postings or len(postings) < _MIN_SIMILARITY**2 * len(trigrams):
            return  # No name can share enough of the trigrams.
        entities, shared = numpy.unique(numpy.concatenate(postings), return_counts=True)
        cosines = shared / numpy.sqrt(len(trigrams) * self._trigram_counts[entities])
        for i in (cosines >= _MIN_SIMILARITY).nonzero()[0]:
            if _NUMBER.findall(self._names[entities[i]]) == _NUMBER.findall(key):
                start, end = span.start_char, span.end_char
                yield Mention(cosines[i], end - start, start, end, entities[i], key)


def _could_be_name(span: Span) -> bool:
    """Rule out stop words, and a part of a name: "Guinea" in "Equatorial Guinea"."""
    doc, first, last = span.doc, span[0], span[-1]
    if first.is_punct or last.is_punct:
        return False
    if all(token.is_stop and (token.is_lower or token.i == 0) for token in span):
        return False
    before = [token for token in doc[: span.start] if token.text != "-"][-1:]
    after = [token for token in doc[span.end :] if token.text != "-"][:1]
    previous = before[0].lower_ if before else ""
    following = after[0].lower_ if after else ""
    is_qualified = bool(_QUALIFIER.fullmatch(previous))
    if any(token.is_lower for token in doc) and first.is_title and last.is_title:
        has_capital_neighbour = any(
            token.i > 0 and token.is_title and not token.is_stop for token in before + after
        )
        return not (has_capital_neighbour or (is_qualified and not previous.endswith("ern")))
    is_hyphenated = re.match(r"-\w", doc.text[span.end_char :])
    return not (is_qualified or is_hyphenated or following in _PLACE_NOUNS)


def _missing_words(key: str, other: str) -> list[str]:
    """Return the words of `key` that `other` lacks, even allowing for a typo."""
    initials, trigrams = {word[0] for word in other.split()}, _trigrams(other)
    missing = []
    for word in key.split():
        needed_share = 0.3 if word[0] in initials else 0.7
        if word not in other and len(_trigrams(word) & trigrams) < needed_share * len(word):
            missing.append(word)
    return missing


def name_key(name: str) -> str:
    """Fold a name's case, accents and punctuation, and drop a leading "the"."""
    words = re.findall(r"[^\W_]+[+#]*", unicodedata.normalize("NFKC", name).lower())
    return " ".join(
        word if _NUMBER.search(word) else normalize(word) for word in words
    ).removeprefix("the ")


def _trigrams(key: str) -> set[str]:
    padded = f" {key} "
    return {padded[i : i + 3] for i in range(len(key))}
