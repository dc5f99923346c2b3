"""The architectures that score pairs of texts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
import torch.nn.functional as F
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats1d, Floats2d, Ragged
from torch import Tensor

from ...layers import Filters, Join, Marks, Pool
from ...layers.bridge import Array, as_floats, as_index, run_kernel
from ...layers.indexing import span_rows
from ...layers.parameters import check_integers
from ..encoder import Tok2Vec, encode


class Pairs(NamedTuple):
    """Texts, each listed once, and the pairs of them to score."""

    queries: list[Doc]
    candidates: list[Doc]
    pairs: numpy.ndarray
    """(pairs, 2) indices of a query and a candidate, sorted by query."""

    def bounds(self) -> numpy.ndarray:
        """Return the (pairs, 2, 2) start and end rows of each pair's query and candidate.

        Rows count through all the queries' tokens, then all the candidates'.
        """
        edges = numpy.cumsum([0, *map(len, self.queries), *map(len, self.candidates)])
        texts = self.pairs + numpy.array([0, len(self.queries)])
        return numpy.stack([edges[texts], edges[texts + 1]], 2)


Matcher = Model[Pairs, Floats1d]


@registry.architectures("spacy_cnn.CLSM.v1")
def build_clsm(
    tok2vec: Tok2Vec,
    filters: Model,
    width: int = 128,
    pooling: str = "max",
    gamma: float = 10.0,
    shared: bool = False,
) -> Matcher:
    """Score a pair by `gamma` times the cosine of its texts' vectors (Shen et al., 2014).

    A text's vector is `tanh(W·pool(filters(tok2vec(text))))`, of this `width`. Queries and
    candidates have separate filters and W, unless those are `shared`. The references "query"
    and "candidate" give the vectors, so that a collection can be encoded ahead.
    """
    check_integers("CLSM", 1, width=width)

    def build_tower(tower_filters: Model) -> Model[list[Doc], Floats2d]:
        inputs = tower_filters.get_dim("nO") * (2 if pooling == "both" else 1)
        layers = [tok2vec, tower_filters, Pool(pooling), Filters([1], width, "tanh", inputs)]
        return Model("tower", _run_tower, layers=layers)

    query = build_tower(filters)
    candidate = query if shared else build_tower(filters.copy())
    return Model(
        "clsm",
        _compare_vectors,
        init=_init_towers,
        layers=[query] if shared else [query, candidate],
        refs={"tok2vec": tok2vec, "query": query, "candidate": candidate},
        attrs={"gamma": gamma},
    )


@registry.architectures("spacy_cnn.PairCNN.v1")
def build_pair_cnn(
    tok2vec: Tok2Vec,
    features: Model,
    query_filters: Model,
    candidate_filters: Model,
    hidden_width: int = 64,
) -> Matcher:
    """Mark each text's tokens by `features`, filter and max-pool each, and `Join` the two.

    With `Overlap` and a layer of `Filters` this is Severyn and Moschitti's (2015) network. With
    `PhraseMarks` and a `TDNN` it is Tu, Hu et al.'s (2015), where dilation stands in for pooling
    between the convolutions.
    """
    layers = [
        tok2vec,
        features,
        Marks(),
        query_filters,
        candidate_filters,
        Pool(),
        Join(nH=hidden_width),
    ]
    return Model(
        "pair_cnn", _compare_tokens, init=_init_pair_cnn, layers=layers, refs={"tok2vec": tok2vec}
    )


def _run_tower(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    tok2vec, filters, pool, dense = model.layers
    Xr, backprop_tok2vec = encode(tok2vec, docs, is_train)
    Hr, backprop_filters = filters(Xr, is_train)
    pooled, backprop_pool = pool(Hr, is_train)
    lengths = model.ops.asarray1i([len(docs)])
    Yr, backprop_dense = dense(Ragged(pooled, lengths), is_train)
    (Y,), backprop_norm = run_kernel(model, lambda Y: [F.normalize(Y)], [Yr.dataXd], is_train)

    def backprop(dY: Array) -> list[Doc]:
        d_pooled = backprop_dense(Ragged(backprop_norm(dY)[0], lengths)).dataXd
        return backprop_tok2vec(backprop_filters(backprop_pool(d_pooled)).dataXd)

    return Y, backprop


def _compare_vectors(model: Matcher, batch: Pairs, is_train: bool) -> tuple[Floats1d, Callable]:
    queries, backprop_queries = model.get_ref("query")(batch.queries, is_train)
    candidates, backprop_candidates = model.get_ref("candidate")(batch.candidates, is_train)

    def kernel(Q: Tensor, C: Tensor) -> list[Tensor]:
        return [model.attrs["gamma"] * (Q @ C.T)[as_index(batch.pairs, Q).unbind(1)]]

    (Y,), backprop_cosines = run_kernel(model, kernel, [queries, candidates], is_train)

    def backprop(dY: Array) -> None:
        d_queries, d_candidates = backprop_cosines(dY)
        backprop_queries(d_queries)
        backprop_candidates(d_candidates)

    return Y, backprop


def _init_towers(model: Matcher, X: Pairs | None = None, Y: object = None) -> None:
    """Start the two towers alike, so that texts with the same words match from the first step."""
    tok2vec = model.get_ref("tok2vec").initialize(X=X and X.queries[:10])
    query_layers = model.get_ref("query").layers[1:]
    candidate_layers = model.get_ref("candidate").layers[1:]
    query_layers[0].set_dim("nI", tok2vec.get_dim("nO"))
    for query_layer, candidate_layer in zip(query_layers, candidate_layers, strict=True):
        candidate_layer.from_dict(query_layer.initialize().to_dict())


def _compare_tokens(model: Matcher, batch: Pairs, is_train: bool) -> tuple[Floats1d, Callable]:
    tok2vec, feature_layer, marker, query_filters, candidate_filters, pool, join = model.layers
    Xr, backprop_tok2vec = encode(tok2vec, [*batch.queries, *batch.candidates], is_train)
    query_features, candidate_features, pair_features = (
        as_floats(array, model) for array in feature_layer.predict(batch)
    )

    def run_side(
        spans: numpy.ndarray, features: Array, filters: Model, mask: Array
    ) -> tuple[Floats2d, Callable]:
        """Give one text of each pair a vector, pooled over the tokens that `mask` keeps."""
        marked, backprop_marker = marker((Xr.dataXd, span_rows(spans), features), is_train)
        lengths = model.ops.asarray1i((spans[:, 1] - spans[:, 0]).tolist())
        Hr, backprop_filters = filters(Ragged(marked, lengths), is_train)
        pooled, backprop_pool = pool(Ragged(Hr.dataXd * mask, lengths), is_train)

        def backprop_side(d_pooled: Array) -> Array:
            dHr = Ragged(backprop_pool(d_pooled).dataXd * mask, lengths)
            return backprop_marker(backprop_filters(dHr).dataXd)[0]

        return pooled, backprop_side

    bounds = batch.bounds()
    # Under `PhraseMarks`, a query token's first feature is whether it is in the phrase.
    query_mask = query_features[:, :1] if feature_layer.attrs.get("is_focused") else 1
    Q, backprop_queries = run_side(bounds[:, 0], query_features, query_filters, query_mask)
    C, backprop_candidates = run_side(bounds[:, 1], candidate_features, candidate_filters, 1)
    Y, backprop_join = join((Q, C, pair_features), is_train)

    def backprop(dY: Array) -> None:
        dQ, dC, _ = backprop_join(dY)
        backprop_tok2vec(backprop_queries(dQ) + backprop_candidates(dC))

    return Y, backprop


def _init_pair_cnn(model: Matcher, X: Pairs | None = None, Y: object = None) -> None:
    tok2vec, features, marker, *filters, _, join = model.layers
    width = tok2vec.initialize(X=X and X.queries[:10]).get_dim("nO")
    features.initialize(X=X)
    if filters[0].get_dim("nO") != filters[1].get_dim("nO"):
        raise ValueError("PairCNN: give `query_filters` and `candidate_filters` as many outputs.")
    marker.set_dim("nO", width)
    marker.set_dim("nI", features.get_dim("marks"))
    join.set_dim("nI", filters[0].get_dim("nO"))
    join.set_dim("nF", features.get_dim("features"))
    for layer in filters:
        layer.set_dim("nI", width)
    for layer in (marker, *filters, join):
        layer.initialize()
