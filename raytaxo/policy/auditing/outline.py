"""A taxonomy by index, with the vectors that its concepts are compared by."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from raytaxo.lexicon.atlas import Atlas
from raytaxo.policy.inference.survey import Belief, believe, read_in_batches
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TermSet
from raytaxo.progress import Progress

_CELLS_AT_ONCE = 1_000_000
_SHARPNESS = 15


class Outline:
    """A taxonomy by index. `parents` are the concepts that have children and may get more.

    `projected` places each concept in the lexicon's atlas, and `expected` its look-alikes' parents.
    """

    def __init__(self, terms: TermSet, barred: Collection[int], atlas: Atlas | None) -> None:
        assert terms.impressions
        self.terms, self.barred, self.above = terms, barred, terms.known
        self.below: dict[int, list[int]] = {}
        for child, parents in self.above.items():
            for parent in parents:
                self.below.setdefault(parent, []).append(child)
        self.parents = sorted(parent for parent in self.below if parent not in barred)
        vectors, cosines, lookalikes = (each.cpu() for each in terms.impressions)
        # What all of a taxonomy's labels share tells nothing, but a few labels' mean is noise.
        self.vectors = normalize(vectors - vectors.sum(0) / (len(vectors) + 20))
        self.projected = self.expected = torch.zeros(len(vectors), 1)
        if atlas and lookalikes.numel():
            weights = (_SHARPNESS * cosines).softmax(-1)
            above = atlas.parents[lookalikes]
            sums = embedding_bag(above, atlas.units, mode="sum", per_sample_weights=weights)
            self.projected, self.expected = atlas.project(vectors), normalize(sums)

    def branch(self, top: int) -> set[int]:
        """The concept and all that is under it."""
        return _reached(top, self.below)

    def line(self, bottom: int) -> set[int]:
        """The concept and all that is above it."""
        return _reached(bottom, self.above)

    def recalled(self, concept: int) -> dict[int, float]:
        """The concepts that the lexicon has above this one: 1 for a parent, and less higher up."""
        links = [*self.terms.recalled.get(concept, []), *self.terms.precedents.get(concept, [])]
        links.sort(key=lambda link: -link.steps)
        return {link.parent: link.steps**-0.5 for link in links if link.exact and link.steps}

    def read_unlinked(
        self, network: Network, groups: Sequence[Iterable[int]], progress: Progress
    ) -> Iterator[tuple[int, dict[int, int], Belief]]:
        """Each group's number, its members' rows, and what the network makes of them as a list."""
        lists = [sorted(set(group)) for group in groups]
        sets = [replace(self.terms.subset(members), known={}, root=None) for members in lists]
        done = 0
        for batch, scores in read_in_batches(network, sets):
            beliefs = believe(network, [sets[i] for i in batch], scores)[1]
            for i, belief in zip(batch, beliefs, strict=True):
                yield i, {concept: row for row, concept in enumerate(lists[i])}, belief
            progress(done := done + len(batch), len(sets))

    def cosines(self, rows: range) -> Tensor:
        return self.vectors[rows.start : rows.stop] @ self.vectors.T

    def stretches(self) -> Iterator[range]:
        """All concepts, as many at a time as can be compared with all in little memory."""
        size = len(self.vectors)
        step = max(16, _CELLS_AT_ONCE // max(size, sum(map(len, self.below.values()))))
        return (range(start, min(start + step, size)) for start in range(0, size, step))


def _reached(start: int, links: dict[int, list[int]]) -> set[int]:
    found, waiting = {start}, [start]
    for concept in waiting:
        new = [other for other in links.get(concept, []) if other not in found]
        found.update(new)
        waiting += new
    return found
