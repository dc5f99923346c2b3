"""The classifiers of Kim, Kalchbrenner, Wang and Denil.

In each, `exclusive_classes` may be null under our components, which then tell it from the data.
"""

from collections.abc import Callable, Sequence

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from ...layers import Fold, KMax, Pool, RowConv
from ...layers.bridge import Array
from ...layers.parameters import check_integers, check_list
from ...text.token_arrays import find_parts
from ..encoder import Tok2Vec
from .base import Classifier, Reduce, build_classifier
from .expansion import build_expansion

Inputs = tuple[Ragged, list[Doc]]


@registry.architectures("spacy_cnn.TextCNN.v1")
def build_text_cnn(
    tok2vec: Tok2Vec,
    filters: Model,
    exclusive_classes: bool | None = None,
    pooling: str = "max",
    k: int = 1,
    max_norm: float | None = None,
    bag: Model | None = None,
    nO: int | None = None,
) -> Classifier:
    """Pool a bank of `Filters` over the text, and apply a linear layer (Kim, 2014).

    `pooling` is "max", "mean" or "both", unless `k` is over 1 for k-max pooling. A `bag`, such as
    `NgramBag`, is trained beside the network, and their logits are averaged.
    """
    reduce = _build_pooling(filters, pooling, k)
    return build_classifier(
        tok2vec,
        filters,
        reduce,
        exclusive_classes=exclusive_classes,
        nO=nO,
        max_norm=max_norm,
        bag=bag,
    )


@registry.architectures("spacy_cnn.ShortTextCNN.v1")
def build_short_text_cnn(
    tok2vec: Tok2Vec,
    filters: Model,
    exclusive_classes: bool | None = None,
    units: Sequence[int] = (2, 3),
    words: int = 10_000,
    cliques: int = 100,
    similarity: float = 0.5,
    pooling: str = "max",
    k: int = 1,
    nO: int | None = None,
) -> Classifier:
    """Filter and pool a text, and beside it other words of similar meaning (Wang et al., 2015).

    The `words` commonest words that have vectors form `cliques`. For each width in `units`, each
    run of that many tokens adds the nearest other word of its nearest clique, if their cosine
    reaches `similarity`.
    """
    expand = build_expansion(units, words, cliques, similarity)
    reduce = _build_pooling(filters, pooling, k)
    return build_classifier(
        tok2vec, filters, reduce, exclusive_classes=exclusive_classes, nO=nO, expand=expand
    )


@registry.architectures("spacy_cnn.DCNN.v1")
def build_dcnn(
    tok2vec: Tok2Vec,
    widths: Sequence[int] = (7, 5),
    maps: Sequence[int] = (6, 14),
    k_top: int = 4,
    exclusive_classes: bool | None = None,
    nO: int | None = None,
) -> Classifier:
    """Stack wide convolution, folding and dynamic k-max pooling (Kalchbrenner et al., 2014).

    Layer l of L keeps `max(k_top, ceil((L - l) * s / L))` values of a text of s tokens.
    """
    check_list("DCNN", widths=widths, maps=maps)
    check_integers("DCNN", 1, k_top=k_top)
    if len(widths) != len(maps):
        raise ValueError("DCNN: give `widths` and `maps` one number for each layer.")
    if not tok2vec.has_dim("nO"):
        raise ValueError("DCNN: use a `tok2vec` whose width is set in the config.")
    rows, layers = tok2vec.get_dim("nO"), list[Model]()
    for maps_in, maps_out, width in zip([1, *maps], maps, widths, strict=False):
        layers += [RowConv(rows, maps_in, maps_out, width), Fold(rows, maps_out), KMax()]
        rows //= 2
    reduce: Reduce = Model(
        "dynamic_pooling",
        _pool_dynamically,
        init=_initialize_layers,
        layers=layers[1:],
        dims={"nO": k_top * rows * maps[-1]},
        attrs={"k_top": k_top, "depth": len(maps)},
    )
    return build_classifier(tok2vec, layers[0], reduce, exclusive_classes=exclusive_classes, nO=nO)


@registry.architectures("spacy_cnn.DocumentCNN.v1")
def build_document_cnn(
    tok2vec: Tok2Vec,
    filters: Model,
    sentence_filters: Model,
    exclusive_classes: bool | None = None,
    k: int = 1,
    sentence_pooling: str = "both",
    sentence_k: int = 1,
    nO: int | None = None,
) -> Classifier:
    """Pool `filters` over each sentence, then `sentence_filters` over those (Denil et al., 2014).

    The two levels pool as `TextCNN` does: the first by its `k` maxima.
    """
    word_pooling = _build_pooling(filters, "max", k)
    sentence_pooler = _build_pooling(sentence_filters, sentence_pooling, sentence_k)
    sentence_filters.set_dim("nI", word_pooling.get_dim("nO"))
    reduce: Reduce = Model(
        "sentence_pooling",
        _pool_sentences,
        init=_initialize_layers,
        layers=[word_pooling, sentence_filters, sentence_pooler],
        dims={"nO": sentence_pooler.get_dim("nO")},
    )
    return build_classifier(
        tok2vec, filters, reduce, exclusive_classes=exclusive_classes, nO=nO, by_sentence=True
    )


def _build_pooling(filters: Model, mode: str, k: int) -> Reduce:
    check_integers("TextCNN", 1, k=k)
    if k > 1 and mode != "max":
        raise ValueError(f"To keep {k} maxima, set that pooling to 'max' as well, not {mode!r}.")
    width = filters.get_dim("nO") * (2 if mode == "both" else k)
    layer: Model = KMax() if k > 1 else Pool(mode)
    return Model("pooling", _pool, layers=[layer], dims={"nO": width}, attrs={"k": k})


def _pool(model: Model, inputs: Inputs, is_train: bool) -> tuple[Floats2d, Callable]:
    Xr, k = inputs[0], model.attrs["k"]
    if k == 1:
        return model.layers[0](Xr, is_train)
    Yr, backprop = model.layers[0]((Xr, numpy.full(len(Xr.lengths), k)), is_train)
    return _flatten(model, Yr, lambda dYr: backprop(dYr)[0])


def _pool_dynamically(model: Model, inputs: Inputs, is_train: bool) -> tuple[Floats2d, Callable]:
    Xr, docs = inputs
    sizes = numpy.array([len(doc) for doc in docs])
    layers_above = depth = model.attrs["depth"]
    callbacks = []
    for layer in model.layers:
        if layer.name == "k_max":
            layers_above -= 1
            ks = numpy.maximum(model.attrs["k_top"], (layers_above * sizes + depth - 1) // depth)
            Xr, callback = layer((Xr, ks), is_train)
        else:
            Xr, callback = layer(Xr, is_train)
        callbacks.append(callback)

    def backprop(dXr: Array) -> Ragged:
        for callback in reversed(callbacks):
            dXr = callback(dXr)
            dXr = dXr[0] if isinstance(dXr, tuple) else dXr
        return dXr

    return _flatten(model, Xr, backprop)


def _pool_sentences(model: Model, inputs: Inputs, is_train: bool) -> tuple[Floats2d, Callable]:
    word_pooling, filters, sentence_pooler = model.layers
    Xr, docs = inputs
    ranges = find_parts(docs, model.ops.to_numpy(Xr.lengths))
    counts = model.ops.asarray1i(ranges[:, 1] - ranges[:, 0])
    sentences, backprop_words = word_pooling(inputs, is_train)
    Hr, backprop_filters = filters(Ragged(sentences, counts), is_train)
    Y, backprop_sentences = sentence_pooler((Hr, docs), is_train)
    return Y, lambda dY: backprop_words(backprop_filters(backprop_sentences(dY)).dataXd)


def _flatten(model: Model, Yr: Ragged, backprop: Callable) -> tuple[Floats2d, Callable]:
    """Lay each sequence's k rows side by side."""
    Y: Array = Yr.dataXd
    flat = Y.reshape(-1, model.get_dim("nO"))
    return flat, lambda dY: backprop(Ragged(dY.reshape(Y.shape), Yr.lengths))


def _initialize_layers(model: Model, X: object = None, Y: object = None) -> None:
    for layer in model.layers:
        layer.initialize()
