"""Make a distilled pipeline the bundled model.

Usage: python recipes/export_bundle.py PIPELINE CALIBRATION_DOCS
"""

import sys

import spacy
import srsly
from prepare_bundle import HELD_OUT, LABELS
from spacy.training import Corpus

from spacy_cnn.bundles import BUNDLES


def main(pipeline: str, calibration: str) -> None:
    """Write the weights, their state, and the model-written texts that fine-tuning rehearses."""
    nlp = spacy.load(pipeline)
    component = nlp.get_pipe("cnn_aspect")
    component.calibrate(Corpus(calibration)(nlp))
    bundle = BUNDLES[nlp.lang]
    bundle.save_weights(component.model)
    srsly.write_json(
        bundle.folder / "state.json",
        {key: value for key, value in component.cfg.items() if key != "format"},
    )
    texts = [
        row["text"]
        for row in srsly.read_jsonl(LABELS / "written.jsonl")
        if row["domain"] not in HELD_OUT
    ]
    srsly.write_json(bundle.folder / "rehearsal.json", texts, indent=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
