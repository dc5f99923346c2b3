"""A trainable component that uses the bundled weights until it gets its own."""

from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ...bundles import BUNDLES, Bundle
from ...concurrency import ProcessLock
from ...layers.parameters import resize
from ...models.aspects.architecture import set_label_counts
from ...models.calibration import UNCALIBRATED
from ...models.tagging.bilou import count_tags
from ..base import FORMAT, CnnPipe

_LOADING = ProcessLock()


class BundledPipe(CnnPipe):
    """Holds an aspect model and its learnt state, and loads the bundled ones on first use.

    A factory also runs under `spacy.load` and `spacy train`, which bring other weights, so it
    cannot be the one to load.
    """

    _to_add_labels = "To add labels to a trained model, train with aspect_finetune.cfg."

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scorer: Callable | None) -> None:
        """Start untrained."""
        super().__init__(vocab, model, name, scorer=scorer)
        bundle = self.bundle
        self.fits_bundle = bundle is not None and _describe(model) == _describe(
            bundle.build_model()
        )
        self.cfg |= {"opinion_labels": [], "calibration": list(UNCALIBRATED)}

    @property
    def bundle(self) -> Bundle | None:
        """What ships for the pipeline's language, if anything does."""
        return BUNDLES.get(self.vocab.lang)

    @property
    def labels(self) -> tuple[str, ...]:
        """The polarities that the component predicts."""
        state = self.bundle.read_state() if self.bundle and self._awaits_bundle else self.cfg
        return tuple(state["labels"])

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
        if self.bundle is None:
            raise ValueError(
                f"'{self.name}' is untrained, and the bundled models read {', '.join(BUNDLES)}, "
                f"not {self.vocab.lang!r}. Train one for your language with `spacy train` and "
                "aspect.cfg, or with `spacy-cnn distill`."
            )
        if not self.fits_bundle:
            raise ValueError(
                f"'{self.name}' is untrained, and its `model` setting differs from the bundled "
                "model's. Train it with `spacy train`, or remove the setting to use the bundled "
                "weights."
            )
        self._forget_sizes()
        self.bundle.load_weights(self.model)
        self.cfg = {**self.bundle.read_state(), "format": FORMAT}

    def start_afresh(
        self, labels: Iterable[str], opinion_labels: Iterable[str], sample: list[Doc]
    ) -> None:
        """Replace any weights with random ones for these labels."""
        state = {"labels": list(labels), "opinion_labels": list(opinion_labels)}
        set_label_counts(self.model, len(state["labels"]), len(state["opinion_labels"]))
        self.model.initialize(X=sample)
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
        return not self.cfg["labels"] and self.fits_bundle

    def _count_outputs(self) -> list[tuple[Model, int]]:
        tags = count_tags(len(self.cfg["opinion_labels"]))
        widths = {"polarity": len(self.cfg["labels"]), "opinions": tags}
        return [(self.model.get_ref(name), width) for name, width in widths.items()]

    def _forget_sizes(self) -> None:
        super()._forget_sizes()
        for name in ("polarity", "opinions", "opinions_crf"):
            resize(self.model.get_ref(name), "nO", None)


def _describe(model: Model) -> list[tuple]:
    """Return the layers and settings of a newly built model."""
    return [
        (layer.name, layer.attrs, {name: layer.maybe_get_dim(name) for name in layer.dim_names})
        for layer in model.walk()
    ]
