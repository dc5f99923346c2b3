"""The lookup table layer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Floats2d
from torch import Tensor

from .bridge import as_array, as_index, as_tensor, run_kernel
from .kernels import dropout, dropout_rate
from .parameters import check_integers, random_weights, set_params


class Bags(NamedTuple):
    """Weighted bags of table rows, each listed once, and the bags that each token has."""

    rows: numpy.ndarray
    """(entries,) integers: every bag's rows, end to end."""
    weights: numpy.ndarray
    """(entries,) floats."""
    starts: numpy.ndarray
    """(bags,) integers: where each bag begins."""
    tokens: numpy.ndarray
    """(tokens, features) integers: the bag of the token's word, then of each extra feature."""


InT = Bags
OutT = Floats2d


@registry.layers("spacy_cnn.Lookup.v1")
def Lookup(nO: int, nV: int | None = None) -> Model[InT, OutT]:
    """Embed tokens as sums of rows from an (nV, nO) table, giving (tokens, nO).

    Collobert et al. (2011) concatenate a vector per feature and apply a linear layer. Summing
    full-width vectors can express the same, and lets a word be composed from any number of parts.
    """
    check_integers("Lookup", 1, nO=nO, nV=nV)
    return Model(
        "lookup",
        forward,
        init=init,
        dims={"nO": nO, "nV": nV},
        params={"E": None},
        attrs={"dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], bags: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Sum each distinct bag once, then each token's bags."""
    E = as_tensor(model.get_param("E"))
    rows, weights, starts, tokens = [as_index(array, E) for array in bags]
    vectors = F.embedding_bag(rows, E, starts, mode="sum", per_sample_weights=weights.to(E.dtype))

    def kernel(vectors: Tensor) -> list[Tensor]:
        Y = F.embedding_bag(tokens, vectors, mode="sum")
        return [dropout(Y, dropout_rate(model, is_train))]

    (Y,), backprop_tokens = run_kernel(model, kernel, [as_array(vectors, model)], is_train, ())

    def backprop(dY: OutT) -> list:
        # Autograd would make, and add up, a gradient as large as the table for every batch.
        if not model.has_grad("E"):
            model.set_grad("E", model.ops.xp.zeros_like(model.get_param("E")))
        owners = numpy.arange(len(starts)).repeat(numpy.diff(bags.starts, append=len(rows)))
        d_rows = as_tensor(backprop_tokens(dY)[0])[as_index(owners, E)].mul_(weights[:, None])
        as_tensor(model.get_grad("E")).index_add_(0, rows, d_rows)
        return []

    return Y, backprop


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with small rows, so that words never seen in training add little noise."""
    set_params(model, E=random_weights(model, model.get_dim("nV"), model.get_dim("nO"), gain=0.5))
