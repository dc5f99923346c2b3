import csv
from pathlib import Path

import pytest
import spacy
import srsly
from helpers import json_lines
from pyarrow import parquet

from spacy_cnn.reviews import predictor, workers

SALE = "Mira Okafor sold the old boat in Lima."


@pytest.fixture
def load(monkeypatch, loaded):
    """Have the command take a config's name for its pipeline, which is loaded only once."""
    real = spacy.load
    monkeypatch.setattr(
        spacy, "load", lambda name: loaded(name) if isinstance(name, str) else real(name)
    )
    return loaded


def test_every_process_count_gives_the_pipelines_classes(cli, load, samples, monkeypatch):
    monkeypatch.setattr(workers, "_BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(predictor, "_MOST_STRINGS", 0)
    load("textcat")  # Training it prints.
    alone, together = (cli("apply", "textcat", samples / "classes.csv", "-j", j) for j in (1, 2))
    assert together.status == 0 and together.out == alone.out
    rows = json_lines(together.out)
    assert len(rows) == 80 and sum(row["class"] == row["label"] for row in rows) > 70
    for row in rows[:5]:
        assert row["scores"] == pytest.approx(load("textcat")(row["text"]).cats, abs=1e-3)
        assert row["confidence"] == max(row["scores"].values())


def test_a_table_keeps_every_row_and_field(cli, load):
    rows = [{"text": "The pasta was awful.", "Class": "=1+1"}, {"text": " "}, {"text": ["a list"]}]
    srsly.write_jsonl("in.jsonl", rows)
    done = cli("apply", "textcat", "in.jsonl", "-o", "out.csv", "--text-column", "text")
    assert done.status == 1 and "line 3" in done.err
    first, blank, broken = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (first["input_Class"], first["class"]) == ("'=1+1", "negative")
    assert first["score_negative"] == first["confidence"]
    assert blank["class"] == blank["error"] == broken["class"] == "" != broken["error"]


def test_spans_point_into_the_text_as_it_was_given(cli, load):
    marked = SALE.replace("Okafor", "<b>Okafor</b>").replace("sold", "sold&nbsp;")
    srsly.write_jsonl("a.jsonl", [{"title": "Ada sold a car.", "text": marked}, {"text": ""}])
    srsly.write_jsonl("b.jsonl", [{"text": SALE}])
    assert cli("apply", "multitask", "a.jsonl", "b.jsonl", "-o", "out.parquet").status == 0
    rows = parquet.read_table("out.parquet").to_pylist()
    (empty,) = (row for row in rows if row["row_number"] == 2)
    assert empty["span"] is empty["start"] is None
    rows.remove(empty)
    assert all(row[row["column"]][row["start"] : row["end"]] == row["span"] for row in rows)
    assert {row["layer"] for row in rows} == {"tag", "chunks", "ents"}
    names = [(x["source_file"], x["span"]) for x in rows if x["span_label"] == "PERSON"]
    assert names == [("a.jsonl", "Ada"), ("a.jsonl", "Mira <b>Okafor"), ("b.jsonl", "Mira Okafor")]


def test_spacys_own_components_and_several_classes_a_text():
    nlp = spacy.blank("xx")
    model = {"@architectures": "spacy.TextCatBOW.v3", "exclusive_classes": False, "length": 8}
    model |= {"ngram_size": 1, "no_output_layer": False}
    classifier = nlp.add_pipe("textcat_multilabel", config={"model": model})
    for label in "abc":
        classifier.add_label(label)
    nlp.initialize()
    (linear,) = (layer for layer in classifier.model.walk() if layer.has_param("b"))
    linear.get_param("b")[:] = [3, -3, 3]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CITY", "pattern": "Lima"}])
    (result,) = predictor.Predictor(nlp)([workers.Review({"text": SALE})])
    assert result["classes"] == ["a", "c"] and [x["text"] for x in result["spans"]] == ["Lima"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "in.txt"], "no trained classifier or tagger"),
        (["textcat", "in.txt", "-o", "in.txt"], "also an input"),
        (["textcat", "in.txt", "-o", "x", "--format", "label-studio"], "parquet, not"),
    ],
)
def test_refusals(cli, load, arguments, message):
    Path("in.txt").write_text(SALE)
    done = cli("apply", *arguments)
    assert done.status == 2 and message in done.err and Path("in.txt").read_text() == SALE
