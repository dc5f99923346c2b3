"""Measure the report: false findings, the changes that it finds, and its size and speed.

The tables are made up. For size and speed their texts are real, and Chromium must be on the PATH.
"""

import datetime
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy
import typer
from common import read_reviews
from numpy.random import Generator, default_rng
from report_data import FIRST_DAY, Feedback, make_feedback, to_summary

from spacy_cnn.report.changes import SPIKE, compare_periods, find_changes
from spacy_cnn.report.costs import find_costs
from spacy_cnn.report.differences import find_differences
from spacy_cnn.report.page import write_report
from spacy_cnn.report.population import Population

FILTERS = (
    "topic=topic+1", "theme=theme+2", "polarity=negative", "since=2025-03-01&until=2025-09-30",
    "highest=2", "by.branch=3", "search=very+small", "search=love", "search=comfort*,+soft",
    "topic=topic+0&since=2025-02-01&by.product=1&lowest=2&search=the",
)  # fmt: skip
CHARACTERS_A_JUDGEMENT = 62  # As in the hotel and clothing reviews.
UNTIL_LIVE = """new MutationObserver((_, observer) => {
  if (!document.documentElement?.classList.contains("live")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.opened = performance.now(); }));
}).observe(document, { attributeFilter: ["class"], subtree: true });"""
UNTIL_PAINTED = """(address) => new Promise((done) => {
  const start = performance.now();
  const finish = () => setTimeout(() => done(performance.now() - start));
  addEventListener("hashchange", () => requestAnimationFrame(finish), { once: true });
  location.hash = address;
})"""


def with_skewed_ratings(rng: Generator) -> Feedback:
    """Give few reviews, and rare themes, ratings that are nearly all the lowest."""
    ratings = rng.choice([1.0, 2, 3, 4, 5], 300, p=[0.88, 0.03, 0.02, 0.02, 0.05])
    return replace(make_feedback(rng, 300, 8, 0.06), ratings=ratings).shuffled(rng)


def with_bursts(rng: Generator) -> Feedback:
    """Put half of the reviews on five days."""
    feedback = make_feedback(rng, 2000)
    feedback.days[:1000] = rng.choice(FIRST_DAY + rng.integers(365, size=5), 1000)
    return feedback.shuffled(rng)


def with_reposts(rng: Generator) -> Feedback:
    """Post three short complaints 30 more times each, under other ids."""
    feedback = make_feedback(rng, 2000).shuffled(rng)
    for theme in rng.choice(20, 3):
        feedback = feedback.reposted(rng.choice(feedback.says[theme]), 30)
    return feedback


SHUFFLED: dict[str, Callable[[Generator], Feedback]] = {
    "10,000 reviews": lambda rng: make_feedback(rng, 10_000).shuffled(rng),
    "150 reviews": lambda rng: make_feedback(rng, 150, 10, 0.25).shuffled(rng),
    "skewed ratings": with_skewed_ratings,
    "bursts": with_bursts,
    "reposts": with_reposts,
}


def count_false_findings(runs: int) -> None:
    """Print how often each section finds anything where there is nothing."""
    for name, make in SHUFFLED.items():
        counts: Counter[str] = Counter()
        for seed in range(runs):
            population = Population(to_summary(make(default_rng(seed))))
            days = numpy.sort(population.summary.days)
            counts["changes"] += bool(find_changes(population))
            split = compare_periods(population, days[len(days) // 2].item())
            counts["split"] += bool(split.changes)
            counts["groups"] += any(find_differences(population).values())
            counts["costs"] += bool(find_costs(population))
        rates = ", ".join(f"{section} {count / runs:.1%}" for section, count in counts.items())
        print(f"False findings in {runs:,} runs, {name}: {rates}", flush=True)


def count_found_spikes(runs: int) -> None:
    """Plant a theme at five times its rate for two weeks, among 60 others in 10,000 reviews."""
    for rate in (0.005, 0.01, 0.02, 0.03, 0.05):
        found = dated = ended = 0
        for seed in range(runs):
            rng = default_rng([seed, 1])
            feedback = make_feedback(rng, 10_000)
            first = FIRST_DAY + rng.integers(365 - 13)
            is_inside = (feedback.days >= first) & (feedback.days < first + 14)
            feedback.says[9] = numpy.flatnonzero(rng.random(10_000) < rate * (1 + 4 * is_inside))
            changes = find_changes(Population(to_summary(feedback)))
            own = [change for change in changes if change.subject.name == "theme 9"]
            # At the very start of the year, a spike can only be seen as a fall.
            windows = [c.before if c.kind == "fall" else c.during for c in own]
            week, ends = datetime.timedelta(7), (first.item(), (first + 13).item())
            found += bool(own)
            dated += any(
                max(abs(w.since - ends[0]), abs(w.until - ends[1])) <= week for w in windows
            )
            ended += any(change.kind == SPIKE for change in own)
        print(
            f"A spike from {rate:.1%} in {runs:,} runs: found {found / runs:.1%}, both ends within "
            f"a week {dated / runs:.1%}, called a passing spike {ended / runs:.1%}",
            flush=True,
        )


def measure_page(name: str, texts: list[str], size: int, folder: Path) -> None:
    """Print a report's size, and the time that it takes to write, open and filter."""
    from playwright.sync_api import sync_playwright

    rng, themes = default_rng(0), 300
    texts = [texts[i % len(texts)] for i in range(size)]
    length = sum(map(len, texts)) / size
    # The commonest rate that gives as many judgements as real reviews of this length have.
    ranks = numpy.arange(1, themes + 1) ** -0.8
    commonest = length / CHARACTERS_A_JUDGEMENT / (ranks.sum() + 2 * ranks[: themes // 2].sum())
    summary = to_summary(replace(make_feedback(rng, size, themes, commonest), texts=texts))
    path, start = folder / "report.html", perf_counter()
    messages = write_report(path, summary, name)
    print(f"{size:,} {name} reviews of {length:.0f} characters:", *messages)
    print(f"  {path.stat().st_size / 1e6:.1f} MB, written in {perf_counter() - start:.1f} s")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        openings, filters = [], {address: [] for address in FILTERS}
        for _ in range(3):
            page = browser.new_page()
            page.add_init_script(UNTIL_LIVE)
            page.goto(path.as_uri())
            page.wait_for_selector("html.live", timeout=120_000)
            assert page.inner_text("#total") == f"{size:,}"
            for address in FILTERS:
                filters[address].append(page.evaluate(UNTIL_PAINTED, address) / 1000)
            openings.append(page.evaluate("window.opened") / 1000)
            page.close()
    times = list(map(median, filters.values()))
    print(f"  opens in {median(openings):.2f} s; a filter takes {median(times):.3f} s,", end=" ")
    print(f"and the slowest {max(times):.3f} s ({FILTERS[times.index(max(times))]})", flush=True)


def main(data: Path, runs: int = 1000, parts: str = "false,spikes,pages,million") -> None:
    """Run some of the measurements."""
    if "false" in parts:
        count_false_findings(runs)
    if "spikes" in parts:
        count_found_spikes(runs)
    if "pages" in parts or "million" in parts:
        hotels, clothing = read_reviews(data, "hotels"), read_reviews(data, "clothing")
        mixed = random.Random(0).sample(hotels + clothing, len(hotels) + len(clothing))
        pages = [("clothing", clothing), ("mixed", mixed), ("hotel", hotels)] * ("pages" in parts)
        with tempfile.TemporaryDirectory() as folder:
            for name, texts in pages:
                measure_page(name, texts, 25_000, Path(folder))
            if "million" in parts:
                measure_page("mixed", mixed, 1_000_000, Path(folder))


if __name__ == "__main__":
    typer.run(main)
