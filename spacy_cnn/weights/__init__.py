"""The bundled English model: its architecture, labels and weights. See MODEL_CARD.md."""

from pathlib import Path
from typing import Any

import srsly
from spacy.util import registry
from thinc.api import Config, Model
from thinc.util import convert_recursive, is_xp_array

FOLDER = Path(__file__).parent
LANGUAGE = "en"
MODEL_CONFIG = Config().from_disk(FOLDER / "model.cfg")["model"]


def fits(model: Model) -> bool:
    """Tell whether a newly built model has the bundled architecture, with the same settings."""
    return _describe(model) == _describe(registry.resolve({"model": MODEL_CONFIG})["model"])


def read_state() -> dict[str, Any]:
    """Return what the bundled component learnt besides its weights: labels and calibration."""
    return srsly.read_json(FOLDER / "state.json")  # type: ignore[return-value]


def read_texts() -> list[str]:
    """Return model-written feedback from many domains, to rehearse on while fine-tuning."""
    return srsly.read_json(FOLDER / "rehearsal.json")  # type: ignore[return-value]


def read_topics() -> object:
    """Return the built-in topics' example words."""
    return srsly.read_yaml(FOLDER / "topics.yml")


def load_weights(model: Model) -> None:
    """Fill a model that was built from `MODEL_CONFIG`."""
    message = srsly.read_msgpack(FOLDER / "weights.msgpack")
    model.from_dict(_convert(message, "float16", "float32"))


def save(folder: Path, model: Model, state: dict[str, Any]) -> None:
    """Write a trained component in the bundle's format, at half precision."""
    message = convert_recursive(is_xp_array, model.ops.to_numpy, model.to_dict())
    srsly.write_msgpack(folder / "weights.msgpack", _convert(message, "float32", "float16"))
    srsly.write_json(folder / "state.json", state)


def _convert(message: Any, source: str, target: str) -> Any:
    return convert_recursive(
        lambda value: is_xp_array(value) and value.dtype == source,
        lambda array: array.astype(target),
        message,
    )


def _describe(model: Model) -> list[tuple]:
    return [
        (layer.name, layer.attrs, {name: layer.maybe_get_dim(name) for name in layer.dim_names})
        for layer in model.walk()
    ]
