"""Muon (Jordan et al., 2024), for convolution filters.

It steps along the momentum with all singular values made about equal, and trains our small
networks better than Adam in as many steps. Torch's Muon takes only matrices, and computes in
bfloat16, which most CPUs emulate.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_DECAY = 0.05
_STEP_SIZE = 0.25  # About the root mean square of Adam's steps, so that the two can share a rate.


class Muon(torch.optim.Optimizer):
    """Updates filters of shape (..., nO, width, nI), each as an (nO, width * nI) matrix."""

    def __init__(self, filters: Iterable[Tensor], lr: float) -> None:
        """Start with no momentum."""
        super().__init__(filters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Take one step."""
        for group in self.param_groups:
            for W in group["params"]:
                momentum = self.state[W].setdefault("momentum", torch.zeros_like(W))
                muon_step(W, W.grad, momentum, group["lr"], _DECAY)


def muon_step(W: Tensor, dW: Tensor, momentum: Tensor, rate: float, decay: float) -> None:
    """Update filters and their momentum in place."""
    momentum.lerp_(dW, 1 - _MOMENTUM)
    step = orthogonalize(dW.lerp(momentum, _MOMENTUM).flatten(-2))
    size = _STEP_SIZE * max(step.shape[-2:]) ** 0.5
    W.mul_(1 - rate * decay).sub_(step.reshape(W.shape), alpha=rate * size)


def orthogonalize(X: Tensor) -> Tensor:
    """Bring matrices' singular values near 1, by the authors' Newton-Schulz iteration."""
    if X.shape[-2] > X.shape[-1]:
        return orthogonalize(X.mT).mT
    X = X / (X.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = X @ X.mT
        X = 3.4445 * X + (2.0315 * gram @ gram - 4.775 * gram) @ X
    return X
