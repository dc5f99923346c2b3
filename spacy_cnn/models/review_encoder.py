"""An encoder that was trained on reviews, as a start for other tasks."""

from collections.abc import Callable

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from ..bundles import BUNDLES
from ..layers.bridge import Array
from ..text.language import ENGLISH
from .encoder import Encoded, Tok2Vec, encode, split

REVIEW_ENCODER = {
    "@architectures": "spacy_cnn.Encoder.v1",
    "embed": {"@architectures": "spacy_cnn.WordLookup.v1", "width": 96, "rows": 12_000},
    "dilations": [1, 2, 4, 1, 2, 1],
}
"""Saved models hold weights of this shape, and their configs do not state it. Never change it."""


@registry.architectures("spacy_cnn.WithReviewEncoder.v1")
def build_with_review_encoder(
    tok2vec: Tok2Vec, tune: bool = False, context: bool = True
) -> Tok2Vec:
    """Add the bundled review encoder's vectors to those of `tok2vec`, if the pipeline is English.

    That encoder, table and all, has learnt praise, blame and negation from reviews. It is frozen
    unless set to `tune`. Without `context`, only its table is used, which is
    several times faster. The width is known only once the model is initialised.
    """
    config = {**REVIEW_ENCODER, **({} if context else {"dilations": []})}
    bundled = registry.resolve({"model": config})["model"]
    return Model(
        "with_review_encoder",
        forward,
        init=init,
        layers=[tok2vec, bundled],
        dims={"nO": None},
        attrs={"tune": tune, "encode": _encode_both},
    )


def forward(model: Tok2Vec, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    """Give each doc its vectors."""
    Yr, backprop = _encode_both(model, docs, is_train, None)
    return split(Yr.dataXd, docs), lambda dYs: backprop(model.ops.xp.concatenate(dYs))


def _encode_both(model: Tok2Vec, docs: list[Doc], is_train: bool, parts: Array | None) -> Encoded:
    trainable, bundled = model.layers
    trainable_vectors, backprop_trainable = encode(trainable, docs, is_train, parts)
    width, is_tuning = trainable.get_dim("nO"), is_train and model.attrs["tune"]
    if model.get_dim("nO") == width:
        return trainable_vectors, backprop_trainable
    bundled_vectors, backprop_bundled = encode(bundled, docs, is_tuning, parts)

    def backprop(dY: Array) -> list[Doc]:
        if is_tuning:
            backprop_bundled(dY[:, width:])
        return backprop_trainable(dY[:, :width])

    Y = model.ops.xp.concatenate([trainable_vectors.dataXd, bundled_vectors.dataXd], 1)
    return Ragged(Y, trainable_vectors.lengths), backprop


def init(model: Tok2Vec, X: list[Doc] | None = None, Y: object = None) -> None:
    """Copy the bundled weights in, so that an upgrade cannot change a saved model."""
    trainable, bundled = model.layers
    width = trainable.initialize(X=X).get_dim("nO")
    if X and X[0].vocab.lang == ENGLISH:
        trained = registry.resolve({"model": REVIEW_ENCODER})["model"]
        BUNDLES[ENGLISH].load_weights(trained, "review_encoder")
        for layer, source in zip(bundled.layers[:-1], trained.layers, strict=False):
            layer.from_dict(source.to_dict())
        width += bundled.get_dim("nO")
    model.set_dim("nO", width)
