"""Build the bundled model's corpora from the open sets and the model-made labels.

Usage: python recipes/prepare_bundle.py DATA OUTPUT
"""

import hashlib
import random
import re
import sys
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import spacy
import srsly
from raw_reviews import DOMAINS, column, read_domain, read_five_star
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_cnn.annotations import score_aspects
from spacy_cnn.corpora import Labelled, read_labelled, to_doc
from spacy_cnn.corpora.judgements import read_compact

LABELS = Path(__file__).parent / "labels"
HELD_OUT = ("lounges", "pet", "toy", "libraries", "museums", "tradespeople", "vets", "weddings")
"""Trades that training never sees, labelled or not. Each is split into development and test."""

RAW_WORDS = 3_600_000
SHARES = {"electronics": 3, "nhs": 3, "home": 2.5, "hotels": 2, "restaurants": 2}
SHARES |= {"grocery": 1.5, "pros_cons": 1.5, "cfpb": 1.2}
"""Each domain's weight in the raw text, where it is not 1. Small domains are used up."""

RELATED = {"semeval": ["mams/atsa/train.xml"]}
"""Marked much as we mark, and every sentence has terms of differing polarity."""

TEXT_ONLY = {
    "products": {"hu_liu": ["hu_liu/*_products/*.txt"], "m_absa": ["m_absa/phone/en/train.txt"]},
    "courses": {"m_absa": ["m_absa/coursera/en/train.txt"]},
    "services": {
        "tsa_md": ["tsa_md/TSA-MD.train.json"],
        "m_absa": ["m_absa/food/en/train.txt", "m_absa/hotel/en/train.txt"],
    },
}
"""Sets whose marks are too far from our convention to learn from."""

MEASURED = {
    "dmaste": ["dmaste/*/dev.txt", "dmaste/*/test.txt"],
    "semeval": [
        "semeval201[45]/*.xml",
        "semeval2016/en/*",
        "mams/atsa/val.xml",
        "mams/atsa/test.xml",
    ],
    "m_absa": ["m_absa/*/en/dev.txt", "m_absa/*/en/test.txt"],
    "tsa_md": ["tsa_md/TSA-MD.dev.json"],
}
"""No training text may share a sentence with these."""

MEASURED_COLUMNS = {
    "feedback/nhs/v6framework_230831.csv": "FFT answer",
    "feedback/cfpb/with_issues.csv": "Consumer complaint narrative",
    "feedback/apps/uber.csv": "content",
    "feedback/apps/threads.csv": "review_description",
}
"""Nor with these, and no training text may be one of theirs, however short."""

KINDS = Path(__file__).parents[1] / "benchmarks/cases/kinds.jsonl"


def read_sets(data: Path, sets: dict[str, list[str]]) -> list[Labelled]:
    """Read every file that the patterns match."""
    paths = [
        (path, format)
        for format, patterns in sets.items()
        for pattern in patterns
        for path in sorted((data / "absa").glob(pattern))
    ]
    return [record for path, format in paths for record in read_labelled(path, format)]


def read_model_labelled(reviews: dict[str, list[str]], name: str) -> Iterator[tuple[str, Labelled]]:
    """Yield each domain and labelled text. Passages are stored as a review's hash and offsets."""
    by_hash = {
        hashlib.sha1(text.encode()).hexdigest()[:12]: text
        for texts in reviews.values()
        for text in texts
    }
    for row in srsly.read_jsonl(LABELS / f"{name}.jsonl"):
        text = row.get("text") or by_hash[row["review"]][row["start"] : row["end"]]
        yield row["domain"], read_compact(text, row["judgements"])


def bare(text: str) -> str:
    """Return a text's letters and digits in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).lower())


def sentence_keys(text: str) -> set[str]:
    """Return the text and its sentences, bare, less stock phrases."""
    keys = map(bare, (text, *re.split(r"[.!?\n]+", text)))
    return {key for key in keys if len(key) >= 25}


def interleave(reviews: dict[str, list[str]]) -> list[str]:
    """Draw from every domain in turn, up to `RAW_WORDS`, so that no large one drowns the rest."""
    rng, queue = random.Random(0), []
    for domain, texts in reviews.items():
        drawn = 0
        for text in rng.sample(texts, len(texts)):
            drawn += len(text.split()) / SHARES.get(domain, 1)
            queue.append((drawn, text))
    texts = [text for _, text in sorted(queue)]
    return texts[: bisect(list(accumulate(len(text.split()) for text in texts)), RAW_WORDS)]


def without_conflict(record: Labelled) -> Labelled:
    """Leave the polarity of mixed terms unknown, since the model has three classes."""
    return record._replace(
        judgements=[
            mark._replace(polarity=mark.polarity.replace("conflict", ""))
            for mark in record.judgements
        ]
    )


def write_docs(path: Path, records: Iterable[tuple[str, Labelled]]) -> None:
    """Write labelled texts, each with its trade, as a .spacy file."""
    nlp, docs = spacy.blank("en"), DocBin(store_user_data=True)
    for trade, record in records:
        doc = to_doc(nlp, without_conflict(record))
        doc.user_data["trade"] = trade
        docs.add(doc)
    path.parent.mkdir(parents=True, exist_ok=True)
    docs.to_disk(path)
    print(f"{path}: {len(docs)} docs, {sum(map(len, docs.tokens))} tokens")


def compare_labellings(first: Iterable[Labelled], second: Iterable[Labelled]) -> None:
    """Print how well two independent labellings agree on the texts that both have."""
    nlp, by_text = spacy.blank("en"), {record.text: record for record in first}
    examples = [
        Example(to_doc(nlp, record), to_doc(nlp, by_text[record.text]))
        for record in second
        if record.text in by_text
    ]
    scores = score_aspects(examples)
    same = sum(eg.predicted._.aspect_verdict == eg.reference._.aspect_verdict for eg in examples)
    print(
        f"Labelled twice: {len(examples)} texts, the same verdict on {same}, opinion F1 "
        f"{scores['aspects_polar_f']:.3f}, opinion spans {scores['spans_opinions_f']:.3f}"
    )


def main(data: Path, output: Path) -> None:
    """Write the train, dev, test and related .spacy files, and raw.jsonl."""
    reviews = {domain: read_domain(data, domain) for domain in DOMAINS}
    general = [
        row for name in ("passages", "written") for row in read_model_labelled(reviews, name)
    ]
    harder = (
        row for name in ("contrasts", "doubtful") for row in read_model_labelled(reviews, name)
    )
    labelled = [*general, *harder]
    compare_labellings(
        (record for _, record in labelled),
        (record for _, record in read_model_labelled(reviews, "relabelled")),
    )
    held_out = [(domain, record) for domain, record in labelled if domain in HELD_OUT]
    whole_texts = [row["text"] for row in srsly.read_jsonl(KINDS)]
    whole_texts += [
        text for file, name in MEASURED_COLUMNS.items() for text in column(name)(data / file)
    ]
    measured = [*whole_texts, *(record.text for record in read_sets(data, MEASURED))]
    measured += [record.text for _, record in held_out]
    reserved = set().union(*map(sentence_keys, measured))
    reserved_texts = set(map(bare, whole_texts)) - {""}

    def is_free(text: str) -> bool:
        return bare(text) not in reserved_texts and reserved.isdisjoint(sentence_keys(text))

    def for_training(rows: Iterable[tuple[str, Labelled]]) -> Iterator[tuple[str, Labelled]]:
        return (row for row in rows if row[0] not in HELD_OUT and is_free(row[1].text))

    write_docs(output / "dev.spacy", held_out[::2])
    write_docs(output / "test.spacy", held_out[1::2])
    write_docs(output / "train.spacy", for_training(labelled))
    # The teacher's first pass. Its second, over the training set, adds the hard cases.
    related = [("mams", record) for record in read_sets(data, RELATED)]
    write_docs(output / "related.spacy", for_training([*related, *general]))
    reviews |= {
        domain: [record.text for record in read_sets(data, sets)]
        for domain, sets in TEXT_ONLY.items()
    }
    reviews["hotels"] = [
        text for text in reviews["hotels"] if re.search(r"\b(the|and)\b", text) or len(text) < 60
    ]
    # Most of Amazon's reviews only praise, which the student learns soonest.
    skipped = {text for i, text in enumerate(sorted(read_five_star(data))) if i % 3}
    texts = interleave(
        {
            domain: [text for text in texts if text not in skipped and is_free(text)]
            for domain, texts in reviews.items()
            if domain not in HELD_OUT
        }
    )
    written = (LABELS / "unlabelled.txt").read_text("utf-8").splitlines()
    texts += filter(is_free, (line.replace("\\n", "\n") for line in written))
    srsly.write_jsonl(output / "raw.jsonl", ({"text": text} for text in texts))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
