"""Annotated formats to Docs."""

from .formats import READERS, read_labelled
from .judgements import Judgement, Labelled, to_doc
from .pairs import make_pair_corpus, make_parallel_corpus
from .readers import make_aspect_corpus

__all__ = [
    "READERS",
    "Judgement",
    "Labelled",
    "make_aspect_corpus",
    "make_pair_corpus",
    "make_parallel_corpus",
    "read_labelled",
    "to_doc",
]
