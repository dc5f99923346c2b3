"""The encoder: Docs in, one vector per token out."""

from collections.abc import Callable, Sequence
from copy import copy

import numpy
from spacy.attrs import DEP, ENT_TYPE, LEMMA, ORTH, POS, TAG
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, chain, ragged2list
from thinc.types import Floats2d, Ragged

from ..concurrency import limit_threads_after_fork
from ..layers import TDNN
from ..layers.bridge import Array
from ..text.token_arrays import find_bounds, find_parts

Tok2Vec = Model[list[Doc], list[Floats2d]]
Encoded = tuple[Ragged, Callable[[Array], list[Doc]]]

_FEATURES: list = [TAG, POS, DEP, LEMMA, ENT_TYPE]


@registry.architectures("spacy_cnn.Encoder.v1")
def build_encoder(
    embed: Model[list[Doc], Ragged],
    dilations: Sequence[int],
    window_size: int = 1,
    joining: float = 0.0,
) -> Tok2Vec:
    """Run a TDNN over embedded tokens. It fits wherever spaCy takes a `tok2vec`.

    With no dilations there is no TDNN, for heads that read the embeddings themselves.
    """
    limit_threads_after_fork()
    width = embed.get_dim("nO")
    stack = [TDNN(width, dilations, window_size, joining)] if dilations else []
    model: Model = chain(embed, *stack, ragged2list())  # type: ignore[call-overload, arg-type]
    model.set_dim("nO", width)
    model.set_ref("embed", embed)
    model.attrs["encode"] = _encode_flat
    return model


def encode(
    tok2vec: Tok2Vec, docs: list[Doc], is_train: bool, parts: Array | None = None
) -> Encoded:
    """Run any `tok2vec` or listener, and lay its vectors end to end, as our layers take them.

    Given the lengths of the docs' `parts`, such as sentences, each part is encoded alone, except
    by a listener. A `tok2vec` can offer a faster function like this one in `attrs["encode"]`, which
    need not split its output into a list.
    """
    if "encode" in tok2vec.attrs:
        return tok2vec.attrs["encode"](tok2vec, docs, is_train, parts)
    ops = tok2vec.ops
    if parts is not None and tok2vec.name != "tok2vec-listener":
        sizes = ops.to_numpy(parts)
        ranges = zip(docs, find_parts(docs, sizes).tolist(), strict=True)
        docs = [part for doc, (i, j) in ranges for part in _split_doc(doc, sizes[i:j])]
    vectors, backprop = tok2vec(docs, is_train)
    lengths = ops.asarray1i([len(doc) for doc in docs]) if parts is None else parts
    return Ragged(ops.xp.concatenate(vectors), lengths), lambda dX: backprop(split(dX, docs))


def split(X: Array, docs: list[Doc]) -> list[Array]:
    """Return each doc's rows."""
    return [X[start:end] for start, end in find_bounds(docs)]


def _encode_flat(model: Tok2Vec, docs: list[Doc], is_train: bool, parts: Array | None) -> Encoded:
    embed, *stack, _ = model.layers
    Xr, backprop_embed = embed(docs, is_train)
    Yr, backprop_stack = Xr, None
    if parts is not None:
        Yr = copy(Xr)
        Yr.lengths = parts
    if stack:
        Yr, backprop_stack = stack[0](Yr, is_train)

    def backprop(dY: Array) -> list[Doc]:
        dX = backprop_stack(Ragged(dY, Yr.lengths)).dataXd if backprop_stack else dY
        return backprop_embed(Ragged(dX, Xr.lengths))

    return Yr, backprop


def _split_doc(doc: Doc, sizes: numpy.ndarray) -> list[Doc]:
    """Copy each part's words and tags. `Span.as_doc` copies more, at many times the cost."""
    if len(sizes) < 2:
        return [doc]
    parts: list[Array] = numpy.split(doc.to_array([ORTH, *_FEATURES]), sizes.cumsum()[:-1])
    return [
        Doc(doc.vocab, part[:, 0].tolist()).from_array(_FEATURES, part[:, 1:]) for part in parts
    ]
