"""Build the word vectors behind topics.

Usage: python recipes/build_topic_vectors.py RAW_JSONL

Each joins two views of a word. A sentence encoder knows rare words, but is swayed by spelling.
Co-occurrence counts from reviews tell that "ravioli" and "veal" are the same kind of thing.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy
import srsly
import torch
from scipy import sparse
from scipy.sparse.linalg import svds
from spacy.util import minibatch
from transformers import AutoModel, AutoTokenizer

from spacy_cnn.bundles import BUNDLES

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 160
LEAST_COUNT = 4
FUNCTION_WORDS = 60  # The commonest words, which say nothing of their neighbours' kind.


def unit(X: numpy.ndarray) -> numpy.ndarray:
    """Scale rows to length 1."""
    return X / (numpy.linalg.norm(X, axis=1, keepdims=True) + 1e-9)


def reduce(X: numpy.ndarray, counts: numpy.ndarray, width: int) -> numpy.ndarray:
    """Keep the axes that vary most. Weighting spends them on the words that reviews use."""
    weights = numpy.log1p(counts) + 0.1
    X = X - numpy.average(X, axis=0, weights=weights)
    return unit(X @ numpy.linalg.eigh((X.T * weights) @ X)[1][:, -width:])


@torch.no_grad()
def encode(words: list[str], counts: numpy.ndarray) -> numpy.ndarray:
    """Have the encoder read each word alone."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    rows = []
    for batch in minibatch(words, 512):
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        states = encoder(**inputs).last_hidden_state
        rows.append((states * inputs["attention_mask"][:, :, None]).sum(1))
    return reduce(unit(torch.cat(rows).numpy()), counts, 128)


def embed_cooccurrences(
    words: list[str], counts: numpy.ndarray, texts: list[list[str]]
) -> numpy.ndarray:
    """Factorise the positive pointwise mutual information of words up to five apart."""
    most = numpy.sort(counts)[-FUNCTION_WORDS]
    rows = {word: i for i, word in enumerate(words) if counts[i] < most}
    pairs = [(rows[word], i) for i, text in enumerate(texts) for word in text if word in rows]
    ids, text_ids = numpy.array(pairs).T
    matrix = sparse.csr_array((len(words), len(words)), dtype="float32")
    for gap in range(1, 6):
        same_text = text_ids[gap:] == text_ids[:-gap]
        weights = numpy.full(same_text.sum(), gap**-0.5, "float32")
        matrix += sparse.csr_array(
            (weights, (ids[gap:][same_text], ids[:-gap][same_text])), matrix.shape
        )
    matrix = (matrix + matrix.T).tocoo()
    totals = matrix.sum(1)
    expected = totals[matrix.row] * totals[matrix.col] ** 0.75 / (totals**0.75).sum()
    matrix.data = numpy.log(matrix.data / expected).clip(min=0)
    matrix.data /= numpy.sqrt(matrix.power(2).sum(1))[matrix.row] + 1e-9
    U, sizes, _ = svds(matrix.tocsr(), 101, random_state=0)
    kept = sizes.argsort()[:-1]  # The first axis is only frequency.
    trust = numpy.sqrt((counts / 8).clip(max=1)) * (totals > 0)
    return unit(U[:, kept] * sizes[kept] ** 0.5) * trust[:, None]


def main(raw: Path) -> None:
    """Store signed bytes for the reviews' words and the words in the encoder's vocabulary."""
    texts = [re.findall(r"[a-z]+", row["text"].lower()) for row in srsly.read_jsonl(raw)]
    seen = Counter(word for text in texts for word in text)
    pieces = AutoTokenizer.from_pretrained(ENCODER).vocab
    known = {piece for piece in pieces if re.fullmatch(r"[a-z]{3,}", piece)}
    known |= {word for word, count in seen.items() if count >= LEAST_COUNT}
    words = sorted(known, key=lambda word: (len(word), word))
    counts = numpy.array([seen[word] for word in words])
    X = numpy.hstack([encode(words, counts), embed_cooccurrences(words, counts, texts)])
    X = reduce(X, counts, WIDTH)
    vectors = (X * 63 / abs(X).max(1, keepdims=True)).round().astype("int8")
    srsly.write_msgpack(
        BUNDLES["en"].folder / "topic_vectors.msgpack", {"words": words, "vectors": vectors}
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
