"""`doc._.aspect_topics`: a doc's verdict on each topic."""

from spacy.tokens import Doc

from .extensions import value_extension

TOPICS_EXTENSION = value_extension("aspect_topics")


def set_topic_verdicts(doc: Doc, verdicts: dict[str, str]) -> None:
    """Write a verdict for each topic's name."""
    TOPICS_EXTENSION.register()
    doc._.aspect_topics = verdicts
