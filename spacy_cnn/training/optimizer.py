"""The optimiser of our configs: a different rule for filters, lookup tables and the rest."""

from collections.abc import Iterable

import torch
from spacy.util import registry
from thinc.api import Optimizer
from torch import Tensor
from torch.optim.adamw import adamw

from ..layers.bridge import Array, as_tensor
from .muon import muon_step

_BETAS = (0.9, 0.99)


@registry.optimizers("spacy_cnn.Muon.v1")
def make_optimizer(
    learn_rate: float | Iterable[float] = 0.003,
    table_rate: float = 0.05,
    L2: float = 0.05,
    use_averages: bool = True,
) -> Optimizer:
    """Update convolution filters by Muon, lookup tables by Adagrad, and all else by AdamW.

    A table's row changes only in the steps that use it, by `table_rate` at first, so that a step
    takes little time however large the table.
    """
    optimizer = MixedOptimizer(learn_rate, L2=L2, use_averages=use_averages)  # type: ignore[arg-type]
    optimizer.table_rate = table_rate
    return optimizer


class MixedOptimizer(Optimizer):
    """A Thinc optimiser that computes with torch, in place."""

    table_rate: float

    def __call__(
        self, key: tuple[int, str], weights: Array, gradient: Array, *, lr_scale: float = 1.0
    ) -> tuple[Array, Array]:
        """Update one parameter, and zero its gradient."""
        self.nr_update[key] += 1
        W, dW, step = as_tensor(weights), as_tensor(gradient), self.nr_update[key]
        rate = self.learn_rate * lr_scale
        if key[1] == "E":
            self._adagrad_step(key, W, dW)
        else:
            dW /= max(float(dW.norm()) / self.grad_clip, 1.0)
            momentum = _state(self.mom1, key, W)
            if W.ndim >= 3:
                muon_step(W, dW, momentum, rate, self.L2)
            else:
                self._adamw_step(key, W, dW, momentum, rate)
            dW.zero_()
        if self.averages is not None:
            if key not in self.averages:
                self.averages[key] = weights.copy()
            # Thinc's rule, which covers about the last tenth of the steps.
            as_tensor(self.averages[key]).lerp_(W, 9 / (10 + step))
        return weights, gradient

    def _adamw_step(
        self, key: tuple[int, str], W: Tensor, dW: Tensor, momentum: Tensor, rate: float
    ) -> None:
        steps_taken = W.new_full((), self.nr_update[key] - 1)  # Torch counts this step itself.
        adamw(
            params=[W],
            grads=[dW],
            exp_avgs=[momentum],
            exp_avg_sqs=[_state(self.mom2, key, W)],
            max_exp_avg_sqs=[],
            state_steps=[steps_taken],
            fused=W.is_contiguous() and dW.is_contiguous(),
            amsgrad=False,
            beta1=_BETAS[0],
            beta2=_BETAS[1],
            lr=rate,
            weight_decay=self.L2,
            eps=self.eps,
            maximize=False,
        )

    def _adagrad_step(self, key: tuple[int, str], E: Tensor, dE: Tensor) -> None:
        """Take an Adagrad step in the rows that have a gradient, with one accumulator a row."""
        rows = torch.linalg.vector_norm(dE, dim=1).nonzero()[:, 0]
        d_rows, squares = dE[rows], _state(self.mom2, key, E[:, 0])
        squares.index_add_(0, rows, d_rows.square().mean(1))
        steps = d_rows.div_(squares[rows, None].sqrt_().add_(1e-3))
        E.index_add_(0, rows, steps, alpha=-self.table_rate)
        dE.index_fill_(0, rows, 0.0)


def _state(store: dict, key: tuple[int, str], like: Tensor) -> Tensor:
    if key not in store:
        store[key] = like.new_zeros(like.shape)
    return store[key]
