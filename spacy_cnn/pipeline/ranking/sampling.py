"""Choosing the pairs that one step of a ranker's training sees."""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ...annotations.relevance import Judged, get_candidates

_RIGHT_AT_ONCE = 3
_WRONG_AT_ONCE = 20
_REMEMBERED = 100_000  # Training candidates to draw wrong ones from.
_LONGEST = 400  # Tokens of a candidate that a step reads, which bounds its memory.


class Lesson(NamedTuple):
    """A query, and the labels of the candidates that it meets."""

    query: Doc
    labels: dict[str, float]
    listed: set[str]
    """The candidates that it must not borrow as wrong ones."""


class Sampler:
    """Draws each query's candidates, and borrows `negatives` more from other queries.

    A query that lists no wrong one borrows at least four. Each step adds `cloze` made-up queries,
    cut out of candidates. A wrong candidate of stage s is used after `s * curriculum` steps.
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
        self.steps = 0

    def remember(self, judged: Sequence[Judged]) -> None:
        """Keep candidates for other queries to borrow."""
        if len(self.seen) < _REMEMBERED:
            self.seen.update(dict.fromkeys(own.text for own in judged))

    def plan(self, examples: list[Example]) -> tuple[list[Doc], list[Doc], list[dict[int, float]]]:
        """Return the queries, the candidates, and each query's labels by candidate's number."""
        self.steps += 1
        lessons = []
        for example in examples:
            self.remember(judged := get_candidates(example.reference))
            lessons.append(
                Lesson(example.predicted, self._choose(judged), {own.text for own in judged})
            )
        seen, docs = list(self.seen), {}
        for text in random.sample(seen, min(self.cloze, len(seen))):
            doc, size = self._read(text), random.randint(6, 20)
            if len(doc) >= 2 * size:
                start, words = random.randrange(len(doc) - size), [token.text for token in doc]
                docs[text] = Doc(doc.vocab, words[:start] + words[start + size :])
                lessons.append(
                    Lesson(Doc(doc.vocab, words[start : start + size]), {text: 1.0}, {text})
                )
        # A text that is encoded anyway is nearly free as a wrong answer, so those come first.
        drawn = [text for lesson in lessons for text in lesson.labels]
        random.shuffle(drawn)
        others = dict.fromkeys(drawn + random.sample(seen, min(len(seen), max(self.negatives, 4))))
        for _, labels, listed in lessons:
            count = max(self.negatives, 4 * all(labels.values()))
            labels |= dict.fromkeys(
                islice((own for own in others if own not in listed), count), 0.0
            )
        lessons = [lesson for lesson in lessons if any(lesson.labels.values())]
        texts = dict.fromkeys(text for lesson in lessons for text in lesson.labels)
        numbers = {text: i for i, text in enumerate(texts)}
        return (
            [lesson.query for lesson in lessons],
            [docs[text] if text in docs else self._read(text) for text in texts],
            [{numbers[text]: label for text, label in own.labels.items()} for own in lessons],
        )

    def _choose(self, judged: Sequence[Judged]) -> dict[str, float]:
        right = [own for own in judged if own.label]
        wrong = [
            own for own in judged if not own.label and own.stage * self.curriculum < self.steps
        ]
        right = random.sample(right, min(len(right), _RIGHT_AT_ONCE))
        wrong = random.sample(wrong, min(len(wrong), _WRONG_AT_ONCE))
        return {own.text: own.label for own in (*right, *wrong)}

    def _read(self, text: str) -> Doc:
        doc = self.make_doc(text)
        if len(doc) <= _LONGEST:
            return doc
        start = random.randrange(len(doc) - _LONGEST)
        return Doc(doc.vocab, [token.text for token in doc[start : start + _LONGEST]])
