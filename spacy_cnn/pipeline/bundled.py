"""A trainable component that stands on the bundled weights until it gets its own."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.vocab import Vocab
from thinc.api import Model

from .. import weights
from ..layers.parameters import resize
from ..models.aspect import set_label_counts
from ..models.calibration import UNCALIBRATED
from ..models.span_tags import count_tags
from .base import FORMAT, CnnPipe

_LOADING = threading.Lock()


class BundledPipe(CnnPipe):
    """Holds an aspect model and its learnt state, and loads the bundled ones on first use.

    A factory also runs under `spacy.load` and `spacy train`, which bring other weights, so it
    cannot be the one to load.
    """

    _to_add_labels = "To add labels to the bundled model, train with aspect_finetune.cfg."

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scorer: Callable | None) -> None:
        """Start untrained."""
        super().__init__(vocab, model, name, scorer=scorer)
        self._fits_bundle = weights.fits(model)
        self.cfg |= {"opinion_labels": [], "calibration": list(UNCALIBRATED)}

    @property
    def labels(self) -> tuple[str, ...]:
        """The polarities that the component predicts."""
        return tuple((weights.read_state() if self._awaits_bundle else self.cfg)["labels"])

    def require_weights(self) -> None:
        """Load the bundled model unless the component has weights, or say why it cannot."""
        if self.has_weights:
            return
        if self.cfg["labels"]:
            raise ValueError(
                f"'{self.name}' has labels but no weights. Call nlp.initialize() and train it."
            )
        with _LOADING:
            if not self.has_weights:
                self.load_bundled()

    def load_bundled(self) -> None:
        """Replace any weights and labels with the bundled model's."""
        if self.vocab.lang != weights.LANGUAGE:
            raise ValueError(
                f"'{self.name}' is untrained, and the bundled model reads English, not "
                f"{self.vocab.lang!r}. Train one for your language with `spacy train` and "
                "aspect.cfg, or with `spacy-cnn distill`."
            )
        if not self._fits_bundle:
            raise ValueError(
                f"'{self.name}' is untrained, and its `model` setting differs from the bundled "
                "model's. Train it with `spacy train`, or remove the setting to use the bundled "
                "weights."
            )
        self._forget_sizes()
        weights.load_weights(self.model)
        self.cfg = {**weights.read_state(), "format": FORMAT}

    def start_afresh(
        self, labels: Iterable[str], opinion_labels: Iterable[str], sample: list
    ) -> None:
        """Replace any weights with random ones for these labels."""
        state = {"labels": list(labels), "opinion_labels": list(opinion_labels)}
        set_label_counts(self.model, len(state["labels"]), len(state["opinion_labels"]))
        self.model.initialize(X=(sample, None))
        self.cfg = {**state, "calibration": list(UNCALIBRATED), "format": FORMAT}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialise the component, bundled weights included."""
        if self._awaits_bundle:
            self.require_weights()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component, bundled weights included, so that an upgrade cannot change it."""
        if self._awaits_bundle:
            self.require_weights()
        super().to_disk(path, exclude=exclude)

    @property
    def _awaits_bundle(self) -> bool:
        return not self.cfg["labels"] and self._fits_bundle and self.vocab.lang == weights.LANGUAGE

    def _count_outputs(self) -> list[tuple[Model, int]]:
        tags = count_tags(len(self.cfg["opinion_labels"]))
        widths = {"polarity": len(self.cfg["labels"]), "opinions": tags}
        return [(self.model.get_ref(name), width) for name, width in widths.items()]

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        for name in ("polarity", "opinions", "opinions_crf"):
            resize(self.model.get_ref(name), "nO", None)
