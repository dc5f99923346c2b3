"""The words that a model of raw text reads, and the way from them back to a Doc."""

import numpy
import pytest
import spacy
from helpers import TEXTS
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_cnn.annotations import Annotation, AspectMark, OpinionMark, annotate
from spacy_cnn.text.cleaning import clean
from spacy_cnn.text.long_runs import LONGEST_RUN, find_cuts
from spacy_cnn.text.offsets import align_spans
from spacy_cnn.text.token_arrays import read_texts
from spacy_cnn.text.token_batches import TextWords
from spacy_cnn.text.words import fold_word, split_words

PLAIN = "The café's lift wasn't working! Rated 4.5, sadly."


def folded(text):
    return [fold_word(word) for word in split_words([text]).words]


def test_words_are_found_as_a_reader_would():
    assert folded(PLAIN) == [
        "the",
        "café",
        "'s",
        "lift",
        "wasnt",
        "working",
        "!",
        "rated",
        "4.5",
        ",",
        "sadly",
        ".",
    ]
    assert folded("Title\r\n\r\nBody 👍🏽!!!\n") == ["title", "\r\n\r\n", "body", "👍🏽", "!!!"]
    assert folded("很好 नमस्ते") == ["很", "好", "नमस्ते", "."]
    assert folded("It's what I'd call we're") == folded("Its what Id call were.")


@pytest.mark.parametrize(
    "typed",
    [
        PLAIN.upper(),
        PLAIN.removesuffix("."),
        *(PLAIN.replace("'", apostrophe) for apostrophe in "’‘´`ʼ"),
        PLAIN.replace("n't", "nt"),
        PLAIN.replace("'", "’").encode().decode("cp1252"),
        PLAIN.replace("! ", "!").replace(", ", ","),
        PLAIN.replace("! ", "!\n\n"),
        PLAIN.replace("work", "work\xad"),
        PLAIN.replace(" ", "  "),
        PLAIN.replace(" ", "\xa0"),
        f" \n{PLAIN}\u200b\r\n",
        PLAIN.replace("'", "&#39;").replace("lift", "<b>lift</b>"),
    ],
    ids=ascii,
)
def test_typing_changes_no_word(typed):
    assert folded(typed) == folded(PLAIN)


def test_real_accents_are_not_taken_for_mojibake():
    text = "Größe „süß“, très déçu… não é à toa"
    assert clean(text).text == text


@given(
    st.lists(
        st.text(st.characters(exclude_characters="&<", max_codepoint=0x7F)) | st.sampled_from(TEXTS)
    )
)
def test_offsets_lead_back_to_each_word_and_sentences_stay_within_texts(texts):
    batch = TextWords.from_texts(None, texts)
    text_ids = numpy.arange(len(texts)).repeat(batch.lengths)
    found = [texts[i][start:end] for i, (start, end) in zip(text_ids, batch.offsets, strict=True)]
    for word, typed, i in zip(batch.words, found, range(1, len(found) + 1), strict=True):
        assert word == typed or (word == "." and not typed.strip() and i in batch.lengths.cumsum())
    assert batch.sentence_lengths.sum() == len(found) and batch.sentence_lengths.all()
    assert len(set(zip(batch.sentence_ids, text_ids, strict=True))) == len(batch.sentence_lengths)


def test_sentences_end_at_stops_and_line_breaks_and_are_never_long():
    batch = TextWords.from_texts(None, ["Really?! Yes\nit is", "", "word " * 130])
    assert batch.sentence_lengths.tolist() == [3, 2, 3, 43, 44, 44]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3)), max_size=5), st.data())
def test_a_span_is_aligned_with_the_tokens_that_it_touches(layout, data):
    tokens = numpy.array(layout, "int64").ravel().cumsum().reshape(-1, 2)
    start = data.draw(st.integers(0, 12))
    end = data.draw(st.integers(start, 13))
    ((first, last),), (is_exact,) = align_spans(tokens, numpy.array([[start, end]]))
    touched = [i for i, (a, b) in enumerate(tokens) if max(a, start) < min(b, end)]
    assert list(range(first, last)) == touched
    assert is_exact == bool(touched and (tokens[first, 0], tokens[last - 1, 1]) == (start, end))


def test_long_runs_are_cut():
    text = "a " + "!" * (2 * LONGEST_RUN + 1) + " " + "b" * LONGEST_RUN
    assert find_cuts(text) == [2 + LONGEST_RUN, 2 + 2 * LONGEST_RUN]


GLUED = "So dirty!Breakfast was late. Never again."
MARKS = Annotation([AspectMark(9, 18, "negative")], [OpinionMark(0, 8, "negative")])


def test_a_glued_token_is_split_and_all_else_on_the_doc_stays():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    doc = nlp(GLUED)
    doc.spans["mine"], doc.ents = [doc[3:4]], [Span(doc, 5, 6, "X")]
    annotate(doc, "aspects", MARKS)
    assert [group[0].text for group in doc.spans.values()] == ["late", "Breakfast", "So dirty"]
    assert [sentence.text for sentence in doc.sents] == [GLUED[:28], GLUED[29:]]
    assert (doc.text, doc.ents[0].text) == (GLUED, "Never")


def test_a_tagged_doc_keeps_its_tokens():
    doc = spacy.blank("en")(GLUED)
    doc[0].tag_ = "RB"
    annotate(doc, "aspects", MARKS)
    assert doc[1].text == doc.spans["aspects"][0].text == "dirty!Breakfast"


@given(st.lists(st.text(max_size=60), max_size=12))
def test_texts_are_read_back_from_docs(texts):
    nlp = spacy.blank("en")
    texts = ["word " * 200, *texts]
    assert read_texts(list(map(nlp.make_doc, texts))) == texts
