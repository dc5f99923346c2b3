"""Collobert's ranking language model, as an objective for `spacy pretrain`."""

from collections.abc import Callable

import numpy
import torch.nn.functional as F
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, Ops
from thinc.types import Floats1d, Ragged
from torch import Tensor

from ..layers import WindowRanking
from ..layers.bridge import Array, as_index, run_kernel
from ..layers.parameters import check_integers
from ..text.token_arrays import distinct_words

_SHARPNESS = 8.0  # Cosines are multiplied by this before their softmax.
_COMMON = 4  # A word that a batch has about this often counts half.


@registry.architectures("spacy_cnn.PretrainRanking.v1")
def make_ranking_objective(
    hidden_width: int = 100, window_size: int = 5, rivals: int = 8, context: int = 10
) -> Callable[[Vocab, Model], Model]:
    """Teach an encoder's lookup table to score real windows above ones with a wrong middle word.

    Each window is compared with `rivals` copies, whose middle words are drawn evenly from the
    distinct words of its batch. The TDNN is left as it is: its vectors for the neighbours would
    give the middle word away.

    That teaches which words fit the same slot. To learn what they are about, the sum of the
    `context` words on each side must also rank the middle word above the batch's others, much as
    in Huang et al. (2012). Set it to 0 for Collobert's objective alone.
    """
    check_integers("PretrainRanking", 0, context=context)
    check_integers("PretrainRanking", 1, rivals=rivals)

    def build(vocab: Vocab, tok2vec: Model) -> Model[list[Doc], Floats1d]:
        embed = next((layer for layer in tok2vec.walk() if layer.name == "word_lookup"), None)
        if embed is None:
            raise ValueError(
                "spacy_cnn.PretrainRanking.v1 trains a spacy_cnn.WordLookup, and the layer that "
                "[pretraining] names has none."
            )
        scorer = WindowRanking(embed.get_dim("nO"), hidden_width, window_size)
        return Model(
            "pretrain_ranking",
            _forward,
            init=lambda *_, **__: scorer.initialize(),
            layers=[tok2vec, scorer],
            refs={"tok2vec": tok2vec, "embed": embed, "scorer": scorer},
            attrs={"loss": _add_losses, "rivals": rivals, "context": context},
        )

    return build


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats1d, Callable]:
    """Return each token's loss."""
    Xr, backprop_embed = model.get_ref("embed")(docs, is_train)
    _, word_ids = distinct_words(docs)
    _, first_rows = numpy.unique(word_ids, return_index=True)  # One token for each distinct word.
    shape = (len(word_ids), model.attrs["rivals"])
    rivals = first_rows[numpy.random.randint(max(len(first_rows), 1), size=shape)]
    margins, backprop_scorer = model.get_ref("scorer")((Xr, rivals), is_train)
    shortfalls = model.ops.xp.maximum(1 - margins, 0)

    def kernel(X: Tensor) -> list[Tensor]:
        lengths = model.ops.to_numpy(Xr.lengths)
        return [context_losses(X, lengths, word_ids, first_rows, model.attrs["context"])]

    (losses,), backprop_context = run_kernel(model, kernel, [Xr.dataXd], is_train, ())

    def backprop(d_losses: Array) -> list[Doc]:
        d_margins = (shortfalls > 0) * d_losses[:, None] / -shape[1]
        dX = backprop_scorer(d_margins)[0].dataXd + backprop_context(d_losses)[0]
        return backprop_embed(Ragged(dX, Xr.lengths))

    return shortfalls.mean(1) + losses, backprop


def context_losses(
    X: Tensor,
    lengths: numpy.ndarray,
    word_ids: numpy.ndarray,
    first_rows: numpy.ndarray,
    reach: int,
) -> Tensor:
    """Return the cross-entropy of telling each token's word, among the batch's, by its neighbours.

    Common words count for less, both as neighbours and in the loss.
    """
    if not reach or not len(X):
        return X.sum(1) * 0
    rarities = _COMMON / (_COMMON - 1 + numpy.bincount(word_ids)[word_ids])
    weights, X = as_index(rarities, X).to(X.dtype), X - X[as_index(first_rows, X)].mean(0)
    weighted, rows, ends = X * weights[:, None], numpy.arange(len(X)), lengths.cumsum()
    totals = F.pad(weighted.cumsum(0), (0, 0, 1, 0))
    low = numpy.maximum(rows - reach, (ends - lengths).repeat(lengths))
    high = numpy.minimum(rows + reach + 1, ends.repeat(lengths))
    around = F.normalize(totals[as_index(high, X)] - totals[as_index(low, X)] - weighted, eps=1e-2)
    logits = _SHARPNESS * around @ F.normalize(X[as_index(first_rows, X)], eps=1e-2).T
    return weights * F.cross_entropy(logits, as_index(word_ids, X).long(), reduction="none")


def _add_losses(ops: Ops, docs: list[Doc], losses: Array) -> tuple[float, Floats1d]:
    return float(losses.sum()), ops.xp.ones_like(losses)
