"""Callbacks for `spacy train`."""

from collections.abc import Callable, Iterable

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..pipeline import AspectFinder


@registry.callbacks("spacy_cnn.calibrate.v1")
def make_calibration_callback(
    corpus: Callable[[Language], Iterable[Example]],
) -> Callable[[Language], Language]:
    """Calibrate confidences on `corpus` before each checkpoint is saved (`before_to_disk`).

    This cannot happen while scoring, which also runs on test sets.
    """

    def calibrate(nlp: Language) -> Language:
        examples = list(corpus(nlp))
        for name, component in nlp.pipeline:
            if (
                isinstance(component, AspectFinder)
                and name not in nlp.config["training"]["frozen_components"]
            ):
                component.calibrate(examples)
            for example in examples:
                example.predicted = component(example.predicted)
        return nlp

    return calibrate
