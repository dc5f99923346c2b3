"""Architectures that take Docs, registered as `spacy_cnn.<Name>.v1`."""

from .aspect import build_aspect_model
from .encoder import build_encoder, build_word_lookup

__all__ = ["build_aspect_model", "build_encoder", "build_word_lookup"]
