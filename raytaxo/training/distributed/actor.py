"""A rollout actor: it runs episodes, back-propagates, and sends only the gradient."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import ray
import torch

from raytaxo.cluster import claim_device
from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.policy import Policy
from raytaxo.policy.settings import PolicySettings
from raytaxo.training import objective
from raytaxo.training.config import PhaseName
from raytaxo.training.data.example import Example
from raytaxo.training.distributed.flat import flatten, trainable, unflatten


@dataclass(frozen=True)
class Weights:
    version: int
    flat: np.ndarray
    lexicon: ray.ObjectRef[Lexicon] | None = None


@dataclass(frozen=True)
class Gradient:
    """Sums over some trees. `reached` says which parameters the loss depends on."""

    version: int
    flat: np.ndarray
    reached: np.ndarray
    sums: dict[str, float]


class RolloutActor:
    """Holds nothing that a call does not bring along, so any actor can take any call."""

    def start(self, settings: PolicySettings, seed: int, threads: int, use_gpu: bool) -> None:
        torch.set_num_threads(threads)
        self.device = claim_device() if use_gpu else "cpu"
        self.policy = Policy.create(settings, seed, device=self.device)
        self.layout = self.policy.weights()
        self.parameters = trainable(self.policy.network)
        self.version = -1
        self._lexicon: ray.ObjectRef[Lexicon] | None = None

    def gradient(
        self,
        weights: Weights,
        examples: list[Example],
        phase: PhaseName,
        settings: objective.ObjectiveSettings,
    ) -> Gradient:
        self._take(weights)
        for parameter in self.parameters:
            parameter.grad = None
        sums = objective.backward(self.policy, examples, phase, settings)
        flat = flatten(torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters)
        reached = np.array([parameter.grad is not None for parameter in self.parameters])
        return Gradient(self.version, flat, reached, sums)

    def calibrate(self, weights: Weights, examples: list[Example]) -> np.ndarray:
        self._take(weights)
        self.version = -1  # the policy is about to differ from every published version
        objective.calibrate(self.policy, examples)
        return flatten(self.policy.weights().values())

    def apply[Result](
        self, weights: Weights, items: list[Any], function: Callable[[Policy, list[Any]], Result]
    ) -> Result:
        self._take(weights)
        return function(self.policy, items)

    def _take(self, weights: Weights) -> None:
        if weights.lexicon is not None and weights.lexicon != self._lexicon:
            self.policy.network.lexicon, self._lexicon = ray.get(weights.lexicon), weights.lexicon
        if weights.version != self.version:
            pieces = unflatten(torch.tensor(weights.flat, device=self.device), self.layout.values())
            self.policy.load_weights(dict(zip(self.layout, pieces, strict=True)))
            self.version = weights.version
