"""What is counted: dates, ratings, copies and groups."""

import datetime
import random

import pytest

from spacy_cnn.report.differences import find_differences
from spacy_cnn.report.overview import describe
from spacy_cnn.report.population import Population
from spacy_cnn.report.queries import Query
from spacy_cnn.report.statistics import Share
from spacy_cnn.report.subjects import list_requests
from spacy_cnn.reviews import aggregate, summarize, write_report

TOPICS = ["bed", "food", "price", "staff", "view", "noise"]


def make_rows():
    """Make the reviews of two shops, in which "bed" costs two stars."""
    rng, rows = random.Random(0), []
    for i in range(2000):
        topics = [t for t in TOPICS if rng.random() < 0.1]
        finding = {"start": 0, "end": 1, "polarity": "negative", "column": "text", "opinions": []}
        rows.append(
            {
                "text": "x",
                "date": str(datetime.date(2024, 1, 1) + datetime.timedelta(i // 10)),
                "shop": "AB"[i >= 1000],
                "rating": rng.choice([4, 5]) - 2 * ("bed" in topics),
                "aspects": [{**finding, "text": topic, "topic": topic} for topic in topics],
            }
        )
    return rows


def test_ambiguous_dates_need_an_order(tmp_path):
    rows = [{**row, "date": f"0{1 + i % 2}/03/2024"} for i, row in enumerate(make_rows())]
    assert "ambiguous" in write_report(tmp_path / "r.html", summarize(rows), "Title")[0]
    assert summarize(rows, date_order="mdy").days[1] == datetime.date(2024, 2, 3)
    rows[0]["date"] = "13/03/2024"
    assert summarize(rows).days[1] == datetime.date(2024, 3, 2)


@pytest.mark.parametrize(
    "spelt",
    ["4", "4.0", "4.0/5", "4/5.0", "4,0 von 5", "Rated 4 out of 5", "FOUR", "0.4E+01", "★★★★☆"],
)
def test_ratings_are_read_however_spelt(spelt):
    assert summarize([{"text": "x", "rating": spelt, "aspects": []}]).ratings().mean == 4


def test_what_cannot_be_read_is_left_out_and_told(tmp_path):
    rows = [
        {**row, "date": f"{1 + i % 28}/03/2024", "rating": 4} for i, row in enumerate(make_rows())
    ]
    for row, rating in zip(rows, ["Dunno", "Ask me", 99, float("nan"), " ", None], strict=False):
        row["rating"] = rating
    rows[0]["date"], rows[1]["date"] = "yesterday", "03/25/2024"
    summary = summarize(rows, date_order="dmy", by="none")
    messages = write_report(tmp_path / "r.html", summary, "Title")
    assert messages == [
        "1 date(s) cannot be read and are left out, such as 'yesterday'.",
        "1 date(s) do not fit the order dmy and are left out.",
        "2 rating(s) cannot be read and are left out, such as 'Dunno'.",
        "1 rating(s) off the scale of 1 to 5 are left out, such as 99. If that is not the scale, "
        "pass --rating-scale.",
    ]
    assert summary.ratings().mean == 4 and messages[3] in (tmp_path / "r.html").read_text("utf-8")


def test_a_nameless_column_is_not_the_rating():
    assert summarize([{"": 3, "text": "x", "aspects": []}]).ratings() is None


def test_low_ratings_without_a_complaint_are_unexplained():
    rows = make_rows()
    low = sum(row["rating"] <= 2 for row in rows)
    rows += [{"text": "x", "rating": "1 star", "aspects": []}] * 7
    vague = {"text": "x", "start": 0, "end": 1, "polarity": "negative", "column": "text"}
    rows.append({"text": "x", "rating": 1, "aspects": [{**vague, "topic": "overall"}]})
    rows.append({"text": "x", "rating": 1, "aspects": [{**vague, "topic": None}]})
    assert summarize(rows).share(Query(unexplained=True), Query(highest=2)) == (8, low + 9)


def test_the_table_counts_reviews_not_mentions_or_copies():
    row = next(
        row for row in make_rows() if [aspect["topic"] for aspect in row["aspects"]] == ["bed"]
    )
    twice = {**row, "text": "long " * 30, "aspects": row["aspects"] * 2}
    rows = [twice, {**twice, "source_file": "b.csv"}, {**row, "aspects": []}]
    rows += [{**row, "aspects": [], "skipped": "in another language"}]
    (record,) = aggregate(rows).to_pylist()
    assert (record["topic"], record["reviews"], record["complaints"]) == ("bed", 2, 1)
    assert (record["complaints_low"], record["complaints_high"]) == Share(1, 2).interval


def count_reviews(rows, **options):
    return summarize([{"aspects": [], **row} for row in rows], **options).total


def test_a_repeated_id_counts_once_and_many_people_may_write_the_same_word():
    assert count_reviews([{"review_id": "a", "text": "Great", "seen": i} for i in range(9)]) == 1
    assert count_reviews([{"review_id": i, "text": "Great"} for i in range(9)]) == 9
    assert count_reviews([{"review_id": "", "text": "Great"}] * 9) == 9
    assert count_reviews([{"product_id": "a", "text": "Great"}] * 9) == 9
    assert count_reviews([{"id": "a", "text": text} for text in ("Great", "Bad", "Great")]) == 3


def test_reposts_of_a_long_text_count_once():
    rows = make_rows()
    repost = next(row for row in rows if row["aspects"]) | {"date": "2024-07-01"}
    text = "The heater rattled all night long, and nobody came to look at it. " * 2
    rows += [{**repost, "id": i, "text": text.upper() if i % 2 else text} for i in range(300)]
    assert summarize(rows).total == 2001


def test_groups_that_differ_only_in_case_or_spaces_are_one():
    names = ["Old Town", "old town", " OLD\xa0 TOWN ", "Airport"]
    summary = summarize([{"text": "x", "shop": name, "aspects": []} for name in names], by="shop")
    assert summary.groups["shop"].names == ["Old Town", "Airport"]
    assert summary.groups["shop"].numbers.tolist() == [0, 0, 0, 1]


def test_likely_groups_are_compared_unless_others_are_named():
    def make_row(i):
        likely = {"App Version": f"4.{i % 3}", "store_name": "AB"[i % 2], "product": "Only"}
        personal = {
            "user_country": "XY"[i % 2],
            "name": "PQ"[i % 2],
            "site": f"{i % 2}@example.com",
        }
        return {"text": "x", "aspects": [], "item_id": i, "service": i % 5, **likely, **personal}

    rows = list(map(make_row, range(60)))
    assert list(summarize(rows).groups) == ["App Version", "store_name"]
    assert list(summarize(rows, by=["NAME", "product"]).groups) == ["NAME", "product"]
    assert summarize(rows, by=["NAME", "product"]).groups["NAME"].names == ["P", "Q"]
    assert not summarize(rows, by="none").groups


def test_files_are_groups_without_the_folder_that_they_share():
    rows = [
        {"text": "x", "aspects": [], "source_file": f"/home/me/a{i % 2}.csv"} for i in range(30)
    ]
    assert summarize(rows).groups["source_file"].names == ["a0.csv", "a1.csv"]


def test_too_many_values_drop_a_likely_column_and_refuse_a_named_one(monkeypatch):
    for module in ("grouping", "identity"):
        monkeypatch.setattr(f"spacy_cnn.reviews.{module}.MOST_GROUPS", 3)
    rows = [{"text": "x", "aspects": [], "product": f"p{i % 5}"} for i in range(100)]
    assert not summarize(rows).groups
    with pytest.raises(ValueError, match="too many to compare"):
        summarize(rows, by="product")


@pytest.mark.parametrize(
    ("column", "worst", "score"), [("rating", 0, 20), ("nps", 6, 20), ("rating", 1, None)]
)
def test_a_scale_of_0_to_10_has_a_net_promoter_score(column, worst, score):
    rows = [{"text": "x", column: rating, "aspects": []} for rating in (10, 9, 8, 7, worst)]
    assert summarize(rows).ratings().nps == score


def test_ratings_without_a_text_are_given_beside_the_others(tmp_path):
    rows = [{"text": text, "nps": score, "aspects": []} for text, score in [("x", 0), ("", 10)] * 9]
    write_report(tmp_path / "r.html", summarize(rows), "Title")
    assert "5.00 and the Net Promoter Score 0." in (tmp_path / "r.html").read_text("utf-8")


def test_requests_that_make_no_theme_are_listed_by_topic():
    def ask(topic, theme, request=True):
        place = {"text": "x", "start": 0, "end": 1, "column": "text", "polarity": "negative"}
        return {
            "text": "x",
            "aspects": [{**place, "topic": topic, "theme": theme, "request": request}],
        }

    rows = [ask("app", "dark mode")] * 4 + [ask("app", None)] + [ask("price", "too dear")] * 5
    rows += [ask("price", "too dear", False)] * 20
    listed = [subject.name for subject in list_requests(summarize(rows))]
    assert listed == ["requests about price", "dark mode"]
    lines = list(describe(summarize(rows)))
    start = lines.index("Requests:") + 1
    assert lines[start : start + 2] == ["    17%  requests about price", "    13%  dark mode (app)"]


def test_themes_are_counted_by_group():
    rows = make_rows()
    for index, row in enumerate(rows):
        for aspect in row["aspects"]:
            aspect["theme"] = f"{aspect['topic']} {index % 2}"
    table = aggregate(rows, by="shop", level="theme").to_pylist()
    assert len(table) == 4 * len(TOPICS)
    for record in table:
        here = [row for row in rows if row["shop"] == record["group"]]
        themes = [aspect["theme"] for row in here for aspect in row["aspects"]]
        assert (record["reviews"], record["complaints"]) == (1000, themes.count(record["theme"]))
        assert record["theme"].startswith(record["topic"])


def test_no_rows_give_the_usual_columns():
    assert aggregate([]).schema == aggregate(make_rows()).schema


def test_no_group_stands_out_for_being_blank_or_for_its_own_name():
    place = {"text": "x", "start": 0, "end": 1, "column": "text", "polarity": "negative"}
    themes = {"": "late", "Zed-Air": "avoid zed", "Old Air Town": "old seats", "Kay": "kayaks"}
    rows = [
        {"text": "x", "line": line, "aspects": [{**place, "topic": "flight", "theme": theme}]}
        for line, theme in [*themes.items()] * 40
    ]
    found = find_differences(Population(summarize(rows, by="line")))["line"]
    assert {one.subject.name for one in found} == {"old seats", "kayaks"}


@pytest.mark.parametrize(
    ("ratings", "expected"),
    [
        (["yes", "no"], True),
        ([0, 1], True),
        ([-1, 0, 1], False),
        ([0, 0.5, 1], False),
        ([1, 5], False),
    ],
)
def test_only_a_scale_of_two_answers_is_yes_or_no(ratings, expected):
    rows = [{"text": "x", "rating": rating, "aspects": []} for rating in ratings]
    assert summarize(rows).is_yes_or_no == expected


def test_a_topic_and_a_theme_of_one_name_are_one_finding():
    place = {"text": "x", "start": 0, "end": 1, "column": "text", "polarity": "negative"}
    said = [[{**place, "topic": "bags", "theme": theme}] for theme in ("bags", None, None)]
    rows = [{"text": "x", "shop": "Quay", "aspects": aspects} for aspects in said * 20]
    rows += [{"text": "x", "shop": "Hill", "aspects": []}] * 60
    found = find_differences(Population(summarize(rows, by="shop")))["shop"]
    assert [one.inside for one in found if one.subject.name == "bags"] == [(60, 60)]
