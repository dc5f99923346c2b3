"""A language's topics, and the verdict on each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy
from spacy.vocab import Vocab

from ..annotations.aspects import sum_up
from ..bundles import BUNDLES
from .matching import Topics, check_topics

NOT_MENTIONED = "not mentioned"
BUILT_IN_SIMILARITY = 0.6
NAMED_SIMILARITY = 0.2
"""Lower for topics that a user names: they are few and broad, so each must cover more."""


def make_topics(
    vocab: Vocab, examples: Mapping[str, Sequence[str]] | None, similarity: float | None = None
) -> Topics:
    """Build a matcher on the language's bundled vectors, or else on the pipeline's."""
    bundle = BUNDLES.get(vocab.lang)
    if bundle is None:
        default = BUILT_IN_SIMILARITY if examples is None else 2 * NAMED_SIMILARITY
        vectors = partial(_pipeline_vector, vocab)
        return Topics(examples or {}, vectors, default if similarity is None else similarity)
    find_vector = bundle.find_topic_vector
    topics = Topics(check_topics(bundle.read_topics()), find_vector, BUILT_IN_SIMILARITY)
    if examples is not None:
        topics = Topics(examples, find_vector, NAMED_SIMILARITY, topics)
    if similarity is not None:
        topics.similarity = similarity
    return topics


def verdicts(names: Iterable[str], mentions: Iterable[tuple[str | None, str]]) -> dict[str, str]:
    """Sum up (topic, polarity) pairs as one polarity a topic, "mixed" or "not mentioned"."""
    polarities = defaultdict(set)
    for topic, polarity in mentions:
        polarities[topic].add(polarity)
    return {
        name: sum_up(polarities[name]) if name in polarities else NOT_MENTIONED for name in names
    }


def _pipeline_vector(vocab: Vocab, word: str) -> numpy.ndarray | None:
    return numpy.array(vocab.get_vector(word).tolist()) if vocab.has_vector(word) else None
