"""spaCy components."""

from . import factories
from .aspect import AspectFinder
from .categories import CategoryFinder
from .ranker import Ranker
from .roles import RoleLabeller
from .sentiment import SpanSentiment
from .summarizer import Summarizer
from .tagger import Tagger
from .textcat import Classifier
from .translator import Translator

__all__ = [
    "AspectFinder",
    "CategoryFinder",
    "Classifier",
    "Ranker",
    "RoleLabeller",
    "SpanSentiment",
    "Summarizer",
    "Tagger",
    "Translator",
    "factories",
]
