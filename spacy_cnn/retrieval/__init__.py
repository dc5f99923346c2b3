"""Answering queries with a `cnn_ranker`: from a search index, or from a table of facts."""

from .facts import Answer, Fact, FactTable, read_facts
from .index import Hit, Index
from .rankers import find_ranker

__all__ = ["Answer", "Fact", "FactTable", "Hit", "Index", "find_ranker", "read_facts"]
