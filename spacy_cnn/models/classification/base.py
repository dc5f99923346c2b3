"""What the classifiers share: encode, filter, reduce each text to one vector, and score it."""

from collections.abc import Callable
from typing import NamedTuple

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from ...layers import Output
from ...layers.bridge import Array, explaining
from ...layers.parameters import resize
from ...text.sentences import sentence_lengths
from ..encoder import Tok2Vec, encode

Classifier = Model[list[Doc], Floats2d]
Reduce = Model[tuple[Ragged, list[Doc]], Floats2d]
"""Takes the filters' outputs and the docs, and gives a vector for each doc."""


class ForwardPass(NamedTuple):
    """One forward pass, with the steps that explanations look at."""

    logits: Array
    texts: list[Doc]
    """The docs, each followed by the docs of similar words that `ShortTextCNN` added."""
    vectors: Ragged
    activations: Ragged
    """The outputs of the first layer of filters."""
    backprop_logits: Callable[[Array], Ragged]
    backprop_filters: Callable[[Ragged], Ragged]
    backprop_tok2vec: Callable[[Array], list[Doc]]


def build_classifier(
    tok2vec: Tok2Vec,
    filters: Model[Ragged, Ragged],
    reduce: Reduce,
    *,
    exclusive_classes: bool | None,
    nO: int | None,
    max_norm: float | None = None,
    by_sentence: bool = False,
    **optional: Model | None,
) -> Classifier:
    """Compose a classifier that fits spaCy's `textcat` and `textcat_multilabel` too.

    An optional "bag" is a second model, whose logits are averaged in. An optional "expand" turns
    each doc into `attrs["texts"]` docs, whose vectors are concatenated.
    """
    if optional.get("expand") and any(node.name == "tok2vec-listener" for node in tok2vec.walk()):
        raise ValueError("ShortTextCNN encodes words of its own, so it cannot use a listener.")
    if (bag := optional.get("bag")) and bag.name != "ngram_bag":
        raise ValueError("Set `bag` to a spacy_cnn.NgramBag.v1, or to null.")
    refs: dict[str, Model] = {"tok2vec": tok2vec, "filters": filters, "reduce": reduce}
    refs["output_layer"] = Output(nO, max_norm=max_norm)
    refs |= {name: layer for name, layer in optional.items() if layer is not None}
    return Model(
        "classifier",
        forward,
        init=init,
        layers=list(refs.values()),
        refs={**optional, **refs},
        dims={"nO": nO},
        attrs={
            "exclusive_classes": exclusive_classes,
            "multi_label": None if exclusive_classes is None else not exclusive_classes,
            "by_sentence": by_sentence,
        },
    )


def run(model: Classifier, docs: list[Doc], is_train: bool) -> ForwardPass:
    """Run the convolutional part of a classifier."""
    expand = _optional(model, "expand")
    texts = docs if expand is None else expand.predict(docs)
    Xr, backprop_tok2vec = encode(model.get_ref("tok2vec"), texts, is_train)
    if model.attrs["by_sentence"]:
        lengths: Array = sentence_lengths(texts, informal=True)
        Xr = Ragged(Xr.dataXd, model.ops.asarray1i(lengths))
    activations, backprop_filters = model.get_ref("filters")(Xr, is_train)
    features, backprop_reduce = model.get_ref("reduce")((activations, texts), is_train)
    logits, backprop_output = model.get_ref("output_layer")(
        features.reshape(len(docs), -1), is_train
    )

    def backprop(d_logits: Array) -> Ragged:
        return backprop_reduce(backprop_output(d_logits).reshape(features.shape))

    return ForwardPass(logits, texts, Xr, activations, backprop, backprop_filters, backprop_tok2vec)


def forward(model: Classifier, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    """Return the classes' probabilities.

    As in Thinc's `Softmax.v1`, the callback takes probabilities less truths, which is the gradient
    of the cross-entropy for the logits. With a bag, the two models have separate losses.
    """
    result, bag = run(model, docs, is_train), _optional(model, "bag")
    if bag is not None:
        bag_logits, backprop_bag = bag(docs, is_train)
    Y = probabilities(model, result.logits if bag is None else (result.logits + bag_logits) / 2)

    def backprop(dY: Array) -> list[Doc]:
        if bag is not None:
            is_known = dY != 0 if model.attrs["multi_label"] else dY.any(1, keepdims=True)
            truths = Y - dY
            backprop_bag((probabilities(model, bag_logits) - truths) * is_known)
            dY = (probabilities(model, result.logits) - truths) * is_known
        return result.backprop_tok2vec(result.backprop_filters(result.backprop_logits(dY)).dataXd)

    return Y, backprop


def init(model: Classifier, X: list[Doc] | None = None, Y: Floats2d | None = None) -> None:
    """Size each layer by the one before it, and the output by the sample's labels."""
    if model.attrs["multi_label"] is None:
        raise ValueError("Under spaCy's own components, set the model's `exclusive_classes`.")
    if Y is not None:
        size_classifier(model, Y.shape[1])
    tok2vec, filters, reduce, output, *optional = model.layers
    tok2vec.initialize(X=X)
    for layer in optional:
        layer.initialize(X=X)
    filters.set_dim("nI", tok2vec.get_dim("nO"))
    filters.initialize()
    reduce.initialize()
    texts = expand.attrs["texts"] if (expand := _optional(model, "expand")) else 1
    output.set_dim("nI", texts * reduce.get_dim("nO"))
    output.initialize()


def size_classifier(model: Classifier, classes: int | None) -> None:
    """Change the number of classes, dropping the weights that depend on it."""
    for layer in (model, model.get_ref("output_layer")):
        resize(layer, "nO", classes)
    if bag := _optional(model, "bag"):
        resize(bag.layers[0], "nO", classes)


def probabilities(model: Classifier, logits: Array) -> Array:
    """Apply the softmax, or the sigmoid if classes are not exclusive."""
    if model.attrs["multi_label"]:
        return model.ops.sigmoid(logits)
    return model.ops.softmax(logits)


def margin_weights(model: Classifier, scores: Array, classes: Array) -> Array:
    """Return (docs, classes) weights that turn logits into the margin of each doc's given class.

    The margin is the class's logit. If classes are exclusive, the other classes' mean logit,
    weighted by their probabilities, is subtracted.
    """
    is_chosen = model.ops.xp.arange(scores.shape[1]) == classes[:, None]
    others = (scores + 1e-12) * ~is_chosen * (not model.attrs["multi_label"])
    return (is_chosen - others / others.sum(1, keepdims=True).clip(min=1e-30)).astype("float32")


def attribute(result: ForwardPass, weights: Array, *, words: bool = False) -> Array:
    """Attribute a weighted sum of the logits to the filters' outputs, or to the words' vectors.

    The method is gradient times input.
    """
    with explaining():
        gradient = result.backprop_logits(weights)
        if words:
            return result.backprop_filters(gradient).dataXd * result.vectors.dataXd
    return gradient.dataXd * result.activations.dataXd


def _optional(model: Model, name: str) -> Model | None:
    return model.get_ref(name) if model.has_ref(name) else None
