"""Train translation.cfg on Multi30k, German to English, and time its beam search.

Usage: python benchmarks/translation.py DATA OUTPUT

BLEU is on the makers' lower-cased tokens of the 2016 test set. The uncached search shares
everything with the cached one, but decodes each whole prefix at every step.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import sys
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import spacy
import srsly
import torch
import torch.nn.functional as F
from spacy.util import minibatch

from spacy_cnn.corpora import make_parallel_corpus
from spacy_cnn.layers.conv_s2s import Layout, decode, predict_symbols
from spacy_cnn.models.translation.beam_search import END, Decoder, search
from spacy_cnn.models.translation.subwords import load_subwords

FILES = {"train": "train", "dev": "val", "test": "test_2016_flickr"}
STEPS = 600


class UncachedDecoder(Decoder):
    """Keeps nothing between steps."""

    def step(self, prefixes: torch.Tensor) -> torch.Tensor:
        """Decode every position, and return the last one's logits."""
        beams, length = prefixes.shape
        window = self.weights["U"].shape[-2]

        def look_back(_: int, H: torch.Tensor) -> torch.Tensor:
            padded = F.pad(H.view(beams, length, -1), (0, 0, window - 1, 0))
            return padded.unfold(1, window, 1).mT.reshape(len(H), -1)

        layout = Layout(torch.arange(beams * length), beams * length // len(self.memory.keys))
        positions = torch.arange(length).repeat(beams)
        states = decode(self.weights, self.memory, prefixes.flatten(), positions, look_back, layout)
        return predict_symbols(self.weights, states[length - 1 :: length])


def read_pairs(data: Path, split: str) -> list[dict[str, str]]:
    """Return a split's sentence pairs."""
    folder = data / "translation/multi30k/tok"
    sides = (
        (folder / f"{FILES[split]}.lc.norm.tok.{lang}").read_text("utf-8") for lang in ("de", "en")
    )
    lines = zip(*(side.splitlines() for side in sides), strict=True)
    return [{"source": source, "target": target} for source, target in lines]


def train(data: Path, output: Path) -> dict[str, Any]:
    """Train, and score the best checkpoint."""
    paths = {split: str(output / f"multi30k-{split}.jsonl") for split in FILES}
    output.mkdir(parents=True, exist_ok=True)
    for split, path in paths.items():
        srsly.write_jsonl(path, read_pairs(data, split))
    overrides = {"components.cnn_translator.scorer.tokenize": "none", "training.max_steps": STEPS}
    nlp, curve = runs.fit(runs.load_config("translation", **overrides), paths, output / "multi30k")
    return {"curve": curve, "bleu": nlp.evaluate(make_parallel_corpus(paths["test"])(nlp))["bleu"]}


def main(data: Path, output: Path) -> None:
    """Print the BLEU and the two searches' speeds."""
    results = runs.record(output, "multi30k", partial(train, data, output))
    print(f"BLEU {100 * results['bleu']:.1f} after {results['curve'][-1][0] / 60:.0f} minutes")
    model = spacy.load(output / "multi30k/model-best").get_pipe("cnn_translator").model
    encode = load_subwords(model.attrs["source"]).encode
    sources = sorted(
        ([*encode(pair["source"]), END] for pair in read_pairs(data, "test")[:200]), key=len
    )
    for decoder in (Decoder, UncachedDecoder):
        start = process_time()
        for batch in minibatch(sources, 100):
            search(model, batch, 4, decoder)
        print(
            f"{decoder.__name__}: {len(sources) / (process_time() - start):.0f} sentences a second"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
