"""Choosing, from a group of remarks, the customers' words that stand for it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy

from ..models.embedding.respelling import HAN_RUN
from ..models.embedding.sentence_encoder import to_unit
from .remarks import Remark

Encode = Callable[[Sequence[str]], numpy.ndarray]

_WORD = re.compile(r"[\u3400-\u9fff]|[\w'’]+")  # Each Chinese character counts as one.
_FIGURE = re.compile(r"[^\w\s'’/-]|\d")
# A sum of vectors cannot tell these from "bad".
_LACKS = {"no", "not", "lack", "lack of", "lacks", "lacked", "lacking", "without", "missing"}
_LONGEST_NAME = 6  # Words.
_CANDIDATES = 40
_EXAMPLES = 8
_LONGEST_EXAMPLE = 14
_ONLY_A_TERM = 0.85  # Between a group's centre and its term, where it says little else.
_SAME_OPINION = 0.6
_LEAST_AGREEMENT = 0.35  # The share of such a group that must have its name's opinion.
_TYPICAL = 0.7  # The least cosine between an example and its group's centre.


def rank_names(remarks: Sequence[Remark], centre: numpy.ndarray, encode: Encode) -> list[str]:
    """Return a group's phrases, with first the one that is truest of the most members."""
    pairs = [pair for remark in remarks for pair in _find_phrases(remark)]
    counts, opinion_of = Counter(phrase for phrase, _ in pairs), dict(pairs)
    phrases = [phrase for phrase, _ in counts.most_common(_CANDIDATES)]
    clauses = [remark.clause.lower() for remark in remarks]
    uses = Counter(word for clause in clauses for word in set(_WORD.findall(clause)))
    written = "\n".join(clauses)
    opinions = [opinion_of[phrase] for phrase in phrases]
    vectors, opinion_vectors = numpy.split(encode([*phrases, *opinions]), 2)
    weights = numpy.array([counts[phrase] * bool(opinion_of[phrase]) for phrase in phrases])
    # "No food" is near the centre of any complaints about food, but few of them say "no".
    fits = vectors @ centre + 0.3 * opinion_vectors @ to_unit(weights @ opinion_vectors)

    def score(phrase: str, fit: float) -> float:
        words = _WORD.findall(phrase) or [phrase]
        return (
            fit
            + 0.2 * math.sqrt(min(uses[word] for word in words) / len(remarks))
            + 0.03 * math.log(counts[phrase])
            - 0.01 * len(words)
            - 0.12 * (len(words) == 1)
            - 0.1 * max(len(words) - _LONGEST_NAME, 0)
            - 0.3 * (not opinion_of[phrase])  # It would be a topic's name.
            - 0.05 * (phrase not in written)
            - 0.2 * bool(_FIGURE.search(phrase))  # One member's figure is not the others'.
        )

    scores = dict(zip(phrases, map(score, phrases, fits.tolist()), strict=True))
    names = sorted(phrases, key=lambda phrase: -scores[phrase])
    return _find_subject(remarks, centre, opinion_of[names[0]], encode) + names


def _find_subject(
    remarks: Sequence[Remark], centre: numpy.ndarray, opinion: str, encode: Encode
) -> list[str]:
    """Return the term of a group that shares only that, and of which `opinion` would be false."""
    terms = Counter(remark.term.lower() for remark in remarks if remark.term)
    if not terms:
        return []
    term = terms.most_common(1)[0][0]
    vectors = encode([term, opinion, *(remark.opinion for remark in remarks)])
    agrees = vectors[2:] @ vectors[1] >= _SAME_OPINION
    if opinion in _LACKS:
        agrees = numpy.array([remark.opinion.lower() in _LACKS for remark in remarks])
    is_mixed = vectors[0] @ centre >= _ONLY_A_TERM and agrees.mean() < _LEAST_AGREEMENT
    return [term] if is_mixed else []


def choose_examples(
    remarks: Sequence[Remark], centre: numpy.ndarray, encode: Encode
) -> tuple[str, ...]:
    """Return a few typical clauses and phrases, whose mean is close to the group's centre."""
    some = remarks[:: len(remarks) // _CANDIDATES + 1]
    texts = [remark.clause.lower() for remark in some]
    texts += [phrase for remark in some for phrase, _ in _find_phrases(remark)]
    texts = list(dict.fromkeys(texts))
    vectors = encode(texts)
    cosines = vectors @ centre
    penalties = 0.3 * (1 - cosines) + [_count_words(text) > _LONGEST_EXAMPLE for text in texts]
    is_typical = cosines >= min(_TYPICAL, cosines.max())
    penalties[~is_typical] = numpy.inf
    chosen, total = [], numpy.zeros_like(centre)
    for _ in range(min(_EXAMPLES, len(remarks), is_typical.sum())):
        sums = total + vectors
        scores = sums @ centre / (numpy.linalg.norm(sums, axis=1) + 1e-9) - penalties
        chosen.append(best := int(scores.argmax()))
        total, penalties[best] = sums[best], numpy.inf
    return tuple(texts[i] for i in chosen)


def name_topic(
    counts: Mapping[str, int], vector_of: Mapping[str, numpy.ndarray], centre: numpy.ndarray
) -> list[str]:
    """Return the terms that are typical of a topic, the best name for it first."""
    cosines = {term: float(vector_of[term] @ centre) for term in counts}
    typical = [term for term in counts if cosines[term] >= 0.5 and len(term.split()) <= 3]
    return sorted(typical, key=lambda term: (-counts[term] * cosines[term] ** 4, term))


def _count_words(text: str) -> int:
    return len(text.split()) + (0 if text.isascii() else len("".join(HAN_RUN.findall(text))) // 2)


def _find_phrases(remark: Remark) -> list[tuple[str, str]]:
    """Return a remark's term with each opinion, as they were written, and the opinion alone."""
    clause, term = remark.clause.lower(), remark.term.lower()
    phrases = []
    for opinion in filter(None, remark.opinion.lower().split("; ")):
        if not term:
            phrases.append((opinion, opinion))
        elif opinion in clause and term in clause:
            start = min(clause.index(term), clause.index(opinion))
            end = max(clause.index(term) + len(term), clause.index(opinion) + len(opinion))
            written = clause[start:end]
            is_short = _count_words(written) <= _count_words(f"{term} {opinion}") + 2
            phrases.append((written if is_short else f"{term} {opinion}", opinion))
    return phrases or [(term or clause, "")]
