"""Choosing, from a group of remarks, the customers' words that stand for it."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy

from ..models.embedding.respelling import count_words
from .claims import Claims
from .phrases import PhraseBook
from .remarks import Remark
from .vectors import RemarkEncoder

_MEMBERS_READ = 100
_SYNONYM = 0.78
_AKIN = 0.58  # As "impolite" is to "rude", but also "milk" to "eggs".
# From the share of members that make a name's claims to its merit. More of them say the same in
# words that are not told to be synonyms.
_SUPPORT = ((0, 0.2, 0.46, 1), (0, 0.4, 2.1, 2.5))
_LEAST_DENIED = 0.35  # "No wifi" is false of those who found it slow.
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


class Namer:
    """Ranks groups' phrases: a good name is typical, common, and true of most members."""

    def __init__(self, encode: RemarkEncoder) -> None:
        """Start knowing nothing of how the file's writers put things."""
        self._encode = encode
        self._phrases = PhraseBook(encode.encoder)

    def __call__(self, groups: Sequence[Sequence[Remark]], centres: numpy.ndarray) -> list[Wording]:
        """Return each group's wording."""
        if not groups:
            return []
        groups = [group[:: len(group) // _MEMBERS_READ + 1] for group in groups]
        usages = list(map(self._phrases.count, groups))
        merits = list(map(self._phrases.shortlist, usages))
        clauses = [[remark.clause.lower() for remark in group] for group in groups]
        texts = list(dict.fromkeys(chain(*clauses, *chain(*merits), *(u.terms for u in usages))))
        row_of, vectors = {text: row for row, text in enumerate(texts)}, self._encode(texts)
        claims, wordings = Claims(texts, self._encode), []
        for usage, merit, members, centre in zip(usages, merits, clauses, centres, strict=True):
            rows, terms, opinions = numpy.array([[row_of[t] for t in p] for p in merit]).T
            member_rows = [row_of[text] for text in members]
            support = (
                claims.find_support(rows, member_rows, (_AKIN, _SYNONYM)) * claims.has_any[rows]
            )
            member_terms = [row_of[term] for term in usage.terms.elements()] or member_rows
            term_support = claims.find_support(terms, member_terms, [_SYNONYM])
            is_general = ~claims.has_any[opinions]
            has_term = numpy.array([bool(phrase.term) for phrase in merit])
            has_both = has_term & [bool(phrase.opinion) for phrase in merit]
            kinship = (vectors[terms] * vectors[opinions]).sum(1).clip(min=0) * has_both
            scores = (
                11 * (vectors[rows] @ centre)
                + list(merit.values())
                + numpy.interp(numpy.minimum(support, term_support), *_SUPPORT)
                + 2 * term_support * has_term
                - 8 * claims.is_denial[rows] * (_LEAST_DENIED - support).clip(min=0)
                + 3.7 * claims.is_denial[rows] * claims.is_denial[member_rows].mean() ** 2
                + numpy.where(kinship < _SYNONYM, 1.3 * kinship, -1)  # Not "long length".
            )
            order = (-scores.round(3)).argsort(kind="stable")
            names = [texts[row] for row in rows[order].tolist()]
            pool = list(dict.fromkeys([*rows[order].tolist(), *member_rows]))
            wordings.append(
                Wording(names, [texts[row] for row in pool], vectors[pool], is_general[order[0]])
            )
        return wordings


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
