"""What our trainable components share: labels, batching, the update step, and loading."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..concurrency import limit_threads_after_fork
from ..layers.parameters import resize

Text = TypeVar("Text", bound=Sized)

FORMAT = 1
"""The version of a saved component's layout. It is saved only once there are weights."""

WORDS_AT_ONCE = 8000
"""Tokens in a batch: enough to spread each call's overhead, few enough to stay in cache."""


class CnnPipe(TrainablePipe):
    """A component with a model. `cfg` holds only what was learnt, because loading overwrites it."""

    _to_add_labels = "Add labels before calling nlp.initialize()."

    def __init__(self, vocab: Vocab, model: Model, name: str, *, scorer: Callable | None) -> None:
        """Start untrained."""
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"labels": []}
        self._was_updated = False
        limit_threads_after_fork()

    @property
    def has_weights(self) -> bool:
        """Whether the component was initialised, or has loaded weights."""
        return "format" in self.cfg

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that the component predicts."""
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        """What `spacy init labels` saves, and `initialize` takes as `labels`."""
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a label before initialising. Return 1 if it is new, else 0."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        if label in self.cfg["labels"]:
            return 0
        if self.has_weights:
            raise ValueError(
                f"'{self.name}' already has weights, so it cannot take the label {label!r}. "
                + self._to_add_labels
            )
        self.cfg["labels"].append(label)
        return 1

    def require_weights(self) -> None:
        """Refuse to go on untrained."""
        if not self.has_weights:
            raise ValueError(
                f"'{self.name}' is untrained. Train it with `spacy train` and one of the configs "
                "that `spacy-cnn config` prints, or call nlp.initialize() and nlp.update()."
            )

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate a stream, passing on each few thousand words while they are still in cache."""
        for docs in slices(stream, batch_size):
            yield from super().pipe(docs, batch_size=batch_size)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch of examples, and add the loss to `losses`."""
        examples, losses = list(examples), {} if losses is None else losses
        validate_examples(examples, f"{type(self).__name__}.update")
        self.require_weights()
        losses.setdefault(self.name, 0.0)
        self._was_updated = True
        if any(len(example.predicted) for example in examples):
            set_dropout_rate(self.model, drop)
            losses[self.name] += self._learn(examples)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Score examples that the pipeline has annotated."""
        if self.scorer is None:
            return {}
        scores = self._score(list(examples), self.scorer, **kwargs)
        if self._was_updated and all(value is None for value in scores.values()):
            warnings.warn(
                f"No development doc has the annotations that '{self.name}' predicts, so its "
                "score cannot help to choose a checkpoint.",
                stacklevel=2,
            )
        return scores

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component from `to_bytes`' output."""
        return self._deserialize(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component from `to_disk`'s folder."""
        return self._deserialize(super().from_disk, path, exclude)

    def _learn(self, examples: list[Example]) -> float:
        """Add the gradient of a batch's loss to the model's, and return the loss.

        It must backpropagate even if nothing is annotated: a shared encoder waits for it.
        """
        raise NotImplementedError

    def _score(self, examples: list[Example], scorer: Callable, **settings: Any) -> dict[str, Any]:
        """Return the scorer's scores, and any that need the model."""
        return scorer(examples, **settings)

    def _given_labels(self, labels: Sequence[str] | None) -> list[str]:
        """Return the labels passed to `initialize`, and those from `add_label`."""
        return [*(labels or ()), *(() if self.has_weights else self.cfg["labels"])]

    def _number_labels(
        self, doc: Doc, labels: Iterable[str], numbers: Mapping[str, int]
    ) -> numpy.ndarray:
        """Return the index of each of a training doc's labels, and refuse unknown ones."""
        try:
            return numpy.array([numbers[label] for label in labels], "int64")
        except KeyError as error:
            raise ValueError(
                f"'{self.name}' was initialised without the label {error}, which {name_doc(doc)} "
                "has. A trained component cannot add labels: train a new one, whose labels come "
                "from all the data or from [initialize]."
            ) from None

    def _bad_doc(self, doc: Doc, number: int | None, reason: object) -> ValueError:
        """Return the error for a training doc whose annotations are invalid."""
        return ValueError(f"'{self.name}' cannot learn from {name_doc(doc, number)}: {reason}.")

    def _survey(
        self,
        examples: Iterable[Example],
        wanted: str,
        collect: Callable[[Example, int], bool],
        found: Sized,
    ) -> None:
        """Go through the training data once, and report what cannot be learnt from.

        `collect` takes an example and its index, adds what it finds to `found`, and returns whether
        the example has the `wanted` annotations. Examples that lack them give a warning. If nothing
        at all is found, that is an error.
        """
        skipped, total = [], 0
        for number, example in enumerate(examples):
            total += 1
            if not collect(example, number):
                skipped.append(name_doc(example.reference, number))
        if not len(found):
            such_as = f", such as {skipped[0]}" if skipped else ""
            raise ValueError(
                f"'{self.name}' learns from {wanted}, but no training doc has any{such_as}. "
                "Annotate some, or remove it from the pipeline."
            )
        if skipped:
            warnings.warn(
                f"{len(skipped):,} of {total:,} training docs have no {wanted}, so '{self.name}' "
                f"skips them. The first is {skipped[0]}.",
                stacklevel=2,
            )

    def _check_corpus(self, nlp: Language | None) -> None:
        """Warn of the settings under which spaCy's reader drops span groups."""
        corpus = nlp.config["corpora"].get("train", {}) if nlp else {}
        if corpus.get("gold_preproc") or corpus.get("max_length"):
            warnings.warn(
                f"`gold_preproc` and `max_length` drop the span groups that '{self.name}' learns "
                "from.",
                stacklevel=2,
            )

    def _keep_strings(self, strings: Iterable[str]) -> list[int]:
        """Store strings so that they outlast a memory zone, and return their hashes."""
        add: Callable = self.vocab.strings.add
        return [add(string, allow_transient=False) for string in strings]

    def _deserialize(self, load: Callable, source: object, exclude: Iterable[str]) -> Self:
        if "model" not in exclude:
            self._forget_sizes()
        try:
            load(source, exclude=exclude)
            is_newer = self.cfg.get("format", FORMAT) > FORMAT
            if self.has_weights and "model" not in exclude and not is_newer:
                self._check_outputs()
        except (KeyError, ValueError) as error:
            raise ValueError(
                f"Cannot load '{self.name}': its saved weights are damaged, or were trained with "
                f"another `model` setting than the config's ({error})."
            ) from error
        if is_newer:
            raise ValueError(f"'{self.name}' was saved by a newer spacy-cnn. Upgrade to load it.")
        return self

    def _count_outputs(self) -> list[tuple[Model, int]]:
        """Return each layer that scores labels, and the width that the labels call for."""
        return []

    def _check_outputs(self) -> None:
        for layer, width in self._count_outputs():
            if layer.has_dim("nO") and layer.get_dim("nO") != width:
                raise ValueError("the weights do not fit the labels that were saved with them")

    def _forget_sizes(self) -> None:
        """Unset the dimensions that depend on the data, so that loading can set them again."""
        for layer in self.model.walk():
            if dim := {"lookup": "nV", "projection": "nI"}.get(layer.name):
                resize(layer, dim, None)


class LabellingPipe(CnnPipe):
    """A component whose labels come from its training data."""

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        """Check the examples, and start from random weights for their labels and any given.

        Given neither examples nor labels, as under `spacy assemble`, it keeps the weights it has.
        """
        given, sample = self._given_labels(labels), sample_docs(get_examples)
        has_data = not is_stand_in(sample)
        if self.has_weights and not has_data and not given:
            return
        examples = get_examples() if has_data or not given else ()
        self.cfg = {**self._initialize_model(examples, given, sample, nlp), "format": FORMAT}

    def _initialize_model(
        self, examples: Iterable[Example], given: list[str], sample: list[Doc], nlp: Language | None
    ) -> dict[str, Any]:
        """Initialise the model, and return its labels and whatever else was learnt."""
        raise NotImplementedError

    def _find_labels(
        self,
        examples: Iterable[Example],
        given: list[str],
        wanted: str,
        read: Callable[[Doc, int], Iterable[str] | None],
    ) -> list[str]:
        """Return the `given` labels and those in the training data, sorted.

        `read` takes a reference and its index, and returns its labels, or None if it lacks the
        `wanted` annotations.
        """
        labels = set(filter(None, given))

        def collect(example: Example, number: int) -> bool:
            doc_labels = read(example.reference, number)
            labels.update(filter(None, doc_labels or ()))
            return doc_labels is not None

        self._survey(examples, wanted, collect, labels)
        return sorted(labels)


def slices(
    texts: Iterable[Text], most: int = sys.maxsize, *, size: int = WORDS_AT_ONCE
) -> Iterator[list[Text]]:
    """Group docs or strings into lists of at most `most`, whose lengths add up to about `size`."""
    batch, total = [], 0
    for text in texts:
        batch.append(text)
        total += len(text)
        if total >= size or len(batch) == most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def sample_docs(get_examples: Callable[[], Iterable[Example]]) -> list[Doc]:
    """Return a few docs to initialise a model with. Validating all would read the corpus again."""
    examples = list(islice(get_examples(), 10))
    validate_get_examples(lambda: examples, "initialize")
    return [example.predicted for example in examples]


def is_stand_in(sample: list[Doc]) -> bool:
    """Tell whether these are the docs that `nlp.initialize()` makes up when given no data."""
    return [[token.text for token in doc] for doc in sample] == [["x", "y", "z"]]


def name_doc(doc: Doc, number: int | None = None) -> str:
    """Say which training doc a message is about."""
    start = doc[:10].text[:80] + ("…" if len(doc) > 10 else "")
    return f"the doc {start!r}" if number is None else f"doc {number + 1} ({start!r})"
