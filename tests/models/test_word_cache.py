"""Remembered embeddings must equal those that the weights give now."""

import copy
import pickle

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from spacy.tokens import Doc
from thinc.api import Adam

from spacy_cnn.models.embedding import word_cache
from spacy_cnn.models.embedding.word_lookup import build_word_lookup_v2

VOCAB = spacy.blank("en").vocab
DOCS = [Doc(VOCAB, ["The", "soup", "was", "the", "soup"])]


def make(docs=DOCS, **settings):
    return build_word_lookup_v2(8, 50, **{"vectors": "none", **settings}).initialize(X=docs)


def afresh(model, docs=DOCS):
    return model.begin_update(docs)[0].dataXd


BUNDLED = make(vectors="bundled", scale=4.0, digits=True)


@given(st.lists(st.lists(st.sampled_from(["a", "A", "soup", "1234", "1235", "好", "xq", "\n"]))))
def test_any_history_and_a_full_cache_give_the_same_vectors(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word_cache, "CAPACITY", 4)
        for words in texts:
            docs = [Doc(VOCAB, words)]
            assert_allclose(BUNDLED.predict(docs).dataXd, afresh(BUNDLED, docs), atol=1e-5)


def test_a_known_word_is_not_spelt_again(monkeypatch):
    model = make()
    before = model.predict(DOCS).data
    monkeypatch.setattr("spacy_cnn.models.embedding.word_lookup.spelling_bags", None)
    assert (model.predict(DOCS).data == before).all()


def train(model):
    Yr, backprop = model.begin_update(DOCS)
    backprop(Yr)
    model.predict(DOCS)
    model.finish_update(Adam(0.1))


@pytest.mark.parametrize(
    "change", [train, lambda model: model.from_bytes(make().to_bytes()), lambda m: m.initialize()]
)
def test_changed_weights_are_seen(change):
    model = make()
    before = model.predict(DOCS).data.copy()
    change(model)
    assert not numpy.allclose(afresh(model), before)
    assert_allclose(model.predict(DOCS).data, afresh(model), atol=1e-6)


def test_changes_to_the_pipelines_vectors_and_to_tags_are_seen():
    vocab = spacy.blank("en").vocab
    vocab.set_vector("soup", numpy.array([1, 0], "f"))
    docs = [Doc(vocab, ["soup"], tags=["A"])]
    models = [make(docs, vectors="pipeline"), make(docs, features=["TAG"])]
    befores = [model.predict(docs).data.copy() for model in models]
    vocab.set_vector("soup", numpy.array([0, 1], "f"))
    docs[0][0].tag_ = "B"
    for model, before in zip(models, befores, strict=True):
        assert not numpy.allclose(model.predict(docs).data, before)


def test_the_cache_is_never_saved_or_copied():
    model = make()
    saved = model.to_bytes()
    model.predict(DOCS)
    assert model.to_bytes() == model.copy().to_bytes() == saved
    assert len(pickle.dumps(model)) < 20_000
    assert (copy.deepcopy(model).predict(DOCS).data == model.predict(DOCS).data).all()
