"""Embedding the words of Docs."""

from collections.abc import Callable, Sequence

import numpy
from spacy.attrs import IDS, ORTH
from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Ragged

from ...layers import Bags, Lookup, Projection
from ...layers.bridge import Array, as_floats
from ...layers.parameters import check_choice, check_integers, check_share, resize, set_params
from ...text.token_arrays import distinct, distinct_words, find_strings, gather
from .spelling import case_bag, digit_bag, hashed_bag, pack_bags, spelling_bags, whole_word_bags
from .vectors import SOURCES, check_vectors, choose_vectors, find_vectors
from .word_cache import get_cache, number_items, read_word_list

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
    """Give each normalised word a row of an initialised `WordLookup`, from `vectors`."""
    table = model.layers[0]
    E = model.ops.xp.concatenate(
        [table.get_param("E")[: model.attrs["rows"]], as_floats(vectors, model)]
    )
    resize(table, "nV", len(E))
    set_params(table, E=E)
    model.attrs["vocabulary"] = "\0".join(words)


def find_vocabulary_rows(model: Model, words: list[str]) -> numpy.ndarray:
    """Return the numbers, in the vocabulary, of the rows that some words use."""
    bags, hashed = (
        spelling_bags(words, read_word_list(model.attrs, "vocabulary")),
        model.attrs["rows"],
    )
    rows = pack_bags(bags, numpy.zeros((0, 1), "int64"), hashed).rows
    return numpy.unique(rows[rows >= hashed]) - hashed


def forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[Ragged, Callable]:
    """Embed the tokens. In prediction, vectors that depend only on the word are cached."""
    lengths, attrs = model.ops.asarray1i([len(doc) for doc in docs]), model.attrs
    source = attrs.get("frozen", {}).get("source", "pipeline") if model.layers[1:] else "none"
    cache = None if is_train or source == "pipeline" or attrs["features"] else get_cache(model)
    if cache is None:
        Y, backprop = _embed(model, docs, *distinct_words(docs), is_train)
        return Ragged(Y, lengths), backprop

    def embed(keys: list[int]) -> Array:
        return _embed(model, docs, find_strings(docs, keys), numpy.arange(len(keys)), False)[0]

    Yr = cache.get(gather(docs, ORTH).tolist(), lengths, embed)
    return Yr, lambda dYr: _embed(model, docs, *distinct_words(docs), False)[1](dYr)


def embed_strings(
    model: Embed, words: list[str], fold: Callable[[str], str], lengths: Array, is_train: bool
) -> tuple[Ragged, Callable[[Ragged], list]]:
    """Embed the folded form of words that are in no Doc, with a lookup that needs none."""

    def embed_all() -> tuple[Array, Callable[[Ragged], list]]:
        unique, indices = number_items(words)
        return _embed(model, [], list(map(fold, unique)), indices, is_train)

    def embed_new(new: list[str]) -> Array:
        return _embed(model, [], list(map(fold, new)), numpy.arange(len(new)), False)[0]

    cache = None if is_train else get_cache(model)
    if cache is None:
        Y, backprop = embed_all()
        return Ragged(Y, lengths), backprop
    return cache.get(words, lengths, embed_new), lambda dYr: embed_all()[1](dYr)


def init(model: Embed, X: list[Doc] | None = None, Y: Ragged | None = None) -> None:
    """Start from random hashed rows and no vocabulary."""
    table, *extra = model.layers
    model.attrs["vocabulary"] = ""
    model.attrs.pop("letters", None)
    resize(table, "nV", model.attrs["rows"])
    table.initialize()
    if "frozen" not in model.attrs:  # WordLookup.v1, with spaCy's StaticVectors.
        for layer in extra:
            layer.initialize(X=X)
    elif width := choose_vectors(model, X[0].vocab if X else None):
        resize(extra[0], "nI", width)
        extra[0].initialize()


def _embed(
    model: Embed, docs: list[Doc], words: list[str], word_ids: numpy.ndarray, is_train: bool
) -> tuple[Array, Callable[[Ragged], list[Doc]]]:
    """Sum each token's rows of the table and its projected vector, given its index in `words`."""
    word_dropout = model.attrs.get("word_dropout", 0.0) if is_train else 0.0
    Y, backprop_table = model.layers[0](_bags(model, docs, words, word_ids, word_dropout), is_train)
    callbacks, scale = [backprop_table], model.attrs.get("scale", 1.0)
    if words and (projected := _project(model, docs, words, word_ids, word_dropout, is_train)):
        projections, backprop_projection = projected
        Y = Y + projections
        callbacks.append(backprop_projection)

    def backprop(dYr: Ragged) -> list[Doc]:
        dY = dYr.dataXd * scale
        for callback in callbacks:
            callback(dY)
        return []

    return Y if scale == 1 else Y * scale, backprop


def _project(
    model: Embed,
    docs: list[Doc],
    words: list[str],
    word_ids: numpy.ndarray,
    word_dropout: float,
    is_train: bool,
) -> tuple[Array, Callable] | None:
    """Project the tokens' frozen vectors, if the model has any."""
    if len(model.layers) == 1:
        return None
    if "frozen" not in model.attrs:  # WordLookup.v1, with spaCy's StaticVectors.
        Yr, backprop = model.layers[1](docs, is_train)
        return Yr.data, lambda dY: backprop(Ragged(dY, Yr.lengths))
    if is_train:
        check_vectors(model, docs[0].vocab)
    if not model.attrs["frozen"].get("width"):
        return None
    V = as_floats(find_vectors(model, docs[0].vocab, [*words, ""]), model)  # The last is all zeros.
    return model.layers[1]((V, _drop_words(word_ids, len(words), word_dropout / 3)), is_train)


def _drop_words(word_ids: numpy.ndarray, replacements: Array, rate: float) -> numpy.ndarray:
    """Replace a random share of the tokens' word indices."""
    if not rate:
        return word_ids
    return numpy.where(numpy.random.random(len(word_ids)) < rate, replacements, word_ids)


def _bags(
    model: Model, docs: list[Doc], words: list[str], word_ids: numpy.ndarray, word_dropout: float
) -> Bags:
    """Spell each distinct word of the batch once, so that no Python runs per token."""
    attrs = model.attrs
    vocabulary = read_word_list(attrs, "vocabulary")
    has_subwords = attrs.get("subwords", True)
    bags = spelling_bags(words, vocabulary) if has_subwords else whole_word_bags(words)
    if attrs.get("digits"):
        bags = [bag + digit_bag(word) for bag, word in zip(bags, words, strict=True)]
    if word_dropout:
        bags += map(case_bag, words)
        word_ids = _drop_words(word_ids, word_ids + len(words), word_dropout)
    tokens = word_ids[:, None]
    for name in attrs["features"]:
        values, value_ids = distinct(gather(docs, name))
        tokens = numpy.column_stack([tokens, value_ids + len(bags)])
        bags += [hashed_bag([f"{name}={value}"]) for value in values]
    return pack_bags(bags, tokens, attrs["rows"])
