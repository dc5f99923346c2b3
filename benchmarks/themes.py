"""Measure topics and themes against other people's categories.

Usage: python benchmarks/themes.py DATA [--dev]

Choose designs with --dev, which reads none of the test sets.
"""

import argparse
import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import spacy
from common import load_bundled, show

from spacy_cnn.models.embedding.translated_encoder import load_encoder
from spacy_cnn.reviews import analyze
from spacy_cnn.themes import OVERALL, find_themes

sys.path.append(str(Path(__file__).parents[1] / "recipes"))

from catalogue_of_themes import COMPLAINT, VAGUE, read_catalogue
from raw_reviews import read_domain

CATCH_ALLS = {
    "Not assigned",
    "Labelling not possible",
    "Negative experience & dissatisfaction",
    "Positive experience & gratitude",
}
GROUPS = 20
NAMED = {
    ("ABSA16_Laptops_Train_SB1_v2.xml", "EN_LAPT_SB1_TEST_.xml.gold"): {
        "battery": "BATTERY",
        "screen": "DISPLAY",
        "keyboard": "KEYBOARD",
        "mouse": "MOUSE",
        "customer support": "SUPPORT",
        "price": "PRICE",
    },
    ("ABSA16_Restaurants_Train_SB1_v2.xml", "EN_REST_SB1_TEST.xml.gold"): {
        "food": "FOOD",
        "drinks": "DRINKS",
        "service": "SERVICE",
        "atmosphere": "AMBIENCE",
    },
}
"""Each topic's name, with the entity or attribute that SemEval-2016 has for it."""


def read_nhs(data: Path, *, dev: bool) -> tuple[list[str], dict[int, set[str]]]:
    """Return the answers, and the categories of each unhappy one that has any."""
    path = data / "feedback/nhs" / ("text_data.csv" if dev else "v6framework_230831.csv")
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = list(csv.DictReader(file))
    if dev:
        unhappy = (pair for pair in enumerate(rows) if pair[1]["criticality"].startswith("-"))
        return [row["feedback"] for row in rows], {i: {row["subcategory"]} for i, row in unhappy}
    names = set(list(rows[0])[list(rows[0]).index("Not assigned") :]) - CATCH_ALLS
    categories = {
        i: {name for name in names if row[name] in ("1", "1.0")}
        for i, row in enumerate(rows)
        if row["Comment sentiment"] in ("4", "5", "4.0", "5.0")
    }
    return [row["FFT answer"] for row in rows], {i: c for i, c in categories.items() if c}


def measure_agreement(groups: dict[int, set[str]], categories: dict[int, set[str]]) -> float:
    """Name the commonest groups after their commonest category, and score each answer's names."""
    members = defaultdict(list)
    for i in categories:
        for group in groups[i]:
            members[group].append(i)
    name_of = {
        group: Counter(c for i in members[group] for c in sorted(categories[i])).most_common()[0][0]
        for group in sorted(members, key=lambda group: (-len(members[group]), group))[:GROUPS]
    }
    names = {i: {name_of[group] for group in groups[i] if group in name_of} for i in categories}
    return mean(len(names[i] & categories[i]) / max(len(names[i]), 1) for i in categories)


def score_nhs(data: Path, *, dev: bool) -> None:
    """Print how well the complaints' groups agree with the categories of the set's makers."""
    texts, categories = read_nhs(data, dev=dev)
    judgements = analyze(texts).judgements.to_pylist()
    for level in ("topic", "theme"):
        groups = defaultdict(set)
        for row in judgements:
            if row["polarity"] == "negative" and row[level] not in (None, OVERALL):
                groups[row["review_number"] - 1].add(row[level])
        scores = {
            "agreement": measure_agreement(groups, categories),
            "have one": mean(bool(groups[i]) for i in categories),
        }
        show(f"NHS {level}s, {len(categories)} answers", scores)


def score_named_topics(data: Path, *, dev: bool) -> None:
    """Print whether sentences judge a topic, when it is the only one and has only its name."""
    precisions, recalls, finder = [], [], load_bundled()
    for files, topics in NAMED.items():
        tree = ElementTree.parse(data / "absa/semeval2016/en" / files[not dev])
        sentences = [s for s in tree.iter("sentence") if not s.get("OutOfScope")]
        docs = list(finder.pipe(sentence.findtext("text", "") for sentence in sentences))
        for name, part in topics.items():
            sorter = spacy.blank("en").add_pipe("cnn_aspect_topics", config={"topics": {name: []}})
            found = [
                doc._.aspect_topics[name] in ("positive", "negative", "mixed")
                for doc in sorter.pipe(docs)
            ]
            gold = [
                any(
                    part in opinion.attrib["category"].split("#")
                    and opinion.attrib["polarity"] != "neutral"
                    for opinion in sentence.iter("Opinion")
                )
                for sentence in sentences
            ]
            hits = sum(a and b for a, b in zip(found, gold, strict=True))
            precisions.append(hits / max(sum(found), 1))
            recalls.append(hits / sum(gold))
            show(f"{name} ({sum(gold)})", {"precision": precisions[-1], "recall": recalls[-1]})
    show("Mean of the named topics", {"precision": mean(precisions), "recall": mean(recalls)})


def b_cubed(found: Sequence[object], gold: Sequence[object]) -> tuple[float, float]:
    """Return the mean precision and recall of each item's group (Bagga and Baldwin, 1998)."""
    pairs = list(zip(found, gold, strict=True))
    both, sizes, gold_sizes = Counter(pairs), Counter(found), Counter(gold)
    return (
        mean(both[pair] / sizes[pair[0]] for pair in pairs),
        mean(both[pair] / gold_sizes[pair[1]] for pair in pairs),
    )


def read_reviews(data: Path, trade: str) -> list[str]:
    """Return the reviews that the sorted clauses of a trade refer to."""
    if trade == "uber":
        with (data / "feedback/apps/uber.csv").open(encoding="utf-8") as file:
            return [row["content"] for row in csv.DictReader(file)]
    return read_domain(data, trade)


def score_sorted_clauses(data: Path) -> None:
    """Print how well model-labelled complaints are grouped. The encoder learnt none of them."""
    rows, encoder = [], load_encoder({"en": 1})
    path = Path(__file__).parent / "cases/sorted_clauses.txt"
    for phrases in read_catalogue(path, partial(read_reviews, data)).values():
        remarks = [phrase.remark for phrase in phrases if phrase.remark]
        assigned = find_themes(remarks, encoder).assign(remarks)
        pairs = list(zip((phrase for phrase in phrases if phrase.remark), assigned, strict=True))
        specific = [(phrase, found) for phrase, found in pairs if phrase.kind == COMPLAINT]
        themes = [found.theme or phrase for phrase, found in specific]
        rows.append(
            (
                *b_cubed(themes, [phrase.theme for phrase, _ in specific]),
                mean(found.theme is not None for _, found in specific),
                mean(found.theme is None for phrase, found in pairs if phrase.kind == VAGUE),
            )
        )
    names = ("precision", "recall", "specific with a theme", "vague with none")
    show("Sorted clauses", dict(zip(names, map(mean, zip(*rows, strict=True)), strict=True)))


def main(data: Path, dev: bool) -> None:
    """Print every score."""
    if dev:
        score_sorted_clauses(data)
    score_named_topics(data, dev=dev)
    score_nhs(data, dev=dev)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dev", action="store_true")
    main(**vars(parser.parse_args()))
