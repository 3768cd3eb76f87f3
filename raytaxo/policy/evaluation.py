"""Scores a policy by the same path that answers requests."""

from collections.abc import Sequence
from typing import Any, Protocol

from raytaxo.metrics import compare, main_root, suffix_rule, summarise
from raytaxo.policy.policy import Policy
from raytaxo.policy.request import BuildRequest
from raytaxo.taxonomy import Taxonomy

__all__ = ["evaluate", "evaluate_suffix_rule", "summarise", "tree_scores"]


class Labelled(Protocol):
    def request(self) -> BuildRequest: ...

    def gold(self) -> Taxonomy: ...


def tree_scores(policy: Policy, examples: Sequence[Labelled]) -> list[dict[str, Any]]:
    trees = policy.build_many([example.request() for example in examples])
    return [compare(tree, example.gold()) for tree, example in zip(trees, examples, strict=True)]


def evaluate(policy: Policy, examples: Sequence[Labelled]) -> dict[str, float]:
    return summarise(tree_scores(policy, examples))


def evaluate_suffix_rule(examples: Sequence[Labelled], language: str) -> dict[str, float]:
    """What no model at all scores when it is told the root, to read a policy's figures against."""
    golds = [example.gold() for example in examples]
    trees = [suffix_rule(list(g.concepts), main_root(g), spaced=language != "zh") for g in golds]
    scores = summarise([compare(tree, gold) for tree, gold in zip(trees, golds, strict=True)])
    return {name: scores[name] for name in ("ancestor_f1", "edge_f1")}
