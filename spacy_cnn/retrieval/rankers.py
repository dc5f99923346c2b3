"""Finding a pipeline's ranker, and telling one ranker from another."""

import hashlib

from spacy.language import Language

from ..pipeline.ranking.ranker import Ranker
from .bundled import BundledRanker


def find_ranker(nlp: Language) -> Ranker:
    """Return a pipeline's first `cnn_ranker`."""
    for _, component in nlp.pipeline:
        if isinstance(component, Ranker):
            return component
    raise ValueError(f"The pipeline has no cnn_ranker component, only {nlp.pipe_names}.")


def fingerprint(ranker: Ranker | BundledRanker) -> str:
    """Hash a ranker's language and weights."""
    if isinstance(ranker, BundledRanker):
        return ranker.fingerprint()
    ranker.require_weights()
    digest = hashlib.sha256(str(ranker.nlp.lang).encode())
    for layer in ranker.model.walk():
        for name in filter(layer.has_param, layer.param_names):
            digest.update(layer.ops.to_numpy(layer.get_param(name)).tobytes())
    return digest.hexdigest()
