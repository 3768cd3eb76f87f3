"""From sets that the network can read whole to trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import networkx as nx
from torch import Tensor

from raytaxo.models.batching import batches
from raytaxo.policy.episode.beliefs import Scores
from raytaxo.policy.episode.rollout import finish
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TermSet

MAX_WHOLE = 160
"""The most terms that are read as one set."""


@dataclass
class Placement:
    """Each term's parent (-1 for none), and the probability of its likely parents."""

    parents: list[int]
    chances: list[dict[int, float]]


def read_in_batches(
    network: Network, sets: Sequence[TermSet]
) -> Iterator[tuple[list[int], Scores]]:
    budget = 400_000 if network.device.type == "cuda" else 20_000
    for group in batches([len(each) ** 2 for each in sets], budget):
        yield group, network.read([sets[i] for i in group])


def decode(network: Network, sets: Sequence[TermSet]) -> list[Placement]:
    placements = {}
    for group, scores in read_in_batches(network, sets):
        beliefs = network.beliefs(scores)
        if network.settings.decoder == "episode":
            trees = finish(*network.begin([sets[i] for i in group], scores, beliefs)[:2])
        else:
            trees = [_arborescence(sets[i], e) for i, e in zip(group, scores.edges, strict=True)]
        for i, tree, matrix in zip(group, trees, beliefs.parents.cpu(), strict=True):
            parents = tree[: len(sets[i])]
            chances = likeliest(matrix[: len(parents), : len(parents)], 4)
            for child, parent in enumerate(parents):
                if parent >= 0 and parent not in chances[child]:
                    chances[child][parent] = float(matrix[child, parent])
            placements[i] = Placement(parents, chances)
    return [placements[i] for i in range(len(sets))]


def likeliest(probabilities: Tensor, count: int) -> list[dict[int, float]]:
    """The `count` best columns of each row, best first, without the impossible ones."""
    values, columns = probabilities.topk(min(count, probabilities.shape[1]))
    return [
        {column: value for column, value in zip(*row, strict=True) if value > 0}
        for row in zip(columns.tolist(), values.tolist(), strict=True)
    ]


def _arborescence(terms: TermSet, edges: Tensor) -> list[int]:
    weights, indices = edges.tolist(), range(len(terms))
    graph = nx.DiGraph()
    graph.add_nodes_from(indices)
    graph.add_weighted_edges_from(
        (p, c, weights[c][p]) for c in indices for p in indices if c not in (p, terms.root)
    )
    parents = {child: parent for parent, child in nx.maximum_spanning_arborescence(graph).edges}
    return [parents.get(child, -1) for child in indices]
