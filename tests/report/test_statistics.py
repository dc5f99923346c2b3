"""The report's tests: against independent sums, planted effects and shuffled data."""

import datetime
import itertools
import runpy
from dataclasses import replace

import numpy
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import stats

from spacy_cnn.report.changes import compare_periods, find_changes
from spacy_cnn.report.costs import find_costs
from spacy_cnn.report.differences import find_differences
from spacy_cnn.report.periods import make_calendar
from spacy_cnn.report.population import Population
from spacy_cnn.report.queries import ALL
from spacy_cnn.report.scanning import estimate_p, has_change, list_windows, sum_windows
from spacy_cnn.report.segmentation import find_earliest
from spacy_cnn.report.statistics import Share, compare_within, excess_evidence, is_excess, regress
from spacy_cnn.report.subjects import ANY_COMPLAINT

DATA = runpy.run_path(ROOT / "benchmarks/report_data.py")
make_feedback, to_summary, FIRST_DAY = DATA["make_feedback"], DATA["to_summary"], DATA["FIRST_DAY"]
TABLES = st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(lambda t: all(t[1::2]))


@given(st.integers(0, 50), st.integers(1, 50))
def test_wilson(count, others):
    interval = stats.binomtest(count, count + others).proportion_ci(method="wilson")
    assert Share(count, count + others).interval == pytest.approx(tuple(interval), abs=1e-6)


@given(TABLES, st.sampled_from([1e-2, 1e-4, 1e-7]))
def test_an_excess_is_fishers(table, level):
    a, b, c, d = table
    expected = stats.fisher_exact([[a, b], [c, d]], "greater").pvalue < level
    assert is_excess(a, a + b, a + c, sum(table), level) == [expected]


def test_evidence_is_half_the_g_statistic_on_one_side():
    g = stats.chi2_contingency([[12, 8], [30, 150]], False, "log-likelihood").statistic
    assert excess_evidence(numpy.array([12, 1]), 20, 42, 200) == pytest.approx([g / 2, 0])


def test_regression_takes_the_wider_of_welchs_and_students_errors():
    rng = default_rng(0)
    has = rng.random(45_000) < 0.2
    for spread, equal_var in ((2, False), (0.5, True)):
        values = rng.normal(size=45_000) * numpy.where(has, spread, 1) - has
        (effect,), (error,), _ = regress([has.nonzero()[0]], values)
        assert effect == pytest.approx(values[has].mean() - values[~has].mean())
        expected = stats.ttest_ind(values[has], values[~has], equal_var=equal_var).statistic
        assert effect / error == pytest.approx(expected, rel=1e-3)


def test_the_change_within_groups_and_its_error_match_a_simulation():
    rng, sizes = default_rng(0), numpy.array([[400, 50, 0], [80, 300, 90]])
    rates = numpy.array([[0.1, 0.5, 0], [0.12, 0.52, 0.9]])
    rises, errors = numpy.array(
        [compare_within(rng.binomial(sizes, rates), sizes) for _ in range(2000)]
    ).T
    assert rises.mean() == pytest.approx(0.02, abs=0.003)
    assert errors.mean() == pytest.approx(rises.std(), rel=0.06)


def test_a_scans_p_value_matches_plain_shuffling():
    rng = default_rng(0)
    sizes, windows = rng.integers(5, 60, 50), list_windows(50)
    counts = rng.multivariate_hypergeometric(sizes, 150, 6000)
    inside, size = (sum_windows(array, *windows[:2]) for array in (counts, sizes))
    scores = excess_evidence(inside, size, 150, sizes.sum()) + numpy.log(windows.weights)
    highest = numpy.where(inside >= 5, scores, -numpy.inf).max(1)
    score = numpy.quantile(highest, 0.96)
    assert estimate_p(score, 150, sizes, windows) == pytest.approx(0.04, rel=0.25)
    assert 2 <= sum(has_change(one, sizes, 0.05) for one in counts[:300]) <= 15


def plant(rate_of, size=6000, **groups):
    """Give "theme 0" the rate that a function returns for the days of the year, and the groups."""
    rng = default_rng(1)
    feedback = make_feedback(rng, size, complaints=8)
    days = (feedback.days - FIRST_DAY).astype(int)
    feedback.groups = {name: rng.random(size) < draw(days) for name, draw in groups.items()}
    feedback.says[0] = numpy.flatnonzero(
        rng.random(size) < rate_of(days, *feedback.groups.values())
    )
    return Population(to_summary(feedback))


def number(day):
    return (day - FIRST_DAY.item()).days


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({0: 0.04, 150: 0.3, 164: 0.04}, [("spike", 150, 163)]),
        ({0: 0.04, 200: 0.2}, [("rise", 200, 364)]),
        ({0: 0.2, 100: 0.04}, [("fall", 100, 364)]),
        ({0: 0, 300: 0.1}, [("new", 300, 364)]),
        ({0: 0.04, 358: 0.4}, [("rise", 358, 364)]),
        ({0: 0.02, 50: 0.4, 60: 0.02, 250: 0.2}, [("spike", 50, 59), ("rise", 250, 364)]),
        ({0: 0.02, 100: 0.5, 130: 0.2}, [("rise", 100, 129), ("fall", 130, 364)]),
    ],
)
def test_a_change_is_named_and_dated(steps, expected):
    rates = numpy.array(list(steps.values()))
    changes = find_changes(plant(lambda days: rates[numpy.digitize(days, list(steps)) - 1]))
    own = sorted((c for c in changes if c.subject.name == "theme 0"), key=lambda c: c.during.since)
    assert [change.kind for change in own] == [kind for kind, *_ in expected]
    found = [(number(change.during.since), number(change.during.until)) for change in own]
    assert numpy.allclose(found, [days for _, *days in expected], atol=7)
    assert len(own) == len(changes), "Its topic, and all complaints, only repeat it."


def test_a_faint_change_says_how_early_it_may_have_begun():
    rng, sizes = default_rng(0), numpy.full(200, 15)
    rates = numpy.where(numpy.arange(200) < 120, 0.05, 0.1)
    firsts = [find_earliest(rng.binomial(sizes, rates), sizes, True) for _ in range(200)]
    assert numpy.mean(numpy.array(firsts) <= 120) > 0.93 and numpy.median(firsts) > 90
    (faint,) = find_changes(plant(lambda days: numpy.interp(days, [50, 250], [0.05, 0.12])))
    (sharp,) = find_changes(plant(lambda days: 0.02 + 0.5 * (days >= 200)))
    assert 50 < number(faint.earliest) < number(faint.during.since) - 7 and sharp.earliest is None


def test_praise_that_comes_back_was_a_dip_but_a_complaint_that_does_is_a_rise():
    feedback = make_feedback(default_rng(0), 6000, complaints=2, commonest=0.2)
    is_lull = abs(feedback.days - (FIRST_DAY + 150)).astype(int) < 20
    feedback.says = [rows[~is_lull[rows]] for rows in feedback.says]
    changes = find_changes(Population(to_summary(feedback)))
    kinds = [{c.kind for c in changes if c.subject.name == f"theme {i}"} for i in (0, 2)]
    assert kinds == [{"fall", "rise"}, {"dip"}]


@pytest.mark.parametrize(
    ("column", "rate_of", "cause"),
    [
        ("product", lambda days, is_b: numpy.where(is_b, 0.5, 0.1) - 0.03 * (days >= 180), "mix"),
        ("product", lambda days, is_b: 0.1 + 0.4 * is_b + 0.1 * (days >= 180), "partly mix"),
        ("product", lambda days, is_b: 0.1 + 0.2 * (days >= 180), None),
        ("product", lambda days, is_b: 0.05 + 0.4 * (~is_b & (days >= 180)), "source"),
        ("version", lambda days, is_b: 0.02 + 0.4 * is_b, "source"),
    ],
)
def test_a_change_is_put_down_to_the_mix_only_if_it_is_not_within_groups(column, rate_of, cause):
    population = plant(rate_of, **{column: lambda days: numpy.where(days < 180, 0.1, 0.7)})
    split = compare_periods(population, (FIRST_DAY + 180).item())
    for changes in (find_changes(population), split.changes):
        (change,) = (change for change in changes if change.subject.name == "theme 0")
        assert (change.cause and change.cause.kind) == cause


def test_a_new_group_that_complains_more_is_a_shift_in_the_mix():
    population = plant(lambda _, is_new: 0.05 + 0.4 * is_new, hotel=lambda days: 0.4 * (days > 200))
    assert [change.cause for change in find_changes(population)] == [("mix", "hotel", "1")]


def test_two_periods_need_enough_reviews():
    with pytest.raises(ValueError, match="needs 30 in each"):
        compare_periods(plant(lambda _: 0.1, 500), datetime.date.min)


def test_a_group_that_stands_out_is_found():
    population = plant(lambda _, is_b: 0.05 + 0.1 * is_b, shop=lambda _: 0.2)
    found, in_all = sorted(find_differences(population)["shop"], key=lambda one: one.inside.value)
    assert in_all.subject.name == "complaints of any kind"
    assert (found.subject.name, found.group) == ("theme 0", ("shop", "1"))
    assert (found.inside.value, found.outside.value) == pytest.approx((0.15, 0.05), abs=0.02)


def test_a_complaint_is_not_charged_for_the_company_that_it_keeps():
    rng = default_rng(0)
    feedback, is_costly = make_feedback(rng, 3000, complaints=4), rng.random(3000) < 0.1
    feedback.says[0] = numpy.flatnonzero(is_costly)
    feedback.says[1] = numpy.flatnonzero(rng.random(3000) < 0.02 + 0.6 * is_costly)
    feedback.ratings = rng.choice([4.0, 5.0], 3000) - 2 * is_costly
    (cost,) = find_costs(Population(to_summary(feedback)))
    assert cost.subject.name == "theme 0" and abs(cost.points - 2) < cost.margin < 0.1
    assert cost.off_the_mean == pytest.approx(4.5 - feedback.ratings.mean(), abs=0.03)


def count_findings(feedback):
    population = Population(to_summary(feedback))
    split = compare_periods(population, (FIRST_DAY + 180).item())
    groups = list(itertools.chain(*find_differences(population).values()))
    return list(map(len, (find_changes(population), split.changes, groups, find_costs(population))))


def test_shuffled_data_with_skewed_ratings_and_bursts_has_no_findings():
    runs = []
    for rng in map(default_rng, range(60)):
        feedback = make_feedback(rng, 300, complaints=8, commonest=0.08)
        feedback.days[:100] = rng.choice(feedback.days[:3], 100)
        ratings = rng.choice([1.0, 3, 5], 300, p=[0.9, 0.04, 0.06])
        runs.append(count_findings(replace(feedback, ratings=ratings).shuffled(rng)))
    assert numpy.count_nonzero(runs, axis=0).max() <= 2


def test_reposts_of_a_short_text_make_no_finding_but_as_many_voices_do():
    rng = default_rng(0)
    feedback = make_feedback(rng, 1000, complaints=8).shuffled(rng)
    row = feedback.says[5][0]
    feedback.ratings[row] = 1
    reposted = feedback.reposted(row, 60)
    assert count_findings(reposted) == [0, 0, 0, 0]
    assert all(count_findings(replace(reposted, texts=None)))


@pytest.mark.parametrize(
    ("size", "days", "unit"),
    [(3000, 30, "day"), (3000, 365, "week"), (300, 365, "month"), (9000, 1500, "month")],
)
def test_trends_take_a_unit_that_suits_and_leave_out_stray_dates(size, days, unit):
    feedback = make_feedback(default_rng(0), size, complaints=2)
    feedback.days = FIRST_DAY + default_rng(0).integers(days, size=size)
    feedback.days[0] = "1970-01-01"
    calendar = make_calendar(summary := to_summary(feedback))
    assert (calendar.unit, calendar.strays) == (unit, 1)
    assert calendar.tally(summary, ALL).sum() == size - 1
    assert {day.item().weekday() for day in calendar.edges["week"]} == {0}


def test_a_rise_in_all_complaints_together_is_found_though_under_a_quarter():
    feedback = make_feedback(default_rng(0), 20_000, complaints=8)
    rows, is_late = numpy.arange(20_000), feedback.days >= FIRST_DAY + 180
    complains = default_rng(1).random(20_000) < numpy.where(is_late, 0.31, 0.26)
    feedback.says = [rows[complains & (rows % 8 == theme)] for theme in range(8)]
    population = Population(to_summary(feedback))
    split = compare_periods(population, (FIRST_DAY + 180).item())
    for changes in (find_changes(population), split.changes):
        (change,) = (one for one in changes if one.subject == ANY_COMPLAINT)
        assert change.kind == "rise"
        assert abs(number(change.during.since) - 180) <= 14
