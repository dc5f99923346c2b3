"""Searching with no trained model, and searching an analysis."""

import csv
import gzip
from pathlib import Path
from types import SimpleNamespace

import numpy
import pyarrow
import pytest
import spacy
import srsly
from helpers import EXAMPLES, ROOT, json_lines

from spacy_cnn.bundles import BUNDLES, Bundle
from spacy_cnn.retrieval import Index, find_ranker
from spacy_cnn.reviews import analyze

SAVED = ROOT / "tests/saved"
TEXTS = ["The soup was cold.", "Our wifi kept dropping.", "A dirty carpet.", "Awful!"]
LONG = "We came by train on a Monday. " * 80


@pytest.fixture
def folder(cli):
    Path("texts.txt").write_text("\n".join(TEXTS))
    return Path.cwd()


@pytest.fixture(scope="module")
def findings():
    with (EXAMPLES / "reviews.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    texts += ["", "- The bed was hard, and the staff were rude."]
    texts += [f"The lift was slow. {LONG}The pool was filthy. {LONG}"]
    return analyze([{"text": text, "polarity": "mine", "Theme": "mine"} for text in texts])


@pytest.fixture(scope="module")
def saved_model(tmp_path_factory):
    saved = srsly.msgpack_loads(gzip.decompress((SAVED / "cnn_ranker.msgpack.gz").read_bytes()))
    nlp = spacy.util.load_model_from_config(spacy.util.load_config_from_str(saved["config"]))
    nlp.get_pipe("cnn_ranker").from_bytes(saved["component"], exclude=["vocab"])
    nlp.to_disk(path := tmp_path_factory.mktemp("model"))
    return path


def hits(done):
    assert done.status == 0, done.err
    return json_lines(done.out)[0]["hits"]


def test_a_file_is_searched_as_its_saved_index_is(cli, folder):
    direct = hits(cli("search", "texts.txt", "internet", "--json"))
    assert (direct[0]["row"], direct[0]["text"]) == (2, TEXTS[1])
    assert [path.name for path in folder.iterdir()] == ["texts.txt"]
    assert cli("search", "a.index", "--collection", "texts.txt").status == 0
    assert hits(cli("search", "a.index", "internet", "--json")) == direct


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cold soup", "--collection", "texts.txt"], "could be a query"),
        (["soup " * 100, "--collection", "texts.txt"], "could be a query"),
        (["modle", "index", "soup", "--collection", "texts.txt"], "a missing model"),
        (["model.v2", "a.index", "--collection", "texts.txt"], "no file or model 'model.v2'"),
        (["soup", "texts.txt"], "no file or model 'soup'"),
        ([".", "soup"], "Name a file to search"),
        (["texts.txt"], "Give a query"),
        (["texts.txt", "soup", "--collection", EXAMPLES / "reviews.csv"], "not an index"),
    ],
)
def test_unclear_arguments_are_refused_and_write_nothing(cli, folder, arguments, message):
    done = cli("search", *arguments)
    assert done.status == 2 and message in done.err
    assert [path.read_text() for path in folder.iterdir()] == ["\n".join(TEXTS)]


def test_an_installed_pipeline_is_a_model_unless_a_file_has_its_name(cli, saved_model, monkeypatch):
    nlp, installed = spacy.load(saved_model), SimpleNamespace(names={"ranker"})
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: installed)
    monkeypatch.setattr("spacy.load", {"ranker": nlp}.get)
    assert hits(cli("search", "ranker", SAVED / "cnn_ranker.index", "yen", "--json"))
    Index.build(TEXTS).save("ranker")
    assert "both an installed pipeline and a file" in cli("search", "ranker", "soup").err
    assert hits(cli("search", "./ranker", "soup", "--json"))[0]["row"] == 1


def test_an_index_saved_by_0_3_0_opens_with_its_model_only(cli, saved_model):
    path = SAVED / "cnn_ranker.index"
    found = hits(cli("search", saved_model, path, "money in Japan", "--json"))
    assert [hit["row"] for hit in found] == [3, 1]
    assert "Name that model" in cli("search", path, "yen").err
    Index.build(TEXTS).save("a.index")
    assert "Leave out the model" in cli("search", saved_model, "a.index", "soup").err


@pytest.mark.parametrize("change", ["width", "one word"])
def test_an_index_outlives_the_bundled_encoder(tmp_path, monkeypatch, change):
    texts, path = ["", *TEXTS], tmp_path / "a.index"
    details = [{"row": 10 * number} for number in range(len(texts))]
    old = Index.build(texts, details=details)
    old.save(path)
    weights = BUNDLES["en"].read_sentence_encoder()
    if change == "width":
        weights |= {"codes": weights["codes"][:, :-8].copy(), "vague": weights["vague"][:-8]}
    else:
        weights["codes"] = weights["codes"].copy()
        weights["codes"][weights["pieces"].split("\0").index("soup")] *= -1
    srsly.write_msgpack(tmp_path / "sentence_encoder.msgpack", weights)
    monkeypatch.setitem(BUNDLES, "en", Bundle(tmp_path))
    loaded = Index.load(path)
    assert (loaded.texts, loaded.details) == (texts, details)
    assert loaded.search("food") == Index.build(texts).search("food") != old.search("food")


def test_an_index_is_not_encoded_again_by_the_same_encoder(tmp_path, monkeypatch):
    Index.build(TEXTS).save(tmp_path / "a.index")
    monkeypatch.delattr(Index, "build")
    assert Index.load(tmp_path / "a.index").texts == TEXTS


def test_a_query_with_no_words_is_no_nearer_to_vague_texts():
    assert {hit.score for hit in Index.build(TEXTS).search("?!")} == {0}


@pytest.mark.parametrize("texts", [[numpy.nan, "soup"], pyarrow.chunked_array([[None, "soup"]])])
def test_a_column_may_have_missing_texts(texts):
    assert [hit.number for hit in Index.build(texts=texts).search("soup")] == [1]


def test_calls_that_mix_up_their_arguments_are_refused(saved_model):
    nlp = spacy.load(saved_model)
    table = pyarrow.table({"text": TEXTS})
    for arguments in [(), ("soup",), (table,), (nlp, TEXTS), (find_ranker(nlp),)]:
        with pytest.raises(TypeError, match="Pass the texts"):
            Index.build(*arguments)
    with pytest.raises(ValueError, match="4 texts, but details of 1"):
        Index.build(TEXTS, details=[{}])


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet"])
def test_every_export_gives_the_judgements_of_the_analysis(cli, findings, format):
    findings.write(f"out.{format}")
    assert cli("search", "a.index", "--collection", f"out.{format}").status == 0
    index, expected = Index.load("a.index"), findings.judgements.to_pylist()
    assert index.texts == [row["clause"] for row in expected]
    assert index.details == [
        {"row": row["review_number"], "polarity": row["polarity"], "theme": row["theme"]}
        for row in expected
    ]


def test_a_hit_shows_its_review_polarity_and_theme(cli):
    text = "Nice view, cold soup."
    term = {"text": "soup", "start": 16, "end": 20, "polarity": "negative", "column": "text"}
    view = {"category": "view", "text": "Nice view", "start": 0, "end": 9, "polarity": "positive"}
    nothing = {"text": "We came.", "aspects": [], "verdict": None}
    review = {"text": text, "aspects": [term | {"theme": "cold food"}], "verdict": "mixed"}
    srsly.write_jsonl("out.jsonl", [nothing, review | {"categories": [view | {"column": "text"}]}])
    assert cli("search", "out.jsonl", "soup", "view", "--keywords", 1).out.splitlines() == [
        "soup",
        "   1.00  row 2: cold soup  [negative, cold food]",
        "view",
        "   1.00  row 2: Nice view  [positive]",
    ]
    found = hits(cli("search", "out.jsonl", "soup", "--text-column", "text", "--json"))
    assert found[0]["text"] == text and "polarity" not in found[0]
    srsly.write_jsonl("out.jsonl", [nothing])
    assert "no judgements" in cli("search", "out.jsonl", "soup").err


def test_an_export_without_its_texts_is_refused(cli):
    header = "review_number,aspect,opinion,polarity,column,start,end"
    Path("out.csv").write_text(header + "\n7,soup,cold,negative,Q1,4,8" * 4)
    assert "review 7 lacks the text" in cli("search", "out.csv", "soup").err
