"""The aspect architectures: one encoder pass serves terms, opinions and polarity."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from ...layers import CRF
from ...layers.bridge import Array
from ...layers.parameters import resize
from ...text.token_batches import DocTokens, TextWords, TokenBatch
from ..encoder import Encoded, encode
from ..tagging.bilou import count_tags, decode, forbid_spans, legal_moves

COMPLAINT, PRAISE, REQUEST = range(3)
"""The columns of `Scores.signals`."""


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
    signals: Array
    """(tokens, 3): whether the token's sentence complains, whether it praises, and whether an
    opinion at the token is a request. A model without this head has no columns."""


InT = tuple[TokenBatch, numpy.ndarray | None]
OutT = tuple[Scores, numpy.ndarray]


@registry.architectures("spacy_cnn.Aspect.v1")
def build_aspect_model(
    tok2vec: Model[list[Doc], list[Floats2d]], terms: Model, opinions: Model, polarity: Model
) -> Model[InT, OutT]:
    """Tag terms and opinions in a text, each under a CRF, and classify the terms.

    The input is a batch of tokens and a (spans, 2) array of the rows to classify, or None for the
    terms that the model finds itself. The output is the scores and those spans.

    `tok2vec` is any of spaCy's kind, or a `TextEncoder`, which reads the raw text.
    `terms` and `opinions` score tokens, as `Window` does, and `polarity` is an `AspectCNN`.
    """
    return _build(tok2vec, terms, opinions, polarity)


@registry.architectures("spacy_cnn.Aspect.v2")
def build_aspect_model_v2(
    tok2vec: Model,
    terms: Model,
    opinions: Model,
    polarity: Model,
    signals: Model,
) -> Model[InT, OutT]:
    """Do as v1, and also judge each sentence and mark requests.

    `signals` scores tokens, as `Window` does: whether their sentence complains or praises, and
    whether they ask for something.
    """
    return _build(tok2vec, terms, opinions, polarity, signals=signals)


def _build(tok2vec: Model, terms: Model, opinions: Model, polarity: Model, **more: Model) -> Model:
    refs = {
        "tok2vec": tok2vec,
        "terms": terms,
        "opinions": opinions,
        "polarity": polarity,
        "terms_crf": CRF(),
        "opinions_crf": CRF(),
        **more,
    }
    return Model("aspect", forward, init=init, layers=list(refs.values()), refs=dict(refs))


def get_batch_type(model: Model) -> type[DocTokens] | type[TextWords]:
    """Return the kind of batch that an aspect model reads."""
    return model.get_ref("tok2vec").attrs.get("batch_type", DocTokens)


def count_signals(model: Model) -> int:
    """Return the width of an aspect model's `Scores.signals`."""
    return REQUEST + 1 if model.has_ref("signals") else 0


def set_label_counts(model: Model, polarities: int, opinions: int) -> None:
    """Size the heads for their labels, dropping their weights."""
    resize(model.get_ref("polarity"), "nO", polarities)
    for head, labels in (("terms", 1), ("opinions", opinions)):
        resize(model.get_ref(head), "nO", count_tags(labels))
        resize(model.get_ref(f"{head}_crf"), "nO", count_tags(labels))
        model.get_ref(f"{head}_crf").attrs["legal"] = legal_moves(labels)
    if count_signals(model):
        resize(model.get_ref("signals"), "nO", count_signals(model))


def encode_batch(tok2vec: Model, batch: TokenBatch, is_train: bool) -> Encoded:
    """Give each token a vector, from an encoder of batches or from a `tok2vec` of Docs."""
    if "batch_type" in tok2vec.attrs:
        return tok2vec(batch, is_train)
    assert isinstance(batch, DocTokens)
    return encode(tok2vec, batch.docs, is_train)


def sees_sentences(model: Model) -> bool:
    """Tell whether an aspect model's polarity layer is told which sentence each token is in."""
    return "S" in model.get_ref("polarity").param_names


def decode_spans(crf: Model, scores: numpy.ndarray, batch: TokenBatch) -> tuple[numpy.ndarray, ...]:
    """Return the rows and the labels of the best spans, none with a break at its edge."""
    if len(batch.breaks):
        scores = scores.copy()
        forbid_spans(scores, batch.breaks, may_be_inside=True)
    return decode(crf, scores, batch.lengths)


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Encode the tokens and run the heads."""
    batch, spans = inputs
    tok2vec, terms, opinions, polarity, terms_crf, _, *signals = model.layers
    Xr, backprop_tok2vec = encode_batch(tok2vec, batch, is_train)
    term_scores, backprop_terms = terms(Xr, is_train)
    opinion_scores, backprop_opinions = opinions(Xr, is_train)
    signal_scores, backprop_signals = model.ops.alloc2f(len(Xr.data), 0), None
    if signals:
        Yr, backprop_signals = signals[0](Xr, is_train)
        signal_scores = Yr.dataXd
    if spans is None:
        spans, _ = decode_spans(terms_crf, model.ops.to_numpy(term_scores.dataXd), batch)
    sentence_ids = [batch.sentence_ids] if sees_sentences(model) else []
    (polarity_scores, links), backprop_polarity = polarity((Xr, spans, *sentence_ids), is_train)

    def backprop(d_scores: Scores) -> list[Doc]:
        dX = (
            backprop_terms(Ragged(d_scores.terms, Xr.lengths)).data
            + backprop_opinions(Ragged(d_scores.opinions, Xr.lengths)).data
            + backprop_polarity((d_scores.polarity, d_scores.links))[0].data
        )
        if backprop_signals:
            dX += backprop_signals(Ragged(d_scores.signals, Xr.lengths)).data
        return backprop_tok2vec(dX)

    scores = Scores(
        term_scores.dataXd, opinion_scores.dataXd, polarity_scores, links, signal_scores
    )
    return (scores, spans), backprop


def init(model: Model[InT, OutT], X: list[Doc] | None = None, Y: OutT | None = None) -> None:
    """Initialise the encoder on sample docs, then the heads. Call `set_label_counts` first."""
    tok2vec, *heads = model.layers
    tok2vec.initialize(X=X)
    for head in heads:
        if head.has_dim("nI") is None:
            head.set_dim("nI", tok2vec.get_dim("nO"))
        head.initialize()
