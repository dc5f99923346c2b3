"""The rule that weighs a review's judgements into its verdict."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_cnn.annotations.aspects import weigh_up

OPPOSITE = {"positive": "negative", "negative": "positive"}
CONFIDENCES = st.lists(st.floats(0.01, 1), max_size=12)


def weigh(praise, complaints):
    return weigh_up([*(("positive", c) for c in praise), *(("negative", c) for c in complaints)])


@pytest.mark.parametrize(
    ("praise", "complaints", "verdict"),
    [
        ([], [], "neutral"),
        ([0.2], [], "positive"),
        ([0.9], [0.2], "positive"),
        ([0.9], [0.5], "mixed"),
        ([0.9] * 2, [0.9], "mixed"),
        ([0.9] * 3, [0.9], "positive"),
        ([0.9] * 3, [0.9] * 2, "mixed"),
        ([0.9] * 4, [0.9] * 9, "negative"),
        ([0.9] * 40, [0.9] * 80, "mixed"),
    ],
)
def test_a_polarity_wins_with_clearly_more_than_twice_the_confidence(praise, complaints, verdict):
    assert weigh(praise, complaints) == verdict


@settings(max_examples=50, derandomize=True)
@given(CONFIDENCES, CONFIDENCES)
def test_the_sides_are_treated_alike_and_praise_never_hurts(praise, complaints):
    verdict = weigh(praise, complaints)
    assert weigh(complaints, praise) == OPPOSITE.get(verdict, verdict)
    assert weigh(praise, praise) == ("mixed" if praise else "neutral")
    if verdict == "positive":
        assert weigh([*praise, 0.5], complaints) == "positive"
