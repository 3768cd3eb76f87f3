"""What the list and pair architectures have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.models.encoder import Encoder
from raytaxo.policy.episode.beliefs import IMPOSSIBLE, Beliefs, Scores
from raytaxo.policy.episode.episodes import Episodes
from raytaxo.policy.episode.rollout import ActionScorer, choose
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import Impressions, TermSet
from raytaxo.progress import Progress

LOOKALIKES = 12


class Network(nn.Module, ABC):
    temperatures: Tensor

    def __init__(self, settings: PolicySettings, device: torch.device) -> None:
        super().__init__()
        self.settings = settings
        self.device = device
        self.encoder = Encoder(settings, device)
        self.lexicon = Lexicon()
        self.register_buffer("temperatures", torch.ones(2))

    @abstractmethod
    def read(self, sets: Sequence[TermSet]) -> Scores:
        """Encode each set once, however many episodes are then played on it."""

    @abstractmethod
    def action_logits(
        self, sets: Sequence[TermSet], scores: Scores, beliefs: Beliefs, copies: int
    ) -> tuple[Tensor, ActionScorer]:
        """Logits for each set's first term, and a scorer for the steps after it."""

    def encoder_parameters(self) -> list[nn.Parameter]:
        return [weight for weight in self.encoder.parameters() if weight.requires_grad]

    def head_parameters(self) -> list[nn.Parameter]:
        return [w for name, w in self.named_parameters() if not name.startswith("encoder.")]

    def beliefs(self, scores: Scores) -> Beliefs:
        return Beliefs.of(scores, self.temperatures)

    def begin(
        self, sets: Sequence[TermSet], scores: Scores, beliefs: Beliefs, draws: Tensor | None = None
    ) -> tuple[Episodes, ActionScorer, Tensor]:
        """Episodes with their first term placed, their scorer, and that choice's log probability.

        `draws` has one number for each episode to sample; without it, each set gets its best.
        """
        copies = 1 if draws is None else len(draws) // len(sets)
        logits, scorer = self.action_logits(sets, scores, beliefs, copies)
        if self.settings.first_term == "random":
            logits = torch.zeros_like(logits)
        logits = logits.where(scores.root_log_probabilities() > IMPOSSIBLE / 2, IMPOSSIBLE)
        first, log_probability, _ = choose(logits.repeat_interleave(copies, 0), draws)
        placed = first[:, None] == torch.arange(logits.shape[1], device=self.device)
        episodes = Episodes(
            scores.present.repeat_interleave(copies, 0) | placed,
            placed,
            fixed_root=(scores.given_root >= 0).repeat_interleave(copies) | placed[:, -1],
            insert=self.settings.insert,
        )
        return episodes, scorer, log_probability

    def impress(self, sets: Sequence[TermSet], progress: Progress | None = None) -> list[TermSet]:
        """The sets with their terms read alone, which any subset of them can then reuse."""
        new = [term for each in sets if not each.impressions for term in each.terms]
        if not new:
            return list(sets)
        answering = torch.is_inference_mode_enabled()
        vectors = (self.encoder.embed if answering else self.encoder.embed_once)(new, progress)
        parts = iter(vectors.split([len(each) for each in sets if not each.impressions]))
        return [each if each.impressions else self._impressed(each, next(parts)) for each in sets]

    def _impressed(self, terms: TermSet, vectors: Tensor) -> TermSet:
        if (atlas := self.lexicon.atlas) is None or terms.hidden is None:
            cosines = lookalikes = torch.zeros(len(terms), 0)
        else:
            hidden = self.lexicon.concepts_from(terms.hidden)
            cosines, lookalikes = atlas.nearest(atlas.project(vectors), LOOKALIKES, hidden)
        return replace(terms, impressions=Impressions(vectors, cosines, lookalikes))

    def layout(self, sets: Sequence[TermSet]) -> Tensor:
        """Which places of the padded batch hold a term. The last never does."""
        sizes = torch.tensor([len(each) for each in sets])
        return (torch.arange(int(sizes.max()) + 1) < sizes[:, None]).to(self.device)

    def shaped(
        self,
        sets: Sequence[TermSet],
        present: Tensor,
        roots: Tensor,
        edges: Tensor,
        to_root: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The given roots, then those three logits, held to the shape that each set must have."""
        given = torch.full_like(present[:, 0], -1, dtype=torch.long)
        roots, edges, to_root = roots.clone(), edges.clone(), to_root.clone()
        if not self.settings.forests:
            roots[:, -1], to_root[..., -1] = 10 * IMPOSSIBLE, IMPOSSIBLE / 10
        for i, each in enumerate(sets):
            if each.shape == "forest":
                given[i], roots[i, -1] = present.shape[1] - 1, 0
                if each.root is not None:
                    edges[i, :, each.root] = to_root[i, :, each.root]
                tops = [term for term, parents in each.known.items() if not parents]
                to_root[i, tops, -1] = -IMPOSSIBLE / 10
            elif each.shape == "tree":
                given[i], roots[i, -1] = -1 if each.root is None else each.root, 10 * IMPOSSIBLE
        return given, roots, edges, to_root
