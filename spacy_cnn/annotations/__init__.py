"""The records that components leave on a Doc, and their scorers."""

from . import relevance, translation
from .aspects import NEUTRAL, Annotation, Aspect, annotate, get_aspect, opinions_key
from .categories import Category, set_categories
from .frames import Frame, set_frames
from .scoring import score_aspects

__all__ = [
    "NEUTRAL",
    "Annotation",
    "Aspect",
    "Category",
    "Frame",
    "annotate",
    "get_aspect",
    "opinions_key",
    "relevance",
    "score_aspects",
    "set_categories",
    "set_frames",
    "translation",
]
