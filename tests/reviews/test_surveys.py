"""The question counts."""

import pytest

from spacy_cnn.annotations.aspects import Annotation, AspectMark, OpinionMark
from spacy_cnn.reviews import Analyzer, analyze
from spacy_cnn.reviews.questions import find_leaning
from spacy_cnn.reviews.surveys import read_answer

QUESTIONS = {
    "negative": [
        "cons", "Dislikes", "Negative_Review", "What could be better?", "How can we improve?",
        "Is there anything we could have done better?", "What didn't you like?", "Worst part",
        "What did you like least?", "What would you like to see changed?", "suggestions",
        "Tell us what was wrong with the food.", "What did not go well?", "Why are you cancelling?",
        "What do you like the least about us?", "Any suggestions for improvement?",
    ],
    "positive": [
        "pros", "Liked", "Positive_Review", "What was good?", "What did you like most?",
        "What do we do well?", "What went well", "The best part of the day", "What did you enjoy?",
    ],
    None: [
        "text", "Why?", "How was your stay?", "Is there anything else you would like to tell us?",
        "What did you like or dislike?", "Pros and cons", "How did you like the room?",
        "What was good, and what could be better?", "Which best describes your visit?",
        "What were you satisfied and/or dissatisfied with?", "Any comments or suggestions?",
        "How well did we handle your complaint?", "What has improved since last year?",
    ],
}  # fmt: skip


@pytest.mark.parametrize("leaning", QUESTIONS)
def test_what_a_question_asks_for(leaning):
    assert [asked for asked in QUESTIONS[leaning] if find_leaning(asked) != leaning] == []


def read(text, leaning, term=None, opinion=None, polarity="neutral"):
    """Read an answer in which a model heard this, and return each mark's words and polarity."""

    def place(words):
        return text.index(words), text.index(words) + len(words), polarity

    opinions = [OpinionMark(*place(opinion))] if opinion else []
    aspects = [AspectMark(*place(term), links=[0] * len(opinions))] if term else []
    found = read_answer(text, Annotation(aspects, opinions), leaning)
    return [
        (text[mark.start : mark.end], mark.polarity[:3] + "?" * mark.is_request)
        for mark in (*found.aspects, *found.opinions)
    ]


@pytest.mark.parametrize(
    ("text", "heard", "expected"),
    [
        ("Price", (), [("Price", "neg")]),
        ("the parking.", ("parking",), [("parking", "neg")]),
        ("Price", ("Price", None, "positive"), [("Price", "neg")]),
        ("Wifi, the bar and pool", (), [("Wifi", "neg"), ("bar", "neg"), ("pool", "neg")]),
        ("Cleanliness", (None, "Cleanliness", "positive"), [("Cleanliness", "neg")]),
        ("Nicer beds", ("beds", "Nicer", "positive"), [("beds", "neg?"), ("Nicer", "neg?")]),
        ("More parking", (), [("More parking", "neg?")]),
        ("We had to ask twice.", (), [("We had to ask twice", "neg")]),
        ("Price. It was fun.", (None, "fun", "positive"), [("Price", "neg"), ("fun", "pos")]),
        ("Great staff", ("staff", "Great", "positive"), [("staff", "pos"), ("Great", "pos")]),
        ("Nothing, it was fun", (None, "fun", "positive"), [("fun", "pos")]),
        ("Nothing works", (None, "Nothing works", "negative"), [("Nothing works", "neg")]),
        ("None. We came by bus.", (None, "None", "negative"), []),
        ("I can't think of anything", (None, "can't think", "negative"), []),
        ("No issues at all", (), []),
        ("Not sure", (), []),
        ("Haven't found one yet", (), []),
        ("None to speak of", (None, "None to speak of", "negative"), []),
        ("I don't think the bus came", (), [("I don't think the bus came", "neg")]),
        ("See above", (), []),
        ("It's fine as it is", (), []),
        ("Don't change anything", (None, "Don't change", "negative"), []),
        ("Stay the same", (), []),
        ("Keep doing what you're doing", (), []),
        ("Don't change the menu so often", (), [("Don't change the menu so often", "neg")]),
        ("Thank you!", (), []),
    ],
)
def test_an_answer_to_what_could_be_better(text, heard, expected):
    assert read(text, "negative", *heard) == expected


@pytest.mark.parametrize(
    ("text", "heard", "expected"),
    [
        ("The location", ("location",), [("location", "pos")]),
        ("No queues", ("queues", "No", "negative"), [("queues", "pos"), ("No", "pos")]),
        ("Awful food", ("food", "Awful", "negative"), [("food", "neg"), ("Awful", "neg")]),
        ("Nothing much", (), []),
    ],
)
def test_an_answer_to_what_was_good(text, heard, expected):
    assert read(text, "positive", *heard) == expected


@pytest.mark.parametrize("question", ["What could we do better?", "2. How could it be easier?"])
def test_short_and_repeated_answers_are_read(question):
    answers = ["Nothing", "More parking", "The wifi was slow"] * 20
    rows = [{"What did you like most?": "The coffee", question: answer} for answer in answers]
    assert analyze(rows).reviews["verdict"].to_pylist() == ["positive", "mixed", "mixed"] * 20


@pytest.mark.parametrize(
    "text", ["Nothing more.", "Nothing realistically", "Too early to say", "[unreadable]"]
)
def test_a_non_answer_is_no_complaint(text):
    assert not analyze([{"What could be better?": text}]).judgements.num_rows


def test_no_more_is_an_answer():
    assert analyze(["No more!"]).reviews["skipped"].to_pylist() == [None]


def test_the_header_is_the_question():
    answers = ["Price", "the parking", "Nothing", "The staff were wonderful."]
    results = Analyzer()([{"cons": answer} for answer in answers] + [{"pros": "Price"}])
    verdicts = [result["verdict"] for result in results]
    assert verdicts == ["negative", "negative", None, "positive", "positive"]
    assert Analyzer(threshold=1)([{"cons": "Zorbles"}])[0]["aspects"] == []


@pytest.mark.parametrize("name", ["Survey question", "question_text", "item"])
def test_another_column_holds_the_question(name):
    asked = ["What was good?", "What could we do better?"] * 6
    rows = [{name: question, "answer": "The parking"} for question in asked]
    found = analyze(rows)
    assert found.reviews["verdict"].to_pylist() == ["positive", "negative"] * 6
    assert f"text in 'answer', question in {name!r}" in found.notes[0]
    verdicts = analyze(rows, question_column="none", text_column="answer").reviews["verdict"]
    assert verdicts.to_pylist() != ["positive", "negative"] * 6
