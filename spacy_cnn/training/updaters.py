"""The two ways in which the training loop turns gradients into new weights."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from thinc.api import Model, Optimizer
from torch import Tensor

from ..layers.bridge import as_array, as_tensor
from ..layers.parameters import set_params
from .muon import Muon
from .optimizer import MixedOptimizer


class Updater(Protocol):
    """An optimiser with its parameters, whose state can be saved."""

    def parameters(self) -> list[Tensor]:
        """Return tensors that share the weights' memory."""

    def step(self, rate: float) -> None:
        """Apply and clear the gradients, at this share of the full learning rate."""

    def state(self) -> list[Any]:
        """Return the momenta and the like, as tensors and plain values."""

    def load_state(self, state: list[Any]) -> None:
        """Restore what `state` returned."""


class TorchUpdater:
    """Torch's fused AdamW, which updates Thinc's arrays in place at a fraction of Thinc's cost."""

    def __init__(
        self, model: Model, learn_rate: float, muon: bool, extra: Sequence[dict[str, Any]]
    ) -> None:
        """With `muon`, leave convolution filters to that optimiser.

        `extra` holds groups of torch parameters to train besides Thinc's, in the form that
        torch's optimisers take.
        """
        self._names = _prepare_params(model)
        for layer, name in self._names:
            layer.set_grad(name, model.ops.alloc(layer.get_param(name).shape))
        self._shared = shared = [as_tensor(layer.get_param(name)) for layer, name in self._names]
        filters = [tensor for tensor in shared if muon and tensor.ndim >= 3]
        others = {"params": [t for t in shared if not (muon and t.ndim >= 3)], "lr": learn_rate}
        self._optimizers = [
            torch.optim.AdamW([others, *extra], betas=(0.9, 0.98), fused=True),
            *([Muon(filters, learn_rate)] if filters else []),
        ]
        self._peaks = [[group["lr"] for group in each.param_groups] for each in self._optimizers]
        self._extra = [parameter for group in extra for parameter in group["params"]]

    def parameters(self) -> list[Tensor]:
        """Return Thinc's parameters, then the extra ones."""
        return [*self._shared, *self._extra]

    def step(self, rate: float) -> None:
        """Clip the gradients together, and apply them."""
        for tensor, (layer, name) in zip(self._shared, self._names, strict=True):
            tensor.grad = as_tensor(layer.get_grad(name))
        torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        for optimizer, peaks in zip(self._optimizers, self._peaks, strict=True):
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * rate
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)

    def state(self) -> list[Any]:
        """Return each optimiser's state."""
        return [optimizer.state_dict() for optimizer in self._optimizers]

    def load_state(self, state: list[Any]) -> None:
        """Restore each optimiser's state."""
        for optimizer, saved in zip(self._optimizers, state, strict=True):
            optimizer.load_state_dict(saved)


class ThincUpdater:
    """The optimiser of a training config. Layers that get no gradient stay as they are."""

    def __init__(self, model: Model, optimizer: Optimizer) -> None:
        """Keep no averages: a rate that falls to 0 does their job."""
        self._model, self._optimizer = model, optimizer
        self._names = _prepare_params(model)
        self._keys = [(layer.id, name) for layer, name in self._names]
        optimizer.averages = None

    def parameters(self) -> list[Tensor]:
        """Return the model's parameters."""
        return [as_tensor(layer.get_param(name)) for layer, name in self._names]

    def step(self, rate: float) -> None:
        """Update each parameter that has a gradient."""
        for (layer, name), key in zip(self._names, self._keys, strict=True):
            if layer.has_grad(name):
                arrays = layer.get_param(name), layer.get_grad(name)
                layer.set_param(name, self._optimizer(key, *arrays, lr_scale=rate)[0])
        self._optimizer.step_schedules()

    def state(self) -> list[Any]:
        """Return each parameter's count of steps, and the two moments by parameter number."""
        moments = [
            {i: torch.as_tensor(store[key]) for i, key in enumerate(self._keys) if key in store}
            for store in (self._optimizer.mom1, self._optimizer.mom2)
        ]
        return [[self._optimizer.nr_update[key] for key in self._keys], *moments]

    def load_state(self, state: list[Any]) -> None:
        """Restore the moments under this process's keys, and wind on any schedules."""
        (counts, *moments), optimizer = state, self._optimizer
        optimizer.nr_update.update(zip(self._keys, counts, strict=True))
        device, keeps_tensors = self.parameters()[0].device, isinstance(optimizer, MixedOptimizer)
        for store, saved in zip((optimizer.mom1, optimizer.mom2), moments, strict=True):
            for i, tensor in saved.items():
                moment: Any = tensor.to(device)
                store[self._keys[i]] = moment if keeps_tensors else as_array(moment, self._model)
        for _ in range(max(counts)):
            optimizer.step_schedules()


def _prepare_params(model: Model) -> list[tuple[Model, str]]:
    """Make each parameter contiguous, so that a tensor can share it, and list them."""
    names = [
        (layer, name)
        for layer in model.walk()
        for name in layer.param_names
        if layer.has_param(name)
    ]
    for layer, name in names:
        set_params(layer, **{name: model.ops.as_contig(layer.get_param(name))})
    return names
