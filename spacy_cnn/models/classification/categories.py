"""The architecture for aspect categories."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Ragged

from ...layers import Output, Pool
from ...layers.bridge import Array
from ...layers.parameters import resize
from ...text.sentences import sentence_lengths
from ..encoder import Tok2Vec, encode


class CategoryOutput(NamedTuple):
    """The model's output for a batch, or the gradients of that output."""

    vectors: Ragged
    """The tokens' vectors, with a sequence for each sentence."""
    logits: Array
    """(sentences, words): a score for each word that the categories' names are made of."""


@registry.architectures("spacy_cnn.Categories.v1")
def build_category_model(
    tok2vec: Tok2Vec, filters: Model, polarity: Model
) -> Model[list[Doc], CategoryOutput]:
    """Find each sentence's categories by pooled `Filters`, after Ruder et al. (2016).

    The reference "polarity", a `CategoryCNN`, then judges passages from the same token vectors.
    """
    refs = {"tok2vec": tok2vec, "filters": filters, "pool": Pool(), "output": Output()}
    refs["polarity"] = polarity
    return Model("categories", forward, init=init, layers=list(refs.values()), refs=dict(refs))


def encode_names(names: Sequence[str]) -> numpy.ndarray:
    """Return (categories, words) weights on each category's full name and on the words in it.

    So FOOD#PRICES shares what is learnt with FOOD#QUALITY and DRINKS#PRICES.
    """
    bags = [{f"={name}", *re.findall(r"[^\W_]+", name.lower())} for name in names]
    words = sorted(set().union(*bags))
    has_word = numpy.array([[word in bag for word in words] for bag in bags], "float32")
    return has_word / numpy.sqrt(has_word.sum(1, keepdims=True))


def size_categories(model: Model, words: int | None, polarities: int | None) -> None:
    """Size the heads, dropping their weights."""
    resize(model.get_ref("output"), "nO", words)
    resize(model.get_ref("polarity"), "nV", words)
    resize(model.get_ref("polarity"), "nO", polarities)


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[CategoryOutput, Callable]:
    """Encode the docs, and score their sentences."""
    tok2vec, filters, pool, output, _ = model.layers
    # Corpora hold lone sentences, so read each alone.
    lengths: Array = sentence_lengths(docs, informal=True)
    Xr, backprop_tok2vec = encode(tok2vec, docs, is_train, model.ops.asarray1i(lengths))
    Hr, backprop_filters = filters(Xr, is_train)
    features, backprop_pool = pool(Hr, is_train)
    logits, backprop_output = output(features, is_train)

    def backprop(d_output: CategoryOutput) -> list[Doc]:
        dXr = backprop_filters(backprop_pool(backprop_output(d_output.logits)))
        return backprop_tok2vec(dXr.dataXd + d_output.vectors.dataXd)

    return CategoryOutput(Xr, logits), backprop


def init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    """Initialise the encoder, then the heads at its width. Call `size_categories` first."""
    tok2vec, filters, _, output, polarity = model.layers
    width = tok2vec.initialize(X=X).get_dim("nO")
    for layer, size in ((filters, width), (polarity, width), (output, filters.get_dim("nO"))):
        layer.set_dim("nI", size)
        layer.initialize()
