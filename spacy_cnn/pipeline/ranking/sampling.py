"""Choosing the pairs of queries and candidates for one step of a ranker's training.

A positive is a relevant candidate, and a negative is one that is not.
"""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ...annotations.relevance import Judged, get_candidates

_MOST_POSITIVES = 3  # Of a query's listed candidates, in one step.
_MOST_NEGATIVES = 20
_LEAST_BORROWED = 4  # Negatives for a query that lists none.
_POOL_SIZE = 100_000  # Training candidates to borrow negatives from.
_LONGEST = 400  # Tokens of a candidate that a step reads, which bounds its memory.


class TrainingBatch(NamedTuple):
    """The texts of one training step, each listed once, and the pairs to score."""

    queries: list[Doc]
    candidates: list[Doc]
    labels: list[dict[int, float]]
    """For each query, its candidates' relevance by their index."""


class _Query(NamedTuple):
    """A query, and the candidates that were drawn for it."""

    doc: Doc
    labels: dict[str, float]
    """The relevance of each drawn candidate, by its text."""
    listed: set[str]
    """All the candidates that the corpus lists for it, which cannot be borrowed as negatives."""


class Sampler:
    """Draws some of each query's candidates, and borrows `negatives` more from other queries.

    A query that lists no negative borrows at least four. Each step adds up to `cloze` made-up
    queries, cut out of candidates. A negative of stage s is used after `s * curriculum` steps.
    """

    def __init__(
        self, make_doc: Callable[[str], Doc], negatives: int, cloze: int, curriculum: int
    ) -> None:
        """Start with no candidates seen."""
        self.make_doc = make_doc
        self.negatives, self.cloze, self.curriculum = negatives, cloze, curriculum
        self.reset()

    def reset(self) -> None:
        """Forget the candidates and the steps so far."""
        self.seen: dict[str, None] = {}
        self.taught: dict[tuple[str, str], None] = {}
        """Each query so far, with each of its positives."""
        self.steps = 0

    def remember(self, candidates: Sequence[Judged]) -> None:
        """Keep candidates for other queries to borrow."""
        if len(self.seen) < _POOL_SIZE:
            self.seen.update(dict.fromkeys(candidate.text for candidate in candidates))

    def sample(self, examples: list[Example]) -> TrainingBatch:
        """Draw the next step's pairs. A query with no positive is left out."""
        self.steps += 1
        queries = []
        for example in examples:
            candidates = get_candidates(example.reference)
            self.remember(candidates)
            if len(self.taught) < _POOL_SIZE:
                query = example.predicted.text
                self.taught |= {
                    (query, candidate.text): None for candidate in candidates if candidate.label
                }
            listed = {candidate.text for candidate in candidates}
            queries.append(_Query(example.predicted, self._draw(candidates), listed))
        pool = list(self.seen)
        cloze_queries, cloze_docs = self._make_cloze_queries(pool)
        queries += cloze_queries
        self._borrow_negatives(queries, pool)

        queries = [query for query in queries if any(query.labels.values())]
        texts = dict.fromkeys(text for query in queries for text in query.labels)
        index = {text: i for i, text in enumerate(texts)}
        return TrainingBatch(
            [query.doc for query in queries],
            [cloze_docs[text] if text in cloze_docs else self._crop(text) for text in texts],
            [{index[text]: label for text, label in query.labels.items()} for query in queries],
        )

    def _draw(self, candidates: Sequence[Judged]) -> dict[str, float]:
        """Return the labels of a few positives, and of negatives that the curriculum allows."""
        positives = [candidate for candidate in candidates if candidate.label]
        negatives = [
            candidate
            for candidate in candidates
            if not candidate.label and candidate.stage * self.curriculum < self.steps
        ]
        positives = random.sample(positives, min(len(positives), _MOST_POSITIVES))
        negatives = random.sample(negatives, min(len(negatives), _MOST_NEGATIVES))
        return {candidate.text: candidate.label for candidate in (*positives, *negatives)}

    def _make_cloze_queries(self, pool: list[str]) -> tuple[list[_Query], dict[str, Doc]]:
        """Cut a few words out of some candidates, as queries for the rest of each.

        Returns the queries, and what is left of each candidate by its original text.
        """
        queries, remainders = [], {}
        for text in random.sample(pool, min(self.cloze, len(pool))):
            doc, size = self._crop(text), random.randint(6, 20)
            if len(doc) >= 2 * size:
                start = random.randrange(len(doc) - size)
                words = [token.text for token in doc]
                remainders[text] = Doc(doc.vocab, words[:start] + words[start + size :])
                query = Doc(doc.vocab, words[start : start + size])
                queries.append(_Query(query, {text: 1.0}, {text}))
        return queries, remainders

    def _borrow_negatives(self, queries: list[_Query], pool: list[str]) -> None:
        """Add other queries' candidates to each query's labels, as negatives."""
        # Candidates in this step are encoded anyway, so they cost little and come first.
        in_step = [text for query in queries for text in query.labels]
        random.shuffle(in_step)
        from_pool = random.sample(pool, min(len(pool), max(self.negatives, _LEAST_BORROWED)))
        available = dict.fromkeys(in_step + from_pool)
        for query in queries:
            has_negative = not all(query.labels.values())
            count = self.negatives if has_negative else max(self.negatives, _LEAST_BORROWED)
            borrowed = islice((text for text in available if text not in query.listed), count)
            query.labels.update(dict.fromkeys(borrowed, 0.0))

    def _crop(self, text: str) -> Doc:
        """Tokenise a candidate, and keep a random stretch if it is too long."""
        doc = self.make_doc(text)
        if len(doc) <= _LONGEST:
            return doc
        start = random.randrange(len(doc) - _LONGEST)
        return Doc(doc.vocab, [token.text for token in doc[start : start + _LONGEST]])
