"""The learner's view of its actors: gradients, scores and trees for the newest weights."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import ray

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.evaluation import summarise, tree_scores
from raytaxo.policy.policy import Policy
from raytaxo.taxonomy import Taxonomy
from raytaxo.training.config import PhaseName
from raytaxo.training.data.example import Example
from raytaxo.training.distributed.actor import Gradient, Weights
from raytaxo.training.distributed.pool import ActorPool
from raytaxo.training.objective import ObjectiveSettings


class Rollouts:
    def __init__(self, pool: ActorPool, objective: ObjectiveSettings, lexicon: Lexicon) -> None:
        self._lexicon = ray.put(lexicon)
        self._pool = pool
        self._objective = objective

    def publish(self, weights: Weights) -> None:
        """Store the weights once; each node fetches them once."""
        self._weights = ray.put(replace(weights, lexicon=self._lexicon))

    def gradients(self, examples: list[Example], phase: PhaseName) -> list[Gradient]:
        return self._spread("gradient", examples, phase, self._objective)

    def evaluate(self, examples: list[Example]) -> dict[str, float]:
        return summarise(list(chain(*self._spread("apply", examples, tree_scores))))

    def build(self, examples: list[Example]) -> list[Taxonomy]:
        requests = [example.request() for example in examples]
        return self._pool.map("apply", [(self._weights, requests, Policy.build_many)])[0]

    def calibrate(self, examples: list[Example]) -> np.ndarray:
        return self._pool.map("calibrate", [(self._weights, examples)])[0]

    def _spread(self, method: str, examples: list[Example], *rest: Any) -> list[Any]:
        shares = deal(examples, self._pool.placement.count, lambda example: len(example.terms))
        return self._pool.map(method, [(self._weights, share, *rest) for share in shares])


def deal(items: list[Any], hands: int, cost: Callable[[Any], float]) -> list[list[Any]]:
    """Shares of nearly equal cost, since an update waits for its slowest actor."""
    shares: list[list[Any]] = [[] for _ in range(hands)]
    loads = [0.0] * hands
    for item in sorted(items, key=cost, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(item)
        loads[lightest] += cost(item)
    return [share for share in shares if share]
