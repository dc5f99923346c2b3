"""Score the bundled model, or its teacher, on sets that neither was trained on.

Usage: python benchmarks/accuracy.py DATA [--teacher CORPUS CACHE] [--cases FILE]

CORPUS and CACHE are the folders corpus/bundle and training/bundle/cache of the bundle workflow.
"""

import argparse
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import srsly
from common import SEMEVAL_2014, headline, load_bundled, load_teacher, read_gold, show, to_examples
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from spacy_cnn.annotations import NEUTRAL, score_aspects

SETS = {
    **{f"SemEval-2014 {name}": files[1] for name, files in SEMEVAL_2014.items()},
    "SemEval-2015 hotels": "semeval2015/ABSA15_Hotels_Test.xml",
    "SemEval-2016 restaurants": "semeval2016/en/EN_REST_SB1_TEST.xml.gold",
}
DMASTE_TEST_ONLY = ("book", "grocery", "pet", "toy")

Predict = Callable[[Sequence[Example]], Sequence[Example]]


def make_predictor(nlp: Language, teacher: Sequence[Path] | None) -> Predict:
    """Return a function that annotates examples in place."""
    pipe = nlp.get_pipe("cnn_aspect")
    find = load_teacher(*teacher)[1] if teacher else None

    def predict(examples: Sequence[Example]) -> Sequence[Example]:
        docs = [example.predicted for example in examples]
        pipe.set_annotations(docs, find([doc.text for doc in docs]) if find else pipe.predict(docs))
        return examples

    return predict


def join_reviews(nlp: Language, path: Path, examples: Sequence[Example]) -> list[Example]:
    """Put SemEval's sentences back into their reviews."""
    reviews = ElementTree.parse(path).iter("Review")
    review_of_text = {
        text.text: i for i, review in enumerate(reviews) for text in review.iter("text")
    }
    groups = groupby(
        (example.reference for example in examples), lambda doc: review_of_text[doc.text]
    )
    docs = [Doc.from_docs(list(group)) for _, group in groups]
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def score_opinions(examples: Sequence[Example]) -> dict[str, float]:
    """Score opinion spans and their polarity: all, those with a term, and those without."""

    def kinds(doc: Doc) -> dict[str, set]:
        every = {(span.start_char, span.end_char, span.label_) for span in doc.spans["opinions"]}
        starts = {o.start_char for span in doc.spans["aspects"] for o in span._.aspect.opinions}
        linked = {opinion for opinion in every if opinion[0] in starts}
        return {"all": every, "with a term": linked, "without": every - linked}

    scores = {kind: PRFScore() for kind in kinds(examples[0].reference)}
    for example in examples:
        predicted, gold = kinds(example.predicted), kinds(example.reference)
        for kind, score in scores.items():
            score.score_set(predicted[kind], gold[kind])
    return {kind: score.fscore for kind, score in scores.items()}


def check_cases(nlp: Language, predict: Predict, path: Path) -> None:
    """Count the sentences whose positive and negative aspects are all right, with none extra."""
    cases, right = list(srsly.read_jsonl(path)), 0
    for case in cases:
        (example,) = predict([Example(nlp.make_doc(case["text"]), nlp.make_doc(case["text"]))])
        found = [(span.text, span.label_) for span in example.predicted.spans["aspects"]]
        gold = [(aspect["text"], aspect["polarity"]) for aspect in case["aspects"]]
        found, gold = (
            sorted(term for term in side if term[1] != NEUTRAL) for side in (found, gold)
        )
        right += found == gold
    print(f"Cases: {right} of {len(cases)}")


def main(data: Path, teacher: Sequence[Path] | None, cases: Path | None) -> None:
    """Print a row for each set."""
    nlp = load_bundled()
    predict = make_predictor(nlp, teacher)
    for name, file in SETS.items():
        examples = predict(to_examples(nlp, read_gold(data, file)))
        show(name, headline(score_aspects(examples)))
        if "2014" not in name:
            reviews = predict(join_reviews(nlp, data / "absa" / file, examples))
            show(f"{name}, whole reviews", headline(score_aspects(reviews)))
    files = [f"dmaste/{domain}/test.txt" for domain in DMASTE_TEST_ONLY]
    records = [record for file in files for record in read_gold(data, file, "dmaste")]
    show("DMASTE opinion spans, F1", score_opinions(predict(to_examples(nlp, records))))
    if cases:
        check_cases(nlp, predict, cases)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--teacher", type=Path, nargs=2)
    parser.add_argument("--cases", type=Path, help="JSON Lines of text and aspects.")
    main(**vars(parser.parse_args()))
