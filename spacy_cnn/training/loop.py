"""The training loop that teachers and students share. It resumes after a kill."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy
from thinc.api import Model, set_dropout_rate
from tqdm import tqdm

from . import cache
from .updaters import TorchUpdater, Updater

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
    """Run `take_steps` on a model, with a `TorchUpdater` of these settings."""
    set_dropout_rate(model, dropout)
    take_steps(TorchUpdater(model, learn_rate, muon, extra), plan, learn, checkpoint, title)


def take_steps(
    updater: Updater,
    plan: Sequence[Any],
    learn: Callable[[Any], float],
    checkpoint: Path,
    title: str,
) -> None:
    """Take one step for each item of `plan`, at a rate that rises, then falls to 0.

    `learn` adds an item's gradient to the model's, and returns its loss. Training starts from
    `checkpoint` if it is sound, and leaves the final weights there.
    """
    done = 0
    if saved := cache.load(checkpoint):
        done = saved["step"]
        if done < len(plan):
            updater.load_state(saved["optimizers"])
        for parameter, value in zip(updater.parameters(), saved["parameters"], strict=True):
            parameter.data.copy_(value)
        del saved

    saved_at, mean_loss = time.monotonic(), None
    steps = tqdm(range(done, len(plan)), title, len(plan), initial=done, mininterval=2)
    for step in steps:
        loss = learn(plan[step])
        progress = (step + 0.5) / len(plan)
        updater.step(min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)))

        mean_loss = loss if mean_loss is None else 0.98 * mean_loss + 0.02 * loss
        steps.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
        is_last = step + 1 == len(plan)
        if is_last or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            checkpointed = {
                "step": step + 1,
                "parameters": [parameter.data for parameter in updater.parameters()],
                "optimizers": [] if is_last else updater.state(),
            }
            cache.save(checkpoint, checkpointed)
            saved_at = time.monotonic()
    for parameter in updater.parameters():
        parameter.grad = None


def shuffle_batches(count: int, steps: int, epochs: int) -> list[numpy.ndarray]:
    """Plan so many epochs, in each of which `count` indices are dealt out to `steps` batches."""
    generator, steps = numpy.random.default_rng(0), min(steps, count)
    return [
        batch
        for _ in range(epochs)
        for batch in numpy.array_split(generator.permutation(count), steps)
    ]
