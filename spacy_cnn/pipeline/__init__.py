"""spaCy components."""

from . import factories
from .aspect import AspectFinder
from .sentiment import SpanSentiment

__all__ = ["AspectFinder", "SpanSentiment", "factories"]
