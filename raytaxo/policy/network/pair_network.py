"""The architecture of Wang, He, Liu and Zhao's E2TCM.

The encoder reads "X is a Y" for each action, and the partial tree through its visible matrix:
S = relu(M_s tree + b_s), and an action's logit is M_2 relu(M_1 [A; S] + b_1) + b_2.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from raytaxo.models.encoder import TERM_TOKENS
from raytaxo.policy.episode.beliefs import Beliefs, Scores
from raytaxo.policy.episode.episodes import Episodes
from raytaxo.policy.episode.rollout import ActionScorer
from raytaxo.policy.network.base import Network
from raytaxo.policy.network.tree_state import visible_matrix
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import TermSet

_HIDDEN = 64
_IS_A = {"en": "is a", "zh": "是一种"}


@dataclass
class PairScores(Scores):
    actions: Tensor  # the action's half of the first layer, M_1 [A; 0] + b_1


class PairNetwork(Network):
    def __init__(self, settings: PolicySettings, device: torch.device) -> None:
        super().__init__(settings, device)
        width, dim = self.encoder.width, settings.state_dim
        self.action = nn.Linear(width, _HIDDEN)
        self.logit = nn.Linear(_HIDDEN, 1)
        self.state: nn.Module | None = None
        if dim:
            projection = [] if dim == width else [nn.Linear(width, dim), nn.ReLU()]
            joined = nn.Linear(dim, _HIDDEN, bias=False)
            nn.init.zeros_(joined.weight)
            self.state = nn.Sequential(*projection, joined)

    def read(self, sets: Sequence[TermSet]) -> PairScores:
        present = self.layout(sets)
        (is_a,) = self.encoder.tokenize(
            [_IS_A.get(self.settings.language, _IS_A["en"])], TERM_TOKENS
        )
        tokens = [self.encoder.tokenize(each.terms, TERM_TOKENS) for each in sets]
        sentences = [x + is_a + y for terms in tokens for x in terms for y in terms]
        pairs = present[:, :, None] & present[:, None]
        actions = torch.zeros(*pairs.shape, _HIDDEN, device=self.device)
        actions[pairs] = self.action(self.encoder.pooled(sentences))
        edges = self.logit(actions.relu())[..., 0]
        others = pairs & ~torch.eye(pairs.shape[1], dtype=torch.bool, device=self.device)
        # The root is the term that nothing claims as a child.
        roots = (nn.functional.logsigmoid(-edges) * others).sum(-1)
        terms = actions.diagonal(0, 1, 2).mT
        shaped = self.shaped(sets, present, roots, edges, edges)
        return PairScores(present, *shaped, edges, terms, actions)

    def action_logits(
        self, sets: Sequence[TermSet], scores: Scores, beliefs: Beliefs, copies: int
    ) -> tuple[Tensor, ActionScorer]:
        assert isinstance(scores, PairScores)
        if self.state is None:
            fixed = torch.stack([scores.edges, scores.edges.mT], 1).repeat_interleave(copies, 0)
            return scores.roots, lambda _: fixed
        project, actions = self.state, scores.actions[:, None]
        tokens = [self.encoder.tokenize(each.terms, TERM_TOKENS) for each in sets]
        tokens = [terms for terms in tokens for _ in range(copies)]

        def score(episodes: Episodes) -> Tensor:
            state = project(self._read_trees(tokens, episodes)).view(len(sets), copies, 1, 1, -1)
            under = self.logit((actions + state).relu())[..., 0].flatten(0, 1)
            return torch.stack([under, under.mT], 1)

        return scores.roots, score

    def _read_trees(self, tokens: list[list[list[int]]], episodes: Episodes) -> Tensor:
        """The first token's state. It sees every placed term, and they see their relatives."""
        sequences, owners = [], []
        for terms, placed in zip(tokens, episodes.placed.tolist(), strict=True):
            owned = [(t, i) for i, term in enumerate(terms) if placed[i] for t in term]
            ids, indices = zip(*owned[: self.encoder.max_tokens], strict=True)
            sequences.append(ids)
            owners.append(torch.tensor([-1, *indices, -1]))
        owner = pad_sequence(owners, batch_first=True, padding_value=-1).to(self.device)
        each = torch.arange(len(owner), device=self.device)[:, None, None]
        visible = visible_matrix(episodes)[each, owner[:, :, None], owner[:, None]]
        visible = (visible | (owner < 0)[:, :, None]) & (owner >= 0)[:, None]
        return self.encoder(sequences, visible)[0][:, 0]
