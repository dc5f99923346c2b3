"""Scales, and the codes that are not ratings."""

import pytest

from spacy_cnn.report.costs import find_costs
from spacy_cnn.report.population import Population
from spacy_cnn.reviews import summarize


def rows_of(*kinds, column="rating", **fields):
    """Make rows from (rating, the polarity of its text or None, how many)."""
    rows = []
    for rating, polarity, count in kinds:
        aspect = {"text": "x", "start": 0, "end": 1, "column": "text", "topic": "bed"}
        aspects = [{**aspect, "polarity": polarity, "opinions": []}] if polarity else []
        rows += [{"text": "x", column: rating, "aspects": aspects, **fields}] * count
    return rows


def read(rows, **options):
    summary = summarize(rows, **options)
    return summary.ratings(), " ".join(summary.tables.rating_notes)


def evenly(best, worst, count=15):
    return (best, "positive", count), (worst, "negative", count)


@pytest.mark.parametrize("code", [-99, -9, -1, 0, 8, 9, 77, 99, 999, "N/A"])
def test_codes_for_no_answer_are_left_out_and_counted(code):
    ratings, notes = read(rows_of(*evenly(5, 1), (code, "positive", 10)))
    assert ratings.mean == 3 and notes.startswith("10 rating(s)")


@pytest.mark.parametrize(
    ("best", "worst", "mean", "low"),
    [
        (10, 0, 5, 4),
        (9, 2, 5.5, 4),
        (7, 1, 4, 3),
        (99, 61, 80, 40),
        ("90%", "10%", 50, 40),
        (2, -2, 0, -1),
        (1, -1, 0, -1),
        ("5/5", "0/5", 2.5, 2),
        ("5-May", "5-Jan", 3, 2),
        ("2024-05-05", "1-May", 3, 2),
        *((up, down, 0.5, 0) for up, down in [(1, 0), (True, False), ("👍", "👎"), ("Yes", "No")]),
        ("Recommended", "Not Recommended", 0.5, 0),
    ],
)
def test_every_scale_is_read(best, worst, mean, low):
    ratings, notes = read(rows_of(*evenly(best, worst)))
    assert (ratings.mean, ratings.low, notes) == (mean, low, "")


def test_mixed_scales_are_converted_to_the_commonest():
    ratings, notes = read(rows_of(*evenly("5/5", "1/5"), *evenly("10/10", "2 out of 10", 2)))
    assert ratings.mean == 3 and "4 rating(s) on another scale" in notes
    files = rows_of(*evenly(5, 1), source_file="a") + rows_of(*evenly(10, 2, 9), source_file="b")
    assert read(files)[0].mean == 3


def test_a_few_ratings_far_above_a_scale_of_five_are_left_out():
    ratings, notes = read(rows_of(*evenly(5, 1, 50), *((n, "positive", 1) for n in (6, 8, 10))))
    assert ratings.mean == 3 and "--rating-scale" in notes


def test_a_reversed_scale_and_its_codes_are_told_from_the_texts():
    kinds = [(1, "positive", 60), (3, None, 10), (5, "negative", 20), (7, "positive", 10)]
    ratings, notes = read(rows := rows_of(*kinds, (6, None, 2), column="Q1"))
    assert ratings.mean == pytest.approx(350 / 90)
    assert find_costs(Population(summarize(rows)))[0].subject.name == "bed"
    assert "12 rating(s) off the scale" in notes and "The best rating is 1, as the texts" in notes


def test_small_numbers_that_the_texts_do_not_follow_are_no_rating():
    kinds = [(n, polarity, 10) for n in (1, 2, 3) for polarity in ("positive", "negative")]
    ratings, notes = read(rows_of(*kinds, column="nights"))
    assert ratings is None and "'nights' is not used" in notes


@pytest.mark.parametrize(("scale", "mean"), [("0-5", 2), ("1-5", 3), ("5-0", 3), ("-5..5", 2)])
def test_a_stated_scale_settles_it(scale, mean):
    assert read(rows_of(*evenly(5, 1), (0, None, 15)), rating_scale=scale)[0].mean == mean


@pytest.mark.parametrize(
    "scale",
    [
        "Very dissatisfied,Dissatisfied,Neutral,Satisfied,Very satisfied",
        "Very unhappy,Unhappy,Neither happy nor unhappy,Happy,Very happy",
        "Not at all likely,Slightly likely,Moderately likely,Very likely,Extremely likely",
        "VERY_POOR,POOR,FAIR,GOOD,EXCELLENT",
        "Poor,Fair,Good,Very good,Excellent",
        "Terrible,Poor,Average,Very good,Excellent",
        "Strongly disagree,Disagree,Somewhat disagree,Neutral,Somewhat agree,Agree,Strongly agree",
    ],
)
def test_words_are_numbered_in_their_order(scale):
    words = scale.split(",")
    tables = summarize(rows_of(*((word, None, 1) for word in words))).tables
    assert tables.reviews.read(["rating"])["rating"].to_pylist() == [*range(1, len(words) + 1)]
    assert tables.scale == (1, len(words)) and f"{words[1]!r} is 2" in tables.rating_notes[0]


def test_words_keep_their_usual_places_and_unknown_ones_are_counted():
    unknown = [("Don't know", None, 2), ("Not unhappy", None, 1)]
    ratings, notes = read(rows_of(*evenly("Very happy", "Unhappy"), *unknown))
    assert ratings.mean == 3.5 and notes.startswith("3 rating(s) cannot be read")


def test_words_and_numbers_in_one_column_are_not_mixed():
    ratings, notes = read(rows_of(*evenly(8, 2), ("Extremely likely", "positive", 20)))
    assert ratings.mean == 5 and notes.startswith("20 rating(s) are left out")
    ratings, notes = read(rows_of(*evenly("Excellent", "Terrible"), (9, None, 1)))
    assert ratings.mean == 3 and notes.startswith("1 rating(s) are left out")


def test_agreement_with_a_complaint_is_turned_round():
    kinds = [("Strongly agree", "negative", 30), ("Neutral", None, 5), ("Disagree", "positive", 15)]
    ratings, notes = read(rows_of(*kinds, column="The wait was too long"))
    assert ratings.mean == pytest.approx(2.1) and "The best rating is 1, as the texts" in notes
