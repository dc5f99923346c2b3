import numpy
import pytest
import spacy
from spacy.training import Example

from spacy_cnn.annotations import score_aspects
from spacy_cnn.annotations.scoring import calibration_error
from spacy_cnn.corpora import Judgement, Labelled, to_doc

TEXT = "aa bb cc dd ee"


def make_doc(marks, **options):
    judgements = [Judgement((TEXT.index(w), TEXT.index(w) + len(w)), p) for w, p in marks.items()]
    return to_doc(spacy.blank("en"), Labelled(TEXT, judgements, **options))


def test_scores_match_a_count_by_eye():
    gold = make_doc({"aa": "positive", "bb": "negative", "cc": "neutral", "dd": ""})
    found = make_doc({"aa": "positive", "bb": "positive", "cc": "neutral", "ee": "negative"})
    scores = score_aspects([Example(found, gold)])
    assert (scores["aspects_term_p"], scores["aspects_term_r"]) == pytest.approx((3 / 4, 3 / 4))
    assert (scores["spans_aspects_p"], scores["spans_aspects_r"]) == pytest.approx((2 / 4, 2 / 3))
    assert (scores["aspects_polar_p"], scores["aspects_polar_r"]) == pytest.approx((1 / 3, 1 / 2))
    assert scores["aspects_ece"] == pytest.approx(0.5)
    assert scores["spans_opinions_f"] is None


def test_a_gold_span_inside_a_token_is_a_miss():
    scores = score_aspects([Example(make_doc({"aa": "positive"}), make_doc({"a": "positive"}))])
    assert scores["aspects_term_r"] == 0


def test_unmarked_words_of_a_partial_doc_are_not_errors():
    gold = make_doc({"aa": "positive"}, is_partial=True)
    found = make_doc({"aa": "positive", "ee": "negative"})
    assert score_aspects([Example(found, gold)])["spans_aspects_f"] == 1


def test_calibration_error_weights_bins_by_size():
    confidences, hits = numpy.array([0.95, 0.95, 0.95, 0.25]), numpy.array([1, 1, 0, 1])
    assert calibration_error(confidences, hits) == pytest.approx(
        0.75 * (0.95 - 2 / 3) + 0.25 * 0.75
    )
