"""The `cnn_aspect_topics` component."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

import numpy
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Config

from .. import weights
from ..annotations import NEUTRAL, opinions_key
from ..annotations.aspects import get_record
from ..models.topics import Topics, check_topics
from ..weights.meanings import find_meaning

NOT_MENTIONED = "not mentioned"
BUILT_IN_SIMILARITY = 0.6
NAMED_SIMILARITY = 0.2
"""A few broad topics must reach further from their examples than the many built-in ones."""

Doc.set_extension("aspect_topics", default=None, force=True)


class AspectTopics(Pipe):
    """Sets `span._.aspect.topic`, and `doc._.aspect_topics` to the doc's verdict on every topic."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        spans_key: str,
        topics: Mapping[str, Sequence[str]] | None,
        similarity: float | None,
    ) -> None:
        """Use the named topics, or else the built-in ones."""
        if similarity is not None and (
            type(similarity) not in (int, float) or not 0 <= similarity <= 1
        ):
            raise ValueError(f"Set `similarity` to a number from 0 to 1, not {similarity!r}.")
        if topics is None and vocab.lang != weights.LANGUAGE:
            raise ValueError("The built-in topics are English. Name your own in `topics`.")
        self.vocab = vocab
        self.name = name
        self.spans_key = spans_key
        self.examples = None if topics is None else check_topics(topics)
        self.similarity = similarity
        if topics and Config().from_str(Config({"t": topics}).to_str())["t"] != json.loads(
            json.dumps(topics)
        ):
            raise ValueError("These `topics` would not survive saving: leave out : = # ; and $.")

    @cached_property
    def topics(self) -> Topics:
        """The matcher, built on first use, as a pipeline's vectors load after its components."""
        return make_topics(self.vocab, self.examples, self.similarity)

    def __call__(self, doc: Doc) -> Doc:
        """Sort a doc's aspects, and its opinions that have no term, under the topics."""
        if self.spans_key not in doc.spans:
            raise ValueError(
                f"'{self.name}' found no doc.spans[{self.spans_key!r}]. Add it after cnn_aspect."
            )
        marks = []
        linked: set[int] = set()
        for span in doc.spans[self.spans_key]:
            record = get_record(span, self.spans_key)
            record["topic"] = self.topics.match(span.text)
            marks.append((record["topic"], span.label_))
            linked.update(span.start_char + opinion[0] for opinion in record.get("opinions", ()))
        opinions = doc.spans.get(opinions_key(self.spans_key), ())
        marks += [
            (self.topics.match(span.text), span.label_)
            for span in opinions
            if span.start_char not in linked
        ]
        doc._.aspect_topics = verdicts(self.topics.examples, marks)
        return doc


def make_topics(
    vocab: Vocab, examples: Mapping[str, Sequence[str]] | None, similarity: float | None = None
) -> Topics:
    """Build a matcher on the bundled vectors for English, and on the pipeline's own otherwise."""
    if vocab.lang != weights.LANGUAGE:
        least = BUILT_IN_SIMILARITY if examples is None else 2 * NAMED_SIMILARITY
        vectors = partial(_own_vector, vocab)
        return Topics(examples or {}, vectors, least if similarity is None else similarity)
    built_in = Topics(check_topics(weights.read_topics()), find_meaning, BUILT_IN_SIMILARITY)
    topics = (
        built_in if examples is None else Topics(examples, find_meaning, NAMED_SIMILARITY, built_in)
    )
    topics.similarity = topics.similarity if similarity is None else similarity
    return topics


def verdicts(names: Iterable[str], marks: Iterable[tuple[str | None, str]]) -> dict[str, str]:
    """Sum up (topic, polarity) pairs as one polarity a topic, "mixed" or "not mentioned"."""
    polarities = defaultdict(set)
    for topic, polarity in marks:
        polarities[topic].add(polarity)
    judged = {name: polarities[name] - {NEUTRAL} or polarities[name] for name in names}
    return {
        name: "mixed" if len(own) > 1 else min(own, default=NOT_MENTIONED)
        for name, own in judged.items()
    }


def _own_vector(vocab: Vocab, word: str) -> numpy.ndarray | None:
    return numpy.array(vocab.get_vector(word).tolist()) if vocab.has_vector(word) else None
