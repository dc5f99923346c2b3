"""The `cnn_aspect_topics` component."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Config

from ...annotations.aspects import get_record, read_annotation
from ...annotations.extensions import Registration
from ...annotations.topics import TOPICS_EXTENSION, set_topic_verdicts
from ...bundles import BUNDLES
from ...models.embedding.translated_encoder import load_encoder
from ...themes import Outline, Themes, make_remarks, verdicts
from ...themes.outline import check_topics
from ...themes.remarks import list_judgements
from ...themes.topics import TOPIC_SIMILARITY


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
            raise ValueError(
                f"There are no built-in topics for {vocab.lang!r}. Name your own in `topics`."
            )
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
    def themes(self) -> Themes:
        """The rule, built on first use, as a pipeline's vectors load after its components."""
        outline = Outline(self.examples or check_topics(BUNDLES[self.vocab.lang].read_topics()))
        similarity = TOPIC_SIMILARITY if self.similarity is None else self.similarity
        return Themes(
            load_encoder({str(self.vocab.lang): 1}, self.vocab), outline, outline, similarity
        )

    def __call__(self, doc: Doc) -> Doc:
        """Sort a doc's aspects, and its opinions that have no term, under the topics."""
        return self._sort([doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Do the same to many docs, a batch at a time."""
        for docs in minibatch(stream, batch_size):
            try:
                yield from self._sort(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)

    def _sort(self, docs: list[Doc]) -> list[Doc]:
        if any(self.spans_key not in doc.spans for doc in docs):
            raise ValueError(
                f"'{self.name}' found no doc.spans[{self.spans_key!r}]. Add it after cnn_aspect."
            )
        remarks = [
            make_remarks(doc.text, list_judgements(read_annotation(doc, self.spans_key)))
            for doc in docs
        ]
        assignments = iter(self.themes.assign(list(chain.from_iterable(remarks))))
        for doc, found in zip(docs, remarks, strict=True):
            topics = [topic for topic, _ in islice(assignments, len(found))]
            for span, topic in zip(doc.spans[self.spans_key], topics, strict=False):
                get_record(span, self.spans_key)["topic"] = topic
            mentions = zip(topics, (remark.polarity for remark in found), strict=True)
            set_topic_verdicts(doc, verdicts(self.themes.named_topics, mentions))
        return docs


def outline_of(nlp: Language) -> Outline | None:
    """Return the topics that a pipeline's `cnn_aspect_topics` names, if any."""
    named = (pipe.examples for _, pipe in nlp.pipeline if isinstance(pipe, AspectTopics))
    return next((Outline(topics) for topics in named if topics), None)
