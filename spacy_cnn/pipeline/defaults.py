"""The factories' default models. Except for the tagger's, each matches its main config."""

from typing import Any

from ..bundles import BUNDLES

Block = dict[str, Any]


def _architecture(name: str, **settings: Any) -> Block:
    return {"@architectures": f"spacy_cnn.{name}", **settings}


def _layer(name: str, **settings: Any) -> Block:
    return {"@layers": f"spacy_cnn.{name}", **settings}


def _encoder(
    dilations: list[int], word_dropout: float, width: int = 128, joining: float = 0.0, **lookup: Any
) -> Block:
    embed = _architecture("WordLookup.v2", width=width, rows=20_000, features=[], **lookup)
    embed["word_dropout"] = word_dropout
    return _architecture("Encoder.v1", embed=embed, dilations=dilations, joining=joining)


def _with_reviews(tok2vec: Block, *, context: bool = True) -> Block:
    return _architecture("WithReviewEncoder.v1", tok2vec=tok2vec, context=context)


def _filters(count: int, **settings: Any) -> Block:
    return _layer("Filters.v1", widths=[1, 3], nF=count, **settings)


ASPECT = BUNDLES["en"].read_model_config()
TAGGER = _architecture(
    "Tagger.v1",
    tok2vec=_encoder([1, 2, 4, 1], 0.3, joining=0.5),
    head=_layer("Window.v1", nH=128, window_size=0),
)
ROLES = _architecture(
    "Roles.v1",
    tok2vec=_encoder([1, 1, 2, 4, 1], 0.15, scale=8.0, joining=0.5),
    predicates=_layer("Window.v1", nH=64, window_size=0),
    roles=_layer("SentenceNetwork.v1", nF=48, nH=192, window_size=0, reach=1, skip=True),
    width=128,
    dilations=[1, 2, 4, 8, 1],
)
CLASSIFIER = _architecture(
    "TextCNN.v1",
    tok2vec=_with_reviews(_encoder([1], 0.3, 96, scale=4.0), context=False),
    filters=_filters(96),
    pooling="both",
    bag=_architecture("NgramBag.v1"),
)
SUMMARIZER = _architecture(
    "DocumentCNN.v1",
    tok2vec=_with_reviews(_encoder([], 0.3, 96, scale=4.0)),
    filters=_filters(48),
    sentence_filters=_filters(32),
)
CATEGORIES = _architecture(
    "Categories.v1",
    tok2vec=_with_reviews(_encoder([1], 0.3)),
    filters=_filters(96),
    polarity=_layer("CategoryCNN.v1"),
)
RANKER = _architecture(
    "CLSM.v1",
    tok2vec=_encoder([], 0.1, digits=True),
    filters=_filters(96, activation="tanh"),
    pooling="both",
    shared=True,
)
TRANSLATOR = _layer("ConvS2S.v1")
