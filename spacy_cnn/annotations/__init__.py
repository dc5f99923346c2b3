"""The records that components leave on a Doc, and their scorers."""

from contextlib import suppress

from .aspects import (
    NEUTRAL,
    Annotation,
    Aspect,
    AspectMark,
    Opinion,
    OpinionMark,
    annotate,
    get_aspect,
    opinions_key,
    register_aspects,
)
from .categories import Category, register_categories, set_categories
from .frames import Frame, register_frames, set_frames
from .scoring import score_aspects
from .topics import TOPICS_EXTENSION
from .translation import TRANSLATION_EXTENSION

__all__ = [
    "NEUTRAL",
    "Annotation",
    "Aspect",
    "AspectMark",
    "Category",
    "Frame",
    "Opinion",
    "OpinionMark",
    "annotate",
    "get_aspect",
    "opinions_key",
    "register_extensions",
    "score_aspects",
    "set_categories",
    "set_frames",
]


def register_extensions() -> None:
    """Add all our attributes to `Doc` and `Span`, to read stored docs without any component.

    A name that the program has taken for its own extension is left to it.
    """
    for register in (
        register_aspects,
        register_categories,
        register_frames,
        TOPICS_EXTENSION.register,
        TRANSLATION_EXTENSION.register,
    ):
        with suppress(ValueError):
            register()
