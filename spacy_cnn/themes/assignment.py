"""The rule that gives a remark its theme and topic."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy

from ..annotations.aspects import NEGATIVE, POSITIVE, sum_up
from ..models.embedding.sentence_encoder import SentenceEncoder, to_unit
from .clustering import cluster
from .outline import OVERALL, Outline, Theme, write_outline
from .remarks import Remark
from .topics import TOPIC_SIMILARITY, TopicVoters
from .vectors import Prototypes, RemarkEncoder, RemarkParts

NOT_MENTIONED = "not mentioned"

# Cosines, chosen with `benchmarks/themes.py --dev`.
THEME_SIMILARITY = 0.68
_NEAR_THEME = 0.4  # Or to a word, for a topic. It is low where the topics are the file's own.
_EXAMPLE_SIMILARITY = 0.4  # Examples of one theme that are less alike are matched apart.
_SAME_TERM = 0.9  # Between a term and a topic's word, which then settles the topic.
_BATCH_SIZE = 8000


class Assignment(NamedTuple):
    """The names of a remark's topic and theme, where it has them."""

    topic: str | None
    theme: str | None


class Themes:
    """Sorts remarks under an outline's themes and topics.

    A remark goes to the nearest theme of its polarity, and so to that theme's topic. If none is
    near enough, its topic is one that has its term as a word, or else is settled by a vote.
    """

    def __init__(
        self,
        encoder: SentenceEncoder,
        outline: Outline,
        given: Outline | None,
        topic_similarity: float = TOPIC_SIMILARITY,
    ) -> None:
        """Prepare an outline. `given` is the part of it that a user gave, if any."""
        self.outline = outline
        self.encode = RemarkEncoder(encoder, outline.topics.get(OVERALL, ()))
        self.named_topics = [
            name for name in (given.topics if given else ()) if name not in outline.ignored
        ]
        numbers = {name: number for number, name in enumerate(outline.topics)}
        self._overall = numbers.get(OVERALL, -1)
        # Topics that a user only named mean their words, whatever themes are then found in them.
        self._follows_themes = not given or bool(given.themes)
        self._topic_of = numpy.full(len(outline.themes) + 1, -1)  # The last is that of no theme.
        if self._follows_themes:
            self._topic_of[:-1] = [numbers.get(theme.topic or "", -1) for theme in outline.themes]
        self.prototypes = {
            polarity: self._make_prototypes(polarity) for polarity in (NEGATIVE, POSITIVE)
        }
        vectors, owners = self.prototypes[NEGATIVE].extend(self.prototypes[POSITIVE])
        topics = self._topic_of[owners]
        themes = Prototypes(vectors[topics >= 0], topics[topics >= 0])
        self._voters = TopicVoters(encoder, outline.topics, themes)
        self._topic_similarity = _NEAR_THEME if len(themes.owners) else topic_similarity

    @property
    def themes(self) -> list[Theme]:
        """The themes that remarks can be given."""
        ignored = set(self.outline.ignored)
        return [theme for theme in self.outline.themes if ignored.isdisjoint(theme[:2])]

    def save(self, path: Path) -> None:
        """Write the topics and themes, to edit and reuse."""
        write_outline(self.outline, path)

    def assign(self, remarks: Sequence[Remark]) -> list[Assignment]:
        """Return each remark's topic and theme."""
        pairs: list[tuple[int, int]] = []
        for start in range(0, len(remarks), _BATCH_SIZE):
            topics, themes = self._match(remarks[start : start + _BATCH_SIZE])
            pairs += zip(topics.tolist(), themes.tolist(), strict=True)
        names = [*self.outline.topics, None]
        named = {pair: self._name(names[pair[0]], pair[1]) for pair in set(pairs)}
        return list(map(named.__getitem__, pairs))

    def _match(self, remarks: Sequence[Remark]) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return the numbers of remarks' topics and themes, or -1."""
        encoded = self.encode.read(remarks)
        said = self.encode.said(encoded)
        polarities = numpy.array([remark.polarity for remark in remarks], object)
        nearest, cosines = numpy.full(len(said), -1), numpy.zeros(len(said))
        for polarity, prototypes in self.prototypes.items():
            rows = ((polarities == polarity) & ~encoded.is_vague).nonzero()[0]
            nearest[rows], cosines[rows] = prototypes.match(said[rows])
        themes = numpy.where(cosines >= THEME_SIMILARITY, nearest, -1)
        topics = self._topic_of[themes]
        rows = (themes < 0 if self._follows_themes else topics < 0).nonzero()[0]
        topics[rows] = self._vote(encoded.take(rows), [remarks[row].term for row in rows.tolist()])
        return topics, themes

    def _vote(self, encoded: RemarkParts, terms: list[str]) -> numpy.ndarray:
        topics = numpy.full(len(encoded.is_vague), self._overall)
        rows = (~encoded.is_vague).nonzero()[0]
        found = self._voters.match(encoded.take(rows).subjects(), self._topic_similarity)
        topics[rows] = numpy.where(found == self._overall, -1, found)
        rows = numpy.flatnonzero(encoded.terms.any(1))
        self._settle(topics, rows, to_unit(encoded.terms[rows] + self.encode.encoder.vague))
        if self.encode.encoder.is_english:  # "Yoga classes" and "range of classes" are classes.
            unsettled = ((topics < 0) | (topics == self._overall)).nonzero()[0].tolist()
            rows = numpy.array([row for row in unsettled if " " in terms[row]], "int64")
            self._settle(topics, rows, self.encode([terms[row].split()[-1] for row in rows]))
        return topics

    def _settle(self, topics: numpy.ndarray, rows: numpy.ndarray, terms: numpy.ndarray) -> None:
        """Give some rows the topic that has their term as one of its words, if any has."""
        found, cosines = self._voters.words.match(terms)
        is_named = (cosines >= max(_SAME_TERM, self._topic_similarity)) & (found != self._overall)
        topics[rows[is_named]] = found[is_named]

    def _name(self, topic: str | None, theme_number: int) -> Assignment:
        name = self.outline.themes[theme_number].name if theme_number >= 0 else None
        if topic in self.outline.ignored or name in self.outline.ignored:
            return Assignment(None, None)
        return Assignment(topic, name)

    def _make_prototypes(self, polarity: str) -> Prototypes:
        """Take the mean of each group of like examples, as a user may have merged unlike themes."""
        themes = [pair for pair in enumerate(self.outline.themes) if pair[1].polarity == polarity]
        vectors = self.encode([example for _, theme in themes for example in theme.examples])
        sums, owners, start = [], [], 0
        for number, theme in themes:
            examples = vectors[start : start + len(theme.examples)]
            start += len(examples)
            groups: list = [slice(None)]
            if (examples @ examples.T).min() < _EXAMPLE_SIMILARITY:
                groups = cluster(examples, _EXAMPLE_SIMILARITY)
            sums += [examples[rows].sum(0) for rows in groups]
            owners += [number] * len(groups)
        means = to_unit(numpy.array(sums, "float32").reshape(-1, vectors.shape[1]))
        return Prototypes(means, numpy.array(owners, "int64"))


def verdicts(names: Iterable[str], mentions: Iterable[tuple[str | None, str]]) -> dict[str, str]:
    """Sum up (topic, polarity) pairs as one polarity a topic, "mixed" or "not mentioned"."""
    polarities = defaultdict(set)
    for topic, polarity in mentions:
        polarities[topic].add(polarity)
    return {
        name: sum_up(polarities[name]) if name in polarities else NOT_MENTIONED for name in names
    }
