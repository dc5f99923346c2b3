"""Time `cnn_aspect` and its peers in one process, on one thread, in float32.

Usage: python benchmarks/speed.py DATA

Ours goes from raw text to spans read out. The peers take turns with it on each slice of reviews,
and none sees a text twice. The BERT-base encoder is bare: no tokenizer, head or padding, and one
piece a token. Weights do not affect speed, so the peers' are random. "caching" is ours with the
tokenizer of our configs in place of spaCy's. An `Analyzer`'s speed is in spaCy's tokens too.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import spacy
import torch
from common import REVIEWS, load_bundled, read_reviews
from inputs import forget_spellings, load_peer, split_sentences
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from transformers import BertConfig, BertModel

from spacy_cnn.reviews import Analyzer

ROUNDS = 9
REVIEWS_A_ROUND = 400
SENTENCES_A_ROUND = 200


def time_docs(docs: Iterable[Doc]) -> float:
    """Return the tokens a second at which lazily made docs are read."""
    start, tokens = perf_counter(), 0
    for doc in docs:
        tokens += len(doc)
        _ = [(span.text, span.label_) for span in doc.spans.get("aspects", ())]
    return tokens / (perf_counter() - start)


def time_analyzer(analyzer: Analyzer, nlp: Language, texts: list[str]) -> float:
    """Return the tokens a second at which texts become plain results."""
    reviews, start = [{"text": text} for text in texts], perf_counter()
    analyzer(reviews)
    seconds = perf_counter() - start
    return sum(map(len, nlp.tokenizer.pipe(texts))) / seconds


@torch.inference_mode()
def time_bert(bert: BertModel) -> float:
    """Return the tokens a second on one full batch."""
    ids, start = torch.randint(1000, 20_000, (8, 128)), perf_counter()
    bert(ids)
    return ids.numel() / (perf_counter() - start)


def compare(title: str, timers: dict[str, Callable], rounds: Iterable[list[str]]) -> None:
    """Print each one's median speed, and our median ratios to it. The first round warms up."""
    speeds = defaultdict(list)
    for texts in rounds:
        for name, timer in timers.items():
            forget_spellings()
            speeds[name].append(timer(texts))
    print(title)
    for name, measured in speeds.items():
        ratios = (
            median(
                ours / theirs for ours, theirs in zip(speeds[key][1:], measured[1:], strict=True)
            )
            for key in ("cnn_aspect", "caching", "Analyzer")
            if key in speeds
        )
        print(
            f"  {name:<12}{median(measured[1:]):>10,.0f} tokens/s", *map("{:>8.1f}x".format, ratios)
        )


def main(data: Path) -> None:
    """Time batches of full reviews, then single sentences."""
    pipelines = {
        "cnn_aspect": load_bundled(),
        "caching": load_bundled({"@tokenizers": "spacy_cnn.Tokenizer.v1"}),
        "tagger": load_peer(["tagger"], 17),
        "ner": load_peer(["ner"], 3),
    }
    bert = BertModel(BertConfig(), add_pooling_layer=False).eval()
    sentences = []
    for name in REVIEWS:
        texts, used = read_reviews(data, name), (ROUNDS + 1) * REVIEWS_A_ROUND
        timers = {
            key: lambda batch, nlp=nlp: time_docs(nlp.pipe(batch)) for key, nlp in pipelines.items()
        }
        timers["Analyzer"] = partial(time_analyzer, Analyzer(), spacy.blank("en"))
        timers["BERT-base"] = lambda _: time_bert(bert)
        compare(f"nlp.pipe, {name}", timers, minibatch(texts[:used], REVIEWS_A_ROUND))
        sentences += [part for part in split_sentences(texts[used:]) if len(part.split()) == 15]
    timers = {
        key: lambda batch, nlp=nlp: time_docs(map(nlp, batch)) for key, nlp in pipelines.items()
    }
    sentences = list(dict.fromkeys(sentences))[: (ROUNDS + 1) * SENTENCES_A_ROUND]
    compare("nlp(text), 15 words", timers, minibatch(sentences, SENTENCES_A_ROUND))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
