"""A query's judged candidates, and the scores of a ranking."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.util import registry

_KEY = "spacy_cnn:candidates"
_NDCG_DEPTH = 10


class Judged(NamedTuple):
    """A candidate's text, and its relevance: 0 if it is wrong, and higher the better it is."""

    text: str
    label: float
    stage: int = 0
    """For a wrong candidate, the stage of a curriculum from which it is used."""


def set_candidates(query: Doc, candidates: Iterable[Judged]) -> None:
    """Store a reference's candidates."""
    query.user_data[_KEY] = [tuple(candidate) for candidate in candidates]


def get_candidates(query: Doc) -> list[Judged]:
    """Return a reference's candidates."""
    return [Judged(*candidate) for candidate in query.user_data.get(_KEY, ())]


@registry.scorers("spacy_cnn.ranking_scorer.v1")
def make_ranking_scorer() -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_ranker`."""
    return score_rankings


def score_rankings(rankings: Iterable[tuple[Sequence[float], Sequence[float]]]) -> dict[str, Any]:
    """Return `map`, `mrr`, `ndcg` at 10 and `top_acc` from each query's scores and labels.

    Ties go against the ranker, so the candidates' order cannot help it. A query with no relevant
    candidate does not count.
    """
    by_query = []
    for scores, given in rankings:
        labels = numpy.asarray(given, "float64")
        labels = labels[numpy.lexsort((labels, -numpy.asarray(scores, "float64")))]
        ranks = (labels > 0).nonzero()[0] + 1  # Of the relevant candidates.
        if len(ranks):
            average_precision = (numpy.arange(1, len(ranks) + 1) / ranks).mean()
            ndcg = _discounted_gain(labels) / _discounted_gain(numpy.sort(labels)[::-1])
            by_query.append((average_precision, 1 / ranks[0], ndcg, ranks[0] == 1))
    means = numpy.mean(by_query, 0).tolist() if by_query else [None] * 4
    return dict(zip(("map", "mrr", "ndcg", "top_acc"), means, strict=True))


def _discounted_gain(labels: numpy.ndarray) -> float:
    top = labels[:_NDCG_DEPTH]
    return float(top @ (1 / numpy.log2(numpy.arange(len(top)) + 2)))
