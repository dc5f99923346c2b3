"""The records that components leave on a Doc, and their scorers."""

from .aspects import NEUTRAL, Annotation, Aspect, annotate, get_aspect, opinions_key
from .scoring import score_aspects

__all__ = [
    "NEUTRAL",
    "Annotation",
    "Aspect",
    "annotate",
    "get_aspect",
    "opinions_key",
    "score_aspects",
]
