"""Answering questions from a table of facts, after Yih et al. (2014)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy

from ..pipeline.ranking.ranker import Ranker
from .facts import Fact
from .names import Names, name_key

PLACEHOLDER = "X"
"""Stands for the entity in a question's pattern."""

INVERSE = "inverse "
"""Goes before a relation's name when its object is given and its subject asked for."""

_SIMILARITY_WEIGHT = 15.0  # Weighs a mention's similarity against a relation's score.
_MOST_PARSES = 8


class Answer(NamedTuple):
    """What a question asks for, and the facts that say so."""

    values: list[str]
    facts: list[Fact]
    score: float


class _Link(NamedTuple):
    """A relation as seen from an entity: its subject, or its object if `is_inverse`."""

    relation: str
    is_inverse: bool


class _Parse(NamedTuple):
    """A question split into an entity and a pattern, with a score for the entity's mention."""

    score: float
    entity: int
    pattern: str


class FactTable:
    """Splits a question into a mention and a pattern, and matches them to an entity and a relation.

    The ranker matches patterns. Mentions are matched by the cosine of their letter trigrams, the
    paper's input without its learnt layers, which works for names that no training has seen.
    """

    def __init__(self, ranker: Ranker, facts: Iterable[Fact]) -> None:
        """Index the facts by their subjects and their objects."""
        self.ranker = ranker
        links: dict[str, dict[_Link, list[Fact]]] = defaultdict(lambda: defaultdict(list))
        key, spell = cache(name_key), cache(name_relation)
        link = cache(_Link)
        for fact in dict.fromkeys(facts):
            links[key(fact.subject)][link(spell(fact.relation), False)].append(fact)
            links[key(fact.object)][link(spell(fact.relation), True)].append(fact)
        if not links:
            raise ValueError("The table has no facts.")
        self._names, self._links = Names(list(links)), list(links.values())
        ranker.vectors([])  # This refuses a ranker that does not encode texts as vectors.
        self._relations: dict[str, numpy.ndarray] = {}

    def ask(self, question: str) -> Answer | None:
        """Return the best answer, or None if no entity or none of its relations fits.

        A relation fits if it reaches the ranker's cutoff, and scores above its inverse.
        """
        parses = sorted(self._parse(question), reverse=True)[:_MOST_PARSES]
        vectors = self.ranker.vectors([parse.pattern for parse in parses], "query")
        vectors = vectors * self.ranker.model.attrs["gamma"]
        cutoff, best = self.ranker.cfg["cutoff"], None
        for parse, vector in zip(parses, vectors, strict=True):
            for (relation, is_inverse), facts in self._links[parse.entity].items():
                forward, inverse = (self._relation_vectors(relation) @ vector).tolist()
                score, opposite = (inverse, forward) if is_inverse else (forward, inverse)
                fits = score > opposite and (cutoff is None or score >= cutoff)
                if fits and (best is None or score + parse.score > best.score):
                    values = [fact.subject if is_inverse else fact.object for fact in facts]
                    best = Answer(list(dict.fromkeys(values)), facts, score + parse.score)
        return best

    def _relation_vectors(self, name: str) -> numpy.ndarray:
        """Return the vectors of a relation and of its inverse."""
        if name not in self._relations:
            self._relations[name] = self.ranker.vectors([name, INVERSE + name])
        return self._relations[name]

    def _parse(self, question: str) -> Iterator[_Parse]:
        """Yield a parse for each chosen mention, and each longer mention that contains it."""
        mentions = list(self._names.find(self.ranker.nlp.make_doc(question)))
        for chosen, mention in product(self._names.choose(mentions), mentions):
            contains_chosen = mention.start <= chosen.start and chosen.end <= mention.end
            if mention.entity == chosen.entity and contains_chosen:
                score = _SIMILARITY_WEIGHT * (mention.similarity - 1) + numpy.log(mention.length)
                pattern = question[: mention.start] + PLACEHOLDER + question[mention.end :]
                yield _Parse(float(score), mention.entity, pattern)


def name_relation(name: str) -> str:
    """Spell a relation as words, so that `/people/placeOf_birth` is "people place of birth"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))
