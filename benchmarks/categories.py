"""Train on SemEval-2016's categories in four languages, and on M-ABSA's Chinese terms.

Usage: python benchmarks/categories.py DATA OUTPUT [SET...]

A tenth of SemEval's training sentences choose the checkpoint and threshold. Only English has
pretrained parts, and the others stop at 600 steps. Polarity accuracy counts every gold opinion, as
SemEval does.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import sys
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.training import Corpus

from spacy_cnn.corpora import read_labelled, to_doc
from spacy_cnn.corpora.conversion import split

SEMEVAL = {
    "en-restaurants": ("ABSA16_Restaurants_Train_SB1_v2.xml", "EN_REST_SB1_TEST.xml.gold"),
    "es-restaurants": (
        "SemEval-2016ABSA Restaurants-Spanish_Train_Subtask1.xml",
        "SP_REST_SB1_TEST.xml.gold",
    ),
    "ar-hotels": ("AR_Hotels_Train_SB1.xml", "AR_HOTE_SB1_TEST.xml.gold"),
    "zh-phones": ("Chinese_phones_training.xml", "CH_PHNS_SB1_TEST_.xml"),
}
SPLITS = ("train", "dev", "test")
SCORES = ("categories_f", "categories_polarity_acc", "aspects_term_f", "spans_aspects_f")


def prepare(data: Path, output: Path, name: str) -> dict[str, str]:
    """Convert a set, and return the path of each split."""
    nlp = spacy.blank(name[:2])
    if name in SEMEVAL:
        folder = data / "absa/semeval2016" / name[:2]
        train, test = (read_labelled(folder / file, "semeval") for file in SEMEVAL[name])
        parts = [*split(train, 0.1), test]
    else:
        folder = data / "absa/m_absa/restaurant/zh"
        parts = [read_labelled(folder / f"{split_name}.txt", "m_absa") for split_name in SPLITS]
    paths = {}
    for split_name, records in zip(SPLITS, parts, strict=True):
        make_docs = partial(map, partial(to_doc, nlp), records)
        paths[split_name] = runs.save_docs(output / f"{name}-{split_name}.spacy", make_docs)
    return paths


def measure(data: Path, output: Path, name: str) -> dict[str, Any]:
    """Train on one set, and score the best checkpoint."""
    paths = prepare(data, output, name)
    config = runs.load_config(
        "aspect_category" if name in SEMEVAL else "aspect", **{"nlp.lang": name[:2]}
    )
    if not name.startswith("en"):
        config["training"] |= {"max_steps": 600, "eval_frequency": 100}
    nlp, curve = runs.fit(config, paths, output / name)
    scores = nlp.evaluate(Corpus(paths["test"])(nlp))
    return {
        "curve": curve,
        "scores": {key: round(100 * scores[key], 1) for key in SCORES if key in scores},
    }


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print each set's scores."""
    for name in names or [*SEMEVAL, "zh-terms"]:
        results = runs.record(output, name, partial(measure, data, output, name))
        print(name, results["scores"], runs.describe_times(output, name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
