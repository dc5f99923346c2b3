"""The lookup table layer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d

from .bridge import Array, as_index, as_tensor, run_kernel
from .indexing import sequence_ids
from .kernels import dropout, dropout_rate
from .parameters import check_integers, random_weights, set_params
from .primitives import pool, take


class Bags(NamedTuple):
    """Weighted bags of table rows, each listed once, and the bags that each token has."""

    rows: numpy.ndarray
    """(entries,) integers: every bag's rows, end to end."""
    weights: numpy.ndarray
    """(entries,) floats."""
    sizes: numpy.ndarray
    """(bags,) integers: each bag's number of entries."""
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
    E = model.get_param("E")

    def sum_rows(E: Array) -> list[Array]:
        return [pool(E, bags.rows, bags.sizes, "sum", bags.weights)]

    def sum_bags(bag_vectors: Array) -> list[Array]:
        first, *others = (take(bag_vectors, column) for column in bags.tokens.T)
        return [dropout(sum(others, first), dropout_rate(model, is_train))]

    # The table is passed as a constant, and `backprop` updates only the rows that were used.
    # Autograd would make, and add up, a gradient as large as the table for every batch.
    bag_vectors, _ = run_kernel(
        model,
        sum_rows,
        [],
        is_train,
        (),
        constants=[E],
        in_primitives=True,
        lengths=[len(bags.sizes)],
    )
    (Y,), backprop_bags = run_kernel(model, sum_bags, bag_vectors, is_train, (), in_primitives=True)

    def backprop(dY: OutT) -> list:
        if not model.has_grad("E"):
            model.set_grad("E", model.ops.xp.zeros_like(E))
        dE = as_tensor(model.get_grad("E"))
        d_rows = take(as_tensor(backprop_bags(dY)[0]), sequence_ids(bags.sizes))
        d_rows.mul_(as_index(bags.weights, dE)[:, None])
        dE.index_add_(0, as_index(bags.rows, dE), d_rows)
        return []

    return Y, backprop


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with small rows, so that words never seen in training add little noise."""
    set_params(model, E=random_weights(model, model.get_dim("nV"), model.get_dim("nO"), gain=0.5))
