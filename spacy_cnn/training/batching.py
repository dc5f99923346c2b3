"""Sizing batches for tasks that have one label a text."""

from collections.abc import Callable, Sized

from spacy.util import registry


@registry.misc("spacy_cnn.damped_length.v1")
def make_damped_length(up_to: int = 60) -> Callable[[Sized], int]:
    """Count a text's tokens `up_to` a point, and then only with their square root.

    As a batcher's `get_length`, this keeps several long texts in a step. Otherwise a step would
    see too few labels, and `patience` would run out within a few thousand reviews.
    """
    return lambda text: min(len(text), int((up_to * len(text)) ** 0.5))
