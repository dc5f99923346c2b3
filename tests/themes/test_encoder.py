import numpy
import pytest
import spacy
from helpers import TEXTS
from hypothesis import given
from hypothesis import strategies as st
from transformers import BertTokenizer

from spacy_cnn.models.embedding.sentence_encoder import split_pieces
from spacy_cnn.models.embedding.translated_encoder import load_encoder


@pytest.fixture(scope="module")
def encode():
    return load_encoder({"en": 1})


@given(st.text("ab", min_size=1, max_size=12))
def test_pieces_are_those_of_wordpiece(word):
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "##a", "##b", "ab", "##bab"]
    rows = {piece: row for row, piece in enumerate(pieces)}
    assert split_pieces(word, rows) == BertTokenizer(vocab=rows)(word)["input_ids"][1:-1]


@given(st.lists(st.sampled_from(TEXTS) | st.text(), min_size=1, max_size=5))
def test_a_vector_has_unit_length_and_is_the_same_in_any_batch(encode, texts):
    vectors = encode(texts)
    assert numpy.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=0.01)
    assert vectors[-1].tolist() == encode(texts[-1:])[0].tolist()


def test_typing_changes_no_vector(encode):
    plain, typed = encode(["the cafe wasnt open", "The CAFÉ  wasn´t open!"])
    assert plain.tolist() == typed.tolist()


def test_another_language_uses_the_pipelines_vectors_or_else_the_spelling():
    vocab = spacy.blank("sv").vocab
    soup, twice, other = load_encoder({"sv": 1}, vocab)(["Suppe", "suppe, Suppe!", "Brühe"])
    assert soup @ twice > 0.99 and abs(soup @ other) < 0.3
    for word in ("suppe", "brühe"):
        vocab.set_vector(word, numpy.array([1, 2, 3], "float32"))
    soup, other = load_encoder({"sv": 1}, vocab)(["Suppe", "Brühe"])
    assert soup @ other > 0.99
