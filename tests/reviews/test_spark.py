import os
import re
import shutil
import sys
from importlib.util import find_spec

import pytest
import spacy
from helpers import MIXED, ROOT, TEXTS

from spacy_cnn.reviews import Analyzer, aggregate, analyze, summarize


@pytest.fixture(scope="module")
def df(require):
    require(find_spec("pyspark") and shutil.which("java"), "the `spark` extra, and Java")
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    session = SparkSession.builder.master("local[2]").getOrCreate()
    rows = list(enumerate([MIXED, None, "", *TEXTS]))
    yield session.createDataFrame(rows, "id long, review string").repartition(3).cache()
    session.stop()


def without_nulls(value):
    """Spark's records have every field, where the analyzer's leave out those that do not apply."""
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_executors_find_what_one_process_does(df):
    from spacy_cnn.reviews.spark import add_aspects

    analysed = add_aspects(df, "review")
    rows = [row.asDict(recursive=True) for row in analysed.collect()]
    local = Analyzer()([{"review": row["review"] or ""} for row in rows])
    assert sorted(row["id"] for row in rows) == list(range(len(TEXTS) + 3))
    for row, expected in zip(rows, local, strict=True):
        for aspect in expected["aspects"]:
            aspect["confidence"] = pytest.approx(aspect["confidence"], abs=0.0011)
        assert without_nulls({name: row[name] for name in expected}) == without_nulls(expected)
    assert aggregate(analysed).to_pylist() == aggregate(rows).to_pylist()
    assert len(aggregate(rows)) > 3


def test_executors_assign_and_count_the_themes_that_analyze_finds(df, monkeypatch, tmp_path):
    from spacy_cnn.reviews.spark import add_aspects, add_themes

    for module in ("tabulation", "spark.themes"):
        monkeypatch.setattr(f"spacy_cnn.reviews.{module}.SAMPLE_SIZE", 150)
    texts = [*TEXTS, *["The wifi was slow."] * 20, "Price", "Nothing"]
    rows = [
        {"id": i, "text": text, "shop": ["Quay", "Hill"][i % 2], "asked": "How was it?"}
        for i, text in enumerate(texts)
    ]
    rows[-2]["asked"] = "What could be better?"
    rows += [{**row, "shop": row["shop"].upper()} for row in rows[::4]]
    source = df.sparkSession.createDataFrame(rows)
    analysed = add_aspects(source, question_column="asked").cache()
    expected = list(analyze(rows, by="shop").rows())

    def labels(row):
        return [(found["topic"], found["theme"]) for found in row["aspects"] + row["opinions"]]

    themed = add_themes(analysed, save_topics=tmp_path / "topics.yml")
    assert list(map(labels, themed.collect())) == list(map(labels, expected))
    assert themed.columns == analysed.columns and (tmp_path / "topics.yml").exists()
    monkeypatch.setattr("spacy_cnn.report.aggregation.summarize", None)
    counts = aggregate(analysed, by="shop", level="theme")
    monkeypatch.undo()
    assert len(counts) > 1 and counts == aggregate(expected, by="shop", level="theme")
    (row,) = add_themes(analysed.where("id = 65"), topics={"web": "wifi", "bed": "bed"}).collect()
    assert row.topics == {"web": "negative", "bed": "not mentioned"}


def test_bad_bytes_cost_one_row_and_names_may_have_dots(df, tmp_path):
    from spacy_cnn.reviews.spark import add_aspects

    (tmp_path / "in.txt").write_bytes(f"Nice café.\n{MIXED}\nN/A\nHorrible\n".encode("cp1252"))
    lines = df.sparkSession.read.text(str(tmp_path / "in.txt"))
    table = lines.selectExpr("value AS `reviews.text`", "4 AS `reviews.rating`", "'fr' AS language")
    analysed = add_aspects(table, ["reviews.text"], language_column="language")
    rows = analysed.collect()
    assert [row.skipped for row in rows] == ["not UTF-8", None, "no answer", None]
    assert [(row.input_language, row.language) for row in rows[1::2]] == [
        ("fr", "en"),
        ("fr", "fr"),
    ]
    assert summarize(analysed).ratings().mean == 4


def test_the_manuals_options_read_quotes_as_spreadsheets_write_them(df, tmp_path):
    (call,) = re.findall(r"spark\.read\.csv\(.*\)", (ROOT / "docs/deploy.md").read_text("utf-8"))
    (tmp_path / "in.csv").write_text('id,text\n1,"Two\nlines, here"\n2,"A ""big"" bed, too"\n')
    call = call.replace("examples/reviews.csv", (tmp_path / "in.csv").as_posix())
    rows = eval(call, {"spark": df.sparkSession}).collect()
    assert [row.text for row in rows] == ["Two\nlines, here", 'A "big" bed, too']


def test_the_users_pipeline_reaches_the_executors(df):
    from spacy_cnn.reviews.spark import add_aspects

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "waiter"}])
    nlp.add_pipe("cnn_sentiment")
    (row,) = add_aspects(df.where("id = 0"), "review", model=nlp).collect()
    assert [(aspect.text, aspect.polarity) for aspect in row.aspects] == [("waiter", "negative")]
    with pytest.raises(ValueError, match="no string column 'text'"):
        add_aspects(df)
