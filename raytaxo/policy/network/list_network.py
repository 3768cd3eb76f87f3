"""The default architecture: one pass of the encoder over the list, then a small pair head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from raytaxo.policy.episode.beliefs import Beliefs, Scores
from raytaxo.policy.episode.rollout import ActionScorer
from raytaxo.policy.network.actions import Actions
from raytaxo.policy.network.base import Network
from raytaxo.policy.network.features import TERM_FEATURES, Pair, pair_features, term_features
from raytaxo.policy.network.list_reader import read_lists
from raytaxo.policy.network.pair_head import TERM_DIM, PairHead
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import TermSet


class ListNetwork(Network):
    def __init__(self, settings: PolicySettings, device: torch.device) -> None:
        super().__init__(settings, device)
        self.head: nn.Module = PairHead(self.encoder.width, settings.refinements)
        self.actions = Actions(settings, TERM_DIM)

    def read(self, sets: Sequence[TermSet]) -> Scores:
        present, given_root = self.layout(sets)
        terms = np.zeros((*present.shape, TERM_FEATURES), dtype=np.float32)
        pairs = np.zeros((*present.shape, present.shape[1], len(Pair)), dtype=np.float32)
        for i, each in enumerate(sets):
            terms[i, : len(each)] = term_features(each)
            pairs[i, : len(each), : len(each)] = pair_features(each)
        vectors = torch.zeros(2, *present.shape, self.encoder.width, device=self.device)
        vectors[0, present] = self._alone(sets)
        vectors[1, present] = read_lists(self.encoder, sets)
        features = (torch.from_numpy(array).to(self.device) for array in (terms, pairs))
        return Scores(present, given_root, *self.head(present, *vectors, *features))

    def action_logits(
        self, sets: Sequence[TermSet], scores: Scores, beliefs: Beliefs, copies: int
    ) -> tuple[Tensor, ActionScorer]:
        return (
            self.actions.root_logits(scores, beliefs),
            self.actions.scorer(scores, beliefs, copies),
        )

    def _alone(self, sets: Sequence[TermSet]) -> Tensor:
        ready = [each.vectors for each in sets if each.vectors is not None]
        if len(ready) == len(sets):
            return torch.cat(ready)
        # Training meets each term many times; an answer must not depend on earlier requests.
        terms = [term for each in sets for term in each.terms]
        return self.encoder.embed(terms, remember=not torch.is_inference_mode_enabled())
