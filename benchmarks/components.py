"""Time every component and its peer in one process, on one thread, and print the table.

Usage: python benchmarks/components.py DATA OUTPUT [MODEL...]

OUTPUT holds the models of the other benchmarks, in its folders tagging, classes, categories,
matching and translation. Each pipeline first reads 1,000 clothing reviews. Then it takes turns with
its peer on raw text that neither has seen, with its usual tokenizer, or spaCy's Chinese one on
Chinese. A cell is the median of five rounds. spaCy's peers are its default models without vectors,
and the transformers have no tokenizer or padding. The peers' weights are random.
"""

import runs  # isort: skip  # noqa: F401  (it sets one thread before anything else loads)

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple
from unittest.mock import patch

import spacy
import srsly
import torch
from common import load_bundled, read_reviews
from inputs import (
    TRANSFORMERS,
    forget_spellings,
    load_peer,
    load_transformer,
    read_inputs,
    time_encoder,
)
from spacy.cli.apply import apply
from spacy.lang.zh import ChineseTokenizer
from spacy.language import Language
from spacy.tokens import Doc
from torch.utils.flop_counter import FlopCounterMode


class Case(NamedTuple):
    """One row of the table."""

    folder: str | None
    """Where the trained model is in OUTPUT, or None for the bundled one."""
    peer: str | None
    peer_labels: int


MODELS = {
    "cnn_aspect": Case(None, "ner", 3),
    "cnn_sentiment": Case(None, "BERT-base", 0),
    "cnn_aspect_topics": Case(None, None, 0),
    "pos": Case("tagging/ewt-cnn", "tagger", 17),
    "dropin": Case("tagging/ewt-dropin", "tagger", 17),
    "chunk": Case("tagging/conll2000-cnn", "ner", 11),
    "ner": Case("tagging/conll2003-cnn", "ner", 4),
    "multitask": Case("tagging/mixed-cnn", "tagger+ner", 4),
    "srl": Case("tagging/propbank-cnn", "BERT-base", 0),
    "textcat": Case("classes/mr-cnn", "textcat", 2),
    "textcat_kim": Case("classes/mr-non-static", "textcat", 2),
    "textcat_dcnn": Case("classes/trec-dcnn", "textcat", 6),
    "textcat_short": Case("classes/snippets-wang", "textcat", 8),
    "summarizer": Case("classes/imdb", "textcat", 2),
    "aspect_category": Case("categories/en-restaurants", "textcat_multilabel", 12),
    "search": Case("matching/cranfield", "MiniLM-L6", 0),
    "answer_selection": Case("matching/wikiqa", "MiniLM-L6", 0),
    "translation": Case("translation/multi30k", None, 0),
}
ROUNDS, WORDS_A_ROUND = 5, 8000

Timer = Callable[[str, list[str]], float]
"""Gives the tokens a second on some texts of a kind."""


@Language.component("mark_terms")
def mark_terms(doc: Doc) -> Doc:
    """Give `cnn_sentiment` a span in every 15 tokens, about as many as reviews have aspects."""
    doc.spans["ruler"] = [doc[i : i + 1] for i in range(2, len(doc), 15)]
    return doc


def load_ours(name: str, output: Path) -> Language:
    """Return a trained or bundled pipeline."""
    if folder := MODELS[name].folder:
        return spacy.load(output / folder / "model-best")
    nlp = spacy.blank("en") if name == "cnn_sentiment" else load_bundled()
    for factory in {"cnn_aspect": [], "cnn_sentiment": ["mark_terms", name]}.get(name, [name]):
        nlp.add_pipe(factory)
    return nlp


def run(nlp: Language, kind: str, texts: list) -> int:
    """Put texts through the interface that their kind names, and return the number of tokens."""
    if "cnn_ranker" in nlp.pipe_names:
        docs = [text if isinstance(text, Doc) else nlp.make_doc(text) for text in texts]
        for group in ([doc] for doc in docs) if kind == "one sentence" else [docs]:
            nlp.get_pipe("cnn_ranker").relevance("is the breakfast any good?", group)
        return sum(map(len, docs))
    return sum(map(len, map(nlp, texts) if kind == "one sentence" else nlp.pipe(texts)))


def time_pipeline(nlp: Language, kind: str, texts: list) -> float:
    """Return a pipeline's tokens a second."""
    if kind == "spacy apply":
        return time_command(nlp, texts)
    if kind == "new words, as Docs":
        texts = [nlp.make_doc(text[::-1]) for text in texts]
    tokenizer = ChineseTokenizer(nlp.vocab) if kind == "Chinese" else nlp.tokenizer
    with patch.object(nlp, "tokenizer", tokenizer):
        start = process_time()
        return run(nlp, kind, texts) / (process_time() - start)


def time_command(nlp: Language, texts: list[str]) -> float:
    """Return the tokens a second from a JSON Lines file to a .spacy file, once loaded."""
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
        source = Path(name) / "texts.jsonl"
        srsly.write_jsonl(source, ({"text": text} for text in texts))
        with patch.object(sys.modules[apply.__module__], "load_model", lambda _: nlp):
            start = process_time()
            apply(source, source.with_suffix(".spacy"), "", "text", 1, 1)
            seconds = process_time() - start
    return sum(map(len, nlp.tokenizer.pipe(texts))) / seconds


def make_peer(name: str | None, labels: int, warm_up: list[str]) -> list[Timer]:
    """Return the timer of a peer, if there is one."""
    if name is None:
        return []
    if name in TRANSFORMERS:
        model = load_transformer(name)
        return [
            lambda kind, _: time_encoder(model, (1, 17) if kind == "one sentence" else (2, 128))
        ]
    nlp = load_peer(name.split("+"), labels)
    list(nlp.tokenizer.pipe(warm_up))
    return [partial(time_pipeline, nlp)]


def in_rounds(texts: list[str], words: int) -> Iterator[list[str]]:
    """Yield a round to warm up and then the timed ones, each of about this many words."""
    stream = iter(texts)
    for _ in range(ROUNDS + 1):
        batch, count = [], 0
        while count < words:
            batch.append(text := next(stream))
            is_spaced = text.isascii() or " " in text
            count += len(text.split()) if is_spaced else len(text)
        yield batch


def compare(timers: list[Timer], kind: str, texts: list[str], words: int) -> str:
    """Give our median speed in thousands, and our median ratio to any peer."""
    words //= 10 if kind == "one sentence" else 1
    speeds = [[timer(kind, batch) for timer in timers] for batch in in_rounds(texts, words)][1:]
    cell = f"{median(ours for ours, *_ in speeds) / 1000:.3g}"
    if timers[1:]:
        ratio = median(ours / theirs for ours, theirs in speeds)
        cell += f", {ratio:.1f}x" if ratio < 10 else f", {ratio:.0f}x"
    return cell


def measure_peak() -> float:
    """Return the core's best rate at multiplying matrices, in operations a second."""
    X, rates = torch.randn(1024, 1024), []
    for _ in range(10):
        start = process_time()
        X @ X
        rates.append(2 * 1024**3 / (process_time() - start))
    return max(rates)


def measure_growth(nlp: Language, texts: list[str], words: int) -> list[str]:
    """Give the share of the peak rate, and the growth in time with 10x the texts or the length."""
    parts = list(in_rounds(texts, 2 * words))
    docs = [nlp.make_doc(text) for part in parts for text in part]
    tenth = len(docs) // 10
    with FlopCounterMode(display=False) as counter:
        tokens = run(nlp, "", [doc.copy() for doc in docs])

    def best(docs: list[Doc]) -> float:
        return max(time_pipeline(nlp, "", [doc.copy() for doc in docs]) for _ in range(3))

    speed = best(docs)
    share = counter.get_total_flops() / tokens * speed / measure_peak()
    short, long = (best([Doc.from_docs(batch)]) for batch in (docs[:tenth], docs))
    return [f"{share:.0%}", f"{10 * best(docs[:tenth]) / speed:.1f}x", f"{10 * short / long:.1f}x"]


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print a row for each model."""
    inputs, warm_up = read_inputs(data), read_reviews(data, "clothing")[:1000]
    reviews = inputs["long reviews"]
    inputs |= {"new words, as Docs": inputs["new words"], "spacy apply": reviews[1000:]}
    print(f"{measure_peak() / 1e9:.0f} GFLOP/s at best")
    print("| Model | Peer |", " | ".join([*inputs, "matmul", "10x texts", "10x length"]), "|")
    for name in names or MODELS:
        nlp, case = load_ours(name, output), MODELS[name]
        words = WORDS_A_ROUND // (20 if name == "translation" else 1)
        forget_spellings()
        list(nlp.tokenizer.pipe(warm_up))
        run(nlp, "", warm_up[: words // 8])
        timers = [partial(time_pipeline, nlp), *make_peer(case.peer, case.peer_labels, warm_up)]
        cells = [
            ""
            if kind == "spacy apply" and "cnn_ranker" in nlp.pipe_names
            else compare(timers, kind, texts, words)
            for kind, texts in inputs.items()
        ]
        cells += measure_growth(nlp, reviews[2000:], words)
        print(f"| `{name}` | {case.peer or ''} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
