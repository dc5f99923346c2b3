"""The fixed features that `PairCNN` is given, for each token and for each pair of texts.

Saved weights depend on the order of the features' columns.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy
from murmurhash import hash_bytes
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ...layers.indexing import sequence_starts, span_rows
from ...text.token_arrays import distinct_words, find_doc_ids, gather
from ..embedding.vectors import choose_vectors, find_vectors
from .architectures import Pairs

_STEM_LETTERS = 5  # Words that start with the same letters count as the same.
_IDF_BUCKETS = 2**18
_NEARBY_TOKENS = 5  # On each side.
_FLAGS: list = ["IS_STOP", "IS_PUNCT", "IS_SPACE", "LIKE_NUM", "IS_TITLE"]
_PHRASE = re.compile(r"\[\[(.*?)\]\]", re.DOTALL)


class PairFeatures(NamedTuple):
    """The features of a batch. A text's tokens are repeated for each pair that it is in."""

    query_tokens: numpy.ndarray
    candidate_tokens: numpy.ndarray
    pairs: numpy.ndarray


Features = Model[Pairs, PairFeatures]


class _Tokens(NamedTuple):
    """What `Overlap` needs to know of a batch's tokens: the queries', then the candidates'."""

    stems: numpy.ndarray
    idf: numpy.ndarray
    weights: numpy.ndarray
    """(tokens, 4): 1 and the IDF, then both again but 0 for stop words. Punctuation has all 0."""
    answer_types: numpy.ndarray
    """(tokens, 2): whether it is a number, and whether it looks like a name."""
    word_ids: numpy.ndarray
    """Each token's row in `vectors`."""
    vectors: numpy.ndarray


@registry.architectures("spacy_cnn.Overlap.v1")
def build_overlap() -> Features:
    """Tell how well each token, and the query overall, is matched in the other text.

    A token's features are whether its stem is there, the cosine of the nearest word there, its IDF
    among the training texts, and products of those. A pair's features are Severyn and Moschitti's
    four overlaps (plain and by IDF, with and without stop words), the same by cosine, the share of
    the query's bigrams that are matched, and the candidate's length. Both also tell of numbers and
    names that the query lacks, which may be the answer, and how much of the query lies near them.
    """
    attrs: dict = {"vectors": "auto", "frozen": {}, "idf": None}
    dims: dict = {"marks": 11, "features": 15}  # For each token, and for each pair.
    return Model("overlap", _overlap_features, init=_learn_idf, dims=dims, attrs=attrs)


@registry.architectures("spacy_cnn.PhraseMarks.v1")
def build_phrase_marks() -> Features:
    """Mark the phrase that a query has in [[double brackets]], and each token's nearness to it.

    Only the phrase's tokens are pooled, and they see the rest through the filters.
    A query with no brackets is all phrase. The one feature is the gap in length between the phrase
    and the candidate.
    """
    dims: dict = {"marks": 3, "features": 1}
    return Model("phrase_marks", _phrase_features, dims=dims, attrs={"is_focused": True})


def _hash_stems(words: list[str]) -> numpy.ndarray:
    stems = (word.lower()[:_STEM_LETTERS] if word.isalpha() else word.lower() for word in words)
    return numpy.array([hash_bytes(stem.encode()) for stem in stems], "int64")


def _learn_idf(model: Model, X: Pairs | None = None, Y: object = None) -> None:
    """Choose the word vectors, and store each stem's IDF on a scale from 0 to 1."""
    docs = [*X.queries, *X.candidates] if X else []
    choose_vectors(model, docs[0].vocab if docs else None)
    words, word_ids = distinct_words(docs)
    buckets = _hash_stems(words)[word_ids] % _IDF_BUCKETS
    once_per_doc = numpy.unique(find_doc_ids(docs) * _IDF_BUCKETS + buckets) % _IDF_BUCKETS
    doc_frequencies = numpy.bincount(once_per_doc, minlength=_IDF_BUCKETS)
    idf = numpy.log((len(docs) + 1) / (doc_frequencies + 1))
    model.attrs["idf"] = (idf / numpy.log(len(docs) + 2)).astype("float16")


def _overlap_features(model: Model, batch: Pairs, is_train: bool) -> tuple[PairFeatures, Callable]:
    tokens = _describe_tokens(model, [*batch.queries, *batch.candidates])
    query_starts = numpy.diff(batch.pairs[:, 0]).nonzero()[0] + 1
    by_query = [
        _compare(tokens, query_span=bounds[0, 0], candidate_spans=bounds[:, 1])
        for bounds in numpy.split(batch.bounds(), query_starts)
    ]
    joined = (numpy.concatenate(arrays, dtype="float32") for arrays in zip(*by_query, strict=True))
    return PairFeatures(*joined), lambda _: []


def _describe_tokens(model: Model, docs: list[Doc]) -> _Tokens:
    words, word_ids = distinct_words(docs)
    stems = _hash_stems(words)[word_ids]
    idf = model.attrs["idf"][stems % _IDF_BUCKETS].astype("float32")
    is_stop, is_punctuation, is_space, is_number, is_title = (gather(docs, _FLAGS) > 0).T
    weights = numpy.stack([numpy.ones_like(idf), idf], 1) * ~(is_punctuation | is_space)[:, None]
    weights = numpy.hstack([weights, weights * ~is_stop[:, None]])
    answer_types = numpy.stack([is_number, is_title & ~is_stop], 1)
    if words and model.attrs["frozen"]["width"]:
        vectors = find_vectors(model, docs[0].vocab, words)
    else:
        vectors = numpy.zeros((len(words), 1), "float32")
    return _Tokens(stems, idf, weights, answer_types, word_ids, vectors)


def _compare(
    tokens: _Tokens, query_span: numpy.ndarray, candidate_spans: numpy.ndarray
) -> PairFeatures:
    """Return the overlap features of one query with all its candidates."""
    query_rows, candidate_rows = numpy.arange(*query_span), span_rows(candidate_spans)
    lengths = candidate_spans[:, 1] - candidate_spans[:, 0]

    # Compare every candidate token (down) with every query token (across), in three ways.
    same_stem = tokens.stems[candidate_rows, None] == tokens.stems[query_rows]
    word_cosines = tokens.vectors @ tokens.vectors[tokens.word_ids[query_rows]].T
    cosines = numpy.maximum(word_cosines[tokens.word_ids[candidate_rows]], same_stem)
    same_bigram = numpy.zeros_like(same_stem)
    same_bigram[1:, 1:] = same_stem[1:, 1:] & same_stem[:-1, :-1]
    same_bigram[sequence_starts(lengths)[lengths > 0]] = False  # It would span two candidates.
    matches = numpy.stack([same_stem, cosines, same_bigram], 2)
    best_in_query = matches.max(1, initial=0)  # (candidate tokens, 3)
    best_in_candidate = _max_by_candidate(matches, lengths)  # (candidates, query tokens, 3)

    # Each query token's share of the query, under the four weightings.
    shares = tokens.weights[query_rows] / (tokens.weights[query_rows].sum(0) + 1e-6)
    plain_shares, content_idf_shares = shares[:, :1], shares[:, 3]

    # A likely answer is a number or a name that the query lacks, with the query's words around it.
    query_nearby = _sum_nearby(same_stem @ content_idf_shares, lengths).clip(max=1)[:, None]
    is_new = tokens.answer_types[candidate_rows] * (1 - best_in_query[:, :1])
    answer_clues = numpy.hstack([query_nearby, is_new, is_new * query_nearby])

    query_idf = numpy.tile(tokens.idf[query_rows], len(lengths))
    query_tokens = _token_features(best_in_candidate.reshape(-1, 3), query_idf)
    candidate_tokens = _token_features(best_in_query, tokens.idf[candidate_rows])
    stem_overlaps = best_in_candidate[:, :, 0] @ shares
    cosine_overlaps = best_in_candidate[:, :, 1] @ shares
    bigram_overlap = best_in_candidate[:, :, 2] @ plain_shares
    log_lengths = numpy.log1p(lengths)[:, None] / 3
    best_clues = _max_by_candidate(answer_clues, lengths)
    pairs = numpy.hstack([stem_overlaps, cosine_overlaps, bigram_overlap, log_lengths, best_clues])
    return PairFeatures(
        query_tokens=numpy.pad(query_tokens, ((0, 0), (0, answer_clues.shape[1]))),
        candidate_tokens=numpy.hstack([candidate_tokens, answer_clues]),
        pairs=3 * pairs - 1.5,  # Centred on 0.
    )


def _max_by_candidate(X: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the maximum over each candidate's rows, or 0 if it has none."""
    Y = numpy.zeros((len(lengths), *X.shape[1:]), X.dtype)
    if len(X):
        Y[lengths > 0] = numpy.maximum.reduceat(X, sequence_starts(lengths)[lengths > 0])
    return Y


def _sum_nearby(values: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Sum the values in a window around each token, within its candidate."""
    running_sums = numpy.append(0, values.cumsum(dtype="float64"))
    rows = numpy.arange(len(values))
    starts = numpy.maximum(rows - _NEARBY_TOKENS, sequence_starts(lengths).repeat(lengths))
    ends = numpy.minimum(rows + _NEARBY_TOKENS + 1, lengths.cumsum().repeat(lengths))
    return running_sums[ends] - running_sums[starts]


def _token_features(matches: numpy.ndarray, idf: numpy.ndarray) -> numpy.ndarray:
    """Return the stem, cosine and bigram matches, the IDF, and the first two times the IDF."""
    return numpy.hstack([matches, idf[:, None], matches[:, :2] * idf[:, None]])


def _phrase_features(model: Model, batch: Pairs, is_train: bool) -> tuple[PairFeatures, Callable]:
    by_query = [_locate_phrase(query) for query in batch.queries]
    query_ids, candidate_ids = batch.pairs.T.tolist()
    phrase_lengths = numpy.array([features[:, 0].sum() for features in by_query])[query_ids]
    candidate_lengths = numpy.array([len(batch.candidates[i]) for i in candidate_ids])
    length_gaps = abs(numpy.log1p(candidate_lengths) - numpy.log1p(phrase_lengths))
    features = PairFeatures(
        query_tokens=numpy.concatenate([by_query[i] for i in query_ids]).astype("float32"),
        candidate_tokens=numpy.zeros((candidate_lengths.sum(), 3), "float32"),
        pairs=-length_gaps[:, None].astype("float32"),
    )
    return features, lambda _: []


def _locate_phrase(query: Doc) -> numpy.ndarray:
    """Return (tokens, 3): whether each is in the phrase, and how near before or after it."""
    text = query.text
    match = _PHRASE.match(text, max(text.find("[["), 0))
    start_char, end_char = match.span(1) if match else (0, len(text))
    offsets, lengths = query.to_array(["IDX", "LENGTH"]).T.astype("int64")
    start = (offsets + lengths).searchsorted(start_char, "right")
    end = offsets.searchsorted(end_char)
    positions = numpy.arange(len(query))
    is_before, is_after = positions < start, positions >= end
    # Nearness is 1 within three tokens, and then falls with the inverse of the distance.
    near_before = is_before * 3 / numpy.maximum(start - positions, 3)
    near_after = is_after * 3 / numpy.maximum(positions - end + 1, 3)
    return numpy.stack([~is_before & ~is_after, near_before, near_after], 1)
