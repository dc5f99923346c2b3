"""The bundled `cnn_aspect`, called in every way that spaCy calls it."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import srsly
import torch
from helpers import MIXED, TEXTS, describe, labelled, python
from hypothesis import given
from hypothesis import strategies as st
from spacy import displacy
from spacy.tokens import Doc, DocBin

from spacy_cnn.annotations.aspects import read_annotation
from spacy_cnn.colors import COLORS


def make(lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("cnn_aspect", config=config)
    return nlp


@pytest.fixture(scope="module")
def expected(nlp):
    return [describe(nlp(text)) for text in TEXTS]


def test_each_aspect_has_its_polarity_confidence_and_opinions(nlp):
    doc = nlp(MIXED)
    assert labelled(doc) == [("food", "positive"), ("waiter", "negative")]
    assert labelled(doc, "opinions") == [("delicious", "positive"), ("rude", "negative")]
    waiter = doc.spans["aspects"][1]._.aspect
    assert [span.text for span in waiter.opinions] == ["rude"]
    assert 0.5 < waiter.confidence < 1
    assert doc[:1]._.aspect is None


def test_an_opinion_needs_no_term(nlp):
    doc = nlp("Way too itchy.")
    assert labelled(doc) == []
    assert [span.label_ for span in doc.spans["opinions"]] == ["negative"]


def test_an_opinion_is_not_given_to_a_term_of_another_sentence(nlp):
    doc = nlp("The waiter was rude. Way too expensive.")
    assert describe(doc)[0] == [(4, 10, "negative", ["rude"])]
    assert len(doc.spans["opinions"]) == 2


def test_a_repeated_term_is_judged_each_time(nlp):
    doc = nlp("On Monday the soup was wonderful. A week later the soup was disgusting.")
    assert labelled(doc) == [("soup", "positive"), ("soup", "negative")]


@pytest.mark.parametrize("batch_size", [1, 7, 1000])
def test_batching_changes_nothing(nlp, expected, batch_size):
    assert [describe(doc) for doc in nlp.pipe(TEXTS, batch_size=batch_size)] == expected


def test_threads_can_share_a_pipeline_from_its_first_call(expected):
    nlp = make()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: describe(nlp(text)), TEXTS * 3)) == expected * 3


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_agree_with_a_parent_that_has_predicted(tmp_path, method):
    script = f"""
import multiprocessing, spacy, torch
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    torch.set_num_threads(2)
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect")
    for n in (1, 2):
        docs = nlp.pipe({TEXTS!r}, n_process=n, batch_size=30)
        print([[(s.text, s.label_, s._.aspect.opinions) for s in d.spans["aspects"]] for d in docs])
"""
    (tmp_path / "script.py").write_text(script, "utf-8")
    one, two = python(tmp_path / "script.py").splitlines()
    assert one == two and "positive" in one


def test_saving_and_pickling_change_nothing(expected, tmp_path, monkeypatch):
    make().to_disk(tmp_path)  # Never called, so the weights have yet to load.
    data, pickled = make().to_bytes(), pickle.dumps(spacy.load(tmp_path))
    monkeypatch.setattr(
        "spacy_cnn.bundles.Bundle.load_weights", None
    )  # All must be self-contained.
    unpickled = pickle.loads(pickled)
    for name in ("pickle.load", "pickle.loads", "srsly.pickle_loads", "torch.load"):
        monkeypatch.setattr(name, None)
    for nlp in (spacy.load(tmp_path), make().from_bytes(data), unpickled):
        assert [describe(doc) for doc in nlp.pipe(TEXTS)] == expected


def test_damaged_and_newer_weights_are_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    state, model = tmp_path / "cnn_aspect/cfg", tmp_path / "cnn_aspect/model"
    srsly.write_json(state, {**srsly.read_json(state), "format": 99})
    with pytest.raises(ValueError, match="newer spacy-cnn"):
        spacy.load(tmp_path)
    model.write_bytes(model.read_bytes()[:5000])
    with pytest.raises(ValueError, match="damaged"):
        spacy.load(tmp_path)


def test_annotations_survive_doc_serialisation(nlp, expected):
    docs, vocab = list(nlp.pipe(TEXTS)), spacy.blank("en").vocab
    whole = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    assert [describe(doc) for doc in whole.get_docs(vocab)] == expected
    bare = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(vocab)
    assert [labelled(doc) for doc in bare] == [labelled(doc) for doc in docs]
    joined = Doc.from_docs(docs[:2])
    assert [aspect[2:] for aspect in describe(joined)[0]] == [
        a[2:] for d in expected[:2] for a in d[0]
    ]


@pytest.mark.parametrize("name", ["en_core_web_sm", "en_core_web_md"])
def test_a_trained_pipeline_finds_the_same_and_is_left_alone(load_trained, expected, name):
    nlp = load_trained(name)
    before = [doc.to_json() for doc in nlp.pipe(TEXTS)]
    nlp.add_pipe("cnn_aspect")
    docs = list(nlp.pipe(TEXTS))
    assert [describe(doc) for doc in docs] == expected
    assert [{k: v for k, v in doc.to_json().items() if k != "spans"} for doc in docs] == before


def test_initialising_without_data_keeps_the_bundled_model(expected):
    nlp = make()
    nlp.initialize()
    assert [describe(doc) for doc in nlp.pipe(TEXTS)] == expected


@pytest.mark.parametrize("order", [1, -1], ids=["before", "after"])
def test_merging_entities_moves_no_span(order):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
    for factory in ["merge_entities", "cnn_aspect"][::order]:
        nlp.add_pipe(factory)
    doc = nlp(f"We were in New York. {MIXED}")
    assert doc[3].text == "New York"
    for copy in (doc, doc.copy(), Doc(nlp.vocab).from_bytes(doc.to_bytes())):
        assert labelled(copy) == [("food", "positive"), ("waiter", "negative")]
        assert labelled(copy, "opinions") == [("delicious", "positive"), ("rude", "negative")]
        assert copy.spans["aspects"][-1]._.aspect.opinions[0].text == "rude"


def test_spans_and_records_follow_any_merge(nlp):
    doc = nlp("At the old town hall the rude waiter was slow").copy()
    (before,) = [span._.aspect for span in doc.spans["aspects"] if span.text == "waiter"]
    opinions = [span.text for span in before.opinions]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:5])
        retokenizer.merge(doc[5:8])
    assert (doc.spans["aspects"] + doc.spans["opinions"])[-1].text == "slow"
    waiter = doc.spans["aspects"][-1]
    assert (waiter.text, waiter._.aspect.confidence) == ("the rude waiter", before.confidence)
    assert len(read_annotation(doc, "aspects").aspects[-1].links) == len(opinions) > 0


def test_an_unpickled_pipeline_registers_its_extensions(nlp, tmp_path):
    (tmp_path / "nlp").write_bytes(pickle.dumps(make()))
    script = f"pickle.load(open({str(tmp_path / 'nlp')!r}, 'rb'))"
    check = "print(spacy.tokens.Span.has_extension('aspect'))"
    assert python("-c", f"import pickle, spacy; {script}; {check}") == "True\n"


@pytest.mark.parametrize("odd", ["", " \n ", "🙂🙂", "这家餐厅", "x" * 5000, "\0"], ids=ascii)
def test_odd_texts_neither_fail_nor_disturb_their_batch(nlp, odd):
    first, second = nlp.pipe([odd, MIXED])
    assert describe(first) == describe(nlp(odd))
    assert describe(second) == describe(nlp(MIXED))


@given(st.lists(st.one_of(st.text(max_size=12), st.sampled_from(TEXTS)), max_size=5).map(" ".join))
def test_any_text_gives_ordered_spans_with_records(nlp, text):
    doc, end = nlp(text), 0
    for span in doc.spans["aspects"]:
        assert end <= span.start < span.end
        assert 0 <= span._.aspect.confidence <= 1
        end = span.end


def test_a_huge_text_is_read_to_its_end_in_bounded_memory(nlp):
    doc = nlp.make_doc(f"{MIXED} " * (900_000 // (len(MIXED) + 1)))
    tracemalloc.start()
    doc = nlp(doc)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(doc.spans["aspects"]) == 2 * doc.text.count(MIXED)
    assert peak < 500e6


def test_a_threshold_drops_the_less_confident(nlp, tmp_path):
    def confidences(nlp):
        return [s._.aspect.confidence for doc in nlp.pipe(TEXTS) for s in doc.spans["aspects"]]

    nlp.to_disk(tmp_path)
    strict = spacy.load(tmp_path, config={"components.cnn_aspect.threshold": 0.8})
    kept = [confidence for confidence in confidences(nlp) if confidence >= 0.8]
    assert confidences(strict) == pytest.approx(kept, abs=1e-5)
    assert 0 < len(kept) < len(confidences(nlp))


def test_two_components_keep_their_own_records():
    nlp = make()
    nlp.add_pipe("cnn_sentiment", config={"sources": ["aspects"]})
    doc = nlp(MIXED)
    found, given = doc.spans["aspects"][0], doc.spans["sentiment"][0]
    assert found.text == given.text
    assert found._.aspect.confidence != given._.aspect.confidence


def test_labels_outlive_a_memory_zone():
    nlp = make()
    doc = nlp.make_doc(MIXED)
    with nlp.memory_zone():
        nlp(doc)
    assert labelled(doc) == [("food", "positive"), ("waiter", "negative")]


def test_global_settings_are_left_alone():
    def settings():
        return torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()

    before = settings()
    make()(MIXED)
    assert settings() == before


def test_prediction_imports_nothing_heavy():
    script = "import sys, spacy; n = spacy.blank('en'); n.add_pipe('cnn_aspect'); n('Nice bed')"
    loaded = python("-c", f"{script}; print(*sys.modules)").split()
    assert {"transformers", "pyarrow", "spacy_cnn.reviews"}.isdisjoint(loaded)


def test_displacy_colours_polarities(nlp):
    page = displacy.render(nlp(MIXED), style="span", options={"spans_key": "aspects"})
    assert COLORS["POSITIVE"] in page and COLORS["NEGATIVE"] in page


def test_an_untrained_component_says_what_to_do():
    with pytest.raises(ValueError, match=r"en, es.* not 'sv'.*spacy train"):
        list(make("sv").pipe(["Maten var god."]))
    with pytest.raises(ValueError, match="differs from the bundled"):
        make(model={"tok2vec": {"dilations": [1]}})(MIXED)


@pytest.mark.parametrize(
    "config", [{"threshold": 50}, {"spans_key": ""}, {"spans_key": "opinions"}]
)
def test_nonsensical_settings_are_named(config):
    with pytest.raises(ValueError, match=next(iter(config))):
        make(**config)
