import csv
import html
import json
import re
from datetime import date, datetime
from pathlib import Path
from urllib.parse import parse_qsl

import pyarrow
import pytest
import spacy
import srsly
import xlsxwriter
from helpers import EXAMPLES, MIXED, REVIEWS, TEXTS, json_lines, labelled, python
from pyarrow import parquet
from python_calamine import CalamineWorkbook

SAMPLE = EXAMPLES / "reviews.csv"


def analyze(cli, rows, *options):
    srsly.write_jsonl("in.jsonl", rows)
    done = cli("analyze", "in.jsonl", *options)
    assert done.status == 0, done.err
    return json_lines(done.out)


def found(row, column="text"):
    return [(span["text"], span["polarity"]) for span in row["aspects"] if span["column"] == column]


def test_every_row_comes_out_with_what_the_pipeline_finds(cli, nlp):
    done = cli("analyze", SAMPLE)
    rows = json_lines(done.out)
    assert [{name: row[name] for name in REVIEWS[0]} for row in rows] == REVIEWS
    for column in ("text", "title"):
        assert [found(row, column) for row in rows[:-1]] == [
            labelled(nlp(row[column])) for row in REVIEWS[:-1]
        ]
    assert found(rows[-1]) == [("Zimmer", "positive"), ("Frühstück", "positive")]
    assert [row["language"] for row in rows] == ["en"] * 63 + ["de"]
    assert "64 rows" in done.err and done.status == 0


def test_standard_input_is_read():
    rows = json_lines(python("-m", "spacy_cnn", "analyze", input=f"{MIXED}\n\nNice bed.\n"))
    assert [len(row["aspects"]) for row in rows] == [2, 0, 1]


def test_workers_give_the_same_rows_as_one_process(cli):
    rows = [{"id": i, "text": text} for i, text in enumerate(TEXTS * 50)]
    assert analyze(cli, rows, "-j", 2) == analyze(cli, rows, "-j", 1)


def test_markup_is_read_through_and_offsets_fit_the_text_as_given(cli):
    texts = ["😀 Great fish & chips\nThe waiter wasn't polite"]
    texts.append("😀 <b>Great</b> fish &amp; chips<br />The waiter wasn&#39;t polite")
    plain, marked = analyze(cli, [{"text": text} for text in texts])
    assert [pair[1] for pair in found(plain)] == [pair[1] for pair in found(marked)]
    assert found(marked)[-1] == ("waiter", "negative")
    for aspect in marked["aspects"]:
        for span in (aspect, *aspect["opinions"]):
            assert texts[1][span["start"] : span["end"]] == span["text"]


def test_fields_named_like_results_are_kept(cli):
    (row,) = analyze(cli, [{"text": MIXED, "aspects": "mine", "input_aspects": 2, "error": 0}])
    assert (row["input_input_aspects"], row["input_aspects"], row["input_error"]) == ("mine", 2, 0)
    assert len(row["aspects"]) == 2 and "error" not in row
    (row,) = analyze(cli, [{"text": MIXED, "language": "en-GB"}])
    assert (row["input_language"], row["language"]) == ("en-GB", "en")


@pytest.mark.parametrize("name", ["Developer Reply Text", "Hotel response", "Product title"])
def test_a_sellers_words_are_never_analysed(cli, name):
    reply = "We are so sorry about the terrible service and the awful food, please come back"
    (row,) = analyze(cli, [{name: reply, "What you said": MIXED}])
    assert {aspect["column"] for aspect in row["aspects"]} == {"What you said"}


def test_an_unclear_text_column_is_asked_for(cli):
    srsly.write_jsonl("in.jsonl", [{"shop": "North", "word": "Rude", "id": 1}])
    done = cli("analyze", "in.jsonl")
    assert done.status == 2 and "--text-column with one of 'shop', 'word'" in done.err


def test_every_text_of_a_row_is_analysed_and_placeholders_are_not(cli):
    liked, disliked = "The food was delicious.", "The waiter was rude."
    rows = [(liked, disliked), ("No Positive", disliked), ("N/A", "Did not answer")]
    srsly.write_jsonl("in.jsonl", [{"Liked": a, "Disliked": b} for a, b in rows])
    done = cli("analyze", "in.jsonl")
    both, one, neither = json_lines(done.out)
    assert found(both, "Liked") == [("food", "positive")]
    assert found(both, "Disliked") == found(one, "Disliked") == [("waiter", "negative")]
    assert (one["verdict"], one["opinions"]) == ("negative", [])
    assert (neither["skipped"], neither["verdict"], neither["aspects"]) == ("no answer", None, [])
    assert "1 skipped as no answer" in done.err and "not analysed" not in done.err


def test_text_columns_can_be_named_and_the_rest_are_counted(cli):
    row = {"a": MIXED, "b": MIXED, "cons": "Parking", "Owner reply": "We are so very sorry."}
    srsly.write_jsonl("in.jsonl", [row] * 30)
    done = cli("analyze", "in.jsonl", "--text-column", "A", "--text-column", "b")
    assert {aspect["column"] for aspect in json_lines(done.out)[0]["aspects"]} == {"a", "b"}
    assert "Texts not analysed: 30 in 'cons', 30 in 'Owner reply'." in done.err


@pytest.mark.parametrize("sampled", [2, 100])
def test_keys_that_change_late_in_a_file_are_followed(cli, monkeypatch, sampled):
    monkeypatch.setattr("spacy_cnn.reviews.sources.SAMPLED_ROWS", sampled)
    monkeypatch.setattr("spacy_cnn.reviews.column_tracker.HEAD_ROWS", sampled)
    rows = [{"text": MIXED}] * 3 + [{"Text": MIXED}, {"comment": MIXED}, {"zz": MIXED}]
    srsly.write_jsonl("in.jsonl", rows)
    done = cli("analyze", "in.jsonl")
    assert [len(row["aspects"]) for row in json_lines(done.out)] == [2, 2, 2, 2, 2, 0]
    assert "Texts not analysed: 1 in 'zz'." in done.err


def test_options_settle_the_header_the_records_and_the_encoding(cli):
    Path("in.csv").write_bytes("Привет,Nice bed\nМир,Awful soup\n".encode("cp1251"))
    options = ["--header-row", 0, "--encoding", "cp1251", "--text-column", "column_2"]
    rows = json_lines(cli("analyze", "in.csv", *options).out)
    assert [row["column_1"] for row in rows] == ["Привет", "Мир"]
    srsly.write_json("in.json", [{"shop": "North", "posts": [{"text": MIXED}, {"text": "Fine"}]}])
    assert "pass --records with one of 'posts'" in cli("analyze", "in.json").err
    rows = json_lines(cli("analyze", "in.json", "--records", "posts").out)
    assert [(row["shop"], row["text"]) for row in rows] == [("North", MIXED), ("North", "Fine")]


def test_a_hidden_sheet_is_left_out_and_an_error_cell_is_a_broken_row(cli):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet, hidden = book.add_worksheet("Data"), book.add_worksheet("Old")
        for target in (sheet, hidden):
            target.write_column(0, 0, ["text", MIXED, MIXED])
        sheet.write_column(0, 1, ["stars", 3])
        sheet.write_formula(2, 1, "=NA()", None, "#N/A")
        sheet.write_formula(3, 0, "=-Nice bed", None, "#NAME?")
        hidden.hide()
    done = cli("analyze", "in.xlsx")
    assert [len(row["aspects"]) for row in json_lines(done.out)] == [2, 2, 0]
    assert "in.xlsx:Old: left out, as it is hidden" in done.err
    assert done.status == 1 and "line 4: has the spreadsheet error #NAME?" in done.err


def test_a_long_review_is_written_to_a_table_once(cli):
    text = f"{MIXED} " * 200
    analyze(cli, [{"text": text}, {"text": MIXED}], "-o", "out.csv")
    first, *later, _, last = read_table("out.csv")
    assert first["text"] == text and last["text"] == MIXED and len(later) > 100
    assert all(row["aspect"] in row["context"] and row["review_number"] == "1" for row in later)
    assert Path("out.csv").stat().st_size < 50 * len(text)


def test_dates_that_excel_lacks_are_written_as_text(cli):
    dates = {"old": date(1850, 6, 1), "zero": datetime(1, 1, 1), "new": date(2024, 6, 1)}
    parquet.write_table(pyarrow.Table.from_pylist([{"text": "Hi", **dates}]), "in.parquet")
    assert cli("analyze", "in.parquet", "-o", "out.xlsx").status == 0
    (row,) = read_table("out.xlsx")
    assert [row[name] for name in dates] == ["1850-06-01", "0001-01-01T00:00:00", dates["new"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "out.xlsx"], "columns, and Excel allows 16,384"),
        (["--format", "xls"], "--format is one of"),
        (["--rating-scale", "five"], "from worst to best"),
        (["--encoding", "klingon"], "unknown encoding: klingon"),
        (["--records", "absent"], "no records at 'absent'"),
    ],
)
def test_a_refusal_names_its_cause(cli, options, cause):
    srsly.write_jsonl(
        "in.jsonl", [{"text": MIXED}] * 200 + [dict.fromkeys(map(str, range(16_400)))]
    )
    done = cli("analyze", "in.jsonl", "--text-column", "text", *options)
    assert done.status == 2 and cause in done.err


def test_nested_values_are_named_by_their_paths(cli):
    rows = [{"review": {"body": MIXED, "on": f"23-01-0{1 + i % 2}"}} for i in range(60)]
    options = ["--text-column", "review.body", "--date-column", "review.on", "--date-order", "ymd"]
    row = analyze(cli, rows, *options, "--report", "r.html")[0]
    assert row["review"] == rows[0]["review"] and row["review.body"] == MIXED
    assert found(row, "review.body") == [("food", "positive"), ("waiter", "negative")]
    assert "1 to 2 Jan 2023" in Path("r.html").read_text("utf-8")


def test_a_table_without_a_header_is_understood(cli):
    lines = [f"Nov {i + 1} 2009 \tLovely little hotel\t{MIXED} {MIXED}\t\r\n" for i in range(9)]
    Path("hotel").write_bytes("".join(lines).encode("cp1252"))
    done = cli("analyze", "hotel")
    assert "text in 'column_3', title in 'column_2', date in 'column_1'" in done.err
    assert len(json_lines(done.out)) == 9


def test_several_files_say_where_each_row_is_from(cli):
    Path("a.txt").write_text(MIXED)
    Path("b.csv").write_text("id,comment\n1,Nice bed.\n")
    rows = json_lines(cli("analyze", "a.txt", "b.csv").out)
    assert [(row["source_file"], len(row["aspects"])) for row in rows] == [
        ("a.txt", 2),
        ("b.csv", 1),
    ]


def test_other_sheets_of_a_workbook_are_left_out_and_named(cli):
    with xlsxwriter.Workbook("in.xlsx") as book:
        for title, rows in {
            "Data": [["Review"], [MIXED]],
            "Pivot": [["Month", "Reviews"], ["May", 1]],
        }.items():
            sheet = book.add_worksheet(title)
            for y, row in enumerate(rows):
                sheet.write_row(y, 0, row)
    done = cli("analyze", "in.xlsx")
    assert [row["Review"] for row in json_lines(done.out)] == [MIXED]
    assert "in.xlsx:Pivot: left out" in done.err


def test_a_broken_row_is_kept_named_and_fails_the_run(cli):
    Path("in.csv").write_text("id,text\n1,Nice bed.\n2,Bad,bed\n3,Nice pool.\n")
    done = cli("analyze", "in.csv")
    assert done.status == 1 and "in.csv, line 3" in done.err
    assert [row.get("raw") for row in json_lines(done.out)] == [None, ["2", "Bad", "bed"], None]


def test_walls_of_symbols_and_half_emoji_are_read_past(cli):
    texts = [f"{wall * 30_000} {MIXED}" for wall in ("😀", "!", "a:")] + [f"\ud83d {MIXED}"]
    Path("in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    rows = json_lines(cli("analyze", "in.jsonl").out)
    assert [row["text"] for row in rows] == texts
    assert all(found(row)[-1] == ("waiter", "negative") for row in rows)
    Path("in.jsonl").write_text(json.dumps({"text \ud83d": MIXED, "id": "\ud83d"}))
    (row,) = json_lines(cli("analyze", "in.jsonl", "--report", "r.html", "--by", "id").out)
    assert found(row, "text \ud83d")[-1] == ("waiter", "negative")


def read_table(path):
    if path.endswith(".parquet"):
        return parquet.read_table(path).to_pylist()
    if path.endswith(".csv"):
        return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    header, *rows = sheet.to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
def test_tables_have_a_row_for_each_finding_and_no_formula(cli, output):
    texts = [MIXED, "Absolutely terrible.", "=1+1"]
    analyze(cli, [{"id": "007", "Topic": "mine", "text": text} for text in texts], "-o", output)
    rows = read_table(output)
    assert [(row["aspect"] or None, row["polarity"] or None) for row in rows] == [
        ("food", "positive"), ("waiter", "negative"), (None, "negative"), (None, None),
    ]  # fmt: skip
    assert {(row["id"], row["Topic"]) for row in rows} == {("007", "mine")}
    (nested, *_) = analyze(cli, [{"text": text} for text in texts])
    for name, column in (("topic", "aspect_topic"), ("theme", "theme")):
        assert [row[column] or None for row in rows[:2]] == [a[name] for a in nested["aspects"]]
    assert [row["verdict"] for row in rows] == ["mixed", "mixed", "negative", "neutral"]
    assert rows[-1]["text"] == ("'=1+1" if output == "out.csv" else "=1+1")


def test_requests_and_entities_have_columns_in_a_table(cli):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Acme", "id": "Q1"}])
    nlp.add_pipe("cnn_aspect")
    nlp.add_pipe("cnn_sentiment")
    nlp.to_disk("model")
    rows = [{"text": "Acme is terrible."}, {"text": "Please add a dark mode."}]
    analyze(cli, rows, "-o", "out.parquet", "-m", "model")
    first, *_, last = read_table("out.parquet")
    names = ["request", "entity_label", "entity_id"]
    assert [[row[name] for name in names] for row in (first, last)] == [
        [None, "ORG", "Q1"],
        [True, None, None],
    ]


def test_filtering_the_export_gives_the_reports_counts(cli):
    rows = [{"id": i, "text": "The app is too slow."} for i in range(20)] + REVIEWS
    analyze(cli, rows + rows[::3], "-o", "out.parquet", "--report", "r.html", "--id-column", "id")
    counted = [row for row in read_table("out.parquet") if row["language"] and not row["is_copy"]]
    page = html.unescape(Path("r.html").read_text("utf-8"))

    def count(**values):
        return len({row["review_number"] for row in counted if values.items() <= row.items()})

    figures = re.findall(r'data-reviews="([^"]*)" data-show="(?:count|reviews)">(\d+)', page)
    counts = {address: int(reviews) for address, reviews in figures}
    assert counts[""] == count() == len(rows)
    themes = {
        address: counts[address]
        for address in counts
        if re.fullmatch(r"theme=[^&]+&polarity=\w+", address)
    }
    assert max(themes.values()) >= 20
    assert themes == {address: count(**dict(parse_qsl(address))) for address in themes}


def test_an_input_is_never_replaced(cli):
    Path("in.csv").write_text("text\nNice bed.\n")
    Path("link.csv").symlink_to("in.csv")
    for option in ("-o", "--report", "--save-topics"):
        assert "is also an input" in cli("analyze", "in.csv", option, "link.csv").err
    assert Path("in.csv").read_text() == "text\nNice bed.\n"


def test_a_failed_run_leaves_the_earlier_output(cli, tmp_path):
    srsly.write_jsonl("in.jsonl", [{"text": MIXED}, {"text": MIXED, "note": "x" * 40_000}])
    Path("out.xlsx").write_text("earlier")
    assert "Excel's 32,767" in cli("analyze", "in.jsonl", "-o", "out.xlsx").err
    assert Path("out.xlsx").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.xlsx"]


def labels_of(rows):
    return [[(aspect["topic"], aspect["theme"]) for aspect in row["aspects"]] for row in rows]


def test_saved_themes_keep_their_names_and_new_ones_are_named(cli):
    rows = [{"text": text} for text in ["The zipper is broken.", MIXED] * 10]
    first = labels_of(analyze(cli, rows, "--save-topics", "topics.yml"))
    srsly.write_jsonl("in.jsonl", rows + [{"text": "The wifi was slow."}] * 15)
    done = cli("analyze", "in.jsonl", "--topics", "topics.yml", "--report", "r.html")
    later = labels_of(json_lines(done.out))
    ((_, old),), ((_, new),) = later[0], later[-1]
    assert later[:20] == first and old and new
    assert f"New themes: {new} 43%\n" in done.err
    lines = done.err.splitlines()
    assert lines[lines.index("Complaints:") + 1].split("%")[1].strip().startswith(new)
    page = Path("r.html").read_text("utf-8")
    titles = dict(re.findall(r"<h3><a[^>]*>([^<]*)</a></h3>(.*?)</div>", html.unescape(page), re.S))
    assert "saved topics" in titles[new] and "saved topics" not in titles[old]


def test_named_topics_give_each_row_a_verdict(cli):
    (row,) = analyze(cli, [{"text": MIXED}], "--topics", EXAMPLES / "topics.yml")
    silent = dict.fromkeys(["sleep", "connection"], "not mentioned")
    assert row["topics"] == {"staff": "negative", "food": "positive", **silent}


@pytest.mark.parametrize("content", ["", "just words", "a: [b", "a: {b: c}"])
def test_a_bad_topics_file_is_named(cli, content):
    Path("topics.yml").write_text(content)
    done = cli("analyze", SAMPLE, "--topics", "topics.yml")
    assert done.status == 2 and "topics.yml" in done.err


def test_a_saved_pipeline_is_used_with_its_own_settings(cli, nlp):
    nlp.to_disk("model")
    (row,) = analyze(cli, [{"text": MIXED}], "--model", "model", "--threshold", 1)
    assert row["aspects"] == row["opinions"] == []
    (row,) = analyze(cli, [{"text": MIXED}], "--model", "model")
    assert len(row["aspects"]) == 2


def test_label_studio_tasks_come_least_confident_first_and_convert_back(cli):
    texts = [f"😀😀 {MIXED}", "We arrived on Tuesday.", *TEXTS[:5]]
    analyze(cli, [{"text": text} for text in texts], "-o", "tasks.json", "--format", "label-studio")
    tasks = srsly.read_json("tasks.json")
    scores = [task["predictions"][0]["score"] for task in tasks]
    assert scores == sorted(scores) and {task["data"]["text"] for task in tasks} == set(texts)
    for task in tasks:
        for span in (result["value"] for result in task["predictions"][0]["result"]):
            assert task["data"]["text"][span["start"] : span["end"]] == span["text"]
    accepted = [{"data": task["data"], "annotations": task["predictions"]} for task in tasks]
    srsly.write_json("export.json", accepted)
    assert cli("convert", "export.json", "-o", "all.spacy").status == 0
    done = cli("evaluate", "bundled", "all.spacy", "-o", "scores.json")
    assert srsly.read_json("scores.json")["spans_aspects_f"] == 1
    assert "aspects_term_f" in done.out and "aspects_ece" in done.out
