"""Measure whether the bundled model, or its teacher, hears the complaints in all kinds of feedback.

Usage: python benchmarks/feedback.py DATA CORPUS [--dev] [--model PIPELINE | --teacher CACHE]

CORPUS and CACHE are the folders corpus/bundle and training/bundle/cache of the bundle workflow.
Choose designs with --dev, which reads none of the test sets.
"""

import argparse
import csv
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mean

import spacy
import srsly
from common import headline, load_bundled, load_teacher, show
from spacy.language import Language
from spacy.training import Corpus, Example

from spacy_cnn.annotations import NEUTRAL, Annotation, AspectMark, score_aspects

KINDS = Path(__file__).parent / "cases/kinds.jsonl"

TYPING = {
    "capitals": str.upper,
    "lower case": str.lower,
    "title case": str.title,
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "acute accents": lambda text: text.replace("'", "´"),
    "backticks": lambda text: text.replace("'", "`"),
    "no apostrophes": lambda text: text.replace("'", ""),
    "mojibake": lambda text: text.replace("'", "â€™"),
    "no space after punctuation": lambda text: re.sub(r"([.,!?;]) (?=[^\W\d])", r"\1", text),
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "no last full stop": lambda text: text.removesuffix("."),
}

Find = Callable[[Sequence[str]], Sequence[Annotation]]


def complains(annotation: Annotation) -> bool:
    """Tell whether a text has a negative aspect or opinion."""
    marks = (*annotation.aspects, *(annotation.opinions or ()))
    return any(mark.polarity == "negative" for mark in marks)


def read_table(path: Path) -> list[dict[str, str]]:
    """Read a CSV file."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file))


def read_rated(data: Path, *, dev: bool) -> dict[str, list[str]]:
    """Return texts by how their writers felt, which the sets' makers recorded."""

    def pick(file: str, text: str, rating: str, values: Iterable[int], words: int) -> list[str]:
        wanted = {spelling for value in values for spelling in (str(value), f"{value}.0")}
        rows = read_table(data / "feedback" / file)
        texts = [row[text] for row in rows if row[rating] in wanted]
        texts = [text for text in texts if len(text.split()) >= words]
        return random.Random(0).sample(texts, min(len(texts), 1500)) if dev else texts

    if dev:  # The student read these NHS answers, most without gold labels.
        nhs = ("nhs/text_data.csv", "feedback", "criticality")
        apps = ("apps/threads.csv", "review_description", "rating")
        unhappy, happy = range(-5, 0), range(1, 6)
    else:
        nhs = ("nhs/v6framework_230831.csv", "FFT answer", "Comment sentiment")
        apps = ("apps/uber.csv", "content", "score")
        unhappy, happy = range(4, 6), range(1, 3)
    return {
        "NHS unhappy": pick(*nhs, unhappy, 1),
        "NHS happy": pick(*nhs, happy, 1),
        "app 1-2 stars": pick(*apps, (1, 2), 6),
        "app 5 stars": pick(*apps, (5,), 6),
    }


def score_kinds(find: Find, cases: list[dict]) -> None:
    """Print how often a complaint is heard if and only if there is one, and requests marked."""
    right, requests = defaultdict(list), defaultdict(list)
    for case, found in zip(cases, find([case["text"] for case in cases]), strict=True):
        right[case["kind"]].append(complains(found) == (case["answer"] != "none"))
        requests[case["answer"]].append(any(mark.is_request for mark in found.opinions or ()))
    show("Sentences of each kind, right", {kind: mean(hits) for kind, hits in right.items()})
    show("All kinds", {"right": mean(hit for hits in right.values() for hit in hits)})
    show("Marked as a request", {answer: mean(marked) for answer, marked in requests.items()})


def score_comparisons(nlp: Language, find: Find, cases: list[dict]) -> None:
    """Print how often the better of two names has the higher polarity. A missing one is neutral."""
    texts = [case["text"] for case in cases]
    names = [
        [
            AspectMark(
                *re.search(rf"(?<!\w){re.escape(case[side])}(?!\w)", case["text"]).span(), ""
            )
            for side in ("better", "worse")
        ]
        for case in cases
    ]

    def rank(name: AspectMark, found: Annotation) -> int:
        touching = (a for a in found.aspects if a.start < name.end and name.start < a.end)
        return {"positive": 1, "negative": -1}.get(next(touching, name).polarity, 0)

    pipe = nlp.get_pipe("cnn_aspect")
    given = pipe.classify(map(nlp.make_doc, texts), [sorted(pair) for pair in names])
    for title, annotations in (("given", given), ("found", find(texts))):
        ranks = [
            (rank(better, found), rank(worse, found))
            for (better, worse), found in zip(names, annotations, strict=True)
        ]
        scores = {
            "in order": mean(better > worse for better, worse in ranks),
            "positive and negative": mean(pair == (1, -1) for pair in ranks),
        }
        show(f"Compared names, {title}", scores)


def score_typing(nlp: Language, texts: Sequence[str]) -> None:
    """Print the share of judgements that `nlp()` finds again, in the texts that a change alters."""

    def judgements(text: str) -> set[tuple[str, str, str]]:
        doc = nlp(text)
        return {
            (key, re.sub(r"â€™|[\W_]", "", span.text.lower()), span.label_)
            for key in ("aspects", "opinions")
            for span in doc.spans[key]
            if span.label_ != NEUTRAL
        }

    plain = {text: judgements(text) for text in texts}
    for name, change in TYPING.items():
        pairs = [(plain[t], judgements(change(t))) for t in texts if change(t) != t]
        kept = sum(len(before & after) for before, after in pairs)
        show(f"Typing: {name}", {"survive": kept / sum(len(before) for before, _ in pairs)})


def score_trades(nlp: Language, find: Find, examples: list[Example]) -> None:
    """Print the scores on the model-labelled texts of trades that training never saw."""
    docs = [example.predicted for example in examples]
    nlp.get_pipe("cnn_aspect").set_annotations(docs, find([doc.text for doc in docs]))
    by_trade = defaultdict(list)
    for example in examples:
        by_trade[example.reference.user_data["trade"]].append(example)
    for trade, part in (*sorted(by_trade.items()), ("all held-out trades", examples)):
        scores = score_aspects(part)
        verdicts = [eg.predicted._.aspect_verdict == eg.reference._.aspect_verdict for eg in part]
        more = {"opinion spans": scores["spans_opinions_f"], "their ECE": scores["opinions_ece"]}
        show(f"{trade} ({len(part)})", {**headline(scores), **more, "verdict": mean(verdicts)})


def main(data: Path, corpus: Path, dev: bool, model: Path | None, teacher: Path | None) -> None:
    """Print every score."""
    nlp = spacy.load(model) if model else load_bundled()
    split = "dev" if dev else "test"

    def find(texts: Sequence[str]) -> Sequence[Annotation]:
        return nlp.get_pipe("cnn_aspect").predict(map(nlp.make_doc, texts))

    if teacher:
        nlp, find = load_teacher(corpus, teacher)
    rated = read_rated(data, dev=dev)
    show("With a complaint", {key: mean(map(complains, find(rated[key]))) for key in rated})
    cases = [case for case in srsly.read_jsonl(KINDS) if case["split"] == split]
    score_kinds(find, [case for case in cases if case["kind"] != "comparison"])
    score_comparisons(nlp, find, [case for case in cases if case["kind"] == "comparison"])
    examples = list(Corpus(corpus / f"{split}.spacy")(nlp))
    score_trades(nlp, find, examples)
    if not teacher:
        score_typing(nlp, [example.text for example in examples])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--teacher", type=Path)
    main(**vars(parser.parse_args()))
