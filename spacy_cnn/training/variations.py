"""New raw text for the teacher to label. It need not keep its meaning, as the teacher reads it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..annotations import opinions_key
from .selection import WORD

_JOINS = {
    "en": (
        " but ",
        ", but ",
        " and ",
        ", and ",
        ", although ",
        ", though ",
        " while ",
        " yet ",
        "; however, ",
    )
}
_PLAIN_JOINS = (", ", " ", "\n", "; ", " - ", "... ")
_NEARBY = 400  # Docs this close in a corpus are likely to share a domain.
_SHORT = 16


def vary(docs: Sequence[Doc], spans_key: str, count: int) -> Iterator[str]:
    """Yield `count` variations of labelled docs. A larger count begins with the same ones.

    Swapping terms and opinions, and joining clauses, yields far more negation, contrast and mixed
    polarity than raw reviews hold.
    """
    rng, key = random.Random(0), opinions_key(spans_key)
    docs = [doc for doc in docs if doc.spans.get(spans_key)]
    short = [i for i, doc in enumerate(docs) if len(doc) <= _SHORT]
    opinions = defaultdict(list)
    for doc in docs:
        for opinion in doc.spans.get(key, ()):
            opinions[_slot(opinion, spans_key)].append(opinion.text)

    def rewrite(i: int) -> str:
        doc, parts, done = docs[i], [], 0
        terms, text = list(doc.spans[spans_key]), doc.text
        for span in filter_spans([*terms, *doc.spans.get(key, ())]):
            if rng.random() < 0.6:
                if span in terms:
                    reach = _NEARBY if rng.random() < 0.75 else len(docs)
                    other = docs[rng.randrange(max(i - reach, 0), min(i + reach, len(docs)))]
                    new = rng.choice(other.spans[spans_key]).text
                else:
                    new = rng.choice(opinions[_slot(span, spans_key)])
                parts += [
                    text[done : span.start_char],
                    new[0].upper() + new[1:] if span.start == 0 else new,
                ]
                done = span.end_char
        return "".join([*parts, text[done:]])

    for _ in range(count if docs else 0):
        if short and rng.random() < 0.35:
            first, second = rewrite(rng.choice(short)), rewrite(rng.choice(short))
            join = rng.choice(_JOINS.get(docs[0].lang_, ()) + _PLAIN_JOINS)
            text = (
                first.rstrip(".! ")
                + join
                + (second[0].lower() + second[1:] if second[1:2].islower() else second)
            )
        else:
            text = rewrite(rng.randrange(len(docs)))
        yield re.sub(r"[.,;!]+(?= |$)", "", text).lower() if rng.random() < 0.1 else text


def vary_texts(texts: Sequence[str], count: int) -> Iterator[str]:
    """Yield `count` variations of raw texts, much as Tang et al. (2019) make them.

    Each is a stretch of a text, or one text's start with another's end, or a text in which some
    words have given way to others that were seen in such a place.
    """
    rng = random.Random(0)
    spaced = (f"{text} " if " " in text or text.isascii() else text for text in texts)
    split = [words for text in spaced if (words := WORD.findall(text))]

    def places(words: list[str]) -> Iterator[tuple[str, bool]]:
        before = ("", *words[:-1])
        return ((last.lower(), word[0].isupper()) for last, word in zip(before, words, strict=True))

    seen = defaultdict(list)
    for words in split:
        for place, word in zip(places(words), words, strict=True):
            seen[place].append(word)

    for _ in range(count if split else 0):
        words, draw = rng.choice(split), rng.random()
        if draw < 0.3:
            size = rng.randint(1, len(words))
            start = rng.randint(0, len(words) - size)
            words = words[start : start + size]
        elif draw < 0.6:
            other = rng.choice(split)
            words = words[: rng.randrange(len(words))] + other[rng.randrange(len(other)) :]
        else:
            words = [
                rng.choice(seen[place]) if rng.random() < 0.3 else word
                for place, word in zip(places(words), words, strict=True)
            ]
        yield "".join(words).strip()


def _slot(opinion: Span, spans_key: str) -> tuple[str, bool]:
    """Describe an opinion's place. Others from such a place are likely to fit its grammar."""
    doc = opinion.doc
    return doc[opinion.start - 1].lower_ if opinion.start else "", any(
        term.start == opinion.end for term in doc.spans[spans_key]
    )
