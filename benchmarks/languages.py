"""Score the bundled models language by language, and the routing of a mixed file.

Usage: python benchmarks/languages.py DATA [--dev] [LANGUAGE ...]

Choose designs with --dev, which reads SemEval's training sets and the other half of the rest.
"""

import argparse
import csv
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import spacy
from common import headline, read_gold, show, to_examples
from spacy.language import Language

from spacy_cnn.annotations.aspects import MIXED, NEGATIVE, POSITIVE
from spacy_cnn.bundles import BUNDLES
from spacy_cnn.corpora import Labelled
from spacy_cnn.reviews import Analyzer
from spacy_cnn.reviews.boilerplate import sample_texts
from spacy_cnn.reviews.placeholders import NO_ANSWER

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from prepare_bundle import HELD_OUT, read_model_labelled
from raw_reviews import amazon_text, column

SEMEVAL = {
    "es": ("SemEval-2016ABSA Restaurants-Spanish_Train_Subtask1.xml", "SP_REST_SB1_TEST.xml.gold"),
    "en": ("ABSA16_Restaurants_Train_SB1_v2.xml", "EN_REST_SB1_TEST.xml.gold"),
    "fr": ("restaurants_french_train.xml", "FR_REST_SB1_TEST.xml.gold"),
    "nl": ("restaurants_dutch_train.xml", "DU_REST_SB1_TEST.xml.gold"),
}
CHINESE = {
    "waimai_10k": "classification/waimai_10k/waimai_10k.csv",
    "chnsenticorp": "classification/chnsenticorp/ChnSentiCorp_htl_all.csv",
}
REVIEWS_A_CLASS = 1000
JOINED_REVIEWS = 300

Rated = list[tuple[str, str]]
"""Texts, each with its writer's polarity."""


def read_held_out(language: str, *, dev: bool) -> list[Labelled]:
    """Return half of the model-written texts of the trades that training never sees."""
    rows = read_model_labelled({}, "written" if language == "en" else f"{language}/written")
    return [record for trade, record in rows if trade in HELD_OUT][not dev :: 2]


def rate_reviews(reviews: Iterable[tuple[str, Iterable[str | None]]]) -> Rated:
    """Return the reviews with one-sided labels, and as mixed those with a third on each side."""
    rated = []
    for text, polarities in reviews:
        counts = Counter(polarities)
        sides = counts[POSITIVE], counts[NEGATIVE]
        if counts.keys() in ({POSITIVE}, {NEGATIVE}):
            rated.append((text, *counts))
        elif 3 * min(sides) >= sum(sides) > 0:
            rated.append((text, MIXED))
    return rated


def read_restaurants(path: Path) -> Rated:
    """Return SemEval's reviews."""
    return rate_reviews(
        (
            " ".join(text.text or "" for text in review.iter("text")),
            (opinion.get("polarity") for opinion in review.iter("Opinion")),
        )
        for review in ElementTree.parse(path).iter("Review")
    )


def read_hotels(path: Path) -> Rated:
    """Return ABSAPT's Portuguese reviews."""
    names, polarities = {"-1": NEGATIVE, "0": None, "1": POSITIVE}, defaultdict(list)
    with path.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter=";"):
            polarities[row["texto"]].append(names[row["polarity"]])
    return rate_reviews(polarities.items())


def add_joined(rated: Rated) -> Rated:
    """Add, as mixed, happy reviews each joined to the unhappy one that is nearest in length."""
    happy, unhappy = (sample_class(rated, polarity) for polarity in (POSITIVE, NEGATIVE))
    pairs = (
        (text, min(unhappy, key=lambda other: abs(len(other) - len(text))))
        for text in happy[:JOINED_REVIEWS]
    )
    return [*rated, *(("\n".join(pair), MIXED) for pair in pairs)]


def sample_class(rated: Rated, polarity: str) -> list[str]:
    """Return a fixed sample of the texts that have one polarity."""
    texts = [text for text, rating in rated if rating == polarity and text.strip()]
    return random.Random(0).sample(texts, min(len(texts), REVIEWS_A_CLASS))


def read_rated(data: Path, language: str, *, dev: bool) -> Iterator[tuple[str, Rated]]:
    """Yield each set of a language's happy, unhappy and two-sided reviews, none trained on."""
    half = slice(int(dev), None, 2)
    if language in SEMEVAL:
        file = data / "absa/semeval2016" / language / SEMEVAL[language][not dev]
        yield "restaurant reviews", read_restaurants(file)
    if language == "pt":
        yield "hotel reviews", read_hotels(data / "absa/absapt2024/train2024.csv")[half]
    if language == "it":  # No real Italian reviews are at hand.
        records = read_held_out(language, dev=dev)
        texts = ((r.text, (mark.polarity for mark in r.judgements)) for r in records)
        yield "model-written texts", rate_reviews(texts)
    if language == "en":
        stars = {"1": NEGATIVE, "3": MIXED, "5": POSITIVE}
        paths = (data / f"reviews/dmaste_amazon/{trade}.txt" for trade in ("pet", "toy"))
        lines = [line for path in paths for line in path.read_text("utf-8").split("\n")][half]
        yield "Amazon reviews", [(amazon_text(x), stars[x[0]]) for x in lines if x[:1] in stars]
    files = sorted((data / "feedback/webis_cls" / language).glob("*.test.review"))
    items = [item for file in files for item in ElementTree.parse(file).iter("item")][half]
    stars = {"1.0": NEGATIVE, "5.0": POSITIVE}
    items = [item for item in items if item.findtext("rating") in stars]
    for name, field in (("Amazon titles", "summary"), ("Amazon reviews", "text")) if items else ():
        rated = [(item.findtext(field, ""), stars[item.findtext("rating")]) for item in items]
        yield name, add_joined(rated) if field == "text" else rated
    for name, file in CHINESE.items() if language == "zh" else ():
        with (data / file).open(encoding="utf-8", newline="") as lines:
            rows = list(csv.DictReader(lines))[half]
        rated = [(row["review"], (NEGATIVE, POSITIVE)[int(row["label"])]) for row in rows]
        yield name, add_joined(rated)


def score_verdicts(nlp: Language, rated: Rated) -> dict[str, float | None]:
    """Return the shares of each kind of verdict, with happy and unhappy reviews weighted alike.

    Last comes the share of the two-sided reviews that are called mixed.
    """

    def judge(polarity: str) -> list[str]:
        results = Analyzer(nlp, language=nlp.lang)(sample_class(rated, polarity))
        return [result["verdict"] for result in results]

    shares = dict.fromkeys(("right", "mixed", "neutral", "opposite"), 0.0)
    for polarity, opposite in ((POSITIVE, NEGATIVE), (NEGATIVE, POSITIVE)):
        names, verdicts = {polarity: "right", opposite: "opposite", MIXED: "mixed"}, judge(polarity)
        for verdict in verdicts:
            shares[names.get(verdict, "neutral")] += 0.5 / len(verdicts)
    hits = [verdict == MIXED for verdict in judge(MIXED)]
    return {**shares, f"two-sided ({len(hits)})": mean(hits) if hits else None}


def score_language(nlp: Language, data: Path, *, dev: bool) -> None:
    """Print a row for each of a language's sets."""
    sets = {"held-out trades": read_held_out(nlp.lang, dev=dev)}
    if nlp.lang in SEMEVAL:
        sets["SemEval-2016"] = read_gold(
            data, f"semeval2016/{nlp.lang}/{SEMEVAL[nlp.lang][not dev]}"
        )
    for name, records in sets.items():
        show(f"{nlp.lang}, {name}", headline(nlp.evaluate(to_examples(nlp, records))))
    for name, rated in read_rated(data, nlp.lang, dev=dev):
        show(f"{nlp.lang}, {name}", score_verdicts(nlp, rated))


def score_routing(data: Path, *, dev: bool) -> None:
    """Print the share of a mixed file's reviews that go to their language, or are rightly skipped.

    The file has 400 model-written texts of each bundled language's held-out trades, and as many of
    M-ABSA's Portuguese hotel sentences. Then comes an English file of real app reviews.
    """
    texts = {}
    for language in BUNDLES:
        texts[language] = [record.text for record in read_held_out(language, dev=dev)]
    hotels = data / "absa/m_absa/hotel/pt" / ("dev.txt" if dev else "test.txt")
    texts["pt"] = [line.partition("####")[0] for line in hotels.read_text("utf-8").splitlines()]
    mixed = [(text, language) for language, found in texts.items() for text in found[:400]]
    file, name = ("threads.csv", "review_description") if dev else ("uber.csv", "content")
    english = [(text, "en") for text in list(column(name)(data / "feedback/apps" / file))[:5000]]
    for title, pairs in (("mixed file", mixed), ("app reviews, kept as English", english)):
        analyzer, hits = Analyzer(), defaultdict(list)
        analyzer.expect(sample_texts(text for text, _ in pairs))
        for (text, language), result in zip(
            pairs, analyzer(text for text, _ in pairs), strict=True
        ):
            if result.get("skipped") != NO_ANSWER:
                words = len(text) / 2 if language == "zh" else len(text.split())
                size = "five words or more" if words >= 5 else "fewer"
                hits[size].append(result["language"] == (language if language in BUNDLES else None))
        show(title, {size: mean(found) for size, found in hits.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("languages", nargs="*", default=list(BUNDLES))
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_intermixed_args()
    for code in arguments.languages:
        pipeline = spacy.blank(code)
        pipeline.add_pipe("cnn_aspect")
        score_language(pipeline, arguments.data, dev=arguments.dev)
    score_routing(arguments.data, dev=arguments.dev)
