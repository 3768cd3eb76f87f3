"""Fit the weights by which `organize` groups terms and names the groups, and print them.

Lists are drawn from the taxonomies in a policy's lexicon, and each is organized with its own source
hidden. Put the output in raytaxo/policy/organizing/weights.py.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

import raytaxo
from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.clustering import cluster, pair_signs
from raytaxo.policy.organizing.crowd import Crowd, read_alone
from raytaxo.policy.organizing.naming import described_names
from raytaxo.policy.organizing.weights import PAIR_WEIGHTS
from raytaxo.policy.term_set import Impressions
from raytaxo.text.terms import fold, spelling_key

NEAR, SAME = 0.7, 0.85  # cosines between a name and the real parent


class Leaves(NamedTuple):
    labels: list[str]
    parents: list[str]
    impressions: Impressions
    hidden: tuple[str, ...]

    def crowd(self, network: Network) -> Crowd:
        return Crowd(network, self.labels, "en", self.impressions, self.hidden)


def draw(lexicon: Lexicon, span: range, rng: random.Random) -> Iterator[dict[str, str]]:
    """The leaves of subtrees of up to 65 concepts, each with its parent."""
    labels, below = lexicon.labels, {}
    for child, parent in lexicon.edges[:, np.isin(lexicon.edges[0], span)].T.tolist():
        if labels[child] and labels[parent]:
            below.setdefault(parent, []).append(child)
    for top in rng.sample(sorted(below), len(below)):
        size, parents, waiting = rng.randint(25, 65), {labels[top]: ""}, [top]
        while waiting and len(parents) < size:
            parent = waiting.pop(rng.randrange(len(waiting)))
            children = below[parent]
            for child in rng.sample(children, min(len(children), 30, size - len(parents))):
                if labels[child] not in parents:
                    parents[labels[child]] = labels[parent]
                    waiting += [child] if child in below else []
        leaves = {term: above for term, above in parents.items() if term not in parents.values()}
        if len(parents) >= 20 and len(set(leaves.values())) >= 3:
            yield leaves


def mixed(lists: Sequence[Leaves], rng: random.Random) -> Leaves:
    """A few terms from each of several lists: users' lists may be short, and have strays."""
    sizes = [rng.choice([2, 3, 5, 8, 15, 25]), *rng.choices([1, 1, 2, 6, 12], k=rng.randrange(5))]
    chosen = [
        (each, row)
        for each, size in zip(rng.sample(lists, len(sizes)), sizes, strict=True)
        for row in rng.sample(range(len(each.labels)), min(size, len(each.labels)))
    ]
    rows = ([part[row] for part in each.impressions] for each, row in chosen)
    return Leaves(
        [each.labels[row] for each, row in chosen],
        [each.parents[row] for each, row in chosen],
        Impressions(*map(torch.stack, zip(*rows, strict=True))),
        (),
    )


def minimise(loss, signs: Sequence[str], decay: float) -> dict[str, float]:
    weights = torch.zeros(len(signs), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=120, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        (total := loss(weights) + decay * weights.square().sum()).backward()
        return total

    optimizer.step(step)
    return {sign: round(weight, 2) for sign, weight in zip(signs, weights.tolist(), strict=True)}


def fit_pairs(network: Network, lists: Sequence[Leaves], rng: random.Random) -> dict[str, float]:
    """Logistic regression, in which each list counts alike."""
    rows, truth, shares = [], [], []
    for each in [*lists, *(mixed(lists, rng) for _ in range(len(lists) // 3))]:
        signs = pair_signs(each.crowd(network), list(range(len(each.labels))))
        pairs = np.array(np.triu_indices(len(each.labels), 1))
        first, second = pairs[:, rng.sample(range(pairs.shape[1]), min(pairs.shape[1], 120))]
        rows.append(np.stack([values[first, second] for values in signs.values()], 1))
        truth.append(np.array(each.parents)[first] == np.array(each.parents)[second])
        shares.append(np.full(len(first), 1 / max(len(first), 10) / len(lists)))
    x, y, share = (torch.tensor(np.concatenate(e)).float() for e in (rows, truth, shares))
    return minimise(
        lambda w: binary_cross_entropy_with_logits(x @ w, y, share, reduction="sum"), [*signs], 2e-5
    )


def name_examples(network: Network, lists: Sequence[Leaves]) -> Iterator[tuple[dict, Tensor]]:
    """Each group's names, and for each the number of members whose real parent it is near."""
    for each in lists:
        crowd = each.crowd(network)
        if groups := cluster(crowd, None):
            parents = network.encoder.embed([fold(parent) for parent in each.parents])
            described = described_names(crowd, groups, set(map(spelling_key, each.labels)))
            for members, names in zip(groups, described, strict=True):
                cosines = network.encoder.embed([*map(fold, names)]) @ parents[members].T
                yield names, (cosines >= NEAR).sum(1) + (cosines >= SAME).sum(1)


def fit_names(examples: Sequence[tuple[dict, Tensor]]) -> dict[str, float]:
    """A softmax over each group's names."""
    examples = [(names, gains) for names, gains in examples if gains.any()]
    signs = sorted({sign for names, _ in examples for each in names.values() for sign in each})
    x = torch.zeros(len(examples), max(len(names) for names, _ in examples), len(signs))
    targets, absent = torch.zeros(x.shape[:2]), torch.full(x.shape[:2], -1e4)
    for i, (names, gains) in enumerate(examples):
        x[i, : len(names)] = torch.tensor([[float(e[s]) for s in signs] for e in names.values()])
        targets[i, : len(names)] = gains**2 / gains.square().sum() * gains.max().sqrt()
        absent[i, : len(names)] = 0
    targets /= targets.sum()
    return minimise(lambda w: -(targets * (x @ w + absent).log_softmax(1)).sum(), signs, 3e-4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="an English policy (default: the shipped one)")
    parser.add_argument("--each", type=int, default=16, help="lists from each large source")
    args = parser.parse_args()
    network, rng, lists = raytaxo.load(args.model, "en").network, random.Random(0), []
    for source in network.lexicon.sources[:-1]:
        span = network.lexicon.concepts_from([source])[0]
        labelled_by_a_model = source.startswith("en_")
        for leaves in islice(
            draw(network.lexicon, span, rng), 1 if labelled_by_a_model else args.each
        ):
            read = read_alone(network, [*leaves], [source])
            lists.append(Leaves([*leaves], [*leaves.values()], read, (source,)))
    PAIR_WEIGHTS.update(fit_pairs(network, lists, rng))
    print("PAIR_WEIGHTS =", json.dumps(PAIR_WEIGHTS, indent=4))
    print("NAME_WEIGHTS =", json.dumps(fit_names([*name_examples(network, lists)]), indent=4))


if __name__ == "__main__":
    main()
