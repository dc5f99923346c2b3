"""The rule that gives a remark its theme and topic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy

from ..annotations.aspects import NEGATIVE, POSITIVE, sum_up
from ..layers.primitives import linear
from ..models.embedding.sentence_encoder import SentenceEncoder, fold_words, to_unit
from ..models.embedding.word_cache import number_items
from .clustering import cluster
from .outline import OVERALL, Outline, Theme, write_outline
from .remarks import Remark

NOT_MENTIONED = "not mentioned"

_EMOJI = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]+")  # They judge, but name nothing.
_LETTER = re.compile(r"[^\W\d_]")

# Cosines, chosen with `benchmarks/themes.py --dev`.
THEME_SIMILARITY = 0.7
TOPIC_SIMILARITY = 0.5
_VAGUENESS = 0.45
_EXAMPLE_SIMILARITY = 0.4  # Examples of one theme that are less alike are matched apart.


class Assignment(NamedTuple):
    """The names of a remark's topic and theme, where it has them."""

    topic: str | None
    theme: str | None


class Prototypes(NamedTuple):
    """Unit vectors, each standing for one of some numbered things."""

    vectors: numpy.ndarray
    owners: numpy.ndarray

    def match(self, vectors: numpy.ndarray, least_similarity: float) -> numpy.ndarray:
        """Return the owner of each vector's nearest prototype, or -1 if none is near enough."""
        if not len(self.owners):
            return numpy.full(len(vectors), -1)
        cosines = linear(vectors, self.vectors)
        best = cosines.argmax(1)
        is_near = cosines[numpy.arange(len(best)), best] >= least_similarity
        return numpy.where(is_near, self.owners[best], -1)


class Themes:
    """Sorts remarks under an outline's themes and topics.

    A remark goes to the nearest theme of its polarity, and so to that theme's topic. Otherwise its
    topic is the one whose words are nearest to its term or, failing that, to the whole remark.
    """

    def __init__(
        self,
        encoder: SentenceEncoder,
        outline: Outline,
        given: Outline | None,
        topic_similarity: float = TOPIC_SIMILARITY,
    ) -> None:
        """Prepare an outline. `given` is the part of it that a user gave, if any."""
        self.encoder, self.outline, self.topic_similarity = encoder, outline, topic_similarity
        self.named_topics = [
            name for name in (given.topics if given else ()) if name not in outline.ignored
        ]
        # Topics that a user named mean their words, whatever themes are then found in them.
        self._sets_topic = [
            bool(theme.topic) and (given is None or i < len(given.themes))
            for i, theme in enumerate(outline.themes)
        ]
        self._product_words = {
            " ".join(fold_words(word)) for word in outline.topics.get(OVERALL, ())
        }
        self._topics = self._make_topic_prototypes()
        self.prototypes = {
            polarity: self._make_theme_prototypes(polarity) for polarity in (NEGATIVE, POSITIVE)
        }

    @property
    def themes(self) -> list[Theme]:
        """The themes that remarks can be given."""
        ignored = set(self.outline.ignored)
        return [theme for theme in self.outline.themes if ignored.isdisjoint(theme[:2])]

    def save(self, path: Path) -> None:
        """Write the topics and themes, to edit and reuse."""
        write_outline(self.outline, path)

    def encode(self, texts: Sequence[str]) -> numpy.ndarray:
        """Return texts' vectors, without the words for the reviewed thing, which any may have."""
        plain = (text if text.isascii() else _EMOJI.sub(" ", text) for text in texts)
        worded = [text if _LETTER.search(text) else "" for text in plain]
        return self.encoder(worded, self._product_words)

    def is_vague(self, vectors: numpy.ndarray) -> numpy.ndarray:
        """Tell which of some encoded texts name nothing."""
        return linear(vectors, to_unit(self.encoder.vague[None]))[:, 0] >= _VAGUENESS

    def assign(self, remarks: Sequence[Remark]) -> list[Assignment]:
        """Return each remark's topic and theme."""
        vectors = self.encode([remark.text for remark in remarks])
        is_vague = self.is_vague(vectors)
        polarities = numpy.array([remark.polarity for remark in remarks], object)
        themes = numpy.full(len(remarks), -1)
        for polarity, prototypes in self.prototypes.items():
            rows = ((polarities == polarity) & ~is_vague).nonzero()[0]
            themes[rows] = prototypes.match(vectors[rows], THEME_SIMILARITY)
        topics = numpy.full(len(remarks), -1)
        rows = (~numpy.array([*self._sets_topic, False])[themes]).nonzero()[0]
        terms = [remarks[row].term for row in rows.tolist()]
        topics[rows] = self._match_topics(terms, vectors[rows], is_vague[rows])
        pairs = list(zip(topics.tolist(), themes.tolist(), strict=True))
        named = {pair: self._name(*pair) for pair in set(pairs)}
        return list(map(named.__getitem__, pairs))

    def _match_topics(
        self, terms: list[str], vectors: numpy.ndarray, is_vague: numpy.ndarray
    ) -> numpy.ndarray:
        names = list(self.outline.topics)
        overall = names.index(OVERALL) if OVERALL in names else -1
        distinct, numbers = number_items(terms)
        by_term = self._topics.match(self.encoder(distinct), self.topic_similarity)
        by_term[[not term for term in distinct]] = -1
        by_term = by_term[numbers]
        by_remark = self._topics.match(vectors, self.topic_similarity)
        by_remark[by_remark == overall] = -1
        by_remark[is_vague] = overall
        return numpy.where((by_term == -1) | (by_term == overall), by_remark, by_term)

    def _name(self, topic_number: int, theme_number: int) -> Assignment:
        topic = list(self.outline.topics)[topic_number] if topic_number >= 0 else None
        name = None
        if theme_number >= 0:
            theme = self.outline.themes[theme_number]
            name, topic = theme.name, theme.topic if self._sets_topic[theme_number] else topic
        if topic in self.outline.ignored or name in self.outline.ignored:
            return Assignment(None, None)
        return Assignment(topic, name)

    def _make_topic_prototypes(self) -> Prototypes:
        """Take each topic's words, then its name, and the mean of these."""
        topics = list(self.outline.topics.items())
        listed = [(i, word) for i, (_, words) in enumerate(topics) for word in words]
        listed += [(i, name) for i, (name, _) in enumerate(topics)]
        owners = numpy.array([i for i, _ in listed], "int64")
        vectors = self.encoder([word for _, word in listed])
        sums = numpy.zeros((len(topics), self.encoder.width), "float32")
        numpy.add.at(sums, owners, vectors)
        return Prototypes(
            numpy.vstack([vectors, to_unit(sums)]), numpy.append(owners, numpy.arange(len(topics)))
        )

    def _make_theme_prototypes(self, polarity: str) -> Prototypes:
        """Take the mean of each group of like examples, as a user may have merged unlike themes."""
        themes = [pair for pair in enumerate(self.outline.themes) if pair[1].polarity == polarity]
        vectors = self.encode([example for _, theme in themes for example in theme.examples])
        sums, owners, start = [], [], 0
        for number, theme in themes:
            examples = vectors[start : start + len(theme.examples)]
            start += len(examples)
            for rows in cluster(examples, _EXAMPLE_SIMILARITY):
                sums.append(examples[rows].sum(0))
                owners.append(number)
        means = to_unit(numpy.array(sums, "float32").reshape(-1, self.encoder.width))
        return Prototypes(means, numpy.array(owners, "int64"))


def verdicts(names: Iterable[str], mentions: Iterable[tuple[str | None, str]]) -> dict[str, str]:
    """Sum up (topic, polarity) pairs as one polarity a topic, "mixed" or "not mentioned"."""
    polarities = defaultdict(set)
    for topic, polarity in mentions:
        polarities[topic].add(polarity)
    return {
        name: sum_up(polarities[name]) if name in polarities else NOT_MENTIONED for name in names
    }
