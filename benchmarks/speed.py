"""Time `cnn_aspect` and its peers in one process, on one thread, in float32 unless named otherwise.

Usage: python benchmarks/speed.py DATA

Ours goes from raw text to spans read out. The peers take turns with it on each slice of reviews,
and none sees a text twice. The transformers are bare: no tokenizer, head or padding, and one
piece a token. Weights do not affect speed, so the peers' are random. "caching" is ours with the
tokenizer of our configs in place of spaCy's. An `Analyzer`'s speed is in spaCy's tokens too.
Languages are compared in the model's own words a second, of which a Chinese character is one.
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
from inputs import (
    TRANSFORMERS,
    forget_spellings,
    load_peer,
    load_transformer,
    split_sentences,
    time_encoder,
)
from languages import read_rated
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from torch.ao.quantization import quantize_dynamic
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from spacy_cnn.bundles import BUNDLES
from spacy_cnn.reviews import Analyzer
from spacy_cnn.text.words import split_words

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


def time_function(function: Callable, nlp: Language, texts: list[str]) -> float:
    """Return the tokens a second at which a function reads a list of texts."""
    start = perf_counter()
    function(texts)
    seconds = perf_counter() - start
    return sum(map(len, nlp.tokenizer.pipe(texts))) / seconds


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
    """Time batches of full reviews and of sentences, then single sentences."""
    pipelines = {
        "cnn_aspect": load_bundled(),
        "caching": load_bundled({"@tokenizers": "spacy_cnn.Tokenizer.v1"}),
        "tagger": load_peer(["tagger"], 17),
        "ner": load_peer(["ner"], 3),
    }
    vader, english = SentimentIntensityAnalyzer(), spacy.blank("en")
    timers = {
        key: lambda batch, nlp=nlp: time_docs(nlp.pipe(batch)) for key, nlp in pipelines.items()
    }
    timers["Analyzer"] = partial(time_function, Analyzer(), english)
    timers["VADER"] = partial(time_function, lambda x: [*map(vader.polarity_scores, x)], english)
    encoders = {name: load_transformer(name) for name in TRANSFORMERS}
    encoders["BERT, int8"] = quantize_dynamic(encoders["BERT-base"], {torch.nn.Linear})
    timers |= {name: lambda _, model=model: time_encoder(model) for name, model in encoders.items()}
    sentences = []
    for name in REVIEWS:
        texts, used = read_reviews(data, name), (ROUNDS + 1) * REVIEWS_A_ROUND
        compare(f"nlp.pipe, {name}", timers, minibatch(texts[:used], REVIEWS_A_ROUND))
        sentences += split_sentences(texts[used:])
    used = (ROUNDS + 1) * 5 * REVIEWS_A_ROUND
    compare("nlp.pipe, sentences", timers, minibatch(sentences[:used], 5 * REVIEWS_A_ROUND))
    sentences = [sentence for sentence in sentences[used:] if len(sentence.split()) == 15]
    timers = {
        key: lambda batch, nlp=nlp: time_docs(map(nlp, batch)) for key, nlp in pipelines.items()
    }
    sentences = list(dict.fromkeys(sentences))[: (ROUNDS + 1) * SENTENCES_A_ROUND]
    compare("nlp(text), 15 words", timers, minibatch(sentences, SENTENCES_A_ROUND))


def compare_languages(data: Path) -> None:
    """Time a new `Analyzer` on each language's real reviews, in turns with as many English words.

    The amounts must match, as a model gets faster once it has met the common words.
    """

    def read(language: str) -> list[str]:
        *_, (_, rated) = read_rated(data, language, dev=True)
        return list(dict.fromkeys(text for text, _ in rated))[:2000]

    def time_words(analyzer: Analyzer, texts: list[str]) -> float:
        start = perf_counter()
        analyzer(texts)
        seconds = perf_counter() - start
        return len(split_words(texts).words) / seconds

    english = read("en")
    for language in sorted(BUNDLES.keys() - {"en"}):
        texts, analyzer = read(language), Analyzer()
        words = len(split_words(texts).words)
        as_many = english[: split_words(english).lengths.cumsum().searchsorted(words)]
        forget_spellings()
        ratios = [
            time_words(analyzer, texts[i :: ROUNDS + 1])
            / time_words(analyzer, as_many[i :: ROUNDS + 1])
            for i in range(ROUNDS + 1)
        ]
        print(f"Analyzer, {words:,} words of {language}: {median(ratios[1:]):.0%} of English")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    compare_languages(Path(sys.argv[1]))
