"""The bundled aspect model's encoder, as a start for other tasks."""

from collections.abc import Callable

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from .. import weights
from ..layers.bridge import Array
from .encoder import Encoded, Tok2Vec, encode, split


@registry.architectures("spacy_cnn.WithReviewEncoder.v1")
def build_with_review_encoder(
    tok2vec: Tok2Vec, tune: bool = False, context: bool = True
) -> Tok2Vec:
    """Add the bundled encoder's vectors to those of `tok2vec`, if the pipeline is English.

    That encoder, table and all, has learnt praise, blame and negation from reviews. It is frozen
    unless set to `tune`. Without `context`, only its table is used, which is
    several times faster. The width is known only once the model is initialised.
    """
    config = {**weights.MODEL_CONFIG["tok2vec"], **({} if context else {"dilations": []})}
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
    own, bundled = model.layers
    firsts, backprop_own = encode(own, docs, is_train, parts)
    width, is_tuning = own.get_dim("nO"), is_train and model.attrs["tune"]
    if model.get_dim("nO") == width:
        return firsts, backprop_own
    seconds, backprop_bundled = encode(bundled, docs, is_tuning, parts)

    def backprop(dY: Array) -> list[Doc]:
        if is_tuning:
            backprop_bundled(dY[:, width:])
        return backprop_own(dY[:, :width])

    Y = model.ops.xp.concatenate([firsts.dataXd, seconds.dataXd], 1)
    return Ragged(Y, firsts.lengths), backprop


def init(model: Tok2Vec, X: list[Doc] | None = None, Y: object = None) -> None:
    """Copy the bundled weights in, so that an upgrade cannot change a saved model."""
    own, bundled = model.layers
    width = own.initialize(X=X).get_dim("nO")
    if X and X[0].vocab.lang == weights.LANGUAGE:
        aspect = registry.resolve({"model": weights.MODEL_CONFIG})["model"]
        weights.load_weights(aspect)
        for layer, trained in zip(
            bundled.layers[:-1], aspect.get_ref("tok2vec").layers, strict=False
        ):
            layer.from_dict(trained.to_dict())
        width += bundled.get_dim("nO")
    model.set_dim("nO", width)
