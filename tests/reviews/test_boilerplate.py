"""What a site added to the texts is not feedback, and what customers repeat is."""

import random

import pytest
from helpers import MIXED, TEXTS

from spacy_cnn.reviews import Analyzer, analyze
from spacy_cnn.reviews.boilerplate import find_boilerplate, sample_texts, without_known


@pytest.mark.parametrize(
    "form",
    [
        "{} Show More",
        "{}Read more",
        "{}\n12 people found this helpful. Report abuse",
        "✅ Trip Verified | {}",
        "(Translated by Google) {}",
        "[This review was collected as part of a promotion.] {} See less",
    ],
)
def test_known_phrases_go_and_offsets_stay(form):
    text = form.format(MIXED)
    assert without_known(text).rstrip() == " " * text.index(MIXED) + MIXED


@pytest.mark.parametrize(
    "text", ["I want to see more", "Too few photos. Show more.", "Not verified after a week"]
)
def test_the_same_words_in_a_sentence_stay(text):
    assert without_known(text) == text


def test_a_text_that_is_only_boilerplate_is_no_answer():
    results = Analyzer()(["Show More", "N/A Show More", "<p>Did not answer</p>"])
    assert [result["skipped"] for result in results] == ["no answer"] * 3


@pytest.mark.parametrize(
    ("form", "every"),
    [
        ("{} Expand Text", 3),
        ("{}\nshow more", 8),
        ("{}<br>Posted via Zorble 2.{}", 8),
        ("[Incentivised] {}", 8),
        ("{} Get the best deals before anyone else!", 2),
        ("{} Tell a friend about this review | Flag Post", 2),
    ],
)
def test_phrases_are_found_from_the_texts(form, every):
    texts = [form.format(text, i) if i % every == 0 else text for i, text in enumerate(TEXTS)]
    remove = find_boilerplate(sample_texts(texts)).remove
    assert [remove(text).replace("<br>", "").strip() for text in texts] == TEXTS


def test_what_many_customers_say_stays():
    sentences = ["The wifi was slow.", "The bed was hard.", "We liked the pool.", "Never again."]
    stock = [f"Room {i}. {a} {b}" for i in range(9) for a in sentences for b in sentences]
    outage = [f"{text} The lift was broken." for text in TEXTS[:10]]
    advice = ["Highly Recommended", "highly recommended!", "Highly recommended."]
    advising = [f"{text} {advice[i % 3]}" for i, text in enumerate(TEXTS)]
    for texts in (TEXTS, stock, TEXTS + outage, advising, [MIXED] * 99):
        assert find_boilerplate(sample_texts(texts)).phrases == []


def test_the_sample_does_not_depend_on_the_order(monkeypatch):
    monkeypatch.setattr("spacy_cnn.reviews.boilerplate._SAMPLED_TEXTS", 20)
    texts = [f"{text} Posted via {'ABC'[i % 3]}" for i, text in enumerate(TEXTS)]
    found = {
        tuple(find_boilerplate(sample_texts(random.Random(seed).sample(texts, len(texts)))).phrases)
        for seed in range(9)
    }
    assert len(found) == 1 and found != {()}


def test_an_analysis_passes_over_it_and_says_so():
    texts = [f"[Terrible Deals Club] {text} Prices too high? Try our app" for text in TEXTS]
    found, plain = analyze(texts), analyze(TEXTS)
    names = ["review_number", "aspect", "opinion", "polarity", "clause", "theme"]
    assert found.judgements.select(names) == plain.judgements.select(names)
    assert "'Try our app'" in found.notes[1] and next(found.rows())["text"] == texts[0]
    assert len(analyze(texts, keep_boilerplate=True).judgements) > len(plain.judgements)
