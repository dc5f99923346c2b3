"""The report's statistics, against SciPy and against planted effects."""

import datetime
import random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from spacy_cnn.report.statistics import fisher, regress, wilson
from spacy_cnn.reviews import aggregate, summarize, write_report

TOPICS = ["bed", "food", "price", "staff", "view", "noise"]


@given(st.integers(0, 50), st.integers(1, 50))
def test_wilson(count, others):
    interval = stats.binomtest(count, count + others).proportion_ci(method="wilson")
    assert wilson(count, count + others) == pytest.approx(tuple(interval), abs=1e-6)


@given(st.lists(st.integers(1, 60), min_size=4, max_size=4))
def test_fisher(counts):
    a, b, c, d = counts
    side = "less" if a * d < b * c else "greater"
    expected = min(2 * stats.fisher_exact([[a, b], [c, d]], side).pvalue, 1)
    assert fisher(a, a + b, a + c, sum(counts)) == pytest.approx(expected)


def test_regression_on_one_feature_is_welchs_comparison():
    rng = numpy.random.default_rng(0)
    has = rng.random(45_000) < 0.2
    values = rng.normal(size=45_000) * (1 + has) - has
    (effect,), (error,) = regress([has.nonzero()[0]], values)
    assert effect == pytest.approx(values[has].mean() - values[~has].mean())
    welch = stats.ttest_ind(values[has], values[~has], equal_var=False).statistic
    assert effect / error == pytest.approx(welch, rel=1e-3)


def make_rows(seed=0, rise=0.0):
    """In the later half and in shop B, "noise" rises. "bed" costs two stars."""
    rng, rows = random.Random(seed), []
    for i in range(2000):
        topics = [t for t in TOPICS if rng.random() < 0.1 + rise * (t == "noise" and i >= 1000)]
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


def findings(rows):
    summary = summarize(rows, by="shop")
    changes, groups = (
        summary.change().differences,
        summary.differences(summary.groups.numbers, [1]),
    )
    return [
        [effect.topic for effect in found] for found in (changes, groups, summary.ratings().costs)
    ]


def test_planted_effects_are_found():
    rows = make_rows(rise=0.1)
    assert findings(rows) == [["noise"], ["noise"], ["bed"]]
    assert summarize(rows).ratings().costs[0].stars == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_columns_yield_no_finding(seed):
    rows, rng = make_rows(seed, rise=0.1), random.Random(seed)
    for name in ("date", "shop", "rating"):
        for row, value in zip(rows, rng.sample([r[name] for r in rows], len(rows)), strict=True):
            row[name] = value
    assert findings(rows) == [[], [], []]


def test_ambiguous_dates_need_an_order():
    rows = [{**row, "date": f"0{1 + i % 2}/03/2024"} for i, row in enumerate(make_rows())]
    with pytest.raises(ValueError, match="ambiguous"):
        summarize(rows).change()
    assert summarize(rows, date_order="mdy").change().split == datetime.date(2024, 2, 3)
    rows[0]["date"] = "13/03/2024"
    assert summarize(rows).change().split == datetime.date(2024, 3, 2)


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
    for row, rating in zip(rows, ["Good", "Poor", 99, float("nan"), " ", None], strict=False):
        row["rating"] = rating
    rows[0]["date"], rows[1]["date"] = "yesterday", "03/25/2024"
    summary = summarize(rows, date_order="dmy")
    messages = write_report(tmp_path / "r.html", summary, "Title")
    assert messages == [
        "1 date(s) cannot be read and are left out, such as 'yesterday'.",
        "1 date(s) do not fit the order dmy and are left out.",
        "2 rating(s) cannot be read and are left out, such as 'Good'.",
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
    assert summarize(rows).ratings().unexplained == (7, low + 7)


def test_the_table_counts_reviews_not_mentions_or_copies():
    row = next(
        row for row in make_rows() if [aspect["topic"] for aspect in row["aspects"]] == ["bed"]
    )
    twice = {**row, "text": "long " * 30, "aspects": row["aspects"] * 2}
    rows = [twice, {**twice, "source_file": "b.csv"}, {**row, "aspects": []}]
    rows += [{**row, "aspects": [], "skipped": "not English"}]
    (record,) = aggregate(rows).to_pylist()
    assert (record["topic"], record["reviews"], record["complaints"]) == ("bed", 2, 1)
    assert (record["complaints_low"], record["complaints_high"]) == wilson(1, 2)


def count_reviews(rows, **options):
    return summarize([{"aspects": [], **row} for row in rows], **options).total


def test_a_repeated_id_counts_once_and_many_people_may_write_the_same_word():
    assert count_reviews([{"review_id": "a", "text": "Great", "seen": i} for i in range(9)]) == 1
    assert count_reviews([{"review_id": i, "text": "Great"} for i in range(9)]) == 9
    assert count_reviews([{"review_id": "", "text": "Great"}] * 9) == 9
    assert count_reviews([{"product_id": "a", "text": "Great"}] * 9) == 9
    assert count_reviews([{"id": "a", "text": text} for text in ("Great", "Bad", "Great")]) == 3


def test_reposts_of_a_long_text_count_once_and_make_no_trend():
    rows = make_rows()
    repost = next(row for row in rows if row["aspects"]) | {"date": "2024-07-01"}
    text = "The heater rattled all night long, and nobody came to look at it. " * 2
    rows += [{**repost, "id": i, "text": text.upper() if i % 2 else text} for i in range(300)]
    summary = summarize(rows)
    assert summary.total == 2001 and not summary.change().differences


def test_groups_that_differ_only_in_case_or_spaces_are_one():
    names = ["Old Town", "old town", " OLD\xa0 TOWN ", "Airport"]
    summary = summarize([{"text": "x", "shop": name, "aspects": []} for name in names], by="shop")
    assert summary.groups.names == ["Old Town", "Airport"]
    assert summary.groups.numbers.tolist() == [0, 0, 0, 1]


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
