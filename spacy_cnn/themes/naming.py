"""Choosing, from a group of remarks, the customers' words that stand for it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy

from .remarks import Remark

Encode = Callable[[Sequence[str]], numpy.ndarray]

_LONGEST_NAME = 6  # Words.
_CANDIDATES = 60
_EXAMPLES = 8
_LONGEST_EXAMPLE = 14


def name_theme(
    remarks: Sequence[Remark], centre: numpy.ndarray, encode: Encode, taken: Collection[str]
) -> str | None:
    """Return the phrase that is nearest to the group's centre, favouring the short and common."""
    counts = Counter(phrase for remark in remarks for phrase in _find_phrases(remark))
    phrases = [phrase for phrase, _ in counts.most_common(_CANDIDATES) if phrase not in taken]
    if not phrases:
        return None

    def score(phrase: str, cosine: float) -> float:
        length = len(phrase.split())
        return (
            cosine
            + 0.03 * math.log(counts[phrase])
            - 0.015 * length
            - 0.1 * (length == 1)
            - 0.1 * max(length - _LONGEST_NAME, 0)
            - 0.2 * bool(re.search(r"[^\w\s'’/-]|\d", phrase))  # One member's figure is not all's.
        )

    scores = list(map(score, phrases, (encode(phrases) @ centre).tolist()))
    return phrases[scores.index(max(scores))]


def choose_examples(
    remarks: Sequence[Remark], centre: numpy.ndarray, encode: Encode
) -> tuple[str, ...]:
    """Return a few clauses whose mean is close to the group's centre."""
    clauses = list(dict.fromkeys(remark.clause.lower() for remark in remarks))
    clauses = clauses[:: len(clauses) // _CANDIDATES + 1]
    clauses += [phrase for remark in remarks[:_CANDIDATES] for phrase in _find_phrases(remark)]
    clauses = list(dict.fromkeys(clauses))
    vectors = encode(clauses)
    cosines = vectors @ centre
    penalties = 0.3 * (1 - cosines) + [len(c.split()) > _LONGEST_EXAMPLE for c in clauses]
    chosen, total = [], numpy.zeros_like(centre)
    for _ in range(min(_EXAMPLES, len(remarks), len(clauses))):
        sums = total + vectors
        scores = sums @ centre / (numpy.linalg.norm(sums, axis=1) + 1e-9) - penalties
        chosen.append(best := int(scores.argmax()))
        total, penalties[best] = sums[best], numpy.inf
    return tuple(clauses[i] for i in chosen)


def name_topic(
    counts: Mapping[str, int], vector_of: Mapping[str, numpy.ndarray], centre: numpy.ndarray
) -> list[str]:
    """Return the terms that are typical of a topic, the best name for it first."""
    cosines = {term: float(vector_of[term] @ centre) for term in counts}
    typical = [term for term in counts if cosines[term] >= 0.5 and len(term.split()) <= 3]
    return sorted(typical, key=lambda term: (-counts[term] * cosines[term] ** 4, term))


def _find_phrases(remark: Remark) -> list[str]:
    """Return a remark's term and opinion as they were written, with any words between them."""
    clause, term = remark.clause.lower(), remark.term.lower()
    phrases = []
    for opinion in filter(None, remark.opinion.lower().split("; ")):
        if not term:
            phrases.append(opinion)
        elif opinion in clause and term in clause:
            start = min(clause.index(term), clause.index(opinion))
            end = max(clause.index(term) + len(term), clause.index(opinion) + len(opinion))
            written = clause[start:end]
            is_short = len(written.split()) <= len(f"{term} {opinion}".split()) + 2
            phrases.append(written if is_short else f"{term} {opinion}")
    return phrases or [term or clause]
