"""Subword vocabularies, from SentencePiece."""

import io
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

_MOST_SENTENCES = 500_000


def learn_subwords(texts: Iterable[str], size: int) -> bytes:
    """Return a byte-pair model of up to `size` pieces, besides one for each character and byte.

    It can spell any text, so no character is lost as unknown.
    """
    import sentencepiece

    texts, output = list(texts)[:_MOST_SENTENCES], io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=output,
        model_type="bpe",
        vocab_size=size + len(set().union(*texts)) + 260,
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=True,
        normalization_rule_name="identity",
        max_sentence_length=100_000,
        num_threads=1,
        minloglevel=2,
    )
    return output.getvalue()


@lru_cache(maxsize=8)
def load_subwords(model: bytes) -> Any:
    """Return the `SentencePieceProcessor` of a model."""
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_proto=model, num_threads=1)
