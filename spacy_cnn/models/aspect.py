"""The aspect architecture: one encoder pass serves terms, opinions and polarity."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from ..layers import CRF
from ..layers.bridge import Array
from ..layers.parameters import resize
from .encoder import encode
from .span_tags import count_tags, decode, legal_moves


class Scores(NamedTuple):
    """An array for each head, over a batch's tokens laid end to end.

    The model's outputs, their gradients and the targets of training all take this form.
    """

    terms: Array
    """(tokens, tags)"""
    opinions: Array
    """(tokens, tags)"""
    polarity: Array
    """(spans, labels)"""
    links: Array
    """(spans, slots): whether the opinion at each nearby token is about the span."""


InT = tuple[list[Doc], numpy.ndarray | None]
OutT = tuple[Scores, numpy.ndarray]


@registry.architectures("spacy_cnn.Aspect.v1")
def build_aspect_model(
    tok2vec: Model[list[Doc], list[Floats2d]], terms: Model, opinions: Model, polarity: Model
) -> Model[InT, OutT]:
    """Tag terms and opinions, each under a CRF, and classify the terms.

    The input is the docs and a (spans, 2) array of the rows to classify, or None for the terms
    that the model finds itself. The output is the scores and those spans.

    `terms` and `opinions` score tokens, as `Window` does, and `polarity` is an `AspectCNN`.
    """
    refs = {
        "tok2vec": tok2vec,
        "terms": terms,
        "opinions": opinions,
        "polarity": polarity,
        "terms_crf": CRF(),
        "opinions_crf": CRF(),
    }
    return Model("aspect", forward, init=init, layers=list(refs.values()), refs=dict(refs))


def set_label_counts(model: Model, polarities: int, opinions: int) -> None:
    """Size the heads for their labels, dropping their weights."""
    resize(model.get_ref("polarity"), "nO", polarities)
    for head, labels in (("terms", 1), ("opinions", opinions)):
        resize(model.get_ref(head), "nO", count_tags(labels))
        resize(model.get_ref(f"{head}_crf"), "nO", count_tags(labels))
        model.get_ref(f"{head}_crf").attrs["legal"] = legal_moves(labels)


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Encode the docs and run the three heads."""
    docs, spans = inputs
    tok2vec, terms, opinions, polarity, terms_crf, _ = model.layers
    Xr, backprop_tok2vec = encode(tok2vec, docs, is_train)
    term_scores, backprop_terms = terms(Xr, is_train)
    opinion_scores, backprop_opinions = opinions(Xr, is_train)
    if spans is None:
        spans, _ = decode(terms_crf, *map(model.ops.to_numpy, (term_scores.dataXd, Xr.lengths)))
    (polarity_scores, links), backprop_polarity = polarity((Xr, spans), is_train)

    def backprop(d_scores: Scores) -> list[Doc]:
        dX = (
            backprop_terms(Ragged(d_scores.terms, Xr.lengths)).data
            + backprop_opinions(Ragged(d_scores.opinions, Xr.lengths)).data
            + backprop_polarity((d_scores.polarity, d_scores.links))[0].data
        )
        return backprop_tok2vec(dX)

    scores = Scores(term_scores.dataXd, opinion_scores.dataXd, polarity_scores, links)
    return (scores, spans), backprop


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Initialise the encoder, then the heads at its width. Call `set_label_counts` first."""
    tok2vec, *heads = model.layers
    tok2vec.initialize(X=X and X[0])
    for head in heads:
        if head.has_dim("nI") is None:
            head.set_dim("nI", tok2vec.get_dim("nO"))
        head.initialize()
