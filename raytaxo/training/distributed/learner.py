"""The central learner: it owns the weights and the optimizer, and never reads a tree."""

import math
from collections import Counter

import numpy as np
import torch
from torch import Tensor

from raytaxo.errors import RaytaxoError
from raytaxo.policy.policy import Policy
from raytaxo.training.config import Phase
from raytaxo.training.distributed.actor import Gradient, Weights
from raytaxo.training.distributed.flat import flatten, trainable, unflatten

MOST_SKIPS_IN_A_ROW = 20


def rate_scale(phase: Phase, done: int) -> float:
    """Up in a straight line during the warm-up, then down to 0 just past the last step."""
    rising = max(1, round(phase.warm_up * phase.steps))
    return min((done + 1) / rising, (phase.steps - done) / (phase.steps - rising + 1))


class Learner:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.version = 0
        self._parameters = trainable(policy.network)
        self._total = torch.zeros(sum(parameter.numel() for parameter in self._parameters))
        self._gradients = unflatten(self._total, self._parameters)
        self._skips = 0
        self._optimizer: torch.optim.AdamW | None = None

    def weights(self) -> Weights:
        return Weights(self.version, flatten(self.policy.weights().values()))

    def set_weights(self, flat: Tensor) -> None:
        layout = self.policy.weights()
        self.policy.load_weights(dict(zip(layout, unflatten(flat, layout.values()), strict=True)))
        self.version += 1

    def begin(self, phase: Phase, moments: dict[str, Tensor]) -> None:
        """Start a fresh optimizer, or one with the `moments()` of an interrupted run."""
        network = self.policy.network
        self._phase = phase
        self._optimizer = torch.optim.AdamW(
            [
                {"params": list(network.encoder_parameters()), "peak": phase.encoder_rate},
                {"params": list(network.head_parameters()), "peak": phase.head_rate},
            ],
            weight_decay=phase.weight_decay,
            fused=True,
        )
        for key, tensor in moments.items():
            index, name = key.split(".")
            self._optimizer.state[self._parameters[int(index)]][name] = tensor.clone()

    def moments(self) -> dict[str, Tensor]:
        state = self._optimizer.state if self._optimizer else {}
        return {
            f"{index}.{name}": tensor
            for index, parameter in enumerate(self._parameters)
            for name, tensor in state.get(parameter, {}).items()
        }

    def update(self, gradients: list[Gradient], done: int) -> dict[str, float]:
        """One step on the mean gradient, after `done` steps of this phase. Returns its metrics."""
        assert self._optimizer, "begin a phase first"
        assert all(gradient.version == self.version for gradient in gradients), "stale gradient"
        total = self._total.numpy()
        np.copyto(total, gradients[0].flat)
        with np.errstate(all="ignore"):
            for gradient in gradients[1:]:
                total += gradient.flat
        norm = math.sqrt(self._total.dot(self._total)) / self._phase.trees
        if not math.isfinite(norm):
            return self._skip()

        self._skips = 0
        self._total.mul_(self._phase.clip / max(norm, self._phase.clip) / self._phase.trees)
        reached = np.any([gradient.reached for gradient in gradients], axis=0)
        for parameter, view, used in zip(self._parameters, self._gradients, reached, strict=True):
            parameter.grad = view if used else None  # AdamW leaves those alone, decay and all
        scale = rate_scale(self._phase, done)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * scale
        self._optimizer.step()
        self.version += 1
        return self._means(gradients) | {"gradient_norm": norm, "rate_scale": scale}

    def _means(self, gradients: list[Gradient]) -> dict[str, float]:
        sums: Counter[str] = Counter()
        for gradient in gradients:
            sums.update(gradient.sums)
        episodes = sums.pop("episodes", self._phase.trees)
        means = {name: value / self._phase.trees for name, value in sums.items()}
        return means | {"episodes": episodes}

    def _skip(self) -> dict[str, float]:
        self._skips += 1
        if self._skips >= MOST_SKIPS_IN_A_ROW:
            raise RaytaxoError(
                f"{self._skips} gradients in a row were not finite. Lower the learning rates, "
                "or set policy.precision=float32."
            )
        return {"skipped": 1}
