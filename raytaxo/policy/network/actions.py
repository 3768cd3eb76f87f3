"""The policy network proper: from beliefs and a partial tree to a logit for each action."""

import torch
from torch import Tensor, nn

from raytaxo.policy.episode.beliefs import Beliefs, Scores
from raytaxo.policy.episode.episodes import Episodes
from raytaxo.policy.episode.rollout import ActionScorer
from raytaxo.policy.network.pair_head import silent
from raytaxo.policy.network.tree_state import TreeState
from raytaxo.policy.settings import PolicySettings

_SHARPNESS = 3.0
# A move gains by each ancestor it gives that is more likely right than wrong. Set on dev trees.
_ANCESTOR_PRIOR = 2.0


def _correction(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 32), nn.GELU(), silent(nn.Linear(32, outputs)))


def _log(probability: Tensor) -> Tensor:
    return (probability + 1e-6).log()


class Actions(nn.Module):
    """Starts as "make the likeliest move"; REINFORCE learns corrections that raise the reward."""

    def __init__(self, settings: PolicySettings, term_dim: int) -> None:
        super().__init__()
        self.relatives = settings.relatives
        self.root = _correction(3, 1)
        self.pair = _correction(16, 5)
        self.state = TreeState(term_dim, settings.state_dim) if settings.state_dim else None

    def root_logits(self, scores: Scores, beliefs: Beliefs) -> Tensor:
        correction = self.root(_generality(scores, beliefs))[..., 0]
        return _SHARPNESS * (_log(beliefs.roots) + correction)

    def scorer(self, scores: Scores, beliefs: Beliefs, copies: int) -> ActionScorer:
        """For `copies` episodes of each set in turn."""

        def repeated(values: Tensor) -> Tensor:
            return values.repeat_interleave(copies, 0)

        moves = scores.pairs()
        moves[..., -1] = scores.present
        corrections = self.pair(_pair_inputs(scores, beliefs)) * moves[..., None]
        attach, displace, as_ancestor, as_sibling, while_waiting = (
            repeated(channel).contiguous() for channel in corrections.unbind(-1)
        )
        edges, roots = repeated(_log(beliefs.parents)), repeated(_log(beliefs.roots))
        state = self.state.scorer(repeated(scores.terms)) if self.state else None
        attach = attach + edges
        if self.relatives:
            likely_ancestors = _ANCESTOR_PRIOR * (beliefs.ancestors - 0.5) * scores.pairs()
            as_ancestor = as_ancestor + repeated(likely_ancestors)
            attach = attach + as_ancestor
        displace = displace + edges.mT

        def score(episodes: Episodes) -> Tensor:
            children = episodes.edge_matrix().float()
            under = attach
            if self.relatives:
                under = torch.baddbmm(under, as_ancestor, episodes.ancestors.float().mT)
                under = torch.baddbmm(under, as_sibling, children / (children.sum(1, True) + 1))
                under = under + while_waiting @ episodes.waiting.float()[..., None]
            if state:
                under = under + state(episodes)
            # Going above a target trades its edge, or its place as the root, for two new ones.
            is_root = episodes.parents < 0
            lost = torch.where(is_root, roots, (edges * children).sum(-1))
            taken = torch.where(is_root[:, None], roots[..., None], under @ children.mT)
            return _SHARPNESS * torch.stack([under, displace + taken - lost[:, None]], 1)

        return score


def _generality(scores: Scores, beliefs: Beliefs) -> Tensor:
    below = beliefs.ancestors.sum(1)
    size = scores.present.sum(-1, keepdim=True)
    return torch.stack([beliefs.roots, below / size, below.log1p() / 2], -1)


def _pair_inputs(scores: Scores, beliefs: Beliefs) -> Tensor:
    parents, ancestors = beliefs.parents, beliefs.ancestors
    direct = scores.ancestors.sigmoid()
    best = parents[..., :-1].amax(-1, keepdim=True).expand_as(parents)
    given = (scores.given_root >= 0).float()[:, None, None].expand_as(parents)
    pairwise = [parents, parents.mT, ancestors, ancestors.mT, direct, direct.mT, best, given]
    pairwise += [_log(parents) / 8, parents @ parents.mT]
    terms = _generality(scores, beliefs)
    shape = (*parents.shape, -1)
    ends = [terms[:, :, None].expand(shape), terms[:, None].expand(shape)]
    return torch.cat([2 * torch.stack(pairwise, -1), *ends], -1)
