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
    """View an array as a tensor on the array's own device."""
    return torch.from_numpy(array) if isinstance(array, numpy.ndarray) else torch.from_dlpack(array)


def as_array(tensor: Tensor, model: Model) -> Array:
    """View a tensor as the kind of array that the model computes with."""
    return tensor.numpy(force=True) if model.ops.xp is numpy else torch2xp(tensor, ops=model.ops)


def as_floats(values: Array, model: Model) -> Array:
    """Move values computed on the host to the model's device, in single precision."""
    return model.ops.asarray(values, dtype="float32")


def as_index(values: numpy.ndarray, like: Tensor) -> Tensor:
    """Move indices computed on the host to the device of `like`."""
    indices = torch.from_numpy(values)
    return indices if like.is_cpu else indices.to(like.device)


def run_kernel(
    model: Model,
    kernel: Kernel,
    inputs: Sequence[Array],
    is_train: bool,
    names: Sequence[str] | None = None,
    *,
    on_arrays: bool = False,
) -> tuple[list[Array], Backprop]:
    """Call `kernel(*inputs, **parameters)` on tensors, and return its outputs as arrays.

    The callback takes one gradient per output, adds to the model's gradients, and returns one
    gradient per input. Prediction records no graph, so its callback runs the kernel again.
    `names` chooses the parameters, by default all. A kernel written in `primitives` can predict
    `on_arrays`, which is faster for a small input on the CPU.
    """
    names, count = model.param_names if names is None else names, len(inputs)
    if on_arrays and not is_train and model.ops.xp is numpy:
        Ys = kernel(*inputs, **{name: model.get_param(name) for name in names})
        return list(Ys), lambda *dYs: run_kernel(model, kernel, inputs, False, names)[1](*dYs)
    limit_threads_after_fork()
    tensors = [*map(as_tensor, inputs), *map(as_tensor, map(model.get_param, names))]

    def run(record: bool) -> Sequence[Tensor]:
        for tensor in tensors if record else ():
            tensor.requires_grad_()
        with torch.enable_grad() if record else torch.inference_mode():
            return kernel(*tensors[:count], **dict(zip(names, tensors[count:], strict=True)))

    outputs = run(is_train)

    def backprop(*d_outputs: Array) -> list[Array]:
        Ys, dYs = outputs if is_train else run(True), list(map(as_tensor, d_outputs))
        if _IS_EXPLAINING.get():
            with torch.enable_grad():  # Passing `dYs` would import SymPy, which takes 0.3 s.
                sums = [(Y * dY).sum() for Y, dY in zip(Ys, dYs, strict=True)]
            gradients = torch.autograd.grad(sums, tensors[:count], materialize_grads=True)
        else:
            gradients = torch.autograd.grad(Ys, tensors, dYs, materialize_grads=True)
        arrays = [as_array(gradient.contiguous(), model) for gradient in gradients]
        for name, array in zip(names, arrays[count:], strict=False):
            model.inc_grad(name, array)
        return arrays[:count]

    return [as_array(output, model) for output in outputs], backprop
