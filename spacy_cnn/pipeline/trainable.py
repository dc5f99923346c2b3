"""A trainable component that stands on the bundled weights until it gets its own."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.pipeline import TrainablePipe
from spacy.vocab import Vocab
from thinc.api import Model

from .. import weights
from ..layers.parameters import resize
from ..models.aspect import set_label_counts
from ..models.calibration import UNCALIBRATED

FORMAT = 1
"""The version of a saved component's layout. It is saved only once there are weights."""

_LOADING = threading.Lock()


class BundledPipe(TrainablePipe):
    """Holds an aspect model and its learnt state, and loads the bundled ones on first use.

    A factory also runs under `spacy.load` and `spacy train`, which bring other weights, so it
    cannot be the one to load. `cfg` holds only what was learnt, because loading overwrites it.
    """

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scorer: Callable | None) -> None:
        """Start untrained."""
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self._fits_bundle = weights.fits(model)
        self.cfg: dict[str, Any] = {
            "labels": [],
            "opinion_labels": [],
            "calibration": list(UNCALIBRATED),
        }

    @property
    def has_weights(self) -> bool:
        """Whether the component was initialised, deserialised or has loaded the bundled model."""
        return "format" in self.cfg

    @property
    def labels(self) -> tuple[str, ...]:
        """The polarities that the component predicts."""
        return tuple((weights.read_state() if self._awaits_bundle else self.cfg)["labels"])

    @property
    def label_data(self) -> list[str]:
        """What `spacy init labels` saves, and `initialize` takes as `labels`."""
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a polarity before initialising. Return 1 if it is new, else 0."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        if label in self.cfg["labels"]:
            return 0
        if self.has_weights:
            raise ValueError(
                f"'{self.name}' already has weights, so it cannot take the label {label!r}. "
                "To add labels to the bundled model, train with aspect_finetune.cfg."
            )
        self.cfg["labels"].append(label)
        return 1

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

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "BundledPipe":
        """Load the component from `to_bytes`' output."""
        return self._deserialize(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "BundledPipe":
        """Load the component from `to_disk`'s folder."""
        return self._deserialize(super().from_disk, path, exclude)

    @property
    def _awaits_bundle(self) -> bool:
        return not self.cfg["labels"] and self._fits_bundle and self.vocab.lang == weights.LANGUAGE

    def _deserialize(self, load: Callable, source: object, exclude: Iterable[str]) -> "BundledPipe":
        if "model" not in exclude:
            self._forget_sizes()
        try:
            load(source, exclude=exclude)
        except ValueError as error:
            raise ValueError(
                f"Cannot load '{self.name}': its saved weights are damaged, or were trained with "
                f"another `model` setting than the config's ({error})."
            ) from error
        if self.cfg.get("format", FORMAT) > FORMAT:
            raise ValueError(f"'{self.name}' was saved by a newer spacy-cnn. Upgrade to load it.")
        return self

    def _forget_sizes(self) -> None:
        """Let the sizes that came from data change, which Thinc otherwise sets only once."""
        for name in ("polarity", "opinions", "opinions_crf"):
            resize(self.model.get_ref(name), "nO", None)
        for layer in self.model.walk():
            if layer.name == "lookup":
                resize(layer, "nV", None)
