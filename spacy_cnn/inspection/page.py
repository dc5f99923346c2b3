"""An inspection as one offline HTML page."""

from collections.abc import Sequence
from pathlib import Path

from ..files.pages import write_page
from .ngrams import Explanation, Filter


def write_inspection(
    path: Path, filters: Sequence[Filter], explanations: Sequence[Explanation], count: int = 5
) -> None:
    """Write the explanations, each with its `count` n-grams for and against, and the filters."""
    texts = []
    for explanation in explanations:
        weights = explanation.word_weights()
        shades = weights / max(abs(weights).max(initial=0), 1e-6)
        words = list(zip(explanation.doc, shades.tolist(), strict=True))
        texts.append((explanation, words, explanation.sides(count)))
    write_page(path, __package__, "inspection.html", filters=filters, texts=texts)
