"""Answering questions from a table of facts, after Yih et al. (2014)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy

from ..pipeline.ranking.ranker import Ranker
from ..pipeline.ranking.wording import PLACEHOLDER
from .facts import Fact
from .names import Names, name_key
from .relations import Link, Relations, name_relation

_SIMILARITY_WEIGHT = 15.0  # Weighs a mention's similarity against a relation's score.
_MOST_PARSES = 8


class Answer(NamedTuple):
    """What a question asks for, and the facts that say so."""

    values: list[str]
    facts: list[Fact]
    score: float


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
        links: dict[str, dict[Link, list[Fact]]] = defaultdict(lambda: defaultdict(list))
        key, spell = cache(name_key), cache(name_relation)
        link = cache(Link)
        for fact in dict.fromkeys(facts):
            links[key(fact.subject)][link(spell(fact.relation), False)].append(fact)
            links[key(fact.object)][link(spell(fact.relation), True)].append(fact)
        if not links:
            raise ValueError("The table has no facts.")
        self._names, self._links = Names(list(links)), list(links.values())
        relations = {link.relation for links in self._links for link in links}
        self._relations = Relations(ranker, sorted(relations))

    def ask(self, question: str) -> Answer | None:
        """Return the best answer, or None if no entity or none of its relations fits."""
        parses = sorted(self._parse(question), reverse=True)[:_MOST_PARSES]
        patterns = [self.ranker.nlp.make_doc(parse.pattern) for parse in parses]
        vectors, best = self.ranker.vectors(patterns, "query"), None
        for parse, pattern, vector in zip(parses, patterns, vectors, strict=True):
            links = self._links[parse.entity]
            for link, score in self._relations.find_asked(pattern, vector, links):
                if best is None or score + parse.score > best.score:
                    facts = links[link]
                    values = [fact.subject if link.is_inverse else fact.object for fact in facts]
                    best = Answer(list(dict.fromkeys(values)), facts, score + parse.score)
        return best

    def _parse(self, question: str) -> Iterator[_Parse]:
        """Yield a parse for each chosen mention."""
        mentions = list(self._names.find(self.ranker.nlp.make_doc(question)))
        for mention in self._names.choose(mentions):
            score = _SIMILARITY_WEIGHT * (mention.similarity - 1) + numpy.log(mention.length)
            pattern = question[: mention.start] + PLACEHOLDER + question[mention.end :]
            yield _Parse(float(score), mention.entity, pattern)
