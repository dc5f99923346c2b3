"""Callbacks for `spacy train`."""

from collections.abc import Callable, Iterable

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..pipeline.aspects.finder import AspectFinder
from ..pipeline.classification.categories import CategoryFinder
from ..pipeline.ranking.ranker import Ranker


@registry.callbacks("spacy_cnn.calibrate.v1")
def make_calibration_callback(
    corpus: Callable[[Language], Iterable[Example]],
) -> Callable[[Language], Language]:
    """Fit confidences and thresholds on `corpus` before saving a checkpoint (`before_to_disk`).

    This cannot happen while scoring, which also runs on test sets.
    """

    def calibrate(nlp: Language) -> Language:
        examples = list(corpus(nlp))
        for name, component in nlp.pipeline:
            if name not in nlp.config["training"]["frozen_components"]:
                if isinstance(component, AspectFinder):
                    _check_threshold(component)
                if isinstance(component, AspectFinder | CategoryFinder | Ranker):
                    component.calibrate(examples)
            for example in examples:
                example.predicted = component(example.predicted)
        return nlp

    return calibrate


def _check_threshold(component: AspectFinder) -> None:
    """Refuse settings under which `model-best` would not be the best."""
    if component.threshold:
        raise ValueError(
            f"Train '{component.name}' with a `threshold` of 0, and set one when you load it: "
            "checkpoints are scored before their confidences are calibrated."
        )
