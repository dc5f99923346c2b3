"""The encoder: Docs in, one vector per token out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from spacy.attrs import IDS, ORTH
from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, chain, ragged2list
from thinc.types import Floats2d, Ragged

from ..layers import TDNN, Bags, Lookup
from ..layers.bridge import Array
from ..layers.parameters import check_integers, resize, set_params
from .spelling import ENTRY, get_speller, hashed_bag


@registry.architectures("spacy_cnn.WordLookup.v1")
def build_word_lookup(
    width: int, rows: int, features: Sequence[str] = (), include_static_vectors: bool = False
) -> Model[list[Doc], Ragged]:
    """Embed each token from its spelling, in a table with `rows` hashed rows.

    `features` names token attributes to embed as well, such as "POS". With
    `include_static_vectors`, a learned projection of the pipeline's vectors is added.
    """
    check_integers("WordLookup", 1, width=width, rows=rows)
    if isinstance(features, str) or any(name not in IDS for name in features):
        raise ValueError(
            "WordLookup: set `features` to a list of token attributes such as ['POS'], not "
            f"{features!r}."
        )
    return Model(
        "word_lookup",
        forward,
        init=init,
        layers=[Lookup(width), *([StaticVectors(width)] if include_static_vectors else [])],
        dims={"nO": width},
        attrs={"rows": rows, "features": list(features), "vocabulary": ""},
    )


@registry.architectures("spacy_cnn.Encoder.v1")
def build_encoder(
    embed: Model[list[Doc], Ragged], dilations: Sequence[int], window_size: int = 1
) -> Model[list[Doc], list[Floats2d]]:
    """Run a TDNN over embedded tokens. It fits wherever spaCy takes a `tok2vec`.

    With no dilations there is no TDNN, for heads that read the embeddings themselves.
    """
    width = embed.get_dim("nO")
    layers: list[Model] = [embed, TDNN(width, dilations, window_size)] if dilations else [embed]
    model: Model = chain(*layers, ragged2list())
    model.set_dim("nO", width)
    model.set_ref("embed", embed)
    return model


def set_vocabulary(model: Model, words: Sequence[str], vectors: Array) -> None:
    """Give each normalised word its own row of an initialised `WordLookup`, from `vectors`."""
    table = model.layers[0]
    E = model.ops.xp.concatenate(
        [table.get_param("E")[: model.attrs["rows"]], model.ops.asarray2f(vectors)]
    )
    resize(table, "nV", len(E))
    set_params(table, E=E)
    model.attrs["vocabulary"] = "\0".join(words)


def forward(
    model: Model[list[Doc], Ragged], docs: list[Doc], is_train: bool
) -> tuple[Ragged, Callable]:
    """Look up the tokens, and add their static vectors if the model has them."""
    table, *static = model.layers
    lengths = model.ops.asarray1i([len(doc) for doc in docs])
    Y, backprop_table = table(_bags(model, docs), is_train)
    projections = [layer(docs, is_train) for layer in static if len(Y)]
    for projected, _ in projections:
        Y = Y + projected.data

    def backprop(dYr: Ragged) -> list[Doc]:
        backprop_table(dYr.dataXd)
        for _, backprop_static in projections:
            backprop_static(dYr)
        return []

    return Ragged(Y, lengths), backprop


def init(
    model: Model[list[Doc], Ragged], X: list[Doc] | None = None, Y: Ragged | None = None
) -> None:
    """Start from random hashed rows and no vocabulary."""
    table, *static = model.layers
    model.attrs["vocabulary"] = ""
    resize(table, "nV", model.attrs["rows"])
    table.initialize()
    for layer in static:
        layer.initialize(X=X)


def _bags(model: Model, docs: list[Doc]) -> Bags:
    """Spell each distinct word of the batch once, so that no Python runs per token."""
    rows = model.attrs["rows"]
    spell = get_speller(rows, model.attrs["vocabulary"])
    bags: list[bytes] = []
    columns = []
    for name in (ORTH, *model.attrs["features"]):
        values = numpy.concatenate(
            [doc.to_array(name) for doc in docs] or [numpy.zeros(0, "uint64")]
        )
        distinct = numpy.unique(values)
        columns.append(distinct.searchsorted(values) + len(bags))
        if name == ORTH:
            bags += [spell(word) for word in _words(docs, distinct.tolist())]
        else:
            bags += [hashed_bag([f"{name}={value}"], rows) for value in distinct.tolist()]
    entries = numpy.frombuffer(b"".join(bags), ENTRY)
    sizes = numpy.fromiter(map(len, bags), "int64", len(bags)) // ENTRY.itemsize
    return Bags(
        entries["row"].astype("int64"),
        entries["weight"].copy(),
        sizes.cumsum() - sizes,
        numpy.stack(columns, 1),
    )


def _words(docs: list[Doc], keys: list[int]) -> list[str]:
    stores: list[Any] = list({id(doc.vocab): doc.vocab.strings for doc in docs}.values())
    if len(stores) == 1:
        return list(map(stores[0].__getitem__, keys))
    return [next(store[key] for store in stores if key in store) for key in keys]
