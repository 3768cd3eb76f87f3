"""A quick guess at every concept's parent, from its likeness to each parent and its children.

The network is too slow to read a whole taxonomy, so this chooses what it reads.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.policy.term_set import TermSet
from raytaxo.progress import Progress

WEIGHTS = torch.tensor([6.0, 4.0, 4.0, 2.0, 0.5])
_CELLS_AT_ONCE = 2_000_000
_KEPT = 8


@dataclass
class Screen:
    """For each concept, the chances of its likeliest parents and of those that it has."""

    chances: list[dict[int, float]]


class Outline:
    """A taxonomy's links by index. `parents` are the concepts that may be one."""

    def __init__(self, terms: TermSet, barred: Collection[int]) -> None:
        assert terms.impressions
        self.terms, self.barred = terms, barred
        self.vectors = terms.impressions.vectors.cpu()
        self.above = terms.known
        self.below: dict[int, list[int]] = {}
        for child, parents in self.above.items():
            for parent in parents:
                self.below.setdefault(parent, []).append(child)
        self.parents = sorted(parent for parent in self.below if parent not in barred)

    def branch(self, top: int) -> set[int]:
        found, waiting = {top}, [top]
        for concept in waiting:
            new = [child for child in self.below.get(concept, []) if child not in found]
            found.update(new)
            waiting += new
        return found


def likenesses(outline: Outline) -> Iterator[tuple[range, Tensor, Tensor]]:
    """Some concepts, their features with each parent, and which of those they could have."""
    size, parents = len(outline.vectors), outline.parents
    column = {parent: at for at, parent in enumerate(parents)}
    links = [(child, column[p]) for p in parents for child in outline.below[p]]
    children, owners = torch.tensor(links).T
    vectors = normalize(outline.vectors - outline.vectors.mean(0) * size / (size + 20))
    tops = [(outline.above[parent] or [parent])[0] for parent in parents]
    step = max(1, _CELLS_AT_ONCE // max(size, len(links)))
    for start in range(0, size, step):
        rows = range(start, min(start + step, size))
        cosines = vectors[start : rows.stop] @ vectors.T
        others = children != torch.tensor(rows)[:, None]
        blank = torch.zeros(len(rows), len(parents))
        counts = blank.index_add(1, owners, others.float())
        own, kin = cosines[:, parents], cosines[:, children]
        mean = (blank.index_add(1, owners, kin * others) + own) / (counts + 1)
        nearest = own.scatter_reduce(1, owners.expand_as(kin), kin.where(others, -1), "amax")
        possible = torch.ones_like(blank, dtype=torch.bool)
        for at, row in enumerate(rows):
            possible[at, [column[c] for c in outline.branch(row) if c in column]] = False
        features = [own, mean, nearest, cosines[:, tops], counts.log1p()]
        yield rows, torch.stack(features, -1), possible


def screen(outline: Outline, progress: Progress) -> Screen:
    found = Screen([])
    column = {parent: at for at, parent in enumerate(outline.parents)}
    for rows, features, possible in likenesses(outline):
        chances = ((features @ WEIGHTS).where(possible, -1e4).softmax(-1)) * possible
        best = chances.topk(min(_KEPT, len(column))).indices.tolist()
        for row, values, columns in zip(rows, chances.numpy(), best, strict=True):
            columns += [column[parent] for parent in outline.above[row] if parent in column]
            found.chances.append({outline.parents[c]: float(values[c]) for c in columns})
        progress(rows.stop, len(outline.vectors))
    return found
