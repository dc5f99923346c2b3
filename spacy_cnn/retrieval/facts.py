"""Answering questions from a table of facts, after Yih et al. (2014)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy
from spacy.tokens import Span

from ..files.sources import open_tables
from ..files.table import fold
from ..models.spelling import normalize
from ..pipeline import Ranker

PLACEHOLDER = "X"
"""Stands for the entity in a question's pattern."""

INVERSE = "inverse "
"""Goes before a relation's name when its object is given and its subject asked for."""

LONGEST_QUESTION = 100
"""Tokens."""

_ROLES = {
    **dict.fromkeys(["subject", "entity", "head", "source"], "subject"),
    **dict.fromkeys(["relation", "relationship", "predicate", "property", "attribute"], "relation"),
    **dict.fromkeys(["object", "value", "tail", "target"], "object"),
}
_NUMBER = re.compile(r"\d+|[+#]+|\b[ivx]+\b")  # What a typo must not change: Henry VIII, C++.
_LONGEST_MENTION = 10
_LEAST_LIKENESS = 0.7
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
        for table in open_tables(path, lambda name: fold(name) in _ROLES, resources):
            roles = [_ROLES.get(fold(str(cell))) for cell in table.header]
            rows = [(row.line, row.fields, row.error) for row in table.rows()]
            relations = [list(fields.values())[1:2] for _, fields, _ in rows]
            is_wide = len(rows) > 3 and len(set(map(str, relations))) == len(rows)
            if is_wide and table.header and not any(roles):
                raise ValueError(f"{table.name}: name the columns subject, relation and object.")
            if table.header and sum(map(bool, roles)) < 2:  # It is a fact.
                rows.insert(0, (1, dict(enumerate(table.header)), None))  # type: ignore[arg-type]
            for line, fields, error in rows:
                named = {_ROLES.get(fold(str(name))): value for name, value in fields.items()}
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
        for fact in dict.fromkeys(facts):
            links[_key(fact.subject)][name_relation(fact.relation), False].append(fact)
            links[_key(fact.object)][name_relation(fact.relation), True].append(fact)
        if not links:
            raise ValueError("The table has no facts.")
        self._names, self._links = list(links), list(links.values())
        holders: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(links):
            for trigram in _trigrams(name):
                holders[trigram].append(number)
        self._holders = {trigram: numpy.array(own) for trigram, own in holders.items()}
        self._sizes = numpy.array([len(_trigrams(name)) for name in links])
        relations = sorted({name for own in self._links for name in own})
        texts = [INVERSE * is_inverse + name for name, is_inverse in relations]
        self._relations = dict(zip(relations, ranker.vectors(texts), strict=True))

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
                score, rival = (
                    float(self._relations[name, own] @ pattern)
                    for own in (is_inverse, not is_inverse)
                )
                fits = score > rival and (cutoff is None or score >= cutoff)
                if fits and (best is None or score + weight > best.score):
                    values = [fact.subject if is_inverse else fact.object for fact in facts]
                    best = Answer(list(dict.fromkeys(values)), facts, score + weight)
        return best

    def _mentions(self, question: str) -> Iterator[tuple[float, int, int, int]]:
        """Yield the likeness, entity, and first and last character of each likely mention."""
        doc = self.ranker.nlp.make_doc(question)
        if len(doc) > LONGEST_QUESTION:
            raise ValueError(f"A question can have {LONGEST_QUESTION} tokens, not {len(doc):,}.")
        for start in range(len(doc)):
            for end in range(start + 1, min(start + _LONGEST_MENTION, len(doc)) + 1):
                span = doc[start:end]
                if not _could_be_name(span):
                    continue
                key = _key(span.text)
                trigrams, digits = _trigrams(key), _NUMBER.findall(key)
                lists = [self._holders[own] for own in trigrams if own in self._holders]
                if lists and len(lists) >= _LEAST_LIKENESS**2 * len(trigrams):
                    entities, shared = numpy.unique(numpy.concatenate(lists), return_counts=True)
                    cosines = shared / numpy.sqrt(len(trigrams) * self._sizes[entities])
                    for i in (cosines >= _LEAST_LIKENESS).nonzero()[0]:
                        if _NUMBER.findall(self._names[entities[i]]) == digits:
                            yield (
                                float(cosines[i]),
                                int(entities[i]),
                                span.start_char,
                                span.end_char,
                            )

    def _readings(self, question: str) -> Iterator[tuple[float, int, str]]:
        """Yield the weight, entity and pattern of each mention that no overlapping one beats."""
        found = sorted(self._mentions(question), key=lambda own: (-own[0], own[2] - own[3]))
        taken: list[tuple[int, int]] = []
        for likeness, entity, start, end in found:
            if all(
                end <= i or start >= j or (start <= i and end >= j and end - start > j - i)
                for i, j in taken
            ):
                taken.append((start, end))
                weight = _SHARPNESS * (likeness - 1) + float(numpy.log(end - start))
                yield weight, entity, question[:start] + PLACEHOLDER + question[end:]


def name_relation(name: str) -> str:
    """Spell a relation as words, so that `/people/placeOf_birth` is "people place of birth"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def _could_be_name(span: Span) -> bool:
    """Rule out stop words, and a part of a capitalised name: "Guinea" in "Equatorial Guinea"."""
    if (
        span[0].is_punct
        or span[-1].is_punct
        or all(own.is_stop and (own.is_lower or not own.i) for own in span)
    ):
        return False
    beside = [*span.doc[max(span.start - 1, 1) : span.start], *span.doc[span.end : span.end + 1]]
    is_cased = any(own.is_lower for own in span.doc) and span[0].is_title and span[-1].is_title
    return not (is_cased and any(own.is_title and not own.is_stop for own in beside))


def _key(name: str) -> str:
    words = re.findall(r"[^\W_]+[+#]*", unicodedata.normalize("NFKC", name).lower())
    return " ".join(
        word if _NUMBER.search(word) else normalize(word) for word in words
    ).removeprefix("the ")


def _trigrams(key: str) -> set[str]:
    marked = f" {key} "
    return {marked[i : i + 3] for i in range(len(key))}
