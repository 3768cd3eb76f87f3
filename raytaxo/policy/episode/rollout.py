"""Steps episodes to their end. Training samples actions, and serving takes the best ones."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from raytaxo.policy.episode.beliefs import IMPOSSIBLE
from raytaxo.policy.episode.episodes import Episodes

type ActionScorer = Callable[[Episodes], Tensor]


def choose(logits: Tensor, draws: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
    """Each row's choice, its log probability and the row's entropy.

    With `draws` in [0, 1) the choice is a sample that neither padding nor batching changes.
    """
    if draws is None:
        nothing = logits.new_zeros(len(logits))
        return logits.argmax(-1), nothing, nothing
    log_probabilities = logits.log_softmax(-1)
    with torch.no_grad():
        probabilities = log_probabilities.exp()
        cumulative = probabilities.cumsum(-1)
        point = draws[:, None].clamp(1e-6, 1 - 1e-6) * cumulative[:, -1:]
        choice = torch.searchsorted(cumulative, point).clamp(max=logits.shape[1] - 1)
        # A parallel sum can round an impossible choice into a sliver of the range.
        possible = probabilities.gather(1, choice) > 0
        choice = choice.where(possible, logits.argmax(-1, keepdim=True))
        entropy = -(probabilities * log_probabilities).sum(-1)
    return choice[:, 0], log_probabilities.gather(1, choice)[:, 0], entropy


def play(
    episodes: Episodes, scorer: ActionScorer, draws: Tensor | None = None
) -> Iterator[tuple[Tensor, Tensor]]:
    """After each step, yield its log probability and entropy: zero for a finished episode."""
    for step in range(episodes.steps):
        running = episodes.waiting.any(-1)
        logits = scorer(episodes).clamp(min=IMPOSSIBLE / 2).where(episodes.legal(), IMPOSSIBLE)
        actions, log_probability, entropy = choose(
            logits.flatten(1), None if draws is None else draws[:, step]
        )
        episodes.step(actions)
        yield log_probability * running, entropy * running


def finish(episodes: Episodes, scorer: ActionScorer) -> list[list[int]]:
    """Each term's parent once the best action has been taken at every step."""
    for _ in play(episodes, scorer):
        pass
    return episodes.parents.tolist()
