"""The report, in a browser."""

import shutil

import pytest
import srsly
from helpers import REVIEWS
from playwright.sync_api import sync_playwright

PLAIN = [{"text": "The wifi was terrible."}] * 8 + [
    {"text": "The pillows were awful. We came on Monday."}
] * 4
HOSTILE = "</script><script>document.title='run'</script>{{7*7}}<svg onload=document.title='run'>"


@pytest.fixture(scope="module")
def browser(require):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(cli, browser, tmp_path):
    def run(rows, *options):
        srsly.write_jsonl("in.jsonl", rows)
        done = cli("analyze", "in.jsonl", "-o", "out.jsonl", "--report", "report.html", *options)
        assert done.status == 0, done.err
        page, events = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", events.append)
        page.goto(address := (tmp_path / "report.html").as_uri())
        assert events == [address]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    return run


def test_it_ranks_topics_and_shows_quotes_on_a_click(open_report):
    page = open_report([*PLAIN, REVIEWS[-1]])
    first = page.locator("#complaints .topic").first
    wifi = next(srsly.read_jsonl("out.jsonl"))["aspects"][0]
    assert first.locator(".name").inner_text() == wifi["topic"]
    assert not first.locator("blockquote").first.is_visible()
    first.locator("summary").click()
    assert "wifi" in first.locator("mark:visible").all_inner_texts()
    assert first.locator(".themes li").all_inner_texts() == [f"{wifi['theme']} 8 reviews"]
    assert "1 not English" in page.inner_text("footer")


def test_search_narrows_to_matching_quotes(open_report):
    page = open_report(PLAIN)
    page.fill("#search", "MONDAY")
    quotes = page.locator("blockquote:visible").all_inner_texts()
    assert quotes and all("pillows" in quote for quote in quotes)
    page.fill("#search", "zeppelin")
    assert page.is_visible("#no-match")


def test_a_rise_is_reported_and_a_small_group_marked(open_report):
    rows = [{**row, "date": "2024-02-01", "branch": "Quay", "rating": 1} for row in PLAIN * 5]
    rows += [{"text": "We came by bus.", "date": "2024-01-01", "branch": "Hill", "rating": 2}] * 60
    page = open_report([*rows, {**rows[0], "branch": "Annexe"}], "--by", "branch")
    assert "More complaints about" in page.locator("#change .finding").first.inner_text()
    assert "Annexe (small group)" in page.inner_text("#groups")
    assert page.is_visible("#unexplained")


def test_users_text_stays_text(open_report):
    rows = [{"text": f"The bed was awful {HOSTILE}", HOSTILE: HOSTILE + "x" * 300}]
    srsly.write_json("topics.json", {HOSTILE: ["bed"]})
    page = open_report(rows, "--by", HOSTILE, "--topics", "topics.json")
    assert page.title() != "run" and page.locator("script, svg").count() == 1
    assert HOSTILE in page.inner_text("#groups")
    assert HOSTILE[HOSTILE.index("{{") :] in page.locator("blockquote").first.text_content()


def test_no_reviews_still_make_a_report(open_report):
    assert "0 reviews" in open_report([{"text": ""}]).inner_text("body")
