"""Builds one tree over more terms than the network can read at once.

A first round reads each cluster with the terms nearest to it, and shows which terms act as
parents. A second round reads each cluster with those parents. One sparse episode then joins the
neighbourhoods' findings into a tree.
"""

from dataclasses import replace

import torch
from torch import Tensor

from raytaxo.policy.episode.episodes import Episodes
from raytaxo.policy.episode.rollout import finish
from raytaxo.policy.inference.decoding import Placement, likeliest, read_in_batches
from raytaxo.policy.inference.neighbourhoods import Shortlist, clusters, interleave
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TermSet
from raytaxo.progress import Progress

CLUSTER = 20
NEIGHBOURHOOD = 60
PARENTHOOD_BONUS = 0.08
SECOND_ROUND_WEIGHT = 0.7
CANDIDATES = 6

type Chances = list[dict[int, float]]


def decode_large(network: Network, terms: TermSet, progress: Progress | None) -> Placement:
    vectors = network.encoder.embed(terms.terms)
    terms = replace(terms, vectors=vectors)
    shortlist = Shortlist(terms, vectors)
    groups = list(clusters(vectors, range(len(terms)), CLUSTER))

    def read_round(earlier: Chances, done: int) -> Chances:
        bonus = PARENTHOOD_BONUS * _children(earlier).log1p().to(vectors.device)
        chances: Chances = [{} for _ in earlier]
        for count, members in enumerate(groups, done + 1):
            nearest = shortlist.nearest(members, 16, bonus)
            rankings = [
                interleave([shortlist.named(member), _line_above(member, earlier), near])
                for member, near in zip(members, nearest, strict=True)
            ]
            for member, found in _read(network, terms, members, interleave(rankings)).items():
                chances[member] = found
            if progress:
                progress(count, 2 * len(groups))
        return chances

    first = read_round([{} for _ in terms.terms], 0)
    root = terms.root if terms.root is not None else _choose_root(network, terms, first)
    terms.root = root
    chances = [_blend(*both) for both in zip(first, read_round(first, len(groups)), strict=True)]
    return Placement(join(chances, {root: -1}, root), chances)


def _read(
    network: Network, terms: TermSet, members: list[int], shortlist: list[int]
) -> dict[int, dict[int, float]]:
    root = [] if terms.root is None else [terms.root]
    chosen = sorted(list(dict.fromkeys(root + members + shortlist))[:NEIGHBOURHOOD])
    parents = network.beliefs(network.read([terms.subset(chosen)])).parents[0]
    rows = likeliest(parents[[chosen.index(member) for member in members]], CANDIDATES)
    return {
        member: {chosen[column]: chance for column, chance in row.items()}
        for member, row in zip(members, rows, strict=True)
    }


def _children(chances: Chances) -> Tensor:
    """The number of children that each term is expected to have."""
    counts = [0.0] * len(chances)
    for row in chances:
        for parent, chance in row.items():
            counts[parent] += chance
    return torch.tensor(counts)


def _line_above(term: int, chances: Chances) -> list[int]:
    """The likeliest parent, the runner-up, and the likeliest parent's own."""
    parents = list(chances[term])[:2]
    return parents + [above for parent in parents[:1] for above in list(chances[parent])[:1]]


def _choose_root(network: Network, terms: TermSet, chances: Chances) -> int:
    """The root of the terms that most often acted as parents."""
    general = sorted(_children(chances).topk(NEIGHBOURHOOD).indices.tolist())
    ((_, scores),) = read_in_batches(network, [terms.subset(general)])
    return general[int(scores.roots.argmax())]


def _blend(first: dict[int, float], second: dict[int, float]) -> dict[int, float]:
    blended = {
        parent: (1 - SECOND_ROUND_WEIGHT) * first.get(parent, 0)
        + SECOND_ROUND_WEIGHT * second.get(parent, 0)
        for parent in sorted(first.keys() | second.keys())
    }
    return dict(sorted(blended.items(), key=lambda item: -item[1])[:CANDIDATES])


def join(chances: Chances, start: dict[int, int], fallback: int) -> list[int]:
    """Step one sparse episode from a starting tree, given as each placed term's parent.

    Every term's last candidate is the placed term `fallback`, so that none is left over.
    """
    rows = [list(row.items())[:CANDIDATES] for row in chances]
    rows = [row + [(fallback, 0.0)] * (CANDIDATES + 1 - len(row)) for row in rows]
    placed = torch.tensor([[term in start for term in range(len(rows))]])
    episodes = Episodes(
        torch.ones_like(placed),
        placed,
        parents=torch.tensor([[start.get(term, -1) for term in range(len(rows))]]),
        candidates=torch.tensor([[[parent for parent, _ in row] for row in rows]]),
    )
    logits = torch.tensor([[[[chance for _, chance in row] for row in rows]]])
    return finish(episodes, lambda _: logits)[0]
