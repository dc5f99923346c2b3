import os
import shutil
import sys
from importlib.util import find_spec

import pytest
import spacy
from helpers import MIXED, TEXTS

from spacy_cnn.reviews import Analyzer, aggregate


@pytest.fixture(scope="module")
def df(require):
    require(find_spec("pyspark") and shutil.which("java"), "the `spark` extra, and Java")
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    session = builder.config("spark.ui.enabled", False).getOrCreate()
    rows = list(enumerate([MIXED, None, "", *TEXTS]))
    yield session.createDataFrame(rows, "id long, review string").repartition(3).cache()
    session.stop()


def test_executors_find_what_one_process_does(df):
    from spacy_cnn.reviews.spark import add_aspects

    analysed = add_aspects(df, "review")
    rows = [row.asDict(recursive=True) for row in analysed.collect()]
    local = Analyzer()([{"review": row["review"] or ""} for row in rows])
    assert sorted(row["id"] for row in rows) == list(range(len(TEXTS) + 3))
    for row, expected in zip(rows, local, strict=True):
        for aspect in expected["aspects"]:
            aspect["confidence"] = pytest.approx(aspect["confidence"], abs=0.0011)
        assert {name: row[name] for name in expected} == expected
    assert aggregate(analysed).to_pylist() == aggregate(rows).to_pylist()
    assert "internet" in aggregate(rows)["topic"].to_pylist()


def test_the_users_pipeline_reaches_the_executors(df):
    from spacy_cnn.reviews.spark import add_aspects

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "waiter"}])
    nlp.add_pipe("cnn_sentiment")
    (row,) = add_aspects(df.where("id = 0"), "review", model=nlp).collect()
    assert [(aspect.text, aspect.polarity) for aspect in row.aspects] == [("waiter", "negative")]
    with pytest.raises(ValueError, match="no string column 'text'"):
        add_aspects(df)
