"""Make a distilled pipeline the bundled model of its language.

Usage: python recipes/export_bundle.py PIPELINE
"""

import random
import sys

import spacy
import srsly
from prepare_bundle import HELD_OUT, LABELS
from spacy.language import Language
from thinc.api import Config

from spacy_cnn.bundles import BUNDLES, Bundle

REHEARSAL_BYTES = 320_000


def export(nlp: Language, bundle: Bundle, labels: str) -> None:
    """Write the model's config, weights and state, and the texts that fine-tuning rehearses."""
    component = nlp.get_pipe("cnn_aspect")
    model_config = nlp.config["components"]["cnn_aspect"]["model"]
    Config({"model": model_config}).to_disk(bundle.folder / "model.cfg")
    bundle.save_weights(component.model)
    state = {key: value for key, value in component.cfg.items() if key != "format"}
    srsly.write_json(bundle.folder / "state.json", state)
    rows = srsly.read_jsonl(LABELS / f"{labels}.jsonl")
    texts = [row["text"] for row in rows if row["domain"] not in HELD_OUT]
    count = len(texts) * REHEARSAL_BYTES // len(srsly.json_dumps(texts))
    sample = random.Random(0).sample(texts, min(count, len(texts)))
    srsly.write_json(bundle.folder / "rehearsal.json", sample, indent=0)


if __name__ == "__main__":
    pipeline = spacy.load(sys.argv[1])
    export(pipeline, BUNDLES[pipeline.lang], "written")
