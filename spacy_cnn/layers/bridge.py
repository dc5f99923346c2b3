"""Run torch kernels on parameters that Thinc owns.

Thinc then does the optimising, averaging and (pickle-free) serialising, and no shared module
flips between training and prediction, so threads can predict at once.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy
import torch
from thinc.api import Model, torch2xp
from torch import Tensor

from ..concurrency import limit_threads_after_fork

Array = Any
"""A NumPy or CuPy array."""

Kernel = Callable[..., Sequence[Array]]
Backprop = Callable[..., list[Array]]
Lengths = Sequence[int] | numpy.ndarray

SHORT_SEQUENCE = 320
"""Up to this many rows, a lone sequence is predicted faster on arrays than on tensors."""

_IS_EXPLAINING = ContextVar("is_explaining", default=False)


@contextmanager
def explaining() -> Iterator[None]:
    """Backpropagate to the kernels' inputs only, in this thread, leaving the models untouched."""
    token = _IS_EXPLAINING.set(True)
    try:
        yield
    finally:
        _IS_EXPLAINING.reset(token)


def as_tensor(array: Array) -> Tensor:
    """View an array as a tensor on the same device."""
    return torch.from_numpy(array) if isinstance(array, numpy.ndarray) else torch.from_dlpack(array)


def as_array(tensor: Tensor, model: Model) -> Array:
    """View a tensor as the kind of array that the model computes with."""
    return tensor.numpy(force=True) if model.ops.xp is numpy else torch2xp(tensor, ops=model.ops)


def as_floats(values: Array, model: Model) -> Array:
    """Move values computed on the host to the model's device, in single precision."""
    return model.ops.asarray(values, dtype="float32")


def as_lengths(lengths: numpy.ndarray, model: Model) -> Array:
    """Move lengths computed on the host to the model's device, as a `Ragged` takes them."""
    return model.ops.xp.asarray(lengths, dtype="int32")


def as_index(values: numpy.ndarray, like: Tensor) -> Tensor:
    """Move indices computed on the host to the device of `like`."""
    indices = torch.from_numpy(values)
    return indices if like.is_cpu else indices.to(like.device)


def is_one_short_sequence(lengths: Lengths) -> bool:
    """Tell whether a batch with these sequence lengths is a single review, or as small."""
    return len(lengths) == 1 and lengths[0] <= SHORT_SEQUENCE


def run_kernel(
    model: Model,
    kernel: Kernel,
    inputs: Sequence[Array],
    is_train: bool,
    names: Sequence[str] | None = None,
    *,
    constants: Sequence[Array] = (),
    in_primitives: bool = False,
    lengths: Lengths | None = None,
) -> tuple[list[Array], Backprop]:
    """Call `kernel(*inputs, *constants, **parameters)`, and return its outputs as arrays.

    The callback takes one gradient per output, adds to the model's gradients, and returns one
    gradient per input. `constants` get no gradient. `names` chooses the parameters, by default all.

    The kernel is given tensors, with one exception. If it is written `in_primitives`, it predicts
    one short sequence on the CPU from the NumPy arrays themselves, which is faster. `lengths` are
    those of the batch's sequences. By default, the rows of the first argument count as one.
    """
    names = model.param_names if names is None else names
    if in_primitives and not is_train and model.ops.xp is numpy:
        arguments = (*inputs, *constants)
        if is_one_short_sequence([len(arguments[0])] if lengths is None else lengths):
            outputs = kernel(*arguments, **{name: model.get_param(name) for name in names})

            def backprop(*d_outputs: Array) -> list[Array]:
                _, callback = _run_on_tensors(model, kernel, inputs, constants, names, False)
                return callback(*d_outputs)

            return list(outputs), backprop
    return _run_on_tensors(model, kernel, inputs, constants, names, is_train)


def _run_on_tensors(
    model: Model,
    kernel: Kernel,
    inputs: Sequence[Array],
    constants: Sequence[Array],
    names: Sequence[str],
    is_train: bool,
) -> tuple[list[Array], Backprop]:
    """Run a kernel under torch. Prediction records no graph, so its callback runs it again."""
    limit_threads_after_fork()
    input_tensors = list(map(as_tensor, inputs))
    constant_tensors = list(map(as_tensor, constants))
    params = {name: as_tensor(model.get_param(name)) for name in names}
    variables = [*input_tensors, *params.values()]

    def run(record_graph: bool) -> Sequence[Tensor]:
        if record_graph:
            for tensor in variables:
                tensor.requires_grad_()
        with torch.enable_grad() if record_graph else torch.inference_mode():
            return kernel(*input_tensors, *constant_tensors, **params)

    outputs = run(is_train)

    def backprop(*d_outputs: Array) -> list[Array]:
        Ys = outputs if is_train else run(True)
        dYs = list(map(as_tensor, d_outputs))
        if _IS_EXPLAINING.get():
            with torch.enable_grad():  # Passing `dYs` would import SymPy, which takes 0.3 s.
                sums = [(Y * dY).sum() for Y, dY in zip(Ys, dYs, strict=True)]
            gradients = torch.autograd.grad(sums, input_tensors, materialize_grads=True)
        else:
            gradients = torch.autograd.grad(Ys, variables, dYs, materialize_grads=True)
        arrays = [as_array(gradient.contiguous(), model) for gradient in gradients]
        d_inputs, d_params = arrays[: len(inputs)], arrays[len(inputs) :]
        for name, gradient in zip(names, d_params, strict=False):
            model.inc_grad(name, gradient)
        return d_inputs

    return [as_array(output, model) for output in outputs], backprop
