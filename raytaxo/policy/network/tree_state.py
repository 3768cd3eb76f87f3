"""Reads a partial tree: attention among term vectors, limited by the visible matrix."""

import torch
from torch import Tensor, nn

from raytaxo.policy.episode.beliefs import IMPOSSIBLE
from raytaxo.policy.episode.episodes import Episodes
from raytaxo.policy.episode.rollout import ActionScorer
from raytaxo.policy.network.pair_head import silent


def visible_matrix(episodes: Episodes) -> Tensor:
    """A term sees itself, its parent and its children."""
    edges = episodes.edge_matrix()
    return edges | edges.mT | torch.eye(edges.shape[1], dtype=torch.bool, device=edges.device)


class TreeState(nn.Module):
    def __init__(self, term_dim: int, dim: int) -> None:
        super().__init__()
        self.project = nn.Linear(term_dim, 4 * dim)
        self.mix = nn.Linear(dim, dim)
        self.ask = silent(nn.Linear(term_dim, 2 * dim))

    def scorer(self, terms: Tensor) -> ActionScorer:
        """Scores each [term, target] by the state of the target and of the whole tree."""
        own, query, key, value = self.project(terms).chunk(4, -1)
        dim = own.shape[-1]
        attention = query @ key.mT / dim**0.5
        value = self.mix(value)
        of_target, of_tree = (self.ask(terms) / dim).chunk(2, -1)

        def score(episodes: Episodes) -> Tensor:
            weights = attention.where(visible_matrix(episodes), IMPOSSIBLE).softmax(-1)
            nodes = torch.baddbmm(own, weights, value).relu()
            share = episodes.placed / episodes.placed.sum(-1, keepdim=True)
            return of_target @ nodes.mT + of_tree @ (share[:, None] @ nodes).mT

        return score
