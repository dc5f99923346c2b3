"""Architectures that take Docs, registered as `spacy_cnn.<Name>.v1`."""

from .aspect import build_aspect_model
from .categories import build_category_model
from .encoder import build_encoder
from .lookup import build_word_lookup, build_word_lookup_v2
from .matching import build_clsm, build_pair_cnn
from .ngram_bag import build_ngram_bag
from .pair_features import build_overlap, build_phrase_marks
from .review_encoder import build_with_review_encoder
from .tagger import build_role_labeller, build_tagger
from .text_cnns import build_dcnn, build_document_cnn, build_short_text_cnn, build_text_cnn
from .word_table import build_word_table

__all__ = [
    "build_aspect_model",
    "build_category_model",
    "build_clsm",
    "build_dcnn",
    "build_document_cnn",
    "build_encoder",
    "build_ngram_bag",
    "build_overlap",
    "build_pair_cnn",
    "build_phrase_marks",
    "build_role_labeller",
    "build_short_text_cnn",
    "build_tagger",
    "build_text_cnn",
    "build_with_review_encoder",
    "build_word_lookup",
    "build_word_lookup_v2",
    "build_word_table",
]
