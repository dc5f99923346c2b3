"""Annotated formats to Docs."""

from .formats import READERS, read_labelled
from .judgements import Judgement, Labelled, to_doc
from .readers import make_aspect_corpus

__all__ = ["READERS", "Judgement", "Labelled", "make_aspect_corpus", "read_labelled", "to_doc"]
