"""What the list and pair architectures have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.models.encoder import Encoder
from raytaxo.policy.episode.beliefs import IMPOSSIBLE, Beliefs, Scores
from raytaxo.policy.episode.episodes import Episodes
from raytaxo.policy.episode.rollout import ActionScorer, choose
from raytaxo.policy.settings import PolicySettings
from raytaxo.policy.term_set import TermSet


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
        episodes = Episodes(
            scores.present.repeat_interleave(copies, 0),
            first[:, None] == torch.arange(logits.shape[1], device=self.device),
            fixed_root=(scores.given_root >= 0).repeat_interleave(copies),
            insert=self.settings.insert,
        )
        return episodes, scorer, log_probability

    def layout(self, sets: Sequence[TermSet]) -> tuple[Tensor, Tensor]:
        """Which places of the padded batch hold a term, and each set's given root or -1."""
        sizes = torch.tensor([len(each) for each in sets])
        present = torch.arange(int(sizes.max())) < sizes[:, None]
        roots = torch.tensor([-1 if each.root is None else each.root for each in sets])
        return present.to(self.device), roots.to(self.device)
