"""What the bundled model hears, through each way of calling it. The texts are model-written."""

import re

import pytest
import spacy
from helpers import TEXTS, labelled
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_cnn.reviews import Analyzer

PLAIN = [
    "The towels weren't dry! Parking was easy, though.",
    "The driver wasn't polite. I didn't like the seats, either.",
    *TEXTS[:20],
]
TYPING = [
    str.upper,
    str.lower,
    *(lambda text, mark=mark: text.replace("'", mark) for mark in ("’", "´", "`", "ʼ", "â€™")),
    lambda text: re.sub(r"([.,!?]) (?=[A-Za-z])", r"\1", text),
    lambda text: text.replace(" ", "  "),
    lambda text: text.removesuffix("."),
]


def bare(text):
    return re.sub(r"â€™|ʼ|\W", "", text.lower())


def judgements(doc):
    return [
        (key, bare(span.text), span.label_)
        for key in ("aspects", "opinions")
        for span in doc.spans[key]
    ]


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


@pytest.mark.parametrize("change", TYPING)
def test_typing_changes_nothing(nlp, analyzer, change):
    for text in PLAIN:
        doc = nlp(text)
        assert judgements(nlp(change(text))) == judgements(doc)
        (result,) = analyzer([{"text": change(text)}])
        found = [(bare(aspect["text"]), aspect["polarity"]) for aspect in result["aspects"]]
        assert found == [(bare(term), polarity) for term, polarity in labelled(doc)]
    assert labelled(nlp(PLAIN[0])) == [("towels", "negative"), ("Parking", "positive")]


@given(st.lists(st.sampled_from(TEXTS[:-1]), min_size=1, max_size=3).map(" ".join))
def test_an_analyzer_finds_the_same_with_and_without_docs(analyzer, with_docs, text):
    (direct,), (through_docs,) = analyzer([{"text": text}]), with_docs([{"text": text}])
    for finding in (*direct["aspects"], *direct["opinions"]):
        finding["confidence"] = pytest.approx(finding["confidence"], abs=2e-3)
    assert direct == through_docs


@pytest.fixture(scope="module")
def with_docs():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("cnn_aspect")
    return Analyzer(nlp)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("You took the payment twice and my order still hasn't come.", "negative"),
        ("Why does it log me out every day?", "negative"),
        ("I was hoping for a clean kitchen.", "negative"),
        ("Long queues.", "negative"),
        ("Long battery life.", "positive"),
        ("Never had any trouble with the brakes.", "positive"),
        ("Lovely teachers, but the canteen is filthy.", "mixed"),
        (
            "Lovely teachers, great library, superb sports hall, tasty lunches. Slow wifi.",
            "positive",
        ),
        ("We took the train on Tuesday.", "neutral"),
        ("", "neutral"),
    ],
)
def test_each_text_has_a_verdict(nlp, analyzer, text, verdict):
    assert nlp(text)._.aspect_verdict == analyzer([{"text": text}])[0]["verdict"] == verdict


def test_a_request_is_a_complaint_that_is_marked(nlp, analyzer):
    text = "Please bring back the search bar. The font is ugly."
    doc = nlp(text)
    found = [(span.text, span.label_, span._.aspect.request) for span in doc.spans["aspects"]]
    assert found == [("search bar", "negative", True), ("font", "negative", False)]
    assert [span._.opinion.request for span in doc.spans["opinions"]] == [True, False]
    (result,) = analyzer([{"text": text}])
    assert [aspect.get("request") for aspect in result["aspects"]] == [True, None]


def test_an_opinion_with_no_term_has_a_confidence_that_the_threshold_heeds(analyzer):
    reviews = [{"text": "Way too itchy."}]
    (opinion,) = analyzer(reviews)[0]["opinions"]
    assert 0.5 < opinion["confidence"] <= 1
    assert Analyzer(threshold=1.0)(reviews)[0]["opinions"] == []


@pytest.mark.parametrize(
    "text", ["Zorba is much better than Quillo.", "Quillo is far worse than Zorba."]
)
def test_each_side_of_a_comparison_has_its_polarity(nlp, text):
    expected = {"Zorba": "positive", "Quillo": "negative"}
    assert dict(labelled(nlp(text))) == expected
    given_names = spacy.blank("en")
    given_names.add_pipe("cnn_sentiment")
    doc = given_names.make_doc(text)
    doc.ents = [Span(doc, token.i, token.i + 1, "ORG") for token in doc if token.text in expected]
    assert dict(labelled(given_names(doc), "sentiment")) == expected
