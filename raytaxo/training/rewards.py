"""Rewards and advantages for REINFORCE.

r_t = F_t - F_(t-1), where F is the partial tree's edge F1, mixed with its ancestor F1.
G_t = sum over k >= t of discount^(k - t) r_k, and the advantage is G_t less its mean over rollouts.
"""

import torch
from torch import Tensor

from raytaxo.policy.episode.episodes import Episodes, ancestor_matrix


class Judge:
    """Scores partial trees against each episode's gold parents."""

    def __init__(self, parents: Tensor, ancestor_share: float) -> None:
        self.parents = parents
        self.ancestors = ancestor_matrix(parents)
        self.ancestor_share = ancestor_share
        self._edges, self._ancestors = (parents >= 0).sum(-1), self.ancestors.sum((1, 2))

    def __call__(self, episodes: Episodes) -> Tensor:
        made = episodes.parents >= 0
        edges = _f1((made & (episodes.parents == self.parents)).sum(-1), made.sum(-1), self._edges)
        right = (episodes.ancestors & self.ancestors).sum((1, 2))
        ancestors = _f1(right, episodes.ancestors.sum((1, 2)), self._ancestors)
        return torch.lerp(edges, ancestors, self.ancestor_share)


def advantages(rewards: Tensor, discount: float) -> Tensor:
    """From rewards indexed [tree, rollout, step]."""
    steps = torch.arange(rewards.shape[-1], device=rewards.device)
    returns = rewards @ (discount ** (steps[:, None] - steps).clamp(min=0)).tril()
    return returns - returns.mean(1, keepdim=True)


def _f1(right: Tensor, predicted: Tensor, gold: Tensor) -> Tensor:
    return 2 * right / (predicted + gold).clamp(min=1)
