"""Answering questions from a table of facts, after Yih et al. (2014)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy

from ..files.sources import open_tables
from ..files.table import normalize_name
from ..pipeline.ranking.ranker import Ranker
from .names import Names, name_key

PLACEHOLDER = "X"
"""Stands for the entity in a question's pattern."""

INVERSE = "inverse "
"""Goes before a relation's name when its object is given and its subject asked for."""

_ROLES = {
    **dict.fromkeys(["subject", "entity", "head", "source"], "subject"),
    **dict.fromkeys(["relation", "relationship", "predicate", "property", "attribute"], "relation"),
    **dict.fromkeys(["object", "value", "tail", "target"], "object"),
}
_SHARPNESS = 15.0  # Weighs a mention's likeness against a relation's score.
_READINGS = 8


class Fact(NamedTuple):
    """One row of the table."""

    subject: str
    relation: str
    object: str


class Answer(NamedTuple):
    """What a question asks for, and the facts that say so."""

    values: list[str]
    facts: list[Fact]
    score: float


def read_facts(path: Path) -> list[Fact]:
    """Read a table of subject, relation and object: in that order, unless a header names them."""
    facts = []
    with ExitStack() as resources:
        for table in open_tables(path, lambda name: normalize_name(name) in _ROLES, resources):
            roles = [_ROLES.get(normalize_name(str(cell))) for cell in table.header]
            rows = [(row.line, row.fields, row.error) for row in table.rows()]
            relations = [list(fields.values())[1:2] for _, fields, _ in rows]
            is_wide = len(rows) > 3 and len(set(map(str, relations))) == len(rows)
            is_header = sum(map(bool, roles)) >= 2
            # A fact that holds a word such as "value" would turn those above it into titles.
            if (is_wide and table.header and not any(roles)) or (
                table.titles and sum(map(bool, roles)) == 1
            ):
                raise ValueError(f"{table.name}: name the columns subject, relation and object.")
            if table.header and not is_header:  # It is a fact.
                rows.insert(0, (1, dict(enumerate(table.header)), None))  # type: ignore[arg-type]
            for line, fields, error in rows:
                named = {
                    _ROLES.get(normalize_name(str(name))): value for name, value in fields.items()
                }
                is_named = named.keys() >= set(Fact._fields)
                cells = [named[role] for role in Fact._fields] if is_named else fields.values()
                texts = ["" if cell is None else str(cell).strip() for cell in cells]
                if error or len(texts) != 3 or not all(texts):
                    problem = error or "needs a subject, a relation and an object"
                    raise ValueError(f"{table.name}, line {line}: {problem}.")
                facts.append(Fact(*texts))
    return facts


class FactTable:
    """Splits a question into a mention and a pattern, and matches them to an entity and a relation.

    The ranker matches patterns. Mentions are matched by the cosine of their letter trigrams, the
    paper's input without its learnt layers, which works for names that no training has seen.
    """

    def __init__(self, ranker: Ranker, facts: Iterable[Fact]) -> None:
        """Index the facts by their subjects and their objects."""
        self.ranker = ranker
        links: dict[str, dict[tuple[str, bool], list[Fact]]] = defaultdict(
            lambda: defaultdict(list)
        )
        key, spell = cache(name_key), cache(name_relation)
        for fact in dict.fromkeys(facts):
            links[key(fact.subject)][spell(fact.relation), False].append(fact)
            links[key(fact.object)][spell(fact.relation), True].append(fact)
        if not links:
            raise ValueError("The table has no facts.")
        self._names, self._links = Names(list(links)), list(links.values())
        ranker.vectors([])  # Refuses a ranker that has none.
        self._relations: dict[str, numpy.ndarray] = {}

    def ask(self, question: str) -> Answer | None:
        """Return the best answer, or None if no entity or none of its relations fits.

        A relation fits if it reaches the ranker's cutoff, and scores above its own inverse.
        """
        readings = sorted(self._readings(question), reverse=True)[:_READINGS]
        patterns = self.ranker.vectors([reading[2] for reading in readings], "query")
        cutoff, best = self.ranker.cfg["cutoff"], None
        for (weight, entity, _), pattern in zip(
            readings, patterns * self.ranker.model.attrs["gamma"], strict=True
        ):
            for (name, is_inverse), facts in self._links[entity].items():
                scores = (self._relation(name) @ pattern).tolist()
                score, rival = scores[is_inverse], scores[not is_inverse]
                fits = score > rival and (cutoff is None or score >= cutoff)
                if fits and (best is None or score + weight > best.score):
                    values = [fact.subject if is_inverse else fact.object for fact in facts]
                    best = Answer(list(dict.fromkeys(values)), facts, score + weight)
        return best

    def _relation(self, name: str) -> numpy.ndarray:
        """Return the vectors of a relation and of its inverse."""
        if name not in self._relations:
            self._relations[name] = self.ranker.vectors([name, INVERSE + name])
        return self._relations[name]

    def _readings(self, question: str) -> Iterator[tuple[float, int, str]]:
        """Yield the weight, entity and pattern of each name, alone and with words beside it."""
        found = list(self._names.find(self.ranker.nlp.make_doc(question)))
        for name, own in product(self._names.choose(found), found):
            if own.entity == name.entity and own.start <= name.start and name.end <= own.end:
                weight = _SHARPNESS * (own.likeness - 1) + numpy.log(own.length)
                pattern = question[: own.start] + PLACEHOLDER + question[own.end :]
                yield float(weight), own.entity, pattern


def name_relation(name: str) -> str:
    """Spell a relation as words, so that `/people/placeOf_birth` is "people place of birth"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))
