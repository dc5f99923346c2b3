"""Train the taggers and spaCy's default components on the same splits, and score them.

Usage: python benchmarks/tagging.py DATA OUTPUT [RUN...]

All use gold tokens, and the bundled vectors for English. A tenth of CoNLL-2000's training
sentences are held out to choose checkpoints. Finished runs are read from OUTPUT.

"paper" is Collobert's network, for at most 1,200 steps, or 500 on roles. "dropin" is spaCy's tagger
and training settings on our encoder. "mixed" is multitask.cfg on EWT's tags, CoNLL-2000's chunks
and CoNLL-2003's entities. It and our role labeller stop at 2,000 steps.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.training import Corpus
from spacy.training.converters import conllu_to_docs

from spacy_cnn.corpora.columns import read_columns
from spacy_cnn.files.text import read_text_file

SPLITS = ("train", "dev", "test")
FILES = {
    "ewt": [f"ud_english_ewt/en_ewt-ud-{split}.conllu" for split in SPLITS],
    "gsd": [f"ud_chinese_gsd/zh-ud-{split}.conllu" for split in SPLITS],
    "conll2000": ["conll2000/train.txt", "conll2000/train.txt", "conll2000/test.txt"],
    "conll2003": ["conll2003/eng.train", "conll2003/eng.testa", "conll2003/eng.testb"],
    "propbank": [f"propbank_ewt/{split}.tsv" for split in SPLITS],
}
COLUMNS = {
    "conll2000": "word,-,ents",
    "conll2003": "word,-,-,ents",
    "propbank": "word,-,-,-,roles",
}
SCORES = ("tag_acc", "ents_f", "spans_chunks_f", "roles_given_f", "roles_f", "predicates_f")


CONFIGS = {"ewt": "pos", "gsd": "pos", "conll2000": "chunk", "conll2003": "ner", "propbank": "srl"}
RUNS = [
    *(f"{corpus}-{system}" for corpus in list(CONFIGS)[:4] for system in ("cnn", "paper", "spacy")),
    *("ewt-dropin", "propbank-cnn", "propbank-paper", "mixed-cnn"),
]
WINDOW_NETWORK = {
    "loss": "sentence",
    "model.echo": False,
    "model.tok2vec.dilations": [],
    "model.tok2vec.embed.width": 50,
    "model.tok2vec.embed.subwords": False,
    "model.head.nH": 300,
    "model.head.window_size": 2,
}
SENTENCE_NETWORK = {
    "model.tok2vec.dilations": [],
    "model.tok2vec.embed.subwords": False,
    "model.predicates.window_size": 2,
    "model.width": 64,
    "model.dilations": [],
    "model.roles.nF": 300,
    "model.roles.nH": 500,
    "model.roles.window_size": 1,
    "model.roles.skip": False,
}


def read_docs(data: Path, corpus: str, split: str, spans: str = "ents") -> Iterator[Doc]:
    """Yield a split's docs, with universal POS as the tags of a treebank."""
    if corpus == "mixed":
        for part, name in (("ewt", ""), ("conll2000", "chunks"), ("conll2003", "ents")):
            yield from read_docs(data, part, split, name)
        return
    path, vocab = data / "tagging" / FILES[corpus][SPLITS.index(split)], spacy.blank("xx").vocab
    if corpus not in COLUMNS:
        for doc in conllu_to_docs(path.read_text("utf-8"), n_sents=1, no_print=True):
            yield Doc(vocab, [token.text for token in doc], tags=[token.pos_ for token in doc])
        return
    columns = COLUMNS[corpus].replace("ents", spans).split(",")
    for i, doc in enumerate(read_columns(read_text_file(path), columns, vocab)):
        if corpus != "conll2000" or split == "test" or (i // 50 % 10 == 0) == (split == "dev"):
            yield doc


def prepare(data: Path, output: Path, corpus: str) -> dict[str, str]:
    """Convert a corpus, and return the path of each split."""
    return {
        split: runs.save_docs(
            output / f"{corpus}-{split}.spacy", partial(read_docs, data, corpus, split)
        )
        for split in SPLITS
    }


def make_config(corpus: str, system: str) -> Any:
    """Return the config of one run."""
    lang, name = "zh" if corpus == "gsd" else "en", CONFIGS.get(corpus, "multitask")
    if system == "spacy":
        return runs.peer_config("tagger" if name == "pos" else "ner", lang, vectors=lang == "en")
    if system == "dropin":
        encoder = runs.load_config("pos")["components"]["cnn_tagger"]["model"]["tok2vec"]
        return runs.peer_config("tagger", lang, vectors=False, model={"tok2vec": encoder})
    factory, paper = (
        ("cnn_srl", SENTENCE_NETWORK) if name == "srl" else ("cnn_tagger", WINDOW_NETWORK)
    )
    overrides = {f"components.{factory}.{key}": value for key, value in paper.items()}
    overrides = {**overrides, "training.max_steps": 1200} if system == "paper" else {}
    if name in ("srl", "multitask"):
        overrides["training.max_steps"] = 500 if system == "paper" else 2000
        overrides["training.eval_frequency"] = 500
    return runs.load_config(name, **overrides, **{"nlp.lang": lang})


def measure(data: Path, output: Path, name: str) -> dict[str, Any]:
    """Train one run, named CORPUS-SYSTEM, and score its best checkpoint on the test set."""
    corpus, system = name.split("-", 1)
    paths = prepare(data, output, corpus)
    nlp, curve = runs.fit(make_config(corpus, system), paths, output / name)
    scores = nlp.evaluate(Corpus(paths["test"])(nlp))
    return {"curve": curve, "scores": {key: scores[key] for key in SCORES if scores.get(key)}}


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print each run's test scores and training times."""
    for name in names or RUNS:
        results = runs.record(output, name, partial(measure, data, output, name))
        scores = {key: round(100 * value, 2) for key, value in results["scores"].items()}
        print(name, scores, runs.describe_times(output, name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
