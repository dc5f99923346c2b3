"""The training loop that a teacher and its student share. It resumes after a kill."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from thinc.api import Model, set_dropout_rate
from tqdm import tqdm

from ..layers.bridge import as_tensor
from ..layers.parameters import set_params
from . import cache
from .muon import Muon

_SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP = 0.06


def fit(
    model: Model,
    plan: Sequence[Any],
    learn: Callable[[Any], float],
    checkpoint: Path,
    *,
    title: str,
    learn_rate: float,
    dropout: float,
    muon: bool = False,
    extra: Sequence[dict[str, Any]] = (),
) -> None:
    """Take one step for each item of `plan`, with AdamW and a rate that rises, then falls to 0.

    `learn` adds an item's gradient to the model's, and returns its loss. Training starts from
    `checkpoint` if it is sound, and leaves the final weights there. `extra` holds groups of torch
    parameters to train besides Thinc's, in the form that torch's optimisers take.
    Torch's fused AdamW updates Thinc's arrays in place, at a fraction of the cost of Thinc's Adam.
    With `muon`, convolution filters are left to that optimiser.
    """
    names = [(layer, name) for layer in model.walk() for name in layer.param_names]
    shared = []
    for layer, name in names:
        set_params(layer, **{name: model.ops.as_contig(layer.get_param(name))})
        layer.set_grad(name, model.ops.alloc(layer.get_param(name).shape))
        shared.append(as_tensor(layer.get_param(name)))
    filters = [tensor for tensor in shared if muon and tensor.ndim >= 3]
    others = {"params": [t for t in shared if not (muon and t.ndim >= 3)], "lr": learn_rate}
    optimizers = [
        torch.optim.AdamW([others, *extra], betas=(0.9, 0.98), fused=True),
        *([Muon(filters, learn_rate)] if filters else []),
    ]
    peaks = [[group["lr"] for group in optimizer.param_groups] for optimizer in optimizers]
    parameters = [*shared, *(parameter for group in extra for parameter in group["params"])]

    done = 0
    if saved := cache.load(checkpoint):
        done = saved["step"]
        if done < len(plan):
            for optimizer, state in zip(optimizers, saved["optimizers"], strict=True):
                optimizer.load_state_dict(state)
        for parameter, value in zip(parameters, saved["parameters"], strict=True):
            parameter.data.copy_(value)
        del saved

    set_dropout_rate(model, dropout)
    saved_at, mean_loss = time.monotonic(), None
    steps = tqdm(range(done, len(plan)), title, len(plan), initial=done, mininterval=2)
    for step in steps:
        loss = learn(plan[step])
        for tensor, (layer, name) in zip(shared, names, strict=True):
            tensor.grad = as_tensor(layer.get_grad(name))
        progress = (step + 0.5) / len(plan)
        rate = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        for optimizer, group_peaks in zip(optimizers, peaks, strict=True):
            for group, peak in zip(optimizer.param_groups, group_peaks, strict=True):
                group["lr"] = peak * rate
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)

        mean_loss = loss if mean_loss is None else 0.98 * mean_loss + 0.02 * loss
        steps.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
        is_last = step + 1 == len(plan)
        if is_last or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            checkpointed = {
                "step": step + 1,
                "parameters": [parameter.data for parameter in parameters],
                "optimizers": []
                if is_last
                else [optimizer.state_dict() for optimizer in optimizers],
            }
            cache.save(checkpoint, checkpointed)
            saved_at = time.monotonic()
    for optimizer in optimizers:
        optimizer.zero_grad()
