"""Training a config with spaCy's loop on one thread, and keeping the results for a table."""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.vectors import Vectors
from thinc.api import Config

from spacy_cnn.bundles import BUNDLES
from spacy_cnn.files.output import atomic_write
from spacy_cnn.models.embedding.vectors import unpack

CONFIGS = Path(__file__).parents[1] / "configs"


def save_docs(path: Path, make: Callable[[], Iterable[Doc]]) -> str:
    """Write docs unless they are there, and return the path."""
    if not path.exists():
        with atomic_write(path) as draft:
            DocBin(docs=make(), store_user_data=True).to_disk(draft)
    return str(path)


def load_config(name: str, **overrides: Any) -> Config:
    """Return a shipped config."""
    return spacy.util.load_config(CONFIGS / f"{name}.cfg", overrides)


def peer_config(factory: str, lang: str, *, vectors: bool, **settings: Any) -> Config:
    """Return spaCy's default component and training settings, with or without our vectors."""
    nlp = spacy.blank(lang)
    nlp.add_pipe(factory, config=settings)
    config = nlp.config
    if vectors:
        tok2vec = config["components"][factory]["model"]["tok2vec"]
        if "embed" in tok2vec:
            tok2vec["embed"]["include_static_vectors"] = True
        else:
            tok2vec["pretrained_vectors"] = True
        config["initialize"]["before_init"] = {"@callbacks": "bundled_vectors"}
    return config


@spacy.registry.callbacks("bundled_vectors")
def make_vectors_callback() -> Callable[[Language], None]:
    """Give a pipeline the bundled vectors, caseless as ours are and at GloVe's usual length."""

    def add_vectors(nlp: Language) -> None:
        table = BUNDLES["en"].read_word_vectors()
        words = table["words"].split("\0")
        data = 6 * unpack(table["codes"], table["centres"])
        nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=words, attr="LOWER")

    return add_vectors


def fit(config: Config, paths: dict[str, str], output: Path) -> tuple[Language, list[list[float]]]:
    """Train until the config stops, and return the best checkpoint and the learning curve.

    The curve has the processor seconds, words and development score at each evaluation. Seconds
    count initialising and evaluating, but not saving, which is slow for a peer with vectors.
    """
    curve: list[list[float]] = []
    start = paused = process_time()

    def save(nlp: Language, path: Path) -> None:
        nonlocal paused
        paused = process_time()
        Language.to_disk(nlp, path, exclude=["vocab"] if len(nlp.vocab.vectors) else [])

    def log(info: dict[str, Any] | None) -> None:
        nonlocal start
        if info is not None:
            curve.append([round(paused - start, 1), info["words"], round(info["score"], 4)])
            print(curve[-1], file=sys.stderr, flush=True)
            start += process_time() - paused

    spacy.registry.loggers.register("curve", func=lambda: lambda *_: (log, lambda: None))
    config["paths"] |= {"train": paths["train"], "dev": paths["dev"]}
    config["training"]["logger"] = {"@loggers": "curve"}
    output.mkdir(parents=True, exist_ok=True)
    nlp = init_nlp(config)
    nlp.to_disk = partial(save, nlp)  # type: ignore[method-assign]
    train(nlp, output, stdout=sys.stderr)
    return spacy.load(output / "model-best", vocab=nlp.vocab, exclude=["vocab"]), curve


def record(folder: Path, name: str, run: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Return a run's results, from its file if it has run before."""
    path = folder / f"{name}.json"
    if not path.exists():
        results = run()
        with atomic_write(path) as draft:
            draft.write_text(json.dumps(results))
    return json.loads(path.read_text())


def describe_times(folder: Path, name: str) -> str:
    """Say how long a finished run took, and when it reached the best score of its spaCy peer."""
    curve = json.loads((folder / f"{name}.json").read_text()).get("curve")
    if not curve:
        return ""
    total_seconds, words, _ = curve[-1]
    text = f"{total_seconds:.0f} s at {words / total_seconds:,.0f} words/s"
    peer = folder / f"{name.partition('-')[0]}-spacy.json"
    if peer.exists():
        best = max(score for *_, score in json.loads(peer.read_text())["curve"])
        times = (f"{seconds:.0f} s" for seconds, _, score in curve if score >= best)
        text += f"; spaCy's best development score in {next(times, 'no time')}"
    return text
