"""Time the answer ranker against a cross-encoder, and search against BM25, on one thread.

Usage: python benchmarks/retrieval.py DATA OUTPUT

OUTPUT is that of matching.py. Both rankers go from a question's raw texts to scores, on WikiQA's
test set. The collection is 100,000 sentences of reviews, and its queries are phrases of others.
BM25 is the bm25s library's own search, with its tokenizer and our stemmer. Memory is the peak
of a `spacy-cnn search` process.
"""

import runs  # isort: skip  # noqa: F401  (it sets one thread before anything else loads)

import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import mean
from time import process_time, sleep

import bm25s
import psutil
import spacy
import srsly
import Stemmer
import torch
from common import read_reviews
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_cnn.annotations.relevance import get_candidates, score_rankings
from spacy_cnn.corpora import make_pair_corpus
from spacy_cnn.retrieval import Index, find_ranker

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def compare_rankers(output: Path) -> None:
    """Print each ranker's speed and scores."""
    nlp = spacy.load(output / "wikiqa/model-best")
    tokenizer = AutoTokenizer.from_pretrained(CROSS_ENCODER)
    peer = AutoModelForSequenceClassification.from_pretrained(CROSS_ENCODER).eval()

    @torch.inference_mode()
    def cross_encode(query: str, texts: list[str]) -> list[float]:
        inputs = tokenizer([query] * len(texts), texts, padding=True, return_tensors="pt")
        return peer(**inputs).logits[:, 0].tolist()

    examples = list(make_pair_corpus(str(output / "wikiqa-test.jsonl"))(spacy.blank("en")))
    questions = [(example.text, get_candidates(example.reference)) for example in examples]
    for name, rank in (("ours", find_ranker(nlp).relevance), (CROSS_ENCODER, cross_encode)):
        rank("warm up", ["first"])
        start = process_time()
        rankings = [
            (rank(query, [judged.text for judged in listed]), [judged.label for judged in listed])
            for query, listed in questions
        ]
        speed = sum(len(listed) for _, listed in questions) / (process_time() - start)
        print(f"{name}: {speed:.0f} pairs a second; {score_rankings(rankings)}")


def time_queries(search: Callable[[str], object], queries: list[str]) -> float:
    """Return the milliseconds a query."""
    start = process_time()
    for query in queries:
        search(query)
    return 1000 * (process_time() - start) / len(queries)


def read_collection(data: Path) -> tuple[list[str], list[str]]:
    """Return the sentences and the queries."""
    parts = (
        part for text in read_reviews(data, "hotels") for part in re.split(r"(?<=[.!?]) ", text)
    )
    texts = list(dict.fromkeys(part for part in parts if len(part.split()) >= 4))
    texts += read_reviews(data, "clothing")[: max(100_300 - len(texts), 0)]
    return texts[300:100_300], [" ".join(text.split()[:8]) for text in texts[:300]]


def find_peak(*arguments: str | Path) -> str:
    """Return the most memory that a search command holds."""
    command, peak = [sys.executable, "-m", "spacy_cnn", "search", *arguments], 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):  # It has just ended.
            peak = max(peak, process.memory_info().rss)
        sleep(0.01)
    assert process.returncode == 0
    return f"{peak / 1e6:.0f} MB"


def measure_memory(texts: list[str], output: Path) -> None:
    """Print the memory that it takes to index and to search one text, and all of them."""
    model = output / "cranfield/model-best"
    with tempfile.TemporaryDirectory() as folder:
        collection, index = Path(folder, "texts.jsonl"), Path(folder, "index")
        for indexed in (texts[:1], texts):
            srsly.write_jsonl(collection, ({"text": text} for text in indexed))
            print(
                f"{len(indexed):,} texts: {find_peak(model, index, '--collection', collection)} to "
                f"index, {find_peak(model, index, 'a quiet room')} to search, "
                f"{index.stat().st_size / 1e6:.0f} MB on disk"
            )


def compare_searches(texts: list[str], queries: list[str], output: Path) -> None:
    """Print the time of a query, and how many of the exact top ten the clustered index finds."""
    ranker, start = find_ranker(spacy.load(output / "cranfield/model-best")), process_time()
    index = Index.build(ranker, texts)
    print(f"Indexed {len(texts):,} texts in {process_time() - start:.0f} s")
    options = {"stemmer": Stemmer.Stemmer("en"), "show_progress": False}
    bm25 = bm25s.BM25()
    bm25.index(bm25s.tokenize(texts, **options), show_progress=False)
    ours = time_queries(index.search, queries)
    theirs = time_queries(
        lambda query: bm25.retrieve(bm25s.tokenize(query, **options), k=10, show_progress=False),
        queries,
    )
    exact = (
        (index.clusters.vectors @ ranker.vectors(queries, "query").T).argpartition(-10, 0)[-10:].T
    )
    recall = mean(
        len(
            {hit.number for hit in index.search(query, 10, 0.0)} & set(index.clusters.numbers[rows])
        )
        / 10
        for query, rows in zip(queries, exact, strict=True)
    )
    print(
        f"A query: {ours:.2f} ms, and {theirs:.2f} ms for BM25. Recall of the index: {recall:.0%}"
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*skipped")
    compare_rankers(Path(sys.argv[2]))
    sentences, phrases = read_collection(Path(sys.argv[1]))
    compare_searches(sentences, phrases, Path(sys.argv[2]))
    measure_memory(sentences, Path(sys.argv[2]))
