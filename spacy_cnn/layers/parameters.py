"""Checking a layer's settings, and sizing its parameters."""

from collections.abc import Collection, Sequence
from math import prod

from thinc.api import Model, get_width

from .bridge import Array


def check_integers(layer: str, minimum: int, **settings: object) -> None:
    """Refuse settings that are not integers of at least `minimum`. None means "infer it".

    The config system lets through strings and negative numbers, so layers check for themselves.
    """
    for name, value in settings.items():
        if value is not None and (type(value) is not int or value < minimum):
            raise ValueError(
                f"{layer}: set `{name}` to a whole number of {minimum} or more, not {value!r}."
            )


def check_list(layer: str, **settings: object) -> None:
    """Refuse settings that are not lists of one or more positive integers."""
    for name, values in settings.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise ValueError(f"{layer}: set `{name}` to a list such as [1, 2, 4], not {values!r}.")
        for value in values:
            check_integers(layer, 1, **{name: value})


def check_share(layer: str, **settings: object) -> None:
    """Refuse settings that are not numbers from 0 to 1."""
    for name, value in settings.items():
        if not isinstance(value, int | float) or not 0 <= value <= 1:
            raise ValueError(f"{layer}: set `{name}` to a number from 0 to 1, not {value!r}.")


def check_choice(layer: str, choices: Collection[str], **settings: object) -> None:
    """Refuse settings that are not among `choices`."""
    for name, value in settings.items():
        if not isinstance(value, str) or value not in choices:
            listed = ", ".join(map(repr, choices))
            raise ValueError(f"{layer}: set `{name}` to one of {listed}, not {value!r}.")


def infer_widths(model: Model, X: Array | None, Y: Array | None) -> None:
    """Take whichever of `nI` and `nO` is unset from sample data."""
    for name, sample in (("nI", X), ("nO", Y)):
        if sample is not None and model.has_dim(name) is None:
            model.set_dim(name, get_width(sample))


def random_weights(model: Model, *shape: int, gain: float = 1.0) -> Array:
    """Draw weights of shape (outputs, ...) with a standard deviation of gain / √fan-in."""
    deviation = gain / prod(shape[1:]) ** 0.5
    return model.ops.asarray(model.ops.xp.random.normal(0, deviation, shape), dtype="float32")


def resize(model: Model, dim: str, size: int | None) -> None:
    """Drop a layer's parameters and change one dimension, so that it can be filled afresh."""
    for name in model.param_names:
        model.set_param(name, None)
    model.set_dim(dim, size, force=True)  # type: ignore[arg-type]


def set_params(model: Model, **params: Array) -> None:
    """Set parameters, and clear gradients left from ones that may have had another shape."""
    for name, value in params.items():
        model.set_param(name, value)
        if model.has_grad(name):
            model.set_grad(name, model.ops.alloc(value.shape))
