"""Telling which of an entity's relations a question asks for, if any."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ..pipeline.ranking.ranker import Ranker
from ..pipeline.ranking.wording import FitRater

INVERSE = "inverse "
"""Goes before a relation's name when its object is given and its subject asked for."""

_GREATEST_GAP = 0.2  # Between an untaught relation's cosine and the best in the table.


class Link(NamedTuple):
    """A relation as seen from an entity: its subject, or its object if `is_inverse`."""

    relation: str
    is_inverse: bool


class Relations:
    """A table's relations, beside those that the ranker was taught."""

    def __init__(self, ranker: Ranker, relations: Iterable[str]) -> None:
        """Encode the relations, whose names are as `name_relation` spells them."""
        self._cfg, self._gamma = ranker.cfg, ranker.model.attrs["gamma"]
        self._taught = taught = ranker.cfg.get("wordings", {})
        self._rate_fit = FitRater(taught)
        commonest_first = sorted(taught, key=lambda name: -taught[name]["questions"])
        spellings = {name_relation(name): name for name in commonest_first}
        self._names: dict[Link, str] = {}  # As the ranker knows them.
        for relation in relations:
            full = _find_full_name(relation, spellings)
            for is_inverse, name in ((False, full), (True, INVERSE + full)):
                self._names[Link(relation, is_inverse)] = spellings.get(name, name)
        names = dict.fromkeys([*taught, *self._names.values()])
        self._vectors, self._rows = ranker.vectors(names), {name: i for i, name in enumerate(names)}
        self._table_rows = numpy.array([self._rows[name] for name in self._names.values()])

    def find_asked(
        self, pattern: Doc, vector: numpy.ndarray, links: Iterable[Link]
    ) -> Iterator[tuple[Link, float]]:
        """Yield the links that a pattern with this vector may ask for, and their relevance."""
        cosines, cutoff = self._vectors @ vector, self._cfg["cutoff"]
        best_in_table = cosines[self._table_rows].max()
        for link in links:
            name = self._names[link]
            opposite = self._names[Link(link.relation, not link.is_inverse)]
            cosine = float(cosines[self._rows[name]])
            # The ranker cannot tell a relation from an inverse that it was never taught.
            is_unrivalled = not link.is_inverse and opposite not in self._taught
            is_right_way = is_unrivalled or cosine > cosines[self._rows[opposite]]
            if name in self._taught:
                fit = self._rate_fit(pattern, name, cosines[: len(self._taught)])
                fits = fit >= self._cfg["least_fit"]
            else:
                fits = cutoff is None or self._gamma * cosine >= cutoff
                fits &= best_in_table - cosine <= _GREATEST_GAP
            if fits and is_right_way:
                yield link, self._gamma * cosine


def name_relation(name: str) -> str:
    """Spell a relation as words, so that `/people/placeOf_birth` is "people place of birth"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def _find_full_name(relation: str, taught: Collection[str]) -> str:
    """Return the first taught name that ends in an untaught one, or else the name itself."""
    if relation in taught or INVERSE + relation in taught:
        return relation
    longer = (name for name in taught if name.endswith(f" {relation}"))
    return next((name for name in longer if not name.startswith(INVERSE)), relation)
