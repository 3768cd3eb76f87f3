"""Scores every (child, parent) pair from the terms' vectors and features."""

import torch
from torch import Tensor, nn

from raytaxo.policy.episode.beliefs import IMPOSSIBLE
from raytaxo.policy.network.features import TERM_FEATURES, Pair

TERM_DIM = 256
PAIR_DIM = 64
_MATCHES = 16
_ROUTES = 8


def silent(layer: nn.Linear) -> nn.Linear:
    """A layer that starts with no say, so that it can join a trained network."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Refinement(nn.Module):
    """Lets a pair see third terms: a closer parent in between, or where its look-alikes went."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(PAIR_DIM)
        self.routes = nn.Linear(PAIR_DIM, 6 * _ROUTES)
        self.update = nn.Sequential(
            nn.Linear(PAIR_DIM + 7 * _ROUTES, 2 * PAIR_DIM),
            nn.GELU(),
            silent(nn.Linear(2 * PAIR_DIM, PAIR_DIM)),
        )

    def forward(self, pairs: Tensor, present: Tensor) -> Tensor:
        normed = self.norm(pairs)
        routes = self.routes(normed).permute(0, 3, 1, 2)
        choices = routes[:, : 3 * _ROUTES].where(present[:, None, None], IMPOSSIBLE).softmax(-1)
        up, across, sideways = choices.chunk(3, 1)
        onward, backward, of_parent = routes[:, 3 * _ROUTES :].chunk(3, 1)
        claims = (up * present[:, None, :, None]).sum(2, keepdim=True).log1p().expand_as(up)
        seen = [up, up.mT, claims, claims.mT]
        seen += [up @ onward, across @ backward.mT + across @ up, of_parent @ sideways.mT]
        return pairs + self.update(torch.cat([normed, torch.cat(seen, 1).permute(0, 2, 3, 1)], -1))


class PairHead(nn.Module):
    def __init__(self, width: int, refinements: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.term = nn.Linear(2 * width + TERM_FEATURES + 3, TERM_DIM)
        self.context = nn.TransformerEncoderLayer(
            TERM_DIM, 4, 2 * TERM_DIM, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.term_norm = nn.LayerNorm(TERM_DIM)
        self.match = nn.Linear(TERM_DIM, 2 * _MATCHES * 32)
        self.ends = nn.Linear(TERM_DIM, 2 * PAIR_DIM)
        self.pair = nn.Linear(2 * len(Pair) + _MATCHES + 5, PAIR_DIM)
        self.refinements = nn.ModuleList(Refinement() for _ in range(refinements))
        self.score = nn.Sequential(nn.LayerNorm(PAIR_DIM), nn.Linear(PAIR_DIM, PAIR_DIM), nn.GELU())
        self.edge = nn.Linear(PAIR_DIM, 3)
        self.root = nn.Sequential(
            nn.Linear(TERM_DIM + 2 * PAIR_DIM, PAIR_DIM), nn.GELU(), nn.Linear(PAIR_DIM, 1)
        )

    def forward(
        self,
        present: Tensor,
        alone: Tensor,
        listed: Tensor,
        of_terms: Tensor,
        of_pairs: Tensor,
        to_terms: Tensor | float = 0,
        to_pairs: Tensor | float = 0,
    ) -> tuple[Tensor, ...]:
        """Logits for roots, edges, edges to the root and ancestors; the terms' and pairs' states.

        `to_terms` and `to_pairs` are added to the first states.
        """
        size = present.sum(-1)[:, None, None]
        cosines, centrality = _similarities(alone, present)
        scaled = alone * alone.shape[-1] ** 0.5 / 2
        terms = self.term(torch.cat([self.norm(listed), scaled, of_terms, centrality], -1))
        terms = self.term_norm(self.context(terms + to_terms, src_key_padding_mask=~present))

        as_child, as_parent = self.match(terms).unflatten(-1, (2, _MATCHES, -1)).unbind(2)
        matches = torch.einsum("bihd,bjhd->bijh", as_child, as_parent) / as_child.shape[-1] ** 0.5
        pairs = self.pair(
            torch.cat([2 * of_pairs, 2 * of_pairs.transpose(1, 2), matches, cosines], -1)
        )
        child, parent = self.ends(terms).chunk(2, -1)
        pairs = pairs + (child[:, :, None] + parent[:, None]) / 2 + to_pairs
        for refinement in self.refinements:
            pairs = refinement(pairs, present)

        pairs = self.score(pairs) * (present[:, :, None] & present[:, None])[..., None]
        edges, for_root, ancestors = (3 * self.edge(pairs)).unbind(-1)
        roots = 3 * self.root(torch.cat([terms, pairs.sum(1) / size, pairs.sum(2) / size], -1))
        return roots[..., 0], edges, edges + for_root, ancestors, terms, pairs


def _similarities(vectors: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Five views of each pair's cosine, and three of how central each term is."""
    itself = torch.eye(present.shape[1], dtype=torch.bool, device=present.device)
    others = present[:, :, None] & present[:, None] & ~itself
    cosine = (vectors @ vectors.mT) * others
    nearest = (20 * cosine).where(others, IMPOSSIBLE).softmax(-1) * others
    mean = cosine.sum(-1, keepdim=True) / others.sum(-1, keepdim=True).clamp(min=1)
    overall = mean.sum(1, keepdim=True) / present.sum(-1)[:, None, None]
    pairs = [cosine, cosine - mean, cosine - mean.mT, nearest, nearest.mT]
    terms = [4 * mean, 16 * (mean - overall), nearest.sum(1)[..., None].log1p()]
    return 4 * torch.stack(pairs, -1), torch.cat(terms, -1)
