"""A linear model over hashed n-grams."""

from collections.abc import Callable

import numpy
from spacy.attrs import LOWER
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ...layers import Bags, Lookup
from ...layers.parameters import check_integers, resize, set_params
from ...text.token_arrays import find_doc_ids, gather

_MIXER = numpy.uint64(0x9E3779B97F4A7C15)
# The norm of each text's bag. At 1, logits would grow too slowly at a table's usual learning rate.
_LENGTH = 30.0


@registry.architectures("spacy_cnn.NgramBag.v1")
def build_ngram_bag(ngram_size: int = 2, size: int = 2**19) -> Model[list[Doc], Floats2d]:
    """Give logits from which n-grams a text has, up to `ngram_size` tokens, with `size` weights."""
    check_integers("NgramBag", 1, ngram_size=ngram_size, size=size)
    table = Lookup(1)
    resize(table, "nO", None)
    del table.attrs["dropout_rate"]
    return Model(
        "ngram_bag",
        forward,
        init=init,
        layers=[table],
        attrs={"ngram_size": ngram_size, "size": size},
    )


def find_ngrams(model: Model, docs: list[Doc]) -> tuple[Bags, numpy.ndarray]:
    """Return each doc's bag of distinct n-grams, and the (n-grams, 2) start and end of each."""
    size = model.layers[0].get_dim("nV")
    words = gather(docs, LOWER)
    doc_ids = find_doc_ids(docs)
    hashes, keys, spans = numpy.zeros_like(words), [], []
    # Each pass extends every n-gram's hash by one token, and keeps those that stay in one doc.
    for n in range(model.attrs["ngram_size"]):
        hashes = (hashes[: len(words[n:])] + words[n:]) * _MIXER
        starts = (doc_ids[: len(hashes)] == doc_ids[n:]).nonzero()[0]
        rows = (hashes[starts] >> numpy.uint64(32)).astype("int64") % size
        keys.append(doc_ids[starts] * size + rows)
        spans.append(starts[:, None] + (0, n + 1))
    distinct, firsts = numpy.unique(numpy.concatenate(keys), return_index=True)
    doc_ids, rows = divmod(distinct, size)
    counts = numpy.bincount(doc_ids, minlength=len(docs))
    weights = (_LENGTH / numpy.sqrt(counts[doc_ids])).astype("float32")
    bags = Bags(rows, weights, counts, numpy.arange(len(docs))[:, None])
    return bags, numpy.concatenate(spans)[firsts]


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    """Sum each doc's rows."""
    return model.layers[0](find_ngrams(model, docs)[0], is_train)


def init(model: Model, X: object = None, Y: object = None) -> None:
    """Share the weights out among the classes, and start them at zero."""
    table = model.layers[0]
    classes = table.get_dim("nO")
    resize(table, "nV", max(model.attrs["size"] // classes, min(model.attrs["size"], 2**15)))
    set_params(table, E=model.ops.alloc2f(table.get_dim("nV"), classes))
