"""`analyze` from Python: what it takes, and the tables that it returns."""

import datetime
import pickle
import random
from pathlib import Path
from zipfile import ZipFile

import numpy
import pandas
import pyarrow
import pytest
import srsly
from helpers import EXAMPLES, MIXED, REVIEWS, TEXTS, json_lines, python

from spacy_cnn.reviews import Analyzer, aggregate, analyze, spool, tabulation, workers
from spacy_cnn.reviews.remarks import choose_sample

COLUMNS = {
    "review": [MIXED, None, "The wifi was terrible."],
    "stars": [3.0, float("nan"), 1.0],
    "date": [datetime.datetime(2024, 5, 1, 9), None, datetime.datetime(2024, 5, 2, 9)],
    "tags": [["a"], [], None],
}
ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]


def library(name):
    return pytest.importorskip(name)


TABLES = {
    "mappings": lambda: ROWS,
    "generator": lambda: iter(ROWS),
    "columns": lambda: COLUMNS,
    "pandas": lambda: pandas.DataFrame(COLUMNS, index=[7, 7, 3]),
    "pandas with NA": lambda: pandas.DataFrame(COLUMNS).convert_dtypes().set_index("date"),
    "polars": lambda: library("polars").DataFrame(COLUMNS),
    "lazy polars": lambda: library("polars").LazyFrame(COLUMNS),
    "arrow": lambda: pyarrow.table(COLUMNS),
    "arrow stream": lambda: pyarrow.table(COLUMNS).to_reader(),
    "dataset": lambda: library("datasets").Dataset.from_dict(COLUMNS).with_format("numpy"),
}
SERIES = {
    "list": list,
    "numpy": lambda texts: numpy.array(texts, object),
    "pandas": pandas.Series,
    "polars": lambda texts: library("polars").Series(texts),
    "arrow": lambda texts: pyarrow.chunked_array([texts]),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gives_the_same_findings(kind, tmp_path):
    found = analyze(TABLES[kind]())
    assert found.reviews.select(["text", "date", "rating", "is_counted"]).to_pydict() == {
        "text": [MIXED, "", "The wifi was terrible."],
        "date": [datetime.date(2024, 5, 1), None, datetime.date(2024, 5, 2)],
        "rating": [3, None, 1],
        "is_counted": [True, False, True],
    }
    assert found.judgements["aspect"].to_pylist() == ["food", "waiter", "wifi"]
    assert found.judgements["review_number"].to_pylist() == [1, 1, 3]
    found.write(tmp_path / "out.jsonl")
    first, empty, _ = srsly.read_jsonl(tmp_path / "out.jsonl")
    assert (first["tags"], first["date"]) == (["a"], "2024-05-01T09:00:00")
    assert [empty[name] for name in ("review", "stars", "date")] == [None] * 3


@pytest.mark.parametrize("kind", SERIES)
def test_every_kind_of_list_of_texts_is_taken(kind):
    found = analyze(SERIES[kind](COLUMNS["review"]))
    assert found.reviews["verdict"].to_pylist() == ["mixed", "neutral", "negative"]


def test_a_series_name_may_be_a_question():
    found = analyze(pandas.Series(["Price"], name="What could be better?"))
    assert found.reviews["verdict"].to_pylist() == ["negative"]


def test_the_schemas_do_not_depend_on_the_data(tmp_path):
    full = analyze(EXAMPLES / "reviews.csv", by="branch")
    for data in ([], [None], pandas.DataFrame({"text": []}), [{"text": MIXED, 5: object()}]):
        found = analyze(data, report=tmp_path / "r.html", output=tmp_path / "out.parquet")
        for name in ("reviews", "judgements", "themes"):
            assert getattr(found, name).schema == getattr(full, name).schema
        assert "rows" in found._repr_html_()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (MIXED, {}, "To analyse one text, put it in a list"),
        ({"text": MIXED}, {}, "Put one review in a list"),
        ([str(EXAMPLES / "reviews.csv")], {}, "make each a Path"),
        ([MIXED, EXAMPLES], {}, "paths in a list of their own"),
        ([(1, MIXED)], {}, "not a tuple"),
        (7, {}, "not int"),
        (pandas.DataFrame([[MIXED, MIXED]], columns=["a", "a"]), {}, "Two columns are named 'a'"),
        (ROWS, {"text_column": "absent"}, "no column 'absent'"),
        (ROWS, {"encoding": "cp1252"}, "only for reading files"),
        (ROWS, {"split_date": "May"}, "as in 2024-03-31"),
        (ROWS, {"date_order": "ydm"}, "one of dmy"),
        (ROWS, {"threshold": 80}, "from 0 to 1"),
        (ROWS, {"processes": 0}, "1 or more"),
        (ROWS, {"output": "out.doc"}, "Cannot tell how to write"),
    ],
)
def test_a_refusal_says_what_to_do(data, options, message):
    with pytest.raises(ValueError, match=message):
        analyze(data, **options)


def test_no_result_replaces_an_input(tmp_path):
    (path := tmp_path / "in.csv").write_text(f"text\n{MIXED}\n")
    found = analyze(str(path))
    for write in (found.write, found.report, found.save_topics):
        with pytest.raises(ValueError, match="also an input"):
            write(path)


def test_rows_are_the_commands_and_hold_what_an_analyzer_finds(cli):
    rows = list(analyze(EXAMPLES / "reviews.csv").rows())
    assert rows == json_lines(cli("analyze", EXAMPLES / "reviews.csv").out)
    results = Analyzer()([{"title": row["title"], "text": row["text"]} for row in REVIEWS])
    for row, result in zip(rows, results, strict=True):
        for found in row["aspects"] + row["opinions"]:
            labels = found.pop("topic"), found.pop("theme")
            for opinion in found.get("opinions", ()):
                assert (opinion.pop("topic"), opinion.pop("theme")) == labels
        assert {name: row[name] for name in result} == result


def test_the_themes_table_counts_reviews_without_copies():
    rows = [{"id": i, "text": text} for i, text in enumerate(TEXTS + [f"{MIXED} {MIXED}"] * 9)]
    found = analyze(rows + rows[::2])
    assert found.reviews["is_copy"].to_pylist() == [False] * len(rows) + [True] * len(rows[::2])
    judgements = found.judgements.to_pandas().query("not is_copy")
    expected = judgements.groupby(["theme", "polarity"])["review_number"].nunique().to_dict()
    themes = [theme for theme in found.themes.to_pylist() if theme["reviews"]]
    assert {(row["theme"], row["polarity"]): row["reviews"] for row in themes} == expected
    assert themes[0]["reviews"] == max(expected.values()) >= 9
    assert themes[0]["share"] == themes[0]["reviews"] / len(rows)


def test_neither_order_nor_batches_nor_disk_change_the_findings(monkeypatch):
    def labels(rows):
        found = analyze(rows)
        judgements = found.judgements.select(["clause", "topic", "theme", "is_copy"]).to_pylist()
        return found.themes, sorted(map(repr, judgements)), aggregate(found.rows())

    monkeypatch.setattr(tabulation, "SAMPLE_SIZE", 150)
    rows = [*TEXTS, *map(str.upper, TEXTS[:20]), *["The wifi was slow."] * 30]
    expected = labels(rows)
    monkeypatch.setattr(tabulation, "_BATCH_ROWS", 7)
    monkeypatch.setattr(workers, "_BATCH_CHARACTERS", 2000)
    monkeypatch.setattr(spool, "_IN_MEMORY", 1)
    assert labels(random.Random(0).sample(rows, len(rows))) == expected and len(expected[0])


def test_repeated_remarks_are_sampled_in_proportion(monkeypatch):
    draws = numpy.concatenate([numpy.random.default_rng(0).random(8000), [0.9] * 1500, [0.0] * 500])
    sample = choose_sample(draws.copy(), 1000)
    assert sample.total() == 1000
    assert (sample[0.9], sample[0.0]) == pytest.approx((150, 50), rel=0.15)
    monkeypatch.setattr("spacy_cnn.reviews.remarks._BLOCK", 700)
    assert choose_sample(draws[::-1].copy(), 1000) == sample


def test_the_notebook_view_escapes_users_text():
    name = "<img src=x onerror=alert(1)>"
    found = analyze([{name: "The wifi was slow."}] * 9, topics={name: "wifi"})
    view = found._repr_html_()
    assert view.count("&lt;img") >= 2 and "<img" not in view


def test_findings_pickle(tmp_path):
    found = analyze(TEXTS)
    copy = pickle.loads(pickle.dumps(found))
    assert list(copy.rows()) == list(found.rows())
    copy.report(tmp_path / "r.html")
    assert 'data-show="count">64<' in Path(tmp_path / "r.html").read_text("utf-8")


def test_libraries_are_imported_only_for_what_needs_them():
    script = """
import sys
from spacy_cnn.reviews import Analyzer
Analyzer()(["Nice bed"])
print("pyarrow" in sys.modules)
from spacy_cnn.reviews import analyze
analyze([{"text": "Nice bed"}])
print({"polars", "datasets", "pyspark"} & sys.modules.keys())
"""
    assert python("-c", script) == "False\nset()\n"


def test_an_archives_readme_is_no_feedback(tmp_path):
    with ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("docs/README.txt", "This export holds all of last year.\nAsk for more.\n")
        archive.writestr("reviews.txt", "Bad food\nGreat room\n")
    found = analyze(tmp_path / "export.zip")
    assert found.reviews["text"].to_pylist() == ["Bad food", "Great room"]
    assert "README.txt: left out" in found.notes[0]
