"""Scores a policy by the same path that answers requests."""

from collections.abc import Sequence
from typing import Any, Protocol

from raytaxo.metrics import compare, summarise
from raytaxo.policy.policy import Policy
from raytaxo.policy.request import BuildRequest
from raytaxo.taxonomy import Taxonomy

__all__ = ["evaluate", "summarise", "tree_scores"]


class Labelled(Protocol):
    def request(self) -> BuildRequest: ...

    def gold(self) -> Taxonomy: ...


def tree_scores(policy: Policy, examples: Sequence[Labelled]) -> list[dict[str, Any]]:
    trees = policy.build_many([example.request() for example in examples])
    return [compare(tree, example.gold()) for tree, example in zip(trees, examples, strict=True)]


def evaluate(policy: Policy, examples: Sequence[Labelled]) -> dict[str, float]:
    return summarise(tree_scores(policy, examples))
