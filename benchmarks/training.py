"""Train on SemEval-2014 with `spacy train`, and score on its test sets.

Usage: python benchmarks/training.py DATA [aspect] [ner] [aspect_poria] [aspect_finetune] [few]

A tenth of each training set is the development set. "ner" is spaCy's default config, with
polarities for entity labels. "few" fine-tunes on 200 sentences, 40 of them held out.
"""

import contextlib
import io
import random
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import spacy
from common import SEMEVAL_2014, headline, load_bundled, read_gold, show, to_examples
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.util import filter_spans

from spacy_cnn.annotations import score_aspects
from spacy_cnn.corpora import Labelled, to_doc
from spacy_cnn.corpora.conversion import split

CONFIGS = Path(__file__).parents[1] / "configs"
RUNS = ("aspect", "ner", "aspect_poria", "aspect_finetune", "few")


def write_docs(path: Path, records: list[Labelled]) -> str:
    """Write the aspects as spans, and as entities for `ner`."""
    nlp = spacy.blank("en")
    docs = [to_doc(nlp, record) for record in records]
    for doc in docs:
        spans = filter_spans(doc.spans["aspects"])
        doc.set_ents([s for s in spans if s.label_], missing=[s for s in spans if not s.label_])
    DocBin(docs=docs, store_user_data=True).to_disk(path)
    return str(path)


def fit(name: str, records: list[Labelled], dev_share: float) -> tuple[Language, float]:
    """Return the best checkpoint of a config, and the seconds that training took."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, config = Path(temporary), CONFIGS / f"{name}.cfg"
        if name == "ner":
            config = folder / "ner.cfg"
            init_config(lang="en", pipeline=["ner"], optimize="efficiency").to_disk(config)
        parts = zip(("train", "dev"), split(records, dev_share), strict=True)
        paths = {f"paths.{key}": write_docs(folder / f"{key}.spacy", part) for key, part in parts}
        start = perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            train(config, folder, overrides=paths)
        seconds = perf_counter() - start
        return spacy.load(folder / "model-best"), seconds


def score(nlp: Language, records: list[Labelled]) -> dict[str, float | None]:
    """Score aspects, or entities in their place."""
    examples = to_examples(nlp, records)
    if "ner" not in nlp.pipe_names:
        return headline(nlp.evaluate(examples))
    for doc in nlp.pipe(example.predicted for example in examples):
        doc.spans["aspects"] = doc.ents
    return headline(score_aspects(examples))


def main(data: Path, runs: list[str]) -> None:
    """Print a row for each run and domain."""
    tests = {domain: read_gold(data, files[1]) for domain, files in SEMEVAL_2014.items()}
    for run in runs:
        for domain, (file, _) in SEMEVAL_2014.items():
            records = read_gold(data, file)
            if run == "few":
                show(f"bundled, {domain}", score(load_bundled(), tests[domain]))
                nlp, seconds = fit("aspect_finetune", random.Random(0).sample(records, 200), 0.2)
            else:
                nlp, seconds = fit(run, records, 0.1)
            show(f"{run}, {domain}, {seconds:.0f} s", score(nlp, tests[domain]))
            for other in tests.keys() - {domain} if run == "few" else ():
                show(f"    on {other}", score(nlp, tests[other]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(RUNS))
