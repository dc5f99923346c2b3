"""The `cnn_aspect_topics` component."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property

from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Config

from ...annotations import opinions_key
from ...annotations.aspects import get_record
from ...annotations.extensions import Registration
from ...annotations.topics import TOPICS_EXTENSION, set_topic_verdicts
from ...bundles import BUNDLES
from ...themes.matching import Topics, check_topics
from ...themes.topics import make_topics, verdicts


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
        if topics is None and vocab.lang not in BUNDLES:
            raise ValueError("The built-in topics are English. Name your own in `topics`.")
        self._registration = Registration(TOPICS_EXTENSION.register)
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
        set_topic_verdicts(doc, verdicts(self.topics.examples, marks))
        return doc
