"""Reading a token a line."""

import contextlib

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import biluo_to_iob, offsets_to_biluo_tags

from spacy_cnn.corpora.columns import read_columns

VOCAB = spacy.blank("en").vocab


def read(text, columns):
    return list(read_columns(text.splitlines(keepends=True), columns.split(","), VOCAB))


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["A", "B-C", None])), max_size=6))
def test_every_scheme_gives_the_spans_that_spacy_tagged(runs):
    spans, length = [], 0
    for size, label in runs:
        spans += [(length, length + size, label)] * bool(label)
        length += size
    doc = spacy.tokens.Doc(VOCAB, ["x"] * length)
    bilou = offsets_to_biluo_tags(
        doc, [(2 * start, 2 * end - 1, label) for start, end, label in spans]
    )
    iobes = [{"L": "E", "U": "S"}.get(tag[0], tag[0]) + tag[1:] for tag in bilou]
    for tags in (bilou, iobes, biluo_to_iob(bilou)):
        docs = read("".join(f"x {tag}\n" for tag in tags), "token,NER")
        assert [(ent.start, ent.end, ent.label_) for doc in docs for ent in doc.ents] == spans


def test_documents_iob1_comments_and_unknown_tags():
    text = "-DOCSTART- -X- O\r\n\r\n# sent_id = 1\r\nAda NNP I-P\r\nJo NNP B-P\r\n"
    text += "\t\r\n#1\tCD\t_\r\n-DOCSTART-\n\nHi - O"
    first, second = read(text, "word,tag,ents")
    assert [ent.text for ent in first.ents] == ["Ada", "Jo"] and len(list(first.sents)) == 2
    assert [token.ent_iob_ for token in first] == ["B", "B", ""] and second[0].tag_ == ""
    assert first.has_unknown_spaces


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("a B-X\nb L-Y", "word,ents", "line 2: L-Y cannot follow B-X"),
        ("a U-X\nb B-X\n\nc O", "word,ents", "line 3: the end of a sentence cannot follow B-X"),
        ("a B-X\nb I-Y\n\nc B-X", "word,ents", "line 2: I-Y cannot follow B-X in IOB2"),
        ("a U-X\n\nb B-X\nc O", "word,ents", "line 4: O cannot follow B-X in BILOU"),
        ("a O\nb PERSON", "word,ents", "line 2: 'PERSON' is not a tag"),
        ("a O\nb c O", "word,ents", "line 2 has 3 columns, not 2"),
        ("a (A0*\nb (V*)", "word,roles", r"line 2: '\(V\*\)' does not fit"),
        ("a (V*)\nb (A0*", "word,roles", "line 2: the bracket of A0 is never closed"),
        ("a (A0*)", "word,roles", "no predicate"),
        ("a O", "tag,ents", "One is 'word'"),
    ],
)
def test_faults_name_their_line(text, columns, message):
    with pytest.raises(ValueError, match=message):
        read(text, columns)


def test_a_sentence_has_a_column_for_each_predicate_or_none():
    docs = read("Hi\n\nAda (A0*) (A0*)\ntried (V*) *\nto (A1* *\ngo *) (V*)", "word,roles")
    assert [[(f.predicate.text, *map(str, f.arguments)) for f in doc._.frames] for doc in docs] == [
        [],
        [("tried", "Ada", "to go"), ("go", "Ada")],
    ]
    assert "predicates" in docs[0].spans


@given(
    st.lists(st.sampled_from(["a", " ", "\t", "\n", "O", "B-", "I-X", "L-X", "(V*", "*", ")", "_"]))
)
def test_any_text_gives_docs_or_a_value_error(parts):
    for columns in ("word,ents", "word,roles", "tag,word,chunks"):
        with contextlib.suppress(ValueError):
            assert all(len(doc) for doc in read("".join(parts), columns))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('Ada,B-P\n",",O\n\nGo,O\n', "word,ents"),
        ("Token;Label\r\nAda;B-P\r\n,;O\r\n;\r\nGo;O\r\n", "word,ents"),
        ('Ada, B-P\n",", O\n\nGo, O\n', "word,ents"),
        ("word\ttag\nAda\tB-P\n,\tO\n\nGo\tO\n", "word,ents"),
        ('Sentence #,Word,Tag\nSentence: 1,Ada,B-P\n,",",O\nSentence: 2,Go,O\n', "-,word,ents"),
        ("Sentence #\tWord\tTag\nS 1\tAda\tB-P\n\t,\tO\nS 2\tGo\tO\n", "-,word,ents"),
        ('7,Ada,B-P\n7,",",O\n8,Go,O\n', "sentence,word,ents"),
        ("tokens,ner_tags\n\"['Ada', ',']\",['B-P' 'O']\n['Go'],['O']\n", "word,ents"),
    ],
)
def test_tags_are_read_from_a_table(text, columns):
    docs = read(text, columns)
    assert [[token.text for token in doc] for doc in docs] == [["Ada", ","], ["Go"]]
    assert [(ent.text, ent.label_) for doc in docs for ent in doc.ents] == [("Ada", "P")]


@pytest.mark.parametrize(
    ("text", "words"),
    [("form NN\n, ,\n", ["form", ","]), (", ,\n", [","]), ("ran V;PST\nis V;PRS\n", ["ran", "is"])],
)
def test_a_plain_file_is_not_taken_for_a_table(text, words):
    assert [token.text for token in read(text, "word,tag")[0]] == words
