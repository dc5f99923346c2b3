"""Build the word vectors behind topics, by having a sentence encoder read each word alone.

Usage: python recipes/build_meanings.py RAW_JSONL
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy
import srsly
import torch
from spacy.util import minibatch
from transformers import AutoModel, AutoTokenizer

from spacy_cnn.weights import meanings

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 128
LEAST_COUNT = 4


def main(raw: Path) -> None:
    """Embed the reviews' words and the encoder's own, reduce them by PCA, and store bytes."""
    tokenizer, encoder = (
        AutoTokenizer.from_pretrained(ENCODER),
        AutoModel.from_pretrained(ENCODER).eval(),
    )
    counts = Counter(
        word for row in srsly.read_jsonl(raw) for word in re.findall(r"[a-z]+", row["text"].lower())
    )
    own = (word for word in tokenizer.vocab if re.fullmatch(r"[a-z]{3,}", word))
    words = sorted(
        {*own, *(word for word, count in counts.items() if count >= LEAST_COUNT)},
        key=lambda word: (len(word), word),
    )
    rows = []
    for batch in minibatch(words, 512):
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        with torch.no_grad():
            rows.append(
                (encoder(**inputs).last_hidden_state * inputs["attention_mask"][:, :, None]).sum(1)
            )
    X = torch.nn.functional.normalize(torch.cat(rows)).numpy()
    # Weighting by frequency spends the few dimensions on the words that reviews use.
    weights = numpy.log1p([counts[word] for word in words]) + 0.1
    X -= numpy.average(X, axis=0, weights=weights)
    X = X @ numpy.linalg.eigh((X.T * weights) @ X)[1][:, -WIDTH:]
    vectors = (X * 63 / abs(X).max(1, keepdims=True)).round().astype("int8")
    srsly.write_msgpack(meanings.PATH, {"words": words, "vectors": vectors})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
