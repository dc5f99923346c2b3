"""Embedding the words of Docs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from spacy.attrs import IDS, ORTH
from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Ragged

from ..layers import Bags, Lookup, Projection
from ..layers.bridge import Array, as_floats
from ..layers.parameters import check_choice, check_integers, check_share, resize, set_params
from .spelling import ENTRY, case_bag, digit_bag, get_speller, get_word_hasher, hashed_bag
from .vectors import SOURCES, check_vectors, choose_vectors, find_vectors

Embed = Model[list[Doc], Ragged]


@registry.architectures("spacy_cnn.WordLookup.v1")
def build_word_lookup(
    width: int, rows: int, features: Sequence[str] = (), include_static_vectors: bool = False
) -> Embed:
    """Embed each token from its spelling, in a table with `rows` hashed rows.

    `features` names token attributes to embed as well, such as "POS". With
    `include_static_vectors`, a learned projection of the pipeline's vectors is added.
    """
    return _build(width, rows, features, [StaticVectors(width)] if include_static_vectors else [])


@registry.architectures("spacy_cnn.WordLookup.v2")
def build_word_lookup_v2(
    width: int,
    rows: int,
    features: Sequence[str] = (),
    subwords: bool = True,
    vectors: str = "auto",
    word_dropout: float = 0.0,
    scale: float = 1.0,
    digits: bool = False,
) -> Embed:
    """Embed each token from its spelling, as v1 does, and from frozen word vectors.

    `vectors` is "pipeline", "bundled" (English), "none", or "auto" for the first of those that the
    pipeline can have. Without `subwords`, only a word's whole form and capitalisation are read.
    Numbers of three digits or more all look alike, unless their `digits` are kept, as for codes.

    In training, a share `word_dropout` of the tokens lose all their spelling but its case, and a
    third as many lose their vector, so that the model learns to do without either. The output is
    multiplied by `scale`: in a long run, 8 keeps a TDNN's biases from silencing its units.
    """
    check_choice("WordLookup", SOURCES, vectors=vectors)
    check_share("WordLookup", word_dropout=word_dropout)
    model = _build(width, rows, features, [Projection(width)])
    model.attrs.update(subwords=subwords, vectors=vectors, word_dropout=word_dropout, frozen={})
    model.attrs.update(scale=float(scale), digits=digits)
    return model


def _build(width: int, rows: int, features: Sequence[str], extra: list[Model]) -> Embed:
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
        layers=[Lookup(width), *extra],
        dims={"nO": width},
        attrs={"rows": rows, "features": list(features), "vocabulary": ""},
    )


def set_vocabulary(model: Model, words: Sequence[str], vectors: Array) -> None:
    """Give each normalised word its own row of an initialised `WordLookup`, from `vectors`."""
    table = model.layers[0]
    E = model.ops.xp.concatenate(
        [table.get_param("E")[: model.attrs["rows"]], as_floats(vectors, model)]
    )
    resize(table, "nV", len(E))
    set_params(table, E=E)
    model.attrs["vocabulary"] = "\0".join(words)


def forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[Ragged, Callable]:
    """Look up the tokens, and add their frozen vectors if the model has them."""
    table, *extra = model.layers
    lengths = model.ops.asarray1i([len(doc) for doc in docs])
    words, places = distinct_words(docs)
    hidden = model.attrs.get("word_dropout", 0.0) if is_train else 0.0
    Y, backprop_table = table(_bags(model, docs, words, places, hidden), is_train)
    backprop_extra = None
    if is_train and words and "frozen" in model.attrs:
        check_vectors(model, docs[0].vocab)
    if words and model.attrs.get("frozen", {}).get("width"):
        V: Array = find_vectors(model, docs[0].vocab, [*words, ""])  # The last is all zeros.
        places = _hide(places, len(words), hidden / 3)
        projected, backprop_extra = extra[0]((as_floats(V, model), places), is_train)
        Y = Y + projected
    elif words and extra and "frozen" not in model.attrs:
        static, backprop_static = extra[0](docs, is_train)
        Y, backprop_extra = Y + static.data, lambda dY: backprop_static(Ragged(dY, lengths))

    scale = model.attrs.get("scale", 1.0)

    def backprop(dYr: Ragged) -> list[Doc]:
        dY = dYr.dataXd * scale
        backprop_table(dY)
        if backprop_extra:
            backprop_extra(dY)
        return []

    return Ragged(Y if scale == 1 else Y * scale, lengths), backprop


def init(model: Embed, X: list[Doc] | None = None, Y: Ragged | None = None) -> None:
    """Start from random hashed rows and no vocabulary."""
    table, *extra = model.layers
    model.attrs["vocabulary"] = ""
    resize(table, "nV", model.attrs["rows"])
    table.initialize()
    if "frozen" not in model.attrs:
        for layer in extra:
            layer.initialize(X=X)
    elif width := choose_vectors(model, X[0].vocab if X else None):
        resize(extra[0], "nI", width)
        extra[0].initialize()


def distinct_words(docs: list[Doc]) -> tuple[list[str], numpy.ndarray]:
    """Return a batch's words, each once, and every token's place among them."""
    keys, places = _distinct(docs, ORTH)
    stores: list[Any] = list({id(doc.vocab): doc.vocab.strings for doc in docs}.values())
    if len(stores) == 1:
        return list(map(stores[0].__getitem__, keys)), places
    return [next(store[key] for store in stores if key in store) for key in keys], places


def pack_bags(bags: list[bytes], tokens: numpy.ndarray) -> Bags:
    """Join the bags that `spelling` makes into a `Lookup`'s input."""
    entries = numpy.frombuffer(b"".join(bags), ENTRY)
    sizes = numpy.fromiter(map(len, bags), "int64", len(bags)) // ENTRY.itemsize
    rows, weights = entries["row"].astype("int64"), entries["weight"].copy()
    return Bags(rows, weights, sizes.cumsum() - sizes, tokens)


def _distinct(docs: list[Doc], attribute: Any) -> tuple[list[int], numpy.ndarray]:
    arrays = [doc.to_array(attribute) for doc in docs]
    values = numpy.concatenate(arrays or [numpy.zeros(0, "uint64")])
    distinct = numpy.unique(values)
    return distinct.tolist(), distinct.searchsorted(values)


def _hide(places: numpy.ndarray, others: Array, share: float) -> numpy.ndarray:
    return (
        numpy.where(numpy.random.random(len(places)) < share, others, places) if share else places
    )


def _bags(
    model: Model, docs: list[Doc], words: list[str], places: numpy.ndarray, hidden: float
) -> Bags:
    """Spell each distinct word of the batch once, so that no Python runs per token."""
    rows = model.attrs["rows"]
    has_subwords = model.attrs.get("subwords", True)
    spell = get_speller(rows, model.attrs["vocabulary"]) if has_subwords else get_word_hasher(rows)
    bags, columns = list(map(spell, words)), [_hide(places, places + len(words), hidden)]
    if model.attrs.get("digits"):
        bags = [bag + digit_bag(word, rows) for bag, word in zip(bags, words, strict=True)]
    if hidden:
        bags += [case_bag(word, rows) for word in words]
    for name in model.attrs["features"]:
        values, own = _distinct(docs, name)
        columns.append(own + len(bags))
        bags += [hashed_bag([f"{name}={value}"], rows) for value in values]
    return pack_bags(bags, numpy.stack(columns, 1))
