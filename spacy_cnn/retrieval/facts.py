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
_PREPOSITIONS = {"of", "in", "from", "on", "at", "for", "with", "near"}
# Without capitals, only the words that often begin or end an English name can show its extent.
_QUALIFIER = re.compile(
    r"(north|south|(north|south)?(east|west))(ern)?|central|equatorial|new|upper|lower|saint"
)
_KINDS = {"city", "county", "island", "islands", "republic"}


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


class _Mention(NamedTuple):
    likeness: float
    length: int
    start: int
    end: int
    entity: int
    key: str


def read_facts(path: Path) -> list[Fact]:
    """Read a table of subject, relation and object: in that order, unless a header names them."""
    facts = []
    with ExitStack() as resources:
        for table in open_tables(path, lambda name: fold(name) in _ROLES, resources):
            roles = [_ROLES.get(fold(str(cell))) for cell in table.header]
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
        key, spell = cache(_key), cache(name_relation)
        for fact in dict.fromkeys(facts):
            links[key(fact.subject)][spell(fact.relation), False].append(fact)
            links[key(fact.object)][spell(fact.relation), True].append(fact)
        if not links:
            raise ValueError("The table has no facts.")
        self._names, self._links = list(links), list(links.values())
        holders: dict[str, list[int]] = defaultdict(list)
        sizes = []
        for number, trigrams in enumerate(map(_trigrams, links)):
            sizes.append(len(trigrams))
            for trigram in trigrams:
                holders[trigram].append(number)
        self._holders = {trigram: numpy.array(own) for trigram, own in holders.items()}
        self._sizes = numpy.array(sizes)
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

    def _mentions(self, question: str) -> Iterator[_Mention]:
        """Yield each run of characters that is like a name."""
        doc = self.ranker.nlp.make_doc(question)
        if len(doc) > LONGEST_QUESTION:
            raise ValueError(f"A question can have {LONGEST_QUESTION} tokens, not {len(doc):,}.")
        for start in range(len(doc)):
            for end in range(start + 1, min(start + _LONGEST_MENTION, len(doc)) + 1):
                span = doc[start:end]
                if not _could_be_name(span):
                    continue
                key = _key(span.text)
                trigrams = _trigrams(key)
                lists = [self._holders[own] for own in trigrams if own in self._holders]
                if lists and len(lists) >= _LEAST_LIKENESS**2 * len(trigrams):
                    entities, shared = numpy.unique(numpy.concatenate(lists), return_counts=True)
                    cosines = shared / numpy.sqrt(len(trigrams) * self._sizes[entities])
                    for i in (cosines >= _LEAST_LIKENESS).nonzero()[0]:
                        name = self._names[entities[i]]
                        if _NUMBER.findall(name) == _NUMBER.findall(key):
                            place = len(span.text), span.start_char, span.end_char
                            yield _Mention(cosines[i], *place, entities[i], key)

    def _choose_names(self, mentions: list[_Mention]) -> list[_Mention]:
        """Of overlapping mentions keep the longest whole name, or else the likest part of one."""
        ranked = {}
        for own in sorted(mentions):  # So each entity is left with its likest.
            name = self._names[own.entity]
            missing = _unspelt(name, own.key)
            # Neither "virginia" nor "of mexico" is short for West Virginia or the Gulf of Mexico.
            is_cut = any(map(_QUALIFIER.fullmatch, missing)) or (
                missing and own.key.split()[0] in _PREPOSITIONS
            )
            if not is_cut and not _unspelt(own.key, name):
                ranked[own.entity] = 0 if missing else own.length, own
        chosen: list[_Mention] = []
        for _, own in sorted(ranked.values(), reverse=True):
            if all(own.end <= other.start or own.start >= other.end for other in chosen):
                chosen.append(own)
        return chosen

    def _readings(self, question: str) -> Iterator[tuple[float, int, str]]:
        """Yield the weight, entity and pattern of each name, alone and with words beside it."""
        found = list(self._mentions(question))
        for name, own in product(self._choose_names(found), found):
            if own.entity == name.entity and own.start <= name.start and name.end <= own.end:
                weight = _SHARPNESS * (own.likeness - 1) + numpy.log(own.length)
                pattern = question[: own.start] + PLACEHOLDER + question[own.end :]
                yield float(weight), own.entity, pattern


def name_relation(name: str) -> str:
    """Spell a relation as words, so that `/people/placeOf_birth` is "people place of birth"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def _could_be_name(span: Span) -> bool:
    """Rule out stop words, and a part of a name: "Guinea" in "Equatorial Guinea"."""
    doc, first, last = span.doc, span[0], span[-1]
    if first.is_punct or last.is_punct:
        return False
    if all(own.is_stop and (own.is_lower or not own.i) for own in span):
        return False
    before = [own for own in doc[: span.start] if own.text != "-"][-1:]
    after = [own for own in doc[span.end :] if own.text != "-"][:1]
    previous, following = ("".join(own.lower_ for own in side) for side in (before, after))
    is_qualified = bool(_QUALIFIER.fullmatch(previous))
    if any(own.is_lower for own in doc) and first.is_title and last.is_title:
        is_joined = any(own.i and own.is_title and not own.is_stop for own in before + after)
        return not (is_joined or (is_qualified and not previous.endswith("ern")))
    is_hyphenated = re.match(r"-\w", doc.text[span.end_char :])
    return not (is_qualified or is_hyphenated or following in _KINDS)


def _unspelt(key: str, other: str) -> list[str]:
    """Return the words that the other lacks, even with a typo, as "north" for "south carolina"."""
    initials, trigrams = {word[0] for word in other.split()}, _trigrams(other)
    return [
        word
        for word in key.split()
        if word not in other
        and len(_trigrams(word) & trigrams) < (0.3 if word[0] in initials else 0.7) * len(word)
    ]


def _key(name: str) -> str:
    words = re.findall(r"[^\W_]+[+#]*", unicodedata.normalize("NFKC", name).lower())
    return " ".join(
        word if _NUMBER.search(word) else normalize(word) for word in words
    ).removeprefix("the ")


def _trigrams(key: str) -> set[str]:
    marked = f" {key} "
    return {marked[i : i + 3] for i in range(len(key))}
