"""Answering queries: from a search index, or from a table of facts."""

from .answering import Answer, FactTable
from .facts import Fact, read_facts
from .index import Hit, Index
from .rankers import find_ranker

__all__ = ["Answer", "Fact", "FactTable", "Hit", "Index", "find_ranker", "read_facts"]
