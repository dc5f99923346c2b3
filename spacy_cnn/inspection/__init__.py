"""Seeing what a model has learnt: similar words, and the n-grams behind its filters."""

from .ngrams import Explanation, Filter, Inspector
from .page import write_inspection
from .similar import WordSpace

__all__ = ["Explanation", "Filter", "Inspector", "WordSpace", "write_inspection"]
