"""The two losses: the likelihood of the gold tree, and REINFORCE."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor
from torch.distributions import Bernoulli
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from raytaxo.models.batching import batches
from raytaxo.policy.episode.beliefs import Scores, root_of, tree_log_likelihood
from raytaxo.policy.episode.episodes import ancestor_matrix
from raytaxo.policy.episode.rollout import play
from raytaxo.policy.inference.decoding import MAX_WHOLE
from raytaxo.policy.inference.survey import read_in_batches
from raytaxo.policy.network.base import Network
from raytaxo.policy.policy import Policy
from raytaxo.policy.term_set import TOP
from raytaxo.training.data.example import Example
from raytaxo.training.rewards import Judge, advantages


class ObjectiveSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    root_weight: float = Field(0.3, ge=0, description="Weight of the root in the supervised loss.")
    ancestor_weight: float = Field(0.3, ge=0, description="Weight of ancestors in that loss.")
    rollouts: int = Field(
        10, ge=2, description="Episodes for each tree; their mean is the baseline."
    )
    discount: float = Field(0.99, ge=0, le=1, description="The discount on later rewards.")
    ancestor_reward: float = Field(
        0.5, ge=0, le=1, description="Share of ancestor F1 in the reward; the rest is edge F1."
    )
    end_to_end: bool = Field(
        False, description="REINFORCE trains the encoder and pair head too, not only the actions."
    )
    episode_terms: int = Field(60, ge=2, description="REINFORCE cuts larger sets down to this.")


def backward(
    policy: Policy, examples: Sequence[Example], phase: str, settings: ObjectiveSettings
) -> dict[str, float]:
    """Add the sum of the examples' gradients to the network's, and return sums of their figures."""
    network = policy.network
    if phase == "reinforce":
        examples = [_cut(example, settings.episode_terms) for example in examples]
    loss_of = _reinforce if phase == "reinforce" else _supervised
    totals: Counter[str] = Counter()
    sizes = [len(example.terms) ** 2 for example in examples]
    for group in batches(sizes, _pair_budget(network, phase, settings)):
        figures = loss_of(network, [examples[i] for i in group], settings)
        if figures["loss"].requires_grad:
            figures["loss"].sum().backward()
        totals.update({name: values.sum().item() for name, values in figures.items()})
    return dict(totals)


def calibrate(policy: Policy, examples: Sequence[Example]) -> None:
    """Set the temperatures under which the examples' roots and edges are likeliest."""
    network = policy.network
    examples = [_cut(example, MAX_WHOLE) for example in examples]
    grid = torch.logspace(-0.3, 0.5, 33)
    likelihood = torch.zeros(2, len(grid))
    with torch.no_grad():
        for group, scores in read_in_batches(network, [e.term_set() for e in examples]):
            parents = _gold_parents(network, [examples[i] for i in group])
            for at, temperature in enumerate(grid.tolist()):
                likelihood[0, at] += _root_log_likelihood(scores, parents, temperature).sum().item()
                likelihood[1, at] += tree_log_likelihood(scores, parents, temperature).sum().item()
        # With nothing to tell them apart, the temperature nearest to 1 wins.
        network.temperatures.copy_(grid[(likelihood - 1e-3 * grid.log().abs()).argmax(-1)])


def _supervised(
    network: Network, examples: list[Example], settings: ObjectiveSettings
) -> dict[str, Tensor]:
    scores = network.read([example.term_set() for example in examples])
    parents = _gold_parents(network, examples)
    size = scores.present.sum(-1)
    if network.settings.architecture == "pair":
        is_edge = parents[..., None] == torch.arange(parents.shape[1], device=parents.device)
        return {"loss": _pair_loss(scores, scores.edges, is_edge) / size}
    structure = settings.ancestor_weight * _pair_loss(
        scores, scores.ancestors, ancestor_matrix(parents)
    )
    same = _gold_twins(examples, scores)
    structure = structure - tree_log_likelihood(scores, parents, same=same)
    if scores.same is not None:
        structure = structure + _pair_loss(scores, scores.same, same)
    # A large tree counts for more than a small one, but not in proportion.
    loss = structure / (20 * size).sqrt()
    return {"loss": loss - settings.root_weight * _root_log_likelihood(scores, parents)}


def _reinforce(
    network: Network, examples: list[Example], settings: ObjectiveSettings
) -> dict[str, Tensor]:
    sets = [example.term_set() for example in examples]
    with torch.set_grad_enabled(settings.end_to_end):
        scores = network.read(sets)
        beliefs = network.beliefs(scores)
    draws = _draws(examples, settings.rollouts).to(network.device)
    gold = _gold_parents(network, examples).repeat_interleave(settings.rollouts, 0)
    judge = Judge(gold, settings.ancestor_reward)

    episodes, scorer, first = network.begin(sets, scores, beliefs, draws[:, 0])
    steps = [(first, torch.zeros_like(first), judge(episodes))]
    steps += [(*step, judge(episodes)) for step in play(episodes, scorer, draws[:, 1:])]
    log_probability, entropy, score = (
        torch.stack(column, -1).unflatten(0, (len(sets), -1)) for column in zip(*steps, strict=True)
    )
    rewards = score.diff(prepend=torch.zeros_like(score[..., :1]))
    loss = -(advantages(rewards, settings.discount) * log_probability).sum(-1).mean(-1)
    return {
        "loss": loss + _merging_loss(scores, examples, settings.rollouts),
        "reward": rewards.sum(-1).mean(-1),
        "entropy": entropy.sum(-1).mean(-1) / scores.present.sum(-1),
        "episodes": torch.full((len(sets),), settings.rollouts),
    }


def _merging_loss(scores: Scores, examples: list[Example], rollouts: int) -> Tensor | float:
    """Each rollout also calls pairs the same or not, and a wrong call costs as much as a link."""
    if scores.same is None:
        return 0
    losses = []
    for example, logits, gold in zip(
        examples, scores.same, _gold_twins(examples, scores), strict=True
    ):
        rows, columns = torch.triu_indices(len(example.terms), len(example.terms), 1)
        calls = Bernoulli(logits=logits[rows, columns])
        draws = np.random.default_rng(example.seed + 1).random((rollouts, len(rows)))
        merged = (torch.from_numpy(draws).to(logits) < calls.probs).float()
        rewards = -(merged - gold[rows, columns].float()).abs() / len(example.terms)
        losses.append(-((rewards - rewards.mean(0)) * calls.log_prob(merged)).sum() / rollouts)
    return torch.stack(losses)


def _draws(examples: list[Example], rollouts: int) -> Tensor:
    """A random number for each step of each episode, from the example's own seed."""
    each = [np.random.default_rng(e.seed).random((len(e.terms) + 1, rollouts)) for e in examples]
    return pad_sequence([torch.from_numpy(draws).float() for draws in each]).flatten(1).T


def _gold_parents(network: Network, examples: list[Example]) -> Tensor:
    """The top terms of a forest have the last place as their parent."""
    last = max(len(example.terms) for example in examples)
    parents = torch.full((len(examples), last + 1), TOP)
    for row, example in zip(parents, examples, strict=True):
        row[: len(example.terms)] = torch.tensor(example.parents)
        if example.is_forest:
            row[example.tops] = last
    return parents.to(network.device)


def _gold_twins(examples: list[Example], scores: Scores) -> Tensor:
    same = torch.zeros_like(scores.edges, dtype=torch.bool)
    for pairs, example in zip(same, examples, strict=True):
        for term in set(example.twins.values()):
            group = [term, *(twin for twin, of in example.twins.items() if of == term)]
            pairs[torch.tensor(group)[:, None], group] = True
    return same & scores.pairs()


def _root_log_likelihood(scores: Scores, parents: Tensor, temperature: float = 1) -> Tensor:
    root = root_of(parents, scores.present)[:, None]
    return scores.root_log_probabilities(temperature).gather(1, root)[:, 0]


def _pair_loss(scores: Scores, logits: Tensor, truth: Tensor) -> Tensor:
    losses = binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
    return (losses * scores.pairs()).sum((1, 2))


def _cut(example: Example, size: int) -> Example:
    """The top terms and the first other ones."""
    by_need = sorted(range(len(example.terms)), key=lambda term: example.parents[term] != TOP)
    return example.subset(sorted(by_need[:size])) if len(example.terms) > size else example


def _pair_budget(network: Network, phase: str, settings: ObjectiveSettings) -> int:
    """How many padded pairs to hold in memory at once."""
    budget = 500_000 if network.device.type == "cuda" else 6_000
    if network.settings.architecture == "pair":
        return budget // (200 if phase == "reinforce" else 30)
    return budget * 5 // settings.rollouts if phase == "reinforce" else budget
