"""What real lists need beside the pair head: precedents, top terms, no single root, synonyms."""

import torch
from torch import Tensor, nn

from raytaxo.policy.episode.beliefs import IMPOSSIBLE
from raytaxo.policy.network.pair_head import PAIR_DIM, TERM_DIM, silent
from raytaxo.policy.network.precedents import PAIR_PRECEDENTS, TERM_PRECEDENTS

_HIDDEN = 64
_RARE_SYNONYMS = -7.0


class ForestHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_terms = silent(nn.Linear(TERM_PRECEDENTS, TERM_DIM))
        self.to_pairs = silent(nn.Linear(2 * PAIR_PRECEDENTS, PAIR_DIM))
        self.standing = nn.Sequential(nn.Linear(TERM_DIM + 3 * PAIR_DIM + 6, _HIDDEN), nn.GELU())
        self.top = silent(nn.Linear(_HIDDEN + 6, 1))
        self.forest = nn.Sequential(
            nn.Linear(3 * (_HIDDEN + 6), _HIDDEN), nn.GELU(), silent(nn.Linear(_HIDDEN, 1))
        )
        self.same = nn.Sequential(nn.Linear(PAIR_DIM + 1, 32), nn.GELU(), silent(nn.Linear(32, 1)))

    def inputs(self, of_terms: Tensor, of_pairs: Tensor) -> tuple[Tensor, Tensor]:
        both_ways = torch.cat([of_pairs, of_pairs.transpose(1, 2)], -1)
        return self.to_terms(2 * of_terms), self.to_pairs(3 * both_ways)

    def forward(
        self,
        present: Tensor,
        vectors: Tensor,
        roots: Tensor,
        edges: Tensor,
        ancestors: Tensor,
        terms: Tensor,
        pairs: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits: that each set has no single root, each term no parent, each pair one meaning."""
        itself = torch.eye(present.shape[1], dtype=torch.bool, device=present.device)
        others = present[:, :, None] & present[:, None] & ~itself
        size = present.sum(-1, keepdim=True)
        # The floor stands in for a lone term's missing parents.
        edges, ancestors = edges.where(others, -30), ancestors.where(others, -30)
        roots = roots.where(present, IMPOSSIBLE)
        any_parent, as_root = edges.logsumexp(-1), roots.softmax(-1)
        likely = ancestors.sigmoid()
        signs = [any_parent / 4, ancestors.amax(-1) / 3, as_root, likely.sum(-1).log1p()]
        signs += [3 * likely.sum(1) / size, edges.softmax(-1).amax(-1)]
        figures = torch.stack(signs, -1).clamp(-4, 4)
        best_pair = (edges.softmax(-1)[:, :, None] @ pairs)[:, :, 0]
        means = [pairs.sum(axis) / size[..., None] for axis in (1, 2)]
        standing = self.standing(torch.cat([terms, best_pair, *means, figures], -1))
        standing = torch.cat([standing, 2 * figures], -1)
        tops = any_parent - 1 + 3 * self.top(standing)[..., 0]

        as_top = (tops - any_parent).where(present, IMPOSSIBLE).softmax(-1)
        weights = torch.stack([present / size, as_root, as_top], 1)
        forest = roots.logsumexp(-1) - 1 + 3 * self.forest((weights @ standing).flatten(1))[:, 0]

        cosines = (vectors @ vectors.mT)[..., None]
        same = self.same(torch.cat([pairs + pairs.transpose(1, 2), 8 * cosines - 4], -1))
        return forest, tops, _RARE_SYNONYMS + 5 * same[..., 0]
