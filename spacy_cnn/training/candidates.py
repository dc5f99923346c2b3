"""Queries and candidates for a ranker's teacher to score, from whatever raw text there is."""

import random
from collections.abc import Collection, Iterable, Sequence

import numpy
from bm25s import BM25

from ..text.words import split_words
from .selection import WORD, Query

CANDIDATES = 8
"""A query that lists fewer gets more."""

_QUERY_WORDS = (3, 10)


class CandidatePool:
    """Finds the texts that share a query's words, among which a ranking is hard to get right."""

    def __init__(self, texts: Iterable[str]) -> None:
        """Index the distinct texts."""
        self.texts = list(dict.fromkeys(texts))
        if len(self.texts) < 3:
            raise ValueError(
                "A ranker needs at least three texts to rank: pass a collection of them, or pairs "
                "under 'query' and 'candidate'."
            )
        self._bm25 = BM25()
        self._bm25.index(list(map(_list_terms, self.texts)), show_progress=False)

    def find(self, query: str, count: int, excluded: Collection[str]) -> list[str]:
        """Return up to `count` texts: the best by BM25, and last a random one."""
        if count <= 0:
            return []
        scores = self._bm25.get_scores_from_ids(self._bm25.get_tokens_ids(_list_terms(query)))
        depth = min(count + len(excluded), len(scores))
        best = numpy.sort(numpy.argpartition(-scores, depth - 1)[:depth])
        ranked = (self.texts[i] for i in best[numpy.argsort(-scores[best], kind="stable")])
        found = [text for text in ranked if text not in excluded][:count]
        if (other := random.Random(query).choice(self.texts)) not in (*found, *excluded):
            found[count - 1 :] = [other]
        return found


def make_queries(raw: Sequence[Query], per_text: int) -> list[Query]:
    """Give each distinct query its listed candidates, and more from all the texts if it has few.

    A text that belongs to no query is listed under "". If there are only such texts, each gives
    `per_text` runs of its words as queries, for which it is not itself a candidate.
    """
    listed: dict[str, dict[str, None]] = {}
    for query, *candidates in raw:
        listed.setdefault(query, {}).update(dict.fromkeys(candidates))
    pool = CandidatePool(text for texts in listed.values() for text in texts)
    listed.pop("", None)
    if listed:
        return [
            (query, *texts, *pool.find(query, CANDIDATES - len(texts), texts))
            for query, texts in listed.items()
        ]
    rng, made = random.Random(0), {}
    for text in pool.texts * per_text:
        words, size = WORD.findall(text), rng.randint(*_QUERY_WORDS)
        start = rng.randint(0, max(len(words) - size, 0))
        made["".join(words[start : start + size]).strip()] = text
    return [(query, *pool.find(query, CANDIDATES, [text])) for query, text in made.items()]


def _list_terms(text: str) -> list[str]:
    return split_words([text.lower()]).words or [""]
