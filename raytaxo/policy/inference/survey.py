"""What the network believes about a set of terms, gathered from one reading or from many."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import networkx as nx
import torch
from torch import Tensor

from raytaxo.models.batching import batches
from raytaxo.policy.episode.beliefs import Beliefs, Scores
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TOP, TermSet

CANDIDATES = 6
SAME_FROM = 0.6
"""The probability from which two terms are taken for synonyms."""

_WORTH_NOTING = 0.1
# In logits, for two terms that some taxonomy gives as synonyms: a level between them looks absurd.
_BENEFIT_OF_DOUBT = 1.5
_TRUST_IN_TEXT = 0.8  # in one sentence; mined pairs are right about that often
_NUMBER = re.compile(r"\d+")

type Chances = list[dict[int, float]]
"""For each term, the probability of its likely parents, best first. `TOP` is for none."""


class Belief(NamedTuple):
    """Of one set. In `overruled` rows, the user's text prevailed over the network."""

    parents: Tensor
    same: Tensor | None
    overruled: Tensor


@dataclass
class Survey:
    """`same` has the probability that two terms, the lower index first, mean the same."""

    chances: Chances
    same: dict[tuple[int, int], float] = field(default_factory=dict)
    overruled: set[int] = field(default_factory=set)

    @classmethod
    def blank(cls, size: int) -> Survey:
        return cls([{} for _ in range(size)])

    def note(self, chosen: Sequence[int], belief: Belief, members: Collection[int]) -> None:
        """Take the rows of `members` from a belief about the `chosen` terms."""
        names = [*chosen, TOP]
        values, columns = belief.parents.topk(min(CANDIDATES, len(names)))
        rows = zip(
            chosen, columns.tolist(), values.tolist(), belief.overruled.tolist(), strict=True
        )
        for term, best, chances, overruled in rows:
            if term in members:
                self.chances[term] = {names[c]: p for c, p in zip(best, chances, strict=True) if p}
                self.overruled |= {term} if overruled else set()
        if belief.same is not None:
            for a, b in (belief.same.triu(1) > _WORTH_NOTING).nonzero().tolist():
                pair = min(chosen[a], chosen[b]), max(chosen[a], chosen[b])
                self.same[pair] = max(self.same.get(pair, 0), float(belief.same[a, b]))

    def children(self) -> list[float]:
        """The number of children that each term is expected to have."""
        counts = [0.0] * (len(self.chances) + 1)
        for row in self.chances:
            for parent, chance in row.items():
                counts[parent] += chance
        return counts[:TOP]

    def twins(self, terms: TermSet) -> dict[int, int]:
        """Each synonym, with the term that stands for its group."""
        children = self.children()
        groups = nx.connected_components(
            nx.Graph(p for p, c in self.same.items() if c >= SAME_FROM)
        )
        twins: dict[int, int] = {}
        for group in groups:
            first = max(
                sorted(group),
                key=lambda t: (t == terms.root, t in terms.known, t in terms.mentions, children[t]),
            )
            twins |= {term: first for term in group if term != first and term not in terms.known}
        return twins


def read_in_batches(
    network: Network, sets: Sequence[TermSet]
) -> Iterator[tuple[list[int], Scores]]:
    budget = 400_000 if network.device.type == "cuda" else 20_000
    for group in batches([len(each) ** 2 for each in sets], budget):
        yield group, network.read([sets[i] for i in group])


def believe(
    network: Network, sets: Sequence[TermSet], scores: Scores
) -> tuple[Beliefs, list[Belief]]:
    """The batch's beliefs, once the user's text has had its say, and each set's own part."""
    beliefs = network.beliefs(scores)
    stated = _stated(sets, scores)
    overruled = torch.zeros_like(scores.present)
    if stated.any():
        beliefs, overruled = _heeding(beliefs, stated)
    own = []
    for i, terms in enumerate(sets):
        size = len(terms)
        same = None
        if scores.same is not None:
            linked = (stated[i] + stated[i].T > 0).cpu()[:size, :size]
            logits = scores.same[i, :size, :size].cpu() + _BENEFIT_OF_DOUBT * _listed_as_same(terms)
            same = logits.sigmoid() * (_same_numbers(terms) & ~linked)
        parents = beliefs.parents[i, :size][:, [*range(size), TOP]].cpu()
        own.append(Belief(parents, same, overruled[i, :size].cpu()))
    return beliefs, own


def _listed_as_same(terms: TermSet) -> Tensor:
    same = torch.zeros(len(terms), len(terms), dtype=torch.bool)
    for term, links in terms.precedents.items():
        same[term, [link.parent for link in links if link.exact and not link.steps]] = True
    return same | same.T


def _same_numbers(terms: TermSet) -> Tensor:
    """However alike they read, "type 1" is not "type 2"."""
    seen: dict[tuple[str, ...], int] = {}
    ids = torch.tensor([seen.setdefault(tuple(_NUMBER.findall(t)), len(seen)) for t in terms.terms])
    return ids[:, None] == ids


def _stated(sets: Sequence[TermSet], scores: Scores) -> Tensor:
    """How many more times the text puts a row under a column than the other way round."""
    counts = torch.zeros(scores.edges.shape)
    for i, terms in enumerate(sets):
        for child, mentions in terms.mentions.items():
            for parent, times, exact in mentions:
                counts[i, child, parent] += times * (exact and child != terms.root)
        counts[i, list(terms.known)] = 0
    return (counts - counts.mT).clamp(min=0).to(scores.edges.device)


def _heeding(beliefs: Beliefs, stated: Tensor) -> tuple[Beliefs, Tensor]:
    """A term goes under what the text calls it, or under something that is a kind of that."""
    times = stated.sum(-1, keepdim=True)
    shares = stated / times.clamp(min=1e-9)
    itself = torch.eye(stated.shape[1], device=stated.device)
    fit = shares @ (itself + (beliefs.ancestors > 0.5)).mT * (1 - itself)
    agrees = fit >= fit.amax(-1, keepdim=True) - 0.2
    by_text = beliefs.parents * agrees + 0.02 * shares
    by_text = by_text / by_text.sum(-1, keepdim=True).clamp(min=1e-9)
    trust = 1 - (1 - _TRUST_IN_TEXT) ** times.clamp(max=2)
    overruled = ~agrees.gather(-1, beliefs.parents.argmax(-1, keepdim=True))[..., 0]
    roots = beliefs.roots * (1 - trust[..., 0]) ** 2
    parents = torch.lerp(beliefs.parents, by_text, trust)
    return replace(beliefs, roots=roots / roots.sum(-1, keepdim=True), parents=parents), overruled


def join(chances: Chances, start: Mapping[int, int], fallback: int) -> list[int]:
    """Each term's parent: the surest links first, passing over any that would close a cycle.

    `start` has the parents that are settled. A term with no usable link gets `fallback`.
    """
    parents, trees = dict(start), nx.utils.UnionFind()
    for child, parent in start.items():
        trees.union(child, parent)
    links = [(-p, child, parent) for child, row in enumerate(chances) for parent, p in row.items()]
    for _, child, parent in sorted(links):
        if child not in parents and trees[child] != trees[parent]:
            parents[child] = parent
            trees.union(child, parent)
    return [parents.get(term, fallback) for term in range(len(chances))]
