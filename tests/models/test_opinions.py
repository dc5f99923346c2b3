"""Decoding opinions from the tags together with the judgement of their sentence."""

import numpy
import pytest
from thinc.api import Model

from spacy_cnn.layers import CRF
from spacy_cnn.models.aspects.architecture import COMPLAINT, PRAISE, REQUEST, Scores
from spacy_cnn.models.aspects.opinions import find_opinions
from spacy_cnn.models.tagging.bilou import count_tags, legal_moves
from spacy_cnn.text.token_batches import TextWords

LABELS = ["negative", "positive"]
NEGATIVE_BEGIN, NEGATIVE_LAST, NEGATIVE_UNIT, POSITIVE_UNIT = 1, 3, 4, 8


def decode(tags, signals, text="a b c. d e f"):
    """Decode "a b c . d e f ." from {(row, tag): score} and {(row, column): score}."""
    crf = CRF(count_tags(2)).initialize()
    crf.attrs["legal"] = legal_moves(2)
    tag_scores, signal_scores = numpy.full((8, 9), -9, "f"), numpy.full((8, 3), -5, "f")
    tag_scores[:, 0] = 0
    for scores, given in ((tag_scores, tags), (signal_scores, signals)):
        for (rows, column), score in given.items():
            scores[list(rows), column] = score
    found = find_opinions(
        Model("aspect", None, refs={"opinions_crf": crf, "signals": crf}, layers=[crf]),
        Scores(None, tag_scores, None, None, signal_scores),
        TextWords.from_texts(None, [text]),
        LABELS,
    )
    columns = (found.spans.tolist(), found.labels.tolist(), found.is_request.tolist())
    return [(*span, LABELS[label], request) for span, label, request in zip(*columns, strict=True)]


FIRST, SECOND = (0, 1, 2, 3), (4, 5, 6, 7)


def test_a_complaint_whose_edges_are_unsure_is_still_found():
    tags = {((4,), NEGATIVE_BEGIN): -0.5, ((5,), NEGATIVE_LAST): -0.6}
    assert decode(tags, {}) == []
    assert decode(tags, {(SECOND, COMPLAINT): 5}) == [(4, 6, "negative", False)]


def test_a_line_break_is_no_opinion():
    tags = {((3,), NEGATIVE_UNIT): 5, ((1,), NEGATIVE_UNIT): -1}
    assert decode(tags, {(FIRST, COMPLAINT): 5}, "a b c\nd e f") == [(1, 2, "negative", False)]


def test_an_opinion_that_its_sentence_denies_is_dropped():
    tags = {((1,), NEGATIVE_UNIT): 1, ((5,), POSITIVE_UNIT): 1}
    assert decode(tags, {(SECOND, PRAISE): 5}) == [(5, 6, "positive", False)]


@pytest.mark.parametrize(("tag", "column"), [(NEGATIVE_UNIT, COMPLAINT), (POSITIVE_UNIT, PRAISE)])
def test_only_a_complaint_is_a_request(tag, column):
    ((*_, is_request),) = decode({((1,), tag): 5}, {(FIRST, column): 5, ((1,), REQUEST): 5})
    assert is_request == (column == COMPLAINT)
