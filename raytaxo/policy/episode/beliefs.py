"""A distribution over trees, by the matrix-tree theorem.

Given the root, each other term picks a parent with probability W[child, parent], on condition that
the picks form a tree. That happens with probability det(I - W), and with N = (I - W)^-1 the edge
from i up to j is in the tree with probability W[i, j] * (N[i, i] - N[j, i]).

The last place of a batch holds no term. As the root, it stands for "no single root": its children
are then the top terms of a forest.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor

IMPOSSIBLE = -1e4
_LIKELY_ROOTS = 4


@dataclass
class Scores:
    """A network's logits for a padded batch. Pairs are indexed [set, child, parent]."""

    present: Tensor
    given_root: Tensor  # -1 where the set names none
    roots: Tensor
    edges: Tensor
    edges_to_root: Tensor  # replaces a column of `edges` when that parent is the root
    ancestors: Tensor
    terms: Tensor  # a vector for each term
    same: Tensor | None = field(default=None, kw_only=True)  # that two terms are synonyms

    def pairs(self) -> Tensor:
        """The mask of pairs of two different terms."""
        same = torch.eye(self.present.shape[1], dtype=torch.bool, device=self.present.device)
        return self.present[:, :, None] & self.present[:, None] & ~same

    def root_log_probabilities(self, temperature: Tensor | float = 1.0) -> Tensor:
        given = self.given_root[:, None]
        position = torch.arange(self.present.shape[1], device=given.device)
        allowed = torch.where(
            given < 0, self.present | (position == position[-1]), given == position
        )
        return (self.roots / temperature).masked_fill(~allowed, IMPOSSIBLE).log_softmax(-1)

    def picks(self, roots: Tensor, temperature: Tensor | float = 1.0) -> Tensor:
        """W for each of the [set, k] roots, as [set, k, child, parent] in double precision."""
        is_root = roots[..., None] == torch.arange(self.present.shape[1], device=roots.device)
        logits = torch.where(is_root[:, :, None], self.edges_to_root[:, None], self.edges[:, None])
        allowed = self.pairs()[:, None] | (is_root & ~self.present[:, None])[:, :, None]
        logits = (logits / temperature).masked_fill(~allowed, IMPOSSIBLE)
        # A sliver for the root keeps I - W invertible when two terms only pick each other.
        picks = logits.double().softmax(-1) * (1 - 1e-8) + 1e-8 * is_root[:, :, None]
        return picks * (self.present[:, None] & ~is_root)[..., None]


@dataclass
class Beliefs:
    """Probabilities that a term is the root, and that a column is a row's parent or ancestor.

    The last column of `parents` is the probability of having no parent, as a root or in a forest.
    """

    roots: Tensor
    parents: Tensor
    ancestors: Tensor

    @classmethod
    def of(cls, scores: Scores, temperatures: Tensor) -> Beliefs:
        """`temperatures` holds one for roots and one for edges."""
        roots = scores.root_log_probabilities(temperatures[0]).exp()
        count = _LIKELY_ROOTS if bool((scores.given_root < 0).any()) else 1
        weights, likely = roots.topk(min(count, roots.shape[1]))
        weights = (weights / weights.sum(-1, keepdim=True))[..., None, None]
        picks = scores.picks(likely, temperatures[1])
        visits = _visits(picks)
        parents = (picks * (visits.diagonal(0, -2, -1)[..., None] - visits.mT)).clamp(0, 1)
        # The chance that a walk up the likely parents meets a term stands in for ancestry.
        visits = _visits(parents * (1 - 1e-6))
        ancestors = (visits / visits.diagonal(0, -2, -1)[..., None, :]).clamp(0, 1)
        parents = (weights * parents).sum(1).float()[..., :-1]
        none = (1 - parents.sum(-1)).clamp(min=0) * scores.present
        return cls(
            roots,
            torch.cat([parents, none[..., None]], -1),
            (weights * ancestors).sum(1).float() * scores.pairs(),
        )


def tree_log_likelihood(
    scores: Scores, parents: Tensor, temperature: Tensor | float = 1, same: Tensor | None = None
) -> Tensor:
    """Log probability of each set's gold `parents` (-1 for none), given its gold root.

    Where `same` marks synonyms, any of them will do as a parent.
    """
    picks = scores.picks(root_of(parents, scores.present)[:, None], temperature)[:, 0]
    either = picks if same is None else picks + picks @ same.to(picks)
    gold = either.gather(-1, parents.clamp(min=0)[..., None])[..., 0].where(parents >= 0, 1.0)
    return ((gold + 1e-30).log().sum(-1) - _laplacian(picks).slogdet()[1]).float()


def root_of(parents: Tensor, present: Tensor) -> Tensor:
    """The term without a parent, or else the last place."""
    is_root = (parents < 0) & present
    return torch.where(is_root.any(-1), is_root.int().argmax(-1), parents.shape[1] - 1)


def _laplacian(picks: Tensor) -> Tensor:
    return torch.eye(picks.shape[-1], dtype=picks.dtype, device=picks.device) - picks


def _visits(picks: Tensor) -> Tensor:
    return torch.linalg.inv_ex(_laplacian(picks)).inverse
