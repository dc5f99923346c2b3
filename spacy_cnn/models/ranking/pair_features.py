"""What `PairCNN` is told about a pair: marks on each text's tokens, and features of the whole."""

import re
from collections.abc import Callable

import numpy
from murmurhash import hash_bytes
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ...layers.indexing import span_rows
from ...text.token_arrays import distinct_words, find_owners, gather
from ..embedding.vectors import choose_vectors, find_vectors
from .architectures import Pairs

Features = Model[Pairs, tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]]

_STEM = 5  # Letters. Words that start alike count as the same.
_STEMS = 2**18
_FLAGS: list = ["IS_STOP", "IS_PUNCT", "IS_SPACE", "LIKE_NUM", "IS_TITLE"]
_NEAR = 5  # Tokens.
_PHRASE = re.compile(r"\[\[(.*?)\]\]", re.DOTALL)


@registry.architectures("spacy_cnn.Overlap.v1")
def build_overlap() -> Features:
    """Tell how far each token, and the whole query, is matched in the other text.

    A token's marks are whether its stem is there, the cosine of the nearest word there, its IDF
    among the training texts, and products of those. A pair's features are Severyn and Moschitti's
    four overlaps (plain and by IDF, with and without stop words), the same by cosine, the share of
    the query's bigrams that are matched, and the candidate's length. Both also tell of numbers and
    names that the query lacks, which may be the answer, and how much of the query lies near them.
    """
    attrs: dict = {"vectors": "auto", "frozen": {}, "idf": None}
    return Model(
        "overlap", _overlap, init=_count_words, dims={"marks": 11, "features": 15}, attrs=attrs
    )


@registry.architectures("spacy_cnn.PhraseMarks.v1")
def build_phrase_marks() -> Features:
    """Mark the phrase that a query has in [[double brackets]], and each token's nearness to it.

    Only the phrase's tokens are pooled, and they see the rest through the filters.
    A query with no brackets is all phrase. The one feature is the gap in length between the phrase
    and the candidate.
    """
    dims: dict = {"marks": 3, "features": 1}
    return Model("phrase_marks", _mark_phrases, dims=dims, attrs={"is_focused": True})


def _stems(words: list[str]) -> numpy.ndarray:
    stems = (word.lower()[: _STEM if word.isalpha() else None] for word in words)
    return numpy.array([hash_bytes(stem.encode()) for stem in stems], "int64")


def _count_words(model: Model, X: Pairs | None = None, Y: object = None) -> None:
    docs = [*X.queries, *X.candidates] if X else []
    choose_vectors(model, docs[0].vocab if docs else None)
    words, places = distinct_words(docs)
    owners = find_owners(docs)
    seen = numpy.unique(owners * _STEMS + _stems(words)[places] % _STEMS) % _STEMS
    idf = numpy.log((len(docs) + 1) / (numpy.bincount(seen, minlength=_STEMS) + 1))
    model.attrs["idf"] = (idf / numpy.log(len(docs) + 2)).astype("float16")


def _overlap(model: Model, batch: Pairs, is_train: bool) -> tuple[tuple, Callable]:
    docs, bounds = [*batch.queries, *batch.candidates], batch.bounds()
    words, places = distinct_words(docs)
    stems = _stems(words)[places]
    idf = model.attrs["idf"][stems % _STEMS].astype("float32")
    flags = gather(docs, _FLAGS) > 0
    kinds = numpy.stack([flags[:, 3], flags[:, 4] & ~flags[:, 0]], 1)
    weights = numpy.stack([numpy.ones_like(idf), idf], 1) * ~flags[:, 1:3].any(1, keepdims=True)
    weights = numpy.hstack([weights, weights * ~flags[:, :1]])
    has_vectors = words and model.attrs["frozen"]["width"]
    V = (
        find_vectors(model, docs[0].vocab, words)
        if has_vectors
        else numpy.zeros((len(words), 1), "f")
    )
    parts: list[tuple] = []
    for own in numpy.split(bounds, numpy.diff(batch.pairs[:, 0]).nonzero()[0] + 1):
        query, rows = numpy.arange(*own[0, 0]), span_rows(own[:, 1])
        sizes = own[:, 1, 1] - own[:, 1, 0]
        is_same = stems[rows, None] == stems[query]
        cosines = numpy.maximum((V @ V[places[query]].T)[places[rows]], is_same)
        is_bigram = numpy.zeros_like(is_same)
        is_bigram[1:, 1:] = is_same[1:, 1:] & is_same[:-1, :-1]
        is_bigram[(sizes.cumsum() - sizes)[sizes > 0]] = False
        matches = numpy.stack([is_same, cosines, is_bigram], 2)
        in_query, in_candidate = matches.max(1, initial=0), _maxima(matches, sizes)
        shares = weights[query] / (weights[query].sum(0) + 1e-6)
        overall = [in_candidate[:, :, 0] @ shares, in_candidate[:, :, 1] @ shares]
        overall += [in_candidate[:, :, 2] @ shares[:, :1], numpy.log1p(sizes)[:, None] / 3]
        near = _sum_nearby(is_same @ shares[:, 3], sizes).clip(max=1)[:, None]
        is_new = kinds[rows] * (1 - in_query[:, :1])
        clues = numpy.hstack([near, is_new, is_new * near])
        overall.append(_maxima(clues, sizes))
        query_marks = _marks(in_candidate.reshape(-1, 3), numpy.tile(idf[query], len(own)))
        marks = (
            numpy.pad(query_marks, ((0, 0), (0, 5))),
            numpy.hstack([_marks(in_query, idf[rows]), clues]),
        )
        parts.append((*marks, 3 * numpy.hstack(overall) - 1.5))
    return tuple(
        numpy.concatenate(own, dtype="float32") for own in zip(*parts, strict=True)
    ), lambda _: []


def _maxima(X: numpy.ndarray, sizes: numpy.ndarray) -> numpy.ndarray:
    """Reduce runs of rows to their maxima, and empty ones to 0."""
    Y = numpy.zeros((len(sizes), *X.shape[1:]), X.dtype)
    if len(X):
        Y[sizes > 0] = numpy.maximum.reduceat(X, (sizes.cumsum() - sizes)[sizes > 0])
    return Y


def _sum_nearby(values: numpy.ndarray, sizes: numpy.ndarray) -> numpy.ndarray:
    """Sum the values within `_NEAR` of each, in its own run."""
    totals, places = numpy.append(0, values.cumsum(dtype="float64")), numpy.arange(len(values))
    ends = sizes.cumsum().repeat(sizes)
    starts = numpy.maximum(places - _NEAR, ends - sizes.repeat(sizes))
    return totals[numpy.minimum(places + _NEAR + 1, ends)] - totals[starts]


def _marks(matches: numpy.ndarray, idf: numpy.ndarray) -> numpy.ndarray:
    return numpy.hstack([matches, idf[:, None], matches[:, :2] * idf[:, None]])


def _mark_phrases(model: Model, batch: Pairs, is_train: bool) -> tuple[tuple, Callable]:
    marks = [_mark_phrase(query) for query in batch.queries]
    queries, candidates = batch.pairs.T.tolist()
    sizes = numpy.array([len(batch.candidates[i]) for i in candidates])
    phrases = numpy.array([own[:, 0].sum() for own in marks])[queries]
    gaps = -abs(numpy.log1p(sizes) - numpy.log1p(phrases))[:, None]
    found = numpy.concatenate([marks[i] for i in queries]), numpy.zeros((sizes.sum(), 3)), gaps
    return tuple(own.astype("float32") for own in found), lambda _: []


def _mark_phrase(query: Doc) -> numpy.ndarray:
    text = query.text
    match = _PHRASE.match(text, max(text.find("[["), 0))
    start, end = match.span(1) if match else (0, len(text))
    offsets, lengths = query.to_array(["IDX", "LENGTH"]).T.astype("int64")
    first, last = (offsets + lengths).searchsorted(start, "right"), offsets.searchsorted(end)
    places = numpy.arange(len(query))
    before, after = places < first, places >= last
    nearness = [
        before * 3 / numpy.maximum(first - places, 3),
        after * 3 / numpy.maximum(places - last + 1, 3),
    ]
    return numpy.stack([~before & ~after, *nearness], 1)
