import pickle
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest
import spacy
from helpers import MIXED, TEXTS, python
from hypothesis import given
from hypothesis import strategies as st

from spacy_cnn.reviews import Analyzer
from spacy_cnn.text.cleaning import clean

PIECES = ["a", " ", "<br/>", "<b>", "&amp;", "&#39;", "&", "<", "\ud83d", "é", "!" * 70]


def make_pipeline(*factories):
    """Return a pipeline with a component besides ours, so that an analyzer must make Docs."""
    nlp = spacy.blank("en")
    patterns = [
        {"label": "ORG", "pattern": "Acme", "id": "acme-1"},
        {"label": "DATE", "pattern": "Monday"},
        {"label": "MONEY", "pattern": "$40"},
    ]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    for factory in ("cnn_aspect", *factories):
        nlp.add_pipe(factory)
    return nlp


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_cleaning_maps_every_letter_back_to_itself(text):
    cleaned = clean(text)
    for i, character in enumerate(cleaned.text):
        if character in "aé":
            assert text[slice(*cleaned.original(i, i + 1))] == character


def test_new_words_stop_piling_up(monkeypatch):
    monkeypatch.setattr("spacy_cnn.reviews.readers._MOST_STRINGS", 50)
    analyzer, sizes = Analyzer(make_pipeline()), []
    for number in range(4):
        results = analyzer([{"text": f"{MIXED} Order x{number}y{i}"} for i in range(100)])
        assert all(result["aspects"][1]["polarity"] == "negative" for result in results)
        sizes.append(len(analyzer.nlp.vocab.strings))
    assert len(set(sizes)) == 1


def test_threads_can_share_an_analyzer_that_forgets_words(monkeypatch):
    monkeypatch.setattr("spacy_cnn.reviews.readers._MOST_STRINGS", 0)
    analyzer = pickle.loads(pickle.dumps(Analyzer(make_pipeline())))
    calls = [[{"text": f"The zorb{i}x{j} was awful."} for j in range(20)] for i in range(24)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(analyzer, calls)) == list(map(analyzer, calls))


def test_plain_strings_and_missing_values_are_taken():
    analyzer = Analyzer()
    reviews = [MIXED, None, float("nan"), pandas.NA, {"text": None}]
    assert analyzer(iter(reviews)) == analyzer([{"text": MIXED}, {}, {}, {}, {}])


@pytest.mark.parametrize(
    ("reviews", "advice"),
    [
        (MIXED, "a list of reviews, even of one"),
        ({"text": MIXED}, "a list of reviews, even of one"),
        (pandas.DataFrame({"text": [MIXED]}), "For a table, use `analyze`"),
        ([MIXED, {"text": MIXED, "stars": 5}], "Review 1 has a value of type int as its 'stars'"),
        ([b"Nice bed"], "Review 0 has a value of type bytes"),
    ],
)
def test_what_cannot_be_taken_is_explained(reviews, advice):
    with pytest.raises(ValueError, match=advice):
        Analyzer()(reviews)


def test_a_text_past_the_limit_is_refused():
    (result,) = Analyzer()([{"text": "a " * 500_001}])
    assert result["skipped"] == "a text is over 1,000,000 characters long"


def test_a_threshold_leaves_the_callers_pipeline_alone():
    nlp, reviews = make_pipeline(), [{"text": text} for text in TEXTS]
    limit, lax = nlp.max_length, Analyzer(nlp)
    before = lax(reviews)
    kept = [aspect for result in Analyzer(nlp, 0.8)(reviews) for aspect in result["aspects"]]
    assert 0 < len(kept) < sum(len(result["aspects"]) for result in before)
    assert min(aspect["confidence"] for aspect in kept) >= 0.8
    assert (nlp.get_pipe("cnn_aspect").threshold, nlp.max_length) == (0, limit)
    assert lax(reviews) == before


def test_a_name_is_listed_once_with_its_entity_and_amounts_are_not_judged():
    text = "Acme is terrible. They charged me $40 on Monday."
    (result,) = Analyzer(make_pipeline("cnn_sentiment"))([{"text": text}])
    (acme,) = [aspect for aspect in result["aspects"] if aspect["text"] in "Acme $40 Monday"]
    assert (acme["text"], acme["polarity"]) == ("Acme", "negative")
    assert (acme["entity_label"], acme["entity_id"]) == ("ORG", "acme-1")
    starts = [opinion["start"] for opinion in (*result["opinions"], *acme["opinions"])]
    assert len(starts) == len(set(starts)) > 0


@pytest.mark.parametrize("most_strings", [0, 1000])
def test_a_child_forked_while_a_thread_analyses_can_analyse(most_strings):
    script = f"""
import os, signal, threading, spacy
from spacy_cnn.reviews import Analyzer, readers
readers._MOST_STRINGS = {most_strings}
inside, forked, parent = threading.Event(), threading.Event(), os.getpid()

@spacy.Language.component("pause")
def pause(doc):
    if os.getpid() == parent:
        inside.set()
        forked.wait()
    return doc

nlp = spacy.blank("en")
nlp.add_pipe("pause")
nlp.add_pipe("cnn_aspect")
analyse, reviews = Analyzer(nlp), [{{"text": {MIXED!r}}}]
threading.Thread(target=analyse, args=[reviews]).start()
inside.wait()
if not os.fork():
    signal.alarm(120)
    print([len(analyse(reviews)[0]["aspects"]) for _ in range(2)], flush=True)
    os._exit(0)
forked.set()
os.wait()
"""
    assert python("-c", script) == "[2, 2]\n"
