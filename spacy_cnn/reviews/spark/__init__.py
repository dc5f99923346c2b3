"""Analysis on Apache Spark. Needs the `spark` extra, and spacy-cnn on every executor."""

from .aspects import add_aspects
from .themes import add_themes

__all__ = ["add_aspects", "add_themes"]
