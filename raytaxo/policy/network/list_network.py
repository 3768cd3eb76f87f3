"""The default architecture: one pass of the encoder over the list, then a small pair head."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from raytaxo.policy.episode.beliefs import Beliefs, Scores
from raytaxo.policy.episode.rollout import ActionScorer
from raytaxo.policy.network.actions import Actions
from raytaxo.policy.network.base import Network
from raytaxo.policy.network.features import pair_features, term_features
from raytaxo.policy.network.forest_head import ForestHead
from raytaxo.policy.network.list_reader import read_lists
from raytaxo.policy.network.pair_head import TERM_DIM, PairHead
from raytaxo.policy.network.precedents import precedent_features
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import TermSet


class ListNetwork(Network):
    def __init__(self, settings: PolicySettings, device: torch.device) -> None:
        super().__init__(settings, device)
        self.head: nn.Module = PairHead(self.encoder.width, settings.refinements)
        self.actions = Actions(settings, TERM_DIM)
        self.forest = ForestHead() if settings.forests else None

    def read(self, sets: Sequence[TermSet]) -> Scores:
        present, sets = self.layout(sets), self.impress(sets)
        alone, listed = torch.zeros(2, *present.shape, self.encoder.width, device=self.device)
        alone[present] = torch.cat([each.impressions.vectors for each in sets if each.impressions])
        listed = listed.index_put((present,), read_lists(self.encoder, sets))
        inputs = self._padded(present, ((term_features(s), pair_features(s)) for s in sets))
        if self.forest:
            precedents = (precedent_features(each, self.lexicon.atlas) for each in sets)
            inputs += self.forest.inputs(*self._padded(present, precedents))
        roots, edges, to_root, ancestors, terms, pairs = self.head(present, alone, listed, *inputs)
        same = None
        if self.forest:
            forest, tops, same = self.forest(present, alone, roots, edges, ancestors, terms, pairs)
            roots = torch.cat([roots[:, :-1], forest[:, None]], 1)
            to_root = torch.cat([to_root[..., :-1], tops[..., None]], 2)
        shaped = self.shaped(sets, present, roots, edges, to_root)
        return Scores(present, *shaped, ancestors, terms, same=same)

    def action_logits(
        self, sets: Sequence[TermSet], scores: Scores, beliefs: Beliefs, copies: int
    ) -> tuple[Tensor, ActionScorer]:
        return (
            self.actions.root_logits(scores, beliefs),
            self.actions.scorer(scores, beliefs, copies),
        )

    def _padded(self, present: Tensor, features: Iterable[tuple[Any, Any]]) -> tuple[Tensor, ...]:
        """Each set's features of terms and of pairs, as two batches."""
        sets = [(torch.as_tensor(terms), torch.as_tensor(pairs)) for terms, pairs in features]
        of_terms = torch.zeros(*present.shape, sets[0][0].shape[-1])
        of_pairs = torch.zeros(*present.shape, present.shape[1], sets[0][1].shape[-1])
        for i, (terms, pairs) in enumerate(sets):
            of_terms[i, : len(terms)] = terms
            of_pairs[i, : len(terms), : len(terms)] = pairs
        return of_terms.to(self.device), of_pairs.to(self.device)
