"""Compare ways to initialise the lookup table, when training on a tenth of EWT's tags.

Usage: python benchmarks/pretraining.py DATA OUTPUT

The ranking language model has no vectors, and reads 3 million words once: the sentences of WikiQA's
and TrecQA's training sets, from Wikipedia and newspapers, and product reviews. Word similarity
is Spearman's correlation of the cosines with people's ratings, over all pairs.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import random
import sys
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import srsly
from pair_data import read_trecqa, read_wikiqa
from scipy.stats import spearmanr
from spacy.training import Corpus
from spacy.training.pretrain import pretrain
from tagging import prepare, read_docs

from spacy_cnn.inspection import WordSpace

RATINGS = {
    "WordSim-353": "wordsim353/EN-WS-353-ALL.txt",
    "SimLex-999": "simlex999/EN-SIMLEX-999.txt",
}
VECTORS = "components.cnn_tagger.model.tok2vec.embed.vectors"
WORDS = 3_000_000


def read_raw(data: Path) -> list[str]:
    """Return all the general text, and reviews to make up the number of words."""
    pairs = (pair for read in (read_wikiqa, read_trecqa) for pair in read(data, "train"))
    texts = list(dict.fromkeys(pair["candidate"] for pair in pairs))
    files = sorted((data / "reviews/dmaste_amazon").glob("*.txt"))
    lines = (line for path in files for line in path.read_text("utf-8").splitlines())
    reviews = [line.partition("####")[2] for line in lines]
    words, review_words = (sum(len(text.split()) for text in part) for part in (texts, reviews))
    texts += random.Random(0).sample(reviews, len(reviews) * (WORDS - words) // review_words)
    return random.Random(0).sample(texts, len(texts))


def pretrain_table(data: Path, folder: Path) -> Path:
    """Run `spacy pretrain`'s loop, and return the file of weights."""
    folder.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(folder / "raw.jsonl", ({"text": text} for text in read_raw(data)))
    overrides = {
        VECTORS: "none",
        "paths.raw_text": str(folder / "raw.jsonl"),
        "pretraining.max_epochs": 1,
    }
    config = runs.load_config("pos", **overrides)
    config.to_disk(folder / "config.cfg")
    pretrain(config.interpolate(), folder)
    return folder / "model-last.bin"


def correlate(data: Path, space: WordSpace) -> dict[str, float]:
    """Score a table on the two similarity sets."""
    scores = {}
    for name, file in RATINGS.items():
        lines = (data / "similarity" / file).read_text("utf-8").splitlines()
        firsts, seconds, ratings = zip(*map(str.split, lines), strict=True)
        cosines = (space.vectors(firsts) * space.vectors(seconds)).sum(1)
        scores[name] = round(spearmanr(cosines, list(map(float, ratings))).statistic, 3)
    return scores


def measure(data: Path, output: Path, start: str) -> dict[str, Any]:
    """Train pos.cfg from one kind of initial table, and score the tagger and the word vectors."""
    paths = prepare(data, output, "ewt")
    paths["train"] = runs.save_docs(
        output / "ewt-tenth.spacy", lambda: islice(read_docs(data, "ewt", "train"), 0, None, 10)
    )
    overrides = {VECTORS: "bundled" if start == "bundled" else "none", "training.max_steps": 400}
    if start == "pretrained":
        overrides["paths.init_tok2vec"] = str(pretrain_table(data, output / "pretrained"))
    nlp, _ = runs.fit(runs.load_config("pos", **overrides), paths, output / f"tenth-{start}")
    space = (
        WordSpace(nlp) if start == "random" else WordSpace.load(overrides.get("paths.init_tok2vec"))
    )
    accuracy = nlp.evaluate(Corpus(paths["test"])(nlp))["tag_acc"]
    return {"accuracy": round(100 * accuracy, 2), **correlate(data, space)}


if __name__ == "__main__":
    data, output = map(Path, sys.argv[1:])
    for start in ("random", "pretrained", "bundled"):
        print(start, runs.record(output, f"tenth-{start}", partial(measure, data, output, start)))
