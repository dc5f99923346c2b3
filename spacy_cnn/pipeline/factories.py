"""The factories. spaCy imports this module whenever it builds a pipeline, so keep it light."""

from collections.abc import Callable, Sequence

from spacy.language import Language
from thinc.api import Model

from .. import models, weights  # noqa: F401  (importing registers the architectures)
from .aspect import AspectFinder
from .patterns import AspectPatterns
from .sentiment import SpanSentiment
from .topics import AspectTopics

_SHARED = {
    "model": weights.MODEL_CONFIG,
    "threshold": 0.0,
    "scorer": {"@scorers": "spacy_cnn.aspect_scorer.v1"},
}


@Language.factory(
    "cnn_aspect",
    assigns=["doc.spans", "span._.aspect"],
    default_config={**_SHARED, "spans_key": "aspects"},
    default_score_weights={
        "spans_aspects_f": 1.0,
        "aspects_term_f": 0.0,
        "aspects_polarity_acc": 0.0,
    },
)
def make_aspect(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    scorer: Callable | None,
) -> AspectFinder:
    """Create the component that finds aspects and their polarity."""
    return AspectFinder(
        nlp.vocab, model, name, spans_key=spans_key, threshold=threshold, scorer=scorer
    )


@Language.factory(
    "cnn_sentiment",
    assigns=["doc.spans", "span._.aspect"],
    default_config={**_SHARED, "spans_key": "sentiment", "sources": ["ents", "ruler"]},
    default_score_weights={"sentiment_polarity_acc": 1.0},
)
def make_sentiment(
    nlp: Language,
    name: str,
    model: Model,
    sources: Sequence[str],
    spans_key: str,
    threshold: float,
    scorer: Callable | None,
) -> SpanSentiment:
    """Create the component that gives the polarity of spans found by others."""
    return SpanSentiment(
        nlp.vocab,
        model,
        name,
        sources=sources,
        spans_key=spans_key,
        threshold=threshold,
        scorer=scorer,
    )


@Language.factory(
    "cnn_aspect_patterns",
    requires=["token.dep", "token.pos"],
    assigns=["doc.spans", "span._.aspect"],
    default_config={"spans_key": "aspects", "rules": ["stop_words"]},
)
def make_patterns(nlp: Language, name: str, spans_key: str, rules: Sequence[str]) -> AspectPatterns:
    """Create the component that adds to and mends aspects with rules over a dependency parse."""
    return AspectPatterns(nlp, name, spans_key=spans_key, rules=rules)


@Language.factory(
    "cnn_aspect_topics",
    assigns=["span._.aspect", "doc._.aspect_topics"],
    default_config={"spans_key": "aspects", "topics": None, "similarity": None},
)
def make_aspect_topics(
    nlp: Language, name: str, spans_key: str, topics: dict | None, similarity: float | None
) -> AspectTopics:
    """Create the component that sorts aspects under topics."""
    return AspectTopics(nlp.vocab, name, spans_key=spans_key, topics=topics, similarity=similarity)
