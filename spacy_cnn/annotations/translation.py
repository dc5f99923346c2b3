"""`doc._.translation`, and its scores."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from .extensions import value_extension

TRANSLATION_EXTENSION = value_extension("translation")


def set_translation(doc: Doc, translation: str) -> None:
    """Write a doc's translation."""
    TRANSLATION_EXTENSION.register()
    doc._.translation = translation


@registry.scorers("spacy_cnn.translation_scorer.v1")
def make_translation_scorer(tokenize: str = "13a") -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_translator`. `tokenize` names one of sacreBLEU's."""
    return partial(score_translations, tokenize=tokenize)


def score_translations(examples: Iterable[Example], *, tokenize: str, **_: Any) -> dict[str, Any]:
    """Return sacreBLEU's `bleu` and `chrf` from 0 to 1, over the docs that have a reference."""
    import sacrebleu

    examples = [example for example in examples if example.reference._.translation]
    outputs = [example.predicted._.translation or "" for example in examples]
    references = [example.reference._.translation for example in examples]
    metrics = {"bleu": sacrebleu.BLEU(force=True, tokenize=tokenize), "chrf": sacrebleu.CHRF()}
    return {
        name: metric.corpus_score(outputs, [references]).score / 100 if outputs else None
        for name, metric in metrics.items()
    }
