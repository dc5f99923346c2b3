import pickle
from concurrent.futures import ThreadPoolExecutor

from helpers import MIXED
from hypothesis import given
from hypothesis import strategies as st

from spacy_cnn.reviews import Analyzer, batch
from spacy_cnn.reviews.cleaning import clean

PIECES = ["a", " ", "<br/>", "<b>", "&amp;", "&#39;", "&", "<", "\ud83d", "é", "!" * 70]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_cleaning_maps_every_letter_back_to_itself(text):
    cleaned = clean(text)
    for i, character in enumerate(cleaned.text):
        if character in "aé":
            assert text[slice(*cleaned.original(i, i + 1))] == character
    assert max(map(len, cleaned.text.split()), default=0) <= 64


def test_new_words_stop_piling_up(monkeypatch):
    monkeypatch.setattr(batch, "_MOST_STRINGS", 50)
    analyzer, sizes = Analyzer(), []
    for number in range(4):
        results = analyzer([{"text": f"{MIXED} Order x{number}y{i}"} for i in range(100)])
        assert all(result["aspects"][1]["polarity"] == "negative" for result in results)
        sizes.append(len(analyzer.nlp.vocab.strings))
    assert len(set(sizes)) == 1


def test_threads_can_share_an_analyzer_that_forgets_words(monkeypatch):
    monkeypatch.setattr(batch, "_MOST_STRINGS", 0)
    analyzer = pickle.loads(pickle.dumps(Analyzer()))
    calls = [[{"text": f"The zorb{i}x{j} was awful."} for j in range(20)] for i in range(24)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(analyzer, calls)) == list(map(analyzer, calls))


def test_a_text_past_the_limit_is_refused():
    (result,) = Analyzer()([{"text": "a " * 500_001}])
    assert result["skipped"] == "a text is over 1,000,000 characters long"
