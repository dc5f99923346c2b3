"""Make a distilled pipeline the bundled model of its language.

Usage: python recipes/export_bundle.py PIPELINE
"""

import random
import sys

import spacy
import srsly
from prepare_bundle import HELD_OUT, LABELS
from thinc.api import Config

from spacy_cnn.bundles import BUNDLES

REHEARSAL_TEXTS = 6000


def main(pipeline: str) -> None:
    """Write the model's config, weights and state, and the texts that fine-tuning rehearses."""
    nlp = spacy.load(pipeline)
    component, bundle = nlp.get_pipe("cnn_aspect"), BUNDLES[nlp.lang]
    model_config = nlp.config["components"]["cnn_aspect"]["model"]
    Config({"model": model_config}).to_disk(bundle.folder / "model.cfg")
    bundle.save_weights(component.model)
    state = {key: value for key, value in component.cfg.items() if key != "format"}
    srsly.write_json(bundle.folder / "state.json", state)
    rows = srsly.read_jsonl(LABELS / "written.jsonl")
    texts = [row["text"] for row in rows if row["domain"] not in HELD_OUT]
    sample = random.Random(0).sample(texts, REHEARSAL_TEXTS)
    srsly.write_json(bundle.folder / "rehearsal.json", sample, indent=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
