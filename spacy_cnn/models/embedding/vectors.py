"""Frozen word vectors: the pipeline's, or a copy of the bundled English ones."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import numpy
import torch
from spacy.attrs import ORTH
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy

from ...bundles import BUNDLES
from ...text.language import ENGLISH
from .word_cache import read_word_list

SOURCES = ("auto", "pipeline", "bundled", "none")


def choose_vectors(model: Model, vocab: Vocab | None) -> int:
    """Settle the source that `model.attrs["vectors"]` asks for, and return its width.

    Bundled vectors are copied into the model, so that an upgrade cannot change a saved one.
    """
    source, width = model.attrs["vectors"], vocab.vectors.shape[1] if vocab is not None else 0
    is_english = vocab is not None and vocab.lang == ENGLISH
    if source == "auto":
        source = "pipeline" if width else "bundled" if is_english else "none"
    if source == "pipeline" and not width:
        raise ValueError("The model needs the pipeline's vectors: pass --paths.vectors.")
    table = BUNDLES[ENGLISH].read_word_vectors() if source == "bundled" else {}
    if table:
        width = table["centres"].shape[0] * table["centres"].shape[2]
    model.attrs["frozen"] = {**table, "source": source, "width": 0 if source == "none" else width}
    return model.attrs["frozen"]["width"]


def check_vectors(model: Model, vocab: Vocab) -> None:
    """Warn if weights that were loaded to train on leave the pipeline's vectors unused."""
    source = model.attrs["frozen"].get("source")
    if model.attrs["vectors"] == "auto" and source != "pipeline" and vocab.vectors.shape[1]:
        warnings.warn(
            "The lookup table was made without the pipeline's vectors, and does not use them. "
            "Pretrain with the same --paths.vectors as you train with.",
            stacklevel=2,
        )


def find_vectors(model: Model, vocab: Vocab, words: Sequence[str]) -> numpy.ndarray:
    """Return a vector of length 1 for each word, or zeros where there is none."""
    frozen = model.attrs["frozen"]
    if frozen["source"] == "bundled":
        row_of = _number_words(read_word_list(frozen, "words")).get
        rows = numpy.array([row_of(word.lower().replace("’", "'"), -1) for word in words], "int64")
        V = unpack(frozen["codes"][rows], frozen["centres"])
    elif vocab.vectors.shape[1] != frozen["width"]:
        raise ValueError(
            f"The model was trained with the pipeline's vectors, of width {frozen['width']}, but "
            f"this pipeline's have width {vocab.vectors.shape[1]}. Load the same vectors."
        )
    elif vocab.vectors.mode == "floret":
        V, rows = vocab.vectors.get_batch(list(words)), numpy.zeros(len(words), "int64")
    else:
        attr, row_of = vocab.vectors.attr, vocab.vectors.key2row.get
        keys = words if attr == ORTH else [vocab[word].lower_ for word in words]
        rows = numpy.array(
            [row_of(vocab.strings[key], row_of(vocab.strings[key.lower()], -1)) for key in keys],
            "int64",
        )
        V = vocab.vectors.data[rows]
    V = to_numpy(V)
    norms = numpy.einsum("ij,ij->i", V, V) ** 0.5
    return V * ((rows >= 0) / (norms + 1e-8)).astype("f")[:, None]


def list_words(model: Model, vocab: Vocab, count: int) -> list[str]:
    """Return the first `count` alphabetic words that have vectors: as a rule, the commonest."""
    frozen = model.attrs["frozen"]
    if frozen["source"] == "bundled":
        words = frozen["words"].split("\0")
    else:
        words = [vocab.strings[key].lower() for key in islice(vocab.vectors.key2row, 4 * count)]
    return [word for word in dict.fromkeys(words) if word.isalpha()][:count]


def unpack(codes: numpy.ndarray, centres: numpy.ndarray) -> numpy.ndarray:
    """Decode product-quantised vectors: each of (words, parts) bytes picks one of 256 centres."""
    parts, size, width = centres.shape
    V = centres.reshape(-1, width).take(codes + numpy.arange(0, parts * size, size), 0)
    # Torch widens half precision several times faster than NumPy.
    return torch.from_numpy(V.reshape(len(codes), parts * width)).float().numpy()


@lru_cache(maxsize=2)
def _number_words(words: str) -> dict[str, int]:
    return {word: row for row, word in enumerate(words.split("\0"))}
