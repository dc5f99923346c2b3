"""Choosing, from a group of remarks, the customers' words that stand for it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain, product, starmap
from typing import NamedTuple

import numpy

from ..models.embedding.respelling import count_words
from ..models.embedding.sentence_encoder import fold_words, to_unit
from ..models.embedding.word_cache import number_items
from .remarks import Remark
from .vectors import RemarkEncoder


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These are in English, as which the other languages are read.
_JOINTS = _words(
    "a an the and but or so as that which because if when while with of for to at by from is are "
    "was were be been am have has had i we they its it's my our their this these also just then "
    "there very really quite extremely pretty rather bit slightly somewhat totally completely "
    "still please & -"
)
_OPENERS = _JOINTS | _words("in on it them much far way")  # These can end a name: "cannot log in".
_FILLERS = _OPENERS - _words("is are was were to of for in on")
_AUXILIARIES = _words("could would should do does did")
_CLAIMLESS = _OPENERS - {"much"} | _AUXILIARIES | _words("too me us get")
_DANGLING = tuple(f" {word}" for word in _AUXILIARIES | _words("not no too in on it them me us up"))
# A sum of vectors makes little of these, so they get dimensions of their own.
_ABSENCES = _words("no none without missing add")
_LACKS = _words("lack lacks lacked lacking enough insufficient limited few little more need")
_DENIALS = _words(
    "not never cannot cant dont doesnt didnt wont isnt wasnt havent hasnt couldnt unable"
)
_MARKS = {
    **dict.fromkeys(_ABSENCES, (1, 0, 0)),
    **dict.fromkeys(_LACKS, (0.6, 0.8, 0)),
    **dict.fromkeys(_DENIALS, (0, 0, 1)),
}
_FIGURE = re.compile(r"[^\w\s'’/-]|\d")

_MEMBERS_READ = 100
_CANDIDATES = 25
_LONGEST_NAME = 5  # Words.
_SYNONYM = 0.78
_AKIN = 0.58  # As "impolite" is to "rude", but also "milk" to "eggs".
# From the share of members that make a name's claims to its score. More of them say the same in
# words that are not told to be synonyms.
_SUPPORT = ((0, 0.2, 0.46, 1), (0, 0.1, 0.52, 0.62))
_EXAMPLES = 8
_LONGEST_EXAMPLE = 14
_TYPICAL = 0.65  # The least cosine between an example and its group's centre.


class Wording(NamedTuple):
    """What a group might be called, best first, and the texts that might stand for it."""

    names: list[str]
    texts: list[str]
    """The names, and then clauses."""
    vectors: numpy.ndarray
    is_general: bool
    """Whether the best name is only a subject, or a bare verdict on it."""


class _Phrase(NamedTuple):
    """A possible name, and its parts. It may lack either."""

    text: str
    term: str
    opinion: str


class _Usage(NamedTuple):
    """How often a group has each phrase, term and opinion."""

    phrases: Counter[_Phrase]
    terms: Counter[str]
    opinions: Counter[str]


class Namer:
    """Ranks groups' phrases: a good name is typical, common, and true of most members."""

    def __init__(self, encode: RemarkEncoder) -> None:
        """Start knowing nothing of how the file's writers put things."""
        self._encode = encode
        self._trim = cache(partial(_trim, translate=encode.encoder.translate))
        self._opinions = Counter[str]()
        self._before_terms = Counter[str]()

    def __call__(self, groups: Sequence[Sequence[Remark]], centres: numpy.ndarray) -> list[Wording]:
        """Return each group's wording."""
        if not groups:
            return []
        groups = [group[:: len(group) // _MEMBERS_READ + 1] for group in groups]
        usages = list(map(self._count, groups))
        merits = list(map(self._shortlist, usages))
        clauses = [[remark.clause.lower() for remark in group] for group in groups]
        texts = list(dict.fromkeys(chain(*clauses, *chain(*merits), *(u.terms for u in usages))))
        row_of, vectors = {text: row for row, text in enumerate(texts)}, self._encode(texts)
        claims, wordings = _Claims(texts, self._encode), []
        for usage, merit, members, centre in zip(usages, merits, clauses, centres, strict=True):
            rows, terms, opinions = numpy.array([[row_of[t] for t in p] for p in merit]).T
            member_rows = [row_of[text] for text in members]
            support = (
                claims.find_support(rows, member_rows, (_AKIN, _SYNONYM)) * claims.has_any[rows]
            )
            if member_terms := [row_of[term] for term in usage.terms.elements()]:
                support = numpy.minimum(
                    support, claims.find_support(terms, member_terms, [_SYNONYM])
                )
            is_general = ~claims.has_any[opinions]
            repeats = (vectors[terms] * vectors[opinions]).sum(1) >= _SYNONYM  # "Loud noise".
            scores = (
                vectors[rows] @ centre
                + list(merit.values())
                + numpy.interp(support, *_SUPPORT)
                + 0.25 * claims.is_denial[rows] * claims.is_denial[member_rows].mean() ** 2
                - 0.16 * is_general
                - 0.25 * (repeats & ~is_general)
            )
            order = (-scores.round(4)).argsort(kind="stable")
            names = [texts[row] for row in rows[order].tolist()]
            pool = list(dict.fromkeys([*rows[order].tolist(), *member_rows]))
            wordings.append(
                Wording(names, [texts[row] for row in pool], vectors[pool], is_general[order[0]])
            )
        return wordings

    def _count(self, remarks: Sequence[Remark]) -> _Usage:
        """List terms, opinions, the two as they were written together, and short clauses."""
        phrases, terms, opinions = [], [], []
        for remark in remarks:
            clause, term = remark.clause.lower(), remark.term.lower()
            if term:
                terms.append(term)
                phrases.append((term, term, ""))
            for opinion in filter(None, remark.opinion.lower().split("; ")):
                opinions.append(brief := self._trim(opinion))
                phrases.append((brief, "", brief))
                if term and (at := clause.find(opinion)) >= 0 and (start := clause.find(term)) >= 0:
                    both = clause[min(at, start) : max(at + len(opinion), start + len(term))]
                    phrases.append((self._trim(both), term, brief))
                    self._before_terms[brief] += both.endswith(f"{brief} {term}")
            if not (term and remark.opinion):
                phrases.append((self._trim(clause), term, self._trim(remark.opinion.lower())))
        self._opinions.update(opinions)
        return _Usage(Counter(starmap(_Phrase, phrases)), Counter(terms), Counter(opinions))

    def _shortlist(self, usage: _Usage) -> dict[_Phrase, float]:
        """Return the likeliest phrases, with what their form and commonness add to their scores."""
        phrases, terms, opinions = usage
        commonest = [term for term, _ in terms.most_common(2)]
        if self._encode.encoder.is_english:  # From "mouldy grapes" and "fruit", "mouldy fruit".
            for term, (opinion, _) in product(commonest, opinions.most_common(8)):
                if self._before_terms[opinion] > 1 and term not in opinion:
                    phrases.setdefault(_Phrase(f"{opinion} {term}", term, opinion), 0)

        def rate(phrase: _Phrase) -> float:
            text, term, opinion = phrase
            words = count_words(text)
            return (
                0.02 * math.log(max(phrases[phrase], 0.01) * terms[term] if term else 1)
                + 0.02 * math.log(opinions.get(opinion, 1))
                - 0.06 * (not term and text != opinion)  # A whole clause.
                + 0.02 * math.log(min(self._opinions.get(opinion, 1), 30))
                - (0.09 if term else 0.17) * (words == 1)
                - 0.02 * words
                - 0.04 * sum(map(_FILLERS.__contains__, text.split()))
                - 0.1 * text.endswith(_DANGLING)
                - 0.1 * max(words - _LONGEST_NAME, 0)
                - 0.2 * bool(_FIGURE.search(text))  # One member's figure is not the others'.
            )

        merits = {phrase: rate(phrase) for phrase in phrases}
        best = sorted(merits, key=merits.__getitem__, reverse=True)[:_CANDIDATES]
        return {p: merits[p] for p in (*best, *(_Phrase(term, term, "") for term in commonest))}


def _trim(text: str, translate: Callable[[str], str]) -> str:
    """Take off the words that only join a phrase to the rest of its sentence, or strengthen it."""
    words = text.removeprefix("a little ").split()
    while len(words) > 1 and translate(words[-1]) in _JOINTS:
        words.pop()
    while len(words) > 1 and translate(words[0]) in _OPENERS:
        words.pop(0)
    return " ".join(words)


class _Claims:
    """The words by which texts claim something, which a bare verdict such as "poor" does not."""

    def __init__(self, texts: list[str], encode: RemarkEncoder) -> None:
        split = list(map(encode.encoder.split, texts))
        words, numbers = number_items(list(chain.from_iterable(split)))
        english = ["".join(fold_words(encode.encoder.translate(word))) for word in words]
        marks = numpy.array([_MARKS.get(word, (0, 0, 0)) for word in english]).reshape(-1, 3)
        vectors = to_unit(encode.encoder.embed(words)) * ~marks.any(1, keepdims=True)
        is_claim = numpy.array([word not in _CLAIMLESS for word in english], bool)
        is_claim &= ~encode.is_vague(vectors) & (vectors.any(1) | marks.any(1))
        self._vectors = numpy.hstack([vectors, marks], dtype="float32")
        self._words = numbers[is_claim[numbers]].tolist()
        ends = numpy.cumsum([0, *map(len, split)])
        self._ends = numpy.append(0, is_claim[numbers].cumsum())[ends].tolist()
        self.has_any = numpy.diff(self._ends) > 0
        """Whether each text claims anything."""
        self.is_denial = numpy.diff(numpy.append(0, marks.sum(1)[numbers].cumsum())[ends]) > 0
        """Whether each text says that something is not so, or not there."""

    def find_support(
        self, phrases: numpy.ndarray, members: list[int], levels: Sequence[float]
    ) -> numpy.ndarray:
        """Return the share of members that make each phrase's rarest claim.

        That is a mean over `levels`, the cosines at which another word is taken to make it too.
        """
        claimed, phrase_rows = self._list_words(phrases.tolist())
        said, member_rows = self._list_words(members)
        distinct, numbers = numpy.unique(claimed, return_inverse=True)
        cosines = self._vectors[distinct] @ self._vectors[said].T
        is_said = numpy.zeros((len(levels), len(distinct), len(members)), bool)
        for is_said_so, level in zip(is_said, levels, strict=True):
            words, alike = (cosines >= level).nonzero()
            is_said_so[words, member_rows[alike]] = True
        support = numpy.ones(len(phrases))
        numpy.minimum.at(support, phrase_rows, is_said.mean(2).mean(0)[numbers])
        return support

    def _list_words(self, rows: list[int]) -> tuple[numpy.ndarray, numpy.ndarray]:
        bags = [self._words[self._ends[row] : self._ends[row + 1]] for row in rows]
        words = numpy.fromiter(chain.from_iterable(bags), "int64")
        return words, numpy.arange(len(bags)).repeat(list(map(len, bags)))


def choose_examples(wording: Wording, centre: numpy.ndarray, most: int) -> tuple[str, ...]:
    """Return a few typical clauses and phrases, whose mean is close to the group's centre."""
    cosines = wording.vectors @ centre
    rows = (cosines >= min(_TYPICAL, cosines.max())).nonzero()[0]
    vectors, cosines, texts = wording.vectors[rows], cosines[rows], [wording.texts[i] for i in rows]
    penalties = 0.3 * (1 - cosines) + [count_words(text) > _LONGEST_EXAMPLE for text in texts]
    chosen, total = [], numpy.zeros_like(centre)
    for _ in range(min(_EXAMPLES, most, len(texts))):
        lengths = numpy.sqrt(numpy.maximum(total @ total + 2 * (vectors @ total) + 1, 1e-6))
        chosen.append(best := int(((total @ centre + cosines) / lengths - penalties).argmax()))
        total, penalties[best] = total + vectors[best], numpy.inf
    return tuple(texts[i] for i in chosen)
