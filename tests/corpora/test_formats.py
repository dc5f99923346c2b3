"""Annotated files: written and read back, damaged, and oversized."""

import csv
import json
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
import spacy
from damage import capped, damaged, result_or_message
from helpers import labelled
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_cnn.annotations.relevance import get_candidates
from spacy_cnn.corpora import (
    make_aspect_corpus,
    make_pair_corpus,
    make_parallel_corpus,
    read_labelled,
    to_doc,
)
from spacy_cnn.corpora.classes import Classified, read_labels, standardize_labels
from spacy_cnn.corpora.conversion import read_annotations, standardize
from spacy_cnn.text.tokenizer import make_doc

NLP = spacy.blank("en")
PAIR = {"query": "a café", "candidate": "b", "label": 1, "stage": 0}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


def write(path: Path, format, words, chosen):
    """Write one text, in which the chosen words are positive aspects."""
    text = " ".join(words)
    starts = [len(" ".join([*words[:i], ""])) for i in chosen]
    located = [
        (start, start + len(words[i]), words[i]) for start, i in zip(starts, chosen, strict=True)
    ]
    spans = [{"start": a, "end": b, "text": term} for a, b, term in located]
    wide = [len(text[:i].encode("utf-16-le")) // 2 for i in range(len(text) + 1)]
    regions = [{**span, "labels": ["POS"]} for span in spans]
    targets = [
        {"text": t, "location": {"begin": a}, "sentiment": "positive"} for a, _, t in located
    ]
    terms = (f'<aspectTerm term={quoteattr(t)} from="{a}" polarity="pos"/>' for a, _, t in located)
    content = {
        "jsonl": {
            "text": text,
            "aspects": [{**span, "polarity": "pos", "opinions": [span]} for span in spans],
            "opinions": [],
            "categories": [{"category": "food", "polarity": "pos", "start": 0, "end": 1}],
        },
        "prodigy": {"text": text, "spans": [{**span, "label": "pos"} for span in spans]},
        "doccano": {"text": text, "label": [[wide[a], wide[b], "pos"] for a, b, _ in located]},
        "label-studio": [
            {"data": {"text": text}, "annotations": [{"result": [{"value": r} for r in regions]}]}
        ],
        "tsa_md": [{"text": text, "targets": targets}],
        "semeval": f"<s><sentence><text>{escape(text)}</text>{''.join(terms)}</sentence></s>",
        "dmaste": f"{text}####{[([i], [i], 'POS') for i in chosen]}",
        "m_absa": f"{text}####{[[words[i], 'food', 'positive'] for i in chosen]}",
        "hu_liu": ",".join(f"{words[i]}[+1]" for i in chosen) + f"##{text}",
        "pyabsa": "".join(
            f"{' '.join([*words[:i], '$T$', *words[i + 1 :]])}\n{words[i]}\npos\n" for i in chosen
        ),
        "table": "",
    }[format]
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(content if isinstance(content, str) else json.dumps(content))
        if format == "table":
            rows = [(text, term, "pos", start) for start, _, term in located]
            csv.writer(stream).writerows([("text", "aspect", "polarity", "start"), *rows])
    return path


FORMATS = [
    "jsonl", "prodigy", "doccano", "label-studio", "tsa_md", "semeval", "dmaste", "m_absa",
    "hu_liu", "pyabsa", "table",
]  # fmt: skip
WORDS = ["soup", "café", "😀", "суп", "R&D", "it’s", '27"', "<b>", "a\\b", "tea"]


def read_docs(path, format):
    records = read_annotations([path], format, {}, lambda _: None)
    return [to_doc(NLP, record) for record in standardize(records, {"0": "", "1": "", "2": ""})]


@pytest.mark.parametrize("format", FORMATS)
@given(st.permutations(WORDS), st.sets(st.integers(0, len(WORDS) - 1), min_size=1).map(sorted))
def test_what_is_written_is_read_back(folder, format, words, chosen):
    (doc,) = read_docs(write(folder / "a", format, words, chosen), format)
    assert labelled(doc) == [(words[i], "positive") for i in chosen]


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=80)
@given(st.data())
def test_a_damaged_file_gives_docs_or_a_message(folder, format, data):
    path = write(folder / "damaged", format, WORDS[:4], [0, 3])
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    with result_or_message(str(path)):
        for doc in read_docs(path, format):
            assert doc.to_bytes() and all(span.text.strip() for span in doc.spans["aspects"])


@pytest.mark.parametrize("format", ["jsonl", "tsa_md", "dmaste", "m_absa", "hu_liu"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_makes_no_difference(folder, format, encoding):
    path = write(folder / "a", format, ["The", "café", "didn’t", "open"], [1])
    path.write_text(path.read_text("utf-8"), encoding)
    (record,) = read_labelled(path, format)
    assert record.text == "The café didn’t open" and record.judgements[0].term == (4, 8)


@pytest.mark.parametrize("format", ["jsonl", "prodigy", "doccano", "tsa_md"])
@pytest.mark.parametrize("spelt", ["5.0", '"5"'])
def test_offsets_may_be_floats_or_text(folder, format, spelt):
    path = write(folder / "a", format, ["Good", "soup"], [1])
    path.write_text(path.read_text().replace("5", spelt))
    assert labelled(read_docs(path, format)[0]) == [("soup", "positive")]


def test_training_straight_from_a_file_tells_of_spans_that_do_not_fit(folder):
    path = write(folder / "a", "tsa_md", ["Good", "soup"], [1])
    path.write_text(path.read_text().replace("5", "0"))
    with pytest.warns(UserWarning, match="'soup' is not at offset 0"):
        (example,) = make_aspect_corpus(str(path), "tsa_md")(NLP)
    assert example.reference.spans["aspects"].attrs["partial"]


def test_an_empty_target_is_an_implicit_one(folder):
    opinion = '<Opinion target="" category="FOOD" polarity="positive" from="0" to="0"/>'
    (folder / "a").write_text(f"<s><sentence><text>Tasty.</text>{opinion}</sentence></s>")
    (record,) = read_labelled(folder / "a", "semeval")
    assert (record.judgements, record.is_partial) == ([], False)


def test_labels_that_differ_in_case_are_one(folder):
    (folder / "a.csv").write_text("text,category,polarity\nA b,Food,Mixed\nC d,FOOD,mixed\n")
    first, second = standardize(read_annotations([folder / "a.csv"], None, {}, print), {})
    assert first.categories == second.categories


OVERSIZED = {
    "over 1,000,000 characters": ("doccano", json.dumps({"text": "a " * 500_001})),
    "over 50,000 characters": ("dmaste", "a####[" + "1," * 30_000 + "]"),
    "cannot read the list": ("dmaste", "a####" + "-" * 20_000 + "1"),
    "nested over 100 deep": ("tsa_md", '["",' + "[" * 20_000),
    "another <sentence>": ("semeval", "<sentence>" * 20_000 + "</sentence>" * 20_000),
    "a text is over": ("pyabsa", "$T$ " * 20_000 + "\n" + "a " * 20_000 + "\npos"),
    "over 100 columns": (
        "jsonl",
        json.dumps({"text": "a", "aspects": [{"column": i} for i in range(101)]}),
    ),
}


@pytest.mark.parametrize("message", OVERSIZED)
def test_what_is_past_a_limit_is_refused(folder, message):
    format, content = OVERSIZED[message]
    (folder / "a").write_text(content)
    with capped(), pytest.raises(ValueError, match=message):
        read_docs(folder / "a", format)


@pytest.mark.parametrize("wall", ["!", "😀", "a:"])
def test_a_wall_of_symbols_keeps_its_text(wall):
    text = f"Good  soup {wall * 10_000} \n bad tea"
    doc = make_doc(NLP, text)
    assert doc.text == text and [doc[0].text, doc[-1].text] == ["Good", "tea"]


@pytest.mark.parametrize("cell", ["[3, 12]", "[ 3 12]", "['3' '12']", '["3", "12"]', "3.0|12"])
def test_a_list_of_classes_is_read_however_printed(cell):
    assert read_labels(cell, "|") == ["3", "12"]


@given(st.lists(st.text("ab,'\"\\[]é", min_size=1), unique=True))
def test_printed_classes_are_read_back(labels):
    for cell in (str(labels), json.dumps(labels), str({"other": 0} | dict.fromkeys(labels, 1))):
        assert read_labels(cell, None) == labels


def test_a_column_of_ids_is_not_taken_for_classes():
    with pytest.raises(ValueError, match="over 5,000 classes"):
        standardize_labels([Classified("a", [str(i)]) for i in range(5001)], {})


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([PAIR, {**PAIR, "candidate": "c", "label": 0}], indent=1),
        f"{json.dumps(PAIR)}\n"
        + json.dumps({"query": " a café", "candidate": "c", "label": "0.0", "stage": "0"}),
    ],
)
def test_pairs_are_read_however_saved(folder, content):
    (folder / "a.jsonl").write_text(content)
    (example,) = make_pair_corpus(str(folder / "a.jsonl"))(NLP)
    assert get_candidates(example.reference) == [("b", 1, 0), ("c", 0, 0)]


@pytest.mark.filterwarnings("ignore:.*skipped")
@settings(max_examples=100)
@given(damaged(f"{json.dumps(PAIR | {'source': 'a', 'target': 'b'})}\n".encode() * 2))
def test_damaged_pairs_give_examples_or_a_message(folder, data):
    (folder / "a.jsonl").write_bytes(data)
    for make in (make_pair_corpus, make_parallel_corpus):
        with result_or_message("a.jsonl"):
            assert [example.reference.to_bytes() for example in make(str(folder / "a.jsonl"))(NLP)]
