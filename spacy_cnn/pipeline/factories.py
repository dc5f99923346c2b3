"""The factories.

spaCy imports this module whenever any program builds a pipeline. So it has no effect but to
register them, and each imports its component only when it is called.
"""

from collections.abc import Callable, Sequence

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model

from . import defaults

_CLASS_SCORER = {"@scorers": "spacy_cnn.textcat_scorer.v1"}
_ASPECT_ATTRIBUTES = ["doc.spans", "span._.aspect", "span._.opinion", "doc._.aspect_verdict"]
_SHARED = {
    "model": defaults.ASPECT,
    "threshold": 0.0,
    "scorer": {"@scorers": "spacy_cnn.aspect_scorer.v1"},
}


@Language.factory(
    "cnn_aspect",
    assigns=_ASPECT_ATTRIBUTES,
    retokenizes=True,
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
) -> Pipe:
    """Create the component that finds aspects and their polarity."""
    from .aspects.finder import AspectFinder

    return AspectFinder(
        nlp.vocab, model, name, spans_key=spans_key, threshold=threshold, scorer=scorer
    )


@Language.factory(
    "cnn_sentiment",
    assigns=_ASPECT_ATTRIBUTES,
    retokenizes=True,
    default_config={
        **_SHARED,
        "spans_key": "sentiment",
        "sources": ["ents", "ruler"],
        "entity_labels": None,
    },
    default_score_weights={"sentiment_polarity_acc": 1.0},
)
def make_sentiment(
    nlp: Language,
    name: str,
    model: Model,
    sources: Sequence[str],
    entity_labels: Sequence[str] | None,
    spans_key: str,
    threshold: float,
    scorer: Callable | None,
) -> Pipe:
    """Create the component that gives the polarity of spans found by others."""
    from .aspects.sentiment import SpanSentiment

    return SpanSentiment(
        nlp.vocab,
        model,
        name,
        sources=sources,
        entity_labels=entity_labels,
        spans_key=spans_key,
        threshold=threshold,
        scorer=scorer,
    )


@Language.factory(
    "cnn_aspect_patterns",
    requires=["token.dep", "token.head", "token.pos"],
    assigns=_ASPECT_ATTRIBUTES,
    default_config={"spans_key": "aspects", "rules": ["stop_words"]},
)
def make_patterns(nlp: Language, name: str, spans_key: str, rules: Sequence[str]) -> Pipe:
    """Create the component that adds to and mends aspects with rules over a dependency parse."""
    from .aspects.patterns import AspectPatterns

    return AspectPatterns(nlp, name, spans_key=spans_key, rules=rules)


@Language.factory(
    "cnn_aspect_topics",
    requires=["doc.spans", "span._.aspect"],
    assigns=["doc._.aspect_topics"],
    default_config={"spans_key": "aspects", "topics": None, "similarity": None},
)
def make_aspect_topics(
    nlp: Language, name: str, spans_key: str, topics: dict | None, similarity: float | None
) -> Pipe:
    """Create the component that sorts aspects under topics."""
    from .aspects.topics import AspectTopics

    return AspectTopics(nlp.vocab, name, spans_key=spans_key, topics=topics, similarity=similarity)


@Language.factory(
    "cnn_tagger",
    assigns=["token.tag", "token.pos", "token.ent_iob", "token.ent_type", "doc.ents", "doc.spans"],
    default_config={
        "model": defaults.TAGGER,
        "target": "tag",
        "spans_key": "chunks",
        "loss": "sentence",
        "overwrite": False,
        "gold_from_ents": False,
        "scorer": {"@scorers": "spacy_cnn.tagger_scorer.v1"},
    },
    default_score_weights={"tag_acc": 1.0, "pos_acc": 1.0, "ents_f": 1.0, "spans_f": 1.0},
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model,
    target: str,
    spans_key: str,
    loss: str,
    overwrite: bool,
    gold_from_ents: bool,
    scorer: Callable | None,
) -> Pipe:
    """Create the component that tags tokens, chunks or entities."""
    from .tagging.tagger import Tagger

    return Tagger(
        nlp.vocab,
        model,
        name,
        target=target,
        spans_key=spans_key,
        loss=loss,
        overwrite=overwrite,
        gold_from_ents=gold_from_ents,
        scorer=scorer,
    )


@Language.factory(
    "cnn_srl",
    assigns=["doc.spans", "doc._.frames"],
    default_config={
        "model": defaults.ROLES,
        "reach": 60,
        "loss": "word",
        "scorer": {"@scorers": "spacy_cnn.roles_scorer.v1"},
    },
    default_score_weights={"roles_f": 1.0, "roles_given_f": 0.0, "predicates_f": 0.0},
)
def make_srl(
    nlp: Language, name: str, model: Model, reach: int, loss: str, scorer: Callable | None
) -> Pipe:
    """Create the component that finds predicates and labels their arguments."""
    from .tagging.roles import RoleLabeller

    return RoleLabeller(nlp.vocab, model, name, reach=reach, loss=loss, scorer=scorer)


@Language.factory(
    "cnn_textcat",
    assigns=["doc.cats"],
    default_config={
        "model": defaults.CLASSIFIER,
        "threshold": 0.5,
        "scorer": _CLASS_SCORER,
    },
    default_score_weights={"cats_score": 1.0, "cats_micro_f": 0.0},
)
def make_textcat(
    nlp: Language, name: str, model: Model, threshold: float, scorer: Callable | None
) -> Pipe:
    """Create the component that classifies texts."""
    from .classification.textcat import Classifier

    return Classifier(nlp.vocab, model, name, threshold=threshold, scorer=scorer)


@Language.factory(
    "cnn_summarizer",
    assigns=["doc.cats", "doc.spans"],
    default_config={
        "model": defaults.SUMMARIZER,
        "sentences": 3,
        "spans_key": "summary",
        "scorer": _CLASS_SCORER,
    },
    default_score_weights={"cats_score": 1.0, "cats_micro_f": 0.0},
)
def make_summarizer(
    nlp: Language, name: str, model: Model, sentences: int, spans_key: str, scorer: Callable | None
) -> Pipe:
    """Create the component that classifies a document and extracts its deciding sentences."""
    from .classification.summarizer import Summarizer

    return Summarizer(
        nlp.vocab, model, name, sentences=sentences, spans_key=spans_key, scorer=scorer
    )


@Language.factory(
    "cnn_aspect_category",
    assigns=["doc.spans", "doc._.aspect_categories"],
    default_config={
        "model": defaults.CATEGORIES,
        "threshold": None,
        "scorer": {"@scorers": "spacy_cnn.category_scorer.v1"},
    },
    default_score_weights={"categories_f": 0.5, "categories_polarity_acc": 0.5},
)
def make_aspect_category(
    nlp: Language, name: str, model: Model, threshold: float | None, scorer: Callable | None
) -> Pipe:
    """Create the component that finds trained categories and their polarity."""
    from .classification.categories import CategoryFinder

    return CategoryFinder(nlp.vocab, model, name, threshold=threshold, scorer=scorer)


@Language.factory(
    "cnn_ranker",
    default_config={
        "model": defaults.RANKER,
        "loss": "softmax",
        "negatives": 100,
        "cloze": 0,
        "curriculum": 0,
        "scorer": {"@scorers": "spacy_cnn.ranking_scorer.v1"},
    },
    default_score_weights={"map": 1.0, "mrr": 0.0, "ndcg": 0.0, "top_acc": 0.0},
)
def make_ranker(
    nlp: Language,
    name: str,
    model: Model,
    loss: str,
    negatives: int,
    cloze: int,
    curriculum: int,
    scorer: Callable | None,
) -> Pipe:
    """Create the component that scores candidates against a query."""
    from .ranking.ranker import Ranker

    return Ranker(
        nlp,
        model,
        name,
        loss=loss,
        negatives=negatives,
        cloze=cloze,
        curriculum=curriculum,
        scorer=scorer,
    )


@Language.factory(
    "cnn_translator",
    assigns=["doc._.translation"],
    default_config={
        "model": defaults.TRANSLATOR,
        "beam_width": 4,
        "subwords": 5000,
        "scorer": {"@scorers": "spacy_cnn.translation_scorer.v1"},
    },
    default_score_weights={"bleu": 0.5, "chrf": 0.5},
)
def make_translator(
    nlp: Language, name: str, model: Model, beam_width: int, subwords: int, scorer: Callable | None
) -> Pipe:
    """Create the component that translates."""
    from .translation.translator import Translator

    return Translator(
        nlp.vocab, model, name, beam_width=beam_width, subwords=subwords, scorer=scorer
    )
