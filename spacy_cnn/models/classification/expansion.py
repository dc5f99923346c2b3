"""Wang et al.'s (2015) semantic cliques, and the words that they add to a short text."""

import warnings
from collections.abc import Callable, Sequence

import numpy
import torch
from spacy.tokens import Doc
from thinc.api import Model

from ...layers.indexing import sequence_starts
from ...layers.parameters import check_integers, check_list, check_share
from ...text.token_arrays import distinct_words, find_doc_ids
from ..embedding.vectors import choose_vectors, find_vectors, list_words

_ROWS_AT_ONCE = 1000
_NEAR = 0.45  # The cosine within which words count towards each other's density.
_FUNCTION_WORDS = 150  # The commonest words, which are near everything.


def build_expansion(
    units: Sequence[int], words: int, cliques: int, similarity: float
) -> Model[list[Doc], list[Doc]]:
    """Follow each doc with one doc of added words for each width in `units`.

    The `words` commonest words that have vectors are clustered into `cliques`. A unit sums the
    vectors of a few neighbouring tokens, finds the clique with the nearest mean, and adds the
    clique's nearest word that is not in the unit, if their cosine reaches `similarity`. Cosines
    stand in for the paper's distances, so that one threshold serves every width.
    """
    check_list("ShortTextCNN", units=units)
    check_integers("ShortTextCNN", 1, words=words, cliques=cliques)
    check_share("ShortTextCNN", similarity=similarity)
    settings = {"units": list(units), "words": words, "cliques": cliques, "similarity": similarity}
    learnt: dict = {"vectors": "auto", "frozen": {}, "found": {}}
    return Model(
        "expansion", forward, init=init, attrs={**settings, **learnt, "texts": 1 + len(units)}
    )


def find_cliques(V: numpy.ndarray, count: int) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Cluster vectors of length 1 by density peaks: return the peaks, and each row's clique.

    A peak is dense, and far from any denser point. Every other point joins the clique of its
    nearest denser one. Of two that are equally dense, the earlier counts as denser.
    """
    X = torch.from_numpy(V)
    density = torch.cat([(chunk @ X.T >= _NEAR).sum(1) for chunk in X.split(_ROWS_AT_ONCE)])
    density, order = density.sort(descending=True, stable=True)
    X, nearest = X[order], []
    for start in range(0, len(X), _ROWS_AT_ONCE):
        cosines = X[start : start + _ROWS_AT_ONCE] @ X[: start + _ROWS_AT_ONCE].T
        is_sparser = torch.ones_like(cosines, dtype=torch.bool).triu(start)
        nearest.append(cosines.masked_fill(is_sparser, -1).max(1))
    cosines, parents = (torch.cat(column) for column in zip(*nearest, strict=True))
    # Distances vary little in many dimensions, so plain density would put every peak in one place.
    heights = (density.float().log() + 1e-3).clamp(max=2) * (1 - cosines)
    heights[0] = torch.inf
    peaks = heights.argsort(descending=True, stable=True)
    clique_of = {row: clique for clique, row in enumerate(peaks[:count].tolist())}
    cliques: list[int] = []
    for row, parent in enumerate(parents.tolist()):
        cliques.append(clique_of[row] if row in clique_of else cliques[parent])
    return order[peaks[:count]].numpy(), numpy.array(cliques)[order.argsort().numpy()]


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Doc], Callable]:
    """Match every unit of the batch, and put the added words after the doc that they came from."""
    cliques, vocab, widths = model.attrs["found"], docs[0].vocab, model.attrs["units"]
    added: list[list[list[str]]] = [[[] for _ in widths] for _ in docs]
    if cliques:
        words, word_ids = distinct_words(docs)
        V, doc_ids = find_vectors(model, vocab, words)[word_ids], find_doc_ids(docs)
        for i, width in enumerate(widths):
            last_doc_ids = doc_ids[width - 1 :]
            starts = (doc_ids[: len(last_doc_ids)] == last_doc_ids).nonzero()[0]
            units = V[starts[:, None] + numpy.arange(width)]
            matches = _match(cliques, units, model.attrs["similarity"])
            for doc_id, row in zip(doc_ids[starts].tolist(), matches.tolist(), strict=True):
                if row >= 0:
                    added[doc_id][i].append(cliques["words"][row])
    texts = []
    for doc, word_lists in zip(docs, added, strict=True):
        texts += [doc, *(Doc(vocab, word_list) for word_list in word_lists)]
    return texts, lambda _: []


def init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    """Find the cliques. With no word vectors there are none, and nothing is added."""
    model.attrs["found"] = {}
    if not X or not choose_vectors(model, X[0].vocab):
        warnings.warn(
            "ShortTextCNN adds no words without vectors: pass --paths.vectors.", stacklevel=2
        )
    else:
        words = list_words(model, X[0].vocab, model.attrs["words"] + _FUNCTION_WORDS)
        if words := words[min(_FUNCTION_WORDS, len(words) // 10) :]:
            V = find_vectors(model, X[0].vocab, words)
            _, cliques = find_cliques(V, model.attrs["cliques"])
            order, sizes = cliques.argsort(kind="stable"), numpy.bincount(cliques)
            centres = numpy.add.reduceat(V[order], sequence_starts(sizes))
            model.attrs["found"] = {
                "words": [words[row] for row in order],
                "vectors": V[order],
                "centres": centres / (numpy.linalg.norm(centres, axis=1, keepdims=True) + 1e-8),
                "bounds": [0, *sizes.cumsum().tolist()],
            }


def _match(cliques: dict, units: numpy.ndarray, similarity: float) -> numpy.ndarray:
    """Return the row of the word that each of the (units, width, dimensions) units adds, or -1."""
    sums = units.sum(1)
    sums /= numpy.linalg.norm(sums, axis=1, keepdims=True) + 1e-8
    nearest_cliques = (sums @ cliques["centres"].T).argmax(1)
    matches = numpy.full(len(units), -1)
    for clique in numpy.unique(nearest_cliques).tolist():
        start, end = cliques["bounds"][clique : clique + 2]
        members, rows = cliques["vectors"][start:end], (nearest_cliques == clique).nonzero()[0]
        for pending in numpy.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1):
            cosines = sums[pending] @ members.T
            # If the nearest word is in the unit itself, try the next nearest.
            for _ in range(units.shape[1] + 1):
                best = cosines.argmax(1)
                is_near = cosines[numpy.arange(len(pending)), best] >= similarity
                is_in_unit = (
                    numpy.einsum("uwd,ud->wu", units[pending], members[best]).max(0) > 0.999
                )
                is_match, must_retry = is_near & ~is_in_unit, is_near & is_in_unit
                matches[pending[is_match]] = start + best[is_match]
                cosines[numpy.arange(len(pending)), best] = -numpy.inf
                pending, cosines = pending[must_retry], cosines[must_retry]
                if not len(pending):
                    break
    return matches
