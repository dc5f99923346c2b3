"""Splitting tokens that a missing space glued together, such as "dirty!Breakfast"."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc, Token

from .span_groups import set_span_group

_MOST_WORK = 50_000  # Tokens times splits: spaCy goes over the whole doc for each split.


def split_glued_tokens(doc: Doc, edges: Iterable[int]) -> None:
    """Split the tokens that these character offsets lie inside, where that loses nothing.

    Entities and merged words stay whole, as do the tokens of a tagged, parsed or encoded doc.
    """
    if doc.tensor.size or any(map(doc.has_annotation, ("TAG", "POS", "MORPH", "LEMMA", "DEP"))):
        return
    cuts = defaultdict(set)
    for edge in edges:
        span = doc.char_span(edge, edge + 1, alignment_mode="expand")
        token = span[0] if span else None
        if token and token.idx < edge < token.idx + len(token) and _is_glued(token):
            cuts[token.i].add(edge - token.idx)
    if not cuts or len(cuts) * len(doc) > _MOST_WORK:
        return
    starts, is_sentence_start = doc.to_array([IDX, SENT_START]).T
    has_sentences = doc.has_annotation("SENT_START")
    for key, group in list(doc.spans.items()):  # Or the user's spans would slide.
        set_span_group(doc, key, group)
        doc.spans[key].attrs = group.attrs
    with doc.retokenize() as retokenizer:
        for i, inner in cuts.items():
            token = doc[i]
            edges = [0, *sorted(inner), len(token)]
            parts = [token.text[start:end] for start, end in pairwise(edges)]
            retokenizer.split(token, parts, heads=[(token, j) for j in range(len(parts))])
    # Splitting resets the sentence boundaries. spaCy stores "no" as -1, and "unknown" as 0.
    restored = numpy.full(len(doc), -has_sentences).astype("uint64")
    restored[doc.to_array(IDX).searchsorted(starts)] = is_sentence_start
    doc.from_array([SENT_START], restored)  # type: ignore[arg-type]


def _is_glued(token: Token) -> bool:
    return not token.ent_type and " " not in token.text
