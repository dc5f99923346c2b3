"""Telling a remark's topic from the topics' names and words."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy

from ..bundles import BUNDLES
from ..layers.primitives import linear
from ..models.embedding.sentence_encoder import SentenceEncoder, to_unit
from ..text.language import ENGLISH
from .outline import OVERALL
from .vectors import Prototypes

TOPIC_SIMILARITY = 0.5

_SAME_ENTRY = 0.85  # Between a user's word and the name of the thesaurus' entry for it.
_SAME_WORD = 0.7  # A word of the thesaurus that is so near to a user's is no rival to it.
_TEMPERATURE = 0.09
_OWN_VOTES = 2  # Of a word that the user gave, where one of the thesaurus has one.
_LEAST_ODDS = 0.4  # Against the rivals, which are many and each take a few votes.


class _Thesaurus(NamedTuple):
    """The words of common topics."""

    names: Prototypes
    """Their owners are entries."""
    words: numpy.ndarray
    depths: numpy.ndarray
    """(entries, words): 1 for an entry's own words, 2 for those that it includes, or else inf."""
    titles: list[str]
    """Each entry's first name."""
    title_vectors: numpy.ndarray
    centres: numpy.ndarray


@cache
def _load_thesaurus(encoder: SentenceEncoder) -> _Thesaurus:
    entries = [
        (names.split(", "), words.split(", "))
        for names, words in BUNDLES[ENGLISH].read_thesaurus().items()
    ]
    entry_of = {name: i for i, (names, _) in enumerate(entries) for name in names}
    listed = {word for names, words in entries for word in names + words if word[0] != "+"}
    column_of = {word: i for i, word in enumerate(sorted(listed))}
    depths = numpy.full((len(entries), len(listed)), numpy.inf)
    for row, (names, words) in zip(depths, entries, strict=True):
        row[[column_of[word] for word in names + words if word in listed]] = 1
    direct = depths.copy()
    for row, (_, words) in zip(depths, entries, strict=True):
        for included in (entry_of[word[1:]] for word in words if word not in listed):
            numpy.minimum(row, 2 * direct[included], out=row)
    prototypes = Prototypes(encoder(list(entry_of)), numpy.array(list(entry_of.values())))
    vectors, titles = encoder(list(column_of)), [names[0] for names, _ in entries]
    return _Thesaurus(
        prototypes, vectors, depths, titles, encoder(titles), to_unit((direct == 1) @ vectors)
    )


def name_subject(subject: numpy.ndarray, encoder: SentenceEncoder) -> tuple[str, float]:
    """Return the name of an entry whose name and words are both near a vector, and a cosine."""
    thesaurus = _load_thesaurus(encoder)
    cosines = numpy.minimum(thesaurus.centres @ subject, thesaurus.title_vectors @ subject)
    return thesaurus.titles[cosines.argmax()], float(cosines.max())


class TopicVoters:
    """Lets the words and themes that are near to a remark vote on its topic.

    A topic that has no themes takes more words from the thesaurus. Where none has any, the other
    words of the thesaurus are rivals: "dinner" is near to "drinks", but nearer to "food".
    """

    def __init__(
        self, encoder: SentenceEncoder, topics: Mapping[str, Sequence[str]], themes: Prototypes
    ) -> None:
        """Take topics with their words, and themes with the numbers of their topics as owners."""
        listed = [(i, word) for i, words in enumerate(topics.values()) for word in words]
        listed += enumerate(topics)
        owners = numpy.array([i for i, _ in listed], "int64")
        self.words = Prototypes(encoder([word for _, word in listed]), owners)
        self._rivals = self.words.vectors[:0]
        is_bare = numpy.array([name != OVERALL for name in topics], bool)
        is_bare[themes.owners] = False
        if is_bare.any() and encoder.english:
            vectors, owners = self._look_up(_load_thesaurus(encoder.english), is_bare)
            self.words = self.words.extend(Prototypes(vectors[owners >= 0], owners[owners >= 0]))
            if not len(themes.owners):
                self._rivals = vectors[owners < 0]
        self._voters, owners = self.words.extend(themes)
        self._ballots = (numpy.arange(len(topics))[:, None] == owners).astype("float32")
        self._ballots[:, : len(listed)] *= _OWN_VOTES

    def _look_up(self, thesaurus: _Thesaurus, is_bare: numpy.ndarray) -> Prototypes:
        """Return the thesaurus' words, each with the topic that has the best claim to it, or -1."""
        entries, cosines = thesaurus.names.match(self.words.vectors)
        depths = numpy.full((len(is_bare), len(thesaurus.words)), numpy.inf)
        is_listed = (cosines >= _SAME_ENTRY) & is_bare[self.words.owners]
        for topic, entry in zip(self.words.owners[is_listed], entries[is_listed], strict=True):
            numpy.minimum(depths[topic], thesaurus.depths[entry], out=depths[topic])
        nearest, cosines = self.words.match(thesaurus.words)
        depths[nearest, numpy.arange(len(nearest))] -= 0.5  # This settles equal claims.
        owners = numpy.where(numpy.isfinite(depths).any(0), depths.argmin(0), -1)
        is_kept = cosines < numpy.where(owners < 0, _SAME_WORD, _SAME_ENTRY)
        return Prototypes(thesaurus.words[is_kept], owners[is_kept])

    def match(self, vectors: numpy.ndarray, least_similarity: float) -> numpy.ndarray:
        """Return the number of each vector's topic, or -1."""
        topics = numpy.full(len(vectors), -1)
        if not len(self._voters):
            return topics
        cosines = linear(vectors, self._voters)
        rows = (cosines.max(1) >= least_similarity).nonzero()[0]
        votes = linear(_weigh(cosines[rows]), self._ballots)
        against = _weigh(linear(vectors[rows], self._rivals)).sum(1)
        topics[rows] = numpy.where(votes.sum(1) >= _LEAST_ODDS * against, votes.argmax(1), -1)
        return topics


def _weigh(cosines: numpy.ndarray) -> numpy.ndarray:
    cosines *= 1 / _TEMPERATURE
    return numpy.exp(cosines, out=cosines)
