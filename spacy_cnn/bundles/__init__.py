"""What ships for each language: a folder with an aspect model and its card."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import srsly
from spacy.util import registry
from thinc.api import Config, Model
from thinc.util import convert_recursive, is_xp_array

FOLDER = Path(__file__).parent

_TABLE_LEVELS = 15  # On each side of 0. More score no better, and a wheel packs these into 4 bits.


class Glossary(NamedTuple):
    """A language's words, each with the English phrases that it may mean."""

    words: list[str]
    letters: str
    """The setting of the `Respeller` that gives words this form."""
    phrases: list[str]
    rows: numpy.ndarray
    """(words, glosses): indices of `phrases`."""
    weights: numpy.ndarray
    """(words, glosses): their probabilities, in 255ths."""


@dataclass(frozen=True)
class Bundle:
    """The files that ship for one language.

    Whatever a component takes from here it copies, so that an upgrade cannot change a saved model.
    """

    folder: Path

    @property
    def language(self) -> str:
        """The language's code, which names the folder."""
        return self.folder.name

    def read_model_config(self) -> dict[str, Any]:
        """Return the aspect model's architecture, as a component's `model` setting."""
        return Config().from_disk(self.folder / "model.cfg")["model"]

    def build_model(self) -> Model:
        """Return the aspect model, without its weights."""
        return registry.resolve({"model": self.read_model_config()})["model"]

    def read_state(self) -> dict[str, Any]:
        """Return what the aspect component learnt besides its weights: labels and calibration."""
        return srsly.read_json(self.folder / "state.json")  # type: ignore[return-value]

    def load_weights(self, model: Model, name: str = "weights") -> None:
        """Fill a model from the aspect model's weights, or from another file of them."""
        message: Any = srsly.read_msgpack(self.folder / f"{name}.msgpack")
        for params in message["params"]:
            if "E_scales" in params:
                params["E"] = params["E"] * params.pop("E_scales").astype("float32")
        model.from_dict(_cast(message, "float16", "float32"))

    def save_weights(self, model: Model, name: str = "weights") -> None:
        """Write a model's weights at half precision, and its lookup table in bytes."""
        message = convert_recursive(is_xp_array, model.ops.to_numpy, model.to_dict())
        for params in message["params"]:
            if "E" in params:
                scales = abs(params["E"]).max(1, keepdims=True).clip(min=1e-2) / _TABLE_LEVELS
                params.update(E=(params["E"] / scales).round().astype("int8"), E_scales=scales)
        srsly.write_msgpack(self.folder / f"{name}.msgpack", _cast(message, "float32", "float16"))

    def read_rehearsal_texts(self) -> list[str]:
        """Return model-written feedback from many trades, to rehearse on while fine-tuning."""
        return srsly.read_json(self.folder / "rehearsal.json")  # type: ignore[return-value]

    @property
    def has_labels(self) -> bool:
        """Whether it has labelled texts, on which `spacy-cnn distill` can tune a teacher."""
        return (self.folder / "labels.json.gz").exists()

    def read_labels(self) -> dict[str, list[Any]]:
        """Return model-written, model-labelled feedback: "train", and "dev" from other trades.

        Each row holds the arguments of `corpora.judgements.read_compact`.
        """
        return srsly.read_gzip_json(self.folder / "labels.json.gz")  # type: ignore[return-value]

    def save_labels(self, splits: dict[str, list[Any]]) -> None:
        """Write what `read_labels` returns. The same rows give the same bytes."""
        packed = gzip.compress(srsly.json_dumps(splits).encode(), mtime=0)
        (self.folder / "labels.json.gz").write_bytes(packed)

    def read_word_vectors(self) -> dict[str, Any]:
        """Return general word vectors, product-quantised, from which trainable models start.

        They are NUL-separated `words`, (words, parts) `codes` and (parts, 256, 5) `centres`.
        """
        return srsly.read_msgpack(self.folder / "vectors.msgpack")  # type: ignore[return-value]

    def read_topics(self) -> object:
        """Return the built-in topics' example words."""
        return srsly.read_yaml(self.folder / "topics.yml")

    def read_thesaurus(self) -> dict[str, str]:
        """Return the words of common topics by the topics' names, both separated by commas."""
        return srsly.read_yaml(self.folder / "thesaurus.yml")

    def read_sentence_encoder(self) -> dict[str, Any]:
        """Return the vectors of word pieces, whose sum over a text tells what it is about.

        They are NUL-separated `pieces`, (pieces, width) `codes` with `scales`, and `vague`.
        """
        return srsly.read_msgpack(self.folder / "sentence_encoder.msgpack")  # type: ignore[return-value]

    def read_glossary(self) -> Glossary:
        """Return the English for each word, in a bundle of another language."""
        return Glossary(*srsly.read_msgpack(self.folder / "glossary.msgpack", use_list=True))

    def save_glossary(self, glossary: Glossary) -> None:
        """Write what `read_glossary` returns."""
        srsly.write_msgpack(self.folder / "glossary.msgpack", list(glossary))


BUNDLES = {path.parent.name: Bundle(path.parent) for path in sorted(FOLDER.glob("*/model.cfg"))}
"""Each bundle, under its language's code.

Only the English one has general word vectors, a review encoder and a sentence encoder.
"""


def _cast(message: Any, source: str, target: str) -> Any:
    return convert_recursive(
        lambda value: is_xp_array(value) and value.dtype == source,
        lambda array: array.astype(target),
        message,
    )
