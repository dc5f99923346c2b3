"""The `topics` argument that `analyze`, `aggregate` and Spark share, and its encoder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from ..bundles import BUNDLES
from ..models.embedding.sentence_encoder import SentenceEncoder
from ..models.embedding.translated_encoder import load_encoder
from ..text.language import ENGLISH, LanguageGuesser
from ..themes import Outline, check_outline, read_outline

Topics = Mapping[str, Any] | str | os.PathLike[str]
"""A topics file, or what one would hold."""

_OUTLINE_SHARE = 0.01  # What is expected of a language that only the topics have.


def load_outline(topics: Topics | None) -> Outline | None:
    """Read or check the user's topics, if there are any."""
    if isinstance(topics, str | os.PathLike):
        return read_outline(Path(topics))
    return None if topics is None else check_outline(topics)


def choose_encoder(
    languages: Mapping[str, int], outline: Outline | None, vocab: Vocab | None
) -> SentenceEncoder:
    """Return an encoder for the reviews, counted by language, and for an outline's own words."""
    total = sum(languages.values())
    shares = {code: count / total for code, count in languages.items()} or {ENGLISH: 1.0}
    if outline:
        examples = [" ".join(words) for words in outline.topics.values()]
        examples += [" ".join(theme.examples) for theme in outline.themes]
        guess = LanguageGuesser(shares, _OUTLINE_SHARE)
        others = set(map(guess, examples)) & BUNDLES.keys() - shares.keys()
        shares |= dict.fromkeys(others, min(_OUTLINE_SHARE, *shares.values()) / 2)
    return load_encoder(shares, vocab)
