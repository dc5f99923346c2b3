"""Build the bundled general English word vectors from those of spaCy's en_core_web_lg.

Usage: python recipes/build_vectors.py PIPELINE

They are centred, scaled to one length, and product-quantised (Jégou et al., 2011): a byte for each
five dimensions. `wordfreq` chooses the words.
"""

import sys
from itertools import islice

import numpy
import spacy
import srsly
import torch
from wordfreq import iter_wordlist

from spacy_cnn.bundles import BUNDLES

WORDS = 125_000
COMMONEST_KEYS = 40_000  # These add what wordfreq leaves out: punctuation, numbers and "n't".
PARTS = 60


def quantize(X: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return 256 centres by k-means, and each row's nearest."""
    sample, centres = X[:40_000], X[torch.randperm(40_000)[:256]]
    for _ in range(12):
        nearest = torch.cdist(sample, centres).argmin(1)
        sums = torch.zeros_like(centres).index_add_(0, nearest, sample)
        centres = sums / nearest.bincount(minlength=256).clamp(min=1)[:, None]
    return centres, torch.cat([torch.cdist(chunk, centres).argmin(1) for chunk in X.split(4096)])


def main(pipeline: str) -> None:
    """Store the codes of the commonest lower-case words."""
    torch.manual_seed(0)
    vocab = spacy.load(pipeline, enable=[]).vocab
    rows: dict[str, int] = {}
    for key, row in vocab.vectors.key2row.items():  # Commonest first.
        rows.setdefault(vocab.strings[key].lower(), row)
    listed = [*islice(rows, COMMONEST_KEYS), *iter_wordlist("en")]
    words = [word for word in dict.fromkeys(listed) if word in rows and word.strip()][:WORDS]
    X = torch.from_numpy(vocab.vectors.data[[rows[word] for word in words]])
    X = torch.nn.functional.normalize(X - X[:20_000].mean(0))
    X = X @ torch.linalg.eigh(X.T @ X)[1]
    # Dealing the axes out in turn gives each part about the same variance.
    parts = [X[:, part::PARTS].contiguous() for part in range(PARTS)]
    centres, codes = zip(*map(quantize, parts), strict=True)
    error = sum((c[i] - x).square().sum() for c, i, x in zip(centres, codes, parts, strict=True))
    print(f"{len(words):,} words, with {1 - error / len(words):.1%} of their variance kept")
    table = {
        "words": "\0".join(words),
        "codes": torch.stack(codes, 1).numpy().astype(numpy.uint8),
        "centres": torch.stack(centres).numpy().astype(numpy.float16),
    }
    srsly.write_msgpack(BUNDLES["en"].folder / "vectors.msgpack", table)


if __name__ == "__main__":
    main(sys.argv[1])
