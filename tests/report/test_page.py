"""The report in a browser, on rows that come with their topics and themes."""

import csv
import datetime
import random
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from browsers import open_firefox
from helpers import ROOT
from playwright.sync_api import expect, sync_playwright

from spacy_cnn.report import packing
from spacy_cnn.reviews import summarize, write_report
from spacy_cnn.reviews.exports import export

HOSTILE = (
    "</script><!--<script>document.title='run'</script>{{7*7}}<svg onload=document.title='run'>"
)
SAID = [  # Term, the rest of its sentence, topic, theme, polarity, and how often.
    ("water", "was cold", "bathroom", "no hot water", "negative", 0.2),
    ("shower", "was filthy", "bathroom", "dirty shower", "negative", 0.1),
    ("bed", "bugs bit us", "bed", "bed bugs", "negative", 0.03),
    ("wifi", "was slow", "internet", "slow wifi", "negative", 0.08),
    ("lift", "was stuck", "lift", "broken lift", "negative", 0.02),
    ("café", "was shut", "food", "closed café", "negative", 0.06),
    ("towels", "were thin", "bathroom", None, "negative", 0.04),
    ("kettle", "is needed", "room", "a kettle", "negative", 0.05),
    ("staff", "were kind", "staff", "kind staff", "positive", 0.4),
    ("bath", "was huge", "bathroom", "big bath", "positive", 0.1),
]
FILTERS = [
    {},
    {"topic": "bathroom"},
    {"theme": "slow wifi", "by.branch": "Quay"},
    {"polarity": "positive", "since": "2025-03-01", "until": "2025-08-31", "language": "en"},
    {"request": "yes", "lowest": "2", "highest": "8"},
    {"search": "was cold", "by.plan": ""},
    {"theme": "", "polarity": "negative"},
    {"highest": "4", "unexplained": "yes"},
    {"by.branch": "Nowhere"},
]
SHOW_EVERYTHING = """async (address) => {
  const pause = () => new Promise((done) => setTimeout(done, 30));
  while (!document.querySelector("html.live")) await pause();
  const changed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
  location.hash = `${address}&${Math.random()}`;
  await changed;
  for (const more of document.querySelectorAll("button.more[aria-expanded=false]")) more.click();
  const closed = [...document.querySelectorAll("details:not([open])")];
  const toggle = (more) => new Promise((ontoggle) => Object.assign(more, { open: true, ontoggle }));
  await Promise.all(closed.map(toggle));
}"""
READ_FIGURES = """() => [...document.querySelectorAll("[data-show]")].map((link) => (
  { ...link.dataset, text: link.textContent, isWhole: !!link.closest("[data-whole]") }))"""
READ_TRENDS = """() => Object.fromEntries([...document.querySelectorAll("main [data-trend]")].map(
  (one) => [one.dataset.trend, [...one.querySelectorAll("path")].map((p) => p.outerHTML)]))"""


def make_row(said, opening="", **fields):
    text, aspects = opening, []
    for term, rest, topic, theme, polarity, _ in said:
        start = len(text) + len("The ")
        end, text = start + len(term), f"{text}The {term} {rest}. "
        opinion = {"text": rest, "start": end + 1, "end": len(text) - 2, "polarity": polarity}
        place = {"text": term, "start": start, "end": end, "column": "text", "confidence": 0.9}
        labels = {"topic": topic, "theme": theme, "polarity": polarity, "request": term == "kettle"}
        aspects.append({**place, **labels, "opinions": [opinion]})
    return {**fields, "text": text or "We came by bus.", "aspects": aspects, "opinions": []}


def make_rows():
    """The lift breaks down in May, Quay has slow wifi, and cold water costs three points."""
    rng, rows = random.Random(0), []
    for number in range(1500):
        day = datetime.date(2025, 1, 1) + datetime.timedelta(rng.randrange(365))
        branch = rng.choices(["Quay", "Hill", "Annexe"], [40, 60, 1])[0]
        boost = {"lift": 20 * (day.month == 5), "wifi": 3 * (branch == "Quay")}
        said = [one for one in SAID if rng.random() < one[-1] * (1 + boost.get(one[0], 0))]
        fields = {"id": number, "date": str(day) * (number % 50 > 0), "branch": branch}
        rating = rng.choice([3, 7, 8, 9, 10, 10]) - 3 * (SAID[0] in said)
        fields |= {
            "plan": rng.choice(["Basic", "Plus", ""]),
            "rating": rating if number % 70 else "",
        }
        rows.append(make_row(said, "😀 &amp; <br>" * (number % 3 == 0), **fields))
    foreign = {**make_row([], "L'eau was cold", id=-1), "skipped": "in another language"}
    return [*rows, *rows[:40], foreign]


def write(folder, rows, split=None, **options):
    summary = summarize(rows, **options)
    write_report(folder / "report.html", summary, "stays.csv", split=split)
    export(summary.tables, folder / "export.csv", "csv")
    return folder / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return write(folder, make_rows(), datetime.date(2025, 5, 1), by=["branch", "plan"])


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


@pytest.fixture(scope="module")
def exported(report):
    return read_csv(report.with_name("export.csv"))


def filter_export(lines, conditions):
    """Return the rating of each review that a spreadsheet's filters would leave."""
    specific = {line["review_number"] for line in lines if line["polarity"] == "negative"}
    tests = {
        "request": lambda line, _: line["request"].lower() == "true",
        "since": lambda line, day: line["date"] >= day,
        "until": lambda line, day: "" < line["date"] <= day,
        "lowest": lambda line, bound: float(line["rating"] or "nan") >= float(bound),
        "highest": lambda line, bound: float(line["rating"] or "nan") <= float(bound),
        "undated": lambda line, _: not line["date"],
        "unrated": lambda line, _: not line["rating"],
        "unexplained": lambda line, _: line["review_number"] not in specific,
        "specific": lambda line, _: line["topic"] != "overall",
        "search": lambda line, words: re.search(rf"\b{words}\b", line["text"]),
        "not.branch": lambda line, name: line["branch"] != name,
    }
    lines = [line for line in lines if line["language"] and line["is_copy"].lower() != "true"]
    for key, value in conditions:
        test = tests.get(key, lambda line, value, key=key: line[key.removeprefix("by.")] == value)
        lines = [line for line in lines if test(line, value)]
    return {line["review_number"]: line["rating"] for line in lines}


def check_figures(figures, exported, filter):
    """Compare each number on the page with the export."""
    about = ("topic", "theme", "polarity", "request")
    for figure in figures:
        applied = [] if figure["isWhole"] else list(filter.items())
        if "left_out" in figure["reviews"] or (filter and figure["isWhole"]):
            continue
        found = filter_export(exported, [*applied, *parse_qsl(figure["reviews"], True)])
        ratings = [float(rating) for rating in found.values() if rating]
        value, total = len(found), 1
        if figure["show"] == "share":
            scope = [pair for pair in applied if pair[0] not in about]
            value *= 100
            total = len(filter_export(exported, [*scope, *parse_qsl(figure["among"], True)]))
        elif figure["show"] == "part":
            value, total = 100 * value, len(filter_export(exported, applied))
        elif figure["show"] == "mean":
            value, total = sum(ratings), len(ratings)
        elif figure["show"] == "nps":
            value, total = sum(100 * ((r >= 9) - (r <= 6)) for r in ratings), len(ratings)
        text = re.sub(r"[,%<>]| reviews?", "", figure["text"]).replace("−", "-")
        if total:
            reach = 0.5001 / 10 ** len(text.partition(".")[2]) * (1 + (figure["text"][0] in "<>"))
            assert float(text) == pytest.approx(value / total, abs=reach), (filter, figure)
        else:
            assert text == "–"


@pytest.fixture(scope="module")
def browser(require):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a report. It may ask for nothing, and may raise no error."""
    pages, faults = [], []

    def run(path, address="", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        pages.append(page)
        page.on("request", lambda one: one.url.startswith(path.as_uri()) or faults.append(one.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{path.as_uri()}#{address}")
        if options.get("java_script_enabled", True):
            page.wait_for_selector("html.live")
        return page

    yield run
    for page in pages:
        page.close()
    assert not faults


def test_every_figure_equals_the_export_under_any_filter(visit, report, exported):
    page = visit(report)
    for filter in FILTERS:
        page.evaluate(SHOW_EVERYTHING, urlencode(filter))
        figures = page.evaluate(READ_FIGURES)
        check_figures(figures, exported, filter)
        assert len(figures) > (20 if filter else 100)
        tiles = page.inner_text(".totals").split("\n")
        if "polarity" in filter or "request" in filter:
            assert not [tile for tile in tiles if tile.startswith("With")]
        elif "theme" in filter:
            assert tiles[2:6] == ["With a complaint about it", "100%", "With praise of it", "0%"]


def test_firefox_counts_searches_and_reads_alike(report, exported, require, tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    require(path, "Firefox on the PATH")
    with open_firefox(path, tmp_path) as firefox:
        firefox.goto(report.as_uri())
        for filter in (FILTERS[3], FILTERS[5]):
            firefox.evaluate(SHOW_EVERYTHING, urlencode(filter))
            check_figures(firefox.evaluate(READ_FIGURES), exported, filter)
        firefox.evaluate("() => document.querySelector('#fix h3 a').click()")
        marks = (
            "() => [...document.querySelectorAll('dialog[open] .found')].map((m) => m.innerText)"
        )
        assert firefox.evaluate(marks) == ["was cold"] * 30


def test_the_page_is_whole_without_scripts(visit, report, exported):
    page, live = visit(report, java_script_enabled=False), visit(report)
    check_figures(page.evaluate(READ_FIGURES), exported, {})
    assert page.is_visible("#static") and not page.is_visible("#filters")
    assert not page.locator("a[data-reviews][href]").count()
    live.evaluate(SHOW_EVERYTHING, "")
    texts = [[one["text"] for one in each.evaluate(READ_FIGURES)] for each in (page, live)]
    assert texts[0] == texts[1] and page.evaluate(READ_TRENDS) == live.evaluate(READ_TRENDS)


def test_the_first_screen_says_what_to_fix(visit, report):
    page = visit(report)
    first, *others = (item.inner_text() for item in page.locator("#fix li:visible").all())
    assert re.search(r"(?is)no hot water.*The water was cold.*%.*No clear change.*−[23]\.\d", first)
    assert any(
        re.search(r"(?is)broken lift.*Spike, ended \d+ (May|Jun) 2025", one) for one in others
    )
    assert page.locator("#fix li:visible").last.bounding_box()["y"] < 600
    assert page.locator("#fix mark").first.inner_text() == "water was cold"
    assert "a kettle" in page.text_content("#requests") and "kettle" not in page.inner_text("#fix")
    assert page.text_content("#praise h3") == "kind staff"
    assert re.search(
        r"(?s)Quay.*More complaints about “slow wifi”", page.inner_text(".differences li")
    )
    assert "40 copies of another review" in page.inner_text("#left-out")
    assert "30 reviews with no date" in page.inner_text("#undated")


def test_every_count_opens_that_many_reviews(visit, report):
    page = visit(report, "since=2025-02-01")
    pairs = page.evaluate(
        """() => [...document.querySelectorAll("[data-show=count], [data-show=reviews]")].map(
          (link) => (link.click(), [link, document.querySelector("#reader-count b")].map(
            (one) => one.textContent.split(" ")[0])))"""
    )
    assert len(pairs) > 40 and all(shown == opened for shown, opened in pairs)


def test_reviews_are_whole_highlighted_and_never_cut_silently(visit, report, exported):
    page = visit(report)
    page.click("#fix h3 a")
    total = len(filter_export(exported, [("theme", "no hot water")]))
    assert page.inner_text("#listed") == f"Showing 30 of {total} reviews."
    page.click("#further")
    assert page.locator("#reviews > li").count() == 60
    assert set(page.locator("#reviews mark:not(.aside)").all_inner_texts()) == {"water was cold"}
    page.select_option("#order", "Lowest rated")
    facts, text = page.locator("#reviews > li").first.locator("p").all_text_contents()
    line = next(one for one in exported if facts.endswith(f"Review {int(one['review_number']):,}"))
    assert text == line["text"].replace("&amp;", "&").replace("<br>", "\n")
    assert "Rated 0 of 10" in facts and f"branch: {line['branch']}" in facts and "2025" in facts


def test_filters_combine_live_in_the_address_and_download(visit, report, exported):
    page = visit(report)
    page.click("#toggle")
    page.get_by_label("Topic", exact=True).select_option("bathroom")
    page.get_by_label("branch", exact=True).select_option("Hill")
    page.get_by_label("From", exact=True).fill("2025-06-01")
    page.get_by_label("Rated at most").select_option("7")
    filter = {"topic": "bathroom", "by.branch": "Hill", "since": "2025-06-01", "highest": "7"}
    expected = filter_export(exported, filter.items())
    page.click("nav >> text=Groups")
    assert page.url.endswith(f"#{urlencode(filter)}")
    page.reload()
    expect(page.locator("#total")).to_have_text(str(len(expected)))
    assert page.locator("#fix h3:visible").all_text_contents() == ["no hot water", "dirty shower"]
    with page.expect_download() as saved:
        page.click("#download-all")
    assert [line["review_number"] for line in read_csv(saved.value.path())] == list(expected)
    page.click("#clear")
    expect(page.locator("#total")).to_have_text("1,500")
    page.go_back()
    expect(page.locator("#total")).to_have_text(str(len(expected)))


def test_search_finds_whole_words_in_every_review(visit, tmp_path):
    texts = ["Bed bugs!", "BED-BUGS", "bed\nbugs", "The bed. Bugs", "seabed bugs", "bed bugsy"]
    texts += ["Un CAFÉ", "cafeteria", "房间很干净", "干燥", "v4.2 👍", "Straße"]
    page = visit(write(tmp_path, [make_row([], text) for text in texts * 2]))
    wanted = {"bed bugs": 2, "bugs": 5, "bug": 0, "bug*": 6, "cafe": 1, "cafe*, seabed": 3}
    for words, count in (wanted | {"干净": 1, "v4.2": 1, "👍": 1, "straße": 1, "(": 0}).items():
        page.fill("#filters input[type=search]", words)
        page.keyboard.press("Enter")
        assert page.inner_text("#matches").startswith(f"{2 * count} of 24 reviews match."), words
        assert page.locator("#reviews .found").count() == 2 * count
        page.keyboard.press("Escape")


def test_search_tells_of_matches_in_rows_that_were_left_out(visit, report):
    page = visit(report, "search=eau")
    assert page.inner_text("#matches").endswith("Of the rows that were left out, 1 matches.")
    page.click("#matches a")
    assert "Left out: in another language" in page.inner_text("#reviews")


def test_groups_sort_by_any_theme_with_small_ones_last(visit, report):
    page = visit(report)
    names = page.locator("#groups-1 tbody th")
    assert names.all_inner_texts() == ["Quay", "Hill", "Annexe (few reviews)"]
    page.click("#groups-1 th >> text=Any complaint")
    assert names.all_inner_texts()[:2] == ["Hill", "Quay"]
    page.select_option("#groups-1 select", "slow wifi")
    assert names.first.inner_text() == "Quay"
    assert page.inner_text("#groups-1 [aria-sort=descending]") == "slow wifi"
    page.locator("#groups-1 tbody tr").first.locator("a").nth(4).click()
    assert page.text_content("#reader-title") == "slow wifi" and "Quay" in page.inner_text(
        "#reader"
    )


def test_the_keyboard_opens_a_period_and_comes_back(visit, report, exported):
    page = visit(report)
    page.focus("#fix h3 a")
    page.keyboard.press("Enter")
    page.click(".units >> text=month")
    page.focus("#reader .plot")
    for key in ("Home", "ArrowRight"):
        page.keyboard.press(key)
    february = [("since", "2025-02-01"), ("until", "2025-02-28")]
    count = len(filter_export(exported, [("theme", "no hot water"), *february]))
    total = len(filter_export(exported, february))
    said = page.get_attribute("#reader .plot", "aria-valuetext")
    assert said.startswith(f"Feb 2025: {count} of {total} ")
    page.keyboard.press("Enter")
    assert page.inner_text("#reader-count b") == f"{count} reviews"
    page.keyboard.press("Escape")
    expect(page.locator("#fix h3 a").first).to_be_focused()
    assert "read" not in page.url.partition("#")[2]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_it_is_accessible_and_fits_the_screen(visit, report, require, scheme, width):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    require(axe.exists(), "`npm ci`")
    page = visit(report, "highest=9", width, color_scheme=scheme)
    page.evaluate(axe.read_text("utf-8") + "; 0")
    for control in ("#toggle", "#fix h3 a"):
        page.click(control)
        faults = page.evaluate("async () => (await axe.run()).violations")
        assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in faults]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_print_keeps_quotes_and_headings_and_says_what_it_cuts(visit, report):
    page = visit(report, color_scheme="dark")
    page.emulate_media(media="print")
    assert page.is_visible("#fix blockquote") and page.is_visible("#groups-1 th >> text=Rating")
    assert not page.is_visible("#toggle") and page.inner_text("#fix summary") == "1 more"
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 32, 41)"


def test_users_text_stays_text(visit, tmp_path):
    said = [("bed", "was awful", HOSTILE, f"={HOSTILE}", "negative", 0)]
    rows = [make_row(said, f"=1+1 {HOSTILE[23:]} ", **{HOSTILE: f'@"{HOSTILE}' + "x" * 80})]
    page = visit(write(tmp_path, rows, by=HOSTILE), urlencode({"search": HOSTILE}), 360)
    page.click("#clear")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert HOSTILE in page.inner_text("#groups-1") and HOSTILE in page.inner_text("#fix h3")
    page.click("#groups-1 tbody a")
    assert HOSTILE[HOSTILE.index("{{") :] in page.inner_text("#reviews .passage")
    assert page.title() != "run" and page.locator("script, svg").count() == 3
    with page.expect_download() as saved:
        page.click("#download")
    (line,) = read_csv(saved.value.path())
    assert [line[name][:2] for name in ("text", "complaints", HOSTILE)] == ["'=", "'=", "'@"]


def test_it_holds_no_unused_column_address_or_phone_number(visit, cli, tmp_path):
    secrets = ["private-name", "private-street", "private-id", "me@example.com", "900123"]
    text = "The bed was awful, write to me@example.com or ring 07700 900123."
    with Path("in.csv").open("w", newline="") as file:
        rows = [[*secrets[:2], f"{secrets[2]}{i}", "AB"[i % 2], text] for i in range(40)]
        csv.writer(file).writerows([["name", "address", "id", "branch", "text"], *rows])
    done = cli("analyze", "in.csv", "-o", "out.jsonl", "--report", "report.html", "-j", 1)
    assert "compares 'branch'" in done.err
    page = visit(tmp_path / "report.html", "read=")
    packs = re.findall(r'text/plain" id="\w+">([^<]*)', Path("report.html").read_text("utf-8"))
    unpack = (ROOT / "spacy_cnn/report/scripts/unpack.js").read_text("utf-8").replace("export ", "")
    script = f"(textContent) => {{ {unpack}; return unpack({{textContent}}).then(JSON.stringify) }}"
    held = page.content() + "".join(page.evaluate(script, pack) for pack in packs)
    assert '" awful"' in held and "write to •••" in page.inner_text("#reviews")
    assert not [secret for secret in [*secrets, "example"] if secret in held]


def test_a_large_file_keeps_exact_counts_and_states_its_sample(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "PAGE_BYTES", 0)
    monkeypatch.setattr(packing, "_LEAST_TEXT_BYTES", 5000)
    page = visit(write(tmp_path, make_rows(), by=["branch", "plan"]))
    page.evaluate(SHOW_EVERYTHING, urlencode(FILTERS[2]))
    check_figures(page.evaluate(READ_FIGURES), read_csv(tmp_path / "export.csv"), FILTERS[2])
    sample = int(re.search(r"sample of (\d+),", page.inner_text("#sample"))[1])
    assert 50 < sample < 1000
    page.click("#read")
    assert "holds the texts of a random" in page.inner_text("#reader-count")
    page.evaluate(SHOW_EVERYTHING, urlencode({"search": "the, bus, 😀"}))
    assert page.inner_text("#matches").startswith(f"{sample} of a random sample of {sample} ")


@pytest.mark.parametrize("rows", [[], [{"text": "", "aspects": []}]])
def test_no_reviews_still_make_a_report(visit, tmp_path, rows):
    page = visit(write(tmp_path, rows), "since=never&by.x=1&search=a&read=theme%3Dx")
    assert page.inner_text("#total") == "0"


def test_both_periods_and_both_means_are_given_though_nothing_is_sure(visit, tmp_path):
    rows = [make_row(SAID[:1] * (i < 10), date="2025-01-01", rating=5 - i % 2) for i in range(40)]
    rows += [make_row(SAID[:1] * (i < 15), date="2025-02-01", rating=4) for i in range(50)]
    page = visit(write(tmp_path, rows, datetime.date(2025, 2, 1)))
    sides = page.locator("#split .overall dd").all_inner_texts()
    assert sides == ["25% 10 of 40", "Rated 4.50", "30% 15 of 50", "Rated 4.00"]
    assert page.inner_text("#fix .cost").split("\n") == [
        "Rated 4.20 (all: 4.22)",
        "Cannot be told apart from other complaints or chance",
    ]


def test_complaints_with_no_theme_are_listed_apart_from_bare_verdicts(visit, tmp_path):
    rude = ("waiter", "was rude", None, None, "negative", 0)
    verdict = ("lot", "was awful", "overall", None, "negative", 0)
    rows = [make_row([rude], rating=1), make_row([verdict], rating=2), make_row([], rating=5)]
    page = visit(write(tmp_path, rows))
    assert page.locator("#sentences blockquote").all_inner_texts() == ["The waiter was rude."]
    assert page.inner_text("#unthemed") == "Complaints that fit no theme are in 1 review."
    assert page.inner_text("#unexplained").endswith("less, 1 names no particular problem.")
    page.evaluate(SHOW_EVERYTHING, "highest=1")
    assert page.inner_text("#unexplained").endswith("less, 0 name no particular problem.")
    page.evaluate(SHOW_EVERYTHING, "lowest=5")
    assert not page.locator("#unthemed:visible, #unexplained:visible, #sentences:visible").count()


def test_the_download_keeps_themes_apart_from_topics_and_has_no_other_label(visit, tmp_path):
    others = [("lot", "was bad", topic, None, "negative", 0) for topic in ("overall", None, "bar")]
    page = visit(write(tmp_path, [make_row([*others, SAID[0], SAID[8]])]), "read=")
    with page.expect_download() as saved:
        page.click("#download")
    (line,) = read_csv(saved.value.path())
    assert list(line.items())[-4:] == [
        ("complaints", "no hot water"),
        ("complaint_topics", "bar; bathroom"),
        ("praise", "kind staff"),
        ("praise_topics", "staff"),
    ]


def test_groups_compare_on_common_themes_once_each_and_in_sight_on_a_phone(visit, tmp_path):
    said = [("bed", "was bad", "bed", f"fault {i}", "negative", 0) for i in range(20)]
    rows = [make_row([*said[: i + 1], *SAID[8:9] * (i < 4)], shop="AB"[i % 2]) for i in range(30)]
    page = visit(write(tmp_path, rows, by="shop"), width=375)
    options = page.locator("#groups-1 option").all_text_contents()
    assert options == [*(f"fault {i}" for i in range(15)), "bed"]
    assert page.get_attribute("#groups-1 optgroup", "label") == "Complaints: the top 15 of 20"
    heads = page.locator("#groups-1 [data-subject]")
    first, second, third = heads.all_text_contents()
    page.select_option("#groups-1 select", second)
    assert heads.all_text_contents() == [second, first, third]
    box, frame = heads.first.bounding_box(), page.locator("#groups-1 .scroll").bounding_box()
    assert frame["x"] < box["x"] and box["x"] + box["width"] <= frame["x"] + frame["width"] + 1
    assert not heads.last.is_visible()


def test_yes_or_no_is_said_in_those_words(visit, tmp_path):
    no, yes = -1, 1
    rows = [make_row(SAID[:1], rating=no if i % 5 else yes, shop="A") for i in range(50)]
    rows += [make_row([], rating=yes if i % 10 else no, shop="B") for i in range(150)]
    path = write(tmp_path, rows, by="shop")
    static, page = visit(path, java_script_enabled=False), visit(path)
    for each in (static, page):
        assert each.inner_text(".totals").endswith("Say yes\n73%")
        assert each.inner_text("#fix .cost") == "−70 points\n20% say yes (all: 73%)"
    assert page.inner_text("#costs td:last-child") == "17.5"
    assert page.inner_text(".bands tbody").split() == ["Yes", "145", "No", "55"]
    assert page.inner_text("#unexplained").startswith("Of the 55 reviews that said no, 15 name")
    page.click("#toggle")
    page.get_by_label("Answer").select_option("No")
    page.click("#read")
    assert page.inner_text("#reader .chips") == "Said no"
    assert page.inner_text("#reader-count") == "55 reviews. 0% say yes."
    assert not re.search("Rated|Rating,|rated \\S+ or", page.inner_text("body"))
